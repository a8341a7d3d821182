// SPDX-License-Identifier: GPL-2.0
/* Walks each search path once, however many images look there. */
#include "symbols/catalog.h"

#include <fts.h>

#include "base/alloc.h"
#include "base/text.h"
#include "symbols/binary.h"

static struct catalog *catalogs;

static int compare_entries(const FTSENT **a, const FTSENT **b)
{
	return strcmp((*a)->fts_name, (*b)->fts_name);
}

static void add_file(struct catalog *catalog, const FTSENT *entry)
{
	struct catalog_file file = {};
	struct binary binary;

	if (entry->fts_level && is_packed_name(entry->fts_name)) {
		if (!strstr(entry->fts_name, ".ko."))
			return;
	} else {
		if (!binary_open(&binary, entry->fts_path))
			return;
		file.build_id = binary.build_id ? xstrdup(binary.build_id) : NULL;
		binary_close(&binary);
	}
	file.path = xstrdup(entry->fts_path);
	vec_push(&catalog->files, file);
}

/* Links to folders are not followed: /lib/modules has one to the whole source tree. */
static void walk_root(struct catalog *catalog)
{
	char *roots[] = { catalog->root, NULL };
	FTS *walk = fts_open(roots, FTS_COMFOLLOW | FTS_PHYSICAL | FTS_NOCHDIR, compare_entries);
	const FTSENT *entry;

	if (!walk)
		return;
	while ((entry = fts_read(walk)))
		if (entry->fts_info == FTS_F || entry->fts_info == FTS_SL)
			add_file(catalog, entry);
	fts_close(walk);
}

const struct catalog *catalog_of(const char *root)
{
	struct catalog *catalog;

	for (catalog = catalogs; catalog; catalog = catalog->next)
		if (!strcmp(catalog->root, root))
			return catalog;
	catalog = xmalloc(sizeof(*catalog));
	*catalog = (struct catalog){ .root = xstrdup(root), .next = catalogs };
	walk_root(catalog);
	catalogs = catalog;
	return catalog;
}
