// SPDX-License-Identifier: GPL-2.0
/* Makes profiles that use every field of the saved format. */
#include "saved_random.h"

#include "format/saved_format.h"
#include "profile/slices.h"

static uint32_t pick(uint32_t limit)
{
	return lrand48() % limit;
}

/* Of any length as a varint, and small enough that a few add up without wrapping. */
static uint64_t any_number(void)
{
	return ((uint64_t)lrand48() << 31 | lrand48()) >> pick(63);
}

static const char *any_string(struct profile *profile)
{
	char string[8] = {};

	for (size_t i = pick(sizeof(string)); i; i--)
		string[i - 1] = pick(4) ? 'a' + pick(3) : 1 + pick(255);
	return profile_string(profile, string);
}

static struct named_address any_address(struct profile *profile)
{
	return (struct named_address){ any_string(profile), ~any_number() };
}

static void add_audit(struct run *run, uint32_t cpu)
{
	struct cpu_audit audit = {
		.cpu = cpu,
		.source = pick(KPROF_NR_SOURCES),
		.flags = pick(16),
		.active_ns = any_number(),
		.expected = any_number(),
		.taken = any_number(),
		.recorded = any_number(),
		.irqs_dropped = any_number(),
		.latencies_dropped = any_number(),
	};

	audit.dropped[pick(KPROF_MAX_CAUSES)] = any_number();
	audit.missed[pick(KPROF_MAX_CAUSES)] = any_number();
	vec_push(&run->cpus, audit);
}

static uint32_t add_run(struct profile *profile)
{
	struct run run = {
		.host = any_string(profile),
		.release = any_string(profile),
		.arch = any_string(profile),
		.command = any_string(profile),
		.word_size = 4 << pick(2),
		.flags = pick(256),
		.source = pick(2) ? KPROF_SOURCE_TIMER : KPROF_SOURCE_NMI,
		.hz = pick(KPROF_MAX_HZ),
		.event = pick(KPROF_NR_EVENTS),
		.raw_event = any_number(),
		.event_period = any_number(),
		.period_ns = pick(10000000),
		.unix_ns = any_number(),
		.duration_ns = pick(1000000000),
		.threads_dropped = any_number(),
		.waits_dropped = any_number(),
		.locks_dropped = any_number(),
		.locks_unseen = pick(999),
		.locks_half_seen = pick(999),
		.bin_ns = 1 + pick(1000000000),
	};

	for (size_t i = 0; i < sizeof(run.id); i++)
		run.id[i] = pick(256);
	for (uint32_t cpu = pick(3); cpu < 6; cpu += 1 + pick(4)) {
		add_audit(&run, cpu);
		vec_push(&run.timeline, (struct timeline_cell){ cpu,
								pick(TIMELINE_BINS),
								{ pick(2), 0, any_number() } });
		vec_push(&run.anchors, any_address(profile));
		vec_push(&run.warnings, any_string(profile));
	}
	return vec_push(&profile->runs, run);
}

static void add_location(struct profile *profile, uint32_t image)
{
	struct function function = { image, any_string(profile), any_number(), any_number() };
	struct location location = {
		.image = image,
		.function = NO_INDEX,
		.address = ~any_number(),
		.lines = profile->lines.count,
		.nr_lines = pick(3),
	};

	if (pick(3))
		location.function = vec_push(&profile->functions, function);
	for (size_t i = 0; i < location.nr_lines; i++)
		vec_push(&profile->lines, (struct source_line){ any_string(profile),
								any_string(profile), pick(999) });
	vec_push(&profile->locations, location);
}

static void add_image(struct profile *profile, uint32_t run, enum image_kind kind)
{
	uint32_t index = profile_add_image(profile, run, kind, any_string(profile));
	struct image *image = &profile->images.items[index];

	image->flags = pick(4);
	image->path = any_string(profile);
	image->note = any_string(profile);
	image->build_id = profile_string(profile, pick(2) ? "09af" : "");
	image->start = any_number();
	image->size = any_number();
	for (int i = pick(3); i; i--)
		vec_push(&image->sections, any_address(profile));
	for (int i = pick(3); i; i--) {
		vec_push(&image->targets, any_address(profile));
		image_add_text(image, any_number(), &(uint64_t){ any_number() }, 1 + pick(8));
	}
	for (int i = 1 + pick(2); i; i--)
		add_location(profile, index);
}

/* These two return its number. */
static uint32_t add_link(struct profile *profile, uint32_t run)
{
	struct link link = {
		.run = run,
		.lock = ~any_number(),
		.lock_name = any_string(profile),
		.thread = any_string(profile),
		.number = pick(99999),
		.lock_type = 1 + pick(KPROF_NR_LOCK_TYPES - 1),
		.role = pick(KPROF_NR_ROLES),
		.party = pick(KPROF_NR_PARTIES),
		.flags = pick(2),
	};

	if (link.party == KPROF_PARTY_TIMER)
		link.number = profile->locations.count;
	return vec_push(&profile->links, link) + 1;
}

static uint32_t add_lengths(struct profile *profile)
{
	struct lengths lengths = { .max_ns = 1 + any_number() };

	for (uint32_t i = pick(300); i < KPROF_LENGTH_BUCKETS; i += 1 + pick(99)) {
		vec_push(&lengths.buckets, (struct length_bucket){ i, 1 + pick(1 << 30) });
		lengths.count += lengths.buckets.items[lengths.buckets.count - 1].count;
	}
	return vec_push(&profile->lengths, lengths) + 1;
}

