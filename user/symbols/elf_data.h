/* SPDX-License-Identifier: GPL-2.0 */
/* The part of elf.c that other users of libelf share. */
#ifndef KPROF_SYMBOLS_ELF_DATA_H
#define KPROF_SYMBOLS_ELF_DATA_H

#include <libelf.h>

#define UNPACK_SECTIONS \
	"unpack it with a newer 'eu-elfcompress -t none' or 'objcopy --decompress-debug-sections'"

/* A section's content, unpacked if it is compressed. NULL if it cannot be. */
Elf_Data *elf_unpacked_data(Elf_Scn *scn);

/* The build ID among those notes, which may be NULL: hex that the caller frees, or NULL. */
char *elf_build_id_in(Elf_Data *notes);

#endif
