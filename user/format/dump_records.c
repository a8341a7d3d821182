// SPDX-License-Identifier: GPL-2.0
/*
 * Reads the records of a snapshot. It trusts no index or enum. A new type is one function and one
 * row of readers[].
 */
#include "base/macros.h"
#include "format/dump.h"
#include "profile/limits.h"

/* The index of the image with that number, or NO_INDEX. */
static uint32_t image_index(const struct reader *reader, uint64_t number)
{
	if (!number)
		return reader->kernel;
	if (reader->unknown + number >= reader->profile->images.count ||
	    reader->unknown + number == reader->user)
		return NO_INDEX;
	return reader->unknown + number;
}

static struct error *read_end(struct reader *reader)
{
	size_t end = reader->offset + FIELD(reader, kprof_record, size);

	if (FIELD(reader, kprof_end_record, size) != end)
		return damaged(reader, "bytes were lost or added before the end");
	if (!reader->has_run)
		return damaged(reader, "no run record");
	if (end != reader->size)
		return error_new(
			"other data follows the dump; keep one dump to a file, as with 'head -c %zu'",
			end);
	reader->has_end = true;
	return NULL;
}

static struct error *read_run(struct reader *reader)
{
	uint64_t source = FIELD(reader, kprof_run_record, source);
	struct run *run = reader->run;

	if (reader->has_run)
		return damaged(reader, "a second run record");
	if (source >= KPROF_NR_SOURCES)
		return too_new("source", source);
	if (FIELD(reader, kprof_run_record, event) >= KPROF_NR_EVENTS)
		return too_new("event", FIELD(reader, kprof_run_record, event));
	reader->has_run = true;
	run->event = FIELD(reader, kprof_run_record, event);
	run->threads_dropped = FIELD(reader, kprof_run_record, threads_dropped);
	run->waits_dropped = FIELD(reader, kprof_run_record, waits_dropped);
	run->hotplugs = ADDED_FIELD(reader, kprof_run_record, hotplugs);
	run->locks_dropped = ADDED_FIELD(reader, kprof_run_record, locks_dropped);
	run->locks_unseen = ADDED_FIELD(reader, kprof_run_record, locks_unseen);
	run->locks_half_seen = ADDED_FIELD(reader, kprof_run_record, locks_half_seen);
	run->raw_event = FIELD(reader, kprof_run_record, raw_event);
	run->event_period = FIELD(reader, kprof_run_record, event_period);
	run->source = source;
	run->flags = FIELD(reader, kprof_run_record, flags);
	run->hz = FIELD(reader, kprof_run_record, hz);
	run->period_ns = FIELD(reader, kprof_run_record, period_ns);
	run->unix_ns = FIELD(reader, kprof_run_record, unix_ns);
	run->duration_ns = FIELD(reader, kprof_run_record, duration_ns);
	return NULL;
}

static struct error *read_cpu(struct reader *reader)
{
	uint64_t source = FIELD(reader, kprof_cpu_record, source);
	uint64_t syscalls = ADDED_FIELD(reader, kprof_cpu_record, syscalls);
	struct run *run = reader->run;
	struct cpu_audit audit = {
		.cpu = FIELD(reader, kprof_cpu_record, cpu),
		.source = source,
		.flags = FIELD(reader, kprof_cpu_record, flags),
		.active_ns = FIELD(reader, kprof_cpu_record, active_ns),
		.expected = FIELD(reader, kprof_cpu_record, expected),
		.taken = FIELD(reader, kprof_cpu_record, taken),
		.recorded = FIELD(reader, kprof_cpu_record, recorded),
		.irqs_dropped = FIELD(reader, kprof_cpu_record, irqs_dropped),
		.irqs_untraced = ADDED_FIELD(reader, kprof_cpu_record, irqs_untraced),
		.steal_ns = ADDED_FIELD(reader, kprof_cpu_record, steal_ns),
		.paused = ADDED_FIELD(reader, kprof_cpu_record, paused),
		.stall_squares = ADDED_FIELD(reader, kprof_cpu_record, stall_squares),
		.work_dropped = ADDED_FIELD(reader, kprof_cpu_record, work_dropped),
		.latencies_dropped = ADDED_FIELD(reader, kprof_cpu_record, latencies_dropped),
	};

