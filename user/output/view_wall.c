// SPDX-License-Identifier: GPL-2.0
/* The ledger, and the chains of wakers, as tables. */
#include "output/view_wall.h"

#include "base/alloc.h"
#include "base/text.h"
#include "profile/lengths.h"

/* For people, the rows of one state that are each below this share become one. */
#define SMALL_PERCENT 0.5

static void add_row(struct table *table, const struct ledger *ledger, const struct account *account,
		    const char *state, const struct ledger_entry *entry, bool named)
{
	for (size_t i = 0; i < ledger->query->nr_keys; i++)
		table_add_text(table, named ? label_value(ledger->labels, ledger->query->keys[i],
							  account->values[i])
						      .text :
					      " ");
	table_add_number(table, entry->seconds);
	table_add_number(table, percent(entry->seconds, account->lifetime));
	table_add_text(table, state);
	table_add_text(table, entry->what);
	table_add_text(table, entry->wait);
	table_add_text(table, entry->function);
	table_add_text(table, entry->lock);
}

static void add_total(struct table *table, const struct ledger *ledger,
		      const struct account *account)
{
	char *threads = xstrdup("");

	if (account->processes > 1)
		append(&threads, "%zu processes", account->processes);
	if (account->processes < 2 || account->threads > account->processes)
		append(&threads, "%s%zu thread%s", *threads ? ", " : "", account->threads,
		       account->threads == 1 ? "" : "s");
	add_row(table, ledger, account, "lifetime",
		&(struct ledger_entry){ 0, threads, "", "", "", account->lifetime }, true);
	free(threads);
}

static void add_entries(struct table *table, const struct ledger *ledger,
			const struct account *account, bool for_people)
{
	const struct ledger_entry *entries = account->entries.items;

	for (size_t i = 0, end; i < account->entries.count; i = end) {
		struct ledger_entry sum = { entries[i].state, "", "", "", "", entries[i].seconds };
		bool small = for_people && percent(sum.seconds, account->lifetime) < SMALL_PERCENT;
		char what[CELL_TEXT_SIZE];

		for (end = i + 1;
		     small && end < account->entries.count && entries[end].state == sum.state;
		     end++)
			sum.seconds += entries[end].seconds;
		snprintf(what, sizeof(what), "[%zu small ones]", end - i);
		sum.what = what;
		add_row(table, ledger, account, ledger_state_name(sum.state),
			end - i > 1 ? &sum : &entries[i], !for_people);
	}
}

static bool has_locks(const struct ledger *ledger)
{
	vec_for_each(account, &ledger->accounts)
		vec_for_each(entry, &account->entries)
			if (*entry->lock)
				return true;
	return false;
}

void view_ledger(struct table *table, const struct ledger *ledger, size_t limit, bool for_people)
{
	const struct column columns[] = {
		{ "seconds", "SECONDS", COLUMN_NUMBER },
		{ "percent", "OF LIFE", COLUMN_PERCENT },
		{ "state", "STATE", COLUMN_TEXT },
		{ "what", "WHAT", COLUMN_TEXT },
		{ "wait", "WAIT", COLUMN_TEXT },
		{ "function", "FUNCTION", COLUMN_TEXT },
		{ "lock", has_locks(ledger) ? "LOCK" : NULL, COLUMN_TEXT },
	};

	for (size_t i = 0; i < ledger->query->nr_keys; i++) {
		enum key key = ledger->query->keys[i];

		table_add_columns(
			table, &(struct column){ key_name(key), key_heading(key), COLUMN_TEXT }, 1);
	}
	table_add_columns(table, columns, ARRAY_SIZE(columns));
	for (size_t i = 0; i < MIN(limit, ledger->accounts.count); i++) {
		const struct account *account = &ledger->accounts.items[i];

		if (for_people)
			add_total(table, ledger, account);
		add_entries(table, ledger, account, for_people);
	}
}

char *ledger_summary(const struct ledger *ledger)
{
	return xasprintf(
		"times are thread-seconds: two threads that live through these %.2f s add up to %.2f; "
		"the CPUs were idle for %.2f of %.2f CPU-seconds (%.1f%%)",
		ledger->seconds, 2 * ledger->seconds, ledger->idle_seconds, ledger->cpu_seconds,
		percent(ledger->idle_seconds, ledger->cpu_seconds));
}

void view_chains(struct table *table, const struct chains *chains, bool has_hosts)
{
	const struct column columns[] = {
		{ "host", has_hosts ? "HOST" : NULL, COLUMN_TEXT },
		{ "blocked_ns", "BLOCKED", COLUMN_NANOSECONDS },
		{ "percent", "SHARE", COLUMN_PERCENT },
		{ "count", "COUNT", COLUMN_COUNT },
		{ "p99_ns", "P99", COLUMN_NANOSECONDS },
		{ "max_ns", "MAX", COLUMN_NANOSECONDS },
		{ "waker", NULL, COLUMN_TEXT },
		{ "thread", NULL, COLUMN_TEXT },
		{ "depth", NULL, COLUMN_COUNT },
		{ "chain", "WAKER -> THREAD -> THOSE THAT IT WAKES", COLUMN_TEXT },
	};

	table_add_columns(table, columns, ARRAY_SIZE(columns));
	vec_for_each(step, &chains->steps) {
		const struct wake_edge *edge = step->edge;
		char *chain = xstrdup(edge->waker);

		for (uint32_t i = step - chains->steps.items; i != NO_INDEX;
		     i = chains->steps.items[i].next)
			append(&chain, " -> %s", chains->steps.items[i].edge->thread);
		table_add_text(table, edge->host);
		table_add_count(table, edge->ns);
		table_add_number(table, edge->percent);
		table_add_count(table, edge->lengths.count);
		table_add_count(table, lengths_p99_ns(&edge->lengths));
		table_add_count(table, edge->lengths.max_ns);
		table_add_text(table, edge->waker);
		table_add_text(table, edge->thread);
		table_add_count(table, step->depth);
		table_add_text(table, chain);
		free(chain);
	}
}
