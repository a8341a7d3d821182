// SPDX-License-Identifier: GPL-2.0
/* A path is the query's keys or the process, then the state and lock of a wait, then the stack. */
#include "analysis/flame_paths.h"

#include <stdio.h>

#include "analysis/waiter.h"
#include "base/alloc.h"
#include "base/text.h"

struct builder {
	struct flame_paths *paths;
	struct flame *flame;
	const struct query *query;
	bool processes, contexts;
	bool *idle_tasks;
	VEC(uint32_t) known; /* by symbol and then by kind: 1 + its frame, or 0 */
	struct labels *labels;
	const struct sample *sample;
};

uint32_t flame_paths_frame(struct flame_paths *paths, struct flame *flame, enum frame_kind kind,
			   const char *image, const char *name)
{
	struct flame_frame frame = { intern_string(&flame->strings, name),
				     intern_string(&flame->strings, image), kind };
	uintptr_t key[] = { (uintptr_t)frame.name, (uintptr_t)frame.image, kind };
	uint32_t index = intern_bytes(&paths->frames, key, sizeof(key));

	if (index == flame->frames.count)
		vec_push(&flame->frames, frame);
	return index;
}

static uint32_t find_frame(struct builder *builder, enum frame_kind kind, const char *image,
			   const char *name)
{
	return flame_paths_frame(builder->paths, builder->flame, kind, image, name);
}

static void enter_frame(struct builder *builder, uint32_t frame)
{
	vec_push(&builder->paths->steps, frame);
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
	return is_idle_entry(builder->idle_tasks, builder->sample);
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

static bool opens_hardirq(const char *name)
{
	return starts_with(name, "asm_common_interrupt") || starts_with(name, "asm_sysvec_") ||
	       starts_with(name, "common_interrupt") || starts_with(name, "el0t_64_irq") ||
	       starts_with(name, "el1h_64_irq");
}

static bool opens_interrupt(const char *name)
{
	return opens_hardirq(name) || starts_with(name, "__do_softirq") ||
	       starts_with(name, "handle_softirqs");
}

/* How many of the innermost frames are the interrupt's, or 0 if the stack does not show that. */
static uint32_t interrupt_depth(struct builder *builder, uint32_t depth)
{
	while (depth && !opens_interrupt(text_of(builder, KEY_SYMBOL, depth - 1)))
		depth--;
	return depth;
}

/* The same for the last to come of those, since a hard interrupt may come in a softirq. */
static uint32_t context_depth(struct builder *builder, uint32_t inside)
{
	uint32_t depth = 0;

	if (builder->sample->context != KPROF_CONTEXT_HARDIRQ)
		return inside;
	while (depth < inside && !opens_hardirq(text_of(builder, KEY_SYMBOL, depth)))
		depth++;
	while (depth < inside && opens_hardirq(text_of(builder, KEY_SYMBOL, depth)))
		depth++;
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
	uint32_t marked = builder->contexts ? context_depth(builder, inside) : 0;

	if (stacks && sample->flags & SAMPLE_TRUNCATED)
		enter_marker(builder, FRAME_TRUNCATED, "truncated");
	for (uint32_t i = depth; i--;) {
		enum frame_kind kind = kind_of(builder, i);

		if (serving && !inside && kind != FRAME_USER)
			marked = inside = i + 1;
		if (marked == i + 1)
			enter_marker(builder, FRAME_INTERRUPT, context_name(sample->context));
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

static void enter_sample(struct builder *builder)
{
	const struct sample *sample = builder->sample;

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
}

bool flame_sides_have(const struct flame_request *request, uint32_t flags)
{
	for (unsigned int side = 0; side < FLAME_SIDES && request->sides[side]; side++) {
		uint32_t all = 0;

		vec_for_each(run, &request->sides[side]->profile->runs)
			all |= run->flags;
		if (!(all & flags))
			return false;
	}
	return true;
}

void flame_paths_add(struct flame_paths *paths, struct flame *flame,
		     const struct flame_request *request, unsigned int side)
{
	struct labels *labels = request->sides[side];
	struct builder builder = {
		.paths = paths,
		.flame = flame,
		.query = request->query,
		.processes =
			!request->query->nr_keys && flame_sides_have(request, KPROF_RUN_RECORDING),
		.contexts = request->contexts,
		.idle_tasks = find_idle_tasks(labels->profile),
		.labels = labels,
	};
	struct selection selection;

	selection_build(&selection, labels, request->query, ALL_KEYS);
	flame->weighted |= selection.weighted;
	for (size_t i = 0; i < labels->series->count; i++) {
		size_t at = paths->steps.count;

		if (!selection.chosen[i])
			continue;
		builder.sample = &labels->series->items[i];
		enter_sample(&builder);
		vec_push(&paths->all,
			 (struct flame_path){ at, paths->steps.count,
					      sample_amount(&selection, builder.sample), i, side });
	}
	selection_free(&selection);
	vec_free(&builder.known);
	free(builder.idle_tasks);
}

void flame_paths_free(struct flame_paths *paths)
{
	vec_free(&paths->all);
	vec_free(&paths->steps);
	intern_free(&paths->frames);
}
