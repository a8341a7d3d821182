// SPDX-License-Identifier: GPL-2.0
/* Gives each user address its file, and carries the kernel's names over. */
#include "capture/resolver.h"

#include <unistd.h>

#include "base/alloc.h"
#include "capture/sysfs.h"
#include "profile/shrink.h"
#include "profile/syscalls.h"

#define CACHE_BITS 13

struct cached_location {
	uint64_t address, tag; /* see history_tag() */
	uint32_t location;
};

static uint32_t plain_image(struct resolver *resolver, enum image_kind kind, const char *name)
{
	const struct image image = { kind, .name = name, .path = "", .note = "", .build_id = "" };

	return builder_image(&resolver->builder, &image, 0, &(bool){ false });
}

void resolver_init(struct resolver *resolver, struct history *history,
		   const struct profile *snapshot)
{
	*resolver = (struct resolver){
		.history = history,
		.snapshot = snapshot,
		.own_pid = getpid(),
		.code = { .builder = &resolver->builder,
			  .checkpoint = &resolver->checkpoint,
			  .files = &history->files },
	};
	builder_init(&resolver->builder, "the recording");
	resolver->builder.has_slices = true;
	profile_add_run(&resolver->builder.profile);
	plain_image(resolver, IMAGE_KERNEL, "vmlinux");
	plain_image(resolver, IMAGE_UNKNOWN, "unknown");
}

void resolver_forget_snapshot(struct resolver *resolver)
{
	vec_free(&resolver->images);
	vec_free(&resolver->functions);
	vec_free(&resolver->locations);
	vec_free(&resolver->tasks);
	vec_free(&resolver->links);
}

static void forget_profile(struct resolver *resolver)
{
	resolver_forget_snapshot(resolver);
	free(resolver->cache);
	resolver->cache = NULL;
	vec_free(&resolver->syscall_names);
	intern_free(&resolver->syscalls);
	user_code_clear(&resolver->code);
	checkpoint_reset(&resolver->checkpoint);
}

void resolver_free(struct resolver *resolver)
{
	forget_profile(resolver);
	builder_free(&resolver->builder);
}

void resolver_shrink(struct resolver *resolver, uint64_t goal)
{
	struct profile profile;

	user_code_name(&resolver->code, false);
	forget_profile(resolver);
	profile = builder_finish(&resolver->builder);
	profile_shrink(&profile, goal, &resolver->builder);
	resolver->builder.has_slices = true;
}

/* A later snapshot may list the same load when sysfs no longer describes it. */
static uint32_t kernel_image(struct resolver *resolver, uint32_t index)
{
	const struct image *from = &resolver->snapshot->images.items[index];
	struct profile *profile = &resolver->builder.profile;
	struct image bare = *from;
	bool is_new;

	if (resolver->images.items[index] != NO_INDEX)
		return resolver->images.items[index];
	bare.build_id = "";
	resolver->images.items[index] =
		builder_image(&resolver->builder, &bare, from->load, &is_new);
	if (is_new)
		profile->images.items[profile->images.count - 1].build_id =
			profile_string(profile, from->build_id);
	return resolver->images.items[index];
}

static uint32_t kernel_function(struct resolver *resolver, uint32_t index)
{
	if (index != NO_INDEX && resolver->functions.items[index] == NO_INDEX) {
		struct function copy = resolver->snapshot->functions.items[index];

		copy.image = kernel_image(resolver, copy.image);
		resolver->functions.items[index] = builder_function(&resolver->builder, &copy);
	}
	return index == NO_INDEX ? NO_INDEX : resolver->functions.items[index];
}

static uint32_t kernel_location(struct resolver *resolver, uint32_t index)
{
	const struct location *from = &resolver->snapshot->locations.items[index];

	return builder_location(&resolver->builder, kernel_image(resolver, from->image),
				kernel_function(resolver, from->function), from->address,
				&(bool){ false });
}

