// SPDX-License-Identifier: GPL-2.0
/* Sizes the rings, maps them and reads them in place, so that no stack is copied a second time. */
#include "capture/rings.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/macros.h"

#define ALL_RINGS_BYTES (64 << 20)
#define LARGEST_RING_BYTES (4 << 20)

/* For CPUs that come online later. */
#define SPARE_RINGS 2

struct error *rings_open(struct rings *rings, int device)
{
	struct kprof_rings request = {
		.size = sizeof(request),
		.count = MIN(sysconf(_SC_NPROCESSORS_ONLN) + SPARE_RINGS,
			     sysconf(_SC_NPROCESSORS_CONF)),
		.ring_bytes = LARGEST_RING_BYTES,
	};
	size_t page = sysconf(_SC_PAGESIZE), header, bytes;
	struct error *err;
	void *memory;

	while (request.ring_bytes > MAX(ALL_RINGS_BYTES / request.count, KPROF_MIN_RING_BYTES))
		request.ring_bytes /= 2;
	err = device_make_rings(device, &request);
	if (err)
		return err;
	header = (request.count * sizeof(struct kprof_ring) + page - 1) / page * page;
	bytes = header + (size_t)request.count * request.ring_bytes;
	memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, device, 0);
	if (memory == MAP_FAILED)
		return error_new("cannot map the copies of stacks: %s; record with --unwind fp",
				 strerror(errno));
	*rings = (struct rings){ memory,
				 (char *)memory + header,
				 bytes,
				 request.count,
				 request.ring_bytes,
				 xcalloc(request.count, sizeof(*rings->marks)) };
	return NULL;
}

void rings_close(struct rings *rings)
{
	if (rings->shared)
		munmap(rings->shared, rings->bytes);
	free(rings->marks);
	*rings = (struct rings){};
}

void rings_mark(struct rings *rings)
{
	for (uint32_t i = 0; i < rings->count; i++)
		rings->marks[i] = __atomic_load_n(&rings->shared[i].head, __ATOMIC_ACQUIRE);
}

void rings_read(struct rings *rings, copy_handler *handler, void *context)
{
	for (uint32_t i = 0; i < rings->count; i++) {
		const char *data = rings->data + (size_t)i * rings->ring_bytes;

		for (uint32_t tail = rings->shared[i].tail; tail != rings->marks[i];) {
			uint32_t offset = tail & (rings->ring_bytes - 1);
			const struct kprof_copy *copy = (const void *)(data + offset);

			if (copy->size)
				handler(context, copy);
			tail += copy->size ?: rings->ring_bytes - offset;
			__atomic_store_n(&rings->shared[i].tail, tail, __ATOMIC_RELEASE);
		}
	}
}
