// SPDX-License-Identifier: GPL-2.0
/* Parses --by and --where, and selects and weighs samples. */
#include "analysis/query.h"

#include <fnmatch.h>
#include <string.h>

#include "analysis/waiter.h"
#include "base/alloc.h"

struct error *query_add_keys(struct query *query, const char *list)
{
	do {
		size_t length = strcspn(list, ",");
		enum key key;
		struct error *err = key_parse(&key, list, length);

		if (err)
			return err;
		if (key == KEY_STACK)
			return usage_error(
				"stack is only for --where; to see stacks, use --tree or kprof export");
		if (query_groups_by(query, key))
			return usage_error("--by has %s twice; give each key once", key_name(key));
		query->keys[query->nr_keys++] = key;
		list += length;
	} while (*list++);
	return NULL;
}

struct error *query_add_condition(struct query *query, const char *text)
{
	const char *equals = strchr(text, '=');
	struct condition condition = {};
	struct error *err;

	if (!equals)
		return usage_error(
			"--where cannot be '%s'; give KEY=GLOB or KEY!=GLOB, as in symbol='tcp_*'",
			text);
	condition.negated = equals > text && equals[-1] == '!';
	condition.glob = equals + 1;
	err = key_parse(&condition.key, text, equals - text - condition.negated);
	if (!err)
		vec_push(&query->conditions, condition);
	return err;
}

bool query_groups_by(const struct query *query, enum key key)
{
	for (size_t i = 0; i < query->nr_keys; i++)
		if (query->keys[i] == key)
			return true;
	return false;
}

bool query_filters_by(const struct query *query, enum key key)
{
	vec_for_each(condition, &query->conditions)
		if (condition->key == key)
			return true;
	return false;
}

bool query_uses(const struct query *query, enum key key)
{
	return query_groups_by(query, key) || query_filters_by(query, key);
}

void query_free(struct query *query)
{
	vec_free(&query->conditions);
}

static bool matches(const char *glob, const char *text, bool literal)
{
	return !strcmp(glob, text) || (!literal && !fnmatch(glob, text, 0));
}

/* A waker or a holder can be given without its number, and a lock by its address. */
static bool matches_otherwise(const struct condition *condition, const struct value *value)
{
	const char *slash = strrchr(value->text, '/');
	bool found;
	char *name;

	if (condition->key == KEY_LOCK)
		return *value->which && !strcmp(condition->glob, value->which);
	if ((condition->key != KEY_WAKER && condition->key != KEY_HOLDER) || !slash)
		return false;
	name = xasprintf("%.*s", (int)(slash - value->text), value->text);
	found = matches(condition->glob, name, false);
	free(name);
	return found;
}

/* A glob that spells out a value means that value, so [user] and operator[] need no escapes. */
static void mark_matches(bool *verdicts, const struct key_values *known,
			 const struct condition *condition)
{
	bool literal = false;

	if (strpbrk(condition->glob, "[\\"))
		vec_for_each(value, &known->values)
			literal |= !strcmp(value->text, condition->glob);
	for (size_t i = 0; i < known->values.count; i++) {
		const char *text = known->values.items[i].text;
		const char *colon = condition->key == KEY_STACK ? strchr(text, ':') : NULL;

		/* A module's function can be given without the module. Two colons are C++. */
		if (matches(condition->glob, text, literal) ||
		    matches_otherwise(condition, &known->values.items[i]) ||
		    (colon && colon[1] != ':' && matches(condition->glob, colon + 1, literal)))
			verdicts[i] = !condition->negated;
	}
}

bool *query_judge(const struct query *query, const struct labels *labels, enum key key)
{
	const struct key_values *known = &labels->keys[key];
	bool *verdicts = xcalloc(known->values.count, sizeof(*verdicts));
	bool any = false;

	vec_for_each(condition, &query->conditions) {
		if (condition->key != key || condition->negated)
			continue;
		mark_matches(verdicts, known, condition);
		any = true;
	}
	for (size_t i = 0; !any && i < known->values.count; i++)
		verdicts[i] = true;
	vec_for_each(condition, &query->conditions)
		if (condition->key == key && condition->negated)
			mark_matches(verdicts, known, condition);
	return verdicts;
}

static bool same_unit(const struct run *a, const struct run *b)
{
	if (a->period_ns || b->period_ns)
		return a->period_ns && b->period_ns;
	return a->event == b->event && a->raw_event == b->raw_event;
}

static void weigh_runs(struct selection *selection, const struct profile *profile,
		       enum series_unit unit)
{
	const struct run *runs = profile->runs.items;
	double *weights = xcalloc(profile->runs.count, sizeof(*weights));

