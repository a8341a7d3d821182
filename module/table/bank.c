// SPDX-License-Identifier: GPL-2.0
/* Allocates a bank's tables on its CPU's node, so that the sample path never has to. */
#include <linux/mm.h>
#include <linux/slab.h>

#include "table/bank.h"
#include "table/memory.h"

/* The log has this beyond its nominal size, so that a sample can be unwound in place. */
#define LOG_SLACK (LOGGED_TASK_BYTES + sizeof(struct log_entry))

size_t bank_bytes(const struct bank_layout *layout)
{
	size_t bytes = sizeof(struct bank) + layout->sample_bytes;
	unsigned int caches = !!layout->limits.kernel_depth, paths = !!layout->namespace, i;

	for (i = 0; i < MAX_COLLECTORS; i++) {
		bytes += layout->parts[i].table_bytes + layout->parts[i].lengths_bytes;
		caches += layout->parts[i].unwinds;
		paths += layout->parts[i].names_tasks;
	}
	return bytes + caches * sizeof(struct arch_unwind_cache) +
	       paths * sizeof(struct cgroup_paths);
}

static bool init_table(struct histogram *table, int node, size_t bytes, size_t value_bytes)
{
	void *memory = bytes ? memory_alloc(bytes, 0, node) : NULL;

	if (memory)
		histogram_init(table, memory, bytes, WORDS(value_bytes));
	return memory || !bytes;
}

static bool init_cache(struct arch_unwind_cache **cache, int node, bool wanted)
{
	wanted &= sizeof(**cache) != 0;
	*cache = wanted ? memory_alloc(sizeof(**cache), __GFP_ZERO, node) : NULL;
	return *cache || !wanted;
}

static bool init_paths(struct cgroup_paths **paths, int node, u64 root)
{
	*paths = memory_alloc(sizeof(**paths), __GFP_ZERO, node);
	if (*paths)
		(*paths)->root = root;
	return *paths;
}

static bool init_log(struct log *log, int node, size_t bytes)
{
	bytes = max(bytes, 2 * LOG_SLACK);
	log->start = memory_alloc(bytes, 0, node);
	if (!log->start)
		return false;
	log->last = (u8 *)log->start + bytes - LOG_SLACK;
	log->half = (u8 *)log->start + (bytes - LOG_SLACK) / 2;
	return true;
}

static bool init_bank(struct bank *bank, const struct bank_layout *layout, int node)
{
	unsigned int i;

	bank->namespace = layout->namespace;
	bank->limits = layout->limits;
	for (i = 0; i < MAX_COLLECTORS; i++) {
		const struct part_layout *part = &layout->parts[i];

		if (!init_table(&bank->parts[i].table, node, part->table_bytes,
				part->value_bytes) ||
		    !init_table(&bank->parts[i].lengths, node, part->lengths_bytes,
				sizeof(struct length_counts)) ||
		    !init_cache(&bank->parts[i].unwind_cache, node, part->unwinds) ||
		    (part->names_tasks &&
		     !init_paths(&bank->parts[i].paths, node, layout->root_cgroup)))
			return false;
	}
	if (!layout->namespace)
		return init_table(&bank->samples, node, layout->sample_bytes,
				  sizeof(struct counts));
	return init_log(&bank->log, node, layout->sample_bytes) &&
	       init_cache(&bank->unwind_cache, node, layout->limits.kernel_depth) &&
	       init_paths(&bank->paths, node, layout->root_cgroup);
}

struct bank *bank_create(const struct bank_layout *layout, unsigned int cpu)
{
	int node = cpu_to_mem(cpu);
	struct bank *bank = memory_alloc(L1_CACHE_ALIGN(sizeof(*bank)), __GFP_ZERO, node);

	if (!bank || !init_bank(bank, layout, node)) {
		bank_destroy(bank);
		return NULL;
	}
	bank_clear(bank);
	return bank;
}

void bank_clear(struct bank *bank)
{
	static const struct task_identity nobody = { .start_ns = U64_MAX };
	static atomic64_t serials;
	unsigned int i;

	bank->serial = atomic64_inc_return(&serials);
	if (bank->samples.entries)
		histogram_clear(&bank->samples);
	for (i = 0; i < MAX_COLLECTORS; i++) {
		if (bank->parts[i].table.entries)
			histogram_clear(&bank->parts[i].table);
		if (bank->parts[i].lengths.entries)
			histogram_clear(&bank->parts[i].lengths);
		if (bank->parts[i].paths)
			paths_clear(bank->parts[i].paths);
	}
	if (bank->paths)
		paths_clear(bank->paths);
	memset(bank->log.in_poll, 0, sizeof(bank->log.in_poll));
	bank->log.end = bank->log.start;
	bank->log.task = &nobody;
	memset(&bank->tally, 0, sizeof(bank->tally));
	bank->flush_requested = false;
}

static void clear_cache(struct arch_unwind_cache *cache)
{
	if (cache)
		memset(cache, 0, sizeof(*cache));
}

void bank_refresh(struct bank *bank)
{
	unsigned int i;

	if (!bank->stale_caches)
		return;
	bank->stale_caches = false;
	clear_cache(bank->unwind_cache);
	for (i = 0; i < MAX_COLLECTORS; i++)
		clear_cache(bank->parts[i].unwind_cache);
}

void bank_destroy(struct bank *bank)
{
	unsigned int i;

	if (!bank)
		return;
	for (i = 0; i < MAX_COLLECTORS; i++) {
		kvfree(bank->parts[i].table.words);
		kvfree(bank->parts[i].lengths.words);
		kvfree(bank->parts[i].unwind_cache);
		kvfree(bank->parts[i].paths);
	}
	kvfree(bank->samples.words);
	kvfree(bank->log.start);
	kvfree(bank->unwind_cache);
	kvfree(bank->paths);
	kvfree(bank);
}

void tally_add(struct tally *to, const struct tally *from)
{
	unsigned int i;

	for (i = 0; i < WORDS(sizeof(*to)); i++)
		((u64 *)to)[i] += ((const u64 *)from)[i];
}
