// SPDX-License-Identifier: GPL-2.0
/* Indexes units and functions by address itself: clang writes no .debug_aranges. */
#include "symbols/dwarf_lines.h"

#include <dwarf.h>
#include <string.h>

#include "base/demangle.h"
#include "profile/unnamed.h"

/* Damaged DWARF must not overflow the stack. */
#define MAX_NESTING 128

struct unit {
	Dwarf_Die die;
	struct ranges functions; /* the value is an index into reader.functions */
	bool indexed;
};

struct reader {
	struct profile *profile;
	VEC(struct unit) units;
	struct ranges code; /* the value is an index into units */
	VEC(Dwarf_Die) functions;
	VEC(Dwarf_Die) chain; /* a function, then what is inlined at one address */
};

static bool add_ranges(struct ranges *ranges, Dwarf_Die *die, uint64_t value)
{
	size_t before = ranges->all.count;
	Dwarf_Addr base, start, end;

	/* Code that the linker dropped is left at address 0, or 1. */
	for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;)
		if (start > 1 && end > start)
			ranges_add(ranges, start, end - start, NULL, value);
	return ranges->all.count > before;
}

static void index_units(struct reader *reader, Dwarf *dwarf)
{
	Dwarf_CU *unit = NULL;
	Dwarf_Die die;

	while (!dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &die, NULL))
		if (die.addr && add_ranges(&reader->code, &die, reader->units.count))
			vec_push(&reader->units, (struct unit){ .die = die });
	ranges_finish(&reader->code, NULL);
}

/* Lambdas and nested functions lie inside other entries, but not inside their addresses. */
static void index_functions(struct reader *reader, struct unit *unit, Dwarf_Die *parent, int depth)
{
	Dwarf_Die die;

	if (depth > MAX_NESTING || dwarf_child(parent, &die))
		return;
	do {
		int tag = dwarf_tag(&die);

		if (tag == DW_TAG_subprogram &&
		    add_ranges(&unit->functions, &die, reader->functions.count))
			vec_push(&reader->functions, die);
		if (tag != DW_TAG_enumeration_type && tag != DW_TAG_inlined_subroutine)
			index_functions(reader, unit, &die, depth + 1);
	} while (!dwarf_siblingof(&die, &die));
}

static bool enter_scope(Dwarf_Die *scope, uint64_t address)
{
	Dwarf_Die die;

	if (dwarf_child(scope, &die))
		return false;
	do {
		int tag = dwarf_tag(&die);

		if ((tag == DW_TAG_inlined_subroutine || tag == DW_TAG_lexical_block) &&
		    dwarf_haspc(&die, address) > 0) {
			*scope = die;
			return true;
		}
	} while (!dwarf_siblingof(&die, &die));
	return false;
}

static void find_chain(struct reader *reader, struct unit *unit, uint64_t address)
{
	const struct range *function;
	Dwarf_Die scope;

	if (!unit->indexed) {
		index_functions(reader, unit, &unit->die, 0);
		ranges_finish(&unit->functions, NULL);
		unit->indexed = true;
	}
	reader->chain.count = 0;
	function = ranges_find(&unit->functions, address);
	if (!function)
		return;
	scope = reader->functions.items[function->value];
	vec_push(&reader->chain, scope);
	while (enter_scope(&scope, address))
		if (dwarf_tag(&scope) == DW_TAG_inlined_subroutine)
			vec_push(&reader->chain, scope);
}

static const char *name_of(struct profile *profile, Dwarf_Die *die)
{
	Dwarf_Attribute attribute;
	const char *name =
		dwarf_formstring(dwarf_attr_integrate(die, DW_AT_linkage_name, &attribute));
	char *plain = name ? demangle(name) : NULL;

	name = plain ?: dwarf_diename(die);
	name = profile_string(profile, name ?: "unknown");
	free(plain);
	return name;
}

/* The profile's name comes first, so that an alias does not make two functions of one. */
static const char *outer_name(struct reader *reader, const struct location *location)
{
	struct profile *profile = reader->profile;
	const char *name = location->function == NO_INDEX ?
				   NULL :
				   profile->functions.items[location->function].name;

	if (name && !is_unnamed(name))
		return name;
	if (reader->chain.count)
		return name_of(profile, &reader->chain.items[0]);
	return name ?: profile_string(profile, "unknown");
}

static struct source_line call_site(struct profile *profile, Dwarf_Die *inlined)
{
	Dwarf_Word index, line = 0;
	Dwarf_Attribute attribute;
	const char *file = NULL;
	Dwarf_Files *files;
	Dwarf_Die unit;

	if (!dwarf_formudata(dwarf_attr(inlined, DW_AT_call_file, &attribute), &index) &&
	    !dwarf_getsrcfiles(dwarf_diecu(inlined, &unit, NULL, NULL), &files, NULL))
		file = dwarf_filesrc(files, index, NULL, NULL);
	dwarf_formudata(dwarf_attr(inlined, DW_AT_call_line, &attribute), &line);
	return (struct source_line){ .file = profile_string(profile, file ?: ""), .line = line };
}

static void add_lines(struct reader *reader, struct location *location, uint64_t address)
{
	const struct range *code = ranges_find(&reader->code, address);
	struct unit *unit = code ? &reader->units.items[code->value] : NULL;
	Dwarf_Line *row = unit ? dwarf_getsrc_die(&unit->die, address) : NULL;
	const char *file = dwarf_linesrc(row, NULL, NULL);
	struct profile *profile = reader->profile;
	struct source_line line;
	int number;

	if (!file || dwarf_lineno(row, &number))
		return;
	line = (struct source_line){ .file = profile_string(profile, file), .line = number };
	find_chain(reader, unit, address);

	location->lines = profile->lines.count;
	for (size_t i = reader->chain.count; i > 1; i--) {
		line.function = name_of(profile, &reader->chain.items[i - 1]);
		vec_push(&profile->lines, line);
		line = call_site(profile, &reader->chain.items[i - 1]);
	}
	line.function = outer_name(reader, location);
	vec_push(&profile->lines, line);
	location->nr_lines = profile->lines.count - location->lines;
}

void dwarf_add_lines(Dwarf *dwarf, const struct ranges *layout, struct profile *profile,
		     uint32_t image)
{
	struct reader reader = { .profile = profile };
	uint64_t address;

	index_units(&reader, dwarf);
	vec_for_each(location, &profile->locations)
		if (location->image == image && !location->nr_lines &&
		    ranges_translate(layout, location->address, &address))
			add_lines(&reader, location, address);

	vec_for_each(unit, &reader.units)
		ranges_free(&unit->functions);
	vec_free(&reader.units);
	vec_free(&reader.functions);
	vec_free(&reader.chain);
	ranges_free(&reader.code);
}
