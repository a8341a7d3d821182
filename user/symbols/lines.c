// SPDX-License-Identifier: GPL-2.0
/* Finds each image's DWARF, and how the image's addresses relate to it. */
#include "symbols/lines.h"

#include <elfutils/libdwfl.h>

#include "base/alloc.h"
#include "symbols/dwarf_files.h"
#include "symbols/dwarf_lines.h"
#include "symbols/kernel.h"
#include "symbols/locate.h"

struct source {
	struct profile *profile;
	const char *map;
	const struct debug_search *search;
};

static int no_other_file(Dwfl_Module *module UNUSED, void **data UNUSED, const char *name UNUSED,
			 Dwarf_Addr base UNUSED, const char *file UNUSED, const char *link UNUSED,
			 GElf_Word crc UNUSED, char **path UNUSED)
{
	return -1;
}

/* libdwfl relocates a module's DWARF, giving the sections addresses of its own choice. */
static Dwarf *open_dwarf(Dwfl **session, const char *path)
{
	static const Dwfl_Callbacks callbacks = {
		.find_debuginfo = no_other_file,
		.section_address = dwfl_offline_section_address,
	};
	Dwfl_Module *module;
	Dwarf_Addr bias;

	*session = dwfl_begin(&callbacks);
	module = *session ? dwfl_report_offline(*session, "", path, -1) : NULL;
	if (!module || dwfl_report_end(*session, NULL, NULL))
		return NULL;
	return dwfl_module_getdwarf(module, &bias);
}

static void lay_out_module(struct ranges *layout, Elf *elf, const struct image *image)
{
	GElf_Shdr header;
	size_t names;

	if (elf_getshdrstrndx(elf, &names))
		return;
	for (Elf_Scn *scn = NULL; (scn = elf_nextscn(elf, scn)) && gelf_getshdr(scn, &header);) {
		const char *name = elf_strptr(elf, names, header.sh_name);

		if (!name || !(header.sh_flags & SHF_EXECINSTR))
			continue;
		vec_for_each(recorded, &image->sections)
			if (!strcmp(recorded->name, name) &&
			    recorded->address - image->start < image->size)
				ranges_add(layout, recorded->address, header.sh_size, NULL,
					   header.sh_addr);
	}
}

static void lay_out_kernel(struct ranges *layout, struct profile *profile, uint32_t image,
			   const char *path)
{
	struct symtab map;
	uint64_t shift = 0;
	struct error *err = kernel_load_map(&map, path, profile, image, &shift);

	if (!err && map.functions.count) {
		const struct symbol *first = map.functions.items[0];
		const struct symbol *last = map.functions.items[map.functions.count - 1];

		ranges_add(layout, first->address + shift,
			   last->address + last->size - first->address, NULL, first->address);
	}
	error_free(err);
	symtab_free(&map);
}

static void add_kernel_lines(const struct source *source, uint32_t index)
{
	const struct image *image = &source->profile->images.items[index];
	struct dwarf_supplement supplement = {};
	struct ranges layout = {};
	Dwfl *session = NULL;
	struct binary file;
	Dwarf *dwarf;

	locate_image(&file, source->profile, index, NEED_DWARF, source->map, source->search);
	dwarf = binary_has_dwarf(&file) ? open_dwarf(&session, file.path) : NULL;
	if (binary_has_dwarf(&file) && dwarf_complete(&supplement, dwarf, &file, source->search)) {
		if (image->kind == IMAGE_MODULE)
			lay_out_module(&layout, dwarf_getelf(dwarf), image);
		else
			lay_out_kernel(&layout, source->profile, index, file.path);
		ranges_finish(&layout, NULL);
		dwarf_add_lines(dwarf, &layout, source->profile, index);
	}
	ranges_free(&layout);
	dwfl_end(session);
	dwarf_supplement_close(&supplement);
	binary_close(&file);
}

static void add_user_lines(const struct source *source, uint32_t image)
{
	struct profile *profile = source->profile;
	struct object *object;
	struct binary file;

	if (!locate_image(&file, profile, image, NEED_CODE, NULL, source->search) &&
	    !locate_image(&file, profile, image, NEED_DWARF, NULL, source->search))
		return;
	object = object_of_image(&file, profile, image, source->search);
	object_add_lines(object, profile, image);
	object_close(object);
}

void add_image_lines(struct profile *profile, uint32_t image, const char *map,
		     const struct debug_search *search)
{
	enum image_kind kind = profile->images.items[image].kind;
	struct source source = { profile, map, search };

	if (kind == IMAGE_FILE)
		add_user_lines(&source, image);
	else if (kind == IMAGE_KERNEL || kind == IMAGE_MODULE)
		add_kernel_lines(&source, image);
}

void add_source_lines(struct profile *profile, const char *map, const struct debug_search *search)
{
	bool *wanted;

	/* Its counters stand for ranges of addresses, which may span many lines. */
	if (profile->format == FORMAT_CLASSIC)
		return;
	wanted = xcalloc(profile->images.count, sizeof(*wanted));
	vec_for_each(location, &profile->locations)
		wanted[location->image] |= !location->nr_lines;
	for (uint32_t i = 0; i < profile->images.count; i++)
		if (wanted[i])
			add_image_lines(profile, i, map, search);
	free(wanted);
}
