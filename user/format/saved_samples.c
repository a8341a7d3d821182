// SPDX-License-Identifier: GPL-2.0
/* Encodes a saved profile's samples. */
#include "base/alloc.h"
#include "format/encoder.h"
#include "format/field_numbers.h"
#include "profile/lengths.h"
#include "profile/links.h"
#include "profile/stalls.h"

/* More than a sample has, apart from its stack and its lengths. */
#define SAMPLE_FIELDS 72

static uint64_t run_period(const struct run *run)
{
	return run->source == KPROF_SOURCE_PMU ? run->event_period : run->period_ns;
}

static Pb__ValueType value_type(struct encoder *encoder, const char *type, const char *unit)
{
	Pb__ValueType out = PB__VALUE_TYPE__INIT;

	out.type = encoder_text(encoder, type);
	out.unit = encoder_text(encoder, unit);
	return out;
}

static Pb__ValueType count_type(struct encoder *encoder)
{
	return value_type(encoder, "samples", "count");
}

static Pb__ValueType cost_type(struct encoder *encoder)
{
	const struct run *run = &encoder->profile->runs.items[0];
	char name[EVENT_NAME_SIZE];

	if (run->source != KPROF_SOURCE_PMU)
		return value_type(encoder, "cpu", "nanoseconds");
	return value_type(encoder, run_event_name(run, name), "count");
}

static uint64_t cost_value(const struct profile *profile, const struct sample *sample,
			   double periods)
{
	uint64_t period = run_period(&profile->runs.items[sample->run]);
	int64_t cost;

	if (__builtin_mul_overflow(sample->wait ? 0 : sample->count, period, &cost) ||
	    cost * periods >= 0x1p63)
		return INT64_MAX;
	return periods == 1 ? cost : (int64_t)(cost * periods);
}

static void put_type(struct encoder *encoder, Pb__ValueType type)
{
	put_entry(encoder, &type.base);
}

/* The reader takes the count from the first. */
void put_sample_types(struct encoder *encoder)
{
	const struct profile *profile = encoder->profile;

	if (encoder->written)
		return;
	encoder->has_waits = profile->waits.count || profile->runs.items[0].flags & KPROF_RUN_WALL;
	encoder->has_locks = profile->locks.count || profile->runs.items[0].flags & KPROF_RUN_LOCKS;
	put_type(encoder, count_type(encoder));
	put_type(encoder, cost_type(encoder));
	if (encoder->has_waits)
		put_type(encoder, value_type(encoder, "waiting", "nanoseconds"));
	if (encoder->has_locks)
		put_type(encoder, value_type(encoder, "locks", "nanoseconds"));
}

/* As pprof does when it merges: the earliest start, and the sum of the durations. */
void put_period_and_time(struct encoder *encoder)
{
	Pb__ValueType type = cost_type(encoder);
	Pb__Profile out = PB__PROFILE__INIT;

	out.period_type = &type;
	out.default_sample_type = type.type;
	out.time_nanos = UINT64_MAX;
	vec_for_each(run, &encoder->profile->runs) {
		out.period = MAX(out.period, run_period(run));
		out.time_nanos = MIN(out.time_nanos, run->unix_ns);
		out.duration_nanos += run->duration_ns;
	}

	/* pprof takes a second start for a second profile. */
	if (encoder->written)
		out.time_nanos = 0;
	put_entry(encoder, &out.base);
}

/* Texts that would otherwise be looked up for each sample. */
struct label_texts {
	uint32_t cpu, context, process, pid, thread, cgroup, work;
	uint32_t unit; /* pprof drops a number that is 0 and has none */
	uint32_t contexts[KPROF_NR_CONTEXTS];
};

/* A sample's fields but for its stack and its counts. Many samples have the same. */
struct description {
	struct attributes of; /* with no stack; its syscall is NULL until there is one */
	double periods;
	size_t size;
	uint8_t bytes[SAMPLE_FIELDS * WIRE_FIELD_BYTES];
};

#define NR_DESCRIPTIONS 64

static inline uint8_t *put_text_label(uint8_t *at, uint32_t key, uint32_t text)
{
	uint8_t *body = wire_open(at, FIELD_SAMPLE_LABEL);

	return wire_close(
		body, wire_number(wire_number(body, FIELD_LABEL_KEY, key), FIELD_LABEL_STR, text));
}

static inline uint8_t *put_number_label(uint8_t *at, uint32_t key, uint32_t number, uint32_t unit)
{
	uint8_t *body = wire_open(at, FIELD_SAMPLE_LABEL);

	at = wire_number(wire_number(body, FIELD_LABEL_KEY, key), FIELD_LABEL_NUM, number);
	return wire_close(body, wire_number(at, FIELD_LABEL_NUM_UNIT, unit));
}

static uint32_t work_text(struct encoder *encoder, const struct sample *sample)
{
	char *function = work_function(encoder->profile, sample->work, sample->callback - 1);
	char *label = xasprintf("%s:%s", work_type_name(sample->work), function);
	uint32_t text = encoder_text(encoder, label);

	free(label);
	free(function);
	return text;
}

