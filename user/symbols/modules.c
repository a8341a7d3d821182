// SPDX-License-Identifier: GPL-2.0
/* Finds the file of each sampled module, and proves by build ID that it is the one that ran. */
#include "symbols/modules.h"

#include <errno.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/log.h"
#include "base/text.h"
#include "base/walk.h"
#include "symbols/catalog.h"
#include "symbols/elf.h"

struct module_file {
	char *name; /* as the kernel spells it */
	char *path;
};

struct search {
	struct naming *naming;
	const struct debug_search *given;
	VEC(struct module_file) files;
	struct intern warnings; /* already given; a module may have been loaded many times */
};

char *module_name_from_path(const char *path)
{
	static const char *const endings[] = { ".ko", ".ko.gz", ".ko.xz", ".ko.zst", ".ko.debug" };
	const char *base = last_component(path);

	for (size_t i = 0; i < ARRAY_SIZE(endings); i++) {
		char *name;

		if (!ends_with(base, endings[i]))
			continue;
		name = xstrdup(base);
		name[strlen(base) - strlen(endings[i])] = '\0';
		for (char *dash = name; (dash = strchr(dash, '-'));)
			*dash = '_';
		return name;
	}
	return NULL;
}

static void add_if_module(const char *path, void *context)
{
	struct search *search = context;
	char *name = module_name_from_path(path);

	if (name)
		vec_push(&search->files, (struct module_file){ name, xstrdup(path) });
}

static void warn_unreadable(const char *path, int code)
{
	log_warning("cannot search %s: %s; check its permissions", path, strerror(code));
}

/* A file that the user picked may have been renamed, so ask it for its name. */
static struct error *add_file(struct search *search, const char *path)
{
	struct input file;
	struct error *err = input_read(&file, path);
	char *name = NULL;
	bool is_elf;

	if (err)
		return err;
	is_elf = input_is_elf(&file);
	if (is_elf)
		name = elf_module_name(&file) ?: module_name_from_path(path);
	input_free(&file);
	if (!is_elf)
		return error_new(
			"%s is not a kernel module or any other ELF file; give --symbols a .ko file, a program, a library, a debug file or a folder of them",
			path);
	if (name)
		vec_push(&search->files, (struct module_file){ name, xstrdup(path) });
	return NULL;
}

static struct error *add_path(struct search *search, const char *path)
{
	struct stat st;

	if (stat(path, &st))
		return error_from_errno(errno, "open", path);
	if (!S_ISDIR(st.st_mode))
		return add_file(search, path);
	walk_files(path, add_if_module, warn_unreadable, search);
	return NULL;
}

static struct error *read_module(struct naming *naming, uint32_t index, const struct input *file,
				 struct symtab *table)
{
	const struct image *image = &naming->profile->images.items[index];
	struct error *err = elf_add_module(table, file, image);
	const struct symbol *conflict;

	if (err)
		return err;
	if (!table->build_id || strcmp(table->build_id, image->build_id))
		return error_new("build ID mismatch: it has %s; give the file with build ID %s",
				 table->build_id ?: "none", image->build_id);
	if (!image->sections.count)
		return error_new(
			"the module's section addresses are hidden; run as root, with the sysctl kernel.kptr_restrict below 2");

	symtab_finish(table);
	conflict = naming_conflict(naming, index, table, 0);
	if (conflict)
		return error_new(
			"it lacks %s, which the loaded module has; give a file that is not stripped",
			conflict->name);
	return NULL;
}

static struct error *load_module(struct naming *naming, uint32_t index, const char *path,
				 struct symtab *table)
{
	const struct image *image = &naming->profile->images.items[index];
	struct input file;
	struct error *err;

	if (!*image->build_id)
		return error_new(
			"%s: the profile has no build ID to check it against; for that, read the device itself while the module is loaded",
			path);
	err = input_read(&file, path) ?:
					error_prefix(read_module(naming, index, &file, table), path);
	input_free(&file);
	return err;
}

static void warn_once(struct search *search, const char *module, const struct error *err)
{
	size_t given = search->warnings.keys.count;

	if (intern_bytes(&search->warnings, err->message, strlen(err->message)) == given)
		log_warning("no names for %s are taken from %s", module, err->message);
}