	if (audit.cpu >= KPROF_MAX_CPUS ||
	    (run->cpus.count && audit.cpu <= run->cpus.items[run->cpus.count - 1].cpu))
		return damaged(reader, "a CPU number that is too high, repeated or out of order");
	if (source >= KPROF_NR_SOURCES)
		return too_new("source", source);
	for (int i = 0; i < KPROF_MAX_CAUSES; i++) {
		audit.dropped[i] = FIELD(reader, kprof_cpu_record, dropped[i]);
		audit.missed[i] = FIELD(reader, kprof_cpu_record, missed[i]);
	}
	vec_push(&run->cpus, audit);
	if (syscalls)
		vec_push(&reader->profile->counters,
			 (struct counter){ 0, COUNTER_SYSCALLS, reader->empty, syscalls });
	return NULL;
}

static struct error *read_anchor(struct reader *reader)
{
	struct named_address anchor = { reader->name, FIELD(reader, kprof_anchor_record, address) };

	vec_push(&reader->run->anchors, anchor);
	return NULL;
}

static struct error *read_image(struct reader *reader)
{
	uint32_t index = profile_add_image(reader->profile, 0, IMAGE_MODULE, reader->name);
	struct image *image = &reader->profile->images.items[index];

	image->start = FIELD(reader, kprof_image_record, start);
	image->size = FIELD(reader, kprof_image_record, size);
	image->flags = FIELD(reader, kprof_image_record, flags);
	image->load = FIELD(reader, kprof_image_record, load);
	if (image->start + image->size < image->start)
		return damaged(reader, "a module that runs past the end of memory");
	return NULL;
}

static struct error *read_symbol(struct reader *reader)
{
	struct function function = {
		.image = image_index(reader, FIELD(reader, kprof_symbol_record, image)),
		.name = reader->name,
		.start = FIELD(reader, kprof_symbol_record, start),
		.size = FIELD(reader, kprof_symbol_record, size),
	};

	if (function.image == NO_INDEX)
		return damaged(reader, "a function in a module that is not listed");
	if (function.start + function.size <= function.start)
		return damaged(reader, "a function with an impossible size");
	vec_push(&reader->profile->functions, function);
	return NULL;
}

static struct error *read_location(struct reader *reader)
{
	uint32_t symbol = FIELD(reader, kprof_location_record, symbol);
	struct profile *profile = reader->profile;
	struct location location = {
		.image = image_index(reader, FIELD(reader, kprof_location_record, image)),
		.function = symbol ? symbol - 1 : NO_INDEX,
		.address = FIELD(reader, kprof_location_record, address),
	};
	const struct image *image;

	if (location.image == NO_INDEX || symbol > profile->functions.count)
		return damaged(reader, "an address in a module or function that is not listed");
	image = &profile->images.items[location.image];
	if (image->kind == IMAGE_MODULE && location.address - image->start >= image->size)
		return damaged(reader, "an address outside its module");
	if (symbol) {
		const struct function *function = &profile->functions.items[location.function];

		if (function->image != location.image ||
		    location.address - function->start >= function->size)
			return damaged(reader, "an address outside its function");
	}

	/* A kernel with kallsyms names all of its own text, so what it leaves unnamed is not its own. */
	if (location.image == reader->kernel && !symbol && reader->run->flags & KPROF_RUN_NAMES)
		location.image = reader->unknown;
	vec_push(&profile->locations, location);
	return NULL;
}

/* A name in a fixed field, or NULL if it has no end. */
#define NAME_FIELD(reader, type, member) \
	name_at(reader, offsetof(struct type, member), sizeof(((struct type *)0)->member))

static const char *name_at(const struct reader *reader, size_t offset, size_t size)
{
	const char *name = reader->data + reader->offset + offset;

	return memchr(name, '\0', size) ? profile_string(reader->profile, name) : NULL;
}

