// SPDX-License-Identifier: GPL-2.0
/* Finds each part by a key of whole words, so that no padding gets into it. */
#include "profile/builder.h"

#include <string.h>

#include "base/alloc.h"
#include "base/macros.h"
#include "profile/lengths.h"

/* Processes can go on taking new names. Past this many senders, those are joined. */
#define MOST_NAMED_SENDERS 32768
#define MOST_NAMED_LATENCIES 16384
#define MOST_NAMED_COUNTERS 8192

/* Past this many, neighbours are joined. */
#define MOST_SLICES 128

#define KEY_BYTES offsetof(struct attributes, lengths)

static uint64_t word_of(struct builder *builder, const char **string)
{
	*string = profile_string(&builder->profile, *string);
	return (uintptr_t)*string;
}

void builder_init(struct builder *builder, const char *origin)
{
	*builder = (struct builder){};
	profile_init(&builder->profile, origin);
	builder->profile.format = FORMAT_SAVED;
}

struct profile builder_finish(struct builder *builder)
{
	intern_free(&builder->images);
	intern_free(&builder->functions);
	intern_free(&builder->tasks);
	for (enum timings_id id = 0; id < NR_TIMINGS; id++)
		intern_free(&builder->timings[id]);
	intern_free(&builder->senders);
	intern_free(&builder->links);
	intern_free(&builder->latencies);
	intern_free(&builder->counters);
	vec_free(&builder->gains);
	vec_for_each(lengths, &builder->unsaved)
		vec_free(&lengths->buckets);
	vec_free(&builder->unsaved);
	index_set_free(&builder->locations);
	index_set_free(&builder->stacks);
	index_set_free(&builder->offsets);
	vec_free(&builder->offset_changes.saved);
	vec_free(&builder->offset_changes.grown);
	for (enum series_id id = 0; id < NR_SERIES; id++) {
		index_set_free(&builder->entries[id]);
		vec_free(&builder->changes[id].saved);
		vec_free(&builder->changes[id].grown);
	}
	return builder->profile;
}

void builder_free(struct builder *builder)
{
	builder_finish(builder);
	profile_free(&builder->profile);
}

