// SPDX-License-Identifier: GPL-2.0
/* By itself, libdw looks for a dwz file only where it is installed, and takes any file there. */
#include "symbols/dwarf_files.h"

#include <elfutils/libdwelf.h>

#include "base/log.h"
#include "base/text.h"
#include "symbols/elf_data.h"
#include "symbols/locate.h"

/* libdw unpacks sections as it opens a file, and passes over those that libelf cannot. */
static bool is_still_packed(Elf *elf)
{
	size_t names;
	GElf_Shdr header;

	if (elf_getshdrstrndx(elf, &names))
		return false;
	for (Elf_Scn *scn = NULL; (scn = elf_nextscn(elf, scn)) && gelf_getshdr(scn, &header);)
		if (header.sh_flags & SHF_COMPRESSED &&
		    starts_with(elf_strptr(elf, names, header.sh_name) ?: "", ".debug_") &&
		    !elf_unpacked_data(scn))
			return true;
	return false;
}

static bool add_supplement(struct dwarf_supplement *supplement, Dwarf *dwarf,
			   const struct binary *file, const struct debug_search *search)
{
	const char *link;
	const void *bytes;
	ssize_t size = dwelf_dwarf_gnu_debugaltlink(dwarf, &link, &bytes);
	char *build_id;

	if (size <= 0)
		return true;
	build_id = hex_string(bytes, size);
	if (locate_supplement(&supplement->file, file, link, build_id, search))
		supplement->dwarf = dwarf_begin_elf(supplement->file.elf, DWARF_C_READ, NULL);
	if (supplement->dwarf)
		dwarf_setalt(dwarf, supplement->dwarf);
	else
		log_warning(
			"part of the DWARF of %s is in %s (build ID %s), which was not found or could not be read; give --symbols the whole unpacked package",
			file->path, link, build_id);
	free(build_id);
	return supplement->dwarf || !dwarf_getalt(dwarf);
}

bool dwarf_complete(struct dwarf_supplement *supplement, Dwarf *dwarf, const struct binary *file,
		    const struct debug_search *search)
{
	*supplement = (struct dwarf_supplement){};
	if (is_still_packed(dwarf ? dwarf_getelf(dwarf) : file->elf)) {
		log_warning(
			"the DWARF of %s is compressed in a way that libelf cannot undo, such as zstd; " UNPACK_SECTIONS,
			file->path);
		return false;
	}
	return dwarf && add_supplement(supplement, dwarf, file, search);
}

void dwarf_supplement_close(struct dwarf_supplement *supplement)
{
	dwarf_end(supplement->dwarf);
	binary_close(&supplement->file);
}
