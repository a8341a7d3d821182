/* SPDX-License-Identifier: GPL-2.0 */
/* Builds a profile from parts, keeping one copy of each. */
#ifndef KPROF_PROFILE_BUILDER_H
#define KPROF_PROFILE_BUILDER_H

#include "profile/slices.h"

/* Which entries of a series, or which offsets, have grown since builder_mark_saved(). */
struct changes {
	VEC(uint64_t) saved; /* the count of each entry then */
	VEC(uint32_t) grown;
};

/* A bucket of lengths weighs as much as so many frames. */
#define BUCKET_FRAMES 8

/* Each set numbers its part as the profile does. */
struct builder {
	struct profile profile;
	struct intern images, functions, tasks, links, timings[NR_TIMINGS], senders, latencies,
		counters;
	struct index_set locations, stacks, entries[NR_SERIES], offsets;
	struct changes changes[NR_SERIES], offset_changes;
	VEC(struct lengths) unsaved; /* what each of the profile's lengths has gained */
	bool has_slices; /* it is a recording's, with one run */
	gains gains; /* since the last slice */
	uint64_t entry_frames; /* as profile_entry_frames() gives, with each offset's depth */
};

/* The profile has no run yet. */
void builder_init(struct builder *builder, const char *origin);
void builder_free(struct builder *builder);

/* Frees all but the profile, which becomes the caller's. */
struct profile builder_finish(struct builder *builder);

/* These return an index. They copy the strings that they are given. */

/* identity tells apart images that are otherwise the same. A run has one kernel. */
uint32_t builder_image(struct builder *builder, const struct image *image, uint64_t identity,
		       bool *is_new);
uint32_t builder_function(struct builder *builder, const struct function *function);
uint32_t builder_task(struct builder *builder, const struct task *task);
bool builder_has_task(struct builder *builder, const struct task *task);

uint32_t builder_link(struct builder *builder, const struct link *link);

/* In a file or in anonymous code, the function may be filled in later, and is no part of the key. */
uint32_t builder_location(struct builder *builder, uint32_t image, uint32_t function,
			  uint64_t address, bool *is_new);

/* Where the profile's frames have that stack. */
uint32_t builder_stack(struct builder *builder, const uint32_t *frames, size_t depth);

/* In the series that it belongs to. Its strings and indices must be the profile's. */
uint32_t builder_entry(struct builder *builder, const struct attributes *attributes);

/* Adds to that entry's count, which must not be left at 0. */
static inline void builder_count(struct builder *builder, enum series_id id, uint32_t index,
				 uint64_t count)
{
	struct sample *entry = &builder->profile.series[id].items[index];

	if (entry->count == builder->changes[id].saved.items[index])
		vec_push(&builder->changes[id].grown, index);
	entry->count += count;
}

/* Goes with builder_count() in a recording, unless builder_count_offset() does. */
static inline void builder_gain(struct builder *builder, enum series_id id, uint32_t index,
				uint64_t count)
{
	gains_add(&builder->gains, series_gains(id), index, FIGURE_COUNT, count);
}

/* Makes a slice of all that has been added since the last. */
void builder_end_slice(struct builder *builder);

/* For an entry whose count has grown too. */
void builder_lengths(struct builder *builder, enum series_id id, uint32_t index,
		     const struct lengths *more);

/* Goes with each builder_count() of an entry that is SAMPLE_BY_OFFSET. */
void builder_count_offset(struct builder *builder, uint32_t entry, uint32_t offset, uint64_t count);

void builder_mark_saved(struct builder *builder);

/* These return the index of the row that they added to. */
uint32_t builder_timing(struct builder *builder, enum timings_id id, const struct irq_stat *stat);
uint32_t builder_sender(struct builder *builder, const struct ipi_sender *sender);
uint32_t builder_latency(struct builder *builder, const struct latency *latency);
uint32_t builder_counter(struct builder *builder, const struct counter *counter);

/* Extends that run by another stretch of sampling. It leaves the timeline alone. */
void builder_extend_run(struct builder *builder, uint32_t run, const struct run *more);

#endif