static uint32_t generated_location(struct resolver *resolver, uint32_t index,
				   const struct raw_sample *when)
{
	uint64_t address = resolver->snapshot->locations.items[index].address;
	const struct mapping *code;
	struct function function;

	if (history_lookup(resolver->history, 0, NULL, when, address, &code) != LOOKUP_FOUND ||
	    !code->name)
		return kernel_location(resolver, index);
	function = (struct function){ plain_image(resolver, IMAGE_UNKNOWN, "[generated]"),
				      code->name, code->start, code->size };
	return builder_location(&resolver->builder, function.image,
				builder_function(&resolver->builder, &function), address,
				&(bool){ false });
}

static void begin_run(struct resolver *resolver, const struct run *first)
{
	struct profile *profile = &resolver->builder.profile;
	struct run *run = profile->runs.items, bare = *first;
	struct image *kernel = profile->images.items;

	bare.flags = (first->flags & ~(KPROF_RUN_RUNNING | KPROF_RUN_IDS | KPROF_RUN_CONTINUED)) |
		     run->flags;
	bare.duration_ns = bare.threads_dropped = bare.waits_dropped = bare.locks_dropped = 0;
	bare.cpus.count = bare.timeline.count = 0;
	run_free(run);
	*run = profile_copy_run(profile, &bare);

	kernel->flags = resolver->snapshot->images.items[0].flags;
	kernel->start = resolver->snapshot->images.items[0].start;
	kernel->size = resolver->snapshot->images.items[0].size;
	sysfs_describe_image(profile, kernel, "");
}

uint32_t resolve_location(struct resolver *resolver, uint32_t index)
{
	return index == NO_INDEX ? NO_INDEX : kernel_location(resolver, index);
}

static void add_timings(struct resolver *resolver)
{
	for (enum timings_id id = 0; id < NR_TIMINGS; id++) {
		vec_for_each(each, &resolver->snapshot->timings[id]) {
			struct irq_stat stat = *each;

			stat.handler = resolve_location(resolver, stat.handler);
			builder_timing(&resolver->builder, id, &stat);
		}
	}
	vec_for_each(each, &resolver->snapshot->senders) {
		struct ipi_sender sender = *each;

		sender.callback = resolve_location(resolver, sender.callback);
		sender.serving = resolve_location(resolver, sender.serving);
		builder_sender(&resolver->builder, &sender);
	}
	vec_for_each(each, &resolver->snapshot->counters)
		builder_counter(&resolver->builder, each);
}

#define extend(map, size)             \
	while ((map)->count < (size)) \
	vec_push(map, NO_INDEX)

void resolver_begin(struct resolver *resolver)
{
	const struct profile *snapshot = resolver->snapshot;

	extend(&resolver->images, snapshot->images.count);
	extend(&resolver->functions, snapshot->functions.count);
	extend(&resolver->locations, snapshot->locations.count);
	extend(&resolver->tasks, snapshot->tasks.count);
	extend(&resolver->links, snapshot->links.count);
	if (!resolver->builder.profile.runs.items[0].word_size)
		begin_run(resolver, snapshot->runs.items);
	builder_extend_run(&resolver->builder, 0, snapshot->runs.items);
	add_timings(resolver);
}

static const char *name_syscall(struct resolver *resolver, const struct raw_sample *raw)
{
	uint32_t key[] = { raw->syscall_arch, raw->syscall };
	uint32_t index = intern_bytes(&resolver->syscalls, key, sizeof(key));

	if (index == resolver->syscall_names.count) {
		char *name = raw->syscall_arch ? syscall_name(raw->syscall_arch, raw->syscall) :
						 xstrdup("");

		vec_push(&resolver->syscall_names,
			 profile_string(&resolver->builder.profile, name));
		free(name);
	}
	return resolver->syscall_names.items[index];
}

static __attribute__((noinline)) enum lookup_result find_location(struct resolver *resolver,
								  uint32_t *location,
								  uint32_t index, uint64_t address,
								  const struct raw_sample *when)
{
	const struct task *task = &resolver->snapshot->tasks.items[index];
	const struct raw_task *raw = &resolver->snapshot->raw_tasks.items[index];
	const struct mapping *mapping;
	enum lookup_result result =
		history_lookup(resolver->history, task->pid, raw, when, address, &mapping);

	if (result == LOOKUP_FOUND)
		*location = user_code_location(&resolver->code, mapping, address, task, raw);
	return result;
}

