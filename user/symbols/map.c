// SPDX-License-Identifier: GPL-2.0
/*
 * Parses "ADDRESS TYPE NAME" lines. Other text may come before or after them,
 * but not between: skipping a damaged line would give its samples to the
 * function before it.
 */
#include "symbols/map.h"

#include <ctype.h>

#include "base/recode.h"
#include "base/text.h"
#include "symbols/elf.h"

/* A guess at the bytes in a line, on the low side, to size the table once. */
#define SHORT_LINE 28

enum line_kind {
	LINE_FOREIGN,
	LINE_BLANK, /* or a comment */
	LINE_UNUSED, /* a symbol that can name nothing */
	LINE_SYMBOL,
};

struct line {
	uint64_t address;
	size_t digits; /* of the address */
	enum symbol_type type;
	char *name, *name_end;
};

struct parser {
	struct symtab *table;
	size_t number; /* of the current line */
	size_t foreign; /* of the first foreign line after a symbol, or 0 */
	size_t digits; /* in the last address that was not absolute, or 0 */
	bool started;
};

/* The value of a digit, plus one. */
static const uint8_t hex_digits[256] = {
	['0'] = 1,  ['1'] = 2,	['2'] = 3,  ['3'] = 4,	['4'] = 5,  ['5'] = 6,
	['6'] = 7,  ['7'] = 8,	['8'] = 9,  ['9'] = 10, ['a'] = 11, ['b'] = 12,
	['c'] = 13, ['d'] = 14, ['e'] = 15, ['f'] = 16, ['A'] = 11, ['B'] = 12,
	['C'] = 13, ['D'] = 14, ['E'] = 15, ['F'] = 16,
};

/* Every scan below stops at the LF or NUL that follows a line. */
static bool is_blank(char c)
{
	return c == ' ' || c == '\t' || c == '\r';
}

static char *skip_blanks(char *at)
{
	while (is_blank(*at))
		at++;
	return at;
}

static char *skip_word(char *at)
{
	while ((unsigned char)(*at - '!') <= '~' - '!')
		at++;
	return at;
}

static bool is_comment(const char *at)
{
	return at[0] == '#' || (at[0] == '/' && at[1] == '/');
}

static char *parse_address(char *at, struct line *line)
{
	uint64_t address = 0;
	unsigned int digit;
	char *first;

	if (at[0] == '0' && (at[1] == 'x' || at[1] == 'X'))
		at += 2;
	for (first = at; (digit = hex_digits[(unsigned char)*at]); at++)
		address = address << 4 | (digit - 1);
	line->address = address;
	line->digits = at - first;

	/* How kernels before 4.15 may print a hidden address. */
	if (!line->digits && starts_with(at, "(null)")) {
		line->digits = strlen("(null)");
		at += line->digits;
	}
	return at;
}

static enum symbol_type type_of(char letter)
{
	switch (letter) {
	case 'T':
		return SYMBOL_GLOBAL;
	case 'W':
	case 'w':
		return SYMBOL_WEAK;
	case 't':
	case 'i':
		return SYMBOL_LOCAL;
	case 'A':
	case 'a':
	case 'N':
	case 'U':
	case '?':
		return SYMBOL_ABSOLUTE;
	default:
		return SYMBOL_DATA;
	}
}

/* nm prints no address for an undefined symbol. */
static bool is_undefined(char *at, const char *end)
{
	return (*at == 'U' || *at == 'w' || *at == 'v') && is_blank(at[1]) &&
	       skip_blanks(skip_word(skip_blanks(at + 1))) == end;
}

static enum line_kind parse_line(char *at, const char *end, struct line *line)
{
	at = skip_blanks(at);
	if (at == end || is_comment(at))
		return LINE_BLANK;
	if (is_undefined(at, end))
		return LINE_UNUSED;

