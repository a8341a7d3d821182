// SPDX-License-Identifier: GPL-2.0
/* Merges the stacks of one or two profiles into a tree. */
#include "analysis/flame.h"

#include <stdio.h>

#include "analysis/waiter.h"
#include "base/alloc.h"
#include "base/text.h"

struct builder {
	struct flame *flame;
	const struct query *query;
	bool processes;
	bool *idle_tasks; /* of the side */
	struct intern frames;

	/* Most nodes have one child, which needs no look-up. These are the children after the first. */
	struct intern later_keys;
	VEC(uint32_t) later;

	VEC(uint32_t) known; /* by a side's symbol and then by kind: 1 + its frame, or 0 */

	/* The sample being added, and how far out it has come. */
	struct labels *labels;
	const struct sample *sample;
	unsigned int side;
	struct amount amount;
	uint32_t node;
};

const char *frame_kind_name(enum frame_kind kind)
{
	static const char *const names[NR_FRAME_KINDS] = {
		[FRAME_GROUP] = "group",	 [FRAME_USER] = "user",
		[FRAME_KERNEL] = "kernel",	 [FRAME_MODULE] = "module",
		[FRAME_INTERRUPT] = "interrupt", [FRAME_IDLE] = "idle",
		[FRAME_TRUNCATED] = "truncated",
	};

	return names[kind];
}

static uint32_t find_frame(struct builder *builder, enum frame_kind kind, const char *image,
			   const char *name)
{
	struct flame *flame = builder->flame;
	struct flame_frame frame = { intern_string(&flame->strings, name),
				     intern_string(&flame->strings, image), kind };
	uintptr_t key[] = { (uintptr_t)frame.name, (uintptr_t)frame.image, kind };
	uint32_t index = intern_bytes(&builder->frames, key, sizeof(key));

	if (index == flame->frames.count)
		vec_push(&flame->frames, frame);
	return index;
}

static uint32_t add_node(struct flame *flame, uint32_t parent, uint32_t frame)
{
	struct flame_node node = {
		.frame = frame, .parent = parent, .child = NO_INDEX, .sibling = NO_INDEX
	};

	if (parent != NO_INDEX)
		node.depth = flame->nodes.items[parent].depth + 1;
	return vec_push(&flame->nodes, node);
}

static uint32_t find_child(struct builder *builder, uint32_t parent, uint32_t frame)
{
	struct flame *flame = builder->flame;
	uint32_t first = flame->nodes.items[parent].child, key[] = { parent, frame }, index;

	if (first == NO_INDEX) {
		first = add_node(flame, parent, frame);
		flame->nodes.items[parent].child = first;
	}
	if (flame->nodes.items[first].frame == frame)
		return first;
	index = intern_bytes(&builder->later_keys, key, sizeof(key));
	if (index == builder->later.count)
		vec_push(&builder->later, add_node(flame, parent, frame));
	return builder->later.items[index];
}

/* Steps to that node, and counts the sample there. */
static void enter_node(struct builder *builder, uint32_t node)
{
	builder->node = node;
	amount_add(&builder->flame->nodes.items[node].total[builder->side], builder->amount);
}

static void enter_frame(struct builder *builder, uint32_t frame)
{
	enter_node(builder, find_child(builder, builder->node, frame));
}

static void enter(struct builder *builder, enum frame_kind kind, const char *image,
		  const char *name)
{
	enter_frame(builder, find_frame(builder, kind, image, name));
}

static void enter_marker(struct builder *builder, enum frame_kind kind, const char *word)
{
	char name[32];

	snprintf(name, sizeof(name), "[%s]", word);
	enter(builder, kind, "", name);
}

static const char *text_of(struct builder *builder, enum key key, uint32_t frame)
{
	uint32_t value = label_frame(builder->labels, key, builder->sample, frame);

	return label_value(builder->labels, key, value).text;
}

/* A site has its image in its name, if it has no other. */
static enum key key_of_name(struct builder *builder, uint32_t frame)
{
	return starts_with(text_of(builder, KEY_SYMBOL, frame), "unknown") ? KEY_SITE : KEY_SYMBOL;
}