/* Frees the text. */
static uint8_t *put_label(uint8_t *at, struct encoder *encoder, const char *key, char *text)
{
	if (*text) {
		/* Apart, since compilers evaluate arguments in either order. */
		uint32_t key_text = encoder_text(encoder, key);

		at = put_text_label(at, key_text, encoder_text(encoder, text));
	}
	free(text);
	return at;
}

static uint8_t *put_link_labels(uint8_t *at, struct encoder *encoder, const struct sample *sample)
{
	const struct link *link = link_of(encoder->profile, sample);

	at = put_label(at, encoder, "state", xstrdup(state_name(encoder->profile, sample)));
	at = put_label(at, encoder, "lock", link_lock(link));
	return put_label(at, encoder, sample->wait == WAIT_LOCK ? "holder" : "waker",
			 link_party(encoder->profile, link));
}

static uint8_t *put_labels(uint8_t *at, struct encoder *encoder, const struct label_texts *texts,
			   const struct sample *sample)
{
	at = put_number_label(at, texts->cpu, sample->cpu, texts->unit);
	at = put_text_label(at, texts->context, texts->contexts[sample->context]);
	if (sample->work)
		at = put_text_label(at, texts->work, work_text(encoder, sample));
	if (sample->link || sample->wait >= WAIT_RUNNABLE)
		at = put_link_labels(at, encoder, sample);
	if (sample->task == NO_INDEX)
		return at;
	if (encoder->task_texts.items[sample->task].cgroup)
		at = put_text_label(at, texts->cgroup,
				    encoder->task_texts.items[sample->task].cgroup);
	at = put_text_label(at, texts->process, encoder->task_texts.items[sample->task].process);
	at = put_number_label(at, texts->pid, encoder->profile->tasks.items[sample->task].pid,
			      texts->unit);
	return put_text_label(at, texts->thread, encoder->task_texts.items[sample->task].thread);
}

static uint8_t *put_stack(uint8_t *at, const struct encoder *encoder, const struct sample *sample)
{
	const uint32_t *frames = encoder->profile->frames.items;
	uint8_t *body = at = wire_open(at, FIELD_SAMPLE_LOCATION_ID);

	if (!sample->depth)
		at = wire_varint(at, stand_in_id(encoder, sample_stand_in(sample)));
	for (size_t i = sample->frames, end = i + sample->depth; i < end; i++)
		at = wire_varint(at, frames[i] + 1);
	return wire_close(body, at);
}

static uint8_t *put_values(uint8_t *at, const struct encoder *encoder, const struct sample *sample,
			   double periods)
{
	uint8_t *body = wire_open(at, FIELD_SAMPLE_VALUE);

	at = wire_varint(body, sample->wait ? 0 : sample->count);
	at = wire_varint(at, cost_value(encoder->profile, sample, periods));
	if (encoder->has_waits)
		at = wire_varint(at, sample->wait >= WAIT_RUNNABLE && sample->wait != WAIT_LOCK ?
					     sample->count :
					     0);
	if (encoder->has_locks)
		at = wire_varint(at, sample->wait == WAIT_LOCK ? sample->count : 0);
	return wire_close(body, at);
}

static uint8_t *put_lengths(uint8_t *at, const struct lengths *lengths)
{
	uint8_t *body;

	at = wire_number(at, FIELD_SAMPLE_MAX_NS, lengths->max_ns);
	if (!lengths->buckets.count)
		return at;
	body = at = wire_open(at, FIELD_SAMPLE_LENGTH);
	vec_for_each(each, &lengths->buckets)
		at = wire_varint(wire_varint(at, each->bucket), each->count);
	return wire_close(body, at);
}

static void describe(struct description *description, struct encoder *encoder,
		     const struct label_texts *texts, const struct sample *sample)
{
	uint8_t *at = put_labels(description->bytes, encoder, texts, sample);

	at = wire_number(at, FIELD_SAMPLE_RUN, sample->run + 1);
	at = wire_number(at, FIELD_SAMPLE_TASK, sample->task + 1);
	at = wire_number(at, FIELD_SAMPLE_CPU, sample->cpu);
	at = wire_number(at, FIELD_SAMPLE_CONTEXT, sample->context);
	at = wire_number(at, FIELD_SAMPLE_KIND, sample->kind);
	at = wire_number(at, FIELD_SAMPLE_SYSCALL, encoder_text(encoder, sample->syscall));
	at = wire_number(at, FIELD_SAMPLE_IRQ, sample->irq);
	at = wire_number(at, FIELD_SAMPLE_FLAGS, sample->flags);
	at = sample->wait == WAIT_LOCK ? wire_number(at, FIELD_SAMPLE_FOR_LOCK, true) :
					 wire_number(at, FIELD_SAMPLE_WAIT, sample->wait);
	at = wire_number(at, FIELD_SAMPLE_LINK, sample->link);
	at = wire_number(at, FIELD_SAMPLE_WORK, sample->work);
	at = wire_number(at, FIELD_SAMPLE_CALLBACK, sample->callback);
	description->size = at - description->bytes;
	description->periods = sample_periods(encoder->profile, sample);
}

