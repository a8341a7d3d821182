// SPDX-License-Identifier: GPL-2.0
/* Picks the names that hold what was typed or are a slip away from it, the busiest first. */
#include "analysis/similar.h"

#include "base/alloc.h"
#include "base/text.h"

#define MAX_SUGGESTIONS 6
#define MAX_EDITS 2

struct candidate {
	const struct function *function;
	uint64_t samples;
};

static bool within_edits(const char *a, const char *b, unsigned int edits)
{
	for (; *a && *a == *b; a++)
		b++;
	if (!*a || !*b)
		return strlen(a) + strlen(b) <= edits;
	return edits && (within_edits(a + 1, b + 1, edits - 1) ||
			 within_edits(a + 1, b, edits - 1) || within_edits(a, b + 1, edits - 1));
}

static bool is_like(const char *known, const char *typed)
{
	return strcasestr(known, typed) || within_edits(known, typed, MAX_EDITS);
}

static int compare_candidates(const void *left, const void *right)
{
	const struct candidate *a = left, *b = right;

	return COMPARE(b->samples, a->samples) ?: COMPARE(a->function, b->function);
}

/* By function. The caller frees the array. */
static struct candidate *count_samples(const struct profile *profile)
{
	struct candidate *all = xcalloc(profile->functions.count, sizeof(*all));

	vec_for_each(sample, &profile->samples) {
		uint32_t index;

		if (!sample->depth)
			continue;
		index = profile->locations.items[profile->frames.items[sample->frames]].function;
		if (index == NO_INDEX)
			continue;
		all[index].function = &profile->functions.items[index];
		all[index].samples += sample->count;
	}
	return all;
}

char *similar_functions(const struct profile *profile, const char *name)
{
	const char *colon = strchr(name, ':');
	const char *symbol = colon && colon[1] != ':' ? colon + 1 : name;
	struct candidate *all = count_samples(profile);
	struct intern listed = {};
	char *list = NULL;

	qsort(all, profile->functions.count, sizeof(*all), compare_candidates);
	for (size_t i = 0; i < profile->functions.count && all[i].samples; i++) {
		const struct function *function = all[i].function;
		char *label;

		if (listed.keys.count == MAX_SUGGESTIONS || !is_like(function->name, symbol))
			continue;
		label = xasprintf("%s:%s", profile->images.items[function->image].name,
				  function->name);
		intern_string(&listed, label);
		free(label);
	}
	vec_for_each(label, &listed.keys)
		append(&list, "%s'%s'", list ? ", " : "", (const char *)label->bytes);
	intern_free(&listed);
	free(all);
	return list;
}
