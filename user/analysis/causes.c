// SPDX-License-Identifier: GPL-2.0
/*
 * Each thing that changed beyond noise gets a row. What is left is pooled by owner and tried again,
 * and then by cause, since a change may be spread over many functions. The rest is the remainder.
 */
#include "analysis/causes.h"

#include <math.h>

#include "analysis/diff_stats.h"
#include "analysis/late.h"
#include "base/alloc.h"
#include "base/text.h"
#include "profile/stalls.h"

#define ERROR_CHANCE 0.05
#define ENTRY "entering and leaving them"

/* The kernel's stand-in for a handler that runs wholly in its thread, as most do on PREEMPT_RT. */
#define WAKES_THREAD "irq_default_primary_handler"

/* Code is on one side only if the other has less than this part of it. */
#define NEW_CODE_RATIO 0.02

/* Makes a cost so small a share that its binomial variance is that of a count. */
#define SHARE_SCALE 1000

/* Until it has a row, all code is CAUSE_SLOWER. */
#define NR_POOLED_CAUSES (CAUSE_SLOWER + 1)

enum level {
	BY_THING,
	BY_OWNER,
	BY_CAUSE,
	NR_LEVELS
};

struct judge {
	struct causes *causes;
	struct confidence alone, together;
	double scale, least_ns;
};

bool is_cost(const struct profile *profile, const struct sample *sample)
{
	return sample->context != KPROF_CONTEXT_IDLE &&
	       (sample->task == NO_INDEX ||
		!(profile->tasks.items[sample->task].flags & TASK_RECORDER) ||
		sample->context == KPROF_CONTEXT_HARDIRQ ||
		sample->context == KPROF_CONTEXT_SOFTIRQ);
}

/* It has a figure for each file so far. */
static struct cause_part *part_of(struct causes *causes, enum cause cause, const char *what,
				  const char *owner)
{
	struct cause_part new = { cause,
				  intern_string(&causes->strings, what),
				  intern_string(&causes->strings, owner),
				  {},
				  {},
				  false };
	const uintptr_t key[] = { cause, (uintptr_t) new.what, (uintptr_t) new.owner };
	uint32_t index = intern_bytes(&causes->keys, key, sizeof(key));
	struct cause_part *part;

	if (index == causes->parts.count)
		vec_push(&causes->parts, new);
	part = &causes->parts.items[index];
	while (part->ns.count < causes->files.count) {
		vec_push(&part->ns, 0);
		vec_push(&part->irqs, 0);
	}
	return part;
}

/* A line has another number and name with other CPUs, so it goes by its first handler, or else thread. */
struct lines {
	struct intern numbers;
	VEC(const char *) handlers;
};

static const char *handler_of(const struct lines *lines, uint32_t run, uint32_t irq)
{
	uint32_t index = intern_find(&lines->numbers, (uint32_t[]){ run, irq }, 2 * sizeof(irq));

	return index == NO_INDEX ? NULL : lines->handlers.items[index];
}

static const char *name_handler(struct causes *causes, const struct profile *profile,
				const struct irq_stat *irq)
{
	char *name = irq->handler == NO_INDEX ? xstrdup(irq->name) :
						location_label(profile, irq->handler);
	const char *kept = intern_string(&causes->strings, name);

	free(name);
	return kept;
}

/* Another file may list the handlers in another order, so first is by the alphabet. */
static void name_lines(struct causes *causes, struct lines *lines, const struct profile *profile,
		       enum kprof_irq_type type)
{
	size_t settled = lines->handlers.count;

	vec_for_each(irq, &profile->irqs) {
		const char *name = irq->type == type ? name_handler(causes, profile, irq) : NULL;
		uint32_t index;

		if (!name || !strcmp(name, WAKES_THREAD))
			continue;
		index = intern_bytes(&lines->numbers, (uint32_t[]){ irq->run, irq->irq },
				     2 * sizeof(irq->irq));
		if (index == lines->handlers.count)
			vec_push(&lines->handlers, name);
		else if (index >= settled && strcmp(name, lines->handlers.items[index]) < 0)
			lines->handlers.items[index] = name;
	}
}

