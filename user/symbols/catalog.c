// SPDX-License-Identifier: GPL-2.0
/* Walks each search path once, however many images look there. */
#include "symbols/catalog.h"

#include "base/alloc.h"
#include "base/text.h"
#include "base/walk.h"
#include "symbols/binary.h"

static struct catalog *catalogs;

static void add_file(const char *path, void *context)
{
	struct catalog *catalog = context;
	struct catalog_file file = {};
	struct binary binary;

	if (catalog->by_name) {
		if (!strstr(last_component(path), ".ko"))
			return;
	} else if (strcmp(path, catalog->root) && is_packed_name(last_component(path))) {
		if (!strstr(last_component(path), ".ko."))
			return;
	} else {
		if (!binary_open(&binary, path))
			return;
		file.build_id = binary.build_id ? xstrdup(binary.build_id) : NULL;
		binary_close(&binary);
	}
	file.path = xstrdup(path);
	vec_push(&catalog->files, file);
}

static const struct catalog *find_or_walk(const char *root, bool by_name)
{
	struct catalog *catalog;

	for (catalog = catalogs; catalog; catalog = catalog->next)
		if (!strcmp(catalog->root, root) && catalog->by_name == by_name)
			return catalog;
	catalog = xmalloc(sizeof(*catalog));
	*catalog = (struct catalog){ .root = xstrdup(root), .by_name = by_name, .next = catalogs };
	walk_files(catalog->root, add_file, NULL, catalog);
	catalogs = catalog;
	return catalog;
}

const struct catalog *catalog_of(const char *root)
{
	return find_or_walk(root, false);
}

const struct catalog *catalog_of_modules(const char *root)
{
	return find_or_walk(root, true);
}