static struct error *read_task(struct reader *reader)
{
	struct task task = {
		.pid = FIELD(reader, kprof_task_record, pid),
		.tid = FIELD(reader, kprof_task_record, tid),
		.flags = FIELD(reader, kprof_task_record, flags),
		.process = NAME_FIELD(reader, kprof_task_record, process),
		.thread = NAME_FIELD(reader, kprof_task_record, thread),
	};
	struct raw_task raw = {
		.start_ns = FIELD(reader, kprof_task_record, start_ns),
		.exec_id = FIELD(reader, kprof_task_record, exec_id),
	};

	if (!task.process || !task.thread ||
	    (reader->tail_size && !memchr(reader->tail, '\0', reader->tail_size)))
		return damaged(reader, "a name that has no end");
	task.cgroup =
		reader->tail_size ? profile_string(reader->profile, reader->tail) : reader->empty;
	reader->name_bytes += reader->tail_size;
	vec_push(&reader->profile->tasks, task);
	vec_push(&reader->profile->raw_tasks, raw);
	return NULL;
}

static uint32_t add_user_location(struct reader *reader, uint64_t address)
{
	if (!reader->user)
		reader->user = profile_add_image(reader->profile, 0, IMAGE_UNMAPPED, "[user]");
	return vec_push(&reader->profile->locations, (struct location){ .image = reader->user,
									.function = NO_INDEX,
									.address = address });
}

static struct error *read_frames(struct reader *reader, size_t kernel_depth, size_t depth)
{
	struct profile *profile = reader->profile;
	size_t nr_locations = profile->locations.count;
	const char *tail = reader->tail;
	uint32_t *frames;

	if (depth > reader->tail_size / 8)
		return damaged(reader, "a stack longer than its record");
	if (depth > PROFILE_MAX_DEPTH)
		return profile_too_deep();
	frames = vec_reserve(&profile->frames, profile->frames.count + depth + 1) +
		 profile->frames.count;
	for (size_t i = 0; i < kernel_depth; i++) {
		uint64_t index = load(reader, tail + 8 * i, 8) - 1;

		if (index >= nr_locations)
			return damaged(reader, "a sample at an address that is not listed");
		frames[i] = index;
	}
	for (size_t i = kernel_depth; i < depth; i++)
		frames[i] = add_user_location(reader, load(reader, tail + 8 * i, 8));
	profile->frames.count += depth;
	return NULL;
}

/* The part that samples and waits share. */
static struct error *read_counts(struct reader *reader, struct sample *out,
				 struct raw_sample *out_raw)
{
	size_t kernel_depth = FIELD(reader, kprof_sample_record, kernel_depth);
	uint32_t task = FIELD(reader, kprof_sample_record, task);
	struct profile *profile = reader->profile;
	struct sample sample = {
		.count = FIELD(reader, kprof_sample_record, count),
		.cpu = FIELD(reader, kprof_sample_record, cpu),
		.frames = profile->frames.count,
		.task = task ? task - 1 : NO_INDEX,
		.syscall = reader->empty,
		.depth = kernel_depth + FIELD(reader, kprof_sample_record, user_depth),
		.context = FIELD(reader, kprof_sample_record, context),
		.kind = FIELD(reader, kprof_sample_record, kind),
		.irq = FIELD(reader, kprof_sample_record, irq),
		.callback = FIELD(reader, kprof_sample_record, callback),
		.flags = FIELD(reader, kprof_sample_record, flags) &
			 (SAMPLE_TRUNCATED | SAMPLE_GUEST | SAMPLE_COARSE | SAMPLE_ENTRY),
		.work = FIELD(reader, kprof_sample_record, flags) >> KPROF_SAMPLE_WORK_SHIFT,
	};
	struct raw_sample raw = {
		.first_ns = FIELD(reader, kprof_sample_record, first_ns),
		.last_ns = FIELD(reader, kprof_sample_record, last_ns),
		.syscall_arch = FIELD(reader, kprof_sample_record, syscall_arch),
		.syscall = FIELD(reader, kprof_sample_record, syscall),
	};

