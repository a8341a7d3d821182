// SPDX-License-Identifier: GPL-2.0
/* Copies the profile again and again, each time with shorter forms, until it is small enough. */
#include "profile/shrink.h"

#include "base/alloc.h"
#include "base/macros.h"
#include "profile/lengths.h"
#include "profile/limits.h"
#include "profile/merge.h"
#include "profile/offsets.h"
#include "profile/settle.h"
#include "profile/timeline.h"

#define ENTRY_WEIGHT 96
#define LOCATION_WEIGHT 48
#define FIRST_TASK_LIMIT 4096
#define OTHER "[other]"

/* Enough to get from the scheduler to the function that waits. */
#define SHORTEST_WAIT 10

enum form {
	FORM_WHOLE,
	FORM_FUNCTION,
	FORM_LONG,
	FORM_SHORT,
	FORM_LEAF,
	FORM_NONE,
};

static const uint16_t form_depths[] = { UINT16_MAX, UINT16_MAX, 16, 4, 1, 0 };

/* One copy. The arrays give the new index for each old one, or NO_INDEX until it is copied. */
struct pass {
	const struct profile *from;
	struct builder *to;
	enum form form;
	uint64_t rare[NR_SERIES]; /* entries with no more than this count take that form */
	size_t task_limit;
	uint32_t *runs, *images, *functions, *locations, *tasks;
	VEC(uint32_t) rows[GAINS_CPUS];
};

uint64_t profile_weight(const struct profile *profile, uint64_t entry_frames)
{
	uint64_t weight = 4 * entry_frames + LOCATION_WEIGHT * profile->locations.count +
			  160 * profile->functions.count + 160 * profile->tasks.count +
			  512 * profile->images.count + vec_bytes(&profile->lines) +
			  profile_timed_bytes(profile);

	weight += 128 * profile->links.count + 256 * profile->lengths.count;
	weight += (uint64_t)(ENTRY_WEIGHT + LOCATION_WEIGHT) * profile->offsets.count;
	for (enum series_id id = 0; id < NR_SERIES; id++)
		weight += (uint64_t)ENTRY_WEIGHT * profile->series[id].count;
	vec_for_each(run, &profile->runs)
		weight += 1024 + vec_bytes(&run->cpus) + vec_bytes(&run->timeline) +
			  vec_bytes(&run->parts) + slices_bytes(run);
	return weight;
}

uint64_t profile_entry_frames(const struct profile *profile)
{
	uint64_t frames = 0;

	for (enum series_id id = 0; id < NR_SERIES; id++)
		vec_for_each(entry, &profile->series[id])
			frames += entry->depth;
	vec_for_each(lengths, &profile->lengths)
		frames += BUCKET_FRAMES * lengths->buckets.count;
	return frames;
}

static uint16_t depth_in(const struct sample *entry, enum form form)
{
	uint16_t most = form_depths[form];

	return MIN(entry->depth, entry->wait && most ? MAX(most, SHORTEST_WAIT) : most);
}

static bool loses_instruction(const struct profile *profile, const struct sample *entry)
{
	return entry->depth && !entry->wait && sample_has_instruction(entry) &&
	       profile->locations.items[profile->frames.items[entry->frames]].function != NO_INDEX;
}

/* Of threads and allocated locks there is no end. A rare entry's keep only their names. */
static struct link link_in(const struct link *whole, enum form form)
{
	struct link link = *whole;

	if (form >= FORM_LONG && !(link.flags & KPROF_LINK_STATIC))
		link.lock = 0;
	if (form >= FORM_LONG && link.party == KPROF_PARTY_THREAD)
		link.number = 0;
	if (form == FORM_NONE && link.party == KPROF_PARTY_THREAD && strcmp(link.thread, OTHER))
		link.thread = OTHER;
	return link;
}

static bool loses_link(const struct profile *profile, const struct sample *entry, enum form form)
{
	struct link link = link_in(link_of(profile, entry), form);

	return memcmp(&link, link_of(profile, entry), sizeof(link));
}

/* The count up to which entries make up half of all that the form would change; 0 if none do. */
static uint64_t find_rare(const struct profile *profile, const struct series *series,
			  enum form form)
{
	uint64_t weights[64] = {}, all = 0, sum = 0;
	int bits = 0;

	vec_for_each(entry, series) {
		uint64_t weight = ENTRY_WEIGHT + 4 * entry->depth;

		if (depth_in(entry, form) == entry->depth && !loses_instruction(profile, entry) &&
		    !loses_link(profile, entry, form))
			continue;
		weights[63 - __builtin_clzll(entry->count | 1)] += weight;
		all += weight;
	}
	while (all && 2 * (sum += weights[bits]) < all)
		bits++;
	return all ? (UINT64_C(2) << bits) - 1 : 0;
}

