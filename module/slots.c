// SPDX-License-Identifier: GPL-2.0
/* The pool of slots. All of it is allocated beforehand, since the scheduler cannot wait. */
#include <linux/hash.h>
#include <linux/log2.h>
#include <linux/mm.h>
#include <linux/slab.h>

#include "slots.h"

static size_t slot_bytes(unsigned int depth)
{
	return L1_CACHE_ALIGN(sizeof(struct slot) + offsetof(struct recorded_key, frames) +
			      depth * sizeof(u64));
}

size_t slots_bytes(unsigned int count, unsigned int depth)
{
	return count * slot_bytes(depth) + (sizeof(struct slot_bucket) << order_base_2(count));
}

int slots_init(struct slots *slots, unsigned int count, unsigned int depth)
{
	size_t bytes = slot_bytes(depth);
	unsigned int i;

	*slots = (struct slots){ .bits = order_base_2(count) };
	slots->buckets =
		memory_alloc(sizeof(*slots->buckets) << slots->bits, __GFP_ZERO, NUMA_NO_NODE);
	slots->memory = memory_alloc(count * bytes, 0, NUMA_NO_NODE);
	if (!slots->buckets || !slots->memory) {
		slots_deinit(slots);
		return -ENOMEM;
	}
	raw_spin_lock_init(&slots->pool_lock);
	for (i = 0; i < 1U << slots->bits; i++)
		raw_spin_lock_init(&slots->buckets[i].lock);
	for (i = 0; i < count; i++) {
		struct slot *slot = (struct slot *)((char *)slots->memory + i * bytes);

		slot->next = slots->pool;
		slots->pool = slot;
	}
	return 0;
}

void slots_deinit(struct slots *slots)
{
	kvfree(slots->buckets);
	kvfree(slots->memory);
	*slots = (struct slots){};
}

struct slot_bucket *slots_bucket(const struct slots *slots, const struct task_struct *task)
{
	return &slots->buckets[hash_ptr(task, slots->bits)];
}

struct slot *slot_find(const struct slot_bucket *bucket, const struct task_struct *task)
{
	struct slot *slot = bucket->first;

	while (slot && slot->task != task)
		slot = slot->next;
	return slot;
}

struct slot *slot_add(struct slots *slots, struct slot_bucket *bucket, struct task_struct *task)
{
	struct slot *slot;

	/* With a full pool, every switch of a thread that has no slot would contend for the lock. */
	if (!READ_ONCE(slots->pool))
		return NULL;
	raw_spin_lock(&slots->pool_lock);
	slot = slots->pool;
	if (slot)
		WRITE_ONCE(slots->pool, slot->next);
	raw_spin_unlock(&slots->pool_lock);
	if (!slot)
		return NULL;
	*slot = (struct slot){ .next = bucket->first, .task = task };
	bucket->first = slot;
	return slot;
}

void slot_remove(struct slots *slots, struct slot_bucket *bucket, struct slot *slot)
{
	struct slot **link = &bucket->first;

	while (*link != slot)
		link = &(*link)->next;
	*link = slot->next;

	raw_spin_lock(&slots->pool_lock);
	slot->next = slots->pool;
	WRITE_ONCE(slots->pool, slot);
	raw_spin_unlock(&slots->pool_lock);
}
