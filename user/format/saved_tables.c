// SPDX-License-Identifier: GPL-2.0
/*
 * Reads the entries of a saved profile. It trusts no index, enum or sum. A new table is one
 * function and one row of saved_tables[].
 */
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"
#include "format/decoder.h"
#include "profile/syscalls.h"
#include "profile/slices.h"

/* What an offset takes once it is applied, apart from its stack. */
#define OFFSET_BYTES                                                                     \
	(sizeof(struct offset_count) + sizeof(struct sample) + sizeof(struct location) + \
	 STRING_OVERHEAD)

/* Makes room in an empty list, unless that is a fault. */
#define reserve_list(reader, list, count)                                                   \
	do {                                                                                \
		if ((count) &&                                                              \
		    afford(reader, MAX(count, VEC_FIRST_CAPACITY), sizeof(*(list)->items))) \
			vec_reserve(list, count);                                           \
	} while (0)

static uint32_t below(struct reader *reader, uint32_t value, size_t limit, const char *fault)
{
	return check(reader, value < limit, fault) ? value : 0;
}

/* The index of the entry with that number, or NO_INDEX for 0 and after a fault. */
static uint32_t optional(struct reader *reader, uint32_t number, size_t count)
{
	return below(reader, number, count + 1, "a reference to an entry that is not listed") - 1;
}

static uint32_t required(struct reader *reader, uint32_t number, size_t count)
{
	check(reader, number, "a reference that is missing");
	return optional(reader, number, count);
}

static const char *text(struct reader *reader, uint32_t index)
{
	if (!check(reader, index < reader->texts.count, "a string that is not listed"))
		return "";
	return reader->texts.items[index];
}

static uint32_t cpu_number(struct reader *reader, uint32_t cpu)
{
	return below(reader, cpu, KPROF_MAX_CPUS, "a CPU number that is too high");
}

static void check_id(struct reader *reader, uint32_t id, size_t earlier)
{
	check(reader, id == earlier + 1, "an entry that is out of order");
}

static void copy_counts(struct reader *reader, uint64_t *to, size_t room, const uint64_t *from,
			size_t count)
{
	if (count && check(reader, count <= room, "a list of counts that is too long"))
		memcpy(to, from, count * sizeof(*to));
}

static const char *copy_string(struct reader *reader, const ProtobufCBinaryData *bytes)
{
	struct intern *strings = &reader->profile->strings;
	uint32_t index;

	if (!afford(reader, 1, bytes->len + STRING_OVERHEAD) || !bytes->len)
		return profile_string(reader->profile, "");
	check(reader, !memchr(bytes->data, '\0', bytes->len), "a string with a NUL in it");
	index = intern_bytes(strings, bytes->data, bytes->len);
	return strings->keys.items[index].bytes;
}

static void read_string(struct reader *reader, const void *entry)
{
	const char *string = copy_string(reader, entry);

	check(reader, reader->texts.count || !*string, "a first string that is not empty");
	vec_push(&reader->texts, string);
}

static void read_raw_string(struct reader *reader, const void *entry)
{
	const Pb__RawString *in = entry;

	if (check(reader, reader->texts.count > 1, "the bytes of a string that is not listed"))
		reader->texts.items[reader->texts.count - 1] = copy_string(reader, &in->bytes);
}

static void read_sample_type(struct reader *reader, const void *entry)
{
	const Pb__ValueType *in = entry;

	check(reader, reader->nr_columns++ || !strcmp(text(reader, in->type), "samples"),
	      "a first sample type that is not the count");
}

static struct named_address read_address(struct reader *reader, const Pb__NamedAddress *in)
{
	return (struct named_address){ text(reader, in->name), in->address };
}