static void count_interrupts(struct causes *causes, const struct lines *lines,
			     const struct profile *profile, double units)
{
	size_t file = causes->files.count - 1;

	vec_for_each(irq, &profile->irqs) {
		const char *line = handler_of(lines, irq->run, irq->irq), *name;

		if (irq->type != KPROF_IRQ_HARD || !line)
			continue;
		name = name_handler(causes, profile, irq);
		if (strcmp(name, line) && strcmp(name, WAKES_THREAD))
			continue;
		part_of(causes, CAUSE_INTERRUPTS, line, "")->irqs.items[file] += irq->count / units;
		part_of(causes, CAUSE_INTERRUPTS, ENTRY, "")->irqs.items[file] +=
			irq->count / units;
	}
}

static const char *text_of(struct labels *labels, enum key key, const struct sample *sample)
{
	return label_value(labels, key, label_sample(labels, key, sample)).text;
}

/* As IMAGE:FUNCTION outside the kernel proper. An offset would mean other code in another build. */
static char *name_code(struct labels *labels, const struct sample *sample)
{
	const char *image = text_of(labels, KEY_IMAGE, sample),
		   *symbol = text_of(labels, KEY_SYMBOL, sample);

	if (starts_with(symbol, "unknown"))
		return xasprintf("%s:unknown", image);
	return strcmp(image, "vmlinux") ? xasprintf("%s:%s", image, symbol) : xstrdup(symbol);
}

static struct cause_part *place_sample(struct causes *causes, struct overheads *overheads,
				       const struct lines *lines, const struct sample *sample)
{
	const char *handler = sample->context != KPROF_CONTEXT_SOFTIRQ && sample->irq ?
				      handler_of(lines, sample->run, sample->irq - 1) :
				      NULL;
	const char *late = late_name(overheads->labels->profile, sample);
	char *what;
	enum cause cause = overhead_of(overheads, sample, &what);
	struct cause_part *part;

	if (cause != CAUSE_SLOWER) {
		part = part_of(causes, cause, what, "");
	} else if (handler || (late && !strcmp(late, "[softirq_entry]"))) {
		part = part_of(causes, CAUSE_INTERRUPTS, handler ?: ENTRY, "");
	} else {
		what = name_code(overheads->labels, sample);
		part = part_of(causes, cause, what, text_of(overheads->labels, KEY_OWNER, sample));
	}
	free(what);
	return part;
}

void causes_add(struct causes *causes, enum side side, struct labels *labels, double units)
{
	const struct profile *profile = labels->profile;
	size_t file = vec_push(&causes->files, (struct cause_file){ side, 0 });
	struct overheads overheads = { .labels = labels };
	double all = 0, squares = 0;
	struct lines lines = {};

	name_lines(causes, &lines, profile, KPROF_IRQ_HARD);
	name_lines(causes, &lines, profile, KPROF_IRQ_THREAD);
	count_interrupts(causes, &lines, profile, units);
	vec_for_each(sample, &profile->samples) {
		double each = sample_periods(profile, sample) *
			      profile->runs.items[sample->run].period_ns;

		if (!is_cost(profile, sample))
			continue;
		place_sample(causes, &overheads, &lines, sample)->ns.items[file] +=
			sample->count * each / units;
		all += sample->count * each;
		squares += sample->count * each * each;
	}
	causes->files.items[file].sample_ns = (all ? (squares + stalls_variance(profile)) / all :
						     profile->runs.items[0].period_ns) /
					      units;
	overheads_free(&overheads);
	intern_free(&lines.numbers);
	vec_free(&lines.handlers);
}

