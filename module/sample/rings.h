/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The memory that a recorder maps to receive copies of stacks. It can write all of it, so the module
 * reads back only each ring's tail, and trusts that for nothing but the room that is left.
 */
#ifndef KPROF_SAMPLE_RINGS_H
#define KPROF_SAMPLE_RINGS_H

#include <linux/irq_work.h>
#include <linux/kprof.h>
#include <linux/mm_types.h>
#include <linux/wait.h>
#include <linux/workqueue.h>

struct ring {
	struct kprof_ring *shared;
	u8 *data;
	u32 head, woken_at;
	u32 tickets; /* given out so far */
	struct rings *rings;
	struct irq_work filled;
} ____cacheline_aligned;

struct rings {
	void *memory;
	u32 count, ring_bytes;
	wait_queue_head_t readers;
	struct work_struct wake; /* on PREEMPT_RT, the wait queue's lock sleeps */
	struct ring all[];
};

/* Process context. It returns an ERR_PTR on failure. */
struct rings *rings_create(const struct kprof_rings *request);

/* They may be NULL. Nothing may write to them any longer. */
void rings_destroy(struct rings *rings);

int rings_map(struct rings *rings, struct vm_area_struct *vma);
bool rings_want_reading(const struct rings *rings);

/* For a ring's one writer, in any context. NULL if there is no room for so many bytes. */
struct kprof_copy *ring_reserve(const struct rings *rings, struct ring *ring, u32 bytes);
void ring_commit(struct rings *rings, struct ring *ring, u32 bytes);

#endif
