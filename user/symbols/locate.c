// SPDX-License-Identifier: GPL-2.0
/*
 * A path only suggests a file. Its build ID decides, or with none the CRC of a debug link,
 * or a kernel's anchors and names.
 */
#include "symbols/locate.h"

#include <elfutils/libdwelf.h>
#include <unistd.h>
#include <zlib.h>

#include "base/alloc.h"
#include "base/text.h"
#include "symbols/catalog.h"
#include "symbols/debuginfod.h"
#include "symbols/kernel.h"
#include "symbols/modules.h"

#define DEBUG_ROOT "/usr/lib/debug"

struct query {
	struct binary *found;
	enum need need;
	const char *build_id; /* or NULL, if there is a link or a profile */
	const struct profile *profile; /* for a kernel with no build ID, else NULL */
	uint32_t kernel;
	const char *module; /* or NULL */
	const char *link; /* or NULL */
	GElf_Word crc;
	size_t known_symbols;
};

static bool has_crc(const struct binary *binary, GElf_Word wanted)
{
	unsigned char block[1 << 16];
	uLong crc = 0;
	ssize_t size;

	for (off_t at = 0; (size = pread(binary->fd, block, sizeof(block), at)) > 0; at += size)
		crc = crc32(crc, block, size);
	return !size && crc == wanted;
}

static bool fits_kernel(const struct query *query, const struct binary *binary)
{
	struct symtab map;
	uint64_t shift;
	struct error *err =
		kernel_load_map(&map, binary->path, query->profile, query->kernel, &shift);
	bool fits = !err;

	error_free(err);
	symtab_free(&map);
	return fits;
}

static bool is_same_build(const struct query *query, const struct binary *binary)
{
	if (query->build_id)
		return !strcmp(query->build_id, binary->build_id ?: "");
	return query->profile ? fits_kernel(query, binary) : has_crc(binary, query->crc);
}

static bool satisfies(const struct query *query, const struct binary *binary)
{
	if (!is_same_build(query, binary))
		return false;
	if (query->need == NEED_ANYTHING)
		return true;
	if (query->need == NEED_SYMBOLS)
		return binary_nr_symbols(binary) > query->known_symbols;
	return query->need == NEED_CODE ? binary_has_code(binary) : binary_has_dwarf(binary);
}

static bool PRINTF_LIKE(2, 3) try_path(const struct query *query, const char *format, ...)
{
	va_list args;
	char *path;

	va_start(args, format);
	path = xvasprintf(format, args);
	va_end(args);
	if (binary_open(query->found, path) && !satisfies(query, query->found))
		binary_close(query->found);
	free(path);
	return query->found->elf;
}

static bool is_candidate(const struct query *query, const struct catalog_file *file)
{
	char *module;
	bool same;

	if (query->profile)
		return starts_with(last_component(file->path), "vmlinux");
	if (!query->build_id)
		return !strcmp(last_component(file->path), query->link);
	if (file->build_id)
		return !strcmp(file->build_id, query->build_id);
	module = query->module ? module_name_from_path(file->path) : NULL;
	same = module && !strcmp(module, query->module);
	free(module);
	return same;
}

static bool try_catalog(const struct query *query, const struct catalog *catalog)
{
	vec_for_each(file, &catalog->files)
		if (is_candidate(query, file) && try_path(query, "%s", file->path))
			return true;
	return false;
}

static bool try_search(const struct query *query, const struct debug_search *search)
{
	for (size_t i = 0; search && i < search->nr_paths; i++)
		if (try_catalog(query, catalog_of(search->paths[i])))
			return true;
	return false;
}

static bool try_build_id_folder(const struct query *query)
{
	const char *id = query->build_id;

	return id && strlen(id) > 2 &&
	       try_path(query, DEBUG_ROOT "/.build-id/%.2s/%s%s", id, id + 2,
			query->need == NEED_CODE ? "" : ".debug");
}

static bool try_debuginfod(const struct query *query)
{
	char *path = query->build_id ? debuginfod_fetch(query->build_id, query->need == NEED_CODE) :
				       NULL;
	bool found = path && try_path(query, "%s", path);

	free(path);
	return found;
}

