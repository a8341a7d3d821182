// SPDX-License-Identifier: GPL-2.0
/*
 * A key is resolved once, and again only if mappings have changed in between. So most samples cost
 * an addition. A module that has no ids sends each sample whole, and each is then resolved.
 */
#include "capture/drain.h"

#include "base/alloc.h"
#include "capture/sysfs.h"
#include "format/read.h"
#include "profile/shrink.h"
#include "profile/timeline.h"

void drain_init(struct drain *drain, int device, struct history *history)
{
	*drain = (struct drain){ .repeats = xcalloc(NR_REPEATS, sizeof(*drain->repeats)) };
	profile_init(&drain->snapshot, "/dev/kprof");
	unwinder_init(&drain->unwinder, device, history);
	resolver_init(&drain->resolver, history, &drain->snapshot);
}

static void forget_numbers(struct drain *drain)
{
	profile_free(&drain->snapshot);
	vec_free(&drain->stacks);
	vec_free(&drain->kernel_frames);
	vec_free(&drain->user_frames);
	vec_free(&drain->keys);
	vec_free(&drain->tasks);
	resolver_forget_snapshot(&drain->resolver);
}

void drain_free(struct drain *drain)
{
	forget_numbers(drain);
	vec_free(&drain->counts);
	vec_free(&drain->moves);
	vec_free(&drain->taken);
	vec_free(&drain->timed_entries);
	free(drain->repeats);
	cgroups_free(&drain->cgroups);
	unwinder_free(&drain->unwinder);
	resolver_free(&drain->resolver);
}

static void forget_entries(struct drain *drain)
{
	vec_for_each(key, &drain->keys)
		key->entry = NO_INDEX;
}

void drain_next_profile(struct drain *drain)
{
	struct history *history = drain->resolver.history;

	resolver_free(&drain->resolver);
	resolver_init(&drain->resolver, history, &drain->snapshot);
	forget_entries(drain);
	drain->samples = 0;
}

void drain_bound(struct drain *drain, uint64_t bound)
{
	const struct builder *builder = &drain->resolver.builder;
	uint64_t fixed = profile_timed_bytes(&builder->profile);

	if (profile_weight(&builder->profile, builder->entry_frames) <= fixed + bound)
		return;
	resolver_shrink(&drain->resolver, fixed + bound / 2);
	forget_entries(drain);
}

static const void *tail_of(const struct kprof_record *record)
{
	return (const char *)record + record->tail;
}

static void define_stack(struct drain *drain, const struct kprof_stack_record *record)
{
	bool user = record->flags & KPROF_STACK_USER;
	const uint32_t *numbers = tail_of(&record->record);
	uint32_t depth = MIN(record->depth, KPROF_MAX_DEPTH), *frames;

	vec_push(&drain->stacks,
		 (struct drain_stack){ user ? drain->user_frames.count : drain->kernel_frames.count,
				       depth });
	if (user) {
		vec_append(&drain->user_frames, (const uint64_t *)tail_of(&record->record), depth);
		return;
	}
	frames = vec_reserve(&drain->kernel_frames, drain->kernel_frames.count + depth) +
		 drain->kernel_frames.count;
	for (uint32_t i = 0; i < depth; i++)
		frames[i] = numbers[i] - 1;
	drain->kernel_frames.count += depth;
}

static void define_key(struct drain *drain, const struct kprof_key_record *record)
{
	struct drain_key key = {
		.task = record->task - 1,
		.kernel_stack = record->kernel_stack,
		.user_stack = record->user_stack,
		.entry = NO_INDEX,
		.irq = record->irq,
		.syscall_arch = record->syscall_arch,
		.syscall = record->syscall,
		.callback = record->work ? record->callback : 0,
		.link = record->link,
		.context = record->context,
		.kind = record->kind,
		.work = record->work,
		.flags = record->flags,
	};

	if (record->flags & KPROF_SAMPLE_COARSE)
		key.flags ^= SAMPLE_COARSE | SAMPLE_BY_OFFSET;
	vec_push(&drain->keys, key);
}

/* These come straight from the module, so they are trusted as a file would not be. */
static void take_record(void *context, const struct kprof_record *record)
{
	struct drain *drain = context;

	if (record->type == KPROF_RECORD_STACK)
		define_stack(drain, (const void *)record);
	else if (record->type == KPROF_RECORD_KEY)
		define_key(drain, (const void *)record);
	else if (record->type == KPROF_RECORD_MOVE)
		vec_push(&drain->moves, *(const struct kprof_move_record *)record);
	else
		vec_push(&drain->counts, record);
}

