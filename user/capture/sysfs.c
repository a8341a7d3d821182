// SPDX-License-Identifier: GPL-2.0
/* Reads build IDs and section addresses from sysfs. */
#include "capture/sysfs.h"

#include <dirent.h>
#include <elf.h>

#include "base/alloc.h"
#include "base/input.h"
#include "base/text.h"

static bool read_file(struct input *file, const char *folder, const char *name)
{
	char *path = xasprintf("%s/%s", folder, name);
	struct error *err = input_read(file, path);
	bool found = !err;

	error_free(err);
	free(path);
	return found;
}

static uint64_t padded(uint32_t size)
{
	return ((uint64_t)size + 3) & ~3ULL;
}

char *sysfs_build_id_in(const struct input *notes)
{
	Elf32_Nhdr note; /* the 64-bit one is the same */

	for (uint64_t at = 0; at + sizeof(note) <= notes->size;) {
		uint64_t name = at + sizeof(note), id;

		memcpy(&note, notes->data + at, sizeof(note));
		id = name + padded(note.n_namesz);
		if (id + note.n_descsz > notes->size)
			break;
		if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == sizeof(ELF_NOTE_GNU) &&
		    !memcmp(notes->data + name, ELF_NOTE_GNU, sizeof(ELF_NOTE_GNU)))
			return hex_string(notes->data + id, note.n_descsz);
		at = id + padded(note.n_descsz);
	}
	return NULL;
}

static void add_build_id(struct profile *profile, struct image *image, const char *folder,
			 const char *name)
{
	struct input notes;
	char *id;

	if (!read_file(&notes, folder, name))
		return;
	id = sysfs_build_id_in(&notes);
	if (id)
		image->build_id = profile_string(profile, id);
	free(id);
	input_free(&notes);
}

static void add_sections(struct profile *profile, struct image *image, const char *module)
{
	char *folder = xasprintf("%s/sections", module);
	DIR *dir = opendir(folder);
	const struct dirent *entry;

	while (dir && (entry = readdir(dir))) {
		struct named_address section;
		struct input file;

		if (!read_file(&file, folder, entry->d_name))
			continue;
		section.name = profile_string(profile, entry->d_name);
		section.address = strtoull(file.data, NULL, 16);
		/* kptr_restrict shows them all as zero. */
		if (section.address)
			vec_push(&image->sections, section);
		input_free(&file);
	}
	if (dir)
		closedir(dir);
	free(folder);
}

/* The module may have been loaded anew since the snapshot. */
static bool has_moved(const struct image *image)
{
	vec_for_each(section, &image->sections)
		if (section->address - image->start < image->size)
			return false;
	return image->sections.count;
}

static void describe_module(struct profile *profile, struct image *image, const char *root)
{
	char *folder = xasprintf("%s/sys/module/%s", root, image->name);

	add_sections(profile, image, folder);
	if (has_moved(image))
		vec_free(&image->sections);
	else
		add_build_id(profile, image, folder, "notes/.note.gnu.build-id");
	free(folder);
}

void sysfs_describe_image(struct profile *profile, struct image *image, const char *root)
{
	if (image->kind == IMAGE_KERNEL)
		add_build_id(profile, image, root, "sys/kernel/notes");
	else if (image->kind == IMAGE_MODULE && (image->flags & KPROF_IMAGE_LOADED))
		describe_module(profile, image, root);
}

void sysfs_describe_images(struct profile *profile, const char *root)
{
	vec_for_each(image, &profile->images)
		sysfs_describe_image(profile, image, root);
}