/* Only the interrupts that some file lacks are extra. The cost of the others is that of code. */
static void split_interrupts(struct causes *causes)
{
	for (size_t i = 0, count = causes->parts.count; i < count; i++) {
		struct cause_part *part = &causes->parts.items[i], *code;
		double common = INFINITY;

		part = part_of(causes, part->cause, part->what, part->owner);
		if (part->cause != CAUSE_INTERRUPTS)
			continue;
		vec_for_each(irqs, &part->irqs)
			common = fmin(common, *irqs);
		code = part_of(causes, CAUSE_SLOWER,
			       strcmp(part->what, ENTRY) ? part->what :
							   "entering and leaving interrupts",
			       "irq");
		part = &causes->parts.items[i];
		for (size_t file = 0; file < causes->files.count; file++) {
			double ns = part->ns.items[file] *
				    (part->irqs.items[file] ? common / part->irqs.items[file] : 1);

			code->ns.items[file] += ns;
			part->ns.items[file] -= ns;
		}
	}
}

/* ns has a figure for each file. */
static struct estimate estimate(const struct judge *judge, const double *ns, enum side side)
{
	struct estimate out = {};
	double noise = 0;

	vec_for_each(file, &judge->causes->files) {
		double share = ns[file - judge->causes->files.items] / judge->scale;

		if (file->side != side)
			continue;
		out.files++;
		out.share += share;
		out.squares += share * share;
		noise += file->sample_ns / judge->scale;
	}
	out.squares = fmax(out.squares - out.share * out.share / out.files, 0);
	out.share /= out.files;
	out.samples = out.files * out.files / noise;
	return out;
}

static struct cause_row measure(const struct judge *judge, const double *ns)
{
	struct estimate a = estimate(judge, ns, SIDE_A), b = estimate(judge, ns, SIDE_B);
	struct cause_row row = { .ns = { a.share * judge->scale, b.share * judge->scale } };

	row.delta_ns = row.ns[SIDE_B] - row.ns[SIDE_A];
	row.ci95 = judge->scale * margin_of_error(&judge->alone, &a, &b);
	row.significant =
		fabs(row.delta_ns) >= judge->least_ns &&
		fabs(row.delta_ns) > judge->scale * margin_of_error(&judge->together, &a, &b);
	return row;
}

/* The parts that no row has taken, summed at that level. */
struct pools {
	struct intern keys;
	VEC(double) ns; /* by pool and then by file */
	VEC(const struct cause_part *) first;
};

static uint32_t pool_of(struct pools *pools, const struct cause_part *part, enum level level)
{
	const uintptr_t key[] = { level < NR_LEVELS ? part->cause : CAUSE_OTHER,
				  (uintptr_t)(level == BY_THING ? part->what :
					      level == BY_OWNER ? part->owner :
								  NULL) };

	return intern_bytes(&pools->keys, key, sizeof(key));
}

/* At NR_LEVELS, all are one pool. */
static struct pools fill_pools(const struct causes *causes, enum level level)
{
	size_t files = causes->files.count;
	struct pools pools = {};

	vec_for_each(part, &causes->parts) {
		uint32_t index = part->taken ? NO_INDEX : pool_of(&pools, part, level);

		if (index == pools.first.count)
			vec_push(&pools.first, part);
		while (pools.ns.count < pools.first.count * files)
			vec_push(&pools.ns, 0);
		for (size_t file = 0; !part->taken && file < files; file++)
			pools.ns.items[index * files + file] += part->ns.items[file];
	}
	while (pools.ns.count < files)
		vec_push(&pools.ns, 0);
	return pools;
}

static void free_pools(struct pools *pools)
{
	intern_free(&pools->keys);
	vec_free(&pools->ns);
	vec_free(&pools->first);
}

static bool has_row(const struct causes *causes, const struct cause_part *like, enum level level)
{
	vec_for_each(part, &causes->parts)
		if (part->taken && part->cause == like->cause &&
		    (level == BY_CAUSE || part->owner == like->owner))
			return true;
	return false;
}

static const char *name_pool(struct causes *causes, const struct cause_part *first,
			     enum level level)
{
	static const char *const wholes[] = { "locks", "IPIs", "scheduling", "interrupts", "code" };
	const char *kept;
	char *text;

	if (level == BY_THING)
		return first->what;
	text = xasprintf(has_row(causes, first, level) ? "the rest of %s%s" : "%s%s as a whole",
			 level == BY_CAUSE ? "the " : "",
			 level == BY_CAUSE ? wholes[first->cause] : first->owner);
	kept = intern_string(&causes->strings, text);
	free(text);
	return kept;
}

