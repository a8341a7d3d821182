// SPDX-License-Identifier: GPL-2.0
/* Knows a process by its number and the time at which it started. */
#include "capture/family.h"

#include "base/macros.h"
#include "capture/kernel_clock.h"

static family_lives *lives_of(const struct family *family, uint32_t pid)
{
	uint32_t index = intern_find(&family->pids, &pid, sizeof(pid));

	return index < family->lives.count ? &family->lives.items[index] : NULL;
}

static int compare_lives(const void *left, const void *right)
{
	return COMPARE(((const struct family_life *)left)->seen_ns,
		       ((const struct family_life *)right)->seen_ns);
}

static void add_life(struct family *family, uint32_t pid, uint64_t seen_ns, bool member)
{
	family_lives *lives;

	if (member && intern_bytes(&family->pids, &pid, sizeof(pid)) == family->lives.count)
		vec_push(&family->lives, (family_lives){});
	lives = lives_of(family, pid);
	if (!lives)
		return;
	vec_push(lives, (struct family_life){ seen_ns, member });
	vec_sort(lives, compare_lives);
}

bool family_add_root(struct family *family, uint32_t pid)
{
	struct process_life life;

	if (!procfs_life(pid, &life))
		return false;
	vec_push(&family->roots, life);
	add_life(family, pid, kernel_clock_ns(), true);
	return true;
}

bool family_has(const struct family *family, uint32_t pid, uint64_t start_ns)
{
	const family_lives *lives = lives_of(family, pid);

	if (lives)
		vec_for_each(life, lives)
			if (life->seen_ns >= start_ns)
				return life->member;
	return false;
}

/* A scan has seen the parent later than its forks, or a fork has shown it earlier than them. */
static bool was_member(const struct family *family, uint32_t pid, uint64_t time)
{
	const family_lives *lives = lives_of(family, pid);
	bool member = lives && lives->items[0].member;

	if (lives)
		vec_for_each(life, lives)
			if (life->seen_ns <= time)
				member = life->member;
	return member;
}

void family_note_fork(struct family *family, uint32_t parent, uint32_t child, uint64_t time)
{
	add_life(family, child, time, was_member(family, parent, time));
}

static int compare_pids(const void *left, const void *right)
{
	return COMPARE(((const struct process_life *)left)->pid,
		       ((const struct process_life *)right)->pid);
}

void family_scan(struct family *family)
{
	VEC(struct process_life) all = {};
	struct process_life life;
	pid_list pids = {};
	uint64_t now;

	if (!family->roots.count)
		return;
	procfs_list_processes(&pids);
	vec_for_each(pid, &pids)
		if (procfs_life(*pid, &life))
			vec_push(&all, life);
	vec_sort(&all, compare_pids);
	now = kernel_clock_ns();
	for (bool grew = true; grew;) {
		grew = false;
		vec_for_each(child, &all) {
			const struct process_life *parent =
				bsearch(&(struct process_life){ .pid = child->parent }, all.items,
					all.count, sizeof(life), compare_pids);

			if (!parent || !family_has(family, parent->pid, parent->start_ns) ||
			    family_has(family, child->pid, child->start_ns))
				continue;
			add_life(family, child->pid, now, true);
			grew |= family_has(family, child->pid, child->start_ns);
		}
	}
	vec_free(&all);
	vec_free(&pids);
}

bool family_roots_have_ended(const struct family *family)
{
	struct process_life now;

	vec_for_each(root, &family->roots)
		if (procfs_life(root->pid, &now) && now.start_ticks == root->start_ticks &&
		    !now.ended)
			return false;
	return true;
}

void family_prune(struct family *family, uint64_t time)
{
	vec_for_each(lives, &family->lives) {
		size_t stale = 0;

		while (stale + 1 < lives->count && lives->items[stale + 1].seen_ns < time)
			stale++;
		lives->count -= stale;
		memmove(lives->items, lives->items + stale, vec_bytes(lives));
	}
}

void family_free(struct family *family)
{
	vec_for_each(lives, &family->lives)
		vec_free(lives);
	vec_free(&family->lives);
	vec_free(&family->roots);
	intern_free(&family->pids);
}