/* The lengths may be NULL. */
static inline void put_sample(struct encoder *encoder, const struct label_texts *texts,
			      struct description *recent, const struct sample *sample,
			      const struct lengths *lengths)
{
	uint32_t hash = (uintptr_t)sample->syscall / 8 + sample->task * 8 + sample->cpu * 29 +
			sample->kind + sample->context * 3 + sample->flags * 17 + sample->callback;
	struct description *description = &recent[hash % NR_DESCRIPTIONS];
	uint8_t *room =
		bytes_room(&encoder->body, SAMPLE_FIELDS + sample->depth +
						   (lengths ? 2 * lengths->buckets.count : 0));
	uint8_t *body = wire_open(room, FIELD_PROFILE_SAMPLE), *at;
	struct attributes rest = sample->attributes;

	rest.frames = rest.depth = rest.lengths = 0;
	if (memcmp(&description->of, &rest, sizeof(rest))) {
		description->of = rest;
		describe(description, encoder, texts, sample);
	}
	at = put_values(put_stack(body, encoder, sample), encoder, sample, description->periods);
	at = mempcpy(at, description->bytes, description->size);
	at = wire_number(at, FIELD_SAMPLE_WAIT_NS, sample->wait ? sample->count : 0);
	if (lengths)
		at = put_lengths(at, lengths);
	bytes_end_at(&encoder->body, wire_close(body, at));
	encoder->samples += sample->wait ? 0 : sample->count;
	encoder->nr_samples += !sample->wait;
}

/* A later segment has only what each entry has gained. */
static void put_series(struct encoder *encoder, const struct label_texts *texts,
		       struct description *recent, enum series_id id)
{
	const struct series *series = &encoder->profile->series[id];

	if (!encoder->written) {
		vec_for_each(sample, series)
			put_sample(encoder, texts, recent, sample,
				   sample->lengths ? lengths_of(encoder->profile, sample) : NULL);
		while (encoder->builder && encoder->first_sample.count < encoder->nr_samples)
			vec_push(&encoder->first_sample, encoder->first_sample.count + 1);
		return;
	}
	vec_for_each(index, &encoder->builder->changes[id].grown) {
		uint64_t saved = encoder->builder->changes[id].saved.items[*index];
		size_t before = encoder->body.all.count;
		struct sample gain = series->items[*index];

		gain.count -= saved;
		put_sample(encoder, texts, recent, &gain,
			   !gain.lengths ? NULL :
			   saved	 ? &encoder->builder->unsaved.items[gain.lengths - 1] :
					   lengths_of(encoder->profile, &gain));
		encoder->repeated += saved ? encoder->body.all.count - before : 0;
		if (!saved && id == SERIES_SAMPLES)
			vec_reserve(&encoder->first_sample, series->count)[*index] =
				encoder->nr_samples;
	}
}

void put_samples(struct encoder *encoder)
{
	struct description *recent = xreallocarray(NULL, NR_DESCRIPTIONS, sizeof(*recent));
	struct label_texts texts;

	for (int i = 0; i < NR_DESCRIPTIONS; i++)
		recent[i].of = (struct attributes){};
	texts.cpu = encoder_text(encoder, "cpu");
	texts.context = encoder_text(encoder, "context");
	texts.process = encoder_text(encoder, "process");
	texts.pid = encoder_text(encoder, "pid");
	texts.thread = encoder_text(encoder, "thread");
	texts.cgroup = encoder_text(encoder, "cgroup");
	texts.work = encoder_text(encoder, "work");
	texts.unit = encoder_text(encoder, "id");
	for (int i = 0; i < KPROF_NR_CONTEXTS; i++)
		texts.contexts[i] = encoder_text(encoder, context_name(i));
	for (enum series_id id = 0; id < NR_SERIES; id++)
		put_series(encoder, &texts, recent, id);
	free(recent);
}

/* A reader unpacks each message whole. */
#define OFFSETS_AT_ONCE 4096

void put_offsets(struct encoder *encoder)
{
	const struct changes *changes = encoder->builder ? &encoder->builder->offset_changes : NULL;
	const struct offset_count *all = encoder->profile->offsets.items;
	bool whole = !encoder->written;
	size_t count = whole ? encoder->profile->offsets.count : changes->grown.count;

	for (size_t i = 0; i < count;) {
		size_t end = MIN(i + OFFSETS_AT_ONCE, count);
		uint8_t *body = wire_open(bytes_room(&encoder->body, 2 + 2 * (end - i)),
					  FIELD_PROFILE_OFFSETS);
		uint8_t *list = wire_open(body, FIELD_OFFSETS_TRIPLE), *at = list;

		for (; i < end; i++) {
			uint32_t index = whole ? i : changes->grown.items[i];

			at = wire_varint(at, encoder->first_sample.items[all[index].entry]);
			at = wire_varint(at, all[index].offset);
			at = wire_varint(at, all[index].count -
						     (whole ? 0 : changes->saved.items[index]));
		}
		encoder->repeated += whole ? 0 : at - list;
		bytes_end_at(&encoder->body, wire_close(body, wire_close(list, at)));
	}
}
