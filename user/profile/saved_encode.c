// SPDX-License-Identifier: GPL-2.0
/*
 * Turns a profile into the messages of saved.proto. A new table is one function and
 * one row of tables[]; a new sample type is one function and one row of columns[].
 */
#include <inttypes.h>
#include <stdio.h>

#include "base/alloc.h"
#include "base/input.h"
#include "base/text.h"
#include "profile/saved_format.h"

#define MAX_VARINT 10

/* A sample with no task has only those before LABEL_PROCESS. */
enum label {
	LABEL_CPU,
	LABEL_CONTEXT,
	LABEL_PROCESS,
	LABEL_PID,
	LABEL_THREAD,
	NR_LABELS
};

struct task_texts {
	uint32_t process, thread;
};

struct encoder {
	const struct profile *profile;
	/* The string table goes straight to the file, to come before all that refers to it. */
	struct bytes *file;
	struct bytes body;
	const ProtobufCFieldDescriptor *field; /* of the table being written */
	const ProtobufCFieldDescriptor *string_field, *function_field;
	struct intern texts;
	struct intern source_functions; /* pairs of texts: the name and the file */
	struct arena arena;

	/* Texts that would otherwise be looked up for each sample. */
	Pb__Label **labels; /* by enum label, with their keys and units set */
	uint32_t context_texts[KPROF_NR_CONTEXTS];
	VEC(struct task_texts) task_texts;
};

static void put_bytes(struct bytes *out, const void *bytes, size_t size)
{
	vec_reserve(&out->all, out->all.count + size + 1);
	memcpy(out->all.items + out->all.count, bytes, size);
	out->all.count += size;
}

static void put_varint(struct bytes *out, uint64_t value)
{
	vec_reserve(&out->all, out->all.count + MAX_VARINT);
	for (; value >= 0x80; value >>= 7)
		out->all.items[out->all.count++] = value | 0x80;
	out->all.items[out->all.count++] = value;
}

static void put_key(struct bytes *out, const ProtobufCFieldDescriptor *field, size_t size)
{
	put_varint(out, field->id << 3 | PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED);
	put_varint(out, size);
}

/* As an entry of that field of Profile. With no field, the message is itself part of a Profile. */
static void put_message(struct bytes *out, const ProtobufCFieldDescriptor *field,
			const ProtobufCMessage *message)
{
	size_t size = protobuf_c_message_get_packed_size(message);

	if (field)
		put_key(out, field, size);
	vec_reserve(&out->all, out->all.count + size + 1);
	out->all.count += protobuf_c_message_pack(message, out->all.items + out->all.count);
}

static void put_entry(struct encoder *encoder, const ProtobufCMessage *message)
{
	put_message(&encoder->body, encoder->field, message);
}

static bool is_plain(const char *string)
{
	while (*string >= ' ' && *string <= '~')
		string++;
	return !*string;
}

static void put_string(struct encoder *encoder, const char *string)
{
	char *safe = is_plain(string) ? NULL : safe_text(string);
	const char *shown = safe ?: string;

	put_key(encoder->file, encoder->string_field, strlen(shown));
	put_bytes(encoder->file, shown, strlen(shown));
	if (safe && strcmp(safe, string)) {
		Pb__RawString raw = PB__RAW_STRING__INIT;

		raw.bytes = (ProtobufCBinaryData){ strlen(string), (uint8_t *)string };
		put_message(encoder->file, saved_field("raw_string"), &raw.base);
	}
	free(safe);
}

static uint32_t text(struct encoder *encoder, const char *string)
{
	size_t known = encoder->texts.keys.count;
	uint32_t index;

	if (known && !*string)
		return 0;
	index = intern_bytes(&encoder->texts, string, strlen(string));
	if (index == known)
		put_string(encoder, string);
	return index;
}

/* The array that protobuf-c wants for a repeated field: pointers to new, empty messages. */
static void *new_messages(struct encoder *encoder, const ProtobufCMessageDescriptor *type,
			  size_t count)
{
	ProtobufCMessage **messages = arena_alloc(&encoder->arena, count * sizeof(*messages));

	for (size_t i = 0; i < count; i++) {
		messages[i] = arena_alloc(&encoder->arena, type->sizeof_message);
		protobuf_c_message_init(type, messages[i]);
	}
	return messages;
}