struct error *drain_read(struct drain *drain, const struct input *bytes)
{
	struct profile *snapshot = &drain->snapshot;
	struct error *err;
	size_t known;

	if (!snapshot_is_continued(bytes->data, bytes->size)) {
		forget_numbers(drain);
		profile_init(&drain->snapshot, "/dev/kprof");
	}
	drain->counts.count = 0;
	drain->number++;
	known = snapshot->images.count;
	err = snapshot_read_more(snapshot, bytes->data, bytes->size, take_record, drain);

	/* Now, while the flag that says that a module is loaded is still true. */
	for (; !err && known < snapshot->images.count; known++)
		if (snapshot->images.items[known].kind == IMAGE_MODULE)
			sysfs_describe_image(snapshot, &snapshot->images.items[known], "");
	return err;
}

static void look_at_task(struct drain *drain, uint32_t index)
{
	struct history *history = drain->resolver.history;
	uint32_t pid = drain->snapshot.tasks.items[index].pid;
	uint64_t since = history_steady_since(history, pid);

	drain->tasks.items[index] = (struct drain_task){
		drain->number,
		{ 0, since, MAX(since, history_steady_since(history, 0)) },
		(!history->family.roots.count ||
		 family_has(&history->family, pid,
			    drain->snapshot.raw_tasks.items[index].start_ns)) &&
			(!drain->cgroups.count ||
			 cgroups_hold(&drain->cgroups, drain->snapshot.tasks.items[index].cgroup)),
	};
}

static inline const struct drain_task *task_of(struct drain *drain, uint32_t index)
{
	if (drain->tasks.items[index].drain != drain->number)
		look_at_task(drain, index);
	return &drain->tasks.items[index];
}

static struct attributes resolve_key(struct drain *drain, struct drain_key *key, uint64_t first_ns,
				     uint64_t last_ns)
{
	const struct raw_sample when = { first_ns, last_ns, key->syscall_arch, key->syscall };
	struct attributes entry = {
		.irq = key->irq,
		.flags = key->flags,
		.context = key->context,
		.kind = key->kind,
		.work = key->work,
		.callback = key->callback,
		.link = key->link,
	};
	struct raw_stack stack = {};

	if (key->kernel_stack) {
		stack.kernel = drain->kernel_frames.items +
			       drain->stacks.items[key->kernel_stack - 1].first;
		stack.kernel_depth = drain->stacks.items[key->kernel_stack - 1].depth;
	}
	if (key->user_stack) {
		stack.user =
			drain->user_frames.items + drain->stacks.items[key->user_stack - 1].first;
		stack.user_depth = drain->stacks.items[key->user_stack - 1].depth;
	}
	if (key->user_stack && drain->snapshot.runs.items[0].flags & KPROF_RUN_STACKS)
		unwinder_complete(&drain->unwinder, &stack, &drain->snapshot.tasks.items[key->task],
				  &drain->snapshot.raw_tasks.items[key->task], &when);
	if (resolve(&drain->resolver, &entry, key->task, &stack, &when))
		key->depends = DEPENDS_ON_ALL;
	else
		key->depends = key->user_stack ? DEPENDS_ON_PROCESS : DEPENDS_ON_NOTHING;
	return entry;
}

/* steady: it was resolved for another CPU, and that still holds. */
static void find_entry(struct drain *drain, struct drain_key *key, uint32_t cpu, uint64_t ns,
		       bool steady)
{
	struct builder *builder = &drain->resolver.builder;
	struct attributes entry = steady ? builder->profile.samples.items[key->entry].attributes :
					   resolve_key(drain, key, ns, ns);

	entry.cpu = key->last_cpu = cpu;
	key->entry = builder_entry(builder, &entry);
	key->resolved_ns = ns;
}

static inline void count_entry(struct drain *drain, uint32_t entry, uint32_t offset, uint64_t count)
{
	struct builder *builder = &drain->resolver.builder;

	builder_count(builder, SERIES_SAMPLES, entry, count);
	if (builder->profile.samples.items[entry].flags & SAMPLE_BY_OFFSET)
		builder_count_offset(builder, entry, offset, count);
	else
		builder_gain(builder, SERIES_SAMPLES, entry, count);
	drain->samples += count;
}