static void read_audit(struct reader *reader, struct run *run, const Pb__Audit *in)
{
	struct cpu_audit audit = {
		.cpu = cpu_number(reader, in->cpu),
		.source = below(reader, in->source, KPROF_NR_SOURCES, "an unknown source"),
		.flags = in->flags,
		.active_ns = in->active_ns,
		.expected = in->expected,
		.taken = in->taken,
		.recorded = in->recorded,
		.irqs_dropped = in->irqs_dropped,
		.irqs_untraced = in->irqs_untraced,
		.steal_ns = in->steal_ns,
		.paused = in->paused,
		.stall_squares = in->stall_squares,
		.exact_busy = in->exact_busy,
		.work_dropped = in->work_dropped,
		.latencies_dropped = in->latencies_dropped,
	};

	check(reader, !run->cpus.count || audit.cpu > run->cpus.items[run->cpus.count - 1].cpu,
	      "a CPU that is repeated or out of order");
	copy_counts(reader, audit.dropped, KPROF_MAX_CAUSES, in->dropped, in->n_dropped);
	copy_counts(reader, audit.missed, KPROF_MAX_CAUSES, in->missed, in->n_missed);
	vec_push(&run->cpus, audit);
}

static void read_cell(struct reader *reader, struct run *run, const Pb__Cell *in)
{
	struct timeline_cell cell = {
		.cpu = cpu_number(reader, in->cpu),
		.bin = below(reader, in->bin, TIMELINE_BINS, "a bin past the end of the timeline"),
	};

	copy_counts(reader, cell.counts, KPROF_NR_CONTEXTS, in->count, in->n_count);
	vec_push(&run->timeline, cell);
}

static void read_part(struct reader *reader, struct run *run, const Pb__Part *in)
{
	struct run_id part = { .unix_ns = in->unix_ns };

	if (check(reader, in->id.len == sizeof(part.id), "a run ID of the wrong size"))
		memcpy(part.id, in->id.data, sizeof(part.id));
	vec_push(&run->parts, part);
}

static void forget_run(struct reader *reader)
{
	struct profile *profile = reader->profile;
	struct run *run = profile->runs.items;

	reader->memory -= MIN(reader->memory, profile_timed_bytes(profile) + vec_bytes(&run->cpus) +
						      vec_bytes(&run->timeline));
	profile_forget_timings(profile);
	run_free(run);
}

static void read_run(struct reader *reader, const void *entry)
{
	const Pb__Run *in = entry;
	struct run run = {
		.host = text(reader, in->host),
		.release = text(reader, in->release),
		.arch = text(reader, in->arch),
		.command = text(reader, in->command),
		.word_size = below(reader, in->word_size, 8 + 1, "an impossible word size"),
		.flags = in->flags,
		.source = below(reader, in->source, KPROF_NR_SOURCES, "an unknown source"),
		.hz = in->hz,
		.event = below(reader, in->event, KPROF_NR_EVENTS, "an unknown event"),
		.raw_event = in->raw_event,
		.event_period = in->event_period,
		.period_ns = in->period_ns,
		.unix_ns = in->unix_ns,
		.duration_ns = in->duration_ns,
		.bin_ns = in->bin_ns,
		.threads_dropped = in->threads_dropped,
		.waits_dropped = in->waits_dropped,
		.locks_dropped = in->locks_dropped,
		.locks_unseen = in->locks_unseen,
		.locks_half_seen = in->locks_half_seen,
	};

	if (check(reader, in->id.len == sizeof(run.id), "a run ID of the wrong size"))
		memcpy(run.id, in->id.data, sizeof(run.id));
	reserve_list(reader, &run.cpus, in->n_audit);
	reserve_list(reader, &run.timeline, in->n_cell);
	reserve_list(reader, &run.anchors, in->n_anchor);
	reserve_list(reader, &run.warnings, in->n_warning);
	reserve_list(reader, &run.parts, in->n_part);
	for (size_t i = 0; i < in->n_audit && !reader->fault; i++)
		read_audit(reader, &run, in->audit[i]);
	for (size_t i = 0; i < in->n_cell && !reader->fault; i++)
		read_cell(reader, &run, in->cell[i]);
	for (size_t i = 0; i < in->n_anchor && !reader->fault; i++)
		vec_push(&run.anchors, read_address(reader, in->anchor[i]));
	for (size_t i = 0; i < in->n_warning && !reader->fault; i++)
		vec_push(&run.warnings, text(reader, in->warning[i]));
	for (size_t i = 0; i < in->n_part && !reader->fault; i++)
		read_part(reader, &run, in->part[i]);
	if (reader->is_checkpoint && reader->profile->runs.count) {
		forget_run(reader);
		reader->profile->runs.items[0] = run;
	} else {
		vec_push(&reader->profile->runs, run);
	}
}