	for (size_t i = 0; i < profile->runs.count && unit == UNIT_SAMPLES; i++) {
		weights[i] = runs[i].period_ns ?: runs[i].event_period ?: 1;
		selection->mixed |= !same_unit(&runs[0], &runs[i]);
		selection->weighted |= weights[i] != weights[0];
	}
	selection->weighted &= !selection->mixed;
	for (size_t i = 0; !selection->weighted && i < profile->runs.count; i++)
		weights[i] = 1;
	selection->weights = weights;
}

static void narrow(bool *chosen, struct labels *labels, const struct query *query, enum key key)
{
	uint32_t *values = xcalloc(labels->series->count, sizeof(*values));
	bool *verdicts;

	for (size_t i = 0; i < labels->series->count; i++)
		values[i] = label_sample(labels, key, &labels->series->items[i]);
	verdicts = query_judge(query, labels, key);
	for (size_t i = 0; i < labels->series->count; i++)
		chosen[i] &= verdicts[values[i]];
	free(verdicts);
	free(values);
}

/* Some frame must meet one of the = conditions, and every frame all of the != ones. */
static void narrow_by_stack(bool *chosen, struct labels *labels, const struct query *query)
{
	struct query negated = {};
	bool *wanted, *allowed;

	vec_for_each(sample, labels->series)
		for (uint32_t i = 0; !i || i < sample->depth; i++)
			label_frame(labels, KEY_STACK, sample, i);
	vec_for_each(condition, &query->conditions)
		if (condition->negated)
			vec_push(&negated.conditions, *condition);
	wanted = query_judge(query, labels, KEY_STACK);
	allowed = query_judge(&negated, labels, KEY_STACK);
	vec_for_each(sample, labels->series) {
		bool some = false, every = true;

		for (uint32_t i = 0; !i || i < sample->depth; i++) {
			uint32_t value = label_frame(labels, KEY_STACK, sample, i);

			some |= wanted[value];
			every &= allowed[value];
		}
		chosen[sample - labels->series->items] &= some && every;
	}
	free(allowed);
	free(wanted);
	query_free(&negated);
}

void selection_build(struct selection *selection, struct labels *labels, const struct query *query,
		     unsigned int keys)
{
	const struct profile *profile = labels->profile;
	bool *idle_tasks = query->busy ? find_idle_tasks(profile) : NULL;

	*selection = (struct selection){ .profile = profile,
					 .chosen = xcalloc(labels->series->count, sizeof(bool)) };
	weigh_runs(selection, profile, labels->series->unit);
	for (size_t i = 0; i < labels->series->count; i++)
		selection->chosen[i] = labels->series->items[i].count;
	for (enum key key = 0; key < NR_KEYS; key++) {
		if (!(keys & KEY_BIT(key)) || !query_filters_by(query, key))
			continue;
		if (key == KEY_STACK)
			narrow_by_stack(selection->chosen, labels, query);
		else
			narrow(selection->chosen, labels, query, key);
	}
	for (size_t i = 0; i < labels->series->count; i++) {
		struct amount amount = sample_amount(selection, &labels->series->items[i]);

		if (query->busy && is_idle_entry(idle_tasks, &labels->series->items[i]))
			selection->chosen[i] = false;
		else
			amount_add(&selection->all, amount);
		if (selection->chosen[i])
			amount_add(&selection->matched, amount);
	}
	free(idle_tasks);
	selection->whole = query->relative ? selection->matched.weight : selection->all.weight;
	if (profile->runs.count)
		selection->weight_ns =
			(labels->series->unit == UNIT_SAMPLES ? profile->runs.items[0].period_ns :
			 labels->series->unit == UNIT_MICROSECONDS ? 1000 :
								     1) /
			selection->weights[0];
}

void selection_free(struct selection *selection)
{
	free(selection->chosen);
	free(selection->weights);
}

uint64_t leave_out_idle_sleep(struct series *waits, struct labels *labels,
			      const struct query *query)
{
	bool *idle = find_idle_tasks(labels->profile), asks = false;
	struct selection selection;
	uint64_t left_out = 0;
	size_t kept = 0;

	vec_for_each(condition, &query->conditions)
		asks |= !condition->negated;
	labels->series = waits;
	selection_build(&selection, labels, query, ALL_KEYS);
	for (size_t i = 0; i < waits->count; i++) {
		if (is_idle_sleep(idle, &waits->items[i]) && !(asks && selection.chosen[i]))
			left_out += waits->items[i].count;
		else
			waits->items[kept++] = waits->items[i];
	}
	waits->count = kept ?: waits->count;
	selection_free(&selection);
	free(idle);
	return kept ? left_out : 0;
}
