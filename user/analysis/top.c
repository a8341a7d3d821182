// SPDX-License-Identifier: GPL-2.0
/* Groups a live profile by the level that is being looked at. */
#include "analysis/top.h"

#include "base/macros.h"
#include "profile/stalls.h"

enum key top_level_key(const struct top_view *view, enum top_level level)
{
	return level == TOP_GROUPS ? view->key : level == TOP_IMAGES ? KEY_IMAGE : KEY_SYMBOL;
}

static const char *text_of(struct labels *labels, const struct top_view *view, enum top_level level,
			   const struct sample *sample)
{
	enum key key = top_level_key(view, level);

	return label_value(labels, key, label_sample(labels, key, sample)).text;
}

static const struct location *leaf_of(const struct profile *profile, const struct sample *sample)
{
	return sample->depth ? &profile->locations.items[profile->frames.items[sample->frames]] :
			       NULL;
}

static bool is_counted(const struct top_view *view, const struct sample *sample)
{
	return view->idle || sample->context != KPROF_CONTEXT_IDLE;
}

static bool is_within(struct labels *labels, const struct top_view *view,
		      const struct sample *sample)
{
	for (enum top_level level = 0; level < TOP_INSTRUCTIONS; level++)
		if (view->within[level] &&
		    strcmp(view->within[level], text_of(labels, view, level, sample)))
			return false;
	return is_counted(view, sample);
}

static void add_to_row(top_rows *rows, struct intern *seen, struct labels *labels,
		       const struct top_view *view, const struct sample *sample)
{
	const struct location *leaf = leaf_of(labels->profile, sample);
	uint32_t value = label_sample(labels, top_level_key(view, view->level), sample);
	uint32_t index = intern_bytes(seen, &value, sizeof(value));

	if (index == rows->count) {
		struct top_row row = { .choice.function = leaf ? leaf->function : NO_INDEX };

		memcpy(row.choice.within, view->within, sizeof(view->within));
		if (view->level == TOP_FUNCTIONS)
			row.choice.within[TOP_IMAGES] = text_of(labels, view, TOP_IMAGES, sample);
		row.name = row.choice.within[view->level] =
			text_of(labels, view, view->level, sample);
		vec_push(rows, row);
	}
	rows->items[index].samples += sample->count;
	rows->items[index].periods += sample->count * sample_periods(labels->profile, sample);
}

static int compare_names(const void *left, const void *right)
{
	return strcmp(((const struct top_row *)left)->name, ((const struct top_row *)right)->name);
}

static int compare_samples(const void *left, const void *right)
{
	return COMPARE(((const struct top_row *)right)->periods, ((const struct top_row *)left)->periods) ?:
		       compare_names(left, right);
}

double top_count_rows(top_rows *rows, struct labels *labels, const struct top_view *view)
{
	struct intern seen = {};
	double total = 0;

	vec_for_each(sample, &labels->profile->samples) {
		if (is_counted(view, sample))
			total += sample->count * sample_periods(labels->profile, sample);
		if (is_within(labels, view, sample))
			add_to_row(rows, &seen, labels, view, sample);
	}
	vec_sort(rows, view->by_name ? compare_names : compare_samples);
	intern_free(&seen);
	return total;
}

static struct top_spot *spot_at(top_spots *spots, struct intern *seen, uint64_t address,
				const char *text)
{
	uint32_t index = intern_bytes(seen, &address, sizeof(address));

	if (index == spots->count)
		vec_push(spots, (struct top_spot){ address, 0, text });
	return &spots->items[index];
}

static int compare_addresses(const void *left, const void *right)
{
	return COMPARE(((const struct top_spot *)left)->address,
		       ((const struct top_spot *)right)->address);
}

static int compare_spots(const void *left, const void *right)
{
	return COMPARE(((const struct top_spot *)right)->samples, ((const struct top_spot *)left)->samples) ?:
		       compare_addresses(left, right);
}

uint64_t top_count_spots(top_spots *spots, struct labels *labels, const struct top_view *view)
{
	struct intern seen = {};
	uint64_t total = 0;

	vec_for_each(instruction, view->code)
		spot_at(spots, &seen, instruction->address, instruction->text);
	vec_for_each(sample, &labels->profile->samples) {
		const struct location *leaf = leaf_of(labels->profile, sample);
		bool charged = !sample_has_instruction(sample);

		if (!leaf || leaf->function != view->function || !is_within(labels, view, sample))
			continue;
		spot_at(spots, &seen, charged ? UINT64_MAX : leaf->address,
			charged ? "[charged to the whole handler]" : "")
			->samples += sample->count;
		total += sample->count;
	}
	vec_sort(spots, view->by_name ? compare_addresses : compare_spots);
	intern_free(&seen);
	return total;
}

struct series top_select(struct labels *labels, const struct top_view *view)
{
	struct series within = {};

	vec_for_each(sample, &labels->profile->samples)
		if (is_within(labels, view, sample))
			vec_push(&within, *sample);
	return within;
}
