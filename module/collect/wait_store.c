// SPDX-License-Identifier: GPL-2.0
#include "collect/wait_store.h"
#include "lock.h"
#include "table/ids.h"

/* In the store. With ids it is just the first word, and that is the key's number. */
struct stored_key {
	u64 id; /* of the task; with ids, of the whole key, and the site is left out */
	struct site site; /* with location numbers for its kernel addresses */
};

/* With ids, it sets *id to the key's number. */
static struct wait_value *stored_value(struct store *store, const struct task_site *from,
				       const char *cgroup, u64 *id)
{
	static struct stored_key key;
	size_t bytes = sizeof(key.id);

	assert_locked();
	if (store->mode == STORE_IDS) {
		*id = key.id = task_site_id(store, from, cgroup);
	} else {
		key.id = task_id(store, &from->task, cgroup);
		bytes += site_bytes(&from->site);
		memcpy(&key.site, &from->site, site_bytes(&from->site));
		if (!number_locations(store, &key.site))
			return NULL;
	}
	return key.id ? store_get(store, STORE_COLLECTED + COLLECT_WAITS, &key, bytes,
				  sizeof(struct wait_value)) :
			NULL;
}

static void store_or_drop(struct store *store, struct tally *tally, const struct task_site *key,
			  const char *cgroup, struct wait_value *from)
{
	struct wait_value *to = stored_value(store, key, cgroup, &from->stored.key);

	if (to) {
		counts_add(&to->common, &from->common);
		to->running_ns += from->running_ns;
		to->stalled_ns += from->stalled_ns;
		to->runnable_ns += from->runnable_ns;
		to->blocked_ns += from->blocked_ns;
		to->throttled_ns += from->throttled_ns;
		to->earlier_runnable_ns += from->earlier_runnable_ns;
		to->earlier_blocked_ns += from->earlier_blocked_ns;
	} else {
		from->stored.key = 0;
		tally->waits_dropped += from->common.count ?: 1;
	}
	cond_resched();
}

static void output_times(struct output *out, u32 key, const struct wait_value *value)
{
	struct kprof_times_record record = {
		.key = key,
		.count = value->common.count,
		.first_ns = value->common.first_ns,
		.last_ns = value->common.last_ns,
		.running_ns = value->running_ns,
		.stalled_ns = value->stalled_ns,
		.runnable_ns = value->runnable_ns,
		.blocked_ns = value->blocked_ns,
		.throttled_ns = value->throttled_ns,
		.earlier_runnable_ns = value->earlier_runnable_ns,
		.earlier_blocked_ns = value->earlier_blocked_ns,
	};

	output_record(out, KPROF_RECORD_TIMES, &record, sizeof(record), NULL, 0);
}

static void output_wait(struct output *out, const struct stored_key *key,
			const struct wait_value *value)
{
	struct kprof_wait_record record = {
		site_record(&key->site, key->id, &value->common),
		value->running_ns,
		value->stalled_ns,
		value->runnable_ns,
		value->blocked_ns,
		value->throttled_ns,
	};

	output_record(out, KPROF_RECORD_WAIT, &record, sizeof(record), key->site.frames,
		      head_depth(key->site.head) * sizeof(u64));
}

void waits_output(struct output *out, struct histogram_entry *entry)
{
	if (entry->key_words == 1)
		output_times(out, entry->key[0], histogram_value(entry));
	else
		output_wait(out, (void *)entry->key, histogram_value(entry));
}

void waits_flush(struct store *store, unsigned int cpu, struct bank *bank)
{
	struct bank_part *part = &bank->parts[COLLECT_WAITS];
	struct histogram_entry *entry;

	histogram_for_each(&part->table, entry) {
		const struct task_site *key = (void *)entry->key;
		struct wait_value *value = histogram_value(entry);

		store_or_drop(store, &bank->tally, key, paths_find(part->paths, key->task.cgroup),
			      value);
		if (value->wakeups.count &&
		    !(value->stored.key &&
		      latency_store_wakeups(store, cpu, value->stored.key, &value->wakeups)))
			bank->tally.latencies_dropped += value->wakeups.count;
	}
	bank->tally.waits_dropped += lengths_flush(store, part, 0);
}

void waits_store_unfinished(struct store *store, struct tally *tally, struct unfinished *wait)
{
	enum kprof_length of;

	store_or_drop(store, tally, &wait->key, wait->cgroup, &wait->value);
	for (of = 0; wait->value.stored.key && of < KPROF_LENGTH_LOCK; of++)
		if (wait->so_far_ns[of])
			lengths_add_unfinished(store, wait->value.stored.key, 0, of,
					       wait->so_far_ns[of]);
}
