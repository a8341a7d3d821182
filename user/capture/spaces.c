// SPDX-License-Identifier: GPL-2.0
/*
 * Keeps the history of mappings. Nothing tells of an unmapping, but code cannot run at an
 * address again before something new is mapped there, and that hides what was before.
 */
#include "capture/spaces.h"

#include <errno.h>
#include <signal.h>

#include "base/macros.h"

static struct process *process_of(struct spaces *spaces, uint32_t pid)
{
	uint32_t index = spaces->last_process;

	if (index >= spaces->processes.count || spaces->processes.items[index].pid != pid)
		index = spaces->last_process = intern_bytes(&spaces->pids, &pid, sizeof(pid));
	if (index == spaces->processes.count)
		vec_push(&spaces->processes, (struct process){ .pid = pid });
	return &spaces->processes.items[index];
}

static struct space *newest(struct process *process)
{
	return process->spaces.count ? &process->spaces.items[process->spaces.count - 1] : NULL;
}

static struct space *begin_space(struct spaces *spaces, uint32_t pid, uint64_t since)
{
	struct process *process = process_of(spaces, pid);

	process->gone = false;
	vec_push(&process->spaces, (struct space){ .since = since });
	return newest(process);
}

void spaces_claim(struct spaces *spaces, uint32_t pid, const struct raw_task *task)
{
	struct space *space = newest(process_of(spaces, pid));

	if (space) {
		space->claimed = true;
		space->owner = *task;
	}
}

void spaces_note(void *context, const struct event *event)
{
	struct spaces *spaces = context;
	struct pending_event pending = {
		.type = event->type,
		.pid = event->pid,
		.parent = event->parent,
		.order = spaces->pending.count,
		.mapping = { event->time, UINT64_MAX, event->start, event->size, event->offset,
			     NO_INDEX, NULL },
	};

	if (event->type == EVENT_LOST) {
		spaces->doubt_from =
			spaces->lost ? MIN(spaces->doubt_from, event->time) : event->time;
		spaces->doubt_until = UINT64_MAX;
		spaces->lost = true;
		return;
	}
	if (event->type == EVENT_MAP)
		pending.mapping.file = files_note(&spaces->files, event);
	pending.mapping.name = intern_string(&spaces->files.strings, event->name);
	vec_push(&spaces->pending, pending);
}

/* What the new mapping covers whole is gone from then on. */
static void cover(struct space *space, const struct mapping *new)
{
	vec_for_each(old, &space->mappings)
		if (old->until == UINT64_MAX && old->start >= new->start &&
		    old->start + old->size <= new->start + new->size)
			old->until = new->since;
}

/* The times are only bounds, so the next code at that address may seem to have come already. */
static void remove_code(struct space *kernel, const struct mapping *removed)
{
	vec_for_each(code, &kernel->mappings) {
		if (code->until == UINT64_MAX && code->start == removed->start) {
			code->until = removed->since;
			return;
		}
	}
}

static void apply_fork(struct spaces *spaces, const struct pending_event *event)
{
	struct space *child = begin_space(spaces, event->pid, event->mapping.since);
	const struct space *parent = newest(process_of(spaces, event->parent));

	family_note_fork(&spaces->family, event->parent, event->pid, event->mapping.since);
	if (parent)
		vec_for_each(mapping, &parent->mappings)
			if (mapping->until == UINT64_MAX)
				vec_push(&child->mappings, *mapping);
}

static void apply(struct spaces *spaces, const struct pending_event *event)
{
	struct space *space = &spaces->kernel;

	if (event->type == EVENT_FORK) {
		apply_fork(spaces, event);
		return;
	}
	if (event->type == EVENT_EXEC) {
		begin_space(spaces, event->pid, event->mapping.since);
		return;
	}
	if (event->type == EVENT_MAP)
		space = newest(process_of(spaces, event->pid)) ?:
								 begin_space(spaces, event->pid, 0);
	if (event->type == EVENT_CODE_REMOVED) {
		remove_code(space, &event->mapping);
		return;
	}
	if (event->type != EVENT_CODE_ADDED)
		cover(space, &event->mapping);
	vec_push(&space->mappings, event->mapping);
}

static int compare_events(const void *left, const void *right)
{
	const struct pending_event *a = left, *b = right;

	return COMPARE(a->mapping.since, b->mapping.since) ?: COMPARE(a->order, b->order);
}