static size_t without_last_zeros(const uint64_t *values, size_t count)
{
	while (count && !values[count - 1])
		count--;
	return count;
}

static Pb__NamedAddress **encode_addresses(struct encoder *encoder,
					   const struct named_address *addresses, size_t count)
{
	Pb__NamedAddress **out = new_messages(encoder, &pb__named_address__descriptor, count);

	for (size_t i = 0; i < count; i++) {
		out[i]->name = text(encoder, addresses[i].name);
		out[i]->address = addresses[i].address;
	}
	return out;
}

static Pb__Audit **encode_audits(struct encoder *encoder, const struct run *run)
{
	Pb__Audit **all = new_messages(encoder, &pb__audit__descriptor, run->cpus.count);

	vec_for_each(audit, &run->cpus) {
		Pb__Audit *out = all[audit - run->cpus.items];

		out->cpu = audit->cpu;
		out->source = audit->source;
		out->flags = audit->flags;
		out->active_ns = audit->active_ns;
		out->expected = audit->expected;
		out->taken = audit->taken;
		out->recorded = audit->recorded;
		out->dropped = audit->dropped;
		out->n_dropped = without_last_zeros(audit->dropped, KPROF_MAX_CAUSES);
		out->missed = audit->missed;
		out->n_missed = without_last_zeros(audit->missed, KPROF_MAX_CAUSES);
		out->irqs_dropped = audit->irqs_dropped;
	}
	return all;
}

static Pb__Cell **encode_timeline(struct encoder *encoder, const struct run *run)
{
	Pb__Cell **all = new_messages(encoder, &pb__cell__descriptor, run->timeline.count);

	vec_for_each(cell, &run->timeline) {
		Pb__Cell *out = all[cell - run->timeline.items];

		out->cpu = cell->cpu;
		out->bin = cell->bin;
		out->count = cell->counts;
		out->n_count = without_last_zeros(cell->counts, KPROF_NR_CONTEXTS);
	}
	return all;
}

static void put_runs(struct encoder *encoder)
{
	vec_for_each(run, &encoder->profile->runs) {
		Pb__Run out = PB__RUN__INIT;

		out.host = text(encoder, run->host);
		out.release = text(encoder, run->release);
		out.arch = text(encoder, run->arch);
		out.id = (ProtobufCBinaryData){ sizeof(run->id), run->id };
		out.word_size = run->word_size;
		out.flags = run->flags;
		out.source = run->source;
		out.hz = run->hz;
		out.event = run->event;
		out.raw_event = run->raw_event;
		out.event_period = run->event_period;
		out.period_ns = run->period_ns;
		out.unix_ns = run->unix_ns;
		out.duration_ns = run->duration_ns;
		out.threads_dropped = run->threads_dropped;
		out.waits_dropped = run->waits_dropped;
		out.bin_ns = run->bin_ns;
		out.n_cell = run->bin_ns ? run->timeline.count : 0;
		out.cell = encode_timeline(encoder, run);
		out.n_audit = run->cpus.count;
		out.audit = encode_audits(encoder, run);
		out.n_anchor = run->anchors.count;
		out.anchor = encode_addresses(encoder, run->anchors.items, out.n_anchor);
		out.warning = arena_alloc(&encoder->arena, run->warnings.count * sizeof(uint32_t));
		vec_for_each(warning, &run->warnings)
			out.warning[out.n_warning++] = text(encoder, *warning);
		put_entry(encoder, &out.base);
	}
}