static void read_image(struct reader *reader, const void *entry)
{
	struct profile *profile = reader->profile;
	const Pb__Mapping *in = entry;
	struct image image = {
		.kind = below(reader, in->kind, IMAGE_UNMAPPED + 1, "an unknown kind of image"),
		.run = required(reader, in->run, profile->runs.count),
		.flags = in->flags,
		.name = text(reader, in->name),
		.path = text(reader, in->path),
		.note = text(reader, in->note),
		.build_id = text(reader, in->build_id),
		.start = in->memory_start,
		.size = in->memory_limit - in->memory_start,
	};

	check_id(reader, in->id, profile->images.count);
	check(reader, in->memory_limit >= in->memory_start, "an image that ends before it starts");
	check(reader, !image.build_id[strspn(image.build_id, "0123456789abcdef")],
	      "a build ID that is not in hex");
	reserve_list(reader, &image.sections, in->n_section);
	for (size_t i = 0; i < in->n_section && !reader->fault; i++)
		vec_push(&image.sections, read_address(reader, in->section[i]));
	reserve_list(reader, &image.targets, in->n_target);
	for (size_t i = 0; i < in->n_target && !reader->fault; i++)
		vec_push(&image.targets, read_address(reader, in->target[i]));
	reserve_list(reader, &image.texts, in->n_text);
	for (size_t i = 0; i < in->n_text && !reader->fault; i++)
		if (check(reader, in->text[i]->bytes.len, "a function of no bytes") &&
		    afford(reader, 1, in->text[i]->bytes.len))
			image_add_text(&image, in->text[i]->start, in->text[i]->bytes.data,
				       in->text[i]->bytes.len);
	vec_push(&profile->images, image);
}

static void read_function(struct reader *reader, const void *entry)
{
	struct profile *profile = reader->profile;
	const Pb__Function *in = entry;
	struct function function = {
		.image = optional(reader, in->mapping, profile->images.count),
		.name = text(reader, in->system_name ?: in->name),
		.start = in->start,
		.size = in->size,
	};

	if (reader->is_checkpoint && in->id >= CHECKPOINT_STAND_INS)
		return;
	check_id(reader, in->id, profile->functions.count + reader->source_functions.count);
	if (function.image == NO_INDEX) {
		vec_push(&reader->source_functions,
			 (struct source_line){ function.name, text(reader, in->filename), 0 });
		return;
	}
	check_id(reader, in->id, profile->functions.count);
	check(reader, in->start + in->size >= in->start, "a function with an impossible size");
	vec_push(&profile->functions, function);
}

static void read_lines(struct reader *reader, struct location *location, const Pb__Location *in)
{
	struct profile *profile = reader->profile;

	afford(reader, in->n_line, sizeof(struct source_line));
	for (size_t i = 0; i < in->n_line; i++) {
		uint32_t number = in->line[i]->function_id - profile->functions.count;
		uint32_t index = required(reader, number, reader->source_functions.count);
		struct source_line line;

		if (reader->fault)
			return;
		line = reader->source_functions.items[index];
		line.line = in->line[i]->line;
		vec_push(&profile->lines, line);
	}
	location->nr_lines = in->n_line;
	location->lines = in->n_line ? profile->lines.count - in->n_line : 0;
}

static void set_symbol(struct reader *reader, struct location *location, uint32_t symbol)
{
	const struct profile *profile = reader->profile;

	location->function = optional(reader, symbol, profile->functions.count);
	if (location->function != NO_INDEX)
		check(reader, profile->functions.items[location->function].image == location->image,
		      "an address in a function of another image");
}

