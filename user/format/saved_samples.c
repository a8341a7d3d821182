// SPDX-License-Identifier: GPL-2.0
/* Encodes a saved profile's samples. A new sample type is two functions and a row of columns[]. */
#include "base/alloc.h"
#include "format/encoder.h"
#include "profile/stalls.h"

/* Field numbers, as in saved.proto. */
enum {
	PROFILE_SAMPLE = 2,

	SAMPLE_LOCATIONS = 1,
	SAMPLE_VALUES = 2,
	SAMPLE_LABEL = 3,
	SAMPLE_RUN = 1000,
	SAMPLE_TASK = 1001,
	SAMPLE_CPU = 1002,
	SAMPLE_CONTEXT = 1003,
	SAMPLE_KIND = 1004,
	SAMPLE_SYSCALL = 1005,
	SAMPLE_IRQ = 1006,
	SAMPLE_FLAGS = 1007,
	SAMPLE_WAIT = 1008,
	SAMPLE_WAIT_NS = 1009,

	LABEL_KEY = 1,
	LABEL_TEXT = 2,
	LABEL_NUMBER = 3,
	LABEL_UNIT = 4,
};

/* More than a sample has, apart from its stack. */
#define SAMPLE_FIELDS 48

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

static uint64_t count_value(UNUSED const struct profile *profile, const struct sample *sample)
{
	return sample->wait ? 0 : sample->count;
}

static Pb__ValueType cost_type(struct encoder *encoder)
{
	const struct run *run = &encoder->profile->runs.items[0];
	char name[EVENT_NAME_SIZE];

	if (run->source != KPROF_SOURCE_PMU)
		return value_type(encoder, "cpu", "nanoseconds");
	return value_type(encoder, run_event_name(run, name), "count");
}

static uint64_t cost_value(const struct profile *profile, const struct sample *sample)
{
	uint64_t period = run_period(&profile->runs.items[sample->run]);
	double periods = sample_periods(profile, sample);
	int64_t cost;

	if (__builtin_mul_overflow(count_value(profile, sample), period, &cost) ||
	    cost * periods >= 0x1p63)
		return INT64_MAX;
	return periods == 1 ? cost : (int64_t)(cost * periods);
}

static Pb__ValueType waiting_type(struct encoder *encoder)
{
	return value_type(encoder, "waiting", "nanoseconds");
}

static uint64_t waiting_value(UNUSED const struct profile *profile, const struct sample *sample)
{
	return sample->wait >= WAIT_RUNNABLE ? sample->count : 0;
}

/* The reader takes the count from the first. The last is only for a profile with waits. */
static const struct column {
	Pb__ValueType (*type)(struct encoder *encoder);
	uint64_t (*value)(const struct profile *profile, const struct sample *sample);
} columns[] = {
	{ count_type, count_value },
	{ cost_type, cost_value },
	{ waiting_type, waiting_value },
};

static size_t nr_columns(const struct profile *profile)
{
	return ARRAY_SIZE(columns) - !profile->waits.count;
}

void put_sample_types(struct encoder *encoder)
{
	for (size_t i = 0; i < nr_columns(encoder->profile); i++) {
		Pb__ValueType out = columns[i].type(encoder);

		put_entry(encoder, &out.base);
	}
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
	put_entry(encoder, &out.base);
}

/* Texts that would otherwise be looked up for each sample. */
struct label_texts {
	uint32_t cpu, context, process, pid, thread;
	uint32_t unit; /* pprof drops a number that is 0 and has none */
	uint32_t contexts[KPROF_NR_CONTEXTS];
};

/* A sample's fields but for its stack and its counts. Many samples have the same. */
struct description {
	const struct sample *of; /* or NULL */
	size_t size;
	uint8_t bytes[SAMPLE_FIELDS * WIRE_FIELD_BYTES];
};

#define NR_DESCRIPTIONS 61

static inline uint8_t *put_text_label(uint8_t *at, uint32_t key, uint32_t text)
{
	uint8_t *body = wire_open(at, SAMPLE_LABEL);

	return wire_close(body, wire_number(wire_number(body, LABEL_KEY, key), LABEL_TEXT, text));
}

static inline uint8_t *put_number_label(uint8_t *at, uint32_t key, uint32_t number, uint32_t unit)
{
	uint8_t *body = wire_open(at, SAMPLE_LABEL);

	at = wire_number(wire_number(body, LABEL_KEY, key), LABEL_NUMBER, number);
	return wire_close(body, wire_number(at, LABEL_UNIT, unit));
}

