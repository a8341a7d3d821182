// SPDX-License-Identifier: GPL-2.0
/*
 * A flame graph as a plain pprof profile, within Pyroscope's default limits. Stores drop a frame
 * that has no name or no mapping, so each has both. Parca drops labels, so keys are frames too.
 */
#include <ctype.h>
#include <math.h>
#include <time.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "format/saved_format.h"
#include "output/export.h"

#define MOST_SAMPLES 16000
#define MOST_BYTES (4 << 20)

/* Pyroscope takes the last hour and the next ten minutes. Some of that is left for the upload. */
#define OLDEST_NS (3000 * NS_PER_SECOND)
#define NEWEST_NS (300 * NS_PER_SECOND)

/* What a weight of 1 is worth. */
struct cost {
	char type[EVENT_NAME_SIZE];
	const char *unit; /* NULL if the runs count different things */
	double of_weight;
	uint64_t period;
	bool with_samples; /* the counts are of samples, and not of time */
};

struct writer {
	const struct flame *flame;
	const struct cost *cost;
	struct intern strings;
	uint32_t *ids; /* by frame: of its function and its location, or 0 */
	size_t nr_samples, nr_ids;
	struct bytes file;
};

static struct cost cost_of(const struct export *export)
{
	struct labels *labels = export->series[export->shown];
	const struct run *run = labels->profile->runs.items;
	struct cost cost = { .unit = "nanoseconds",
			     .with_samples = export->shown == SERIES_SAMPLES,
			     .period = 1 };
	struct selection selection;
	char event[EVENT_NAME_SIZE];

	selection_build(&selection, labels, export->filter, 0);
	cost.of_weight = selection.weight_ns;
	strcpy(cost.type, cost.with_samples		? "cpu" :
			  export->shown == SERIES_WAITS ? "waiting" :
							  "locks");
	if (cost.with_samples)
		cost.period = run->period_ns;
	if (cost.with_samples && run->source == KPROF_SOURCE_PMU) {
		cost.unit = "count";
		cost.period = run->event_period;
		cost.of_weight = cost.period / selection.weights[0];
		strcpy(cost.type, run_event_name(run, event));
		for (char *at = cost.type; *at; at++)
			*at = isalnum((unsigned char)*at) ? *at : '_';
	}
	if (cost.with_samples && (selection.mixed || !cost.period))
		cost.unit = NULL;
	selection_free(&selection);
	return cost;
}

/* A message that has some of the profile's fields adds them to it. */
static void put(struct writer *writer, const Pb__Profile *part)
{
	size_t at = writer->file.all.count, size = pb__profile__get_packed_size(part);

	pb__profile__pack(part, vec_reserve(&writer->file.all, at + size + 1) + at);
	writer->file.all.count += size;
}

static uint32_t text_of(struct writer *writer, const char *text)
{
	char *safe = safe_text(text);
	ProtobufCBinaryData bytes = { strlen(safe), (uint8_t *)safe };
	size_t known = writer->strings.keys.count;
	uint32_t index = intern_bytes(&writer->strings, safe, bytes.len + 1);
	Pb__Profile part = PB__PROFILE__INIT;

	part.n_string_table = index == known;
	part.string_table = &bytes;
	put(writer, &part);
	free(safe);
	return index;
}

static uint32_t location_of(struct writer *writer, uint32_t index)
{
	const struct flame_frame *frame = &writer->flame->frames.items[index];
	Pb__Function function = PB__FUNCTION__INIT;
	Pb__Location location = PB__LOCATION__INIT;
	Pb__Profile part = PB__PROFILE__INIT;
	Pb__Line line = PB__LINE__INIT;
	char *name;

	if (writer->ids[index])
		return writer->ids[index];
	name = frame_has_module_prefix(frame) ? xasprintf("%s:%s", frame->image, frame->name) :
						xstrdup(*frame->name ? frame->name : "[unknown]");
	function.id = location.id = line.function_id = writer->ids[index] = ++writer->nr_ids;
	function.name = text_of(writer, name);
	function.filename = text_of(writer, frame->image);
	location.mapping_id = location.n_line = part.n_function = part.n_location = 1;
	location.line = &(Pb__Line *){ &line };
	part.function = &(Pb__Function *){ &function };
	part.location = &(Pb__Location *){ &location };
	put(writer, &part);
	free(name);
	return function.id;
}

static double own_weight(const struct flame *flame, const struct flame_node *node)
{
	double weight = node->total[0].weight;

	for (uint32_t i = node->child; i != NO_INDEX; i = flame->nodes.items[i].sibling)
		weight -= flame->nodes.items[i].total[0].weight;
	return fmax(weight, 0);
}