static void put_images(struct encoder *encoder)
{
	const struct profile *profile = encoder->profile;
	bool *has_lines = xcalloc(profile->images.count, sizeof(*has_lines));

	vec_for_each(location, &profile->locations)
		has_lines[location->image] |= location->nr_lines > 0;
	vec_for_each(image, &profile->images) {
		Pb__Mapping out = PB__MAPPING__INIT;

		out.id = image - profile->images.items + 1;
		out.memory_start = image->start;
		out.memory_limit = image->start + image->size;
		out.build_id = text(encoder, image->build_id);
		/* Even with none, or pprof would take names from the files of its own machine. */
		out.has_functions = true;
		out.has_filenames = has_lines[out.id - 1];
		out.has_line_numbers = out.has_filenames;
		out.has_inline_frames = out.has_filenames;
		out.run = image->run + 1;
		out.kind = image->kind;
		out.flags = image->flags;
		out.name = text(encoder, image->name);
		out.path = text(encoder, image->path);
		out.note = text(encoder, image->note);
		out.filename = out.path ?: out.name;
		out.n_section = image->sections.count;
		out.section = encode_addresses(encoder, image->sections.items, out.n_section);
		put_entry(encoder, &out.base);
	}
	free(has_lines);
}

static void put_functions(struct encoder *encoder)
{
	vec_for_each(function, &encoder->profile->functions) {
		Pb__Function out = PB__FUNCTION__INIT;

		out.id = function - encoder->profile->functions.items + 1;
		out.name = text(encoder, function->name);
		out.mapping = function->image + 1;
		out.start = function->start;
		out.size = function->size;
		put_entry(encoder, &out.base);
	}
}

/* The ID of a function as source lines name it, which is written on its first use. */
static uint32_t source_function(struct encoder *encoder, const char *name, const char *file)
{
	size_t known = encoder->source_functions.keys.count;
	Pb__Function out = PB__FUNCTION__INIT;
	uint32_t key[2], index;

	key[0] = out.name = text(encoder, name);
	key[1] = out.filename = text(encoder, file);
	index = intern_bytes(&encoder->source_functions, key, sizeof(key));
	out.id = encoder->profile->functions.count + index + 1;
	if (index == known)
		put_message(&encoder->body, encoder->function_field, &out.base);
	return out.id;
}

static Pb__Line **encode_lines(struct encoder *encoder, const struct location *location)
{
	const struct source_line *lines = &encoder->profile->lines.items[location->lines];
	Pb__Line **out = new_messages(encoder, &pb__line__descriptor, location->nr_lines);

	for (size_t i = 0; i < location->nr_lines; i++) {
		out[i]->function_id = source_function(encoder, lines[i].function, lines[i].file);
		out[i]->line = lines[i].line;
	}
	return out;
}

static void put_locations(struct encoder *encoder)
{
	vec_for_each(location, &encoder->profile->locations) {
		Pb__Line line = PB__LINE__INIT, *lines[] = { &line };
		Pb__Location out = PB__LOCATION__INIT;

		out.id = location - encoder->profile->locations.items + 1;
		out.mapping_id = location->image + 1;
		out.address = location->address;
		if (location->nr_lines) {
			out.n_line = location->nr_lines;
			out.line = encode_lines(encoder, location);
			out.symbol = location->function + 1;
		} else if (location->function != NO_INDEX) {
			line.function_id = location->function + 1;
			out.n_line = 1;
			out.line = lines;
		}
		put_entry(encoder, &out.base);
	}
}

static uint32_t stand_in_id(const struct encoder *encoder, bool user)
{
	return encoder->profile->locations.count + 1 + user;
}

static void put_stand_ins(struct encoder *encoder)
{
	for (int user = 0; user <= 1; user++) {
		Pb__Line line = PB__LINE__INIT, *lines[] = { &line };
		Pb__Location out = PB__LOCATION__INIT;

		line.function_id = source_function(encoder, user ? "[user]" : "[unknown]", "");
		out.id = stand_in_id(encoder, user);
		out.n_line = 1;
		out.line = lines;
		put_entry(encoder, &out.base);
	}
}

static void put_tasks(struct encoder *encoder)
{
	vec_for_each(task, &encoder->profile->tasks) {
		Pb__Task out = PB__TASK__INIT;

		out.run = task->run + 1;
		out.pid = task->pid;
		out.tid = task->tid;
		out.flags = task->flags;
		out.process = text(encoder, task->process);
		out.thread = text(encoder, task->thread);
		put_entry(encoder, &out.base);
		vec_push(&encoder->task_texts, (struct task_texts){ out.process, out.thread });
	}
}