/* The same boot, sampled in the same way. */
static uint32_t boot_of(struct intern *boots, const struct run *run)
{
	const uint64_t key[] = {
		(uintptr_t)run->host,
		(uintptr_t)run->release,
		(uintptr_t)run->arch,
		run->anchors.count ? run->anchors.items[0].address : 0,
		run->source,
		run->event,
		run->raw_event,
		run->event_period,
		run->period_ns,
		run->flags &
			~(KPROF_RUN_RUNNING | KPROF_RUN_CONTINUED | RUN_CHECKPOINT | RUN_SHRUNK),
	};

	return intern_bytes(boots, key, sizeof(key));
}

static void add_warning(struct profile *profile, struct run *run, const char *warning)
{
	warning = profile_string(profile, warning);
	vec_for_each(known, &run->warnings)
		if (*known == warning)
			return;
	vec_push(&run->warnings, warning);
}

static void join_run(struct builder *to, uint32_t index, const struct run *more)
{
	struct run *run = &to->profile.runs.items[index];

	builder_extend_run(to, index, more);
	if (run->slices.count && more->slices.count)
		slices_append(run, more, more->unix_ns - run->unix_ns);
	else
		slices_free(run);
	timeline_append(run, more, more->unix_ns - run->unix_ns);
	vec_push(&run->parts, run_id_of(more));
	vec_for_each(part, &more->parts)
		vec_push(&run->parts, *part);
	vec_for_each(warning, &more->warnings)
		add_warning(&to->profile, run, *warning);
}

static int compare_starts(const void *left, const void *right)
{
	const struct run *a = *(const struct run *const *)left,
			 *b = *(const struct run *const *)right;

	return COMPARE(a->unix_ns, b->unix_ns) ?: COMPARE(a, b);
}

static void copy_runs(struct pass *pass)
{
	struct profile *to = &pass->to->profile;
	VEC(const struct run *) in_order = {};
	struct intern boots = {};

	vec_for_each(run, &pass->from->runs)
		vec_push(&in_order, run);
	vec_sort(&in_order, compare_starts);
	vec_for_each(run, &in_order) {
		uint32_t index = boot_of(&boots, *run);

		if (index == to->runs.count)
			vec_push(&to->runs, profile_copy_run(to, *run));
		else
			join_run(pass->to, index, *run);
		pass->runs[*run - pass->from->runs.items] = index;
	}
	vec_for_each(run, &to->runs) {
		run->flags |= RUN_SHRUNK;
		timeline_tidy(run);
	}
	vec_free(&in_order);
	intern_free(&boots);
}

static uint32_t copy_image(struct pass *pass, uint32_t index)
{
	struct image image = pass->from->images.items[index];

	if (pass->images[index] == NO_INDEX) {
		uint64_t reason = image.kind == IMAGE_UNMAPPED ?
					  hash_bytes(image.note, strlen(image.note)) :
					  0;

		image.run = pass->runs[image.run];
		pass->images[index] = builder_image(pass->to, &image, reason, &(bool){ false });
	}
	return pass->images[index];
}

static uint32_t copy_function(struct pass *pass, uint32_t index)
{
	if (index != NO_INDEX && pass->functions[index] == NO_INDEX) {
		struct function function = pass->from->functions.items[index];

		function.image = copy_image(pass, function.image);
		pass->functions[index] = builder_function(pass->to, &function);
	}
	return index == NO_INDEX ? NO_INDEX : pass->functions[index];
}

static uint32_t copy_location(struct pass *pass, uint32_t index)
{
	struct profile *to = &pass->to->profile;
	const struct location *from;
	bool is_new;

	if (index == NO_INDEX || pass->locations[index] != NO_INDEX)
		return index == NO_INDEX ? NO_INDEX : pass->locations[index];
	from = &pass->from->locations.items[index];
	pass->locations[index] =
		builder_location(pass->to, copy_image(pass, from->image),
				 copy_function(pass, from->function), from->address, &is_new);
	if (is_new && from->nr_lines) {
		to->locations.items[pass->locations[index]].lines = to->lines.count;
		to->locations.items[pass->locations[index]].nr_lines = from->nr_lines;
	}
	for (size_t i = 0; is_new && i < from->nr_lines; i++) {
		const struct source_line *line = &pass->from->lines.items[from->lines + i];

		vec_push(&to->lines,
			 (struct source_line){ profile_string(to, line->function),
					       profile_string(to, line->file), line->line });
	}
	return pass->locations[index];
}