static void read_location(struct reader *reader, const void *entry)
{
	struct profile *profile = reader->profile;
	const Pb__Location *in = entry;
	struct location location = {
		.image = optional(reader, in->mapping_id, profile->images.count),
		.address = in->address,
	};
	uint32_t symbol = in->symbol;

	if (reader->is_checkpoint && in->id >= CHECKPOINT_STAND_INS)
		return;
	check_id(reader, in->id, profile->locations.count + reader->nr_stand_ins);
	if (location.image == NO_INDEX) {
		reader->nr_stand_ins++;
		return;
	}
	check_id(reader, in->id, profile->locations.count);
	if (in->n_line == 1 && in->line[0]->function_id <= profile->functions.count)
		symbol = in->line[0]->function_id;
	else
		read_lines(reader, &location, in);
	set_symbol(reader, &location, symbol);
	vec_push(&profile->locations, location);
}

static void read_amendment(struct reader *reader, const void *entry)
{
	struct profile *profile = reader->profile;
	const Pb__Amendment *in = entry;
	uint32_t image = optional(reader, in->mapping, profile->images.count);
	uint32_t location = optional(reader, in->location, profile->locations.count);

	if (image != NO_INDEX)
		profile->images.items[image].note = text(reader, in->note);
	if (location != NO_INDEX)
		set_symbol(reader, &profile->locations.items[location], in->symbol);
}

static void read_task(struct reader *reader, const void *entry)
{
	const Pb__Task *in = entry;
	struct task task = {
		.run = required(reader, in->run, reader->profile->runs.count),
		.pid = in->pid,
		.tid = in->tid,
		.flags = in->flags,
		.process = text(reader, in->process),
		.thread = text(reader, in->thread),
		.cgroup = text(reader, in->cgroup),
	};

	vec_push(&reader->profile->tasks, task);
}

static uint32_t location_in_run(struct reader *reader, uint32_t number, uint32_t run)
{
	const struct profile *profile = reader->profile;
	uint32_t index = required(reader, number, profile->locations.count);

	if (index != NO_INDEX && profile->runs.count > 1)
		check(reader,
		      profile->images.items[profile->locations.items[index].image].run == run,
		      "an address of another run");
	return index;
}

static uint32_t optional_location(struct reader *reader, uint32_t number, uint32_t run)
{
	return number ? location_in_run(reader, number, run) : NO_INDEX;
}

static enum kprof_work work_type(struct reader *reader, uint32_t type)
{
	return below(reader, type, KPROF_NR_WORK_TYPES, "an unknown type of work");
}

/* Returns how many it added. */
static uint16_t read_frames(struct reader *reader, const uint32_t *ids, size_t depth, uint32_t run)
{
	struct profile *profile = reader->profile;

	if (!within_limit(reader, depth <= PROFILE_MAX_DEPTH, profile_too_deep) ||
	    !afford(reader, depth, sizeof(*profile->frames.items)))
		return 0;
	for (size_t i = 0; i < depth; i++)
		vec_push(&profile->frames, location_in_run(reader, ids[i], run));
	return depth;
}

static void read_stack(struct reader *reader, struct sample *sample, const Pb__Sample *in)
{
	struct profile *profile = reader->profile;

	sample->frames = profile->frames.count;
	if (in->n_location_id != 1 || in->location_id[0] <= profile->locations.count)
		sample->depth =
			read_frames(reader, in->location_id, in->n_location_id, sample->run);
	else if (!reader->is_checkpoint || in->location_id[0] < CHECKPOINT_STAND_INS)
		required(reader, in->location_id[0] - profile->locations.count,
			 reader->nr_stand_ins);
}