/* Returns how many there are. An address that is in no known code ends them. */
static __attribute__((noinline)) size_t user_frames(struct resolver *resolver, uint32_t *frames,
						    uint32_t index, const struct raw_stack *stack,
						    const struct raw_sample *when)
{
	const uint64_t tag =
		history_tag(resolver->history, resolver->snapshot->tasks.items[index].pid,
			    &resolver->snapshot->raw_tasks.items[index], when->first_ns);
	struct cached_location *cache = resolver->cache ?: xcalloc(1 << CACHE_BITS, sizeof(*cache));
	const uint64_t *addresses = stack->user;
	const size_t depth = stack->user_depth;

	resolver->cache = cache;
	for (size_t i = 0; i < depth; i++) {
		struct cached_location *slot = &cache[hash_to_bits(addresses[i] + tag, CACHE_BITS)];

		if (__builtin_expect(slot->address != addresses[i] || slot->tag != tag, false)) {
			enum lookup_result result =
				find_location(resolver, &slot->location, index, addresses[i], when);

			if (result != LOOKUP_FOUND && !i)
				frames[i] = user_code_unmapped(&resolver->code, result);
			if (result != LOOKUP_FOUND)
				return MAX(i, 1U);
			slot->address = addresses[i];
			slot->tag = tag;
		}
		frames[i] = slot->location;
	}
	return depth;
}

/* A stack that is cut in the kernel has no other cause. */
static void mark_cut(struct attributes *entry, enum cut cut)
{
	if (cut && !(entry->flags & SAMPLE_TRUNCATED))
		entry->flags |= SAMPLE_TRUNCATED | cut << SAMPLE_CUT_SHIFT;
}

static uint32_t add_task(struct resolver *resolver, struct task task)
{
	if (task.pid == resolver->own_pid)
		task.flags |= TASK_RECORDER;
	return builder_task(&resolver->builder, &task);
}

static uint32_t resolve_link(struct resolver *resolver, uint32_t index)
{
	struct link link = resolver->snapshot->links.items[index];

	if (resolver->links.items[index] != NO_INDEX)
		return resolver->links.items[index];
	if (link.party == KPROF_PARTY_TIMER)
		link.number = kernel_location(resolver, link.number - 1) + 1;
	return resolver->links.items[index] = builder_link(&resolver->builder, &link);
}

bool resolve(struct resolver *resolver, struct attributes *entry, uint32_t task,
	     const struct raw_stack *stack, const struct raw_sample *when)
{
	const struct profile *snapshot = resolver->snapshot;
	uint32_t frames[2 * KPROF_MAX_DEPTH], *known = resolver->locations.items;
	size_t depth, user_depth;
	bool generated = false;

	for (depth = 0; depth < stack->kernel_depth; depth++) {
		uint32_t index = stack->kernel[depth];

		frames[depth] = known[index];
		if (frames[depth] != NO_INDEX)
			continue;
		if (snapshot->images.items[snapshot->locations.items[index].image].kind ==
		    IMAGE_UNKNOWN) {
			frames[depth] = generated_location(resolver, index, when);
			generated = true;
		} else {
			frames[depth] = known[index] = kernel_location(resolver, index);
		}
	}
	user_depth =
		!stack->user_depth ? 0 : user_frames(resolver, frames + depth, task, stack, when);
	mark_cut(entry, user_depth < stack->user_depth ? CUT_UNMAPPED : stack->cut);
	entry->depth = depth + user_depth;
	entry->frames = builder_stack(&resolver->builder, frames, entry->depth);

	if (resolver->tasks.items[task] == NO_INDEX)
		resolver->tasks.items[task] = add_task(resolver, snapshot->tasks.items[task]);
	entry->callback = resolve_location(resolver, entry->callback - 1) + 1;
	if (entry->link)
		entry->link = resolve_link(resolver, entry->link - 1) + 1;
	entry->task = resolver->tasks.items[task];
	entry->syscall = name_syscall(resolver, when);
	return generated;
}
