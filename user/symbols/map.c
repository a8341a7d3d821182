// SPDX-License-Identifier: GPL-2.0
/*
 * Parses "ADDRESS TYPE NAME" lines. Other text may come before or after them,
 * but not between: skipping a damaged line would give its samples to the
 * function before it.
 */
#include "symbols/map.h"

#include "base/input.h"
#include "base/recode.h"
#include "base/scan.h"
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
	const char *name, *name_end;
};

struct parser {
	struct symtab *table;
	const char *limit; /* the end of the file */
	size_t number; /* of the current line */
	size_t foreign; /* of the first foreign line after a symbol, or 0 */
	size_t digits; /* in the last address that was not absolute, or 0 */
	bool started;
	VEC(char) name; /* with a NUL; to write one in the file would copy its page */
};

/* Every scan below stops at the LF or NUL that follows a line. */
static bool is_blank(char c)
{
	return c == ' ' || c == '\t' || c == '\r';
}

static const char *skip_blanks(const char *at)
{
	while (is_blank(*at))
		at++;
	return at;
}

static bool is_comment(const char *at)
{
	return at[0] == '#' || (at[0] == '/' && at[1] == '/');
}

static const char *parse_address(const char *at, const char *limit, struct line *line)
{
	const char *first = at[0] == '0' && (at[1] == 'x' || at[1] == 'X') ? at + 2 : at;

	at = scan_hex(first, limit, &line->address);
	/* How kernels before 4.15 may print a hidden address. */
	if (at == first && starts_with(at, "(null)"))
		at += strlen("(null)");
	line->digits = at - first;
	return at;
}

static bool is_type(char c)
{
	return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '?';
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
static bool is_undefined(const char *at, const char *end)
{
	return (*at == 'U' || *at == 'w' || *at == 'v') && is_blank(at[1]) &&
	       skip_blanks(scan_word(skip_blanks(at + 1), end)) == end;
}

/* The line stops at end, and the file at limit. */
static enum line_kind parse_line(const char *at, const char *end, const char *limit,
				 struct line *line)
{
	at = skip_blanks(at);
	if (at == end || is_comment(at))
		return LINE_BLANK;
	if (is_undefined(at, end))
		return LINE_UNUSED;

	at = parse_address(at, limit, line);
	if (!line->digits || line->digits > 16 || !is_blank(*at))
		return LINE_FOREIGN;
	at = skip_blanks(at);
	if (!is_type(*at) || !is_blank(at[1]))
		return LINE_FOREIGN;
	line->type = type_of(*at);
	line->name = skip_blanks(at + 1);
	line->name_end = scan_word(line->name, limit);
	if (line->name == line->name_end)
		return LINE_FOREIGN;

	at = skip_blanks(line->name_end);
	if (at == end || is_comment(at))
		return LINE_SYMBOL;
	/* The label that gas makes for "." */
	if (starts_with(line->name, "L0\1"))
		return LINE_UNUSED;
	/* kallsyms gives no sizes, and without them a [module] or [bpf] name may be wrong. */
	return *at == '[' && skip_blanks(scan_word(at, end)) == end ? LINE_UNUSED : LINE_FOREIGN;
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

static void add_symbol(struct parser *parser, const struct line *line)
{
	size_t length = line->name_end - line->name;

	vec_reserve(&parser->name, length + 1);
	memcpy(parser->name.items, line->name, length);
	parser->name.items[length] = '\0';
	symtab_add(parser->table, parser->name.items, line->address, 0, line->type);
}

static struct error *take_line(struct parser *parser, char *start, char *end)
{
	struct line line;
	enum line_kind kind = parse_line(start, end, parser->limit, &line);

	if (kind == LINE_FOREIGN) {
		end = clean_line(start, end);
		*end = '\0';
		kind = parse_line(start, end, parser->limit, &line);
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
	add_symbol(parser, &line);
	return symtab_check_limits(parser->table);
}

static struct error *parse_text(struct symtab *table, struct input *file)
{
	struct parser parser = { .table = table };

	struct error *err = NULL;
	char *limit;

	recode_text(file);
	vec_reserve(&table->symbols, MIN(file->size / SHORT_LINE, SYMBOLS_MAX_COUNT));
	parser.limit = limit = file->data + file->size;
	for (char *at = file->data; at < limit && !err;) {
		char *end = memchr(at, '\n', limit - at) ?: limit;

		parser.number++;
		err = take_line(&parser, at, end);
		at = end + 1;
	}
	vec_free(&parser.name);
	if (err || table->symbols.count || table->data.count)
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

static struct error *load(struct symtab *table, const char *path, bool variables)
{
	struct input file;
	struct error *err;

	*table = (struct symtab){ .keeps_variables = variables };
	err = input_read(&file, path);
	if (err)
		return err;
	err = input_is_elf(&file) ? elf_add_kernel(table, &file) : parse_text(table, &file);
	input_free(&file);
	if (!err) {
		symtab_finish(table);
		err = check_table(table);
	}
	return error_prefix(err, input_name(path));
}

struct error *map_load(struct symtab *table, const char *path)
{
	return load(table, path, false);
}

struct error *map_load_with_variables(struct symtab *table, const char *path)
{
	return load(table, path, true);
}
