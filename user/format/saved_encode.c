// SPDX-License-Identifier: GPL-2.0
/*
 * Turns a profile into the messages of saved.proto. A new table is one function and
 * one row of tables[].
 */
#include "base/alloc.h"
#include "base/input.h"
#include "format/encoder.h"
#include "format/read.h"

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
		out[i]->name = encoder_text(encoder, addresses[i].name);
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
		out->irqs_untraced = audit->irqs_untraced;
		out->steal_ns = audit->steal_ns;
		out->paused = audit->paused;
		out->stall_squares = audit->stall_squares;
		out->work_dropped = audit->work_dropped;
		out->latencies_dropped = audit->latencies_dropped;
		out->exact_busy = audit->exact_busy;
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

static Pb__Part **encode_parts(struct encoder *encoder, const struct run *run)
{
	Pb__Part **all = new_messages(encoder, &pb__part__descriptor, run->parts.count);

	vec_for_each(part, &run->parts) {
		all[part - run->parts.items]->id =
			(ProtobufCBinaryData){ sizeof(part->id), part->id };
		all[part - run->parts.items]->unix_ns = part->unix_ns;
	}
	return all;
}

static void put_runs(struct encoder *encoder)
{
	vec_for_each(run, &encoder->profile->runs) {
		Pb__Run out = PB__RUN__INIT;

		out.host = encoder_text(encoder, run->host);
		out.release = encoder_text(encoder, run->release);
		out.arch = encoder_text(encoder, run->arch);
		out.command = encoder_text(encoder, run->command);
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
		out.locks_dropped = run->locks_dropped;
		out.locks_unseen = run->locks_unseen;
		out.locks_half_seen = run->locks_half_seen;
		out.bin_ns = run->bin_ns;
		out.n_cell = run->bin_ns ? run->timeline.count : 0;
		out.cell = encode_timeline(encoder, run);
		out.n_part = run->parts.count;
		out.part = encode_parts(encoder, run);
		out.n_audit = run->cpus.count;
		out.audit = encode_audits(encoder, run);
		out.n_anchor = run->anchors.count;
		out.anchor = encode_addresses(encoder, run->anchors.items, out.n_anchor);
		out.warning = arena_alloc(&encoder->arena, run->warnings.count * sizeof(uint32_t));
		vec_for_each(warning, &run->warnings)
			out.warning[out.n_warning++] = encoder_text(encoder, *warning);
		put_entry(encoder, &out.base);
	}
}

static void put_images(struct encoder *encoder)
{
	const struct profile *profile = encoder->profile;
	bool *has_lines = xcalloc(profile->images.count, sizeof(*has_lines));

	if (!encoder->builder)
		vec_for_each(location, &profile->locations)
			has_lines[location->image] |= location->nr_lines > 0;
	for (; encoder->images < profile->images.count; encoder->images++) {
		const struct image *image = &profile->images.items[encoder->images];
		Pb__Mapping out = PB__MAPPING__INIT;

		out.id = image - profile->images.items + 1;
		out.memory_start = image->start;
		out.memory_limit = image->start + image->size;
		out.build_id = encoder_text(encoder, image->build_id);
		/* Even with none, or pprof would take names from the files of its own machine. */
		out.has_functions = true;
		out.has_filenames = has_lines[out.id - 1];
		out.has_line_numbers = out.has_filenames;
		out.has_inline_frames = out.has_filenames;
		out.run = image->run + 1;
		out.kind = image->kind;
		out.flags = image->flags;
		out.name = encoder_text(encoder, image->name);
		out.path = encoder_text(encoder, image->path);
		out.note = encoder_text(encoder, image->note);
		out.filename = out.path ?: out.name;
		out.n_section = image->sections.count;
		out.section = encode_addresses(encoder, image->sections.items, out.n_section);
		out.n_target = image->targets.count;
		out.target = encode_addresses(encoder, image->targets.items, out.n_target);
		out.text = new_messages(encoder, &pb__text__descriptor, image->texts.count);
		vec_for_each(text, &image->texts) {
			out.text[out.n_text]->start = text->start;
			out.text[out.n_text++]->bytes =
				(ProtobufCBinaryData){ text->size, text->bytes };
		}
		put_entry(encoder, &out.base);
	}
	free(has_lines);
}