static uint32_t start_of_function(struct pass *pass, uint32_t location)
{
	uint32_t index = copy_function(pass, pass->from->locations.items[location].function);
	const struct function *function = &pass->to->profile.functions.items[index];

	return builder_location(pass->to, function->image, index, function->start,
				&(bool){ false });
}

struct ranked_task {
	uint32_t index;
	double busy; /* the time that it ran or wanted to */
};

static int busiest_first(const void *left, const void *right)
{
	const struct ranked_task *a = left, *b = right;

	return COMPARE(b->busy, a->busy) ?: COMPARE(a->index, b->index);
}

/* The busiest keep their numbers, and as many more their names. */
static void copy_tasks(struct pass *pass)
{
	const struct profile *from = pass->from;
	struct ranked_task *ranked = xcalloc(from->tasks.count, sizeof(*ranked));
	const struct profile *to = &pass->to->profile;

	for (size_t i = 0; i < from->tasks.count; i++)
		ranked[i].index = i;
	vec_for_each(entry, &from->samples)
		if (entry->task != NO_INDEX)
			ranked[entry->task].busy += (double)entry->count *
						    (from->runs.items[entry->run].period_ns ?: 1);
	vec_for_each(entry, &from->waits)
		ranked[entry->task].busy += entry->wait <= WAIT_RUNNABLE ? entry->count : 0;
	qsort(ranked, from->tasks.count, sizeof(*ranked), busiest_first);

	for (size_t i = 0; i < from->tasks.count; i++) {
		struct task task = from->tasks.items[ranked[i].index];

		task.run = pass->runs[task.run];
		if (to->tasks.count >= pass->task_limit)
			task = (struct task){ task.run,
					      0,
					      0,
					      task.process,
					      task.process,
					      task.flags | TASK_JOINED,
					      task.cgroup };
		if (to->tasks.count >= 2 * pass->task_limit && !builder_has_task(pass->to, &task))
			task.process = task.thread = OTHER;
		if (to->tasks.count >= 3 * pass->task_limit && !builder_has_task(pass->to, &task))
			task.cgroup = OTHER;
		pass->tasks[ranked[i].index] = builder_task(pass->to, &task);
	}
	free(ranked);
}

static uint32_t copy_link(struct pass *pass, const struct link *whole, enum form form)
{
	struct link link = link_in(whole, form);

	link.run = pass->runs[link.run];
	if (link.party == KPROF_PARTY_TIMER)
		link.number = copy_location(pass, link.number - 1) + 1;
	return builder_link(pass->to, &link);
}

static uint32_t copy_entry(struct pass *pass, enum series_id id, const struct sample *from)
{
	const uint32_t *old = pass->from->frames.items + from->frames;
	enum form form = from->count <= pass->rare[id] ? pass->form : FORM_WHOLE;
	struct sample entry = *from;
	uint32_t frames[PROFILE_MAX_DEPTH], index;
	size_t copied = 0;

	entry.depth = depth_in(from, form);
	if (entry.depth < from->depth)
		entry.flags |= SAMPLE_SHORTENED | SAMPLE_TRUNCATED;
	if (form != FORM_WHOLE && loses_instruction(pass->from, &entry)) {
		entry.flags |= SAMPLE_SHORTENED | SAMPLE_COARSE;
		frames[copied++] = start_of_function(pass, old[0]);
	}
	for (; copied < entry.depth; copied++)
		frames[copied] = copy_location(pass, old[copied]);
	entry.frames = builder_stack(pass->to, frames, entry.depth);
	entry.run = pass->runs[entry.run];
	entry.task = entry.task == NO_INDEX ? NO_INDEX : pass->tasks[entry.task];
	entry.callback = copy_location(pass, entry.callback - 1) + 1;
	entry.syscall = profile_string(&pass->to->profile, entry.syscall);
	if (entry.link)
		entry.link = copy_link(pass, link_of(pass->from, from), form) + 1;
	if (!entry.count)
		return NO_INDEX;
	index = builder_entry(pass->to, &entry.attributes);
	builder_count(pass->to, id, index, entry.count);
	if (from->lengths)
		builder_lengths(pass->to, id, index, lengths_of(pass->from, from));
	return index;
}

static uint32_t copy_latency(struct pass *pass, const struct latency *from)
{
	struct latency latency = *from;
	uint32_t frames[PROFILE_MAX_DEPTH];

	latency.run = pass->runs[from->run];
	latency.at_ns += pass->from->runs.items[from->run].unix_ns -
			 pass->to->profile.runs.items[latency.run].unix_ns;
	latency.site = copy_location(pass, from->site);
	for (size_t i = 0; i < from->depth; i++)
		frames[i] = copy_location(pass, pass->from->frames.items[from->frames + i]);
	latency.frames = builder_stack(pass->to, frames, from->depth);
	return builder_latency(pass->to, &latency);
}

