// SPDX-License-Identifier: GPL-2.0
/* Opens ELF files with libelf, and reads their section headers and build IDs. */
#include "symbols/binary.h"

#include <fcntl.h>
#include <link.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/text.h"
#include "symbols/elf_data.h"

static void read_sections(struct binary *binary)
{
	size_t count, names;

	if (elf_getshdrnum(binary->elf, &count) || elf_getshdrstrndx(binary->elf, &names))
		return;
	for (size_t i = 0; i < count; i++) {
		struct binary_section section = { .scn = elf_getscn(binary->elf, i) };

		if (!gelf_getshdr(section.scn, &section.header))
			return;
		section.name = elf_strptr(binary->elf, names, section.header.sh_name) ?: "";
		vec_push(&binary->sections, section);
	}
}

static char *read_build_id(const struct binary *binary)
{
	GElf_Phdr segment;
	char *id = NULL;

	vec_for_each(section, &binary->sections)
		if (!id && section->header.sh_type == SHT_NOTE)
			id = elf_build_id_in(section_data(section));
	if (binary->sections.count)
		return id;

	for (int i = 0; !id && gelf_getphdr(binary->elf, i, &segment); i++)
		if (segment.p_type == PT_NOTE)
			id = elf_build_id_in(elf_getdata_rawchunk(
				binary->elf, segment.p_offset, segment.p_filesz,
				segment.p_align == 8 ? ELF_T_NHDR8 : ELF_T_NHDR));
	return id;
}

static bool read_headers(struct binary *binary)
{
	if (!binary->elf || !gelf_getehdr(binary->elf, &binary->header)) {
		binary_close(binary);
		return false;
	}
	read_sections(binary);
	binary->build_id = read_build_id(binary);
	return true;
}

bool binary_open_fd(struct binary *binary, int fd, const char *path)
{
	*binary = (struct binary){ .fd = fd, .path = xstrdup(path) };
	elf_version(EV_CURRENT);
	if (!fstat(fd, &binary->opened) && S_ISREG(binary->opened.st_mode))
		binary->elf = elf_begin(fd, ELF_C_READ, NULL);
	return read_headers(binary);
}

bool binary_open_memory(struct binary *binary, struct input *memory, const char *name)
{
	*binary = (struct binary){ .fd = -1, .path = xstrdup(name), .memory = *memory };
	*memory = (struct input){};
	elf_version(EV_CURRENT);
	if (input_is_elf(&binary->memory))
		binary->elf = elf_memory(binary->memory.data, binary->memory.size);
	return read_headers(binary);
}

bool binary_open_vdso(struct binary *binary)
{
	const ElfW(Ehdr) *header = (const void *)getauxval(AT_SYSINFO_EHDR);
	struct input copy = {};

	*binary = (struct binary){};
	if (!header)
		return false;
	/* The section headers come last. */
	copy.size = copy.capacity = header->e_shoff + header->e_shnum * header->e_shentsize;
	copy.data = memcpy(xmalloc(copy.size), header, copy.size);
	return binary_open_memory(binary, &copy, VDSO_NAME);
}

bool is_packed_name(const char *path)
{
	return ends_with(path, ".gz") || ends_with(path, ".xz") || ends_with(path, ".zst");
}

bool binary_open(struct binary *binary, const char *path)
{
	char magic[SELFMAG];
	struct input content;
	struct error *err;
	struct stat st;
	bool unpacked;
	int fd;

	*binary = (struct binary){};
	/* Opening a device can have effects of its own. */
	if (stat(path, &st) || !S_ISREG(st.st_mode))
		return false;
	fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	if (fd < 0)
		return false;
	if (!is_packed_name(path) ||
	    (pread(fd, magic, SELFMAG, 0) == SELFMAG && !memcmp(magic, ELFMAG, SELFMAG)))
		return binary_open_fd(binary, fd, path);

	err = input_read_fd(&content, fd, path);
	unpacked = !err;
	error_free(err);
	close(fd);
	return unpacked && binary_open_memory(binary, &content, path);
}

void binary_close(struct binary *binary)
{
	if (!binary->path)
		return;
	elf_end(binary->elf);
	if (binary->fd >= 0)
		close(binary->fd);
	input_free(&binary->memory);
	vec_free(&binary->sections);
	free(binary->build_id);
	free(binary->path);
	*binary = (struct binary){};
}

void binary_close_fd(struct binary *binary)
{
	if (!binary->elf || binary->fd < 0)
		return;
	elf_cntl(binary->elf, ELF_C_FDDONE);
	close(binary->fd);
	binary->fd = -1;
}

bool binary_changed(const struct binary *binary)
{
	const struct stat *then = &binary->opened;
	struct binary now;
	bool changed;

	if (!binary->elf || binary->fd < 0)
		return false;
	/* It borrows the descriptor, since the process may have none to spare. */
	now = (struct binary){ .fd = -1, .path = xstrdup(binary->path) };
	now.elf = elf_begin(binary->fd, ELF_C_READ, NULL);
	changed = !read_headers(&now) || fstat(binary->fd, &now.opened) ||
		  now.opened.st_size != then->st_size ||
		  now.opened.st_mtim.tv_sec != then->st_mtim.tv_sec ||
		  now.opened.st_mtim.tv_nsec != then->st_mtim.tv_nsec ||
		  strcmp(now.build_id ?: "", binary->build_id ?: "");
	binary_close(&now);
	return changed;
}

const struct binary_section *binary_section(const struct binary *binary, const char *name)
{
	vec_for_each(section, &binary->sections)
		if (section->header.sh_type != SHT_NOBITS && !strcmp(section->name, name))
			return section;
	return NULL;
}

Elf_Data *section_data(const struct binary_section *section)
{
	Elf_Data *data = section ? elf_getdata(section->scn, NULL) : NULL;

	return data && data->d_buf ? data : NULL;
}

bool binary_has_code(const struct binary *binary)
{
	vec_for_each(section, &binary->sections)
		if (section->header.sh_flags & SHF_EXECINSTR && section->header.sh_size)
			return section->header.sh_type != SHT_NOBITS;
	return binary->elf;
}

bool binary_has_dwarf(const struct binary *binary)
{
	return binary_section(binary, ".debug_line") || binary_section(binary, ".zdebug_line");
}

size_t binary_nr_symbols(const struct binary *binary)
{
	const struct binary_section *symtab = binary_section(binary, ".symtab");
	GElf_Chdr packing;

	if (!symtab || !symtab->header.sh_entsize)
		return 0;
	return (gelf_getchdr(symtab->scn, &packing) ? packing.ch_size : symtab->header.sh_size) /
	       symtab->header.sh_entsize;
}

static const GElf_Shdr *text_header(const struct binary *binary)
{
	vec_for_each(section, &binary->sections)
		if (!strcmp(section->name, ".text"))
			return &section->header;
	return NULL;
}

bool binary_shift(const struct binary *file, const struct binary *debug, uint64_t *shift)
{
	const GElf_Shdr *text = text_header(file), *was = text_header(debug);
	GElf_Phdr segment;

	*shift = text && was ? text->sh_addr - was->sh_addr : 0;
	if (text || !was)
		return !was || text->sh_size == was->sh_size;
	/* With no section headers to compare, the code must at least be where the debug file says. */
	for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++)
		if (segment.p_type == PT_LOAD && was->sh_addr - segment.p_vaddr < segment.p_memsz)
			return true;
	return false;
}