	if (sample.context >= KPROF_NR_CONTEXTS)
		return too_new("context", sample.context);
	if (sample.cpu >= KPROF_MAX_CPUS)
		return damaged(reader, "a CPU number that is too high");
	if (task > profile->tasks.count)
		return damaged(reader, "a sample of a task that is not listed");
	if (sample.work >= KPROF_NR_WORK_TYPES)
		return too_new("type of work", sample.work);
	if (sample.callback > profile->locations.count)
		return damaged(reader, "a callback at an address that is not listed");
	*out = sample;
	*out_raw = raw;
	return read_frames(reader, kernel_depth, sample.depth);
}

static struct error *read_sample(struct reader *reader)
{
	struct raw_sample raw;
	struct sample sample;
	struct error *err = read_counts(reader, &sample, &raw);

	if (err)
		return err;
	if (sample.kind >= KPROF_NR_KINDS)
		return too_new("kind of sample", sample.kind);
	if (__builtin_add_overflow(reader->total, sample.count, &reader->total))
		return damaged(reader, "an impossible count");
	vec_push(&reader->profile->samples, sample);
	if (reader->run->flags & KPROF_RUN_RECORDING)
		vec_push(&reader->profile->raw_samples, raw);
	return NULL;
}

static struct error *read_wait(struct reader *reader)
{
	uint64_t runnable_ns = FIELD(reader, kprof_wait_record, runnable_ns);
	uint64_t throttled_ns = ADDED_FIELD(reader, kprof_wait_record, throttled_ns);
	const uint64_t times[NR_WAIT_PARTS] = {
		[PART_RUNNING] = FIELD(reader, kprof_wait_record, running_ns),
		[PART_STALLED] = FIELD(reader, kprof_wait_record, stalled_ns),
		[PART_RUNNABLE] = runnable_ns - throttled_ns,
		[PART_THROTTLED] = throttled_ns,
		[PART_BLOCKED] = FIELD(reader, kprof_wait_record, blocked_ns),
	};
	struct raw_sample raw, none = {};
	struct sample wait;
	struct error *err = read_counts(reader, &wait, &raw);

	if (err)
		return err;
	if (wait.kind >= KPROF_NR_WAITS)
		return too_new("kind of wait", wait.kind);
	if (wait.task == NO_INDEX)
		return damaged(reader, "a wait of no task");
	if ((times[0] | times[1] | times[2] | times[3] | times[4]) > INT64_MAX)
		return damaged(reader, "an impossible wait");
	for (size_t i = 0; i < ARRAY_SIZE(times); i++) {
		struct sample part = { times[i], .attributes = wait_part(reader->profile,
									 &wait.attributes, i) };

		if (!part.count)
			continue;
		vec_push(&reader->profile->waits, part);
		vec_push(&reader->profile->raw_waits, part.wait < WAIT_RUNNABLE ? none : raw);
	}
	return NULL;
}

static struct error *read_timing(struct reader *reader, enum timings_id id)
{
	uint32_t handler = FIELD(reader, kprof_irq_record, handler);
	size_t first = FIELD(reader, kprof_irq_record, first_bucket);
	struct irq_stat irq = {
		.cpu = FIELD(reader, kprof_irq_record, cpu),
		.type = FIELD(reader, kprof_irq_record, type),
		.irq = FIELD(reader, kprof_irq_record, irq),
		.name = NAME_FIELD(reader, kprof_irq_record, name),
		.handler = handler ? handler - 1 : NO_INDEX,
		.count = FIELD(reader, kprof_irq_record, count),
		.total_ns = FIELD(reader, kprof_irq_record, total_ns),
		.max_ns = FIELD(reader, kprof_irq_record, max_ns),
		.estimated = ADDED_FIELD(reader, kprof_irq_record, estimated),
	};

	if (id == TIMINGS_IRQS && irq.type >= KPROF_NR_IRQ_TYPES)
		return too_new("type of handler", irq.type);
	if (id == TIMINGS_WORK && irq.work >= KPROF_NR_WORK_TYPES)
		return too_new("type of work", irq.work);
	if (irq.cpu >= KPROF_MAX_CPUS || handler > reader->profile->locations.count)
		return damaged(reader, "a handler on a CPU or at an address that is not listed");
	if (first + reader->tail_size / 8 > KPROF_IRQ_BUCKETS)
		return damaged(reader, "a handler with too many durations");
	if (!irq.name)
		return damaged(reader, "a name that has no end");
	if (profile_timed_rows(reader->profile) == PROFILE_MAX_IRQS)
		return profile_too_many_irqs();