	at = parse_address(at, line);
	if (!line->digits || line->digits > 16 || !is_blank(*at))
		return LINE_FOREIGN;
	at = skip_blanks(at);
	if ((!isalpha((unsigned char)*at) && *at != '?') || !is_blank(at[1]))
		return LINE_FOREIGN;
	line->type = type_of(*at);
	line->name = skip_blanks(at + 1);
	line->name_end = skip_word(line->name);
	if (line->name == line->name_end)
		return LINE_FOREIGN;

	at = skip_blanks(line->name_end);
	if (at == end || is_comment(at))
		return LINE_SYMBOL;
	/* The label that gas makes for "." */
	if (starts_with(line->name, "L0\1"))
		return LINE_UNUSED;
	/* kallsyms gives no sizes, and without them a [module] or [bpf] name may be wrong. */
	return *at == '[' && skip_blanks(skip_word(at)) == end ? LINE_UNUSED : LINE_FOREIGN;
}

/* Tools pad all addresses to one width, so another width means that digits were lost. */
static bool has_usual_width(struct parser *parser, const struct line *line)
{
	size_t before = parser->digits;

	if (line->type == SYMBOL_ABSOLUTE || !line->address)
		return true;
	parser->digits = line->digits;
	return !before || before == line->digits || MAX(before, line->digits) < 8;
}

static struct error *take_line(struct parser *parser, char *start, char *end)
{
	struct line line;
	enum line_kind kind = parse_line(start, end, &line);

	if (kind == LINE_FOREIGN) {
		end = clean_line(start, end);
		*end = '\0';
		kind = parse_line(start, end, &line);
	}
	if (kind == LINE_FOREIGN && parser->started && !parser->foreign)
		parser->foreign = parser->number;
	if (kind == LINE_FOREIGN || kind == LINE_BLANK)
		return NULL;

	if (parser->foreign)
		return error_new(
			"line %zu is not 'ADDRESS TYPE NAME', and skipping it could give wrong names; mend it, or copy the map again",
			parser->foreign);
	parser->started = true;
	if (kind == LINE_UNUSED)
		return NULL;
	if (!has_usual_width(parser, &line))
		return error_new(
			"the address on line %zu is not as long as the one before it; mend it, or copy the map again",
			parser->number);
	*line.name_end = '\0';
	symtab_add(parser->table, line.name, line.address, 0, line.type);
	return NULL;
}

static struct error *parse_text(struct symtab *table)
{
	struct parser parser = { .table = table };
	struct input *file = &table->file;
	struct error *err = NULL;
	char *at, *limit;

	recode_text(file);
	vec_reserve(&table->symbols, file->size / SHORT_LINE);
	for (at = file->data, limit = at + file->size; at < limit && !err;) {
		char *end = memchr(at, '\n', limit - at) ?: limit;

		parser.number++;
		err = take_line(&parser, at, end);
		at = end + 1;
	}
	if (err || table->symbols.count)
		return err;

	if (memmem(file->data, file->size, "real System.map", strlen("real System.map")))
		return error_with_code(
			MAP_IS_STUB,
			"this is Debian's stub, not a map; install the kernel's linux-image-*-dbg package and use the map in /usr/lib/debug/boot");
	return error_new(
		"no 'ADDRESS TYPE NAME' lines; give a System.map, a copy of /proc/kallsyms or a vmlinux");
}

static struct error *check_table(const struct symtab *table)
{
	size_t count = table->symbols.count;

	if (count && !table->symbols.items[count - 1].address)
		return error_new(
			"every address is zero, because kptr_restrict hides them; read /proc/kallsyms as root, with the sysctl kernel.kptr_restrict below 2");
	if (table->repeats_stext)
		return error_new(
			"_stext is at two addresses; give the map of one kernel and one boot");
	if (!table->functions.count)
		return error_new("the map has no functions; give the kernel's whole System.map");
	return NULL;
}

struct error *map_load(struct symtab *table, const char *path)
{
	struct error *err;

	*table = (struct symtab){};
	err = input_read(&table->file, path);
	if (err)
		return err;
	err = input_is_elf(&table->file) ? elf_add_kernel(table) : parse_text(table);
	if (!err) {
		symtab_finish(table);
		err = check_table(table);
	}
	return error_prefix(err, input_name(path));
}
