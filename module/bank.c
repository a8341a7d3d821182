// SPDX-License-Identifier: GPL-2.0
/* Allocates a bank's tables on its CPU's node, so that the sample path never has to. */
#include <linux/mm.h>
#include <linux/slab.h>

#include "bank.h"
#include "irqs.h"
#include "waits.h"

/* Old kernels cannot allocate on the node of a CPU that has never been online. */
static int node_of(unsigned int cpu)
{
	return node_online(cpu_to_node(cpu)) ? cpu_to_node(cpu) : NUMA_NO_NODE;
}

static int init_table(struct histogram *table, unsigned int cpu, size_t bytes, size_t value_bytes)
{
	void *memory = kvmalloc_node(bytes, GFP_QUIET, node_of(cpu));

	if (!memory)
		return -ENOMEM;
	histogram_init(table, memory, bytes, WORDS(value_bytes));
	return 0;
}

int bank_create(struct bank **slot, unsigned int cpu, size_t table_bytes, u32 flags,
		struct pid_namespace *namespace)
{
	struct bank *bank = kzalloc_node(L1_CACHE_ALIGN(sizeof(*bank)), GFP_QUIET, node_of(cpu));

	*slot = bank;
	if (!bank)
		return -ENOMEM;
	bank->namespace = namespace;
	bank->stacks = flags & KPROF_CONFIG_STACKS;

	/* A recording's keys are larger, so that a table holds about as many. */
	if (namespace)
		table_bytes *= bank->stacks ? 8 : 2;
	if (namespace) {
		bank->moments = kvzalloc_node(BANK_MOMENTS * sizeof(struct moment), GFP_QUIET,
					      node_of(cpu));
		bank->moment = bank->moments;
		if (!bank->moments)
			return -ENOMEM;
	}
	if (ORC_CACHED && bank->stacks) {
		bank->orc = kvzalloc_node(sizeof(*bank->orc), GFP_QUIET, node_of(cpu));
		if (!bank->orc)
			return -ENOMEM;
	}
	if (flags & KPROF_CONFIG_WALL &&
	    init_table(&bank->waits, cpu, table_bytes, sizeof(struct wait_value)))
		return -ENOMEM;
	return init_table(&bank->samples, cpu, table_bytes, sizeof(struct sample_value)) ?:
		       init_table(&bank->irqs, cpu, IRQ_TABLE_BYTES, sizeof(struct irq_value));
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
	kfree(bank);
}
