/* SPDX-License-Identifier: GPL-2.0 */
/* An open ELF file. It is read, never mapped: a truncated mapping would raise SIGBUS. */
#ifndef KPROF_SYMBOLS_BINARY_H
#define KPROF_SYMBOLS_BINARY_H

#include <gelf.h>
#include <sys/stat.h>

#include "base/input.h"
#include "base/vec.h"

struct binary_section {
	const char *name;
	Elf_Scn *scn;
	GElf_Shdr header;
};

/* A zeroed one is closed, and has no sections. */
struct binary {
	Elf *elf;
	GElf_Ehdr header;
	VEC(struct binary_section) sections;
	char *build_id; /* or NULL */
	char *path;
	struct input memory; /* the content, if it is not read from fd */
	int fd;
	struct stat opened;
};

/* These take the descriptor or the memory over, and leave the binary closed if they fail. */
bool binary_open_fd(struct binary *binary, int fd, const char *path);
bool binary_open_memory(struct binary *binary, struct input *memory, const char *name);

#define VDSO_NAME "[vdso]"

/* A copy of this process's own. */
bool binary_open_vdso(struct binary *binary);

/* Opens only a regular file. Unpacks one whose name says that it is compressed. */
bool binary_open(struct binary *binary, const char *path);
void binary_close(struct binary *binary);

/* What has been read stays valid, and nothing more can be. */
void binary_close_fd(struct binary *binary);

/* Whether the file's size, time or build ID is not what it was when it was opened. */
bool binary_changed(const struct binary *binary);

/* The section of that name, if it has content in this file. Else NULL. */
const struct binary_section *binary_section(const struct binary *binary, const char *name);

/* The content of a section, or NULL. The section may be NULL. */
Elf_Data *section_data(const struct binary_section *section);

/* False for a separate debug file. */
bool binary_has_code(const struct binary *binary);
bool binary_has_dwarf(const struct binary *binary);

/* The number of entries in .symtab. */
size_t binary_nr_symbols(const struct binary *binary);

/* How far a file's code has moved since its debug file was made, as by prelink. False if it changed. */
bool binary_shift(const struct binary *file, const struct binary *debug, uint64_t *shift);

bool is_packed_name(const char *path);

#endif
