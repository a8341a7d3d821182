// SPDX-License-Identifier: GPL-2.0
/* Reads symbol tables and build IDs with libelf. */
#include "symbols/elf.h"

#include <gelf.h>

#include "base/alloc.h"
#include "base/text.h"
#include "symbols/opd.h"
#include "symbols/elf_data.h"

struct section {
	const char *name;
	Elf_Scn *scn;
	GElf_Shdr header;
	uint64_t base; /* what to add to its symbols' values */
	bool placed;
};

struct elf_file {
	Elf *elf;
	GElf_Ehdr header;
	VEC(struct section) sections;
	struct opd opd;
};

static struct error *damaged(void)
{
	return error_new("the ELF file is cut short or damaged; copy it again");
}

static void close_file(struct elf_file *file)
{
	vec_free(&file->sections);
	opd_free(&file->opd);
	elf_end(file->elf);
}

/* Close the file after a failure too. */
static struct error *open_file(struct elf_file *file, const struct input *input)
{
	size_t count, names;

	*file = (struct elf_file){};
	if (!input_is_elf(input))
		return error_new("not an ELF file; give the file that the kernel's build made");
	elf_version(EV_CURRENT);
	file->elf = elf_memory(input->data, input->size);
	if (!file->elf || !gelf_getehdr(file->elf, &file->header) ||
	    elf_getshdrnum(file->elf, &count) || elf_getshdrstrndx(file->elf, &names) ||
	    (!count && file->header.e_shoff))
		return damaged();

	for (size_t i = 0; i < count; i++) {
		struct section section = { .scn = elf_getscn(file->elf, i) };

		if (!gelf_getshdr(section.scn, &section.header))
			return damaged();
		section.name = elf_strptr(file->elf, names, section.header.sh_name) ?: "";
		vec_push(&file->sections, section);
	}
	opd_read(&file->opd, file->elf);
	return NULL;
}

Elf_Data *elf_unpacked_data(Elf_Scn *scn)
{
	GElf_Chdr packing;

	if (gelf_getchdr(scn, &packing) &&
	    (packing.ch_size > INPUT_MAX_MIB * MIB || elf_compress(scn, 0, 0) < 0))
		return NULL;
	return elf_getdata(scn, NULL);
}

char *elf_build_id_in(Elf_Data *notes)
{
	size_t offset = 0, name, id;
	GElf_Nhdr note;

	while (notes && (offset = gelf_getnote(notes, offset, &note, &name, &id))) {
		const char *bytes = notes->d_buf;

		if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == sizeof(ELF_NOTE_GNU) &&
		    !memcmp(bytes + name, ELF_NOTE_GNU, sizeof(ELF_NOTE_GNU)))
			return hex_string(bytes + id, note.n_descsz);
	}
	return NULL;
}

static char *read_build_id(const struct elf_file *file)
{
	char *id = NULL;

	vec_for_each(section, &file->sections)
		if (!id && section->header.sh_type == SHT_NOTE)
			id = elf_build_id_in(elf_getdata(section->scn, NULL));
	return id;
}

static const struct section *find_section(const struct elf_file *file, uint32_t type)
{
	vec_for_each(section, &file->sections)
		if (section->header.sh_type == type)
			return section;
	return NULL;
}

static enum symbol_type type_in(const struct section *section, const GElf_Sym *symbol)
{
	if (!(section->header.sh_flags & SHF_EXECINSTR))
		return SYMBOL_DATA;
	if (GELF_ST_BIND(symbol->st_info) == STB_LOCAL)
		return SYMBOL_LOCAL;
	return GELF_ST_BIND(symbol->st_info) == STB_WEAK ? SYMBOL_WEAK : SYMBOL_GLOBAL;
}

static void add_symbol(struct symtab *table, const struct elf_file *file, const GElf_Sym *symbol,
		       size_t section_index, const char *name)
{
	int kind = GELF_ST_TYPE(symbol->st_info);
	uint64_t value = symbol->st_value;
	const struct section *section;

	if (kind == STT_SECTION || kind == STT_FILE)
		return;
	if (symbol->st_shndx == SHN_ABS)
		symtab_add(table, name, value, 0, SYMBOL_ABSOLUTE);
	if (section_index >= file->sections.count)
		return;
	section = &file->sections.items[section_index];
	if (!section->placed)
		return;
	if (file->header.e_machine == EM_ARM && kind == STT_FUNC)
		value &= ~1ULL; /* the Thumb bit */
	symtab_add(table, name, section->base + value, MIN(symbol->st_size, UINT32_MAX),
		   type_in(section, symbol));
}

