// SPDX-License-Identifier: GPL-2.0
/* Turns symbols into functions that do not overlap, and looks addresses up in them. */
#include "symbols/symtab.h"

#include <string.h>

#include "symbols/role.h"

/* Linker scripts give these two any type, so they are known by name alone. */
static bool note_text_edge(struct symtab *table, const char *name, uint64_t address)
{
	if (name[0] != '_')
		return false;
	if (!strcmp(name, "_stext")) {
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

void symtab_add(struct symtab *table, const char *name, uint64_t address, uint32_t size,
		enum symbol_type type)
{
	struct symbol symbol = { .address = address, .name = name, .size = size, .type = type };

	if (note_text_edge(table, name, address))
		symbol.type = SYMBOL_GLOBAL;
	if (symbol.type == SYMBOL_ABSOLUTE || (table->sized && !size) || is_label(name))
		return;
	symbol.role = symbol.type == SYMBOL_DATA ? ROLE_DATA : code_role(&symbol.name);
	vec_push(&table->symbols, symbol);
}

static int compare_addresses(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;

	return COMPARE(a->address, b->address);
}

static bool is_sorted(const struct symtab *table)
{
	for (size_t i = 1; i < table->symbols.count; i++)
		if (table->symbols.items[i - 1].address > table->symbols.items[i].address)
			return false;
	return true;
}

static bool is_better_alias(const struct symbol *a, const struct symbol *b)
{
	return (COMPARE(a->role, b->role)	  ?:
			COMPARE(a->type, b->type) ?:
						    compare_alias_names(a->name, b->name)) > 0;
}

/* Gives the best of the aliases at *index, with the largest size, and steps over them. */
static struct symbol merge_aliases(const struct symtab *table, size_t *index)
{
	const struct symbol *symbols = table->symbols.items;
	struct symbol best = symbols[*index];
	uint32_t size = best.size;

	while (++*index < table->symbols.count && symbols[*index].address == best.address) {
		size = MAX(size, symbols[*index].size);
		if (is_better_alias(&symbols[*index], &best))
			best = symbols[*index];
	}
	best.size = size;
	return best;
}

/* 0 if nothing says where the symbol ends. next is the index of the one after it. */
static uint32_t extent_of(const struct symtab *table, const struct symbol *symbol, size_t next)
{
	uint64_t gap;

	if (next == table->symbols.count)
		return table->sized ? symbol->size : 0;
	gap = table->symbols.items[next].address - symbol->address;
	if (table->sized)
		return MIN(gap, symbol->size);
	return gap <= UINT32_MAX ? gap : 0;
}

/* Folds the last function, which is padding, into the one that it is named for. */
static void absorb_padding(struct symtab *table, struct symtab_function *function)
{
	const struct symtab_function *last = &table->functions.items[table->functions.count - 1];

	if (last->start + last->size == function->start &&
	    symtab_has(table, last->name, function->start)) {
		function->padding = last->padding + last->size;
		table->functions.count--;
	}
}

void symtab_finish(struct symtab *table)
{
	bool after_padding = false;

	if (!is_sorted(table))
		vec_sort(&table->symbols, compare_addresses);

	vec_reserve(&table->functions, table->symbols.count);
	for (size_t next = 0; next < table->symbols.count;) {
		struct symbol best = merge_aliases(table, &next);
		struct symtab_function function = {
			.start = best.address,
			.name = best.name,
			.size = extent_of(table, &best, next),
		};

		if (best.role == ROLE_DATA || best.role == ROLE_TEXT_END || !function.size)
			continue;
		if (after_padding)
			absorb_padding(table, &function);
		after_padding = best.role == ROLE_PADDING;
		vec_push(&table->functions, function);
	}
}

void symtab_free(struct symtab *table)
{
	input_free(&table->file);
	free(table->build_id);
	vec_free(&table->symbols);
	vec_free(&table->functions);
	*table = (struct symtab){};
}

const struct symtab_function *symtab_lookup(const struct symtab *table, uint64_t address)
{
	size_t low = 0, high = table->functions.count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;
		const struct symtab_function *function = &table->functions.items[middle];

		if (address < function->start - function->padding)
			high = middle;
		else if (address >= function->start && address - function->start >= function->size)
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
		if (symbol->role == ROLE_DATA || symbol->role == ROLE_PADDING ||
		    symbol->name[0] != name[0] || strcmp(symbol->name, name))
			continue;
		if (!best || symbol->type > best->type)
			best = symbol;
	}
	return best;
}
