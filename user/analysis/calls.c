// SPDX-License-Identifier: GPL-2.0
/* Divides the samples of a call by their next frame, so it never builds what is under the threshold. */
#include "analysis/calls.h"

#include "base/alloc.h"

#define ENDED NO_INDEX

struct item {
	const struct sample *sample;
	uint32_t symbol; /* at the depth that is being divided, or ENDED */
};

struct branch {
	struct item *items;
	size_t count;
	struct amount amount;
	const char *name;
};

struct walk {
	struct calls *calls;
	struct labels *labels;
	bool bottom_up;
	double least;
};

static uint32_t length_of(const struct sample *sample)
{
	return MAX(sample->depth, 1U) + !!(sample->flags & SAMPLE_TRUNCATED);
}

static uint32_t value_at(const struct walk *walk, const struct sample *sample, enum key key,
			 uint32_t depth)
{
	uint32_t length = length_of(sample), frame = walk->bottom_up ? depth : length - 1 - depth;

	if (depth >= length)
		return ENDED;
	if (frame == MAX(sample->depth, 1U))
		return label_marker(walk->labels, key, key == KEY_SYMBOL ? "[truncated]" : "");
	return label_frame(walk->labels, key, sample, frame);
}

static int compare_items(const void *left, const void *right)
{
	return COMPARE(((const struct item *)left)->symbol, ((const struct item *)right)->symbol);
}

static int compare_branches(const void *left, const void *right)
{
	const struct branch *a = left, *b = right;

	return COMPARE(b->amount.weight, a->amount.weight) ?:
		       strcmp(a->name, b->name)		   ?:
							     COMPARE(a->items, b->items);
}

/* Returns the amount of the stacks that have no frame at that depth. It goes no deeper than a stack. */
static struct amount divide(const struct walk *walk, struct item *items, size_t count,
			    uint32_t depth)
{
	VEC(struct branch) branches = {};
	struct amount ended = {};

	for (size_t i = 0; i < count; i++)
		items[i].symbol = value_at(walk, items[i].sample, KEY_SYMBOL, depth);
	qsort(items, count, sizeof(*items), compare_items);
	for (size_t i = 0; i < count; i++) {
		if (items[i].symbol != ENDED && (!i || items[i].symbol != items[i - 1].symbol))
			vec_push(&branches, (struct branch){ items + i,
							     0,
							     {},
							     label_value(walk->labels, KEY_SYMBOL,
									 items[i].symbol)
								     .text });
		if (items[i].symbol != ENDED)
			branches.items[branches.count - 1].count++;
		amount_add(items[i].symbol == ENDED ? &ended :
						      &branches.items[branches.count - 1].amount,
			   sample_amount(&walk->calls->selection, items[i].sample));
	}
	vec_sort(&branches, compare_branches);
	for (size_t i = 0; i < branches.count && branches.items[i].amount.weight >= walk->least;
	     i++) {
		const struct branch *branch = &branches.items[i];
		size_t index = vec_push(
			&walk->calls->all,
			(struct call){ value_at(walk, branch->items->sample, KEY_IMAGE, depth),
				       branch->items->symbol,
				       depth,
				       branch->amount,
				       {} });
		struct amount self = divide(walk, branch->items, branch->count, depth + 1);

		if (!walk->bottom_up || !depth)
			walk->calls->all.items[index].self =
				walk->bottom_up ? branch->amount : self;
	}
	vec_free(&branches);
	return ended;
}

void calls_build(struct calls *calls, struct labels *labels, const struct query *query,
		 bool bottom_up, double threshold)
{
	VEC(struct item) items = {};

	*calls = (struct calls){ .labels = labels };
	selection_build(&calls->selection, labels, query, ALL_KEYS);
	for (size_t i = 0; i < labels->series->count; i++)
		if (calls->selection.chosen[i])
			vec_push(&items, (struct item){ &labels->series->items[i], ENDED });
	if (items.count)
		divide(&(struct walk){ calls, labels, bottom_up,
				       calls->selection.matched.weight * threshold / 100 },
		       items.items, items.count, 0);
	vec_free(&items);
}

void calls_free(struct calls *calls)
{
	vec_free(&calls->all);
	selection_free(&calls->selection);
}
