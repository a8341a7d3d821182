// SPDX-License-Identifier: GPL-2.0
/* Makes up recordings. A stack is a random walk in a fixed call graph, which has cycles. */
#include "made_up.h"

#include <stdio.h>
#include <string.h>

#include "base/macros.h"

#define FUNCTION_SIZE 256
#define SITES 8 /* locations in each function, each of which calls one other */
#define ROOTS 4

/* The code of one image is a fixed part of all functions. User code comes last. */
static const struct part {
	enum image_kind kind;
	const char *name;
	uint64_t start;
	uint32_t sixteenths;
} parts[] = {
	{ IMAGE_KERNEL, "vmlinux", 0xffffffff81000000, 8 },
	{ IMAGE_MODULE, "nic", 0xffffffffc0000000, 2 },
	{ IMAGE_MODULE, "disk", 0xffffffffd0000000, 1 },
	{ IMAGE_UNKNOWN, "unknown", 0xffffffffe0000000, 1 },
	{ IMAGE_FILE, "libc.so.6", 0x1000, 2 },
	{ IMAGE_FILE, "server", 0x1000, 2 },
};

#define KERNEL_SIXTEENTHS 12

struct maker {
	struct profile *profile;
	const struct shape *shape;
	uint64_t state;
	uint32_t run, first_location, first_task;
	uint32_t functions, kernel_functions;
	struct intern stacks;
};

uint32_t pick_below(uint64_t *state, uint32_t limit)
{
	uint64_t value = *state += 0x9e3779b97f4a7c15;

	value = (value ^ value >> 32) * 0xd6e8feb86659fd93;
	value = (value ^ value >> 32) * 0xd6e8feb86659fd93;
	return (value >> 32) * limit >> 32;
}

static uint32_t pick(struct maker *maker, uint32_t limit)
{
	return pick_below(&maker->state, limit);
}

static bool rarely(struct maker *maker)
{
	return maker->shape->awkward && !pick(maker, 8);
}

static const char *numbered(struct maker *maker, const char *stem, uint32_t number)
{
	static const char *const odd[] = { "", "twin", "a;b 12", "\xff\n", "[truncated]", "=[*]" };
	char name[64];

	if (maker->shape->awkward && number % 4 == 3)
		return profile_string(maker->profile, odd[number / 4 % ARRAY_SIZE(odd)]);
	snprintf(name, sizeof(name), "%s%u", stem, number);
	return profile_string(maker->profile, name);
}

static void add_run(struct maker *maker)
{
	struct profile *profile = maker->profile;
	struct run *run;

	maker->run = profile_add_run(profile);
	run = &profile->runs.items[maker->run];
	run->host = numbered(maker, "host", pick(maker, maker->shape->hosts));
	run->release = profile_string(profile, "6.1.0-made-up");
	run->arch = profile_string(profile, "x86_64");
	for (size_t i = 0; i < sizeof(run->id); i++)
		run->id[i] = pick(maker, 256);
	run->word_size = 8;
	run->flags = KPROF_RUN_NAMES | KPROF_RUN_IRQS | KPROF_RUN_RECORDING | KPROF_RUN_STACKS |
		     KPROF_RUN_WALL;
	run->hz = rarely(maker) ? 4000 : 1000;
	run->period_ns = 1000000000 / run->hz;
	run->bin_ns = 1 << KPROF_MOMENT_SHIFT;
	run->duration_ns = TIMELINE_BINS * run->bin_ns;
	for (uint32_t cpu = 0; cpu < maker->shape->cpus; cpu++) {
		vec_push(&run->cpus,
			 (struct cpu_audit){ .cpu = cpu, .active_ns = run->duration_ns });
		for (uint32_t bin = 0; bin < TIMELINE_BINS; bin += maker->shape->awkward ? 50 : 1)
			vec_push(&run->timeline,
				 (struct timeline_cell){ cpu, bin, { 1, pick(maker, 30) } });
	}
}

static void add_function(struct maker *maker, uint32_t image, uint64_t start)
{
	static const char *const stems[] = { "tcp_send_",    "ext4_write_", "schedule_",
					     "asm_sysvec_",  "memcpy_",	    "do_work_",
					     "handle_fault_" };
	struct profile *profile = maker->profile;
	uint32_t number = maker->functions++;
	struct location location = { .image = image, .function = NO_INDEX };
	struct function function = { image,
				     numbered(maker, stems[number % ARRAY_SIZE(stems)], number),
				     start, FUNCTION_SIZE };

	if (profile->images.items[image].kind != IMAGE_UNKNOWN && number % 29 != 9)
		location.function = vec_push(&profile->functions, function);
	for (uint32_t site = 0; site < SITES; site++) {
		location.address = start + site * (FUNCTION_SIZE / SITES);
		location.lines = profile->lines.count;
		location.nr_lines = maker->shape->awkward ? site % 3 : 0;
		for (uint32_t i = 0; i < location.nr_lines; i++)
			vec_push(&profile->lines,
				 (struct source_line){ function.name,
						       numbered(maker, "file", number), site + i });
		vec_push(&profile->locations, location);
	}
}

