// SPDX-License-Identifier: GPL-2.0
/* Looks each unnamed lock up among the variables of the kernel or of its module. */
#include "symbols/variables.h"

#include <inttypes.h>

#include "base/alloc.h"
#include "symbols/kernel.h"
#include "symbols/locate.h"
#include "symbols/map.h"
#include "symbols/role.h"

/* The kernel's name for one is empty, and a module's is "MODULE:". */
static bool is_unnamed_in(const struct link *link, const struct image *image)
{
	size_t length = image->kind == IMAGE_MODULE ? strlen(image->name) : 0;

	return link->lock && link->run == image->run &&
	       !strncmp(link->lock_name, image->name, length) &&
	       !strcmp(link->lock_name + length, length ? ":" : "");
}

static bool has_unnamed(const struct profile *profile, const struct image *image)
{
	vec_for_each(link, &profile->links)
		if (is_unnamed_in(link, image))
			return true;
	return false;
}

static int compare_addresses(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;

	return COMPARE(a->address, b->address) ?: strcmp(a->name, b->name);
}

/* One with no size ends at the next. So the last, which in a map is _end, holds nothing; nor does a marker. */
static const struct symbol *variable_at(const struct symtab *table, uint64_t address)
{
	size_t low = 0, high = table->variables.count;
	const struct symbol *symbol;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (table->variables.items[middle].address <= address)
			low = middle + 1;
		else
			high = middle;
	}
	if (!low)
		return NULL;
	symbol = &table->variables.items[low - 1];
	if (symbol->size)
		return address - symbol->address < symbol->size ? symbol : NULL;
	if (low == table->variables.count || address < table->stext)
		return NULL;
	return code_role(&(const char *){ symbol->name }) == ROLE_FUNCTION ? symbol : NULL;
}

static void name_from(struct profile *profile, const struct image *image, struct symtab *table,
		      uint64_t shift)
{
	vec_sort(&table->variables, compare_addresses);
	vec_for_each(link, &profile->links) {
		const struct symbol *symbol =
			is_unnamed_in(link, image) ? variable_at(table, link->lock - shift) : NULL;
		uint64_t offset = symbol ? link->lock - shift - symbol->address : 0;
		char *name;

		if (!symbol)
			continue;
		name = offset ? xasprintf("%s%s+%#" PRIx64, link->lock_name, symbol->name, offset) :
				xasprintf("%s%s", link->lock_name, symbol->name);
		link->lock_name = profile_string(profile, name);
		link->flags |= KPROF_LINK_STATIC;
		free(name);
	}
}

static void add_variable(struct symtab *table, const struct image *image, const char *section,
			 const char *name, const GElf_Sym *symbol)
{
	vec_for_each(placed, &image->sections)
		if (!strcmp(placed->name, section))
			symtab_add(table, name, placed->address + symbol->st_value,
				   MIN(symbol->st_size, UINT32_MAX), SYMBOL_DATA);
}

static void add_variables(struct symtab *table, const struct binary *file,
			  const struct image *image)
{
	vec_for_each(section, &file->sections) {
		Elf_Data *data = section->header.sh_type == SHT_SYMTAB ?
					 elf_getdata(section->scn, NULL) :
					 NULL;
		GElf_Sym symbol;

		for (int i = 1; data && i < SYMBOLS_MAX_COUNT && gelf_getsym(data, i, &symbol);
		     i++) {
			const char *name =
				elf_strptr(file->elf, section->header.sh_link, symbol.st_name);

			if (name && GELF_ST_TYPE(symbol.st_info) == STT_OBJECT &&
			    symbol.st_shndx < file->sections.count &&
			    table->name_bytes < SYMBOLS_MAX_NAMES_MIB << 20)
				add_variable(table, image,
					     file->sections.items[symbol.st_shndx].name, name,
					     &symbol);
		}
	}
}

static void name_in_module(struct profile *profile, uint32_t index,
			   const struct debug_search *search)
{
	struct symtab table = { .keeps_variables = true, .sized = true };
	struct binary file = {};

	if (!locate_image(&file, profile, index, NEED_SYMBOLS, NULL, search))
		return;
	add_variables(&table, &file, &profile->images.items[index]);
	name_from(profile, &profile->images.items[index], &table, 0);
	symtab_free(&table);
	binary_close(&file);
}

/* A map that does not fit has been reported already. */
static void name_in_kernel(struct profile *profile, uint32_t index, const char *map)
{
	struct symtab table;
	uint64_t shift;
	struct error *err = map_load_with_variables(&table, map) ?:
				    kernel_check_map(&table, profile, index, &shift);

	if (!err)
		name_from(profile, &profile->images.items[index], &table, shift);
	error_free(err);
	symtab_free(&table);
}

void name_static_locks(struct profile *profile, const char *map, const struct debug_search *search)
{
	for (uint32_t i = 0; i < profile->images.count && profile->links.count; i++) {
		const struct image *image = &profile->images.items[i];

		if (image->kind == IMAGE_MODULE && has_unnamed(profile, image))
			name_in_module(profile, i, search);
		else if (image->kind == IMAGE_KERNEL && map && strcmp(map, "-") &&
			 has_unnamed(profile, image))
			name_in_kernel(profile, i, map);
	}
}
