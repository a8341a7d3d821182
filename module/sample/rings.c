// SPDX-License-Identifier: GPL-2.0
/* A writer never waits and never overwrites: what finds no room is not written. */
#include <linux/log2.h>
#include <linux/mm.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "arch/arch.h"
#include "compat.h"
#include "sample/rings.h"
#include "table/memory.h"

static void ring_filled(struct irq_work *work)
{
	queue_work(system_dfl_wq, &container_of(work, struct ring, filled)->rings->wake);
}

static void wake_readers(struct work_struct *work)
{
	wake_up(&container_of(work, struct rings, wake)->readers);
}

struct rings *rings_create(const struct kprof_rings *request)
{
	size_t headers = PAGE_ALIGN((size_t)request->count * sizeof(struct kprof_ring));
	u64 bytes = headers + (u64)request->count * request->ring_bytes;
	struct rings *rings;
	unsigned int i;

	if (!ARCH_COPIES_STACKS)
		return ERR_PTR(-EOPNOTSUPP);
	if (request->flags || !is_power_of_2(request->ring_bytes))
		return ERR_PTR(-EINVAL);
	if (!request->count || request->count > num_possible_cpus() ||
	    request->ring_bytes < KPROF_MIN_RING_BYTES ||
	    request->ring_bytes > KPROF_MAX_RING_BYTES)
		return ERR_PTR(-ERANGE);
	rings = memory_alloc(struct_size(rings, all, request->count), __GFP_ZERO, NUMA_NO_NODE);
	if (rings && bytes <= memory_allowance())
		rings->memory = __vmalloc(bytes, GFP_QUIET | __GFP_NORETRY | __GFP_ZERO);
	if (!rings || !rings->memory) {
		kvfree(rings);
		return ERR_PTR(-ENOMEM);
	}
	rings->count = request->count;
	rings->ring_bytes = request->ring_bytes;
	for (i = 0; i < rings->count; i++) {
		rings->all[i].shared = (struct kprof_ring *)rings->memory + i;
		rings->all[i].data = (u8 *)rings->memory + headers + (size_t)i * rings->ring_bytes;
		rings->all[i].rings = rings;
		compat_init_hard_irq_work(&rings->all[i].filled, ring_filled);
	}
	init_waitqueue_head(&rings->readers);
	INIT_WORK(&rings->wake, wake_readers);
	return rings;
}

void rings_destroy(struct rings *rings)
{
	unsigned int i;

	if (!rings)
		return;
	for (i = 0; i < rings->count; i++)
		irq_work_sync(&rings->all[i].filled);
	cancel_work_sync(&rings->wake);
	vfree(rings->memory);
	kvfree(rings);
}

/* Stacks hold secrets, so the mapping is left out of core dumps and children. */
int rings_map(struct rings *rings, struct vm_area_struct *vma)
{
	const u8 *at = rings->memory, *end = rings->all[rings->count - 1].data + rings->ring_bytes;
	unsigned long address;
	int err = 0;

	if (vma->vm_pgoff || vma->vm_end - vma->vm_start != end - at ||
	    !(vma->vm_flags & VM_SHARED))
		return -EINVAL;
	compat_vm_flags_set(vma, VM_DONTEXPAND | VM_DONTDUMP | VM_DONTCOPY);
	for (address = vma->vm_start; at < end && !err; address += PAGE_SIZE, at += PAGE_SIZE) {
		err = vm_insert_page(vma, address, vmalloc_to_page(at));
		cond_resched();
	}
	return err;
}

bool rings_want_reading(const struct rings *rings)
{
	unsigned int i;

	for (i = 0; i < rings->count; i++)
		if (READ_ONCE(rings->all[i].head) - READ_ONCE(rings->all[i].shared->tail) >=
		    rings->ring_bytes / 4)
			return true;
	return false;
}

struct kprof_copy *ring_reserve(const struct rings *rings, struct ring *ring, u32 bytes)
{
	u32 offset = ring->head & (rings->ring_bytes - 1), rest = rings->ring_bytes - offset;

	/* Pairs with the reader's release, once it has done with the bytes. */
	u32 used = ring->head - smp_load_acquire(&ring->shared->tail);

	if ((u64)used + bytes + (bytes > rest ? rest : 0) > rings->ring_bytes)
		return NULL;
	if (bytes <= rest)
		return (void *)(ring->data + offset);
	*(u32 *)(ring->data + offset) = 0;
	WRITE_ONCE(ring->head, ring->head + rest);
	return (void *)ring->data;
}

void ring_commit(struct rings *rings, struct ring *ring, u32 bytes)
{
	WRITE_ONCE(ring->head, ring->head + bytes);
	smp_store_release(&ring->shared->head, ring->head); /* pairs with the reader's acquire */
	if (ring->head - ring->woken_at < rings->ring_bytes / 4 ||
	    ring->head - READ_ONCE(ring->shared->tail) < rings->ring_bytes / 4)
		return;
	ring->woken_at = ring->head;
	irq_work_queue(&ring->filled);
}