static struct error *add_symbols(struct symtab *table, const struct elf_file *file)
{
	const struct section *symtab = find_section(file, SHT_SYMTAB);
	const struct section *extension = find_section(file, SHT_SYMTAB_SHNDX);
	Elf_Data *symbols, *indices;
	Elf32_Word index = 0;
	GElf_Sym symbol;

	if (!symtab)
		return error_new(
			"the file is stripped of its symbols; use the one in the build tree or the debug package");
	symbols = elf_unpacked_data(symtab->scn);
	indices = extension ? elf_getdata(extension->scn, NULL) : NULL;
	if (!symbols && symtab->header.sh_flags & SHF_COMPRESSED)
		return error_new(
			"its symbol table is compressed in a way that libelf cannot undo; " UNPACK_SECTIONS);
	if (!symbols)
		return damaged();

	for (int i = 1; gelf_getsymshndx(symbols, indices, i, &symbol, &index); i++) {
		const char *name = elf_strptr(file->elf, symtab->header.sh_link, symbol.st_name);
		size_t section = index;
		struct error *err;

		if (!name)
			return damaged();
		if (symbol.st_shndx != SHN_XINDEX)
			section = symbol.st_shndx < SHN_LORESERVE ? symbol.st_shndx : SHN_UNDEF;
		opd_follow(&file->opd, &symbol, &section);
		add_symbol(table, file, &symbol, section, name);
		err = symtab_check_limits(table);
		if (err)
			return err;
	}
	table->build_id = read_build_id(file);
	return NULL;
}

static bool has_static_functions(const struct elf_file *file)
{
	const struct section *symtab = find_section(file, SHT_SYMTAB);
	Elf_Data *symbols = symtab ? elf_unpacked_data(symtab->scn) : NULL;
	GElf_Sym symbol;

	for (int i = 1; gelf_getsym(symbols, i, &symbol); i++)
		if (symbol.st_info == GELF_ST_INFO(STB_LOCAL, STT_FUNC))
			return true;
	return false;
}

struct error *elf_add_kernel(struct symtab *table, const struct input *input)
{
	struct elf_file file;
	struct error *err = open_file(&file, input);

	if (!err && file.header.e_type == ET_REL)
		err = error_new(
			"this is a module or an object file, not a vmlinux; give modules with --symbols");
	if (!err) {
		vec_for_each(section, &file.sections)
			section->placed = section->header.sh_flags & SHF_ALLOC;
		/* Read as its System.map is, unless strip -x left code that has no symbol. */
		table->sized = !has_static_functions(&file);
		err = add_symbols(table, &file);
	}
	close_file(&file);
	return err;
}

static void place_section(struct section *section, const struct image *image)
{
	vec_for_each(recorded, &image->sections) {
		if (strcmp(recorded->name, section->name))
			continue;
		section->base = recorded->address;
		section->placed = recorded->address - image->start < image->size;
	}
}

struct error *elf_add_module(struct symtab *table, const struct input *input,
			     const struct image *image)
{
	struct elf_file file;
	struct error *err = open_file(&file, input);

	if (!err && file.header.e_type != ET_REL)
		err = error_new("not a kernel module; give a vmlinux with -m");
	if (!err) {
		vec_for_each(section, &file.sections)
			place_section(section, image);
		table->sized = true;
		err = add_symbols(table, &file);
	}
	close_file(&file);
	return err;
}

static char *name_in_modinfo(const Elf_Data *modinfo)
{
	const char *at, *limit, *end;

	if (!modinfo || !modinfo->d_buf)
		return NULL;
	at = modinfo->d_buf;
	for (limit = at + modinfo->d_size; (end = memchr(at, '\0', limit - at)); at = end + 1)
		if (starts_with(at, "name="))
			return xstrdup(at + strlen("name="));
	return NULL;
}

char *elf_module_name(const struct input *input)
{
	struct elf_file file;
	char *name = NULL;

	error_free(open_file(&file, input));
	vec_for_each(section, &file.sections)
		if (!name && !strcmp(section->name, ".modinfo"))
			name = name_in_modinfo(elf_getdata(section->scn, NULL));
	close_file(&file);
	return name;
}