static void add_sample(struct profile *profile, uint32_t run, uint32_t first_location, bool wait)
{
	struct task task = {
		run,	 pick(99999),	     pick(99999), any_string(profile), any_string(profile),
		pick(2), any_string(profile)
	};
	struct sample sample = {
		.count = any_number() >> 30,
		.run = run,
		.cpu = pick(KPROF_MAX_CPUS),
		.frames = profile->frames.count,
		.task = NO_INDEX,
		.syscall = any_string(profile),
		.irq = pick(300),
		.flags = pick(2) ? SAMPLE_TRUNCATED : 0,
		.depth = pick(40) ? pick(4) : PROFILE_MAX_DEPTH,
		.context = pick(KPROF_NR_CONTEXTS),
		.kind = pick(KPROF_NR_KINDS),
		.work = pick(KPROF_NR_WORK_TYPES),
		.callback = pick(2) ? profile->locations.count : 0,
	};

	if (wait)
		sample.wait = 1 + pick(NR_WAIT_STATES - 1);
	if (wait && pick(3))
		sample.lengths = add_lengths(profile);
	if (sample.wait == WAIT_LOCK || pick(2))
		sample.link = add_link(profile, run);
	if (wait || pick(3))
		sample.task = vec_push(&profile->tasks, task);
	for (size_t i = 0; i < sample.depth; i++)
		vec_push(&profile->frames,
			 first_location + pick(profile->locations.count - first_location));
	vec_push(&profile->series[series_of(&sample.attributes)], sample);
}

static void add_irq(struct profile *profile, uint32_t run)
{
	struct irq_stat irq = {
		.run = run,
		.cpu = pick(8),
		.type = pick(KPROF_NR_IRQ_TYPES),
		.irq = pick(300),
		.handler = pick(2) ? profile->locations.count - 1 : NO_INDEX,
		.name = any_string(profile),
		.count = any_number(),
		.total_ns = any_number(),
		.max_ns = any_number(),
	};

	irq.buckets[pick(KPROF_IRQ_BUCKETS)] = any_number();
	vec_push(&profile->irqs, irq);
	irq.work = pick(KPROF_NR_WORK_TYPES);
	vec_push(&profile->work, irq);
	vec_push(&profile->senders,
		 (struct ipi_sender){ run, pick(8), irq.work, irq.handler,
				      pick(2) ? profile->locations.count - 1 : NO_INDEX,
				      any_string(profile), any_number() });
}

static void add_latency(struct profile *profile, uint32_t run)
{
	struct latency latency = {
		.run = run,
		.cpu = pick(8),
		.type = pick(KPROF_NR_LATENCY_TYPES),
		.irq = pick(300),
		.site = pick(2) ? profile->locations.count - 1 : NO_INDEX,
		.thread = any_string(profile),
		.count = any_number(),
		.total_ns = any_number(),
		.max_ns = any_number(),
		.at_ns = any_number(),
		.frames = profile->frames.count,
		.depth = pick(3),
		.flags = pick(2) ? SAMPLE_TRUNCATED : 0,
	};

	for (size_t i = 0; i < latency.depth; i++)
		vec_push(&profile->frames, profile->locations.count - 1 - i);
	vec_push(&profile->latencies, latency);
}

/* Each slice gets part of what is left of the count, and the last gets the rest. */
static void deal_out(struct run *run, enum gain_table table, uint32_t row, uint64_t count)
{
	vec_for_each(slice, &run->slices) {
		uint64_t part = slice == &run->slices.items[RANDOM_SLICES - 1] ?
					count :
					count / 4 * pick(4);

		gains_add(&slice->gains, table, row, FIGURE_COUNT, part);
		count -= part;
	}
}

/* Only the counts of series and counters have gains. */
static void add_slices(struct profile *profile, uint32_t index)
{
	struct run *run = &profile->runs.items[index];
	struct counter counter = { index, pick(NR_COUNTER_TYPES), any_string(profile),
				   any_number() };

	for (uint64_t i = 0; i < RANDOM_SLICES; i++)
		vec_push(&run->slices,
			 (struct slice){ i * RANDOM_SLICE_NS, (i + 1) * RANDOM_SLICE_NS, {} });
	for (enum series_id id = 0; id < NR_SERIES; id++)
		vec_for_each(entry, &profile->series[id])
			if (entry->run == index)
				deal_out(run, series_gains(id), entry - profile->series[id].items,
					 entry->count);
	deal_out(run, GAINS_COUNTERS, vec_push(&profile->counters, counter), counter.count);
}

void add_random_runs(struct profile *profile, long seed, int count)
{
	srand48(seed);
	while (count--) {
		uint32_t run = add_run(profile), first_location = profile->locations.count;

		for (int kind = 0; kind <= IMAGE_UNMAPPED; kind++)
			add_image(profile, run, kind);
		for (int i = 0; i < 10; i++)
			add_sample(profile, run, first_location, i >= 8);
		add_irq(profile, run);
		add_latency(profile, run);
		add_slices(profile, run);
	}
}

void random_profile(struct profile *profile, long seed, int runs)
{
	profile_init(profile, "generated");
	add_random_runs(profile, seed, runs);
}
