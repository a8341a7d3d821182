// SPDX-License-Identifier: GPL-2.0
/*
 * An emulator is too slow for 256 busy CPUs. So this gives a store of kprof's own, at its default
 * size, what they would: from each, a sample at every one of 20,000 addresses in the kernel.
 */
#include "symbols/kernel.c"
#include "symbols/modules.c"
#include "table/histogram.c"
#include "table/memory.c"
#include "table/names.c"
#include "table/output.c"
#include "table/store.c"
#include "table/totals.c"

#define CPUS 256
#define ADDRESSES 20000

/* About five addresses to a function, which is more functions than a real load has. */
#define SPACING 64

static unsigned long dropped, entries;
module_param(dropped, ulong, 0444);
module_param(entries, ulong, 0444);

DEFINE_MUTEX(kprof_lock);
static struct store store;

static int __init crowd_init(void)
{
	union key_head head = { .context = KPROF_CONTEXT_KERNEL, .kernel_depth = 1 };
	struct {
		u32 next, key_words;
		u64 key[2];
		struct counts value;
	} entry = { .key_words = 2, .key = { head.word }, .value.count = 1 };
	unsigned int cpu, i;

	names_init();
	mutex_lock(&kprof_lock);
	store_init(&store, STORE_LOAD_TIME, store_default_cap(CPUS));
	for (i = 0; i < ADDRESSES; i++) {
		entry.key[1] = names_lowest_anchor + (i * 7919 % ADDRESSES) * SPACING;
		for (cpu = 0; cpu < CPUS; cpu++)
			dropped += !totals_add(&store, cpu, (void *)&entry);
		cond_resched();
	}
	entries = store.tables[STORE_TOTALS].entries;
	store_deinit(&store);
	mutex_unlock(&kprof_lock);
	return 0;
}

static void __exit crowd_exit(void)
{
}

module_init(crowd_init);
module_exit(crowd_exit);
MODULE_DESCRIPTION("kprof test of the store");
MODULE_LICENSE("GPL");
