// SPDX-License-Identifier: GPL-2.0
/* Allocates a bank's tables on its CPU's node, so that the sample path never has to. */
#include <linux/mm.h>
#include <linux/slab.h>

#include "bank.h"
#include "irqs.h"
#include "waits.h"

/* A recording's keys are larger, so that a table holds about as many. */
static size_t table_bytes(const struct bank_setup *setup)
{
	if (!setup->namespace)
		return setup->table_bytes;
	return setup->table_bytes * (setup->flags & KPROF_CONFIG_STACKS ? 8 : 2);
}

size_t bank_bytes(const struct bank_setup *setup)
{
	return sizeof(struct bank) + IRQ_TABLE_BYTES +
	       table_bytes(setup) * (setup->flags & KPROF_CONFIG_WALL ? 2 : 1) +
	       (setup->namespace ? BANK_MOMENTS * sizeof(struct moment) : 0) +
	       (ORC_CACHED && setup->flags & KPROF_CONFIG_STACKS ? sizeof(struct orc_cache) : 0);
}

static bool init_table(struct histogram *table, int node, size_t bytes, size_t value_bytes)
{
	void *memory = memory_alloc(bytes, 0, node);

	if (memory)
		histogram_init(table, memory, bytes, WORDS(value_bytes));
	return memory;
}

static bool init_bank(struct bank *bank, const struct bank_setup *setup, int node)
{
	bank->namespace = setup->namespace;
	bank->stacks = setup->flags & KPROF_CONFIG_STACKS;
	if (setup->namespace) {
		bank->moments =
			memory_alloc(BANK_MOMENTS * sizeof(struct moment), __GFP_ZERO, node);
		bank->moment = bank->moments;
		if (!bank->moments)
			return false;
	}
	if (ORC_CACHED && bank->stacks) {
		bank->orc = memory_alloc(sizeof(*bank->orc), __GFP_ZERO, node);
		if (!bank->orc)
			return false;
	}
	if (setup->flags & KPROF_CONFIG_WALL &&
	    !init_table(&bank->waits, node, table_bytes(setup), sizeof(struct wait_value)))
		return false;
	return init_table(&bank->samples, node, table_bytes(setup), sizeof(struct sample_value)) &&
	       init_table(&bank->irqs, node, IRQ_TABLE_BYTES, sizeof(struct irq_value));
}

struct bank *bank_create(const struct bank_setup *setup, unsigned int cpu)
{
	int node = cpu_to_mem(cpu);
	struct bank *bank = memory_alloc(L1_CACHE_ALIGN(sizeof(*bank)), __GFP_ZERO, node);

	if (bank && init_bank(bank, setup, node))
		return bank;
	bank_destroy(bank);
	return NULL;
}

void bank_clear(struct bank *bank)
{
	/* Each module that comes or goes causes a fold, so no live bank knows of text that is gone. */
	if (bank->orc && bank->tally.taken)
		memset(bank->orc, 0, sizeof(*bank->orc));
	if (bank->samples.entries)
		histogram_clear(&bank->samples);
	if (bank->waits.entries)
		histogram_clear(&bank->waits);
	if (bank->irqs.entries)
		histogram_clear(&bank->irqs);
	memset(bank->recent_irqs, 0, sizeof(bank->recent_irqs));
	bank->moment = bank->moments;
	memset(&bank->tally, 0, sizeof(bank->tally));
	bank->fold_requested = false;
}

void bank_destroy(struct bank *bank)
{
	if (!bank)
		return;
	kvfree(bank->samples.words);
	kvfree(bank->irqs.words);
	kvfree(bank->waits.words);
	kvfree(bank->moments);
	kvfree(bank->orc);
	kvfree(bank);
}
