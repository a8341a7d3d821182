// SPDX-License-Identifier: GPL-2.0
/* Rebuilds a profile's functions from one symbol table for each image. */
#include "symbols/naming.h"

#include "base/alloc.h"
#include "base/text.h"
#include "symbols/role.h"

static bool is_user_image(const struct profile *profile, uint32_t image)
{
	enum image_kind kind = profile->images.items[image].kind;

	return kind == IMAGE_FILE || kind == IMAGE_ANONYMOUS || kind == IMAGE_UNMAPPED;
}

/* Of a function's aliases, kallsyms may give only the one for early boot. One of KVM's is no alias. */
static const char *usual_name(const struct profile *profile, const struct function *function)
{
	const struct image *image = &profile->images.items[function->image];

	if (image->kind == IMAGE_KERNEL && starts_with(function->name, EARLY_PREFIX) &&
	    strcmp(function->name, "__pi_post_block"))
		return function->name + strlen(EARLY_PREFIX);
	return function->name;
}

void naming_init(struct naming *naming, struct profile *profile)
{
	naming->profile = profile;
	naming->images = xcalloc(profile->images.count, sizeof(*naming->images));

	/* The kernel's names follow the same conventions as a map's, such as __pfx_f. */
	for (size_t i = 0; i < profile->images.count; i++)
		naming->images[i].table = (struct symtab){ .sized = true, .borrows_names = true };
	vec_for_each(function, &profile->functions)
		if (!is_user_image(profile, function->image))
			symtab_add(&naming->images[function->image].table,
				   usual_name(profile, function), function->start, function->size,
				   SYMBOL_GLOBAL);
	for (size_t i = 0; i < profile->images.count; i++)
		symtab_finish(&naming->images[i].table);
}

static void drop_table(struct image_names *names)
{
	if (!names->borrowed)
		symtab_free(&names->table);
}

void naming_free(struct naming *naming)
{
	for (size_t i = 0; i < naming->profile->images.count; i++)
		drop_table(&naming->images[i]);
	free(naming->images);
}

void naming_choose(struct naming *naming, uint32_t image, struct symtab *table, uint64_t shift)
{
	drop_table(&naming->images[image]);
	naming->images[image] = (struct image_names){ *table, shift, .chosen = true };
	*table = (struct symtab){};
}

void naming_share(struct naming *naming, uint32_t image, uint32_t owner, uint64_t shift)
{
	drop_table(&naming->images[image]);
	naming->images[image] = naming->images[owner];
	naming->images[image].shift = shift;
	naming->images[image].borrowed = true;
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

static uint32_t keep_function(struct profile *profile, struct intern *seen,
			      const struct function *old, uint32_t old_index)
{
	uint64_t key[] = { old[old_index].image, old_index };
	uint32_t index = intern_bytes(seen, key, sizeof(key));

	if (index == profile->functions.count)
		vec_push(&profile->functions, old[old_index]);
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
	struct function *old = profile->functions.items;
	struct intern seen = {};

	profile->functions = (__typeof__(profile->functions)){};
	for (uint32_t i = 0; unsampled && i < profile->images.count; i++)
		if (naming->images[i].chosen)
			add_unsampled(naming, &seen, i);

	vec_for_each(location, &profile->locations) {
		const struct image_names *names = &naming->images[location->image];
		const struct symbol *found;

		if (is_user_image(profile, location->image)) {
			if (location->function != NO_INDEX)
				location->function =
					keep_function(profile, &seen, old, location->function);
			continue;
		}
		found = symtab_lookup(&names->table, location->address - names->shift);
		location->function =
			found ? add_function(naming, &seen, location->image, found) : NO_INDEX;
	}
	intern_free(&seen);
	free(old);
}
