// SPDX-License-Identifier: GPL-2.0
/*
 * Parses "ADDRESS [SIZE] TYPE NAME" lines. Other text may come before or after them,
 * but not between, and not with an address: skipping a damaged line would give
 * its samples to the function before it.
 */
#include "symbols/map.h"

#include "base/input.h"
#include "base/log.h"
#include "base/recode.h"
#include "base/scan.h"
#include "base/text.h"
#include "symbols/elf.h"

/* A guess at the bytes in a line, on the low side, to size the table once. */
#define SHORT_LINE 28

#define MOST_DIGITS 16

/* No real kernel has this many functions, and none of them static. */
#define LARGE_MAP 1000

/* A boot image has a NUL this early. */
#define HEADER_BYTES 64

enum line_kind {
	LINE_FOREIGN,
	LINE_BLANK, /* or a comment */
	LINE_UNUSED, /* a symbol that can name nothing */
	LINE_TAGGED, /* with a [module], which may be built in */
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
	size_t damaged[MOST_DIGITS + 1]; /* the first foreign line with an address of each width */
	bool started;
	VEC(struct line) tagged;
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

/* Whether the rest is one or more words in brackets. */
static bool is_tags(const char *at, const char *end)
{
	do {
		if (*at != '[')
			return false;
		at = skip_blanks(scan_word(at, end));
	} while (at != end);
	return true;
}

/* nm -C leaves blanks in a name. A second address in it shows that two lines were joined. */
static bool take_demangled_name(struct line *line, const char *end)
{
	size_t first = line->name_end - line->name;
	uint64_t value;

	if (!memmem(line->name, first, "::", 2) && !memchr(line->name, '<', first) &&
	    !memchr(line->name, '(', first))
		return false;
	while (is_blank(end[-1]))
		end--;
	for (const char *at = line->name; at < end;) {
		const char *next = scan_hex(at, end, &value);

		if (*at < ' ' || *at > '~' || (next - at >= 8 && next < end && is_blank(*next)))
			return false;
		at = MAX(next, at + 1);
	}
	line->name_end = end;
	return true;
}

/* What follows the first word of a name. */
static enum line_kind parse_rest(const char *at, const char *end, struct line *line)
{
	/* gas puts a control byte in the names of its own labels. */
	if ((*at == '\1' || *at == '\2') && at == line->name_end &&
	    memchr(line->name, 'L', at - line->name) &&
	    scan_word(at + 1, end) + (end[-1] == '\r') == end)
		return LINE_UNUSED;
	if (is_tags(at, end))
		return LINE_TAGGED;
	return take_demangled_name(line, end) ? LINE_SYMBOL : LINE_FOREIGN;
}

/* nm -S gives a size that is as wide as the address. */
static const char *skip_size(const char *at, const char *limit, size_t digits)
{
	uint64_t size;
	const char *end = scan_hex(at, limit, &size);

	return (size_t)(end - at) == digits && is_blank(*end) ? skip_blanks(end) : at;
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
	if (line->digits > MOST_DIGITS || (at != end && !is_blank(*at)))
		line->digits = 0;
	if (!line->digits)
		return LINE_FOREIGN;
	at = skip_blanks(at);
	if (at != end && !is_blank(at[1]))
		at = skip_size(at, limit, line->digits);
	if (!is_type(*at) || !is_blank(at[1]))
		return LINE_FOREIGN;
	line->type = type_of(*at);
	line->name = skip_blanks(at + 1);
	line->name_end = scan_word(line->name, limit);
	if (line->name == line->name_end)
		return LINE_FOREIGN;

	at = skip_blanks(line->name_end);
	return at == end || is_comment(at) ? LINE_SYMBOL : parse_rest(at, end, line);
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

static struct error *damaged_line(size_t number)
{
	return error_new(
		"line %zu is not 'ADDRESS TYPE NAME', and skipping it could give wrong names; mend it, or copy the map again",
		number);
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
	if (kind == LINE_FOREIGN && line.digits >= 8 && !parser->damaged[line.digits])
		parser->damaged[line.digits] = parser->number;
	if (kind == LINE_FOREIGN || kind == LINE_BLANK)
		return NULL;

	if (parser->foreign)
		return damaged_line(parser->foreign);
	parser->started = true;
	if (kind == LINE_TAGGED && parser->tagged.count < SYMBOLS_MAX_COUNT)
		vec_push(&parser->tagged, line);
	if (kind != LINE_SYMBOL)
		return NULL;
	if (!has_usual_width(parser, &line))
		return error_new(
			"the address on line %zu is not as long as the one before it; mend it, or copy the map again",
			parser->number);
	add_symbol(parser, &line);
	return symtab_check_limits(parser->table);
}

static void add_tagged_between(struct parser *parser, uint64_t start, uint64_t end)
{
	vec_for_each(line, &parser->tagged)
		if (line->address >= start && line->address < end)
			add_symbol(parser, line);
}

/* Only those in the kernel's own text: with no sizes, a module's or BPF name may be wrong. */
static void add_built_in(struct parser *parser)
{
	const struct symtab *table = parser->table;
	const struct symbol *start = symtab_find(table, "_sinittext");
	const struct symbol *end = symtab_find(table, "_einittext");
	bool has_text = table->has_stext && table->has_etext;

	if (start && end &&
	    !(has_text && start->address - table->stext < table->etext - table->stext))
		add_tagged_between(parser, start->address, end->address);
	if (has_text)
		add_tagged_between(parser, table->stext, table->etext);
}

static struct error *parse_lines(struct symtab *table, struct input *file)
{
	char *limit = file->data + file->size;
	struct parser parser = { .table = table, .limit = limit };
	struct error *err = NULL;

	vec_reserve(&table->symbols, MIN(file->size / SHORT_LINE, SYMBOLS_MAX_COUNT));
	for (char *at = file->data; at < limit && !err;) {
		char *end = memchr(at, '\n', limit - at) ?: limit;

		parser.number++;
		err = take_line(&parser, at, end);
		at = end + 1;
	}
	if (!err && parser.damaged[parser.digits])
		err = damaged_line(parser.damaged[parser.digits]);
	if (!err && parser.tagged.count) {
		add_built_in(&parser);
		err = symtab_check_limits(table);
	}
	vec_free(&parser.tagged);
	vec_free(&parser.name);
	return err;
}

static struct error *parse_text(struct symtab *table, struct input *file)
{
	struct error *err;
	bool is_binary;

	recode_text(file);
	is_binary = memchr(file->data, '\0', MIN(file->size, HEADER_BYTES));
	err = parse_lines(table, file);
	if (is_binary && (err || !table->symbols.count)) {
		error_free(err);
		return error_new(
			"this is neither text nor an ELF file, and a boot image such as vmlinuz has no symbols; give a System.map, a copy of /proc/kallsyms or a vmlinux");
	}
	if (err || table->symbols.count || table->data.count)
		return err;

	if (memmem(file->data, file->size, "real System.map", strlen("real System.map")))
		return error_with_code(
			MAP_IS_STUB,
			"this is Debian's stub, not a map; install the kernel's linux-image-*-dbg package and use the map in /usr/lib/debug/boot");
	return error_new(
		"no 'ADDRESS TYPE NAME' lines; give a System.map, a copy of /proc/kallsyms or a vmlinux");
}

static bool lacks_statics(const struct symtab *table)
{
	vec_for_each(symbol, &table->symbols)
		if (symbol->type == SYMBOL_LOCAL)
			return false;
	return !table->sized && table->symbols.count >= LARGE_MAP;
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
	if (!err && !variables && lacks_statics(table))
		log_warning(
			"%s has no static functions, as after nm -g, so their samples go to the function before; give the whole System.map",
			input_name(path));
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