static void enter_function(struct builder *builder, enum frame_kind kind, uint32_t frame)
{
	size_t symbol = label_frame(builder->labels, KEY_SYMBOL, builder->sample, frame);
	size_t slot = symbol * NR_FRAME_KINDS + kind;

	while (builder->known.count <= slot)
		vec_push(&builder->known, 0);
	if (!builder->known.items[slot])
		builder->known.items[slot] =
			1 + find_frame(builder, kind, text_of(builder, KEY_IMAGE, frame),
				       text_of(builder, key_of_name(builder, frame), frame));
	enter_frame(builder, builder->known.items[slot] - 1);
}

/* Threads that sleep until there is work would fill a graph of waits. */
static bool is_idle(const struct builder *builder)
{
	const struct sample *sample = builder->sample;

	if (sample->wait)
		return is_idle_sleep(builder->idle_tasks, sample);
	return sample->context == KPROF_CONTEXT_IDLE;
}

static enum frame_kind kind_of(const struct builder *builder, uint32_t frame)
{
	const struct profile *profile = builder->labels->profile;
	const struct sample *sample = builder->sample;
	uint32_t location;

	if (is_idle(builder))
		return FRAME_IDLE;
	if (!sample->depth)
		return sample->context == KPROF_CONTEXT_USER ? FRAME_USER : FRAME_KERNEL;
	location = profile->frames.items[sample->frames + frame];
	switch (profile->images.items[profile->locations.items[location].image].kind) {
	case IMAGE_KERNEL:
	case IMAGE_UNKNOWN:
		return FRAME_KERNEL;
	case IMAGE_MODULE:
		return FRAME_MODULE;
	default:
		return FRAME_USER;
	}
}

static bool opens_interrupt(const char *name)
{
	static const char *const prefixes[] = {
		"asm_common_interrupt", "asm_sysvec_",	"common_interrupt", "el0t_64_irq",
		"el1h_64_irq",		"__do_softirq", "handle_softirqs",
	};

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
		if (starts_with(name, prefixes[i]))
			return true;
	return false;
}

/* How many of the innermost frames are the interrupt's, or 0 if the stack does not show that. */
static uint32_t interrupt_depth(struct builder *builder, uint32_t depth)
{
	while (depth && !opens_interrupt(text_of(builder, KEY_SYMBOL, depth - 1)))
		depth--;
	return depth;
}

static void enter_stack(struct builder *builder)
{
	const struct sample *sample = builder->sample;
	bool stacks = builder->flame->stacks;
	bool serving = sample->context == KPROF_CONTEXT_SOFTIRQ ||
		       sample->context == KPROF_CONTEXT_HARDIRQ;
	uint32_t depth = stacks ? MAX(sample->depth, 1) : 1;
	uint32_t inside = serving && stacks ? interrupt_depth(builder, depth) : 0;

	if (stacks && sample->flags & SAMPLE_TRUNCATED)
		enter_marker(builder, FRAME_TRUNCATED, "truncated");
	for (uint32_t i = depth; i--;) {
		enum frame_kind kind = kind_of(builder, i);

		if (serving && !inside && kind != FRAME_USER) {
			enter_marker(builder, FRAME_INTERRUPT, context_name(sample->context));
			inside = i + 1;
		}
		if (i < inside && kind == FRAME_KERNEL)
			kind = FRAME_INTERRUPT;
		if (!stacks || !sample->depth)
			enter(builder, kind, "", text_of(builder, KEY_IMAGE, i));
		if (sample->depth)
			enter_function(builder, kind, i);
	}
}

static void enter_keys(struct builder *builder)
{
	for (size_t i = 0; i < builder->query->nr_keys; i++) {
		enum key key = builder->query->keys[i];
		uint32_t value = label_sample(builder->labels, key, builder->sample);
		const char *text = label_value(builder->labels, key, value).text;

		if (*text)
			enter(builder, FRAME_GROUP, "", text);
	}
}

static void add_sample(struct builder *builder)
{
	const struct sample *sample = builder->sample;

	enter_node(builder, 0);
	if (is_idle(builder))
		enter_marker(builder, FRAME_IDLE, "idle");
	enter_keys(builder);
	if (builder->processes && sample->context != KPROF_CONTEXT_IDLE &&
	    *text_of(builder, KEY_PROCESS, 0))
		enter(builder, FRAME_GROUP, "", text_of(builder, KEY_PROCESS, 0));
	if (sample->wait && sample->wait != WAIT_LOCK)
		enter_marker(builder, FRAME_GROUP, wait_name(&sample->attributes));
	if (sample->wait && !query_groups_by(builder->query, KEY_LOCK) &&
	    !query_groups_by(builder->query, KEY_CLASS) && *text_of(builder, KEY_CLASS, 0))
		enter(builder, FRAME_GROUP, "", text_of(builder, KEY_CLASS, 0));
	enter_stack(builder);
	if (!builder->side)
		builder->flame->nodes.items[builder->node].self += sample->count;
}