static void copy_timings(struct pass *pass)
{
	for (enum timings_id id = 0; id < NR_TIMINGS; id++) {
		vec_for_each(each, &pass->from->timings[id]) {
			struct irq_stat stat = *each;

			stat.run = pass->runs[stat.run];
			stat.handler = copy_location(pass, stat.handler);
			vec_push(&pass->rows[GAINS_IRQS + id], builder_timing(pass->to, id, &stat));
		}
	}
	vec_for_each(each, &pass->from->senders) {
		struct ipi_sender sender = *each;

		sender.run = pass->runs[sender.run];
		sender.callback = copy_location(pass, sender.callback);
		sender.serving = copy_location(pass, sender.serving);
		vec_push(&pass->rows[GAINS_SENDERS], builder_sender(pass->to, &sender));
	}
	vec_for_each(each, &pass->from->latencies)
		vec_push(&pass->rows[GAINS_LATENCIES], copy_latency(pass, each));
	vec_for_each(each, &pass->from->counters) {
		struct counter counter = *each;

		counter.run = pass->runs[counter.run];
		vec_push(&pass->rows[GAINS_COUNTERS], builder_counter(pass->to, &counter));
	}
}

static void renumber_gains(struct pass *pass)
{
	struct profile *to = &pass->to->profile;

	for (enum gain_table table = 0; table < GAINS_CPUS; table++) {
		slices_renumber(to, table, pass->rows[table].items);
		vec_free(&pass->rows[table]);
	}
	profile_tidy_slices(to);
	vec_for_each(run, &to->runs)
		vec_for_each(slice, &run->slices)
			gains_join(&slice->gains);
}

static void copy_profile(struct pass *pass)
{
	const struct profile *from = pass->from;

	pass->runs = no_indices(from->runs.count);
	pass->images = no_indices(from->images.count);
	pass->functions = no_indices(from->functions.count);
	pass->locations = no_indices(from->locations.count);
	pass->tasks = no_indices(from->tasks.count);
	builder_init(pass->to, from->origin);
	copy_runs(pass);
	vec_for_each(image, &from->images)
		if (image->kind == IMAGE_KERNEL || image->kind == IMAGE_UNKNOWN)
			copy_image(pass, image - from->images.items);
	copy_tasks(pass);
	for (enum series_id id = 0; id < NR_SERIES; id++)
		vec_for_each(entry, &from->series[id])
			vec_push(&pass->rows[id], copy_entry(pass, id, entry));
	copy_timings(pass);
	renumber_gains(pass);
	free(pass->runs);
	free(pass->images);
	free(pass->functions);
	free(pass->locations);
	free(pass->tasks);
}

static bool choose_rare(struct pass *pass, const struct profile *profile)
{
	bool any = false;

	for (enum series_id id = 0; id < NR_SERIES; id++) {
		pass->rare[id] = find_rare(profile, &profile->series[id], pass->form);
		any |= pass->rare[id];
	}
	return any;
}

/* Each form once, up to the leaf; that for as long as it helps; then fewer tasks; then no address. */
static bool go_further(struct pass *pass, const struct profile *profile)
{
	while (pass->form < FORM_LEAF) {
		pass->form++;
		if (choose_rare(pass, profile))
			return true;
	}
	if (choose_rare(pass, profile))
		return true;
	if (pass->task_limit > FIRST_TASK_LIMIT / 64) {
		pass->task_limit /= 8;
		return true;
	}
	pass->form = FORM_NONE;
	return choose_rare(pass, profile);
}

/* Returns whether there were any to join. */
static bool halve_slices(struct profile *profile)
{
	bool any = false;

	vec_for_each(run, &profile->runs) {
		size_t count = run->slices.count;

		if (count > 1)
			slices_widen(run,
				     run->slices.items[count - 1].to_ns / DIV_ROUND_UP(count, 4));
		any |= run->slices.count < count;
	}
	return any;
}

void profile_shrink(struct profile *profile, uint64_t goal, struct builder *result)
{
	struct pass pass = { .from = profile, .to = result, .task_limit = FIRST_TASK_LIMIT };

	profile_apply_offsets(profile);
	profile_settle_waits(profile);
	for (;;) {
		copy_profile(&pass);
		profile_free(profile);
		if (profile_weight(&result->profile, result->entry_frames) <= goal ||
		    !go_further(&pass, &result->profile))
			break;
		*profile = builder_finish(result);
	}
	while (profile_weight(&result->profile, result->entry_frames) > goal &&
	       halve_slices(&result->profile))
		;
}
