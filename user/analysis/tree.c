// SPDX-License-Identifier: GPL-2.0
/* Sums stacks into functions and the calls between them. */
#include "analysis/tree.h"

#include <string.h>

#define TRUNCATED "[truncated]"

struct builder {
	struct tree *tree;
	struct labels *labels;
	VEC(uint32_t) stack; /* one sample's functions, innermost first */
	VEC(uint64_t) marks; /* by function: the last pass that met it */
	uint64_t pass;
	struct intern calls;
	VEC(uint32_t) places; /* by index in calls: where it is in its list */
};

static void push_function(struct builder *builder, uint32_t image, uint32_t symbol)
{
	struct tree *tree = builder->tree;

	while (tree->functions.count <= symbol) {
		vec_push(&tree->functions, (struct tree_function){});
		vec_push(&builder->marks, 0);
	}
	tree->functions.items[symbol].image = image;
	tree->functions.items[symbol].symbol = symbol;
	vec_push(&builder->stack, symbol);
}

static void read_stack(struct builder *builder, const struct sample *sample)
{
	struct labels *labels = builder->labels;

	builder->stack.count = 0;
	for (uint32_t i = 0; !i || i < sample->depth; i++)
		push_function(builder, label_frame(labels, KEY_IMAGE, sample, i),
			      label_frame(labels, KEY_SYMBOL, sample, i));
	if (sample->flags & SAMPLE_TRUNCATED)
		push_function(builder, label_marker(labels, KEY_IMAGE, ""),
			      label_marker(labels, KEY_SYMBOL, TRUNCATED));
}

static bool first_meeting(struct builder *builder, uint32_t function)
{
	bool first = builder->marks.items[function] != builder->pass;

	builder->marks.items[function] = builder->pass;
	return first;
}

static void add_call(struct builder *builder, uint32_t function, bool caller, uint32_t other,
		     struct amount amount)
{
	struct tree_function *entry = &builder->tree->functions.items[function];
	struct tree_calls *calls = caller ? &entry->callers : &entry->callees;
	uint32_t key[] = { function, caller, other };
	uint32_t index = intern_bytes(&builder->calls, key, sizeof(key));

	if (index == builder->places.count) {
		vec_push(&builder->places, calls->all.count);
		vec_push(&calls->all, (struct tree_call){ .other = other });
	}
	amount_add(&calls->all.items[builder->places.items[index]].amount, amount);
}

static void add_stack(struct builder *builder, struct amount amount)
{
	struct tree_function *functions = builder->tree->functions.items;
	const uint32_t *stack = builder->stack.items;
	size_t depth = builder->stack.count;

	amount_add(&functions[stack[0]].self, amount);
	builder->pass++;
	for (size_t i = 0; i < depth; i++) {
		if (!first_meeting(builder, stack[i]))
			continue;
		amount_add(&functions[stack[i]].total, amount);
		if (i)
			add_call(builder, stack[i], false, stack[i - 1], amount);
	}
	builder->pass++;
	for (size_t i = depth; i--;)
		if (first_meeting(builder, stack[i]) && i + 1 < depth)
			add_call(builder, stack[i], true, stack[i + 1], amount);
}

static int compare_names(const struct tree *tree, uint32_t a, uint32_t b)
{
	return strcmp(label_value(tree->labels, KEY_SYMBOL, a).text,
		      label_value(tree->labels, KEY_SYMBOL, b).text) ?:
		       COMPARE(a, b);
}

static int compare_calls(const void *left, const void *right, void *tree)
{
	const struct tree_call *a = left, *b = right;

	return COMPARE(b->amount.weight, a->amount.weight) ?:
							     compare_names(tree, a->other, b->other);
}

static int compare_shown(const void *left, const void *right, void *context)
{
	const struct tree *tree = context;
	const struct tree_function *a = &tree->functions.items[*(const uint32_t *)left];
	const struct tree_function *b = &tree->functions.items[*(const uint32_t *)right];

	return COMPARE(b->total.weight, a->total.weight)       ?:
		       COMPARE(a->self.weight, b->self.weight) ?:
		       compare_names(tree, a->symbol, b->symbol);
}

static void sort_calls(struct tree *tree, struct tree_calls *calls)
{
	if (calls->all.count)
		qsort_r(calls->all.items, calls->all.count, sizeof(*calls->all.items),
			compare_calls, tree);
}

static void choose_shown(struct tree *tree, const struct query *query)
{
	bool *images = query_judge(query, tree->labels, KEY_IMAGE);
	bool *symbols = query_judge(query, tree->labels, KEY_SYMBOL);

	vec_for_each(function, &tree->functions) {
		if (!function->total.samples || !images[function->image] ||
		    !symbols[function->symbol])
			continue;
		vec_push(&tree->shown, function->symbol);
		sort_calls(tree, &function->callers);
		sort_calls(tree, &function->callees);
	}
	if (tree->shown.count)
		qsort_r(tree->shown.items, tree->shown.count, sizeof(*tree->shown.items),
			compare_shown, tree);
	free(images);
	free(symbols);
}

void tree_build(struct tree *tree, struct labels *labels, const struct query *query)
{
	const struct profile *profile = labels->profile;
	struct builder builder = { .tree = tree, .labels = labels };

	*tree = (struct tree){ .labels = labels };
	selection_build(&tree->selection, labels, query,
			ALL_KEYS & ~(KEY_BIT(KEY_IMAGE) | KEY_BIT(KEY_SYMBOL)));
	for (size_t i = 0; i < profile->samples.count; i++) {
		if (!tree->selection.chosen[i])
			continue;
		read_stack(&builder, &profile->samples.items[i]);
		add_stack(&builder, sample_amount(&tree->selection, &profile->samples.items[i]));
	}
	choose_shown(tree, query);
	vec_free(&builder.stack);
	vec_free(&builder.marks);
	vec_free(&builder.places);
	intern_free(&builder.calls);
}

void tree_free(struct tree *tree)
{
	vec_for_each(function, &tree->functions) {
		vec_free(&function->callers.all);
		vec_free(&function->callees.all);
	}
	vec_free(&tree->functions);
	vec_free(&tree->shown);
	selection_free(&tree->selection);
}