static void add_code(struct maker *maker)
{
	struct profile *profile = maker->profile;
	uint32_t unit = DIV_ROUND_UP(maker->shape->functions, 16);
	uint64_t shift = (uint64_t)pick(maker, maker->shape->one_boot ? 1 : 64) << 21;

	vec_push(&profile->runs.items[maker->run].anchors,
		 (struct named_address){ profile_string(profile, "_stext"),
					 parts[0].start + shift });
	maker->first_location = profile->locations.count;
	maker->kernel_functions = unit * KERNEL_SIXTEENTHS;
	for (const struct part *part = parts; part < parts + ARRAY_SIZE(parts); part++) {
		uint32_t index = profile_add_image(profile, maker->run, part->kind, part->name);
		struct image *image = &profile->images.items[index];
		uint64_t start = part->start + (part->kind == IMAGE_FILE ? 0 : shift);

		if (part->kind == IMAGE_KERNEL || part->kind == IMAGE_MODULE) {
			image->flags = KPROF_IMAGE_LOADED;
			image->start = start;
			image->size = (uint64_t)unit * part->sixteenths * FUNCTION_SIZE;
		}
		for (uint64_t i = 0; i < unit * part->sixteenths; i++)
			add_function(maker, index, start + i * FUNCTION_SIZE);
	}
}

static void add_tasks(struct maker *maker)
{
	maker->first_task = maker->profile->tasks.count;
	for (uint32_t i = 0; i < maker->shape->tasks; i++)
		vec_push(&maker->profile->tasks,
			 (struct task){ maker->run, 100 + i / 2 * 2, 100 + i,
					numbered(maker, "program", i / 4),
					numbered(maker, "worker", i % 8),
					i % 16 >= 14 ? KPROF_TASK_KERNEL : 0,
					numbered(maker, "/slice", i / 8) });
}

/* Fills the frames from the outermost in, among count functions from the first. */
static void walk(struct maker *maker, uint32_t *frames, uint32_t depth, uint32_t first,
		 uint32_t count)
{
	uint32_t function = first + pick(maker, MIN(ROOTS, count));

	while (depth--) {
		uint64_t site = function * SITES + pick(maker, SITES);

		frames[depth] = maker->first_location + site;
		function = first + pick_below(&site, count);
	}
}

static bool is_repeat(struct maker *maker, const uint32_t *frames, uint32_t depth)
{
	size_t known = maker->stacks.keys.count;

	return maker->shape->distinct &&
	       intern_bytes(&maker->stacks, frames, depth * sizeof(*frames)) < known;
}

static void add_stack(struct maker *maker, struct sample *sample)
{
	struct profile *profile = maker->profile;
	uint32_t *frames, kernel;

	sample->frames = profile->frames.count;
	if (rarely(maker))
		return;
	vec_reserve(&profile->frames, profile->frames.count + maker->shape->depth);
	frames = profile->frames.items + profile->frames.count;
	do {
		sample->depth = 1 + pick(maker, maker->shape->depth);
		kernel = sample->context == KPROF_CONTEXT_USER ? 0 : 1 + pick(maker, sample->depth);
		walk(maker, frames, kernel, 0, maker->kernel_functions);
		walk(maker, frames + kernel, sample->depth - kernel, maker->kernel_functions,
		     maker->functions - maker->kernel_functions);
	} while (is_repeat(maker, frames, sample->depth));
	profile->frames.count += sample->depth;
	if (sample->depth == maker->shape->depth)
		sample->flags = SAMPLE_TRUNCATED;
}

static struct sample new_sample(struct maker *maker, enum kprof_context context)
{
	static const char *const calls[] = { "", "read", "write", "futex" };
	struct sample sample = { .run = maker->run, .context = context };

	sample.count = rarely(maker) ? (uint64_t)pick(maker, 2) << 32 : 1 + pick(maker, 20);
	sample.task = maker->first_task + pick(maker, maker->shape->tasks);
	sample.syscall = profile_string(
		maker->profile,
		calls[context == KPROF_CONTEXT_KERNEL ? pick(maker, ARRAY_SIZE(calls)) : 0]);
	add_stack(maker, &sample);
	return sample;
}

