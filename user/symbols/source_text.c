// SPDX-License-Identifier: GPL-2.0
/* A name comes from a profile or a debug file, so only a regular file of a modest size is opened. */
#include "symbols/source_text.h"

#include <sys/stat.h>

#include "base/alloc.h"
#include "base/text.h"

#define LARGEST_SOURCE (32 << 20)
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* Files in /proc have a size of 0, and some never end. */
static bool try_file(struct source_file *file, const char *folder, const char *name)
{
	char *path = xasprintf("%s%s%s", folder, *folder || *name == '/' ? "/" : "./", name), *rest;
	struct stat status;
	bool found = !stat(path, &status) && S_ISREG(status.st_mode) && status.st_size &&
		     status.st_size <= LARGEST_SOURCE;
	struct error *err = found ? input_read(&file->text, path) : NULL;

	found = found && !err;
	error_free(err);
	free(path);
	if (!found)
		return false;
	rest = file->text.data +
	       (starts_with(file->text.data, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0);
	for (char *line; (line = strsep(&rest, "\n"));) {
		line[strcspn(line, "\r")] = '\0';
		for (char *tab = line; (tab = strchr(tab, '\t'));)
			*tab = ' ';
		vec_push(&file->lines, line + strspn(line, " "));
	}
	return true;
}

static struct source_file find_file(const struct sources *sources, const char *name)
{
	struct source_file file = {};

	for (const char *tail = name; tail; tail = strchr(tail + !!*tail, '/'))
		for (size_t i = 0; i < sources->nr_folders; i++)
			if (try_file(&file, sources->folders[i], tail))
				return file;
	try_file(&file, "", name);
	return file;
}

const char *source_text(struct sources *sources, const char *name, uint32_t line)
{
	uint32_t index = intern_bytes(&sources->names, name, strlen(name));
	const struct source_file *file;

	if (index == sources->files.count)
		vec_push(&sources->files, find_file(sources, name));
	file = &sources->files.items[index];
	return line && line <= file->lines.count ? file->lines.items[line - 1] : "";
}

void sources_free(struct sources *sources)
{
	vec_for_each(file, &sources->files) {
		input_free(&file->text);
		vec_free(&file->lines);
	}
	vec_free(&sources->files);
	intern_free(&sources->names);
}