void spaces_advance(struct spaces *spaces, uint64_t time)
{
	size_t kept = 0;

	vec_sort(&spaces->pending, compare_events);
	vec_for_each(event, &spaces->pending) {
		if (event->mapping.since <= time) {
			apply(spaces, event);
		} else {
			event->order = kept;
			spaces->pending.items[kept++] = *event;
		}
	}
	spaces->pending.count = kept;
}

static bool has_gone(uint32_t pid)
{
	return kill(pid, 0) && errno == ESRCH;
}

static void offer_witnesses(struct files *files, uint32_t pid, const struct space *space)
{
	bool alive = false;

	vec_for_each(mapping, &space->mappings) {
		if (mapping->file == NO_INDEX || mapping->until != UINT64_MAX ||
		    !files->entries.items[mapping->file].unmapped)
			continue;
		if (!alive && has_gone(pid))
			return;
		alive = true;
		files_offer_witness(files, mapping->file,
				    (struct file_place){ pid, mapping->start, mapping->size });
	}
}

void spaces_find_unmapped(struct spaces *spaces)
{
	if (!files_find_unmapped(&spaces->files))
		return;
	vec_for_each(process, &spaces->processes)
		if (process->spaces.count && !process->gone)
			offer_witnesses(&spaces->files, process->pid, newest(process));
}

static void prune_mappings(struct space *space, uint64_t time)
{
	size_t kept = 0;

	vec_for_each(mapping, &space->mappings)
		if (mapping->until >= time)
			space->mappings.items[kept++] = *mapping;
	space->mappings.count = kept;
}

static void prune_process(struct process *process, uint64_t time)
{
	size_t kept = 0;

	vec_for_each(space, &process->spaces) {
		if (process->gone || (space != newest(process) && space[1].since < time)) {
			vec_free(&space->mappings);
			continue;
		}
		prune_mappings(space, time);
		process->spaces.items[kept++] = *space;
	}
	process->spaces.count = kept;
}

/* A process that is found gone stays for one more round, since its last samples may be to come. */
void spaces_prune(struct spaces *spaces, uint64_t time)
{
	size_t kept = 0;

	prune_mappings(&spaces->kernel, time);
	family_prune(&spaces->family, time);
	intern_free(&spaces->pids);
	spaces->pids = (struct intern){};
	vec_for_each(process, &spaces->processes) {
		prune_process(process, time);
		if (!process->spaces.count) {
			vec_free(&process->spaces);
			continue;
		}
		process->gone = !process->pid || has_gone(process->pid);
		intern_bytes(&spaces->pids, &process->pid, sizeof(process->pid));
		spaces->processes.items[kept++] = *process;
	}
	spaces->processes.count = kept;
	if (spaces->doubt_until < time)
		spaces->lost = false;
}

/* A space serves one program. A sample of another shows that an exec or a fork went unseen. */
static struct space *space_at(struct process *process, const struct raw_task *task, uint64_t time)
{
	for (size_t i = process->spaces.count; i--;) {
		struct space *space = &process->spaces.items[i];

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
	       (a->file == NO_INDEX || a->start - a->offset == b->start - b->offset);
}

enum lookup_result spaces_lookup(struct spaces *spaces, uint32_t pid, const struct raw_task *task,
				 const struct raw_sample *when, uint64_t address,
				 const struct mapping **found)
{
	const struct space *space;
	bool throughout = false;

	if (when->last_ns > spaces->doubt_from && when->first_ns < spaces->doubt_until)
		return LOOKUP_DOUBTFUL;
	space = task ? space_at(process_of(spaces, pid), task, when->first_ns) : &spaces->kernel;
	*found = NULL;
	for (size_t i = space ? space->mappings.count : 0; i--;) {
		const struct mapping *mapping = &space->mappings.items[i];

		if (address - mapping->start >= mapping->size || mapping->since > when->last_ns ||
		    mapping->until < when->first_ns)
			continue;
		if (*found && !same_code(*found, mapping))
			return LOOKUP_AMBIGUOUS;
		*found = mapping;
		throughout |= mapping->since <= when->first_ns;

		/* A newer mapping hides the older ones. The lives of kernel code may seem to overlap. */
		if (throughout && task)
			break;
	}
	return throughout ? LOOKUP_FOUND : LOOKUP_NOTHING;
}

void spaces_free(struct spaces *spaces)
{
	vec_for_each(process, &spaces->processes) {
		vec_for_each(space, &process->spaces)
			vec_free(&space->mappings);
		vec_free(&process->spaces);
	}
	vec_free(&spaces->processes);
	vec_free(&spaces->kernel.mappings);
	vec_free(&spaces->pending);
	intern_free(&spaces->pids);
	family_free(&spaces->family);
	files_free(&spaces->files);
}
