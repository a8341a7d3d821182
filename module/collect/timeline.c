// SPDX-License-Identifier: GPL-2.0
/* Counts each CPU's contexts in bins of time. A recorder that asks for ids does that itself. */
#include "collect/collector.h"

static bool timeline_is_on(const struct collect_setup *setup)
{
	return setup->namespace && !(setup->config_flags & KPROF_CONFIG_IDS);
}

/* With no room the timeline has a gap. The samples themselves are counted apart from it. */
static void timeline_flush(struct store *store, unsigned int cpu, struct bank *bank)
{
	struct log_entry *entry;

	log_for_each(&bank->log, entry) {
		const u32 key[] __aligned(
			8) = { cpu, entry->count ? entry->time_ns >> KPROF_MOMENT_SHIFT : 0 };
		u64 *counts = entry->count ?
				      store_get(store, STORE_COLLECTED + COLLECT_TIMELINE, key,
						sizeof(key), KPROF_NR_CONTEXTS * sizeof(u64)) :
				      NULL;

		if (counts)
			counts[entry->site.head.context] += entry->count;
	}
}

static void timeline_output(struct output *out, struct histogram_entry *entry)
{
	const u32 *key = (const u32 *)entry->key;
	struct kprof_moment_record record = { .cpu = key[0], .moment = key[1] };

	output_record(out, KPROF_RECORD_MOMENT, &record, sizeof(record), histogram_value(entry),
		      KPROF_NR_CONTEXTS * sizeof(u64));
}

const struct collector timeline_collector = {
	.is_on = timeline_is_on,
	.flush = timeline_flush,
	.output = timeline_output,
};
