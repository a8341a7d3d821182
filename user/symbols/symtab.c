// SPDX-License-Identifier: GPL-2.0
/* Turns symbols into functions that do not overlap, and looks addresses up in them. */
#include "symbols/symtab.h"

#include <string.h>

#include "base/macros.h"
#include "symbols/role.h"

#define MOST_MARKERS 32

/* Linker scripts give these two any type, so they are known by name alone. */
static bool note_text_edge(struct symtab *table, const char *name, uint64_t address)
{
	if (name[0] != '_')
		return false;
	if (name[1] == 's' && !strcmp(name, "_stext")) {
		table->repeats_stext |= table->has_stext && table->stext != address;
		table->stext = address;
		table->has_stext = true;
		return true;
	}
	if (is_etext(name)) {
		table->etext = address;
		table->has_etext = true;
		return true;
	}
	return false;
}

static const char *copy_name(struct symtab *table, const char *name)
{
	size_t size = strlen(name) + 1;

	table->name_bytes += size;
	return memcpy(arena_alloc(&table->names, size), name, size);
}

void symtab_add(struct symtab *table, const char *name, uint64_t address, uint32_t size,
		enum symbol_type type)
{
	struct symbol symbol = { .address = address, .size = size, .type = type };

	if (note_text_edge(table, name, address))
		symbol.type = SYMBOL_GLOBAL;
	if (symbol.type == SYMBOL_ABSOLUTE || (table->sized && !size) || is_label(name))
		return;
	if (symbol.type == SYMBOL_DATA) {
		vec_push(&table->data, address);
		symbol.name = table->keeps_variables ? copy_name(table, name) : NULL;
		if (symbol.name)
			vec_push(&table->variables, symbol);
		return;
	}
	symbol.role = code_role(&name);
	symbol.name = table->borrows_names ? name : copy_name(table, name);
	vec_push(&table->symbols, symbol);
}

struct error *symtab_check_limits(const struct symtab *table)
{
	if (table->symbols.count + table->data.count > SYMBOLS_MAX_COUNT)
		return error_new(
			"it has more than the limit of %d symbols; check that it is the right file",
			SYMBOLS_MAX_COUNT);
	if (table->name_bytes > SYMBOLS_MAX_NAMES_MIB << 20)
		return error_new(
			"its names take more than the limit of %d MiB; check that it is the right file",
			SYMBOLS_MAX_NAMES_MIB);
	return NULL;
}

static int compare_symbols(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;

	return COMPARE(a->address, b->address);
}

