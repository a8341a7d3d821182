// SPDX-License-Identifier: GPL-2.0
/* Reads snapshots apart from the product's own reader, and more strictly. */
#include "client.h"

#include <sys/syscall.h>

struct walk {
	struct totals *totals;
	int64_t unlisted[KPROF_MAX_CPUS]; /* recorded, less the counts of the sample records */
};

void check_no_poison(const void *data, size_t size)
{
	/* The stack's pattern, the slab's two and its red zone, and the page allocator's. */
	static const uint32_t poisons[] = { 0xfefefefe, 0x6b6b6b6b, 0x5a5a5a5a, 0xcccccccc,
					    0xaaaaaaaa };
	const uint32_t *words = data;

	for (size_t i = 0; i < size / sizeof(*words); i++)
		for (size_t j = 0; j < sizeof(poisons) / sizeof(*poisons); j++)
			if (words[i] == poisons[j])
				errx(1, "poison %#x at byte %zu", words[i], i * sizeof(*words));
}

static void check_name(const char *name, size_t size)
{
	size_t length = strnlen(name, size);

	REQUIRE(length < size);
	while (length < size)
		REQUIRE(!name[length++]);
}

#define CHECK_NAME(field) check_name(field, sizeof(field))

static void check_cpu(struct walk *walk, const struct kprof_cpu_record *cpu)
{
	uint64_t dropped = 0;

	for (int i = 0; i < KPROF_MAX_CAUSES; i++) {
		REQUIRE(i < KPROF_NR_DROPS || !cpu->dropped[i]);
		REQUIRE(i < KPROF_NR_MISSES || !cpu->missed[i]);
		walk->totals->missed += cpu->missed[i];
		dropped += cpu->dropped[i];
	}
	REQUIRE(cpu->taken == cpu->recorded + dropped);
	walk->unlisted[cpu->cpu] += cpu->recorded;
	walk->totals->active_ns += cpu->active_ns;
	walk->totals->taken += cpu->taken;
	walk->totals->dropped += dropped;
}

static void check_ticks(struct walk *walk, const struct kprof_ticks_record *ticks)
{
	const char *start = (const char *)ticks;

	REQUIRE(ticks->cpu < KPROF_MAX_CPUS && ticks->tick_size == sizeof(struct kprof_tick));
	for (size_t at = ticks->record.tail; at < ticks->record.size; at += ticks->tick_size) {
		const struct kprof_tick *tick = (const void *)(start + at);

		REQUIRE(tick->key && tick->count && !tick->reserved);
		walk->unlisted[ticks->cpu] -= tick->count;
	}
}

static void check_record(struct walk *walk, const struct kprof_record *record)
{
	const struct kprof_sample_record *sample = (const void *)record;
	const struct kprof_task_record *task = (const void *)record;
	const struct kprof_run_record *run = (const void *)record;

	switch (record->type) {
	case KPROF_RECORD_RUN:
		walk->totals->duration_ns += run->duration_ns;
		walk->totals->flags = run->flags;
		break;
	case KPROF_RECORD_CPU:
		check_cpu(walk, (const void *)record);
		break;
	case KPROF_RECORD_ANCHOR:
	case KPROF_RECORD_IMAGE:
	case KPROF_RECORD_SYMBOL:
		check_name((const char *)record + record->tail, record->size - record->tail);
		break;
	case KPROF_RECORD_TASK:
		CHECK_NAME(task->process);
		CHECK_NAME(task->thread);
		check_name((const char *)record + record->tail, record->size - record->tail);
		break;
	case KPROF_RECORD_SENDER:
		CHECK_NAME(((const struct kprof_sender_record *)record)->name);
		break;
	case KPROF_RECORD_IRQ:
	case KPROF_RECORD_WORK:
		CHECK_NAME(((const struct kprof_irq_record *)record)->name);
		break;
	case KPROF_RECORD_SAMPLE:
		REQUIRE(sample->cpu < KPROF_MAX_CPUS);
		REQUIRE(!sample->callback || sample->flags >> KPROF_SAMPLE_WORK_SHIFT);
		walk->unlisted[sample->cpu] -= sample->count;
		break;
	case KPROF_RECORD_WAIT:
		REQUIRE(!sample->reserved);
		walk->totals->waits += sample->count;
		break;
	case KPROF_RECORD_LINK:
		CHECK_NAME(((const struct kprof_link_record *)record)->thread);
		check_name((const char *)record + record->tail, record->size - record->tail);
		break;
	case KPROF_RECORD_LATENCY:
		REQUIRE(!((const struct kprof_latency_record *)record)->reserved);
		break;
	case KPROF_RECORD_TICKS:
		check_ticks(walk, (const void *)record);
		break;
	case KPROF_RECORD_TIMES:
		REQUIRE(!((const struct kprof_times_record *)record)->reserved);
		walk->totals->waits += ((const struct kprof_times_record *)record)->count;
		break;
	}
}

