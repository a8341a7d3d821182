// SPDX-License-Identifier: GPL-2.0
/*
 * Keeps the history of mappings. Nothing tells of an unmapping, but code cannot run at an
 * address again before something new is mapped there, and that hides what was before.
 */
#include "capture/history.h"

#include <errno.h>
#include <signal.h>

#include "base/macros.h"

static struct process *process_of(struct history *history, uint32_t pid)
{
	uint32_t index = history->last_process;

	if (index >= history->processes.count || history->processes.items[index].pid != pid)
		index = history->last_process = intern_bytes(&history->pids, &pid, sizeof(pid));
	if (index == history->processes.count)
		vec_push(&history->processes, (struct process){ .pid = pid });
	return &history->processes.items[index];
}

static struct space *newest(struct process *process)
{
	return process->programs.count ? &process->programs.items[process->programs.count - 1] :
					 NULL;
}

static struct space *begin_space(struct history *history, uint32_t pid, uint64_t since)
{
	struct process *process = process_of(history, pid);

	process->gone = false;
	vec_push(&process->programs, (struct space){ .since = since });
	return newest(process);
}

void history_claim(struct history *history, uint32_t pid, const struct raw_task *task)
{
	struct space *space = newest(process_of(history, pid));

	if (space) {
		space->claimed = true;
		space->owner = *task;
	}
}

void history_note(void *context, const struct event *event)
{
	struct history *history = context;
	struct pending_event pending = {
		.type = event->type,
		.pid = event->pid,
		.parent = event->parent,
		.order = history->pending.count,
		.mapping = { event->time, UINT64_MAX, event->start, event->size, event->offset,
			     NULL, NULL },
	};

	if (event->type == EVENT_LOST) {
		history->doubt_from =
			history->lost ? MIN(history->doubt_from, event->time) : event->time;
		history->doubt_until = UINT64_MAX;
		history->lost = true;
		return;
	}
	if (event->type == EVENT_MAP)
		pending.mapping.file = files_note(&history->files, event);
	if (!pending.mapping.file && *event->name)
		pending.mapping.name = intern_string(&history->names, event->name);
	vec_push(&history->pending, pending);
}

static int compare_mappings(const void *left, const void *right)
{
	const struct mapping *a = left, *b = right;

	return COMPARE(a->since, b->since) ?: COMPARE(a->until, b->until);
}

static void hide(struct region *new, struct region *old)
{
	old->newest.until = MIN(old->newest.until, new->newest.since);
	vec_push(&old->hidden, old->newest);
	if (!new->hidden.count) {
		new->hidden = old->hidden;
		return;
	}
	vec_append(&new->hidden, old->hidden.items, old->hidden.count);
	vec_free(&old->hidden);
	vec_sort(&new->hidden, compare_mappings);
}

/* What the new mapping covers whole is gone from then on. */
static void cover(struct space *space, const struct mapping *mapping)
{
	struct region new = { .newest = *mapping };
	size_t hidden = 0;

	vec_for_each(old, &space->regions) {
		if (old->newest.start >= mapping->start &&
		    old->newest.start + old->newest.size <= mapping->start + mapping->size) {
			hide(&new, old);
			hidden++;
		} else if (hidden) {
			*(old - hidden) = *old;
		}
	}
	space->regions.count -= hidden;
	vec_push(&space->regions, new);
}

static void free_space(struct space *space)
{
	vec_for_each(region, &space->regions)
		vec_free(&region->hidden);
	vec_free(&space->regions);
}

/* The times are only bounds, so the next code at that address may seem to have come already. */
static void remove_code(struct space *kernel, const struct mapping *removed)
{
	vec_for_each(region, &kernel->regions) {
		struct mapping *code = &region->newest;

		if (code->until == UINT64_MAX && code->start == removed->start) {
			code->until = removed->since;
			return;
		}
	}
}

static void apply_fork(struct history *history, const struct pending_event *event)
{
	struct space *child = begin_space(history, event->pid, event->mapping.since);
	const struct space *parent = newest(process_of(history, event->parent));

	family_note_fork(&history->family, event->parent, event->pid, event->mapping.since);
	if (parent)
		vec_for_each(region, &parent->regions)
			vec_push(&child->regions, (struct region){ .newest = region->newest });
}