static void add_repeats(struct drain *drain)
{
	vec_for_each(each, &drain->taken) {
		count_entry(drain, (*each)->entry, (*each)->offset, (*each)->count);
		(*each)->key = 0;
	}
	drain->taken.count = 0;
}

/* For one that is no repeat. Returns its context_and_kind. */
static __attribute__((noinline)) unsigned int
add_tick(struct drain *drain, const struct kprof_tick *tick, struct repeats *slot)
{
	struct drain_key *key = &drain->keys.items[tick->key - 1];
	const struct drain_task *task = task_of(drain, key->task);
	unsigned int context_and_kind = key->context * KPROF_NR_KINDS + key->kind;
	uint64_t steady_ns = task->steady_since[key->depends];
	bool steady = key->entry != NO_INDEX && steady_ns <= MIN(key->resolved_ns, tick->time_ns);

	if (!task->wanted)
		return context_and_kind;
	if (!steady || key->last_cpu != drain->cpu)
		find_entry(drain, key, drain->cpu, tick->time_ns, steady);
	steady_ns = task->steady_since[key->depends];
	if (slot->key || tick->time_ns < steady_ns) {
		count_entry(drain, key->entry, tick->offset, tick->count);
	} else {
		*slot = (struct repeats){ tick->key,	    tick->offset, key->entry,
					  context_and_kind, steady_ns,	  tick->count };
		vec_push(&drain->taken, slot);
	}
	return context_and_kind;
}

/* Takes the ticks that fall in one bin of the timeline, and returns where they end. */
static const char *add_bin(struct drain *drain, const struct kprof_ticks_record *record,
			   const char *at)
{
	const char *end = (const char *)record + record->record.size;
	struct run *run = drain->resolver.builder.profile.runs.items;
	struct cpu_audit *audit = (struct cpu_audit *)run_find_cpu(run, record->cpu);
	uint64_t bin = ((const struct kprof_tick *)at)->time_ns / NARROWEST_BIN_NS;
	uint64_t counts[KPROF_NR_CONTEXTS * KPROF_NR_KINDS] = {}, exact_busy = 0;
	struct repeats *repeats = drain->repeats;
	size_t size = record->tick_size;
	struct timeline_cell *cell;

	for (; at < end && ((const struct kprof_tick *)at)->time_ns < (bin + 1) * NARROWEST_BIN_NS;
	     at += size) {
		const struct kprof_tick *tick = (const void *)at;
		struct repeats *slot = &repeats[(tick->key * 613 + tick->offset) % NR_REPEATS];

		if (slot->key == tick->key && slot->offset == tick->offset &&
		    tick->time_ns >= slot->steady_ns) {
			slot->count += tick->count;
			counts[slot->context_and_kind] += tick->count;
		} else {
			counts[add_tick(drain, tick, slot)] += tick->count;
		}
	}

	if (!run->bin_ns)
		drain->first_bin = bin;
	cell = timeline_cell_at(run, record->cpu,
				MAX((int32_t)(bin - drain->first_bin), 0) * NARROWEST_BIN_NS);
	for (int context = 0; context < KPROF_NR_CONTEXTS; context++) {
		for (int kind = 0; kind < KPROF_NR_KINDS; kind++)
			cell->counts[context] += counts[context * KPROF_NR_KINDS + kind];
		if (audit && context != KPROF_CONTEXT_IDLE)
			exact_busy += counts[context * KPROF_NR_KINDS + KPROF_KIND_EXACT];
	}
	if (audit)
		audit->exact_busy += exact_busy;
	gains_add(&drain->resolver.builder.gains, GAINS_CPUS, record->cpu, FIGURE_EXACT_BUSY,
		  exact_busy);
	return at;
}

static void add_ticks(struct drain *drain, const struct kprof_ticks_record *record)
{
	const char *at = tail_of(&record->record);

	if (record->cpu != drain->cpu)
		add_repeats(drain);
	drain->cpu = record->cpu;
	while (at < (const char *)record + record->record.size)
		at = add_bin(drain, record, at);
}

/* Returns the entry, or NO_INDEX if the count is 0. */
static uint32_t add_count(struct drain *drain, const struct attributes *entry, uint64_t count)
{
	struct builder *builder = &drain->resolver.builder;
	uint32_t index = count ? builder_entry(builder, entry) : NO_INDEX;

	if (count)
		builder_count(builder, series_of(entry), index, count);
	builder_gain(builder, series_of(entry), index, count);
	return index;
}

