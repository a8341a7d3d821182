// SPDX-License-Identifier: GPL-2.0
/* Looks again, in files that the user gives, for what the recorder could not name. */
#include "symbols/user_names.h"

#include "base/alloc.h"
#include "symbols/locate.h"
#include "symbols/object.h"

static bool lacks_name(const struct profile *profile, const struct location *location)
{
	return location->function == NO_INDEX ||
	       is_unnamed(profile->functions.items[location->function].name);
}

/* Keyed by start and name, so that the image's own entry is used if it has one. */
struct known_functions {
	struct intern keys;
	VEC(uint32_t) indices;
};

static uint32_t remember(struct known_functions *known, const struct function *function,
			 uint32_t index)
{
	uint64_t key[] = { function->start, (uintptr_t)function->name };
	uint32_t slot = intern_bytes(&known->keys, key, sizeof(key));

	if (slot == known->indices.count)
		vec_push(&known->indices, index);
	return known->indices.items[slot];
}

static void rename_image(struct profile *profile, uint32_t image, struct object *object)
{
	struct known_functions known = {};

	vec_for_each(function, &profile->functions)
		if (function->image == image)
			remember(&known, function, function - profile->functions.items);

	vec_for_each(location, &profile->locations) {
		struct function found = { .image = image };

		if (location->image != image || !lacks_name(profile, location) ||
		    !object_find(object, location->address, &found))
			continue;
		found.name = profile_string(profile, found.name);
		location->function = remember(&known, &found, profile->functions.count);
		if (location->function == profile->functions.count)
			vec_push(&profile->functions, found);
	}
	profile->images.items[image].note = profile_string(profile, object_note(object));
	intern_free(&known.keys);
	vec_free(&known.indices);
}

/* A recording's first checkpoint has no names, so look wherever the recorder would have. */
static void improve_image(struct profile *profile, uint32_t image, bool unread,
			  const struct debug_search *search)
{
	const char *build_id = profile->images.items[image].build_id;
	struct object *object;
	struct binary file;

	if (!locate_given(&file, build_id, NEED_CODE, search) &&
	    !locate_given(&file, build_id, NEED_SYMBOLS, search) &&
	    !(unread && locate_image(&file, profile, image, NEED_CODE, NULL, search)))
		return;
	object = object_of_image(&file, profile, image, search);
	rename_image(profile, image, object);
	object_close(object);
}

void improve_user_names(struct profile *profile, const struct debug_search *search)
{
	bool *wanted = xcalloc(profile->images.count, sizeof(*wanted));
	bool *unread = xcalloc(profile->images.count, sizeof(*unread));

	vec_for_each(image, &profile->images)
		unread[image - profile->images.items] =
			profile->runs.items[image->run].flags & RUN_CHECKPOINT;
	vec_for_each(function, &profile->functions)
		unread[function->image] = false;
	vec_for_each(location, &profile->locations)
		wanted[location->image] |= lacks_name(profile, location);
	for (uint32_t i = 0; i < profile->images.count; i++)
		if (wanted[i] && profile->images.items[i].kind == IMAGE_FILE)
			improve_image(profile, i, unread[i], search);
	free(wanted);
	free(unread);
}