static void add_side(struct builder *builder, unsigned int side, struct labels *labels,
		     const struct query *query)
{
	struct selection selection;

	builder->side = side;
	builder->labels = labels;
	builder->idle_tasks = find_idle_tasks(labels->profile);
	selection_build(&selection, labels, query, ALL_KEYS);
	builder->flame->weighted |= selection.weighted;
	for (size_t i = 0; i < labels->series->count; i++) {
		builder->sample = &labels->series->items[i];
		builder->amount = sample_amount(&selection, builder->sample);
		if (selection.chosen[i] && builder->amount.samples)
			add_sample(builder);
	}
	selection_free(&selection);
	vec_free(&builder->known);
	free(builder->idle_tasks);
}

static int compare_frames(const void *left, const void *right, void *context)
{
	const struct flame *flame = context;
	const struct flame_frame *a = &flame->frames.items[*(const uint32_t *)left];
	const struct flame_frame *b = &flame->frames.items[*(const uint32_t *)right];

	return strcmp(a->name, b->name) ?: strcmp(a->image, b->image) ?: COMPARE(a->kind, b->kind);
}

static void chain_by_frame(struct flame_node *nodes, uint32_t *chains, uint32_t node)
{
	nodes[node].sibling = chains[nodes[node].frame];
	chains[nodes[node].frame] = node;
}

/* Frames are far fewer than nodes, so it sorts those, and hands each one's nodes to their parents. */
static void sort_children(const struct builder *builder)
{
	struct flame *flame = builder->flame;
	struct flame_node *nodes = flame->nodes.items;
	size_t count = flame->frames.count;
	uint32_t *order = xcalloc(count, sizeof(*order)), *chains = xcalloc(count, sizeof(*chains));

	for (size_t i = 0; i < count; i++) {
		order[i] = i;
		chains[i] = NO_INDEX;
	}
	vec_for_each(node, &builder->later) {
		struct flame_node *parent = &nodes[nodes[*node].parent];

		chain_by_frame(nodes, chains, *node);
		if (parent->child != NO_INDEX)
			chain_by_frame(nodes, chains, parent->child);
		parent->child = NO_INDEX;
	}
	qsort_r(order, count, sizeof(*order), compare_frames, flame);
	while (count--) {
		for (uint32_t i = chains[order[count]], next; i != NO_INDEX; i = next) {
			next = nodes[i].sibling;
			nodes[i].sibling = nodes[nodes[i].parent].child;
			nodes[nodes[i].parent].child = i;
		}
	}
	free(chains);
	free(order);
}

static bool any_run_has(const struct labels *labels, uint32_t flag)
{
	vec_for_each(run, &labels->profile->runs)
		if (run->flags & flag)
			return true;
	return false;
}

static bool both_have(const struct labels *a, const struct labels *b, uint32_t flag)
{
	return any_run_has(a, flag) && (!b || any_run_has(b, flag));
}

void flame_build(struct flame *flame, struct labels *a, struct labels *b, const struct query *query)
{
	struct builder builder = {
		.query = query, .processes = !query->nr_keys && both_have(a, b, KPROF_RUN_RECORDING)
	};
	uint32_t stacks =
		b || a->series->unit != UNIT_SAMPLES ? KPROF_RUN_STACKS : RUN_KERNEL_STACKS;

	*flame = (struct flame){ .stacks = both_have(a, b, stacks) };
	builder.flame = flame;
	add_node(flame, NO_INDEX, find_frame(&builder, FRAME_GROUP, "", "all"));
	add_side(&builder, 0, a, query);
	if (b)
		add_side(&builder, 1, b, query);
	sort_children(&builder);
	intern_free(&builder.frames);
	intern_free(&builder.later_keys);
	vec_free(&builder.later);
}

void flame_free(struct flame *flame)
{
	vec_free(&flame->frames);
	vec_free(&flame->nodes);
	intern_free(&flame->strings);
}