/* Returns their number. */
static uint32_t read_lengths(struct reader *reader, const Pb__Sample *in)
{
	struct lengths lengths = { .max_ns = in->max_ns };

	if (!check(reader, in->n_length % 2 == 0 && in->max_ns <= INT64_MAX,
		   "impossible lengths") ||
	    !afford(reader, 1, sizeof(lengths)))
		return 0;
	reserve_list(reader, &lengths.buckets, in->n_length / 2);
	for (size_t i = 0; i < in->n_length && !reader->fault; i += 2) {
		check(reader,
		      in->length[i] < KPROF_LENGTH_BUCKETS &&
			      (!i || in->length[i] > in->length[i - 2]) &&
			      in->length[i + 1] <= INT64_MAX - lengths.count,
		      "impossible lengths");
		lengths.count += in->length[i + 1];
		vec_push(&lengths.buckets,
			 (struct length_bucket){ in->length[i], in->length[i + 1] });
	}
	return vec_push(&reader->profile->lengths, lengths) + 1;
}

static void read_link(struct reader *reader, const void *entry)
{
	const Pb__Link *in = entry;
	struct link link = {
		.run = required(reader, in->run, reader->profile->runs.count),
		.lock = in->lock,
		.lock_type = below(reader, in->lock_type, KPROF_NR_LOCK_TYPES,
				   "an unknown type of lock"),
		.lock_name = text(reader, in->lock_name),
		.role = below(reader, in->role, KPROF_NR_ROLES, "an unknown role"),
		.flags = below(reader, in->flags, UINT8_MAX + 1, "unknown flags"),
		.party = below(reader, in->party, KPROF_NR_PARTIES, "an unknown type of waker"),
		.number = in->number,
		.thread = text(reader, in->thread),
	};

	if (link.party == KPROF_PARTY_TIMER)
		location_in_run(reader, link.number, link.run);
	vec_push(&reader->profile->links, link);
}

/* The recorder may have been older than the system call. */
static const char *syscall_text(struct reader *reader, uint32_t index)
{
	const char *name = text(reader, index);
	const char *known =
		starts_with(name, NUMBERED_SYSCALL) ?
			common_syscall(strtoul(name + strlen(NUMBERED_SYSCALL), NULL, 10)) :
			NULL;

	return known ? profile_string(reader->profile, known) : name;
}

static void read_sample(struct reader *reader, const void *entry)
{
	struct profile *profile = reader->profile;
	const Pb__Sample *in = entry;
	struct sample sample = {
		.count = in->n_value ? in->value[0] : 0,
		.run = required(reader, in->run, profile->runs.count),
		.cpu = cpu_number(reader, in->cpu),
		.task = optional(reader, in->task, profile->tasks.count),
		.syscall = syscall_text(reader, in->syscall),
		.irq = in->irq,
		.flags = below(reader, in->flags, UINT16_MAX + 1, "unknown flags"),
		.context = below(reader, in->context, KPROF_NR_CONTEXTS, "an unknown context"),
		.kind = below(reader, in->kind, KPROF_NR_KINDS, "an unknown kind of sample"),
		.wait = below(reader, in->wait, WAIT_LOCK, "an unknown kind of wait"),
		.link = optional(reader, in->link, profile->links.count) + 1,
		.work = work_type(reader, in->work),
	};

	sample.callback = optional_location(reader, in->callback, sample.run) + 1;
	check(reader, in->n_value && in->n_value == reader->nr_columns,
	      "a sample without one value of each type");
	check(reader, sample.count <= INT64_MAX - reader->total, "an impossible count");
	reader->total += sample.count;
	if (sample.task != NO_INDEX)
		check(reader, profile->tasks.items[sample.task].run == sample.run,
		      "a task of another run");
	if (sample.link)
		check(reader, link_of(profile, &sample)->run == sample.run,
		      "a link of another run");
	read_stack(reader, &sample, in);
	if (in->for_lock &&
	    check(reader, link_of(profile, &sample)->lock_type, "a wait for no lock"))
		sample.wait = WAIT_LOCK;
	if (!sample.wait) {
		vec_push(&profile->samples, sample);
		reader->without_offset += sample.flags & SAMPLE_BY_OFFSET ? sample.count : 0;
		return;
	}
	check(reader, !sample.count && sample.task != NO_INDEX,
	      "a wait with samples, or of no task");
	check(reader, in->wait_ns <= INT64_MAX, "an impossible wait");
	sample.count = in->wait_ns;
	if (in->max_ns || in->n_length)
		sample.lengths = read_lengths(reader, in);
	vec_push(&profile->series[series_of(&sample.attributes)], sample);
}

