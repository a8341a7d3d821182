// SPDX-License-Identifier: GPL-2.0
/* Opens an event that counts nothing on each CPU, and decodes the records in its ring. */
#include "capture/events.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <time.h>
#include <unistd.h>

#include <linux/perf_event.h>

#include "base/alloc.h"
#include "base/text.h"

#define RING_BYTES (512 * 1024)
#define LARGEST_RECORD UINT16_MAX

struct ring {
	int fd; /* -1 while its CPU is offline */
	struct perf_event_mmap_page *page;
	uint64_t last_time;
	uint64_t enabled_ns;
};

struct events {
	int epoll;
	struct perf_event_attr attr;
	size_t page_size, nr_rings;
	struct ring *rings;
	uint64_t record[LARGEST_RECORD / 8 + 1];
};

struct map_record {
	struct perf_event_header header;
	uint32_t pid, tid;
	uint64_t start, size, offset;
	union {
		struct {
			uint32_t major, minor;
			uint64_t inode, generation;
		};
		struct {
			uint8_t build_id_size, reserved[3], build_id[20];
		};
	};
	uint32_t protection, flags;
	char name[];
};

struct task_record {
	struct perf_event_header header;
	uint32_t pid, parent;
};

struct code_record {
	struct perf_event_header header;
	uint64_t start;
	uint32_t size;
	uint16_t type, flags;
	char name[];
};

/* Returns 0 or an errno value. */
static int open_ring(struct events *events, int cpu)
{
	struct ring *ring = &events->rings[cpu];
	struct epoll_event wanted = { .events = EPOLLIN };
	int code;

	ring->fd = syscall(SYS_perf_event_open, &events->attr, -1, cpu, -1, PERF_FLAG_FD_CLOEXEC);
	if (ring->fd < 0 && errno == EINVAL && events->attr.build_id) {
		/* Before Linux 5.12. */
		events->attr.build_id = 0;
		return open_ring(events, cpu);
	}
	if (ring->fd < 0)
		return errno;
	ring->enabled_ns = 0;
	ring->page = mmap(NULL, events->page_size + RING_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED,
			  ring->fd, 0);
	if (ring->page != MAP_FAILED && !epoll_ctl(events->epoll, EPOLL_CTL_ADD, ring->fd, &wanted))
		return 0;
	code = errno;
	if (ring->page != MAP_FAILED)
		munmap(ring->page, events->page_size + RING_BYTES);
	close(ring->fd);
	ring->fd = -1;
	return code;
}

static void close_ring(struct events *events, struct ring *ring)
{
	if (ring->fd < 0)
		return;
	munmap(ring->page, events->page_size + RING_BYTES);
	close(ring->fd);
	ring->fd = -1;
}

struct error *events_open(struct events **result)
{
	struct events *events = xcalloc(1, sizeof(*events));
	int code = 0;

	events->attr = (struct perf_event_attr){
		.size = sizeof(events->attr),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
		.sample_type = PERF_SAMPLE_TIME,
		.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED,
		.sample_id_all = 1,
		.mmap = 1,
		.mmap2 = 1,
		.build_id = 1,
		.comm = 1,
		.comm_exec = 1,
		.task = 1,
		.ksymbol = 1,
		.use_clockid = 1,
		.clockid = CLOCK_MONOTONIC,
		.watermark = 1,
		.wakeup_watermark = 1,
	};
	events->page_size = sysconf(_SC_PAGESIZE);
	events->nr_rings = sysconf(_SC_NPROCESSORS_CONF);
	events->rings = xcalloc(events->nr_rings, sizeof(*events->rings));
	events->epoll = epoll_create1(EPOLL_CLOEXEC);
	for (size_t cpu = 0; cpu < events->nr_rings; cpu++) {
		events->rings[cpu].fd = -1;
		if (!code || code == ENODEV)
			code = open_ring(events, cpu);
	}
	if (code && code != ENODEV) {
		events_close(events);
		return error_with_code(code, "%s", strerror(code));
	}
	*result = events;
	return NULL;
}

