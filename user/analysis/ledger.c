// SPDX-License-Identifier: GPL-2.0
/*
 * Time off the CPU is measured. So is the total on it, and samples say what that went on,
 * at one period each. What they leave over or overshoot is the remainder: it is never spread.
 * Until an account is closed its times are whole nanoseconds, whose sum is the same in any order.
 */
#include "analysis/ledger.h"

#include <string.h>

#include "analysis/waiter.h"
#include "base/alloc.h"
#include "base/clock.h"

struct bookkeeper {
	struct ledger *ledger;
	struct labels *labels;
	bool kernel_threads;
	bool *verdicts[NR_KEYS]; /* on each value of the keys that have conditions */
	struct intern accounts, entries, processes, threads;
	VEC(uint32_t) places; /* of each of the entries, in its account */
	uint32_t *
		account_of; /* 1 + that of each task, NO_INDEX if it is left out, 0 if not yet known */
};

const char *ledger_state_name(enum ledger_state state)
{
	static const char *const names[] = { "user",	  "syscall",	 "kernel",
					     "fault",	  "interrupted", "runnable",
					     "throttled", "blocked",	 "unexplained" };

	return names[state];
}

static const char *label(struct bookkeeper *keeper, enum key key, const struct sample *sample)
{
	uint32_t value = label_sample(keeper->labels, key, sample);

	return label_value(keeper->labels, key, value).text;
}

static bool is_kernel_thread(const struct bookkeeper *keeper, const struct sample *sample)
{
	return keeper->labels->profile->tasks.items[sample->task].flags & KPROF_TASK_KERNEL;
}

static bool is_new(struct intern *seen, uint32_t account, uint32_t run, uint32_t number)
{
	size_t known = seen->keys.count;

	return intern_bytes(seen, (uint32_t[]){ account, run, number }, 3 * sizeof(run)) == known;
}

static uint32_t open_account(struct bookkeeper *keeper, const struct sample *sample)
{
	const struct task *task = &keeper->labels->profile->tasks.items[sample->task];
	const struct query *query = keeper->ledger->query;
	struct account account = {};
	uint32_t index;

	for (size_t i = 0; i < query->nr_keys; i++)
		account.values[i] = label_sample(keeper->labels, query->keys[i], sample);
	index = intern_bytes(&keeper->accounts, account.values, sizeof(account.values));
	if (index == keeper->ledger->accounts.count)
		vec_push(&keeper->ledger->accounts, account);
	keeper->ledger->accounts.items[index].processes +=
		is_new(&keeper->processes, index, task->run, task->pid);
	keeper->ledger->accounts.items[index].threads +=
		is_new(&keeper->threads, index, task->run, task->tid);
	return index;
}

static bool is_wanted(struct bookkeeper *keeper, const struct sample *sample)
{
	const struct task *task = &keeper->labels->profile->tasks.items[sample->task];

	if (is_kernel_thread(keeper, sample) &&
	    (!keeper->kernel_threads || !(task->tid || task->flags & TASK_JOINED)))
		return false;
	for (enum key key = 0; key < NR_KEYS; key++)
		if (keeper->verdicts[key] &&
		    !keeper->verdicts[key][label_sample(keeper->labels, key, sample)])
			return false;
	return true;
}

static struct account *account_of(struct bookkeeper *keeper, const struct sample *sample)
{
	uint32_t *known = sample->task == NO_INDEX ? NULL : &keeper->account_of[sample->task];

	if (known && !*known)
		*known = is_wanted(keeper, sample) ? open_account(keeper, sample) + 1 : NO_INDEX;
	return known && *known != NO_INDEX ? &keeper->ledger->accounts.items[*known - 1] : NULL;
}