	for (size_t i = 0; i < reader->tail_size / 8; i++)
		irq.buckets[first + i] = load(reader, reader->tail + 8 * i, 8);
	vec_push(&reader->profile->timings[id], irq);
	return NULL;
}

static struct error *read_irq(struct reader *reader)
{
	return read_timing(reader, TIMINGS_IRQS);
}

static struct error *read_work(struct reader *reader)
{
	return read_timing(reader, TIMINGS_WORK);
}

static struct error *read_sender(struct reader *reader)
{
	uint32_t callback = FIELD(reader, kprof_sender_record, callback);
	uint32_t serving = FIELD(reader, kprof_sender_record, serving);
	struct ipi_sender sender = {
		.cpu = FIELD(reader, kprof_sender_record, cpu),
		.work = FIELD(reader, kprof_sender_record, type),
		.callback = callback - 1,
		.serving = serving - 1,
		.name = NAME_FIELD(reader, kprof_sender_record, name),
		.count = FIELD(reader, kprof_sender_record, count),
	};

	if (sender.work >= KPROF_NR_WORK_TYPES)
		return too_new("type of work", sender.work);
	if (sender.cpu >= KPROF_MAX_CPUS ||
	    MAX(callback, serving) > reader->profile->locations.count)
		return damaged(reader, "a sender on a CPU or at an address that is not listed");
	if (!sender.name)
		return damaged(reader, "a name that has no end");
	if (profile_timed_rows(reader->profile) == PROFILE_MAX_IRQS)
		return profile_too_many_irqs();
	vec_push(&reader->profile->senders, sender);
	return NULL;
}

static struct error *read_link(struct reader *reader)
{
	struct link link = {
		.lock = FIELD(reader, kprof_link_record, lock),
		.lock_type = FIELD(reader, kprof_link_record, lock_type),
		.role = FIELD(reader, kprof_link_record, role),
		.party = FIELD(reader, kprof_link_record, party),
		.flags = FIELD(reader, kprof_link_record, flags),
		.number = FIELD(reader, kprof_link_record, number),
		.thread = NAME_FIELD(reader, kprof_link_record, thread),
	};

	if (link.lock_type >= KPROF_NR_LOCK_TYPES)
		return too_new("type of lock", link.lock_type);
	if (link.role >= KPROF_NR_ROLES)
		return too_new("role", link.role);
	if (link.party >= KPROF_NR_PARTIES)
		return too_new("type of waker", link.party);
	if (link.party == KPROF_PARTY_TIMER && link.number - 1 >= reader->profile->locations.count)
		return damaged(reader, "a timer at an address that is not listed");
	if (!link.thread || !memchr(reader->tail, '\0', reader->tail_size))
		return damaged(reader, "a name that has no end");
	link.lock_name = profile_string(reader->profile, reader->tail);
	reader->name_bytes += reader->tail_size;
	vec_push(&reader->profile->links, link);
	return NULL;
}

static struct error *read_latency(struct reader *reader)
{
	uint32_t site = FIELD(reader, kprof_latency_record, site);
	struct latency latency = {
		.cpu = FIELD(reader, kprof_latency_record, cpu),
		.type = FIELD(reader, kprof_latency_record, type),
		.irq = FIELD(reader, kprof_latency_record, irq),
		.site = site - 1,
		.thread = reader->empty,
		.count = FIELD(reader, kprof_latency_record, count),
		.total_ns = FIELD(reader, kprof_latency_record, total_ns),
		.max_ns = FIELD(reader, kprof_latency_record, max_ns),
		.at_ns = FIELD(reader, kprof_latency_record, at_ns),
		.key = FIELD(reader, kprof_latency_record, key),
		.clock_ns = FIELD(reader, kprof_latency_record, clock_ns),
	};

	if (latency.type >= KPROF_NR_LATENCY_TYPES)
		return too_new("type of latency", latency.type);
	if (latency.cpu >= KPROF_MAX_CPUS || site > reader->profile->locations.count)
		return damaged(reader, "a latency on a CPU or at an address that is not listed");