static void await_lengths(struct drain *drain, uint32_t key, uint32_t cpu, enum kprof_length of,
			  uint32_t entry)
{
	if (entry != NO_INDEX) {
		intern_bytes(&drain->timed, (uint32_t[]){ key, cpu << 8 | of }, 2 * sizeof(key));
		vec_push(&drain->timed_entries, entry);
	}
}

static void add_lengths(struct drain *drain, const struct kprof_lengths_record *record)
{
	const uint32_t key[] = { record->key, record->cpu << 8 | record->of };
	uint32_t index = intern_find(&drain->timed, key, sizeof(key));
	struct length_bucket bucket = { record->bucket, record->count };
	const struct lengths lengths = {
		record->count, record->max_ns, 0, { .items = &bucket, .count = !!record->count }
	};

	if (index != NO_INDEX)
		builder_lengths(&drain->resolver.builder,
				record->of == KPROF_LENGTH_LOCK ? SERIES_LOCKS : SERIES_WAITS,
				drain->timed_entries.items[index], &lengths);
}

static void add_times(struct drain *drain, const struct kprof_times_record *record)
{
	struct drain_key *key = &drain->keys.items[record->key - 1];
	const struct {
		uint64_t ns, earlier_ns;
		enum kprof_length of;
	} parts[NR_WAIT_PARTS] = {
		[PART_RUNNING] = { record->running_ns, 0, KPROF_NR_LENGTHS },
		[PART_STALLED] = { record->stalled_ns, 0, KPROF_NR_LENGTHS },
		[PART_RUNNABLE] = { record->runnable_ns - record->throttled_ns,
				    record->earlier_runnable_ns, KPROF_LENGTH_RUNNABLE },
		[PART_THROTTLED] = { record->throttled_ns, 0, KPROF_LENGTH_THROTTLED },
		[PART_BLOCKED] = { record->blocked_ns, record->earlier_blocked_ns,
				   KPROF_LENGTH_BLOCKED },
	};
	struct builder *builder = &drain->resolver.builder;
	struct attributes wait;

	if (!task_of(drain, key->task)->wanted)
		return;
	wait = resolve_key(drain, key, record->first_ns, record->last_ns);
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
		struct attributes entry = wait_part(&builder->profile, &wait, i);

		/* A wait may have been woken before the drain, and have got a CPU only after it. */
		uint32_t index = add_count(drain, &entry, parts[i].ns ?: !!parts[i].earlier_ns);

		if (parts[i].earlier_ns)
			builder_lengths(builder, SERIES_WAITS, index,
					&(struct lengths){ .earlier_ns = parts[i].earlier_ns });
		if (parts[i].of != KPROF_NR_LENGTHS)
			await_lengths(drain, record->key, 0, parts[i].of, index);
	}
}

static void add_lock_waits(struct drain *drain, const struct kprof_lock_waits_record *record)
{
	struct drain_key *key = &drain->keys.items[record->key - 1];
	struct attributes entry;

	if (!task_of(drain, key->task)->wanted)
		return;
	entry = resolve_key(drain, key, record->first_ns, record->last_ns);
	entry.wait = WAIT_LOCK;
	entry.cpu = record->cpu;

	/* A coarse clock may not move during a wait, which must still be counted. */
	await_lengths(drain, record->key, record->cpu, KPROF_LENGTH_LOCK,
		      add_count(drain, &entry, record->total_ns ?: 1));
}

/* The profile's run began so long before the snapshot's. */
static void add_latency(struct drain *drain, struct latency latency, uint64_t before_ns)
{
	struct drain_key *key = latency.key ? &drain->keys.items[latency.key - 1] : NULL;

	if (key && latency.type == KPROF_LATENCY_WAKEUP) {
		if (!task_of(drain, key->task)->wanted)
			return;
		latency.thread = drain->snapshot.tasks.items[key->task].thread;
	}
	if (key && drain->snapshot.runs.items[0].flags & KPROF_RUN_STACKS) {
		struct attributes worst =
			resolve_key(drain, key, latency.clock_ns, latency.clock_ns);

		latency.frames = worst.frames;
		latency.depth = worst.depth;
		latency.flags = worst.flags & SAMPLE_CUT_BITS;
	}
	latency.site = resolve_location(&drain->resolver, latency.site);
	latency.at_ns = MAX((int64_t)(latency.at_ns + before_ns), 0);
	latency.key = latency.clock_ns = 0;
	builder_latency(&drain->resolver.builder, &latency);
}