static bool try_link(const struct query *query, const char *path)
{
	int folder = last_component(path) - path;

	return query->link && (try_path(query, "%.*s%s", folder, path, query->link) ||
			       try_path(query, "%.*s.debug/%s", folder, path, query->link) ||
			       try_path(query, DEBUG_ROOT "/%.*s%s", folder, path, query->link));
}

static bool try_module_tree(const struct query *query, const char *prefix, const char *release)
{
	char *root = xasprintf("%s/lib/modules/%s", prefix, release);
	bool found = try_catalog(query, catalog_of_modules(root));

	free(root);
	return found;
}

static bool try_own_vdso(const struct query *query)
{
	if (binary_open_vdso(query->found) && !satisfies(query, query->found))
		binary_close(query->found);
	return query->found->elf;
}

static bool try_installed(const struct query *query, const struct image *image, const char *release)
{
	if (image->kind == IMAGE_FILE)
		return strcmp(image->name, VDSO_NAME) ? try_path(query, "%s", image->path) :
							try_own_vdso(query);
	/* The release comes from the profile, and must not lead the walk elsewhere. */
	if (!*release || *release == '.' || strchr(release, '/'))
		return false;
	if (image->kind == IMAGE_MODULE)
		return try_module_tree(query, DEBUG_ROOT, release) ||
		       try_module_tree(query, "", release);
	return try_path(query, DEBUG_ROOT "/boot/vmlinux-%s", release) ||
	       try_path(query, DEBUG_ROOT "/lib/modules/%s/vmlinux", release) ||
	       try_path(query, "/lib/modules/%s/build/vmlinux", release) ||
	       try_path(query, "/boot/vmlinux-%s", release);
}

bool locate_image(struct binary *found, const struct profile *profile, uint32_t index,
		  enum need need, const char *map, const struct debug_search *search)
{
	const struct image *image = &profile->images.items[index];
	struct query query = { .found = found, .need = need, .build_id = image->build_id };

	*found = (struct binary){};
	if (image->kind == IMAGE_KERNEL && !*image->build_id)
		query = (struct query){ found, need, .profile = profile, .kernel = index };
	else if (!*image->build_id || image->build_id[strspn(image->build_id, "0123456789abcdef")])
		return false;
	if (image->kind == IMAGE_MODULE)
		query.module = image->name;
	return (map && image->kind == IMAGE_KERNEL && try_path(&query, "%s", map)) ||
	       try_search(&query, search) || try_build_id_folder(&query) ||
	       try_installed(&query, image, profile->runs.items[image->run].release) ||
	       try_debuginfod(&query);
}

bool locate_debug_file(struct binary *found, const struct binary *of, enum need need,
		       const struct debug_search *search)
{
	struct query query = { .found = found, .need = need, .build_id = of->build_id };

	*found = (struct binary){};
	query.known_symbols = binary_nr_symbols(of);
	query.link = dwelf_elf_gnu_debuglink(of->elf, &query.crc);
	if (query.link && strchr(query.link, '/'))
		query.link = NULL;
	if (!query.build_id && !query.link)
		return false;
	if (try_search(&query, search) || try_build_id_folder(&query) || try_link(&query, of->path))
		return true;
	/* A download is not worth it for a file that has a symbol table. */
	return (need != NEED_SYMBOLS || !query.known_symbols) && try_debuginfod(&query);
}

bool locate_supplement(struct binary *found, const struct binary *of, const char *link,
		       const char *build_id, const struct debug_search *search)
{
	struct query query = { .found = found, .need = NEED_ANYTHING, .build_id = build_id };
	char *real = realpath(of->path, NULL);
	int folder = real && *link != '/' ? last_component(real) - real : 0;
	bool linked;

	*found = (struct binary){};
	linked = try_path(&query, "%.*s%s", folder, real ?: "", link);
	free(real);
	return linked || try_search(&query, search) || try_build_id_folder(&query) ||
	       try_debuginfod(&query);
}

bool locate_given(struct binary *found, const char *build_id, enum need need,
		  const struct debug_search *search)
{
	struct query query = { .found = found, .need = need, .build_id = build_id };

	*found = (struct binary){};
	return *build_id && try_search(&query, search);
}
