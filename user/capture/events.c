// SPDX-License-Identifier: GPL-2.0
/*
 * Opens events that count nothing on each CPU, and decodes the records in its ring.
 *
 * Until late in 2026, the kernel reused a record's header from one listener to the next. A
 * build_id flag then got into other listeners' MMAP2 records, and a time stamp made their KSYMBOL
 * records too long. Either can abort a perf that runs meanwhile. So these events ask for neither,
 * and trust neither that flag nor the end of a KSYMBOL record.
 *
 * A ring that wakes its reader for each record takes an interrupt for each, even while nobody waits.
 * So a tiny second ring, the bell, does that. It is left full, and so silent, while events are frequent.
 */
#include "capture/events.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <time.h>
#include <unistd.h>

#include <linux/perf_event.h>

#include "base/alloc.h"
#include "base/vec.h"
#include "capture/kernel_clock.h"

#define RING_BYTES (512 * 1024)
#define LARGEST_RECORD UINT16_MAX

struct ring {
	int fd; /* -1 while its CPU is offline */
	int code_fd; /* the event for KSYMBOL records, which writes to the same ring */
	int bell_fd;
	struct perf_event_mmap_page *page, *bell;
	uint64_t last_time;
	uint64_t enabled_ns;
};

struct events {
	int filling, any; /* epolls */
	size_t page_size;
	VEC(struct ring) rings; /* by CPU */
	uint64_t read_ns; /* when the last reading of the rings began */
	uint64_t record[LARGEST_RECORD / 8 + 1];
};

struct map_record {
	struct perf_event_header header;
	uint32_t pid, tid;
	uint64_t start, size, offset;
	uint32_t major, minor;
	uint64_t inode, generation;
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

static int open_event(struct perf_event_attr attr, int cpu)
{
	attr.size = sizeof(attr);
	attr.type = PERF_TYPE_SOFTWARE;
	attr.config = PERF_COUNT_SW_DUMMY;
	attr.use_clockid = 1;
	attr.clockid = CLOCK_MONOTONIC;
	return syscall(SYS_perf_event_open, &attr, -1, cpu, -1, PERF_FLAG_FD_CLOEXEC);
}

static void close_ring(struct events *events, struct ring *ring)
{
	if (ring->fd < 0)
		return;
	if (ring->page != MAP_FAILED)
		munmap(ring->page, events->page_size + RING_BYTES);
	if (ring->bell != MAP_FAILED)
		munmap(ring->bell, 2 * events->page_size);
	if (ring->bell_fd >= 0)
		close(ring->bell_fd);
	if (ring->code_fd >= 0)
		close(ring->code_fd);
	close(ring->fd);
	ring->fd = -1;
}

static bool watch(int epoll, int fd)
{
	return !epoll_ctl(epoll, EPOLL_CTL_ADD, fd, &(struct epoll_event){ .events = EPOLLIN });
}

static struct perf_event_mmap_page *map_ring(const struct events *events, int fd, size_t bytes)
{
	return mmap(NULL, events->page_size + bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
}

static bool open_bell(struct events *events, struct ring *ring, int cpu)
{
	ring->bell_fd = open_event(
		(struct perf_event_attr){
			.mmap = 1, .ksymbol = 1, .watermark = 1, .wakeup_watermark = 1 },
		cpu);
	if (ring->bell_fd >= 0)
		ring->bell = map_ring(events, ring->bell_fd, events->page_size);
	return ring->bell != MAP_FAILED && watch(events->any, ring->bell_fd);
}

/* Returns 0 or an errno value: ENODEV for a CPU that is offline, EINVAL past the last possible. */
static int open_ring(struct events *events, struct ring *ring, int cpu)
{
	static const struct perf_event_attr processes = {
		.sample_type = PERF_SAMPLE_TIME,
		.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED,
		.sample_id_all = 1,
		.mmap = 1,
		.mmap2 = 1,
		.comm = 1,
		.comm_exec = 1,
		.task = 1,
		.watermark = 1,
		.wakeup_watermark = RING_BYTES / 4,
	};
	int code;

	*ring = (struct ring){
		.fd = open_event(processes, cpu), .code_fd = -1, .bell_fd = -1, .bell = MAP_FAILED
	};
	if (ring->fd < 0)
		return errno;
	ring->page = map_ring(events, ring->fd, RING_BYTES);
	if (ring->page != MAP_FAILED)
		ring->code_fd = open_event((struct perf_event_attr){ .ksymbol = 1 }, cpu);
	if (ring->code_fd >= 0 && !ioctl(ring->code_fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd) &&
	    watch(events->filling, ring->fd) && watch(events->any, ring->fd) &&
	    open_bell(events, ring, cpu))
		return 0;
	code = errno;
	close_ring(events, ring);
	return code;
}

/* The kernel itself says which CPUs are possible: the C library's count leaves some out. */
struct error *events_open(struct events **result)
{
	struct events *events = xcalloc(1, sizeof(*events));
	struct ring ring;
	int code;

