// SPDX-License-Identifier: GPL-2.0
/* Finds each part by a key of whole words, so that no padding gets into it. */
#include "capture/builder.h"

#include <string.h>

#include "base/macros.h"
#include "capture/timeline.h"

#define SAMPLE_KEY_WORDS 6

static uint64_t word_of(struct builder *builder, const char **string)
{
	*string = profile_string(&builder->profile, *string);
	return (uintptr_t)*string;
}

void builder_init(struct builder *builder)
{
	*builder = (struct builder){};
	profile_init(&builder->profile, "the recording");
	builder->profile.format = FORMAT_SAVED;
	profile_add_run(&builder->profile);
	builder_image(builder, IMAGE_KERNEL, "vmlinux", 0, &(bool){ false });
	builder_image(builder, IMAGE_UNKNOWN, "unknown", 0, &(bool){ false });
}

void builder_free(struct builder *builder)
{
	struct intern *sets[] = { &builder->images, &builder->functions, &builder->locations,
				  &builder->tasks,  &builder->samples,	 &builder->waits,
				  &builder->irqs };

	for (size_t i = 0; i < ARRAY_SIZE(sets); i++)
		intern_free(sets[i]);
	profile_free(&builder->profile);
}

uint32_t builder_image(struct builder *builder, enum image_kind kind, const char *name,
		       uint64_t identity, bool *is_new)
{
	uint64_t key[] = { kind, word_of(builder, &name), identity };
	uint32_t index = intern_bytes(&builder->images, key, sizeof(key));

	*is_new = index == builder->profile.images.count;
	if (*is_new)
		profile_add_image(&builder->profile, 0, kind, name);
	return index;
}

uint32_t builder_function(struct builder *builder, const struct function *given)
{
	struct function function = *given;
	uint64_t key[] = { function.image, function.start, word_of(builder, &function.name) };
	uint32_t index = intern_bytes(&builder->functions, key, sizeof(key));

	if (index == builder->profile.functions.count)
		vec_push(&builder->profile.functions, function);
	return index;
}

uint32_t builder_location(struct builder *builder, uint32_t image, uint32_t function,
			  uint64_t address, bool *is_new)
{
	uint64_t key[] = { (uint64_t)image << 32 | function, address };
	uint32_t index = intern_bytes(&builder->locations, key, sizeof(key));

	*is_new = index == builder->profile.locations.count;
	if (*is_new)
		vec_push(&builder->profile.locations, (struct location){ .image = image,
									 .function = function,
									 .address = address });
	return index;
}

uint32_t builder_task(struct builder *builder, const struct task *given)
{
	struct task task = *given;
	uint64_t key[] = { (uint64_t)task.pid << 32 | task.tid, word_of(builder, &task.process),
			   word_of(builder, &task.thread) };
	uint32_t index = intern_bytes(&builder->tasks, key, sizeof(key));

	if (index == builder->profile.tasks.count)
		vec_push(&builder->profile.tasks, task);
	return index;
}

void builder_sample(struct builder *builder, const struct sample *sample, const uint32_t *frames)
{
	uint64_t syscall = (uintptr_t)sample->syscall;
	uint32_t key[SAMPLE_KEY_WORDS + 2 * KPROF_MAX_DEPTH];
	struct profile *profile = &builder->profile;
	sample_list *all = sample->wait ? &profile->waits : &profile->samples;
	uint32_t index;

	key[0] = sample->cpu;
	key[1] = sample->task;
	key[2] = sample->irq;
	key[3] = (uint32_t)sample->wait << 24 | sample->flags << 16 | sample->context << 8 |
		 sample->kind;
	key[4] = syscall;
	key[5] = syscall >> 32;
	memcpy(key + SAMPLE_KEY_WORDS, frames, sample->depth * sizeof(*frames));
	index = intern_bytes(sample->wait ? &builder->waits : &builder->samples, key,
			     (SAMPLE_KEY_WORDS + sample->depth) * sizeof(*key));
	if (index < all->count) {
		all->items[index].count += sample->count;
		return;
	}
	vec_push(all, *sample);
	all->items[index].frames = profile->frames.count;
	vec_append(&profile->frames, frames, sample->depth);
}

void builder_irq(struct builder *builder, const struct irq_stat *irq)
{
	const char *name = irq->name;
	uint64_t key[] = { irq->cpu, irq->type, irq->irq, irq->handler, word_of(builder, &name) };
	uint32_t index = intern_bytes(&builder->irqs, key, sizeof(key));

	if (index < builder->profile.irqs.count) {
		irq_stat_add(&builder->profile.irqs.items[index], irq);
		return;
	}
	vec_push(&builder->profile.irqs, *irq);
	builder->profile.irqs.items[index].name = name;
}

static int compare_cpus(const void *left, const void *right)
{
	return COMPARE(((const struct cpu_audit *)left)->cpu,
		       ((const struct cpu_audit *)right)->cpu);
}

static void add_cpu(struct run *run, const struct cpu_audit *more)
{
	struct cpu_audit *cpu = (struct cpu_audit *)run_find_cpu(run, more->cpu);

	if (!cpu) {
		vec_push(&run->cpus, *more);
		vec_sort(&run->cpus, compare_cpus);
		return;
	}
	cpu->source = more->source;
	cpu->flags = more->flags | (cpu->flags & (KPROF_CPU_DEAD | KPROF_CPU_ISOLATED));
	cpu_audit_add(cpu, more);

	/* Each stretch rounds its own figure down. */
	if (run->period_ns)
		cpu->expected = cpu->active_ns / run->period_ns;
}

static void begin_run(struct builder *builder, struct run *run, const struct run *first)
{
	struct profile *profile = &builder->profile;
	struct run copy = *first;

	copy.host = profile_string(profile, first->host);
	copy.release = profile_string(profile, first->release);
	copy.arch = profile_string(profile, first->arch);
	copy.flags = (first->flags & ~KPROF_RUN_RUNNING) | run->flags;
	copy.duration_ns = copy.threads_dropped = copy.waits_dropped = 0;
	copy.cpus = run->cpus;
	copy.timeline = run->timeline;
	copy.anchors = run->anchors;
	copy.warnings = run->warnings;
	*run = copy;
	vec_for_each(anchor, &first->anchors)
		vec_push(&run->anchors,
			 (struct named_address){ profile_string(profile, anchor->name),
						 anchor->address });
}

void builder_run(struct builder *builder, const struct run *more)
{
	struct run *run = builder->profile.runs.items;

	if (!run->word_size)
		begin_run(builder, run, more);
	timeline_extend(run, more, &builder->first_moment);
	run->flags |= more->flags & (KPROF_RUN_NO_GUESTS | KPROF_RUN_HYBRID);
	run->duration_ns += more->duration_ns;
	run->threads_dropped += more->threads_dropped;
	run->waits_dropped += more->waits_dropped;
	vec_for_each(cpu, &more->cpus)
		add_cpu(run, cpu);
}
