// SPDX-License-Identifier: GPL-2.0
/*
 * A chain joins totals: each step is what a thread waited for in all, and need not be what it was
 * waiting for while the next one was. It ends at an IRQ or a timer, or where it would come round.
 */
#include "analysis/chains.h"

#include "base/alloc.h"
#include "profile/lengths.h"

#define MOST_STEPS 12

/* A branch ends where the product of its shares falls below this. */
#define LEAST_SHARE 0.05

struct sleeper {
	uint32_t first, count; /* of its edges */
	uint64_t ns, woken_ns;
	bool chosen;
};

struct graph {
	struct chains *chains;
	struct intern threads, pairs;
	VEC(struct sleeper) sleepers; /* by thread */
};

static const char *text_of(struct labels *labels, enum key key, const struct sample *wait)
{
	uint32_t value = label_sample(labels, key, wait);

	return label_value(labels, key, value).text;
}

static void add_wait(struct graph *graph, struct labels *labels, const struct sample *wait,
		     bool chosen)
{
	const char *key[] = { text_of(labels, KEY_HOST, wait), text_of(labels, KEY_THREAD, wait),
			      text_of(labels, KEY_WAKER, wait) };
	uint32_t thread = intern_bytes(&graph->threads, key, 2 * sizeof(*key));
	uint32_t index = intern_bytes(&graph->pairs, key, sizeof(key));
	struct chains *chains = graph->chains;
	struct sleeper *sleeper;

	if (thread == graph->sleepers.count)
		vec_push(&graph->sleepers, (struct sleeper){});
	if (index == chains->edges.count)
		vec_push(&chains->edges,
			 (struct wake_edge){ .host = key[0], .thread = key[1], .waker = key[2] });
	sleeper = &graph->sleepers.items[thread];
	sleeper->ns += wait->count;
	sleeper->woken_ns += *key[2] ? wait->count : 0;
	sleeper->chosen |= chosen;
	chains->edges.items[index].ns += wait->count;
	lengths_add(&chains->edges.items[index].lengths, lengths_of(labels->profile, wait));
}

static struct sleeper *find_sleeper(const struct graph *graph, const char *host, const char *thread)
{
	uint32_t index =
		intern_find(&graph->threads, (const char *[]){ host, thread }, 2 * sizeof(host));

	return index == NO_INDEX ? NULL : &graph->sleepers.items[index];
}

static int compare_edges(const void *left, const void *right)
{
	const struct wake_edge *a = left, *b = right;

	return strcmp(a->host, b->host)		    ?:
		       strcmp(a->thread, b->thread) ?:
		       COMPARE(b->ns, a->ns)	    ?:
						      strcmp(a->waker, b->waker);
}

static void sort_edges(struct graph *graph)
{
	vec_sort(&graph->chains->edges, compare_edges);
	vec_for_each(edge, &graph->chains->edges) {
		struct sleeper *sleeper = find_sleeper(graph, edge->host, edge->thread);

		if (!sleeper->count++)
			sleeper->first = edge - graph->chains->edges.items;
		edge->percent = percent(edge->ns, sleeper->ns);
	}
}

static bool is_on_chain(const struct chains *chains, uint32_t step, const char *thread)
{
	for (; step != NO_INDEX; step = chains->steps.items[step].next)
		if (chains->steps.items[step].edge->thread == thread)
			return true;
	return false;
}

static void follow(struct graph *graph, const struct sleeper *sleeper, uint32_t next,
		   unsigned int depth, double share)
{
	struct chains *chains = graph->chains;

	for (uint32_t i = 0; i < sleeper->count && depth < MOST_STEPS; i++) {
		const struct wake_edge *edge = &chains->edges.items[sleeper->first + i];
		const struct sleeper *waker = find_sleeper(graph, edge->host, edge->waker);
		double its_share = share * edge->ns / MAX(sleeper->woken_ns, 1);
		uint32_t step;

		if (!*edge->waker || its_share < LEAST_SHARE)
			continue;
		step = vec_push(&chains->steps, (struct wake_step){ edge, next, depth });
		if (waker && !is_on_chain(chains, step, edge->waker))
			follow(graph, waker, step, depth + 1, its_share);
	}
}

static int longest_first(const void *left, const void *right)
{
	const struct sleeper *a = *(const struct sleeper *const *)left;
	const struct sleeper *b = *(const struct sleeper *const *)right;

	return COMPARE(b->woken_ns, a->woken_ns) ?: COMPARE(a->first, b->first);
}

void chains_build(struct chains *chains, struct labels *labels, const struct query *query,
		  bool kernel_threads, size_t limit)
{
	const struct profile *profile = labels->profile;
	uint32_t hidden = kernel_threads ? 0 : KPROF_TASK_KERNEL;
	VEC(const struct sleeper *) roots = {};
	struct graph graph = { .chains = chains };
	struct selection selection;

	*chains = (struct chains){};
	hidden |= query->conditions.count ? 0 : TASK_RECORDER;
	labels->series = &profile->waits;
	selection_build(&selection, labels, query, ALL_KEYS);
	vec_for_each(wait, &profile->waits)
		if (wait->wait > WAIT_RUNNABLE)
			add_wait(&graph, labels, wait,
				 selection.chosen[wait - profile->waits.items] &&
					 !(profile->tasks.items[wait->task].flags & hidden));
	sort_edges(&graph);
	vec_for_each(sleeper, &graph.sleepers)
		if (sleeper->chosen && sleeper->woken_ns)
			vec_push(&roots, sleeper);
	vec_sort(&roots, longest_first);
	for (size_t i = 0; i < MIN(limit, roots.count); i++)
		follow(&graph, roots.items[i], NO_INDEX, 0, 1);

	selection_free(&selection);
	vec_free(&roots);
	vec_free(&graph.sleepers);
	intern_free(&graph.threads);
	intern_free(&graph.pairs);
}

void chains_free(struct chains *chains)
{
	vec_for_each(edge, &chains->edges)
		vec_free(&edge->lengths.buckets);
	vec_free(&chains->edges);
	vec_free(&chains->steps);
}