	events->page_size = sysconf(_SC_PAGESIZE);
	events->read_ns = kernel_clock_ns();
	events->filling = epoll_create1(EPOLL_CLOEXEC);
	events->any = epoll_create1(EPOLL_CLOEXEC);
	while (!(code = open_ring(events, &ring, events->rings.count)) || code == ENODEV)
		vec_push(&events->rings, ring);
	if (code != EINVAL || !events->rings.count) {
		events_close(events);
		return error_with_code(code, "%s", strerror(code));
	}
	*result = events;
	return NULL;
}

void events_close(struct events *events)
{
	vec_for_each(ring, &events->rings)
		close_ring(events, ring);
	close(events->filling);
	close(events->any);
	vec_free(&events->rings);
	free(events);
}

int events_fd(struct events *events, bool any)
{
	if (!any)
		return events->filling;

	/* The fence puts this before the caller's reading of the other rings. */
	vec_for_each(ring, &events->rings)
		if (ring->fd >= 0)
			ring->bell->data_tail =
				__atomic_load_n(&ring->bell->data_head, __ATOMIC_RELAXED);
	__atomic_thread_fence(__ATOMIC_SEQ_CST);
	return events->any;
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

	vec_for_each(ring, &events->rings) {
		if (ring->fd >= 0 && is_alive(ring))
			continue;
		close_ring(events, ring);
		any |= !open_ring(events, ring, ring - events->rings.items);
	}
	return any;
}

static struct event map_event(const struct map_record *map, uint64_t time)
{
	return (struct event){ .type = EVENT_MAP,
			       .time = time,
			       .pid = map->pid,
			       .tid = map->tid,
			       .start = map->start,
			       .size = map->size,
			       .offset = map->offset,
			       .name = map->name,
			       .device = makedev(map->major, map->minor),
			       .inode = map->inode };
}

/* It has no time stamp, but came between the last reading and this one. */
static struct event code_event(const struct events *events, const struct code_record *code)
{
	bool removed = code->flags & PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER;

	return (struct event){ .type = removed ? EVENT_CODE_REMOVED : EVENT_CODE_ADDED,
			       .time = removed ? kernel_clock_ns() : events->read_ns,
			       .start = code->start,
			       .size = code->size,
			       .name = code->name };
}

static void decode(const struct events *events, struct ring *ring, event_handler *handler,
		   void *context)
{
	const struct perf_event_header *header = (const void *)events->record;
	const struct task_record *task = (const void *)header;
	uint64_t time = events->record[header->size / 8 - 1];
	struct event event = { .time = time, .pid = task->pid, .name = "" };

	if (header->type == PERF_RECORD_MMAP2) {
		event = map_event((const void *)header, time);
	} else if (header->type == PERF_RECORD_COMM && header->misc & PERF_RECORD_MISC_COMM_EXEC) {
		event.type = EVENT_EXEC;
	} else if (header->type == PERF_RECORD_FORK && task->pid != task->parent) {
		event.type = EVENT_FORK;
		event.parent = task->parent;
	} else if (header->type == PERF_RECORD_KSYMBOL) {
		event = code_event(events, (const void *)header);
	} else if (header->type == PERF_RECORD_LOST) {
		event = (struct event){ .type = EVENT_LOST, .time = ring->last_time, .name = "" };
	} else {
		ring->last_time = time;
		return;
	}
	if (header->type != PERF_RECORD_KSYMBOL)
		ring->last_time = event.time;
	handler(context, &event);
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
		decode(events, ring, handler, context);
		tail += size;
	}
	__atomic_store_n(&ring->page->data_tail, tail, __ATOMIC_RELEASE);
}

void events_read(struct events *events, event_handler *handler, void *context)
{
	uint64_t now = kernel_clock_ns();

	vec_for_each(ring, &events->rings)
		if (ring->fd >= 0)
			read_ring(events, ring, handler, context);
	events->read_ns = now;
}