static void apply(struct history *history, const struct pending_event *event)
{
	struct space *space = &history->kernel;
	uint64_t *changed_ns = event->type > EVENT_FORK ?
				       &history->kernel_changed_ns :
				       &process_of(history, event->pid)->changed_ns;

	*changed_ns = MAX(*changed_ns, event->mapping.since);
	if (event->type <= EVENT_FORK)
		process_of(history, event->pid)->tag = 0;
	if (event->type == EVENT_FORK) {
		apply_fork(history, event);
		return;
	}
	if (event->type == EVENT_EXEC) {
		begin_space(history, event->pid, event->mapping.since);
		return;
	}
	if (event->type == EVENT_MAP)
		space = newest(process_of(history, event->pid)) ?:
								  begin_space(history, event->pid, 0);
	if (event->type == EVENT_CODE_REMOVED) {
		remove_code(space, &event->mapping);
		return;
	}
	if (event->type == EVENT_CODE_ADDED)
		vec_push(&space->regions, (struct region){ .newest = event->mapping });
	else
		cover(space, &event->mapping);
}

static int compare_events(const void *left, const void *right)
{
	const struct pending_event *a = left, *b = right;

	return COMPARE(a->mapping.since, b->mapping.since) ?: COMPARE(a->order, b->order);
}

void history_advance(struct history *history, uint64_t time)
{
	size_t kept = 0;

	for (size_t i = 1; i < history->pending.count; i++) {
		if (history->pending.items[i].mapping.since <
		    history->pending.items[i - 1].mapping.since) {
			vec_sort(&history->pending, compare_events);
			break;
		}
	}
	vec_for_each(event, &history->pending) {
		if (event->mapping.since <= time) {
			apply(history, event);
		} else {
			event->order = kept;
			history->pending.items[kept++] = *event;
		}
	}
	history->pending.count = kept;
}

static bool has_gone(uint32_t pid)
{
	return kill(pid, 0) && errno == ESRCH;
}

static void offer_witnesses(uint32_t pid, const struct space *space)
{
	bool alive = false;

	vec_for_each(region, &space->regions) {
		const struct mapping *mapping = &region->newest;

		if (!mapping->file || !mapping->file->unmapped)
			continue;
		if (!alive && has_gone(pid))
			return;
		alive = true;
		files_offer_witness(mapping->file,
				    (struct file_place){ pid, mapping->start, mapping->size });
	}
}

void history_find_unmapped(struct history *history)
{
	if (!files_find_unmapped(&history->files))
		return;
	vec_for_each(process, &history->processes)
		if (process->programs.count && !process->gone)
			offer_witnesses(process->pid, newest(process));
}

uint64_t history_steady_since(struct history *history, uint32_t pid)
{
	return MAX(pid ? process_of(history, pid)->changed_ns : history->kernel_changed_ns,
		   history->doubt_until);
}

uint64_t history_tag(struct history *history, uint32_t pid, const struct raw_task *task,
		     uint64_t time)
{
	struct process *process = process_of(history, pid);

	if (time < MAX(process->changed_ns, history->doubt_until))
		return ++history->tags;
	if (!process->tag || process->tagged.start_ns != task->start_ns ||
	    process->tagged.exec_id != task->exec_id) {
		process->tag = ++history->tags;
		process->tagged = *task;
	}
	return process->tag;
}

void history_note_move(struct history *history, const struct kprof_move_record *move)
{
	const struct mapping moved = { .since = move->time_ns,
				       .until = UINT64_MAX,
				       .start = move->start,
				       .size = move->size };
	struct process *process = process_of(history, move->pid);

	process->changed_ns = MAX(process->changed_ns, moved.since);
	process->tag = 0;
	for (size_t i = process->programs.count; i--;) {
		if (process->programs.items[i].since <= moved.since) {
			vec_push(&process->programs.items[i].regions,
				 (struct region){ .newest = moved });
			return;
		}
	}
}

static void mark_mapping(struct mapping *mapping, struct intern *names)
{
	if (mapping->file)
		mapping->file->in_use = true;
	if (mapping->name)
		mapping->name = intern_string(names, mapping->name);
}

static void mark_space(struct space *space, struct intern *names)
{
	vec_for_each(region, &space->regions) {
		mark_mapping(&region->newest, names);
		vec_for_each(mapping, &region->hidden)
			mark_mapping(mapping, names);
	}
}

void history_mark_files(struct history *history)
{
	struct intern names = {};

	vec_for_each(process, &history->processes)
		vec_for_each(space, &process->programs)
			mark_space(space, &names);
	mark_space(&history->kernel, &names);
	vec_for_each(event, &history->pending)
		mark_mapping(&event->mapping, &names);
	intern_free(&history->names);
	history->names = names;
}

static void prune_hidden(struct region *region, uint64_t time)
{
	size_t kept = 0;

	vec_for_each(mapping, &region->hidden)
		if (mapping->until >= time)
			region->hidden.items[kept++] = *mapping;
	region->hidden.count = kept;
	if (!kept)
		vec_free(&region->hidden);
}

