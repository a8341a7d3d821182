// SPDX-License-Identifier: GPL-2.0
/*
 * Merges the paths of one or two profiles into a tree. It grows from the root, the widest branches
 * first, so that a limit on its size loses only the narrowest, and those never take memory.
 */
#include "analysis/flame.h"

#include <math.h>

#include "analysis/flame_paths.h"
#include "base/alloc.h"

/* The paths that go on from a node to one frame. It may become a node. */
struct branch {
	uint32_t parent, frame;
	uint32_t first; /* of a list of paths */
	struct amount total[FLAME_SIDES];
};

typedef VEC(struct branch) branches;

struct builder {
	struct flame *flame;
	struct flame_paths paths;
	uint32_t *next; /* by path: the one after it in its list */
	uint32_t *newest; /* by frame: where its last branch was put in pending */
	branches pending;
	VEC(uint32_t) later; /* the nodes that were not the first child of their parent */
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

static uint32_t add_node(struct builder *builder, uint32_t parent, uint32_t frame)
{
	struct flame *flame = builder->flame;
	struct flame_node node = {
		.frame = frame, .parent = parent, .child = NO_INDEX, .sibling = NO_INDEX
	};

	if (parent != NO_INDEX) {
		node.depth = flame->nodes.items[parent].depth + 1;
		if (flame->nodes.items[parent].child == NO_INDEX)
			flame->nodes.items[parent].child = flame->nodes.count;
		else
			vec_push(&builder->later, flame->nodes.count);
	}
	return vec_push(&flame->nodes, node);
}

static void end_path(struct flame *flame, const struct flame_path *path, uint32_t node)
{
	if (path->side)
		return;
	flame->nodes.items[node].self += path->amount.samples;
	flame->ends[path->entry] = node;
}

static struct branch *branch_to(struct builder *builder, uint32_t parent, uint32_t frame)
{
	uint32_t *index = &builder->newest[frame];

	if (*index >= builder->pending.count || builder->pending.items[*index].parent != parent ||
	    builder->pending.items[*index].frame != frame)
		*index =
			vec_push(&builder->pending, (struct branch){ parent, frame, NO_INDEX, {} });
	return &builder->pending.items[*index];
}

/* Makes it a node, and deals its paths out to the branches from there. */
static void grow(struct builder *builder, struct branch branch)
{
	uint32_t node = add_node(builder, branch.parent, branch.frame);

	memcpy(builder->flame->nodes.items[node].total, branch.total, sizeof(branch.total));
	for (uint32_t i = branch.first, next; i != NO_INDEX; i = next) {
		struct flame_path *path = &builder->paths.all.items[i];
		struct branch *onward;

		next = builder->next[i];
		if (path->at == path->end) {
			end_path(builder->flame, path, node);
			continue;
		}
		onward = branch_to(builder, node, builder->paths.steps.items[path->at++]);
		amount_add(&onward->total[path->side], path->amount);
		builder->next[i] = onward->first;
		onward->first = i;
	}
}

static void grow_root(struct builder *builder)
{
	struct branch root = { NO_INDEX,
			       flame_paths_frame(&builder->paths, builder->flame, FRAME_GROUP, "",
						 "all"),
			       NO_INDEX,
			       {} };

	builder->next = xcalloc(builder->paths.all.count, sizeof(*builder->next));
	builder->newest = no_indices(builder->flame->frames.count);
	for (size_t i = 0; i < builder->paths.all.count; i++) {
		amount_add(&root.total[builder->paths.all.items[i].side],
			   builder->paths.all.items[i].amount);
		builder->next[i] = root.first;
		root.first = i;
	}
	grow(builder, root);
}

/* On the side where it is larger. */
static double share_of(const struct flame *flame, const struct branch *branch)
{
	return fmax(percent(branch->total[0].weight, flame->nodes.items[0].total[0].weight),
		    percent(branch->total[1].weight, flame->nodes.items[0].total[1].weight));
}

/* Leaves pending the branches below that percentage, or all the rest once there are so many nodes. */
static void grow_down_to(struct builder *builder, double least, size_t most)
{
	struct flame *flame = builder->flame;
	branches left = {};

	while (builder->pending.count) {
		struct branch branch = builder->pending.items[--builder->pending.count];
		bool all_idle =
			!branch.parent && flame->frames.items[branch.frame].kind == FRAME_IDLE;

		if (all_idle ||
		    (flame->nodes.count < most && (!least || share_of(flame, &branch) >= least)))
			grow(builder, branch);
		else
			vec_push(&left, branch);
	}
	vec_free(&builder->pending);
	builder->pending = left;
}

static void merge_pending(struct builder *builder)
{
	struct flame *flame = builder->flame;
	uint32_t frame = flame_paths_frame(&builder->paths, flame, FRAME_GROUP, "", "[merged]");
	uint32_t *merged = no_indices(flame->nodes.count);

	vec_for_each(branch, &builder->pending) {
		uint32_t *node = &merged[branch->parent];

		if (*node == NO_INDEX)
			*node = add_node(builder, branch->parent, frame);
		for (unsigned int side = 0; side < FLAME_SIDES; side++)
			amount_add(&flame->nodes.items[*node].total[side], branch->total[side]);
		for (uint32_t i = branch->first; i != NO_INDEX; i = builder->next[i])
			end_path(flame, &builder->paths.all.items[i], *node);
		flame->merged_branches++;
		flame->merged_percent = fmax(flame->merged_percent, share_of(flame, branch));
	}
	free(merged);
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

void flame_build(struct flame *flame, const struct flame_request *request)
{
	const struct series *first = request->sides[0]->series;
	uint32_t stacks = request->sides[1] || first->unit != UNIT_SAMPLES ? KPROF_RUN_STACKS :
									     RUN_KERNEL_STACKS;
	size_t most = request->most_nodes ?: SIZE_MAX;
	struct builder builder = { .flame = flame };

	*flame = (struct flame){ .stacks = flame_sides_have(request, stacks),
				 .ends = no_indices(first->count) };
	for (unsigned int side = 0; side < FLAME_SIDES && request->sides[side]; side++)
		flame_paths_add(&builder.paths, flame, request, side);
	grow_root(&builder);
	for (double least = builder.paths.steps.count < most ? 0 : 1; builder.pending.count;
	     least /= 2) {
		grow_down_to(&builder, least, most);
		if (flame->nodes.count >= most)
			break;
	}
	if (builder.pending.count)
		merge_pending(&builder);
	sort_children(&builder);
	flame_paths_free(&builder.paths);
	free(builder.next);
	free(builder.newest);
	vec_free(&builder.pending);
	vec_free(&builder.later);
}

void flame_free(struct flame *flame)
{
	vec_free(&flame->frames);
	vec_free(&flame->nodes);
	free(flame->ends);
	intern_free(&flame->strings);
}