static void add_whole(struct drain *drain, const struct sample *sample,
		      const struct raw_sample *when)
{
	const struct profile *snapshot = &drain->snapshot;
	struct raw_stack stack = { .kernel = snapshot->frames.items + sample->frames };
	struct attributes entry = sample->attributes;
	uint64_t user[KPROF_MAX_DEPTH];

	if (!task_of(drain, sample->task)->wanted)
		return;
	for (size_t i = 0; i < sample->depth; i++) {
		const struct location *location = &snapshot->locations.items[stack.kernel[i]];

		if (snapshot->images.items[location->image].kind != IMAGE_UNMAPPED)
			stack.kernel_depth = MIN(stack.kernel_depth + 1, KPROF_MAX_DEPTH);
		else if (stack.user_depth < KPROF_MAX_DEPTH)
			user[stack.user_depth++] = location->address;
	}
	stack.user = user;
	resolve(&drain->resolver, &entry, sample->task, &stack, when);
	add_count(drain, &entry, sample->count);
	drain->samples += sample->wait ? 0 : sample->count;
}

static void mark_tasks(bool *active, const struct drain *drain, const struct kprof_record *record)
{
	const struct kprof_ticks_record *ticks = (const void *)record;
	const struct drain_key *keys = drain->keys.items;

	if (record->type == KPROF_RECORD_TIMES)
		active[keys[((const struct kprof_times_record *)record)->key - 1].task] = true;
	if (record->type == KPROF_RECORD_LOCK_WAITS)
		active[keys[((const struct kprof_lock_waits_record *)record)->key - 1].task] = true;
	if (record->type != KPROF_RECORD_TICKS)
		return;
	for (size_t at = record->tail; at < record->size; at += ticks->tick_size)
		active[keys[((const struct kprof_tick *)((const char *)record + at))->key - 1]
			       .task] = true;
}

bool *drain_active_tasks(const struct drain *drain)
{
	bool *active = xcalloc(drain->snapshot.tasks.count, sizeof(*active));

	if (!(drain->snapshot.runs.items[0].flags & KPROF_RUN_IDS))
		return memset(active, true, drain->snapshot.tasks.count * sizeof(*active));
	vec_for_each(record, &drain->counts)
		mark_tasks(active, drain, *record);
	return active;
}

void drain_add(struct drain *drain)
{
	const struct profile *snapshot = &drain->snapshot;
	uint64_t before_ns = drain->resolver.builder.profile.runs.items[0].duration_ns;

	vec_for_each(move, &drain->moves)
		history_note_move(drain->resolver.history, move);
	drain->moves.count = 0;
	unwinder_take_copies(&drain->unwinder);
	resolver_begin(&drain->resolver);
	while (drain->tasks.count < snapshot->tasks.count)
		vec_push(&drain->tasks, (struct drain_task){});
	vec_for_each(record, &drain->counts) {
		if ((*record)->type == KPROF_RECORD_TICKS)
			add_ticks(drain, (const void *)*record);
		else if ((*record)->type == KPROF_RECORD_TIMES)
			add_times(drain, (const void *)*record);
		else if ((*record)->type == KPROF_RECORD_LOCK_WAITS)
			add_lock_waits(drain, (const void *)*record);
		else if ((*record)->type == KPROF_RECORD_LENGTHS)
			add_lengths(drain, (const void *)*record);
	}
	intern_free(&drain->timed);
	drain->timed_entries.count = 0;
	add_repeats(drain);
	vec_for_each(latency, &snapshot->latencies)
		add_latency(drain, *latency, before_ns);
	for (size_t i = 0; i < snapshot->samples.count; i++)
		add_whole(drain, &snapshot->samples.items[i], &snapshot->raw_samples.items[i]);
	for (size_t i = 0; i < snapshot->waits.count; i++)
		add_whole(drain, &snapshot->waits.items[i], &snapshot->raw_waits.items[i]);
	timeline_extend(drain->resolver.builder.profile.runs.items, snapshot->runs.items,
			&drain->first_bin);
	unwinder_end_drain(&drain->unwinder);
}
