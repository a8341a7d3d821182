// SPDX-License-Identifier: GPL-2.0
/* Tallies each lock's waits by site, and the samples of its holders by site, function and stack. */
#include "analysis/locks.h"

#include "analysis/frames.h"
#include "analysis/late.h"
#include "base/alloc.h"
#include "base/text.h"
#include "profile/lengths.h"
#include "profile/links.h"

#define MOST_HOLDERS 3

/* A site with less of the holders' samples than this is not listed. */
#define LEAST_HOLDER_PERCENT 5

/* One sample can be wrong, if a hypervisor stops a waiter just as it gets the lock. */
#define LEAST_HOLDER_SAMPLES 3

enum topic {
	TOPIC_TAKER,
	TOPIC_HOLDER,
	TOPIC_RAN,
	TOPIC_STACK,
};

struct vote {
	uint32_t lock;
	enum topic topic;
	const char *name;
	uint64_t count;
	const struct sample *first;
};

struct poll {
	struct lock_index *index;
	struct intern keys;
	VEC(struct vote) votes;
	bool *is_run_queue; /* of each lock */
};

/* Functions that take no lock but a run queue's. */
static bool takes_run_queue(const char *name)
{
	static const char *const names[] = { "raw_spin_rq_lock_nested", "__schedule",
					     "__task_rq_lock",		"sched_ttwu_pending",
					     "update_blocked_averages", "load_balance" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (!strcmp(name, names[i]))
			return true;
	return false;
}

static const char *keep(struct lock_index *index, char *text)
{
	const char *kept = intern_string(&index->strings, text);

	free(text);
	return kept;
}

static const char *function_at(struct lock_index *index, const struct sample *entry, uint32_t frame)
{
	const struct profile *profile = index->profile;

	if (frame >= entry->depth)
		return intern_string(&index->strings, "unknown");
	return keep(index, location_name(profile, profile->frames.items[entry->frames + frame]));
}

static void vote(struct poll *poll, const struct sample *entry, enum topic topic, const char *name,
		 uint64_t count)
{
	uint32_t lock = poll->index->lock_of[entry->link - 1];
	const uintptr_t key[] = { lock, topic, (uintptr_t)name };
	uint32_t index = intern_bytes(&poll->keys, key, sizeof(key));

	if (index == poll->votes.count)
		vec_push(&poll->votes, (struct vote){ lock, topic, name, 0, entry });
	poll->votes.items[index].count += count;
}

static void poll_wait(struct poll *poll, const struct sample *whole)
{
	const struct profile *profile = poll->index->profile;
	uint32_t probe = scheduler_frames(profile, whole), site;
	struct sample wait = *whole;

	wait.frames += probe;
	wait.depth -= probe;
	site = lock_frames(profile, &wait, NULL);
	vote(poll, whole, TOPIC_TAKER, function_at(poll->index, &wait, site),
	     MAX(lengths_of(profile, whole)->count, 1));
	for (uint32_t i = 0; i <= site && lock_spins(link_of(profile, whole)->lock_type); i++)
		poll->is_run_queue[poll->index->lock_of[whole->link - 1]] |=
			takes_run_queue(function_at(poll->index, &wait, i));
}

/* A driver's own function says more than the kernel's that it calls. */
static const char *running_function(struct lock_index *index, const struct sample *sample)
{
	const struct profile *profile = index->profile;

	for (uint32_t i = 0; i < sample->depth && sample->context == KPROF_CONTEXT_KERNEL; i++) {
		const struct location *location =
			&profile->locations.items[profile->frames.items[sample->frames + i]];
		const struct image *image = &profile->images.items[location->image];

		if (image->kind == IMAGE_MODULE && strcmp(image->name, "kprof"))
			return function_at(index, sample, i);
	}
	return function_at(index, sample, 0);
}

/* One that never had to wait itself is known only by where it unlocked, or else by where it ran. */
static const char *holding_site(struct poll *poll, const struct sample *sample)
{
	uintptr_t key[] = { poll->index->lock_of[sample->link - 1], TOPIC_TAKER, 0 };

	for (uint32_t i = 0; i < sample->depth; i++) {
		const char *name = function_at(poll->index, sample, i);

		key[2] = (uintptr_t)name;
		if (intern_find(&poll->keys, key, sizeof(key)) != NO_INDEX)
			return name;
	}
	if (sample->kind == KPROF_KIND_LATE)
		return late_name(poll->index->profile, sample) ?:
								 function_at(poll->index, sample, 0);
	return keep(poll->index, xasprintf("in %s", running_function(poll->index, sample)));
}

static void poll_holder(struct poll *poll, const struct sample *sample)
{
	struct lock_index *index = poll->index;
	char *stack = xstrdup("");

	for (uint32_t i = 0; i < sample->depth; i++)
		append(&stack, "%s;", function_at(index, sample, i));
	vote(poll, sample, TOPIC_STACK, keep(index, stack), sample->count);
	vote(poll, sample, TOPIC_RAN, running_function(index, sample), sample->count);
	if (lock_spins(link_of(index->profile, sample)->lock_type))
		vote(poll, sample, TOPIC_HOLDER, holding_site(poll, sample), sample->count);
}

static int compare_votes(const void *left, const void *right)
{
	const struct vote *a = left, *b = right;

	return COMPARE(a->lock, b->lock)	   ?:
		       COMPARE(a->topic, b->topic) ?:
		       COMPARE(b->count, a->count) ?:
						     strcmp(a->name, b->name);
}

static const char *list_holders(struct lock_index *index, const struct vote *votes, size_t count)
{
	char *list = xstrdup("");
	double all = 0;

	for (size_t i = 0; i < count; i++)
		all += votes[i].count;
	for (size_t i = 0; i < MIN(count, MOST_HOLDERS); i++)
		if (votes[i].count >= LEAST_HOLDER_SAMPLES &&
		    percent(votes[i].count, all) >= LEAST_HOLDER_PERCENT)
			append(&list, "%s%s", i ? ", " : "", votes[i].name);
	return keep(index, list);
}

/* The votes are of one lock and topic, the commonest first. */
static void decide(struct lock_index *index, const struct vote *votes, size_t count)
{
	struct lock_facts *facts = &index->locks.items[votes->lock];

	if (votes->topic == TOPIC_RAN && votes->count < LEAST_HOLDER_SAMPLES)
		return;
	if (votes->topic == TOPIC_HOLDER) {
		facts->holders = list_holders(index, votes, count);
	} else if (votes->topic == TOPIC_RAN) {
		facts->holder_ran = votes->name;
	} else if (votes->topic == TOPIC_STACK) {
		facts->holder_sample = *facts->holder_ran ? votes->first : NULL;
	} else if (!*facts->class) {
		facts->class = keep(index, xasprintf("(%s)", votes->name));
		facts->name = keep(index, xasprintf("%s %s", facts->name, facts->class));
	}
}

/* An address means one lock in one boot. A module's static lock is the same wherever it is loaded. */
static void number_locks(struct lock_index *index)
{
	const struct profile *profile = index->profile;
	struct intern keys = {};

	index->lock_of = xcalloc(profile->links.count, sizeof(*index->lock_of));
	vec_for_each(link, &profile->links) {
		const struct run *run = &profile->runs.items[link->run];
		bool is_static = link_is_named(link) && strchr(link->lock_name, ':');
		const uint64_t key[] = { (uintptr_t)run->host,
					 run->anchors.count ? run->anchors.items[0].address : 0,
					 is_static ? 0 : link->lock, (uintptr_t)link->lock_name,
					 link->lock ? 0 : link->lock_type };
		uint32_t lock = intern_bytes(&keys, key, sizeof(key));

		index->lock_of[link - profile->links.items] = lock;
		if (lock == index->locks.count) {
			const char *name = keep(index, link_lock(link));

			vec_push(&index->locks,
				 (struct lock_facts){ name, link_is_named(link) ? name : "", "", "",
						      NULL });
		}
	}
	intern_free(&keys);
}

static void build(struct lock_index *index)
{
	const struct profile *profile = index->profile;
	struct poll poll = { .index = index };
	const struct vote *votes;

	number_locks(index);
	poll.is_run_queue = xcalloc(index->locks.count, sizeof(*poll.is_run_queue));
	vec_for_each(wait, &profile->locks)
		poll_wait(&poll, wait);
	vec_for_each(sample, &profile->samples)
		if (link_of(profile, sample)->role == KPROF_ROLE_HOLDING)
			poll_holder(&poll, sample);
	vec_for_each(link, &profile->links) {
		uint32_t lock = index->lock_of[link - profile->links.items];

		if (poll.is_run_queue[lock] && link->lock && !*link->lock_name)
			index->locks.items[lock].name = index->locks.items[lock].class = "rq_lock";
	}
	vec_sort(&poll.votes, compare_votes);
	votes = poll.votes.items;
	for (size_t first = 0, end = 0; first < poll.votes.count; first = end) {
		while (end < poll.votes.count && votes[end].lock == votes[first].lock &&
		       votes[end].topic == votes[first].topic)
			end++;
		decide(index, votes + first, end - first);
	}
	vec_for_each(facts, &index->locks)
		facts->class = *facts->class ? facts->class : "(unknown)";
	free(poll.is_run_queue);
	vec_free(&poll.votes);
	intern_free(&poll.keys);
}

uint32_t lock_number(struct lock_index *index, const struct sample *entry)
{
	if (!index->lock_of)
		build(index);
	return index->lock_of[entry->link - 1];
}

const struct lock_facts *lock_facts(struct lock_index *index, const struct sample *entry)
{
	uint32_t lock = lock_number(index, entry);

	return &index->locks.items[lock];
}

void lock_index_free(struct lock_index *index)
{
	free(index->lock_of);
	vec_free(&index->locks);
	intern_free(&index->strings);
}