static void add_sample(struct maker *maker, uint32_t cpu)
{
	struct sample sample = new_sample(maker, pick(maker, KPROF_NR_CONTEXTS));
	struct cpu_audit *audit = &maker->profile->runs.items[maker->run].cpus.items[cpu];

	sample.cpu = cpu;
	if (sample.context == KPROF_CONTEXT_HARDIRQ || sample.context == KPROF_CONTEXT_SOFTIRQ) {
		sample.irq = pick(maker, maker->shape->irqs + 1);
		sample.kind = pick(maker, KPROF_NR_KINDS);
	}
	if (sample.irq % 2) {
		sample.work = KPROF_WORK_TASKLET + sample.irq % KPROF_WORK_IPI;
		sample.callback =
			1 + maker->first_location + sample.irq % maker->kernel_functions * SITES;
	}
	if (rarely(maker))
		sample.task = NO_INDEX;
	audit->expected = audit->taken = audit->recorded += sample.count;
	vec_push(&maker->profile->samples, sample);
}

static uint32_t add_link(struct maker *maker, enum kprof_role role)
{
	uint32_t lock = pick(maker, 12);
	struct link link = {
		.run = maker->run,
		.lock = 0x1000 * (lock + 1),
		.lock_name = lock % 3 ? profile_string(maker->profile, "") :
					numbered(maker, "lock", lock),
		.lock_type = 1 + lock % (KPROF_NR_LOCK_TYPES - 1),
		.role = role,
		.party = role ? KPROF_PARTY_UNKNOWN : pick(maker, KPROF_NR_PARTIES),
		.number = 1 + maker->first_location + pick(maker, 4),
		.thread = numbered(maker, "worker", lock),
	};

	return vec_push(&maker->profile->links, link) + 1;
}

static void add_wait(struct maker *maker)
{
	struct sample wait = new_sample(maker, KPROF_CONTEXT_KERNEL);

	wait.count = 1 + pick(maker, 1000000000);
	wait.wait = 1 + pick(maker, NR_WAIT_STATES - 1);
	if (wait.wait >= WAIT_RUNNABLE) {
		struct lengths lengths = { .count = 1, .max_ns = wait.count };

		vec_push(&lengths.buckets,
			 (struct length_bucket){ pick(maker, KPROF_LENGTH_BUCKETS), 1 });
		wait.lengths = vec_push(&maker->profile->lengths, lengths) + 1;
		wait.link = add_link(maker, KPROF_ROLE_NONE);
	}
	vec_push(&maker->profile->series[series_of(&wait.attributes)], wait);
	if (wait.wait == WAIT_LOCK && maker->shape->samples)
		maker->profile->samples
			.items[maker->profile->samples.count - 1 -
			       pick(maker, MIN(maker->shape->samples, 1000))]
			.link = add_link(maker, KPROF_ROLE_SPINNING + pick(maker, 2));
}

static void add_irq(struct maker *maker, uint32_t cpu, uint32_t line)
{
	struct irq_stat irq = {
		.run = maker->run,
		.cpu = cpu,
		.type = line % KPROF_NR_IRQ_TYPES,
		.irq = line,
		.handler = maker->first_location + line % maker->kernel_functions * SITES,
		.name = numbered(maker, "queue", line),
		.count = 1 + pick(maker, 1000),
	};

	if (irq.type == KPROF_IRQ_SOFT)
		irq.handler = NO_INDEX;
	irq.max_ns = 256 + pick(maker, 256);
	irq.total_ns = irq.count * irq.max_ns;
	irq.buckets[irq.max_ns / 32] = irq.count;
	vec_push(&maker->profile->irqs, irq);
	if (line)
		return;
	irq.work = KPROF_WORK_IPI;
	vec_push(&maker->profile->work, irq);
	vec_push(&maker->profile->senders, (struct ipi_sender){ irq.run, cpu, irq.work, irq.handler,
								NO_INDEX, irq.name, irq.count });
}

void add_made_up_run(struct profile *profile, const struct shape *shape, uint64_t seed)
{
	struct maker maker = { .profile = profile, .shape = shape, .state = seed };

	profile->format = FORMAT_SAVED;
	add_run(&maker);
	if (shape->one_boot)
		profile->runs.items[maker.run].unix_ns = (seed >> 32) * 60000000000;
	add_code(&maker);
	add_tasks(&maker);
	for (uint64_t i = 0; i < shape->samples; i++)
		add_sample(&maker, i * shape->cpus / shape->samples);
	for (uint32_t i = 0; i < shape->waits; i++)
		add_wait(&maker);
	for (uint32_t cpu = 0; cpu < shape->cpus; cpu++)
		for (uint32_t line = 0; line < shape->irqs; line++)
			add_irq(&maker, cpu, line);
	intern_free(&maker.stacks);
}