static void book(struct bookkeeper *keeper, struct account *account, struct ledger_entry entry)
{
	struct intern *strings = &keeper->labels->strings;
	uintptr_t key[6] = { account - keeper->ledger->accounts.items, entry.state };
	uint32_t index;

	key[2] = (uintptr_t)(entry.what = intern_string(strings, entry.what ?: ""));
	key[3] = (uintptr_t)(entry.wait = intern_string(strings, entry.wait ?: ""));
	key[4] = (uintptr_t)(entry.function = intern_string(strings, entry.function ?: ""));
	key[5] = (uintptr_t)(entry.lock = intern_string(strings, entry.lock ?: ""));
	index = intern_bytes(&keeper->entries, key, sizeof(key));
	if (index < keeper->places.count) {
		account->entries.items[keeper->places.items[index]].seconds += entry.seconds;
		return;
	}
	vec_push(&keeper->places, account->entries.count);
	vec_push(&account->entries, entry);
}

/* Outside a system call a thread is in the kernel for a fault, or on its way back from an interrupt. */
static struct ledger_entry explain_sample(struct bookkeeper *keeper, const struct sample *sample)
{
	const char *text;

	if (sample->context == KPROF_CONTEXT_USER)
		return (struct ledger_entry){ LEDGER_USER,
					      .what = label(keeper, KEY_IMAGE, sample) };
	if (sample->context != KPROF_CONTEXT_KERNEL) {
		text = label(keeper, KEY_IRQ, sample);
		return (struct ledger_entry){ LEDGER_INTERRUPTED,
					      .what = *text ? text :
							      context_name(sample->context) };
	}
	if (is_kernel_thread(keeper, sample))
		return (struct ledger_entry){ LEDGER_KERNEL,
					      .what = sample->work ?
							      label(keeper, KEY_WORK, sample) :
							      "[kernel thread]" };
	if (*sample->syscall)
		return (struct ledger_entry){ LEDGER_SYSCALL, .what = sample->syscall };
	text = label(keeper, KEY_SUBSYSTEM, sample);
	if (!strcmp(text, "sched") || !strcmp(text, "irq") || !strcmp(text, "syscall"))
		return (struct ledger_entry){ LEDGER_INTERRUPTED, .what = "[return to user mode]" };
	return (struct ledger_entry){ .state = LEDGER_FAULT };
}

static void add_sample(struct bookkeeper *keeper, const struct sample *sample)
{
	double ns =
		(double)sample->count * keeper->labels->profile->runs.items[sample->run].period_ns;
	struct account *account = account_of(keeper, sample);
	struct ledger_entry entry;

	if (sample->context == KPROF_CONTEXT_IDLE)
		keeper->ledger->idle_seconds += ns;
	if (!account)
		return;
	entry = explain_sample(keeper, sample);
	entry.seconds = ns;
	book(keeper, account, entry);
}

static void add_wait(struct bookkeeper *keeper, const struct sample *wait)
{
	struct ledger_entry entry = { .seconds = wait->count };
	struct account *account = account_of(keeper, wait);

	if (!account)
		return;
	if (wait->wait != WAIT_STALLED)
		account->lifetime += entry.seconds;
	if (wait->wait == WAIT_RUNNING || wait->wait == WAIT_RUNNABLE)
		account->active += entry.seconds;

	if (wait->wait == WAIT_RUNNING)
		return;
	if (wait->wait == WAIT_STALLED) {
		entry.state = LEDGER_INTERRUPTED;
		entry.what = "[stalled]";
	} else if (wait->wait == WAIT_RUNNABLE) {
		entry.state = wait->flags & SAMPLE_THROTTLED ? LEDGER_THROTTLED : LEDGER_RUNNABLE;
	} else {
		struct sample waiter = trim_to_waiter(keeper->labels->profile, wait);

		entry.state = LEDGER_BLOCKED;
		entry.what = wait->syscall;
		entry.wait = wait_name(&wait->attributes);
		entry.function = wait->depth ? label(keeper, KEY_SITE, &waiter) : "";
		entry.lock = label(keeper, KEY_CLASS, &waiter);
	}
	book(keeper, account, entry);
}

