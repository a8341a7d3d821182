// SPDX-License-Identifier: GPL-2.0
/* Rebuilds a profile's functions from one symbol table for each image. */
#include "symbols/naming.h"

#include "base/alloc.h"

void naming_init(struct naming *naming, struct profile *profile)
{
	naming->profile = profile;
	naming->images = xcalloc(profile->images.count, sizeof(*naming->images));

	/* The kernel's names follow the same conventions as a map's, such as __pfx_f. */
	for (size_t i = 0; i < profile->images.count; i++)
		naming->images[i].table.sized = true;
	vec_for_each(function, &profile->functions)
		symtab_add(&naming->images[function->image].table, function->name, function->start,
			   function->size, SYMBOL_GLOBAL);
	for (size_t i = 0; i < profile->images.count; i++)
		symtab_finish(&naming->images[i].table);
}

void naming_free(struct naming *naming)
{
	for (size_t i = 0; i < naming->profile->images.count; i++)
		symtab_free(&naming->images[i].table);
	free(naming->images);
}

void naming_choose(struct naming *naming, uint32_t image, struct symtab *table, uint64_t shift)
{
	symtab_free(&naming->images[image].table);
	naming->images[image] = (struct image_names){ *table, shift, true };
	*table = (struct symtab){};
}

const struct symbol *naming_conflict(const struct naming *naming, uint32_t image,
				     const struct symtab *table, uint64_t shift)
{
	vec_for_each(symbol, &naming->images[image].table.symbols)
		if (!symtab_has(table, symbol->name, symbol->address - shift))
			return symbol;
	return NULL;
}

/* seen numbers the functions as the profile does. */
static uint32_t add_function(struct naming *naming, struct intern *seen, uint32_t image,
			     const struct symbol *found)
{
	struct profile *profile = naming->profile;
	uint64_t key[] = { image, found->address };
	uint32_t index = intern_bytes(seen, key, sizeof(key));

	if (index == profile->functions.count) {
		struct function function = {
			.image = image,
			.name = profile_string(profile, found->name),
			.start = found->address + naming->images[image].shift,
			.size = found->size,
		};

		vec_push(&profile->functions, function);
	}
	return index;
}

static void add_unsampled(struct naming *naming, struct intern *seen, uint32_t index)
{
	const struct image *image = &naming->profile->images.items[index];
	const struct image_names *names = &naming->images[index];

	vec_for_each(function, &names->table.functions)
		if ((*function)->address + names->shift - image->start < image->size)
			add_function(naming, seen, index, *function);
}

void naming_apply(struct naming *naming, bool unsampled)
{
	struct profile *profile = naming->profile;
	struct intern seen = {};

	profile->functions.count = 0;
	for (uint32_t i = 0; unsampled && i < profile->images.count; i++)
		if (naming->images[i].chosen)
			add_unsampled(naming, &seen, i);

	vec_for_each(location, &profile->locations) {
		const struct image_names *names = &naming->images[location->image];
		const struct symbol *found;

		found = symtab_lookup(&names->table, location->address - names->shift);
		location->function =
			found ? add_function(naming, &seen, location->image, found) : NO_INDEX;
	}
	intern_free(&seen);
}