static uint8_t *put_labels(uint8_t *at, const struct encoder *encoder,
			   const struct label_texts *texts, const struct sample *sample)
{
	at = put_number_label(at, texts->cpu, sample->cpu, texts->unit);
	at = put_text_label(at, texts->context, texts->contexts[sample->context]);
	if (sample->task == NO_INDEX)
		return at;
	at = put_text_label(at, texts->process, encoder->task_texts.items[sample->task].process);
	at = put_number_label(at, texts->pid, encoder->profile->tasks.items[sample->task].pid,
			      texts->unit);
	return put_text_label(at, texts->thread, encoder->task_texts.items[sample->task].thread);
}

static uint8_t *put_stack(uint8_t *at, const struct encoder *encoder, const struct sample *sample)
{
	const uint32_t *frames = encoder->profile->frames.items;
	uint8_t *body = at = wire_open(at, SAMPLE_LOCATIONS);

	if (!sample->depth)
		at = wire_varint(at, stand_in_id(encoder, sample_stand_in(sample)));
	for (size_t i = sample->frames, end = i + sample->depth; i < end; i++)
		at = wire_varint(at, frames[i] + 1);
	return wire_close(body, at);
}

static uint8_t *put_values(uint8_t *at, const struct profile *profile, const struct sample *sample)
{
	uint8_t *body = at = wire_open(at, SAMPLE_VALUES);

	for (size_t i = 0; i < nr_columns(profile); i++)
		at = wire_varint(at, columns[i].value(profile, sample));
	return wire_close(body, at);
}

static bool is_described_alike(const struct sample *a, const struct sample *b)
{
	return a->syscall == b->syscall && a->task == b->task && a->cpu == b->cpu &&
	       a->run == b->run && a->irq == b->irq && a->flags == b->flags &&
	       a->context == b->context && a->kind == b->kind && a->wait == b->wait;
}

static void describe(struct description *description, struct encoder *encoder,
		     const struct label_texts *texts, const struct sample *sample)
{
	uint8_t *at = put_labels(description->bytes, encoder, texts, sample);

	at = wire_number(at, SAMPLE_RUN, sample->run + 1);
	at = wire_number(at, SAMPLE_TASK, sample->task + 1);
	at = wire_number(at, SAMPLE_CPU, sample->cpu);
	at = wire_number(at, SAMPLE_CONTEXT, sample->context);
	at = wire_number(at, SAMPLE_KIND, sample->kind);
	at = wire_number(at, SAMPLE_SYSCALL, encoder_text(encoder, sample->syscall));
	at = wire_number(at, SAMPLE_IRQ, sample->irq);
	at = wire_number(at, SAMPLE_FLAGS, sample->flags);
	at = wire_number(at, SAMPLE_WAIT, sample->wait);
	description->size = at - description->bytes;
	description->of = sample;
}

static void put_list(struct encoder *encoder, const struct label_texts *texts,
		     const sample_list *samples)
{
	struct description *recent = xreallocarray(NULL, NR_DESCRIPTIONS, sizeof(*recent));

	for (int i = 0; i < NR_DESCRIPTIONS; i++)
		recent[i].of = NULL;
	vec_for_each(sample, samples) {
		uint32_t hash = (uintptr_t)sample->syscall + sample->task * 8 + sample->kind;
		struct description *description = &recent[hash % NR_DESCRIPTIONS];
		uint8_t *room = bytes_room(&encoder->body, SAMPLE_FIELDS + sample->depth);
		uint8_t *body = wire_open(room, PROFILE_SAMPLE), *at;

		if (!description->of || !is_described_alike(description->of, sample))
			describe(description, encoder, texts, sample);
		at = put_values(put_stack(body, encoder, sample), encoder->profile, sample);
		at = mempcpy(at, description->bytes, description->size);
		at = wire_number(at, SAMPLE_WAIT_NS, sample->wait ? sample->count : 0);
		bytes_end_at(&encoder->body, wire_close(body, at));
	}
	free(recent);
}

void put_samples(struct encoder *encoder)
{
	struct label_texts texts;

	texts.cpu = encoder_text(encoder, "cpu");
	texts.context = encoder_text(encoder, "context");
	texts.process = encoder_text(encoder, "process");
	texts.pid = encoder_text(encoder, "pid");
	texts.thread = encoder_text(encoder, "thread");
	texts.unit = encoder_text(encoder, "id");
	for (int i = 0; i < KPROF_NR_CONTEXTS; i++)
		texts.contexts[i] = encoder_text(encoder, context_name(i));
	put_list(encoder, &texts, &encoder->profile->samples);
	put_list(encoder, &texts, &encoder->profile->waits);
}
