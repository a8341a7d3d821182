// SPDX-License-Identifier: GPL-2.0
/* Picks the code out of ELF symbol tables, and ranks aliases. */
#include "symbols/functions.h"

#include "base/alloc.h"
#include "base/text.h"
#include "base/unpack.h"
#include "symbols/elf_data.h"
#include "symbols/opd.h"

static bool is_function(const struct binary *binary, const GElf_Sym *symbol)
{
	int type = GELF_ST_TYPE(symbol->st_info);

	/* Assembly often gives a size and no type. With neither, it is only a label. */
	if (type != STT_FUNC && type != STT_GNU_IFUNC && (type != STT_NOTYPE || !symbol->st_size))
		return false;
	if (symbol->st_shndx == SHN_XINDEX)
		return type != STT_NOTYPE;
	return symbol->st_shndx < MIN(binary->sections.count, SHN_LORESERVE) &&
	       binary->sections.items[symbol->st_shndx].header.sh_flags & SHF_EXECINSTR;
}

/* Where the symbols of a file, or of its debug file, are in the file itself. */
struct placing {
	struct opd opd;
	uint64_t shift;
};

static bool find_code(const struct placing *placing, const struct binary *binary, GElf_Sym *symbol)
{
	size_t section = placing->opd.section;

	symbol->st_value += placing->shift;
	if (is_function(binary, symbol))
		return true;
	opd_follow(&placing->opd, symbol, &section);
	return section != placing->opd.section;
}

static bool read_table(struct ranges *symbols, const struct binary *binary,
		       const struct binary_section *table, const struct placing *placing)
{
	uint64_t thumb_bit = binary->header.e_machine == EM_ARM;
	Elf_Data *data = elf_unpacked_data(table->scn);
	GElf_Sym symbol;

	for (int i = 1; gelf_getsym(data, i, &symbol); i++) {
		const char *name;

		if (!find_code(placing, binary, &symbol))
			continue;
		name = elf_strptr(binary->elf, table->header.sh_link, symbol.st_name);
		if (name && *name && *name != '@')
			ranges_add(symbols, symbol.st_value & ~thumb_bit, symbol.st_size, name,
				   GELF_ST_BIND(symbol.st_info) != STB_LOCAL);
	}
	return data || !(table->header.sh_flags & SHF_COMPRESSED);
}

bool functions_read(struct ranges *symbols, const struct binary *binary, const struct binary *file,
		    uint64_t shift)
{
	struct placing placing = { .shift = shift };
	bool whole = true;

	opd_read(&placing.opd, file->elf);
	vec_for_each(section, &binary->sections)
		if (section->header.sh_type == SHT_SYMTAB || section->header.sh_type == SHT_DYNSYM)
			whole &= read_table(symbols, binary, section, &placing);
	opd_free(&placing.opd);
	return whole;
}

/* Exported, then read before __read, then free before cfree. Binding says little in libc. */
static int compare_aliases(const struct range *a, const struct range *b)
{
	int order = COMPARE(a->value, b->value);

	if (!order)
		order = (int)strspn(b->name, "_") - (int)strspn(a->name, "_");
	if (!order)
		order = (int)strcspn(b->name, "@") - (int)strcspn(a->name, "@");
	return order ?: strcmp(b->name, a->name);
}

void functions_finish(struct ranges *symbols)
{
	ranges_finish(symbols, compare_aliases);
}

bool open_mini_debug_info(struct binary *mini, const struct binary *binary)
{
	const Elf_Data *data = section_data(binary_section(binary, ".gnu_debugdata"));
	struct input content = {};
	struct error *err;

	if (!data)
		return false;
	content.size = data->d_size;
	content.capacity = data->d_size + 1;
	content.data = memcpy(xcalloc(content.capacity, 1), data->d_buf, data->d_size);
	err = unpack(&content);
	if (!err)
		return binary_open_memory(mini, &content, binary->path);
	error_free(err);
	input_free(&content);
	return false;
}