void events_close(struct events *events)
{
	for (size_t cpu = 0; cpu < events->nr_rings; cpu++)
		close_ring(events, &events->rings[cpu]);
	close(events->epoll);
	free(events->rings);
	free(events);
}

int events_fd(const struct events *events)
{
	return events->epoll;
}

/* An event whose CPU went offline never comes back. Its clock shows that by standing still. */
static bool is_alive(struct ring *ring)
{
	uint64_t values[2], before = ring->enabled_ns;

	for (int i = 0; i < 2; i++) {
		if (read(ring->fd, values, sizeof(values)) != sizeof(values))
			return false;
		before = ring->enabled_ns;
		ring->enabled_ns = values[1];
	}
	return ring->enabled_ns != before;
}

bool events_follow_cpus(struct events *events)
{
	bool any = false;

	for (size_t cpu = 0; cpu < events->nr_rings; cpu++) {
		struct ring *ring = &events->rings[cpu];

		if (ring->fd >= 0 && is_alive(ring))
			continue;
		close_ring(events, ring);
		any |= !open_ring(events, cpu);
	}
	return any;
}

static void pass_on_map(const struct map_record *map, struct event *event, event_handler *handler,
			void *context)
{
	bool has_build_id = map->header.misc & PERF_RECORD_MISC_MMAP_BUILD_ID;
	char *build_id = hex_string(map->build_id, has_build_id ? MIN(map->build_id_size, 20) : 0);

	event->type = EVENT_MAP;
	event->pid = map->pid;
	event->start = map->start;
	event->size = map->size;
	event->offset = map->offset;
	event->name = map->name;
	event->build_id = build_id;
	if (!has_build_id) {
		event->device = makedev(map->major, map->minor);
		event->inode = map->inode;
	}
	handler(context, event);
	free(build_id);
}

static void decode(struct ring *ring, const uint64_t *words, event_handler *handler, void *context)
{
	const struct perf_event_header *header = (const void *)words;
	const struct task_record *task = (const void *)words;
	const struct code_record *code = (const void *)words;
	struct event event = { .time = words[header->size / 8 - 1], .name = "", .build_id = "" };

	if (header->type == PERF_RECORD_MMAP2) {
		pass_on_map((const void *)words, &event, handler, context);
	} else if (header->type == PERF_RECORD_COMM && header->misc & PERF_RECORD_MISC_COMM_EXEC) {
		handler(context, &(struct event){ EVENT_EXEC, event.time, task->pid, .name = "" });
	} else if (header->type == PERF_RECORD_FORK && task->pid != task->parent) {
		handler(context, &(struct event){ EVENT_FORK, event.time, task->pid, task->parent,
						  .name = "" });
	} else if (header->type == PERF_RECORD_KSYMBOL) {
		event.type = code->flags & PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER ?
				     EVENT_CODE_REMOVED :
				     EVENT_CODE_ADDED;
		event.start = code->start;
		event.size = code->size;
		event.name = code->name;
		handler(context, &event);
	} else if (header->type == PERF_RECORD_LOST) {
		handler(context, &(struct event){ EVENT_LOST, ring->last_time, .name = "" });
	}
	ring->last_time = event.time;
}

static void read_ring(struct events *events, struct ring *ring, event_handler *handler,
		      void *context)
{
	/* These two pair with the kernel's barriers round data_head and data_tail. */
	uint64_t head = __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE);
	const char *data = (const char *)ring->page + events->page_size;
	uint64_t tail = ring->page->data_tail;

	while (tail != head) {
		size_t at = tail % RING_BYTES,
		       size = ((const struct perf_event_header *)(data + at))->size;
		size_t first = MIN(size, RING_BYTES - at);

		memcpy(events->record, data + at, first);
		memcpy((char *)events->record + first, data, size - first);
		decode(ring, events->record, handler, context);
		tail += size;
	}
	__atomic_store_n(&ring->page->data_tail, tail, __ATOMIC_RELEASE);
}

void events_read(struct events *events, event_handler *handler, void *context)
{
	for (size_t cpu = 0; cpu < events->nr_rings; cpu++)
		if (events->rings[cpu].fd >= 0)
			read_ring(events, &events->rings[cpu], handler, context);
}
