// SPDX-License-Identifier: GPL-2.0
/* Sums stacks into functions and the calls between them. */
#include "analysis/tree.h"

#include <string.h>

#include "base/alloc.h"

#define TRUNCATED "[truncated]"
#define FIRST_EDGE_BITS 8

/* What counts for a call in each of its two lists. A free slot has no samples in either. */
struct edge {
	uint32_t caller, callee;
	struct amount in_callers, in_callees;
};

struct step {
	uint32_t function;
	bool innermost; /* of that function's frames */
};

/* Where a function's outermost frame is, in the last stack that had it. */
struct mark {
	uint32_t stack, outermost;
};

/*
 * Each frame of each stack looks up an edge, which is seldom in the cache. So the edges lie in
 * the slots of their hash table, and those of a whole stack are fetched together.
 */
struct builder {
	struct tree *tree;
	struct labels *labels;
	VEC(struct step) stack; /* one sample's, innermost first */
	uint32_t nr_stacks;
	VEC(struct mark) marks; /* by function */
	struct edge *edges;
	size_t nr_edges;
	unsigned int edge_bits;
};

static bool is_used(const struct edge *edge)
{
	return edge->in_callers.samples || edge->in_callees.samples;
}

static size_t nr_slots(const struct builder *builder)
{
	return (size_t)1 << builder->edge_bits;
}

static size_t home_slot(const struct builder *builder, uint32_t caller, uint32_t callee)
{
	uint64_t hash = ((uint64_t)caller << 32 | callee) * 0x9e3779b97f4a7c15ULL;

	return (hash ^ hash >> 32) * 0x9e3779b97f4a7c15ULL >> (64 - builder->edge_bits);
}

/* The edge, or the free slot where it belongs. */
static struct edge *find_edge(const struct builder *builder, uint32_t caller, uint32_t callee)
{
	for (size_t at = home_slot(builder, caller, callee);; at++) {
		struct edge *edge = &builder->edges[at & (nr_slots(builder) - 1)];

		if ((edge->caller == caller && edge->callee == callee) || !is_used(edge))
			return edge;
	}
}

static void grow_edges(struct builder *builder)
{
	struct edge *old = builder->edges, *end = old + nr_slots(builder);

	builder->edge_bits++;
	builder->edges = xcalloc(nr_slots(builder), sizeof(*old));
	for (const struct edge *edge = old; edge < end; edge++)
		if (is_used(edge))
			*find_edge(builder, edge->caller, edge->callee) = *edge;
	free(old);
}

static struct edge *add_edge(struct builder *builder, uint32_t caller, uint32_t callee)
{
	struct edge *edge;

	if (builder->nr_edges >= nr_slots(builder) / 4 * 3)
		grow_edges(builder);
	edge = find_edge(builder, caller, callee);
	builder->nr_edges += !is_used(edge);
	edge->caller = caller;
	edge->callee = callee;
	return edge;
}

/* Returns the function if this is the first that the tree sees of it, else NULL. */
static struct tree_function *push_function(struct builder *builder, uint32_t symbol)
{
	struct tree *tree = builder->tree;
	size_t depth = builder->stack.count;
	struct mark *mark, last;

	while (tree->functions.count <= symbol) {
		vec_push(&tree->functions,
			 (struct tree_function){ .symbol = tree->functions.count });
		vec_push(&builder->marks, (struct mark){});
	}
	mark = &builder->marks.items[symbol];
	last = *mark;
	*mark = (struct mark){ builder->nr_stacks, depth };
	vec_push(&builder->stack, (struct step){ symbol, last.stack != builder->nr_stacks });

	__builtin_prefetch(&tree->functions.items[symbol].total);
	if (depth) {
		size_t slot = home_slot(builder, symbol, builder->stack.items[depth - 1].function);

		__builtin_prefetch(&builder->edges[slot]);
		__builtin_prefetch(&builder->edges[slot + 1]);
	}
	return last.stack ? NULL : &tree->functions.items[symbol];
}

static void read_stack(struct builder *builder, const struct sample *sample)
{
	struct labels *labels = builder->labels;
	struct tree_function *new;

	builder->stack.count = 0;
	builder->nr_stacks++;
	for (uint32_t i = 0; !i || i < sample->depth; i++) {
		new = push_function(builder, label_frame(labels, KEY_SYMBOL, sample, i));
		if (new)
			new->image = label_frame(labels, KEY_IMAGE, sample, i);
	}
	if (sample->flags & SAMPLE_TRUNCATED) {
		new = push_function(builder, label_marker(labels, KEY_SYMBOL, TRUNCATED));
		if (new)
			new->image = label_marker(labels, KEY_IMAGE, "");
	}
}

static void add_stack(struct builder *builder, struct amount amount)
{
	struct tree_function *functions = builder->tree->functions.items;
	const struct step *stack = builder->stack.items;

	amount_add(&functions[stack[0].function].self, amount);
	amount_add(&functions[stack[0].function].total, amount);
	for (size_t i = 1; i < builder->stack.count; i++) {
		uint32_t caller = stack[i].function, callee = stack[i - 1].function;
		bool outermost = builder->marks.items[callee].outermost == i - 1;
		struct edge *edge;

		if (!outermost && !stack[i].innermost)
			continue;
		edge = add_edge(builder, caller, callee);
		if (outermost)
			amount_add(&edge->in_callers, amount);
		if (stack[i].innermost) {
			amount_add(&edge->in_callees, amount);
			amount_add(&functions[caller].total, amount);
		}
	}
}

static void list_calls(struct builder *builder)
{
	struct tree_function *functions = builder->tree->functions.items;

	for (size_t i = 0; i < nr_slots(builder); i++) {
		const struct edge *edge = &builder->edges[i];

		if (edge->in_callers.samples)
			vec_push(&functions[edge->callee].callers.all,
				 (struct tree_call){ edge->caller, edge->in_callers });
		if (edge->in_callees.samples)
			vec_push(&functions[edge->caller].callees.all,
				 (struct tree_call){ edge->callee, edge->in_callees });
	}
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
	struct builder builder = { .tree = tree, .labels = labels, .edge_bits = FIRST_EDGE_BITS };

	builder.edges = xcalloc(nr_slots(&builder), sizeof(*builder.edges));
	*tree = (struct tree){ .labels = labels };
	selection_build(&tree->selection, labels, query,
			ALL_KEYS & ~(KEY_BIT(KEY_IMAGE) | KEY_BIT(KEY_SYMBOL)));
	for (size_t i = 0; i < labels->series->count; i++) {
		if (!tree->selection.chosen[i])
			continue;
		read_stack(&builder, &labels->series->items[i]);
		add_stack(&builder, sample_amount(&tree->selection, &labels->series->items[i]));
	}
	list_calls(&builder);
	choose_shown(tree, query);
	vec_free(&builder.stack);
	vec_free(&builder.marks);
	free(builder.edges);
}

static void prune_calls(struct tree_calls *calls, double least)
{
	while (calls->all.count && calls->all.items[calls->all.count - 1].amount.weight < least)
		calls->all.count--;
}

void tree_prune(struct tree *tree, double threshold)
{
	vec_for_each(index, &tree->shown) {
		struct tree_function *function = &tree->functions.items[*index];

		prune_calls(&function->callers, function->total.weight * threshold / 100);
		prune_calls(&function->callees, function->total.weight * threshold / 100);
	}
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