static void put_tasks(struct encoder *encoder)
{
	while (encoder->task_texts.count < encoder->profile->tasks.count) {
		const struct task *task = &encoder->profile->tasks.items[encoder->task_texts.count];
		Pb__Task out = PB__TASK__INIT;

		out.run = task->run + 1;
		out.pid = task->pid;
		out.tid = task->tid;
		out.flags = task->flags;
		out.process = encoder_text(encoder, task->process);
		out.thread = encoder_text(encoder, task->thread);
		out.cgroup = encoder_text(encoder, task->cgroup);
		put_entry(encoder, &out.base);
		vec_push(
			&encoder->task_texts,
			(struct task_texts){ out.process, out.thread,
					     task->cgroup[0] && task->cgroup[1] ? out.cgroup : 0 });
	}
}

static void put_timings(struct encoder *encoder, const irq_stats *stats)
{
	vec_for_each(irq, stats) {
		Pb__Irq out = PB__IRQ__INIT;

		out.run = irq->run + 1;
		out.cpu = irq->cpu;
		out.type = irq->type;
		out.irq = irq->irq;
		out.handler = irq->handler + 1;
		out.name = encoder_text(encoder, irq->name);
		out.count = irq->count;
		out.total_ns = irq->total_ns;
		out.max_ns = irq->max_ns;
		out.estimated = irq->estimated;
		out.bucket = irq->buckets;
		out.n_bucket = without_last_zeros(irq->buckets, KPROF_IRQ_BUCKETS);
		put_entry(encoder, &out.base);
	}
}

static void put_irqs(struct encoder *encoder)
{
	put_timings(encoder, &encoder->profile->irqs);
}

static void put_work(struct encoder *encoder)
{
	put_timings(encoder, &encoder->profile->work);
}

static void put_senders(struct encoder *encoder)
{
	vec_for_each(sender, &encoder->profile->senders) {
		Pb__Sender out = PB__SENDER__INIT;

		out.run = sender->run + 1;
		out.cpu = sender->cpu;
		out.work = sender->work;
		out.callback = sender->callback + 1;
		out.serving = sender->serving + 1;
		out.name = encoder_text(encoder, sender->name);
		out.count = sender->count;
		put_entry(encoder, &out.base);
	}
}

static void put_links(struct encoder *encoder)
{
	for (; encoder->links < encoder->profile->links.count; encoder->links++) {
		const struct link *link = &encoder->profile->links.items[encoder->links];
		Pb__Link out = PB__LINK__INIT;

		out.run = link->run + 1;
		out.lock = link->lock;
		out.lock_type = link->lock_type;
		out.lock_name = encoder_text(encoder, link->lock_name);
		out.role = link->role;
		out.flags = link->flags;
		out.party = link->party;
		out.number = link->number;
		out.thread = encoder_text(encoder, link->thread);
		put_entry(encoder, &out.base);
	}
}

static void put_latencies(struct encoder *encoder)
{
	uint32_t stack[PROFILE_MAX_DEPTH];

	vec_for_each(latency, &encoder->profile->latencies) {
		Pb__Latency out = PB__LATENCY__INIT;

		out.run = latency->run + 1;
		out.cpu = latency->cpu;
		out.type = latency->type;
		out.irq = latency->irq;
		out.site = latency->site + 1;
		out.thread = encoder_text(encoder, latency->thread);
		out.count = latency->count;
		out.total_ns = latency->total_ns;
		out.max_ns = latency->max_ns;
		out.at_ns = latency->at_ns;
		out.flags = latency->flags;
		out.location_id = stack;
		for (; out.n_location_id < latency->depth; out.n_location_id++)
			stack[out.n_location_id] =
				encoder->profile->frames
					.items[latency->frames + out.n_location_id] +
				1;
		put_entry(encoder, &out.base);
	}
}

static void put_counters(struct encoder *encoder)
{
	vec_for_each(counter, &encoder->profile->counters) {
		Pb__Counter out = PB__COUNTER__INIT;

		out.run = counter->run + 1;
		out.type = counter->type;
		out.device = encoder_text(encoder, counter->device);
		out.count = counter->count;
		put_entry(encoder, &out.base);
	}
}

