// SPDX-License-Identifier: GPL-2.0
/* The pool of thread states. All of it is allocated beforehand, since the scheduler cannot wait. */
#include <linux/log2.h>
#include <linux/mm.h>
#include <linux/slab.h>

#include "collect/threads.h"
#include "table/memory.h"

static size_t thread_bytes(unsigned int depth)
{
	return L1_CACHE_ALIGN(sizeof(struct thread_state) + TASK_SITE_WORDS(depth) * sizeof(u64));
}

size_t threads_bytes(unsigned int count, unsigned int depth)
{
	return count * thread_bytes(depth) + (sizeof(struct thread_bucket) << order_base_2(count));
}

int threads_init(struct threads *threads, unsigned int count, unsigned int depth)
{
	size_t bytes = thread_bytes(depth);
	unsigned int i;

	*threads = (struct threads){ .bits = order_base_2(count) };
	threads->buckets =
		memory_alloc(sizeof(*threads->buckets) << threads->bits, __GFP_ZERO, NUMA_NO_NODE);
	threads->memory = memory_alloc(count * bytes, 0, NUMA_NO_NODE);
	if (!threads->buckets || !threads->memory) {
		threads_deinit(threads);
		return -ENOMEM;
	}
	raw_spin_lock_init(&threads->pool_lock);
	for (i = 0; i < 1U << threads->bits; i++)
		raw_spin_lock_init(&threads->buckets[i].lock);
	for (i = 0; i < count; i++) {
		struct thread_state *thread =
			(struct thread_state *)((char *)threads->memory + i * bytes);

		thread->next = threads->pool;
		threads->pool = thread;
	}
	return 0;
}

void threads_deinit(struct threads *threads)
{
	kvfree(threads->buckets);
	kvfree(threads->memory);
	*threads = (struct threads){};
}

struct thread_state *thread_add(struct threads *threads, struct thread_bucket *bucket,
				struct task_struct *task)
{
	struct thread_state *thread;

	lockdep_assert_held(&bucket->lock);

	/* With none left, every switch of a thread that has no state would contend for the lock. */
	if (!READ_ONCE(threads->pool))
		return NULL;
	raw_spin_lock(&threads->pool_lock);
	thread = threads->pool;
	if (thread)
		WRITE_ONCE(threads->pool, thread->next);
	raw_spin_unlock(&threads->pool_lock);
	if (!thread)
		return NULL;
	*thread = (struct thread_state){ .next = bucket->first, .task = task };
	bucket->first = thread;
	return thread;
}

void thread_remove(struct threads *threads, struct thread_bucket *bucket,
		   struct thread_state *thread)
{
	struct thread_state **link = &bucket->first;

	lockdep_assert_held(&bucket->lock);
	while (*link != thread)
		link = &(*link)->next;
	*link = thread->next;

	raw_spin_lock(&threads->pool_lock);
	thread->next = threads->pool;
	WRITE_ONCE(threads->pool, thread);
	raw_spin_unlock(&threads->pool_lock);
}