static int compare_entries(const void *left, const void *right)
{
	const struct ledger_entry *a = left, *b = right;
	int order = COMPARE(a->state, b->state) ?: COMPARE(b->seconds, a->seconds);

	order = order ?: strcmp(a->what, b->what);
	order = order ?: strcmp(a->function, b->function);
	order = order ?: strcmp(a->wait, b->wait);
	return order ?: strcmp(a->lock, b->lock);
}

static int compare_accounts(const void *left, const void *right, void *context)
{
	const struct ledger *ledger = context;
	const struct query *query = ledger->query;
	const struct account *a = left, *b = right;
	int order = COMPARE(b->active, a->active) ?: COMPARE(b->lifetime, a->lifetime);

	for (size_t i = 0; !order && i < query->nr_keys; i++)
		order = strverscmp(label_value(ledger->labels, query->keys[i], a->values[i]).text,
				   label_value(ledger->labels, query->keys[i], b->values[i]).text);
	for (size_t i = 0; !order && i < query->nr_keys; i++)
		order = COMPARE(a->values[i], b->values[i]);
	return order;
}

static void close_account(struct bookkeeper *keeper, struct account *account)
{
	double remainder = account->lifetime;

	vec_for_each(entry, &account->entries)
		remainder -= entry->seconds;
	book(keeper, account, (struct ledger_entry){ LEDGER_UNEXPLAINED, .seconds = remainder });
	vec_sort(&account->entries, compare_entries);
	vec_for_each(entry, &account->entries)
		entry->seconds /= NS_PER_SECOND;
	account->lifetime /= NS_PER_SECOND;
	account->active /= NS_PER_SECOND;
}

static void close_ledger(struct bookkeeper *keeper)
{
	struct ledger *ledger = keeper->ledger;

	vec_for_each(account, &ledger->accounts)
		close_account(keeper, account);
	if (ledger->accounts.count)
		qsort_r(ledger->accounts.items, ledger->accounts.count, sizeof(struct account),
			compare_accounts, ledger);
	ledger->seconds /= NS_PER_SECOND;
	ledger->cpu_seconds /= NS_PER_SECOND;
	ledger->idle_seconds /= NS_PER_SECOND;
}

/* A key knows only the values that it has been asked for, so ask for all of them first. */
static bool *judge(struct labels *labels, const struct query *query, enum key key)
{
	vec_for_each(sample, &labels->profile->samples)
		label_sample(labels, key, sample);
	vec_for_each(wait, &labels->profile->waits)
		label_sample(labels, key, wait);
	return query_judge(query, labels, key);
}

void ledger_build(struct ledger *ledger, struct labels *labels, const struct query *query,
		  bool kernel_threads)
{
	const struct profile *profile = labels->profile;
	struct bookkeeper keeper = { .ledger = ledger,
				     .labels = labels,
				     .kernel_threads = kernel_threads };

	*ledger = (struct ledger){ .labels = labels, .query = query };
	keeper.account_of = xcalloc(profile->tasks.count, sizeof(*keeper.account_of));
	for (enum key key = 0; key < NR_KEYS; key++)
		if (query_filters_by(query, key))
			keeper.verdicts[key] = judge(labels, query, key);
	vec_for_each(run, &profile->runs) {
		ledger->seconds += run->duration_ns;
		vec_for_each(cpu, &run->cpus)
			ledger->cpu_seconds += cpu->active_ns;
	}
	vec_for_each(sample, &profile->samples)
		add_sample(&keeper, sample);
	vec_for_each(wait, &profile->waits)
		add_wait(&keeper, wait);
	close_ledger(&keeper);

	for (enum key key = 0; key < NR_KEYS; key++)
		free(keeper.verdicts[key]);
	free(keeper.account_of);
	vec_free(&keeper.places);
	intern_free(&keeper.accounts);
	intern_free(&keeper.entries);
	intern_free(&keeper.processes);
	intern_free(&keeper.threads);
}

void ledger_free(struct ledger *ledger)
{
	vec_for_each(account, &ledger->accounts)
		vec_free(&account->entries);
	vec_free(&ledger->accounts);
}

bool profile_has_waits(const struct profile *profile)
{
	return profile_all_have(profile, KPROF_RUN_WALL);
}