static int compare_addresses(const void *left, const void *right)
{
	return COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

/* A map is nearly always in order already. */
static void sort_table(struct symtab *table)
{
	bool sorted = true;

	for (size_t i = 1; i < table->symbols.count; i++)
		sorted &= table->symbols.items[i - 1].address <= table->symbols.items[i].address;
	for (size_t i = 1; i < table->data.count; i++)
		sorted &= table->data.items[i - 1] <= table->data.items[i];
	if (sorted)
		return;
	vec_sort(&table->symbols, compare_symbols);
	vec_sort(&table->data, compare_addresses);
}

static bool is_better_alias(const struct symbol *a, const struct symbol *b)
{
	return (COMPARE(a->role, b->role)	  ?:
			COMPARE(a->type, b->type) ?:
						    compare_alias_names(a->name, b->name)) > 0;
}

/* A section that ends where it starts names nothing. A real map has a few markers at one address. */
static void note_if_empty(const struct symtab *table, struct symbol *marker)
{
	const struct symbol *first = table->symbols.items;
	size_t at = marker - first, end = MIN(at + MOST_MARKERS, table->symbols.count);

	for (size_t i = at - MIN(at, MOST_MARKERS); i < end; i++)
		if (first[i].address == marker->address && is_end_of(first[i].name, marker->name))
			marker->role = ROLE_EMPTY_SECTION;
}

/* Gives the best of the aliases at *index, with the largest size, and steps over them. */
static struct symbol *merge_aliases(struct symtab *table, size_t *index)
{
	struct symbol *symbols = table->symbols.items, *best = &symbols[*index];
	uint32_t size = best->size;

	if (best->role == ROLE_MARKER)
		note_if_empty(table, best);
	while (++*index < table->symbols.count && symbols[*index].address == best->address) {
		if (symbols[*index].role == ROLE_MARKER)
			note_if_empty(table, &symbols[*index]);
		size = MAX(size, symbols[*index].size);
		if (is_better_alias(&symbols[*index], best))
			best = &symbols[*index];
	}
	best->size = size;
	return best;
}

/* How far a walk up the addresses has come in each array. */
struct cursor {
	size_t symbol;
	size_t data;
};

/* 0 if the symbol starts no code, or if nothing says where it ends. */
static uint32_t extent_of(const struct symtab *table, const struct symbol *symbol,
			  struct cursor *next)
{
	uint64_t gap = UINT64_MAX;
	bool is_data = false;

	while (next->data < table->data.count && table->data.items[next->data] <= symbol->address)
		is_data = table->data.items[next->data++] == symbol->address;
	if (symbol->role == ROLE_TEXT_END || (symbol->role <= ROLE_MARKER && is_data))
		return 0;

	if (next->symbol < table->symbols.count)
		gap = table->symbols.items[next->symbol].address - symbol->address;
	if (next->data < table->data.count)
		gap = MIN(gap, table->data.items[next->data] - symbol->address);
	if (table->sized)
		return MIN(gap, symbol->size);
	return gap <= UINT32_MAX ? gap : 0;
}

/* If the last function is only padding for this one, folds it in. */
static void absorb_padding(struct symtab *table, struct symbol *function)
{
	const struct symbol *last = table->functions.items[table->functions.count - 1];

	if (last->role == ROLE_PADDING && last->address + last->size == function->address &&
	    last->size <= (uint32_t)UINT16_MAX - last->padding &&
	    symtab_has(table, last->name, function->address)) {
		function->padding = last->padding + last->size;
		table->functions.count--;
	}
}

void symtab_finish(struct symtab *table)
{
	sort_table(table);
	vec_reserve(&table->functions, table->symbols.count);
	for (struct cursor next = {}; next.symbol < table->symbols.count;) {
		struct symbol *function = merge_aliases(table, &next.symbol);

		function->size = extent_of(table, function, &next);
		if (!function->size)
			continue;
		if (function->role < ROLE_MARKER) {
			vec_push(&table->gaps, function);
			continue;
		}
		if (table->functions.count)
			absorb_padding(table, function);
		vec_push(&table->functions, function);
	}
}

void symtab_free(struct symtab *table)
{
	arena_free(&table->names);
	vec_free(&table->data);
	free(table->build_id);
	vec_free(&table->symbols);
	vec_free(&table->functions);
	vec_free(&table->gaps);
	vec_free(&table->variables);
	*table = (struct symtab){};
}

const struct symbol *symtab_lookup(const struct symtab *table, uint64_t address)
{
	size_t low = 0, high = table->functions.count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;
		const struct symbol *function = table->functions.items[middle];

		if (address < function->address - function->padding)
			high = middle;
		else if (address >= function->address &&
			 address - function->address >= function->size)
			low = middle + 1;
		else
			return function;
	}
	return NULL;
}

bool symtab_has(const struct symtab *table, const char *name, uint64_t address)
{
	const struct symbol *symbols = table->symbols.items;
	size_t low = 0, high = table->symbols.count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (symbols[middle].address < address)
			low = middle + 1;
		else
			high = middle;
	}
	for (; low < table->symbols.count && symbols[low].address == address; low++)
		if (same_symbol_name(symbols[low].name, name))
			return true;
	return false;
}

const struct symbol *symtab_find(const struct symtab *table, const char *name)
{
	const struct symbol *best = NULL;

	vec_for_each(symbol, &table->symbols) {
		if (symbol->role == ROLE_PADDING || symbol->name[0] != name[0] ||
		    strcmp(symbol->name, name))
			continue;
		if (!best || symbol->type > best->type)
			best = symbol;
	}
	return best;
}