static void prune_mappings(struct space *space, uint64_t time)
{
	size_t kept = 0;

	vec_for_each(region, &space->regions) {
		if (region->hidden.count)
			prune_hidden(region, time);
		if (region->newest.until >= time)
			space->regions.items[kept++] = *region;
	}
	space->regions.count = kept;
}

static void prune_process(struct process *process, uint64_t time)
{
	size_t kept = 0;

	vec_for_each(space, &process->programs) {
		if (process->gone || (space != newest(process) && space[1].since < time)) {
			free_space(space);
			continue;
		}
		prune_mappings(space, time);
		process->programs.items[kept++] = *space;
	}
	process->programs.count = kept;
}

/* A process that is found gone stays for one more round, since its last samples may be to come. */
void history_prune(struct history *history, uint64_t time)
{
	size_t kept = 0;

	prune_mappings(&history->kernel, time);
	family_prune(&history->family, time);
	intern_free(&history->pids);
	history->pids = (struct intern){};
	vec_for_each(process, &history->processes) {
		prune_process(process, time);
		if (!process->programs.count) {
			vec_free(&process->programs);
			continue;
		}
		process->gone = !process->pid || has_gone(process->pid);
		intern_bytes(&history->pids, &process->pid, sizeof(process->pid));
		history->processes.items[kept++] = *process;
	}
	history->processes.count = kept;
	if (history->doubt_until < time)
		history->lost = false;
}

/* A space serves one program. A sample of another shows that an exec or a fork went unseen. */
static struct space *space_at(struct process *process, const struct raw_task *task, uint64_t time)
{
	for (size_t i = process->programs.count; i--;) {
		struct space *space = &process->programs.items[i];

		if (space->since > time)
			continue;
		if (!space->claimed)
			space->owner = *task;
		space->claimed = true;
		return space->owner.start_ns == task->start_ns &&
				       space->owner.exec_id == task->exec_id ?
			       space :
			       NULL;
	}
	return NULL;
}

static bool same_code(const struct mapping *a, const struct mapping *b)
{
	return a->file == b->file && a->name == b->name &&
	       (!a->file || a->start - a->offset == b->start - b->offset);
}

struct search {
	const struct raw_sample *when;
	uint64_t address;
	bool overlapping; /* the lives of kernel code may seem to overlap, so none hides another */
	const struct mapping *before,
		*during; /* the newest from before that time, and one from in it */
	bool ambiguous;
};

/* Returns whether it hides the older ones. */
static bool consider(struct search *search, const struct mapping *mapping)
{
	const struct mapping **known =
		mapping->since <= search->when->first_ns ? &search->before : &search->during;

	if (search->address - mapping->start >= mapping->size ||
	    mapping->since > search->when->last_ns || mapping->until < search->when->first_ns)
		return false;
	if (*known && (known == &search->during || search->overlapping))
		search->ambiguous |= !same_code(*known, mapping);
	if (!*known || mapping->since >= (*known)->since)
		*known = mapping;
	return known == &search->before && !search->overlapping;
}

static void search_hidden(struct search *search, const struct region *region)
{
	size_t low = 0, high = region->hidden.count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (region->hidden.items[middle].since <= search->when->last_ns)
			low = middle + 1;
		else
			high = middle;
	}
	while (low && !consider(search, &region->hidden.items[--low]))
		;
}

enum lookup_result history_lookup(struct history *history, uint32_t pid,
				  const struct raw_task *task, const struct raw_sample *when,
				  uint64_t address, const struct mapping **found)
{
	struct search search = { .when = when, .address = address, .overlapping = !task };
	const struct space *space;

	if (when->last_ns > history->doubt_from && when->first_ns < history->doubt_until)
		return LOOKUP_DOUBTFUL;
	space = task ? space_at(process_of(history, pid), task, when->first_ns) : &history->kernel;
	if (!space)
		return LOOKUP_NOTHING;
	vec_for_each(region, &space->regions)
		if (address - region->newest.start < region->newest.size &&
		    !consider(&search, &region->newest))
			search_hidden(&search, region);
	*found = search.before;
	if (search.ambiguous ||
	    (search.before && search.during && !same_code(search.before, search.during)))
		return LOOKUP_AMBIGUOUS;
	return search.before ? LOOKUP_FOUND : LOOKUP_NOTHING;
}

void history_free(struct history *history)
{
	vec_for_each(process, &history->processes) {
		vec_for_each(space, &process->programs)
			free_space(space);
		vec_free(&process->programs);
	}
	vec_free(&history->processes);
	free_space(&history->kernel);
	vec_free(&history->pending);
	intern_free(&history->pids);
	intern_free(&history->names);
	family_free(&history->family);
	files_free(&history->files);
}
