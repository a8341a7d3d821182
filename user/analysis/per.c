// SPDX-License-Identifier: GPL-2.0
/* Counts a unit from the recording's counters, or from its timings of handlers. */
#include "analysis/per.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdio.h>

#include "base/alloc.h"
#include "base/text.h"

#define MOST_LISTED 12

/* A unit that comes less often says little about a load. */
#define LEAST_A_SECOND 100

static const struct {
	const char *word, *noun;
	bool named;
} types[] = {
	[COUNTER_PACKETS] = { "packets", "packet", true },
	[COUNTER_BYTES] = { "bytes", "byte", true },
	[COUNTER_IOS] = { "ios", "I/O", true },
	[COUNTER_SWITCHES] = { "switches", "switch", false },
	[COUNTER_SYSCALLS] = { "syscalls", "system call", false },
	[PER_IRQS] = { "irqs", "interrupt", true },
	[PER_OPERATIONS] = { "operations", "operation", false },
	[PER_SECONDS] = { "seconds", "second", false },
};

/* Returns where it ends, or NULL. */
static const char *read_operations(const char *text, double *count)
{
	char *end;

	*count = strtod(text, &end);
	return isdigit((unsigned char)*text) && *count >= 1e-3 && *count <= 1e18 ? end : NULL;
}

struct error *per_parse(struct per *per, const char *text, bool sides)
{
	size_t length = strcspn(text, ":");
	const char *end;

	*per = (struct per){ .name = text + length + !!text[length] };
	for (per->type = 0; per->type < PER_OPERATIONS; per->type++)
		if (strlen(types[per->type].word) == length &&
		    !memcmp(types[per->type].word, text, length) &&
		    (types[per->type].named ? *per->name : !text[length]))
			return NULL;
	end = read_operations(text, &per->operations[SIDE_A]);
	per->operations[SIDE_B] = per->operations[SIDE_A];
	if (end && *end == ',' && sides)
		end = read_operations(end + 1, &per->operations[SIDE_B]);
	if (end && !*end)
		return NULL;
	return usage_error(
		"--per cannot be '%s'; give packets:DEV, bytes:DEV, ios:DEV, irqs:NAME, syscalls, switches, or a number of operations%s",
		text, sides ? ", as N or NA,NB" : "");
}

const char *per_noun(const struct per *per)
{
	return types[per->type].noun;
}

char *per_text(const struct per *per)
{
	return xasprintf("%s%s%s", types[per->type].word, *per->name ? ":" : "", per->name);
}

double profile_seconds(const struct profile *profile)
{
	double ns = 0;

	vec_for_each(run, &profile->runs)
		ns += run->duration_ns;
	return ns / 1e9;
}

static bool is_called(const char *glob, const char *name)
{
	return !strcmp(glob, name) || !fnmatch(glob, name, 0);
}

static double count_of(const struct per *per, const struct profile *profile, enum side side)
{
	double count = 0;

	if (per->type >= PER_OPERATIONS)
		return per->type == PER_SECONDS ? profile_seconds(profile) : per->operations[side];
	vec_for_each(counter, &profile->counters)
		if (counter->type == per->type && is_called(per->name, counter->device))
			count += counter->count;
	vec_for_each(irq, &profile->irqs) {
		char number[16];

		snprintf(number, sizeof(number), "%u", irq->irq);
		if (per->type == PER_IRQS && irq->type == KPROF_IRQ_HARD &&
		    (is_called(per->name, irq->name) || !strcmp(per->name, number)))
			count += irq->count;
	}
	return count;
}

typedef VEC(struct per) per_list;

/* Each once, in the profile's order. */
static per_list units_of(const struct profile *profile)
{
	struct intern seen = {};
	per_list all = {};

	vec_for_each(counter, &profile->counters)
		if (counter->count &&
		    intern_bytes(&seen, (uintptr_t[]){ counter->type, (uintptr_t)counter->device },
				 2 * sizeof(uintptr_t)) == all.count)
			vec_push(&all,
				 (struct per){ .type = counter->type, .name = counter->device });
	vec_for_each(irq, &profile->irqs)
		if (irq->type == KPROF_IRQ_HARD && *irq->name &&
		    intern_bytes(&seen, (uintptr_t[]){ PER_IRQS, (uintptr_t)irq->name },
				 2 * sizeof(uintptr_t)) == all.count)
			vec_push(&all, (struct per){ .type = PER_IRQS, .name = irq->name });
	intern_free(&seen);
	return all;
}

static struct error *had_none(const struct per *per, const struct profile *profile)
{
	per_list all = units_of(profile);
	char *wanted = per_text(per), *list = NULL;
	struct error *err;

	for (size_t listed = 0, pass = 0; pass < 2; pass++) {
		vec_for_each(each, &all) {
			char *text = per_text(each);

			if ((each->type != per->type) == pass && listed++ < MOST_LISTED)
				append(&list, "%s, ", text);
			free(text);
		}
	}
	err = error_new("%s counted no %s; give --per one of %s%sa number of operations",
			profile->origin, wanted, list ?: "", list ? "or " : "these: ");
	vec_free(&all);
	free(wanted);
	free(list);
	return err;
}

struct error *per_count(const struct per *per, const struct profile *profile, enum side side,
			double *count)
{
	const char *part = profile->runs.count > 1 ? "a run in " : "";

	vec_for_each(run, &profile->runs) {
		if (per->type < NR_COUNTER_TYPES && !run_has_counters(run))
			return error_new(
				"%s%s has no counters; record it with this kprof, or give --per a number of operations",
				part, profile->origin);
		if (per->type == COUNTER_SYSCALLS && !(run->flags & KPROF_RUN_SYSCALLS))
			return error_new(
				"%s%s has no count of system calls, since counting slows each one; use kprof record --syscalls",
				part, profile->origin);
	}
	*count = count_of(per, profile, side);
	return *count ? NULL : had_none(per, profile);
}

/* In the profile that has fewest. */
static double rate_of(const struct per *per, const struct profile *const *profiles, size_t count)
{
	double least = 0;

	for (size_t i = 0; i < count; i++) {
		double seconds = profile_seconds(profiles[i]), units = 0;

		error_free(per_count(per, profiles[i], SIDE_A, &units));
		units = seconds ? units / seconds : 0;
		least = i ? MIN(least, units) : units;
	}
	return least;
}

/* A device's work comes first: switches and interrupts are more often what is to be explained. */
struct per per_choose(const struct profile *const *profiles, size_t count)
{
	static const int ranks[] = { [COUNTER_PACKETS] = 3,
				     [COUNTER_IOS] = 3,
				     [COUNTER_SYSCALLS] = 2,
				     [COUNTER_SWITCHES] = 1,
				     [PER_SECONDS] = 0 };
	struct per best = { .type = PER_SECONDS, .name = "" };
	per_list all = units_of(profiles[0]);
	double best_rate = 0;

	vec_for_each(each, &all) {
		double rate = ranks[each->type] ? rate_of(each, profiles, count) : 0;

		if (rate >= LEAST_A_SECOND && (COMPARE(ranks[each->type], ranks[best.type]) ?:
						       COMPARE(rate, best_rate)) > 0) {
			best = *each;
			best_rate = rate;
		}
	}
	vec_free(&all);
	return best;
}