static void read_offsets(struct reader *reader, const void *entry)
{
	struct profile *profile = reader->profile;
	const Pb__Offsets *in = entry;

	check(reader, in->n_triple % 3 == 0, "an offset with no count");
	for (const uint64_t *at = in->triple; !reader->fault && at != in->triple + in->n_triple;
	     at += 3) {
		uint32_t index = required(reader, MIN(at[0], UINT32_MAX), profile->samples.count);
		const struct sample *sample =
			index == NO_INDEX ? NULL : &profile->samples.items[index];

		if (!check(reader,
			   sample && sample->flags & SAMPLE_BY_OFFSET && sample->depth &&
				   at[1] <= UINT32_MAX && at[2] <= reader->without_offset,
			   "an offset that its sample cannot have") ||
		    !afford(reader, 1, OFFSET_BYTES + sample->depth * sizeof(uint32_t)))
			return;
		reader->without_offset -= at[2];
		vec_push(&profile->offsets, (struct offset_count){ index, at[1], at[2] });
	}
}

static bool has_room_for_row(struct reader *reader)
{
	return within_limit(reader, profile_timed_rows(reader->profile) < PROFILE_MAX_IRQS,
			    profile_too_many_irqs);
}

static void read_timing(struct reader *reader, enum timings_id id, const Pb__Irq *in)
{
	struct profile *profile = reader->profile;
	struct irq_stat irq = {
		.run = required(reader, in->run, profile->runs.count),
		.cpu = cpu_number(reader, in->cpu),
		.irq = in->irq,
		.name = text(reader, in->name),
		.count = in->count,
		.total_ns = in->total_ns,
		.max_ns = in->max_ns,
		.estimated = in->estimated,
	};

	if (id == TIMINGS_IRQS)
		irq.type =
			below(reader, in->type, KPROF_NR_IRQ_TYPES, "an unknown type of handler");
	else
		irq.work = work_type(reader, in->type);
	irq.handler = optional_location(reader, in->handler, irq.run);
	copy_counts(reader, irq.buckets, KPROF_IRQ_BUCKETS, in->bucket, in->n_bucket);
	if (has_room_for_row(reader))
		vec_push(&profile->timings[id], irq);
}

static void read_irq(struct reader *reader, const void *entry)
{
	read_timing(reader, TIMINGS_IRQS, entry);
}

static void read_work(struct reader *reader, const void *entry)
{
	read_timing(reader, TIMINGS_WORK, entry);
}

static void read_sender(struct reader *reader, const void *entry)
{
	const Pb__Sender *in = entry;
	struct ipi_sender sender = {
		.run = required(reader, in->run, reader->profile->runs.count),
		.cpu = cpu_number(reader, in->cpu),
		.work = work_type(reader, in->work),
		.name = text(reader, in->name),
		.count = in->count,
	};

	sender.callback = optional_location(reader, in->callback, sender.run);
	sender.serving = optional_location(reader, in->serving, sender.run);
	if (has_room_for_row(reader))
		vec_push(&reader->profile->senders, sender);
}

static void read_latency(struct reader *reader, const void *entry)
{
	struct profile *profile = reader->profile;
	const Pb__Latency *in = entry;
	struct latency latency = {
		.run = required(reader, in->run, profile->runs.count),
		.cpu = cpu_number(reader, in->cpu),
		.type = below(reader, in->type, KPROF_NR_LATENCY_TYPES, "an unknown latency"),
		.irq = in->irq,
		.thread = text(reader, in->thread),
		.count = in->count,
		.total_ns = in->total_ns,
		.max_ns = in->max_ns,
		.at_ns = in->at_ns,
		.frames = profile->frames.count,
		.flags = below(reader, in->flags, UINT16_MAX + 1, "unknown flags"),
	};

	latency.site = optional_location(reader, in->site, latency.run);
	latency.depth = read_frames(reader, in->location_id, in->n_location_id, latency.run);
	if (has_room_for_row(reader))
		vec_push(&profile->latencies, latency);
}