	/* Only a recorder knows of the time before the reset. */
	if (!reader->on_other && (int64_t)latency.at_ns < 0)
		latency.at_ns = 0;

	/* A recorder joins them, and the module gives one for each stack that a thread woke in. */
	if (!reader->on_other && profile_timed_rows(reader->profile) >= PROFILE_MAX_IRQS)
		return profile_too_many_irqs();
	vec_push(&reader->profile->latencies, latency);
	return NULL;
}

static struct error *read_moment(struct reader *reader)
{
	struct timeline_cell cell = {
		.cpu = FIELD(reader, kprof_moment_record, cpu),
		.bin = FIELD(reader, kprof_moment_record, moment),
	};

	if (cell.cpu >= KPROF_MAX_CPUS || reader->tail_size / 8 < KPROF_NR_CONTEXTS)
		return damaged(reader, "a moment with too few counts, or on an impossible CPU");
	for (size_t i = 0; i < KPROF_NR_CONTEXTS; i++)
		cell.counts[i] = load(reader, reader->tail + 8 * i, 8);
	vec_push(&reader->run->timeline, cell);
	return NULL;
}

static const struct record_reader {
	struct error *(*read)(struct reader *reader);
	size_t least_size; /* of its fixed part, as it was first released */
	bool has_name;
} readers[] = {
	[KPROF_RECORD_END] = { read_end, END_OF(kprof_end_record, size), false },
	[KPROF_RECORD_RUN] = { read_run, END_OF(kprof_run_record, waits_dropped), false },
	[KPROF_RECORD_CPU] = { read_cpu, END_OF(kprof_cpu_record, irqs_dropped), false },
	[KPROF_RECORD_ANCHOR] = { read_anchor, END_OF(kprof_anchor_record, address), true },
	[KPROF_RECORD_IMAGE] = { read_image, END_OF(kprof_image_record, load), true },
	[KPROF_RECORD_SYMBOL] = { read_symbol, END_OF(kprof_symbol_record, image), true },
	[KPROF_RECORD_LOCATION] = { read_location, END_OF(kprof_location_record, symbol), false },
	[KPROF_RECORD_SAMPLE] = { read_sample, END_OF(kprof_sample_record, callback), false },
	[KPROF_RECORD_TASK] = { read_task, END_OF(kprof_task_record, thread), false },
	[KPROF_RECORD_WAIT] = { read_wait, END_OF(kprof_wait_record, blocked_ns), false },
	[KPROF_RECORD_MOMENT] = { read_moment, END_OF(kprof_moment_record, moment), false },
	[KPROF_RECORD_IRQ] = { read_irq, END_OF(kprof_irq_record, name), false },
	[KPROF_RECORD_WORK] = { read_work, END_OF(kprof_irq_record, estimated), false },
	[KPROF_RECORD_SENDER] = { read_sender, END_OF(kprof_sender_record, count), false },
	[KPROF_RECORD_LINK] = { read_link, END_OF(kprof_link_record, thread), false },
	[KPROF_RECORD_LATENCY] = { read_latency, END_OF(kprof_latency_record, clock_ns), false },
};

static struct error *read_known(struct reader *reader, const struct record_reader *how, size_t size)
{
	size_t tail = FIELD(reader, kprof_record, tail);

	if (tail < how->least_size || tail > size || tail % 8)
		return damaged(reader, "a record with an impossible layout");
	reader->fixed_size = tail;
	reader->tail = reader->data + reader->offset + tail;
	reader->tail_size = size - tail;
	if (how->has_name) {
		if (!memchr(reader->tail, '\0', reader->tail_size) || !reader->tail[0])
			return damaged(reader, "a name that is empty or has no end");
		reader->name = profile_string(reader->profile, reader->tail);
		reader->name_bytes += reader->tail_size;
	}
	return how->read(reader);
}

struct error *dump_read_record(struct reader *reader, size_t type, size_t size)
{
	if (type < ARRAY_SIZE(readers) && readers[type].read)
		return read_known(reader, &readers[type], size);
	if (reader->on_other)
		reader->on_other(reader->context, (const void *)(reader->data + reader->offset));
	return NULL;
}