/* A debug file may be called anything, as under .build-id/. */
static void add_by_build_id(struct search *search, const struct image *image)
{
	for (size_t i = 0; i < search->given->nr_paths; i++)
		vec_for_each(file, &catalog_of(search->given->paths[i])->files)
			if (file->build_id && !strcmp(file->build_id, image->build_id) &&
			    !strstr(last_component(file->path), ".ko"))
				vec_push(&search->files,
					 (struct module_file){ xstrdup(image->name),
							       xstrdup(file->path) });
}

/* A stripped file and its debug file share a build ID, so the fuller table wins. */
static void name_module(struct search *search, uint32_t index, bool has_unnamed_code)
{
	const struct image *image = &search->naming->profile->images.items[index];
	const char *name = image->name;
	struct error *first_error = NULL;
	struct symtab best = {};

	if (!*image->build_id &&
	    !(search->naming->profile->runs.items[image->run].flags & KPROF_RUN_NAMES)) {
		first_error = error_new(
			"any file: that kernel has no kallsyms, so it does not show a module's build ID or sections; build the code into it, or turn CONFIG_KALLSYMS on");
		warn_once(search, name, first_error);
		error_free(first_error);
		return;
	}
	if (has_unnamed_code)
		add_by_build_id(search, image);
	vec_for_each(file, &search->files) {
		struct symtab table = {};
		struct error *err;

		if (strcmp(file->name, name))
			continue;
		err = load_module(search->naming, index, file->path, &table);
		if (!err && table.functions.count > best.functions.count) {
			symtab_free(&best);
			best = table;
			continue;
		}
		symtab_free(&table);
		if (first_error)
			error_free(err);
		else
			first_error = err;
	}

	if (best.functions.count)
		naming_choose(search->naming, index, &best, 0);
	else if (first_error)
		warn_once(search, name, first_error);
	error_free(first_error);
}

static void name_sampled_modules(struct search *search)
{
	const struct profile *profile = search->naming->profile;
	bool *sampled = xcalloc(profile->images.count, sizeof(*sampled));
	bool *unnamed = xcalloc(profile->images.count, sizeof(*unnamed));

	vec_for_each(location, &profile->locations) {
		sampled[location->image] = true;
		unnamed[location->image] |= location->function == NO_INDEX;
	}
	for (uint32_t i = 0; i < profile->images.count; i++)
		if (sampled[i] && profile->images.items[i].kind == IMAGE_MODULE)
			name_module(search, i, unnamed[i]);
	free(unnamed);
	free(sampled);
}

static bool has_build_id(const struct profile *profile, const char *build_id)
{
	vec_for_each(image, &profile->images)
		if (build_id && !strcmp(image->build_id, build_id))
			return true;
	return false;
}

/* A path with no modules may be meant for user images, or for source lines. */
static void warn_if_useless(const struct profile *profile, const char *path)
{
	const struct catalog *catalog = catalog_of(path);
	const struct catalog_file *file = catalog->files.items;

	if (!catalog->files.count)
		log_warning("there are no .ko files or other ELF files in %s; check the path",
			    path);
	else if (!strcmp(file->path, path) && !has_build_id(profile, file->build_id))
		log_warning(
			"no names are taken from %s: nothing in the profile has its build ID (%s); give the build that ran",
			path, file->build_id ?: "none");
}

struct error *name_modules(struct naming *naming, const struct debug_search *given)
{
	struct search search = { .naming = naming, .given = given };
	struct error *err = NULL;

	for (size_t i = 0; i < given->nr_paths && !err; i++) {
		size_t found = search.files.count;

		err = add_path(&search, given->paths[i]);
		if (!err && search.files.count == found)
			warn_if_useless(naming->profile, given->paths[i]);
	}
	if (!err)
		name_sampled_modules(&search);

	vec_for_each(file, &search.files) {
		free(file->name);
		free(file->path);
	}
	vec_free(&search.files);
	intern_free(&search.warnings);
	return err;
}
