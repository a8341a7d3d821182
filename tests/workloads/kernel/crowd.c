// SPDX-License-Identifier: GPL-2.0
/*
 * An emulator is too slow for 256 busy CPUs. So this gives a store of kprof's own, at its default
 * size, what they would: from each, a sample at every one of 20,000 addresses in the kernel.
 */
#include "histogram.c"
#include "memory.c"
#include "modules.c"
#include "names.c"
#include "store.c"

#define CPUS 256
#define ADDRESSES 20000

/* About five addresses to a function, which is more functions than a real load has. */
#define SPACING 64

static unsigned long dropped, entries;
module_param(dropped, ulong, 0444);
module_param(entries, ulong, 0444);

static struct store store;

static int __init crowd_init(void)
{
	union sample_head head = { .context = KPROF_CONTEXT_KERNEL, .kernel_depth = 1 };
	struct {
		u32 next, key_words;
		u64 key[2];
		struct sample_value value;
	} entry = { .key_words = 2, .key = { head.word }, .value.count = 1 };
	int err = store_init(&store, store_default_cap(CPUS));
	unsigned int cpu, i;

	names_init();
	for (i = 0; i < ADDRESSES && !err; i++) {
		entry.key[1] = names_lowest_anchor + (i * 7919 % ADDRESSES) * SPACING;
		for (cpu = 0; cpu < CPUS; cpu++)
			dropped += !store_add_sample(&store, cpu, (void *)&entry, false);
		cond_resched();
	}
	entries = store.tables[STORE_SAMPLES].entries;
	store_deinit(&store);
	return err;
}

static void __exit crowd_exit(void)
{
}

module_init(crowd_init);
module_exit(crowd_exit);
MODULE_DESCRIPTION("kprof test of the store");
MODULE_LICENSE("GPL");