static void read_counter(struct reader *reader, const void *entry)
{
	const Pb__Counter *in = entry;
	struct counter counter = { required(reader, in->run, reader->profile->runs.count), in->type,
				   text(reader, in->device), in->count };

	if (check(reader, in->type < NR_COUNTER_TYPES, "an unknown counter") &&
	    has_room_for_row(reader))
		vec_push(&reader->profile->counters, counter);
}

static void read_gains(struct reader *reader, uint32_t run, struct slice *slice,
		       const Pb__Gains *in)
{
	struct gain gain = { .table = in->table, .figure = in->figure };

	check(reader, in->n_step == in->n_value && (in->table | in->figure) <= UINT16_MAX,
	      "impossible gains");
	for (size_t i = 0; i < in->n_step && !reader->fault; i++) {
		gain.row += in->step[i];
		gain.value = in->value[i];
		if (check(reader, gain_is_valid(reader->profile, run, &gain),
			  "a gain of a figure that is not listed"))
			vec_push(&slice->gains, gain);
	}
}

static void read_slice(struct reader *reader, const void *entry)
{
	const Pb__Slice *in = entry;
	uint32_t run = required(reader, in->run, reader->profile->runs.count);
	struct slice slice = { in->from_ns, in->to_ns, {} };
	size_t count = 0;

	if (!check(reader,
		   !reader->is_checkpoint && in->from_ns <= in->to_ns && in->to_ns <= INT64_MAX,
		   "an impossible slice of time") ||
	    reader->fault)
		return;
	for (size_t i = 0; i < in->n_gains; i++)
		count += in->gains[i]->n_step;
	reserve_list(reader, &slice.gains, count);
	for (size_t i = 0; i < in->n_gains; i++)
		read_gains(reader, run, &slice, in->gains[i]);
	vec_push(&reader->profile->runs.items[run].slices, slice);
}

static bool each_run_has_its_kernel(const struct profile *profile)
{
	unsigned int *kinds = xcalloc(profile->runs.count, sizeof(*kinds));
	bool good = true;

	vec_for_each(image, &profile->images)
		kinds[image->run] |= 1U << image->kind;
	for (size_t i = 0; i < profile->runs.count; i++)
		good &= kinds[i] & 1U << IMAGE_KERNEL && kinds[i] & 1U << IMAGE_UNKNOWN;
	free(kinds);
	return good;
}

static void read_end(struct reader *reader, const void *entry)
{
	const Pb__End *in = entry;

	check(reader, in->offset == reader->offset, "bytes were lost or added before the end");
	check(reader, in->samples == reader->total && !reader->without_offset,
	      "the samples do not add up to their total");
	if (check(reader, reader->profile->runs.count, "no run"))
		check(reader, each_run_has_its_kernel(reader->profile), "a run with no kernel");
	reader->has_end = true;
}

/* The commonest come first. */
const struct saved_table saved_tables[NR_SAVED_TABLES] = {
	{ "sample", read_sample, sizeof(struct sample) },
	{ "location", read_location, sizeof(struct location) },
	{ "function", read_function, sizeof(struct function) },
	{ "string_table", read_string, sizeof(char *) },
	{ "task", read_task, sizeof(struct task) },
	{ "mapping", read_image, sizeof(struct image) },
	{ "irq", read_irq, sizeof(struct irq_stat) },
	{ "work", read_work, sizeof(struct irq_stat) },
	{ "sender", read_sender, sizeof(struct ipi_sender) },
	{ "link", read_link, sizeof(struct link) },
	{ "latency", read_latency, sizeof(struct latency) },
	{ "slice", read_slice, sizeof(struct slice) },
	{ "counter", read_counter, sizeof(struct counter) },
	{ "run", read_run, sizeof(struct run) },
	{ "raw_string", read_raw_string, 0 },
	{ "sample_type", read_sample_type, sizeof(Pb__ValueType) },
	{ "offsets", read_offsets, 0 },
	{ "amendment", read_amendment, 0 },
	{ "end", read_end, 0 },
};