/* A table refers only to those above it. */
static const struct table {
	const char *field;
	void (*put)(struct encoder *encoder);
	bool whole; /* each segment of a checkpoint has all of it again */
} tables[] = {
	{ "sample_type", put_sample_types, false },
	{ NULL, put_period_and_time, false },
	{ "run", put_runs, true },
	{ "mapping", put_images, false },
	{ "function", put_functions, false },
	{ "location", put_locations, false },
	{ "task", put_tasks, false },
	{ "link", put_links, false },
	{ "sample", put_samples, false },
	{ "offsets", put_offsets, false },
	{ "irq", put_irqs, true },
	{ "work", put_work, true },
	{ "sender", put_senders, true },
	{ "latency", put_latencies, true },
	{ "counter", put_counters, true },
	{ "slice", put_slices, false },
};

void encoder_free(struct encoder *encoder)
{
	vec_free(&encoder->body.all);
	vec_free(&encoder->task_texts);
	vec_free(&encoder->first_sample);
	intern_free(&encoder->texts);
	intern_free(&encoder->source_functions);
	arena_free(&encoder->arena);
}

static bool has_deep_stack(const struct series *samples)
{
	vec_for_each(sample, samples)
		if (sample->depth > PROFILE_MAX_DEPTH)
			return true;
	return false;
}

static struct error *check_limits(const struct profile *profile)
{
	uint64_t total = 0;

	if (profile->format == FORMAT_CLASSIC || !profile->runs.count)
		return error_new("only a profile from kprof.ko can be saved; use 'kprof record'");
	if (profile_timed_rows(profile) > PROFILE_MAX_IRQS)
		return profile_too_many_irqs();
	for (enum series_id id = 0; id < NR_SERIES; id++)
		if (has_deep_stack(&profile->series[id]))
			return profile_too_deep();
	vec_for_each(sample, &profile->samples) {
		if (sample->count > INT64_MAX - total)
			return error_new(
				"it would count more samples than pprof can; save fewer runs");
		total += sample->count;
	}
	return NULL;
}

static void put_opening(struct encoder *encoder)
{
	Pb__Profile opening = PB__PROFILE__INIT;

	opening.version = encoder->builder ? CHECKPOINT_VERSION : SAVED_VERSION;
	put_bytes(encoder->file, SAVED_MAGIC, SAVED_MAGIC_SIZE);
	put_message(encoder->file, NULL, &opening.base);
	encoder->string_field = saved_field("string_table");
	encoder_text(encoder, "");
}

struct error *encode_segment(struct encoder *encoder)
{
	struct error *err = encoder->written ? NULL : check_limits(encoder->profile);
	struct bytes *file = encoder->file, amendments = encoder->body;
	Pb__End end = PB__END__INIT;

	if (err)
		return err;
	if (!encoder->written)
		put_opening(encoder);
	encoder->body = (struct bytes){};
	for (size_t i = 0; i < ARRAY_SIZE(tables); i++) {
		size_t before = encoder->body.all.count;

		encoder->field = tables[i].field ? saved_field(tables[i].field) : NULL;
		tables[i].put(encoder);
		if (encoder->written && tables[i].whole)
			encoder->repeated += encoder->body.all.count - before;
	}
	put_bytes(file, encoder->body.all.items, encoder->body.all.count);
	if (amendments.all.count)
		put_bytes(file, amendments.all.items, amendments.all.count);
	vec_free(&amendments.all);
	vec_free(&encoder->body.all);
	arena_free(&encoder->arena);

	end.offset = encoder->written + file->all.count;
	end.samples = encoder->samples;
	put_message(file, saved_field("end"), &end.base);
	encoder->written += file->all.count;
	if (encoder->written >= (size_t)INPUT_MAX_MIB << 20)
		return error_new(
			"it would unpack to more than the limit of %d MiB; split it with 'kprof record --every', or merge fewer files",
			INPUT_MAX_MIB);
	return NULL;
}

struct error *saved_encode(const struct profile *profile, struct bytes *file)
{
	struct encoder encoder = { .profile = profile, .file = file };
	struct error *err = encode_segment(&encoder);

	encoder_free(&encoder);
	return err;
}