uint32_t builder_image(struct builder *builder, const struct image *given, uint64_t identity,
		       bool *is_new)
{
	struct image image = *given;
	uint64_t key[] = { image.run,
			   image.kind,
			   word_of(builder, &image.name),
			   word_of(builder, &image.path),
			   word_of(builder, &image.build_id),
			   image.start,
			   image.flags & KPROF_IMAGE_INIT,
			   identity };
	uint32_t index = intern_bytes(&builder->images, key,
				      image.kind == IMAGE_KERNEL ? 2 * sizeof(*key) : sizeof(key));

	*is_new = index == builder->profile.images.count;
	if (*is_new)
		vec_push(&builder->profile.images, profile_copy_image(&builder->profile, &image));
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

struct task_key {
	uint64_t words[5];
};

static struct task_key key_of_task(struct builder *builder, struct task *task)
{
	return (struct task_key){
		{ (uint64_t)task->pid << 32 | task->tid, (uint64_t)task->run << 32 | task->flags,
		  word_of(builder, &task->process), word_of(builder, &task->thread),
		  word_of(builder, &task->cgroup) }
	};
}

uint32_t builder_task(struct builder *builder, const struct task *given)
{
	struct task task = *given;
	struct task_key key = key_of_task(builder, &task);
	uint32_t index = intern_bytes(&builder->tasks, &key, sizeof(key));

	if (index == builder->profile.tasks.count)
		vec_push(&builder->profile.tasks, task);
	return index;
}

bool builder_has_task(struct builder *builder, const struct task *given)
{
	struct task task = *given;
	struct task_key key = key_of_task(builder, &task);

	return intern_find(&builder->tasks, &key, sizeof(key)) != NO_INDEX;
}

uint32_t builder_link(struct builder *builder, const struct link *given)
{
	struct link link = *given;
	uint32_t index;

	word_of(builder, &link.lock_name);
	word_of(builder, &link.thread);
	index = intern_bytes(&builder->links, &link, sizeof(link));
	if (index == builder->profile.links.count)
		vec_push(&builder->profile.links, link);
	return index;
}

struct wanted {
	const struct profile *profile;
	const void *key;
	size_t size;
};

static inline bool is_location(const void *context, uint32_t index)
{
	const struct wanted *wanted = context;
	const struct location *a = &wanted->profile->locations.items[index], *b = wanted->key;

	return a->address == b->address && a->image == b->image &&
	       (a->function == b->function || b->function == NO_INDEX);
}

uint32_t builder_location(struct builder *builder, uint32_t image, uint32_t function,
			  uint64_t address, bool *is_new)
{
	const struct location location = { .image = image,
					   .function = function,
					   .address = address };
	const uint64_t key[] = { (uint64_t)image << 32 | function, address };
	struct profile *profile = &builder->profile;
	uint32_t index =
		index_set_get(&builder->locations, hash_bytes(key, sizeof(key)), is_location,
			      &(struct wanted){ profile, &location, 0 }, profile->locations.count);

	*is_new = index == profile->locations.count;
	if (*is_new)
		vec_push(&profile->locations, location);
	return index;
}

static inline bool is_stack(const void *context, uint32_t first)
{
	const struct wanted *wanted = context;

	return first + wanted->size <= wanted->profile->frames.count &&
	       !memcmp(wanted->profile->frames.items + first, wanted->key,
		       wanted->size * sizeof(uint32_t));
}

uint32_t builder_stack(struct builder *builder, const uint32_t *frames, size_t depth)
{
	struct profile *profile = &builder->profile;
	uint32_t first;

	if (!depth)
		return 0;
	first = index_set_get(&builder->stacks, hash_bytes(frames, depth * sizeof(*frames)),
			      is_stack, &(struct wanted){ profile, frames, depth },
			      profile->frames.count);
	if (first == profile->frames.count)
		vec_append(&profile->frames, frames, depth);
	return first;
}

static inline bool is_entry(const void *context, uint32_t index)
{
	const struct wanted *wanted = context;

	return !memcmp(&wanted->profile->series[series_of(wanted->key)].items[index].attributes,
		       wanted->key, KEY_BYTES);
}

uint32_t builder_entry(struct builder *builder, const struct attributes *attributes)
{
	enum series_id id = series_of(attributes);
	struct series *series = &builder->profile.series[id];
	uint32_t index =
		index_set_get(&builder->entries[id], hash_bytes(attributes, KEY_BYTES), is_entry,
			      &(struct wanted){ &builder->profile, attributes, 0 }, series->count);

	if (index == series->count) {
		vec_push(series, (struct sample){ .attributes = *attributes });
		series->items[index].lengths = 0;
		vec_push(&builder->changes[id].saved, 0);
		builder->entry_frames += attributes->depth;
	}
	return index;
}

void builder_lengths(struct builder *builder, enum series_id id, uint32_t index,
		     const struct lengths *more)
{
	struct profile *profile = &builder->profile;
	struct sample *entry = &profile->series[id].items[index];

	if (builder->has_slices)
		gains_add_lengths(&builder->gains, id, index, more);
	if (!entry->lengths) {
		entry->lengths = vec_push(&profile->lengths, (struct lengths){}) + 1;
		vec_push(&builder->unsaved, (struct lengths){});
	}
	builder->entry_frames +=
		BUCKET_FRAMES * lengths_add(&profile->lengths.items[entry->lengths - 1], more);

	/* An entry that has never been saved is written whole. */
	if (builder->changes[id].saved.items[index])
		lengths_add(&builder->unsaved.items[entry->lengths - 1], more);
}

static inline bool is_offset(const void *context, uint32_t index)
{
	const struct wanted *wanted = context;
	const struct offset_count *a = &wanted->profile->offsets.items[index], *b = wanted->key;

	return a->entry == b->entry && a->offset == b->offset;
}

void builder_count_offset(struct builder *builder, uint32_t entry, uint32_t offset, uint64_t count)
{
	struct changes *changes = &builder->offset_changes;
	const struct offset_count key = { entry, offset, 0 };
	struct profile *profile = &builder->profile;
	uint32_t index = index_set_get(&builder->offsets, hash_mix((uint64_t)entry << 16 ^ offset),
				       is_offset, &(struct wanted){ profile, &key, 0 },
				       profile->offsets.count);

	if (index == profile->offsets.count) {
		vec_push(&profile->offsets, key);
		vec_push(&changes->saved, 0);
		builder->entry_frames += profile->samples.items[entry].depth;
	}
	if (profile->offsets.items[index].count == changes->saved.items[index])
		vec_push(&changes->grown, index);
	profile->offsets.items[index].count += count;
	if (builder->has_slices)
		gains_add(&builder->gains, GAINS_OFFSETS, index, FIGURE_COUNT, count);
}

void builder_mark_saved(struct builder *builder)
{
	vec_for_each(index, &builder->offset_changes.grown)
		builder->offset_changes.saved.items[*index] =
			builder->profile.offsets.items[*index].count;
	builder->offset_changes.grown.count = 0;
	for (enum series_id id = 0; id < NR_SERIES; id++) {
		struct changes *changes = &builder->changes[id];

		vec_for_each(index, &changes->grown) {
			const struct sample *entry = &builder->profile.series[id].items[*index];

			changes->saved.items[*index] = entry->count;
			if (entry->lengths) {
				vec_free(&builder->unsaved.items[entry->lengths - 1].buckets);
				builder->unsaved.items[entry->lengths - 1] = (struct lengths){};
			}
		}
		changes->grown.count = 0;
	}
}

static uint32_t gained(struct builder *builder, enum gain_table table, uint32_t row,
		       const void *more)
{
	if (builder->has_slices)
		gains_add_row(&builder->gains, table, row, more);
	return row;
}

void builder_end_slice(struct builder *builder)
{
	struct run *run = builder->profile.runs.items;
	struct slice slice = { .to_ns = run->duration_ns };

	if (run->slices.count)
		slice.from_ns = run->slices.items[run->slices.count - 1].to_ns;
	slice.gains.capacity = builder->gains.count + 1;
	slice.gains.items = xreallocarray(NULL, slice.gains.capacity, sizeof(struct gain));
	if (builder->gains.count)
		vec_append(&slice.gains, builder->gains.items, builder->gains.count);
	builder->gains.count = 0;
	if (vec_push(&run->slices, slice) >= MOST_SLICES)
		profile_tidy_slices(&builder->profile);
}

uint32_t builder_timing(struct builder *builder, enum timings_id id, const struct irq_stat *stat)
{
	irq_stats *all = &builder->profile.timings[id];
	const char *name = stat->name;
	uint64_t key[] = { stat->run, stat->cpu,     stat->type,
			   stat->irq, stat->handler, word_of(builder, &name) };
	uint32_t index = intern_bytes(&builder->timings[id], key, sizeof(key));

	if (index < all->count) {
		irq_stat_add(&all->items[index], stat);
	} else {
		vec_push(all, *stat);
		all->items[index].name = name;
	}
	return gained(builder, GAINS_IRQS + id, index, stat);
}

uint32_t builder_sender(struct builder *builder, const struct ipi_sender *given)
{
	struct ipi_sender sender = *given;
	uint64_t key[] = { sender.run,	    sender.cpu,	    sender.work,
			   sender.callback, sender.serving, word_of(builder, &sender.name) };
	uint32_t index;

	if (*sender.name && builder->profile.senders.count >= MOST_NAMED_SENDERS &&
	    intern_find(&builder->senders, key, sizeof(key)) == NO_INDEX) {
		sender.name = "[other]";
		key[ARRAY_SIZE(key) - 1] = word_of(builder, &sender.name);
	}
	index = intern_bytes(&builder->senders, key, sizeof(key));
	if (index < builder->profile.senders.count)
		builder->profile.senders.items[index].count += sender.count;
	else
		vec_push(&builder->profile.senders, sender);
	return gained(builder, GAINS_SENDERS, index, given);
}

uint32_t builder_latency(struct builder *builder, const struct latency *given)
{
	struct latency latency = *given, *known;
	uint64_t key[] = { (uint64_t)latency.run << 32 | latency.cpu,
			   (uint64_t)latency.irq << 32 | latency.site,
			   latency.type << 8 | latency_magnitude(&latency),
			   word_of(builder, &latency.thread) };
	uint32_t index;

	if (*latency.thread && builder->profile.latencies.count >= MOST_NAMED_LATENCIES &&
	    intern_find(&builder->latencies, key, sizeof(key)) == NO_INDEX) {
		latency.thread = "[other]";
		key[ARRAY_SIZE(key) - 1] = word_of(builder, &latency.thread);
	}
	index = intern_bytes(&builder->latencies, key, sizeof(key));
	gained(builder, GAINS_LATENCIES, index, given);
	if (index == builder->profile.latencies.count)
		return vec_push(&builder->profile.latencies, latency);
	known = &builder->profile.latencies.items[index];
	latency.count = known->count += latency.count;
	latency.total_ns = known->total_ns += latency.total_ns;
	if (latency.max_ns > known->max_ns)
		*known = latency;
	return index;
}

uint32_t builder_counter(struct builder *builder, const struct counter *given)
{
	struct counter counter = *given;
	uint64_t key[] = { counter.run, counter.type, word_of(builder, &counter.device) };
	uint32_t index;

	if (builder->profile.counters.count >= MOST_NAMED_COUNTERS && *counter.device &&
	    intern_find(&builder->counters, key, sizeof(key)) == NO_INDEX) {
		counter.device = "[other]";
		key[ARRAY_SIZE(key) - 1] = word_of(builder, &counter.device);
	}
	index = intern_bytes(&builder->counters, key, sizeof(key));
	if (index < builder->profile.counters.count)
		builder->profile.counters.items[index].count += counter.count;
	else
		vec_push(&builder->profile.counters, counter);
	return gained(builder, GAINS_COUNTERS, index, given);
}

void builder_extend_run(struct builder *builder, uint32_t index, const struct run *more)
{
	struct run *run = &builder->profile.runs.items[index];

	run->flags |= more->flags &
		      (KPROF_RUN_NO_GUESTS | KPROF_RUN_HYBRID | RUN_CHECKPOINT | RUN_SHRUNK);
	run->duration_ns += more->duration_ns;
	run->threads_dropped += more->threads_dropped;
	run->waits_dropped += more->waits_dropped;
	run->locks_dropped += more->locks_dropped;
	run->locks_unseen |= more->locks_unseen;
	run->locks_half_seen |= more->locks_half_seen;
	gained(builder, GAINS_RUN, 0, more);
	vec_for_each(cpu, &more->cpus) {
		run_add_cpu(run, cpu);
		gained(builder, GAINS_CPUS, cpu->cpu, cpu);
	}
}