static uint64_t run_period(const struct run *run)
{
	return run->source == KPROF_SOURCE_PMU ? run->event_period : run->period_ns;
}

static Pb__ValueType value_type(struct encoder *encoder, const char *type, const char *unit)
{
	Pb__ValueType out = PB__VALUE_TYPE__INIT;

	out.type = text(encoder, type);
	out.unit = text(encoder, unit);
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
	static const char *const events[] = KPROF_EVENT_NAMES;
	const struct run *run = &encoder->profile->runs.items[0];
	char raw[24];

	if (run->source != KPROF_SOURCE_PMU)
		return value_type(encoder, "cpu", "nanoseconds");
	snprintf(raw, sizeof(raw), "r%" PRIx64, run->raw_event);
	return value_type(encoder, run->event == KPROF_EVENT_RAW ? raw : events[run->event],
			  "count");
}

static uint64_t cost_value(const struct profile *profile, const struct sample *sample)
{
	uint64_t period = run_period(&profile->runs.items[sample->run]);
	int64_t cost;

	return __builtin_mul_overflow(count_value(profile, sample), period, &cost) ? INT64_MAX :
										     cost;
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

static void put_sample_types(struct encoder *encoder)
{
	for (size_t i = 0; i < nr_columns(encoder->profile); i++) {
		Pb__ValueType out = columns[i].type(encoder);

		put_entry(encoder, &out.base);
	}
}

/* As pprof does when it merges: the earliest start, and the sum of the durations. */
static void put_period_and_time(struct encoder *encoder)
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

static size_t fill_labels(struct encoder *encoder, const struct sample *sample)
{
	Pb__Label **labels = encoder->labels;

	labels[LABEL_CPU]->num = sample->cpu;
	labels[LABEL_CONTEXT]->str = encoder->context_texts[sample->context];
	if (sample->task == NO_INDEX)
		return LABEL_PROCESS;
	labels[LABEL_PROCESS]->str = encoder->task_texts.items[sample->task].process;
	labels[LABEL_PID]->num = encoder->profile->tasks.items[sample->task].pid;
	labels[LABEL_THREAD]->str = encoder->task_texts.items[sample->task].thread;
	return NR_LABELS;
}

static void put_sample(struct encoder *encoder, const struct sample *sample)
{
	const struct profile *profile = encoder->profile;
	uint64_t values[ARRAY_SIZE(columns)];
	uint32_t stack[PROFILE_MAX_DEPTH];
	Pb__Sample out = PB__SAMPLE__INIT;

	stack[0] = stand_in_id(encoder, sample->context == KPROF_CONTEXT_USER);
	for (size_t i = 0; i < sample->depth; i++)
		stack[i] = profile->frames.items[sample->frames + i] + 1;
	for (size_t i = 0; i < ARRAY_SIZE(columns); i++)
		values[i] = columns[i].value(profile, sample);
	out.n_location_id = MAX(sample->depth, 1);
	out.location_id = stack;
	out.n_value = nr_columns(profile);
	out.value = values;
	out.n_label = fill_labels(encoder, sample);
	out.label = encoder->labels;
	out.run = sample->run + 1;
	out.task = sample->task + 1;
	out.cpu = sample->cpu;
	out.context = sample->context;
	out.kind = sample->kind;
	out.syscall = text(encoder, sample->syscall);
	out.irq = sample->irq;
	out.flags = sample->flags;
	out.wait = sample->wait;
	out.wait_ns = sample->wait ? sample->count : 0;
	put_entry(encoder, &out.base);
}

static void put_samples(struct encoder *encoder)
{
	static const char *const keys[NR_LABELS] = {
		[LABEL_PROCESS] = "process", [LABEL_PID] = "pid",	  [LABEL_THREAD] = "thread",
		[LABEL_CPU] = "cpu",	     [LABEL_CONTEXT] = "context",
	};

	encoder->labels = new_messages(encoder, &pb__label__descriptor, NR_LABELS);
	for (int i = 0; i < NR_LABELS; i++)
		encoder->labels[i]->key = text(encoder, keys[i]);
	/* pprof drops a number that is 0 and has no unit. */
	encoder->labels[LABEL_CPU]->num_unit = text(encoder, "id");
	encoder->labels[LABEL_PID]->num_unit = text(encoder, "id");
	for (int i = 0; i < KPROF_NR_CONTEXTS; i++)
		encoder->context_texts[i] = text(encoder, context_name(i));
	vec_for_each(sample, &encoder->profile->samples)
		put_sample(encoder, sample);
	vec_for_each(sample, &encoder->profile->waits)
		put_sample(encoder, sample);
}

static void put_irqs(struct encoder *encoder)
{
	vec_for_each(irq, &encoder->profile->irqs) {
		Pb__Irq out = PB__IRQ__INIT;

		out.run = irq->run + 1;
		out.cpu = irq->cpu;
		out.type = irq->type;
		out.irq = irq->irq;
		out.handler = irq->handler + 1;
		out.name = text(encoder, irq->name);
		out.count = irq->count;
		out.total_ns = irq->total_ns;
		out.max_ns = irq->max_ns;
		out.bucket = irq->buckets;
		out.n_bucket = without_last_zeros(irq->buckets, KPROF_IRQ_BUCKETS);
		put_entry(encoder, &out.base);
	}
}

/* A table refers only to those above it. */
static const struct table {
	const char *field;
	void (*put)(struct encoder *encoder);
} tables[] = {
	{ "sample_type", put_sample_types },
	{ NULL, put_period_and_time },
	{ "run", put_runs },
	{ "mapping", put_images },
	{ "function", put_functions },
	{ "location", put_locations },
	{ "location", put_stand_ins },
	{ "task", put_tasks },
	{ "sample", put_samples },
	{ "irq", put_irqs },
};

static void put_tables(const struct profile *profile, struct bytes *file)
{
	struct encoder encoder = {
		.profile = profile,
		.file = file,
		.string_field = saved_field("string_table"),
		.function_field = saved_field("function"),
	};

	text(&encoder, "");
	for (size_t i = 0; i < ARRAY_SIZE(tables); i++) {
		encoder.field = tables[i].field ? saved_field(tables[i].field) : NULL;
		tables[i].put(&encoder);
	}
	put_bytes(file, encoder.body.all.items, encoder.body.all.count);

	vec_free(&encoder.body.all);
	vec_free(&encoder.task_texts);
	intern_free(&encoder.texts);
	intern_free(&encoder.source_functions);
	arena_free(&encoder.arena);
}

static bool has_deep_stack(const sample_list *samples)
{
	vec_for_each(sample, samples)
		if (sample->depth > PROFILE_MAX_DEPTH)
			return true;
	return false;
}

static struct error *check_limits(const struct profile *profile, uint64_t *total)
{
	if (profile->format == FORMAT_CLASSIC || !profile->runs.count)
		return error_new("only a profile from kprof.ko can be saved; use 'kprof record'");
	if (profile->irqs.count > PROFILE_MAX_IRQS)
		return profile_too_many_irqs();
	if (has_deep_stack(&profile->samples) || has_deep_stack(&profile->waits))
		return profile_too_deep();
	vec_for_each(sample, &profile->samples) {
		if (sample->count > INT64_MAX - *total)
			return error_new(
				"it would count more samples than pprof can; save fewer runs");
		*total += sample->count;
	}
	return NULL;
}

struct error *saved_encode(const struct profile *profile, struct bytes *file)
{
	Pb__Profile opening = PB__PROFILE__INIT;
	Pb__End end = PB__END__INIT;
	struct error *err = check_limits(profile, &end.samples);

	if (err)
		return err;
	opening.version = SAVED_VERSION;
	put_bytes(file, SAVED_MAGIC, SAVED_MAGIC_SIZE);
	put_message(file, NULL, &opening.base);
	put_tables(profile, file);
	end.offset = file->all.count;
	put_message(file, saved_field("end"), &end.base);
	if (file->all.count >= (size_t)INPUT_MAX_MIB << 20)
		return error_new(
			"it would unpack to more than the limit of %d MiB; split it with 'kprof record --every', or merge fewer files",
			INPUT_MAX_MIB);
	return NULL;
}