/* A user stack is the program's own memory, and may hold anything. */
static size_t kernel_bytes(const struct kprof_record *record)
{
	if (record->type == KPROF_RECORD_STACK &&
	    ((const struct kprof_stack_record *)record)->flags & KPROF_STACK_USER)
		return record->tail;
	if (record->type != KPROF_RECORD_SAMPLE && record->type != KPROF_RECORD_WAIT)
		return record->size;
	return record->size - ((const struct kprof_sample_record *)record)->user_depth * 8;
}

static void check_snapshot(const char *bytes, size_t size, struct totals *totals)
{
	const struct kprof_header *header = (const void *)bytes;
	const struct kprof_record *record = NULL;
	struct walk walk = { .totals = totals };

	REQUIRE(size > sizeof(*header) && !memcmp(header->magic, KPROF_MAGIC, 8));
	CHECK_NAME(header->arch);
	CHECK_NAME(header->release);
	CHECK_NAME(header->host);
	memcpy(totals->run_id, header->run_id, sizeof(totals->run_id));
	for (size_t at = header->size; at < size; at += record->size) {
		record = (const void *)(bytes + at);
		REQUIRE(record->size >= sizeof(*record) && record->size <= size - at);
		check_no_poison(record, kernel_bytes(record));
		check_record(&walk, record);
	}
	REQUIRE(record && record->type == KPROF_RECORD_END);
	for (int cpu = 0; cpu < KPROF_MAX_CPUS; cpu++)
		REQUIRE(!walk.unlisted[cpu]);
}

void read_snapshot(int fd, struct totals *totals)
{
	static uint64_t words[8 << 20];
	size_t size = 0;
	ssize_t got;

	while ((got = read(fd, (char *)words + size, sizeof(words) - size)) > 0)
		size += got;
	REQUIRE(!got && size < sizeof(words));
	check_snapshot((const char *)words, size, totals);
}

int take_snapshot(int fd, uint32_t flags, struct totals *totals)
{
	struct kprof_snapshot_request request = { sizeof(request), flags };

	if (ioctl(fd, KPROF_IOC_SNAPSHOT, &request))
		return errno;
	read_snapshot(fd, totals);
	return 0;
}

void fullest_recording(int fd, struct kprof_config *config)
{
	static unsigned int calls;

	*config = (struct kprof_config){ .size = sizeof(*config) };
	REQUIRE(!ioctl(fd, KPROF_IOC_GET_CONFIG, config));
	config->flags |= KPROF_CONFIG_STACKS | ((getpid() + calls++) % 2 ? KPROF_CONFIG_IDS : 0);
	if (config->source != KPROF_SOURCE_PMU)
		config->flags |= KPROF_CONFIG_WALL;
	config->flags |= KPROF_CONFIG_WORK | KPROF_CONFIG_SYSCALLS;
	if (config->flags & KPROF_CONFIG_IDS)
		config->flags |= KPROF_CONFIG_LOCKS;
	if (config->flags & KPROF_CONFIG_IDS && !ioctl(fd, KPROF_IOC_RINGS, &SMALL_RINGS))
		config->flags |= KPROF_CONFIG_COPIES;
}

int load_module(int file, const char *parameters)
{
	return syscall(SYS_finit_module, file, parameters, 0) ? errno : 0;
}

int unload_module(void)
{
	return syscall(SYS_delete_module, "kprof", O_NONBLOCK) ? errno : 0;
}
