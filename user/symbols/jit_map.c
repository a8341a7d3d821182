// SPDX-License-Identifier: GPL-2.0
/* Parses a perf-PID.map, which its process may still be writing. */
#include "symbols/jit_map.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/input.h"
#include "base/text.h"
#include "symbols/symtab.h"

static bool parse_field(char **at, uint64_t *value)
{
	if (!isxdigit((unsigned char)**at))
		return false;
	errno = 0;
	*value = strtoull(*at, at, 16);
	if (errno || !isblank((unsigned char)**at))
		return false;
	*at += strspn(*at, " \t");
	return true;
}

static void add_line(struct ranges *code, struct intern *names, char *line)
{
	uint64_t start, size;

	line[strcspn(line, "\r\n")] = '\0';
	if (parse_field(&line, &start) && parse_field(&line, &size) && *line)
		ranges_add(code, start, size, intern_string(names, line), 0);
}

static struct error *add_lines(struct ranges *code, struct intern *names, FILE *file, off_t left)
{
	size_t capacity = 0;
	char *line = NULL;
	ssize_t length;

	while (left > 0 && code->all.count <= SYMBOLS_MAX_COUNT &&
	       (length = getline(&line, &capacity, file)) > 0) {
		left -= length;
		/* A last line with no end may have only part of its name. */
		if (line[length - 1] == '\n')
			add_line(code, names, line);
	}
	free(line);
	if (code->all.count > SYMBOLS_MAX_COUNT)
		return error_new(
			"the JIT's map has more than the limit of %d symbols; remove it and restart the program",
			SYMBOLS_MAX_COUNT);
	ranges_finish(code, NULL);
	return NULL;
}

struct error *jit_map_read(struct ranges *code, struct intern *names, int fd)
{
	FILE *file = NULL;
	struct error *err;
	struct stat st;

	if (!fstat(fd, &st) && S_ISREG(st.st_mode) && st.st_size <= INPUT_MAX_MIB << 20)
		file = fdopen(fd, "r");
	if (!file) {
		close(fd);
		return error_new(
			"the JIT's map is not a readable file of at most %d MiB; remove it and restart the program",
			INPUT_MAX_MIB);
	}
	rewind(file);
	err = add_lines(code, names, file, st.st_size);
	fclose(file);
	return err;
}

bool jit_map_is_ambiguous(const struct ranges *code, const struct range *found, uint64_t address)
{
	for (const struct range *other = found; (other = ranges_find_next(code, other, address));)
		if (other->name != found->name)
			return true;
	return false;
}
