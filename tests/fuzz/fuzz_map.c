// SPDX-License-Identifier: GPL-2.0
/* System.map and kallsyms, in any encoding, plain or compressed. */
#include "fuzz.h"
#include "symbols/map.h"

/* Each function is found at both of its ends, so no two overlap. */
static void check_functions(const struct symtab *table)
{
	vec_for_each(each, &table->functions) {
		const struct symbol *function = *each;
		uint64_t after = MIN(function->size - 1, UINT64_MAX - function->address);

		require(symtab_lookup(table, function->address - function->padding) == function);
		require(symtab_lookup(table, function->address + after) == function);
		require(symtab_has(table, function->name, function->address));
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct symtab table;

	if (accepted(map_load(&table, as_file(data, size))))
		check_functions(&table);
	symtab_free(&table);
	return 0;
}