static enum cause change_of_code(const struct cause_row *row)
{
	if (fmin(row->ns[SIDE_A], row->ns[SIDE_B]) < NEW_CODE_RATIO * fabs(row->delta_ns))
		return row->delta_ns > 0 ? CAUSE_ADDED : CAUSE_REMOVED;
	return row->delta_ns > 0 ? CAUSE_SLOWER : CAUSE_FASTER;
}

static void take_level(struct judge *judge, enum level level)
{
	struct causes *causes = judge->causes;
	struct pools pools = fill_pools(causes, level);
	bool *taken = xcalloc(pools.first.count, sizeof(*taken));

	for (size_t i = 0; i < pools.first.count; i++) {
		struct cause_row row = measure(judge, pools.ns.items + i * causes->files.count);
		const struct cause_part *first = pools.first.items[i];

		taken[i] = row.significant && (level != BY_OWNER || *first->owner);
		if (!taken[i])
			continue;
		row.cause = first->cause == CAUSE_SLOWER ? change_of_code(&row) : first->cause;
		row.what = name_pool(causes, first, level);
		vec_push(&causes->rows, row);
	}
	vec_for_each(part, &causes->parts)
		part->taken = part->taken || taken[pool_of(&pools, part, level)];
	free(taken);
	free_pools(&pools);
}

static struct cause_row measure_rest(const struct judge *judge, const char *what)
{
	struct pools pools = fill_pools(judge->causes, NR_LEVELS);
	struct cause_row row = measure(judge, pools.ns.items);

	free_pools(&pools);
	row.cause = CAUSE_OTHER;
	row.what = what;
	return row;
}

static int compare_rows(const void *left, const void *right)
{
	const struct cause_row *a = left, *b = right;

	return COMPARE(fabs(b->delta_ns), fabs(a->delta_ns)) ?: strcmp(a->what, b->what);
}

void causes_judge(struct causes *causes)
{
	struct judge judge = { .causes = causes };
	struct pools all;

	split_interrupts(causes);
	all = fill_pools(causes, NR_LEVELS);
	for (size_t file = 0; file < causes->files.count; file++)
		judge.scale =
			fmax(judge.scale, SHARE_SCALE * (all.ns.items[file] +
							 causes->files.items[file].sample_ns));
	free_pools(&all);

	/* At each level, only so many pools can be large enough to raise an alarm. */
	confidence_init(&judge.alone, ERROR_CHANCE, causes->files.count);
	confidence_init(&judge.together, ERROR_CHANCE / (NR_LEVELS * 100 / LEAST_CAUSE_PERCENT),
			causes->files.count);
	causes->total = measure_rest(&judge, "");
	judge.least_ns = fmax(causes->total.ns[SIDE_A], causes->total.ns[SIDE_B]) *
			 LEAST_CAUSE_PERCENT / 100;
	causes->total = measure_rest(&judge, "");
	take_level(&judge, BY_THING);
	take_level(&judge, BY_OWNER);

	/*
	 * Once the sides are known to differ, only these few pools are on trial. And where rises and
	 * falls cancel, a small part of the cost is a large part of the change.
	 */
	if (causes->total.significant || causes->rows.count) {
		judge.least_ns = fabs(causes->total.delta_ns) * LEAST_CAUSE_PERCENT / 100;
		confidence_free(&judge.together);
		confidence_init(&judge.together, ERROR_CHANCE / NR_POOLED_CAUSES,
				causes->files.count);
	}
	take_level(&judge, BY_CAUSE);
	vec_sort(&causes->rows, compare_rows);
	vec_push(&causes->rows, measure_rest(&judge, "all that is left"));
	confidence_free(&judge.alone);
	confidence_free(&judge.together);
}

void causes_free(struct causes *causes)
{
	vec_for_each(part, &causes->parts) {
		vec_free(&part->ns);
		vec_free(&part->irqs);
	}
	vec_free(&causes->parts);
	vec_free(&causes->files);
	vec_free(&causes->rows);
	intern_free(&causes->strings);
	intern_free(&causes->keys);
}