static void put_stack(struct writer *writer, const struct flame_node *leaf)
{
	const struct cost *cost = writer->cost;
	const struct flame_node *node = leaf;
	uint64_t values[] = {
		leaf->self, fmin(round(own_weight(writer->flame, leaf) * cost->of_weight), 0x1p62)
	};
	Pb__Profile part = PB__PROFILE__INIT;
	Pb__Sample sample = PB__SAMPLE__INIT;

	sample.n_location_id = MAX(leaf->depth, 1);
	sample.location_id = xcalloc(sample.n_location_id, sizeof(*sample.location_id));
	for (size_t i = 0; i < sample.n_location_id; i++) {
		sample.location_id[i] = location_of(writer, node->frame);
		if (node->depth)
			node = &writer->flame->nodes.items[node->parent];
	}
	sample.value = values + !cost->with_samples;
	sample.n_value = cost->with_samples + !!cost->unit;
	part.n_sample = 1;
	part.sample = &(Pb__Sample *){ &sample };
	put(writer, &part);
	free(sample.location_id);
	writer->nr_samples++;
}

struct dates {
	uint64_t start_ns, duration_ns;
	char *comment; /* or NULL */
};

static struct dates dates_of(const struct profile *profile, bool keep_time)
{
	struct dates dates = { .start_ns = UINT64_MAX };
	uint64_t now = clock_ns(CLOCK_REALTIME);
	char text[sizeof("-2147483648-12-31T23:59:59Z")] = "";
	struct tm parts;

	vec_for_each(run, &profile->runs) {
		dates.start_ns = MIN(dates.start_ns, run->unix_ns);
		dates.duration_ns += run->duration_ns;
	}
	dates.start_ns = dates.start_ns ? dates.start_ns + profile->stretch.from_ns : now;
	if (keep_time || dates.start_ns - (now - OLDEST_NS) <= OLDEST_NS + NEWEST_NS)
		return dates;
	if (gmtime_r(&(time_t){ dates.start_ns / NS_PER_SECOND }, &parts))
		strftime(text, sizeof(text), "%FT%TZ", &parts);
	log_warning(
		"%s began at %s, which Pyroscope would refuse, so the export is dated now; --keep-time keeps the true time",
		profile->origin, text);
	dates.start_ns = now;
	dates.comment = xasprintf("kprof began this profile at %s", text);
	return dates;
}

static void put_heading(struct writer *writer, const struct dates *dates)
{
	Pb__ValueType count = PB__VALUE_TYPE__INIT, worth = PB__VALUE_TYPE__INIT,
		      *types[] = { &count, &worth };
	const struct cost *cost = writer->cost;
	Pb__Mapping mapping = PB__MAPPING__INIT;
	Pb__Profile part = PB__PROFILE__INIT;

	text_of(writer, "");
	count.type = text_of(writer, "samples");
	count.unit = text_of(writer, "count");
	worth.type = text_of(writer, cost->type);
	worth.unit = text_of(writer, cost->unit ?: "");
	mapping.id = mapping.has_functions = part.n_mapping = 1;
	mapping.filename = text_of(writer, "kprof");
	part.mapping = &(Pb__Mapping *){ &mapping };
	part.sample_type = types + !cost->with_samples;
	part.n_sample_type = cost->with_samples + !!cost->unit;
	part.period_type = cost->unit ? &worth : &count;
	part.period = cost->unit ? cost->period : 1;
	part.time_nanos = dates->start_ns;
	part.duration_nanos = dates->duration_ns;
	part.n_comment = !!dates->comment;
	part.comment = &(uint32_t){ text_of(writer, dates->comment ?: "") };
	put(writer, &part);
}

/* Returns how many times too large it is. */
static double encode(struct bytes *file, const struct flame *flame, const struct cost *cost,
		     const struct dates *dates)
{
	struct writer writer = { flame, cost, .ids = xcalloc(flame->frames.count, sizeof(uint32_t)),
				 .file = *file };

	writer.file.all.count = 0;
	put_heading(&writer, dates);
	vec_for_each(node, &flame->nodes)
		if (node->self)
			put_stack(&writer, node);
	*file = writer.file;
	intern_free(&writer.strings);
	free(writer.ids);
	return fmax((double)writer.nr_samples / MOST_SAMPLES, (double)file->all.count / MOST_BYTES);
}

void export_pprof(FILE *out, const struct export *export)
{
	struct flame_request request = { .sides = { export->series[export->shown] },
					 .query = export->filter };
	struct dates dates = dates_of(request.sides[0]->profile, export->keep_time);
	const struct flame *flame = export->flame;
	struct cost cost = cost_of(export);
	struct bytes plain = {}, packed = {};
	struct flame smaller = {};
	double excess;

	request.most_nodes = flame->nodes.count;
	while ((excess = encode(&plain, flame, &cost, &dates)) > 1 && request.most_nodes > 1) {
		request.most_nodes = MAX(request.most_nodes / excess * 0.95, 1);
		flame_free(&smaller);
		flame_build(&smaller, &request);
		flame = &smaller;
	}
	if (flame->merged_branches)
		log_note(
			"to fit a store's limits, %zu branches of at most %.2g%% each are joined as [merged] under their callers",
			flame->merged_branches, flame->merged_percent);
	saved_gzip(&plain, GZIP_LEVEL, NULL, &packed);
	fwrite(packed.all.items, 1, packed.all.count, out);
	flame_free(&smaller);
	vec_free(&plain.all);
	vec_free(&packed.all);
	free(dates.comment);
}
