// SPDX-License-Identifier: GPL-2.0
/*
 * Stacks and keys are looked up by their raw addresses, so a sample that has been seen before
 * costs no look-up of a location.
 */
#include <linux/hash.h>
#include <linux/sched.h>

#include "symbols/locks.h"
#include "table/ids.h"
#include "table/names.h"

struct stack_key {
	u32 text_epoch; /* 0 for a user stack */
	u32 flags;
	u64 frames[];
};

struct short_key {
	u32 task;
	u32 text_epoch;
	union key_head head;
	union syscall_id syscall; /* or the callback, as in struct site */
	union {
		u64 address; /* if that is all of the stack */
		struct {
			u32 kernel_stack, user_stack;
		};
	};
	u64 link; /* part of the key only if the head is linked */
};

struct link_key {
	struct link link;
	u64 text_epoch;
};

struct task_key {
	struct task_identity task;
	char cgroup[]; /* filled up with NULs */
};

static_assert(sizeof(struct task_key) + KPROF_CGROUP_SIZE <= sizeof_field(struct store, scratch));

u32 task_id(struct store *store, const struct task_identity *task, const char *cgroup)
{
	struct task_key *key = (void *)store->scratch;
	size_t path_bytes = round_up(strlen(cgroup) + 1, sizeof(u64));

	key->task = *task;
	strscpy_pad(key->task.process, task->process, sizeof(key->task.process));
	strscpy_pad(key->task.thread, task->thread, sizeof(key->task.thread));
	strscpy_pad(key->cgroup, cgroup, path_bytes);
	return store_number(store, STORE_TASKS, key, sizeof(*key) + path_bytes);
}

static u32 logged_task_id(struct store *store, struct bank *bank, const struct log_entry *entry)
{
	return task_id(store, &entry->task, paths_find(bank->paths, entry->task.cgroup));
}

/* The number stays 0 if it has none. False if there is no room. */
static bool number_callback(struct store *store, const struct site *site, u32 *number)
{
	if (!site->head.work || !site->callback)
		return true;
	*number = location_number(store, site->callback);
	return *number;
}

/* A number is given out only with the record that defines it, so the room for that comes first. */
static noinline u32 add_stack(struct store *store, const u64 *frames, unsigned int depth, u32 flags)
{
	struct kprof_stack_record record = { .depth = depth, .flags = flags };
	struct stack_key *key = (void *)store->scratch;
	u32 locations[KPROF_MAX_DEPTH], number;
	unsigned int i;

	for (i = 0; i < depth && !flags; i++) {
		locations[i] = location_number(store, frames[i]);
		if (!locations[i])
			return 0;
	}

	/* Naming a location uses the scratch space too. */
	*key = (struct stack_key){ flags ? 0 : store->text_epoch, flags };
	memcpy(key->frames, frames, depth * sizeof(u64));
	if (!store_reserve(store, sizeof(record) + depth * sizeof(u64)))
		return 0;
	number = store_number(store, STORE_STACKS, key, struct_size(key, frames, depth));
	if (number)
		output_record(&store->outbox, KPROF_RECORD_STACK, &record, sizeof(record),
			      flags ? (const void *)frames : locations,
			      depth * (flags ? sizeof(u64) : sizeof(u32)));
	return number;
}

/* The number stays 0 for an empty stack. False if there is no room. */
static bool stack_id(struct store *store, const u64 *frames, unsigned int depth, u32 flags,
		     u32 *number)
{
	struct stack_key *key = (void *)store->scratch;
	const struct numbered *known;

	if (!depth)
		return true;
	*key = (struct stack_key){ flags ? 0 : store->text_epoch, flags };
	memcpy(key->frames, frames, depth * sizeof(u64));
	known = store_find(store, STORE_STACKS, key, sizeof(*key) + depth * sizeof(u64));
	*number = known ? known->number : add_stack(store, frames, depth, flags);
	return *number;
}

static bool stack_ids(struct store *store, const struct site *site, u32 *kernel, u32 *user)
{
	unsigned int depth = site->head.kernel_depth;

	return stack_id(store, site->frames, depth, 0, kernel) &&
	       stack_id(store, site->frames + depth, site->head.user_depth, KPROF_STACK_USER, user);
}

static noinline u32 add_link(struct store *store, const struct link_key *key)
{
	const struct link *link = &key->link;
	struct kprof_link_record record = {
		.lock = link->lock,
		.lock_type = link->lock_type,
		.role = link->role,
		.party = link->party,
		.number = link->number,
	};
	char *name = (char *)store->scratch;
	u32 number;

	static_assert(LOCK_NAME_SIZE <= sizeof(store->scratch));
	if (link->party == KPROF_PARTY_TIMER) {
		record.number = location_number(store, link->timer);
		if (!record.number)
			return 0;
	} else {
		memcpy(record.thread, link->thread, sizeof(record.thread));
	}
	if (lock_name(name, link->lock, link->lock_class, &store->function))
		record.flags |= KPROF_LINK_STATIC;
	if (!store_reserve(store, sizeof(record) + strlen(name) + sizeof(u64)))
		return 0;
	number = store_number(store, STORE_LINKS, key, sizeof(*key));
	if (number)
		output_named(&store->outbox, KPROF_RECORD_LINK, &record, sizeof(record), name);
	return number;
}

static u32 link_id(struct store *store, const struct link *link)
{
	struct link_key key = { *link, store->text_epoch };
	const struct numbered *known;

	if (link->party == KPROF_PARTY_THREAD)
		strscpy_pad(key.link.thread, link->thread, sizeof(key.link.thread));
	known = store_find(store, STORE_LINKS, &key, sizeof(key));
	return known ? known->number : add_link(store, &key);
}

static __always_inline size_t key_bytes(bool linked)
{
	return linked ? sizeof(struct short_key) : offsetof(struct short_key, link);
}

static noinline u32 add_key(struct store *store, const struct short_key *key,
			    const struct site *site)
{
	struct kprof_key_record record = {
		.task = key->task,
		.irq = key->head.irq,
		.syscall_arch = key->head.work ? 0 : key->syscall.arch,
		.syscall = key->head.work ? 0 : key->syscall.number,
		.flags = key->head.flags,
		.context = key->head.context,
		.kind = key->head.kind,
		.work = key->head.work,
		.link = key->link,
	};
	u32 number;

	if (head_depth(key->head) != 1) {
		record.kernel_stack = key->kernel_stack;
		record.user_stack = key->user_stack;
	} else if (!stack_ids(store, site, &record.kernel_stack, &record.user_stack)) {
		return 0;
	}
	if (!number_callback(store, site, &record.callback) ||
	    !store_reserve(store, sizeof(record)))
		return 0;
	number = store_number(store, STORE_KEYS, key, key_bytes(key->head.linked));
	if (number)
		output_record(&store->outbox, KPROF_RECORD_KEY, &record, sizeof(record), NULL, 0);
	return number;
}

static noinline u32 find_linked_key(struct store *store, struct short_key *key,
				    const struct site *site)
{
	const struct numbered *known;

	key->link = link_id(store, site_link(site));
	if (!key->link)
		return 0;
	known = store_find(store, STORE_KEYS, key, key_bytes(true));
	return known ? known->number : add_key(store, key, site);
}

static __always_inline u32 find_key(struct store *store, u32 task, const struct site *site)
{
	struct short_key key = { task, store->text_epoch, site->head, site->syscall };
	const struct numbered *known;

	if (head_depth(site->head) == 1)
		key.address = site->frames[0];
	else if (!stack_ids(store, site, &key.kernel_stack, &key.user_stack))
		return 0;
	if (unlikely(site->head.linked))
		return find_linked_key(store, &key, site);
	known = store_find(store, STORE_KEYS, &key, key_bytes(false));
	return likely(known) ? known->number : add_key(store, &key, site);
}

static u32 key_id(struct store *store, u32 task, const struct site *site)
{
	return task ? find_key(store, task, site) : 0;
}

u32 task_site_id(struct store *store, const struct task_site *key, const char *cgroup)
{
	return key_id(store, task_id(store, &key->task, cgroup), &key->site);
}

bool number_locations(struct store *store, struct site *site)
{
	unsigned int i;

	for (i = 0; i < site->head.kernel_depth; i++) {
		site->frames[i] = location_number(store, site->frames[i]);
		if (!site->frames[i])
			return false;
	}
	return true;
}

static void post_samples(struct store *store, unsigned int cpu, struct bank *bank)
{
	struct log_entry *entry;
	u32 task = 0;

	log_for_each(&bank->log, entry) {
		const struct counts counts = { entry->count, entry->time_ns, entry->time_ns };
		struct kprof_sample_record record;

		if (!entry->count) {
			task = logged_task_id(store, bank, entry);
			continue;
		}
		record = site_record(&entry->site, task, &counts);
		record.cpu = cpu;
		if (task && number_callback(store, &entry->site, &record.callback) &&
		    number_locations(store, &entry->site) &&
		    store_post(store, KPROF_RECORD_SAMPLE, &record, sizeof(record),
			       entry->site.frames, head_depth(entry->site.head) * sizeof(u64)))
			bank->tally.recorded += entry->count;
		cond_resched();
	}
}

/*
 * A busy kernel has far more instructions than functions, and most would be a new key each time. So
 * the key gets the start of the function, and this returns the rest.
 */
static __always_inline u32 split_offset(struct store *store, struct site *site)
{
	unsigned long address = site->frames[0], start;

	if (!site->head.kernel_depth || site->head.kind == KPROF_KIND_CHARGED ||
	    site->head.flags & KPROF_SAMPLE_ENTRY)
		return 0;
	start = kernel_function_start(store, address);
	if (!start)
		return 0;
	site->head.flags |= KPROF_SAMPLE_COARSE;
	site->frames[0] = start;
	return address - start;
}

static noinline void look_up_tick(struct store *store, struct kprof_tick *tick, u32 task,
				  struct site *site, struct recent_site *recent)
{
	struct recent_site found = { site->frames[0], site->head.word, site->syscall.word, task };

	tick->offset = found.offset = split_offset(store, site);
	tick->key = found.key = task ? find_key(store, task, site) : 0;
	if (found.key && head_depth(site->head) == 1 && !site->head.linked)
		*recent = found;
}

/* Takes entries until the store's buffer of ticks is full, and returns the next. */
static struct log_entry *post_some_ticks(struct store *store, unsigned int cpu, struct bank *bank,
					 struct log_entry *entry, u32 *task)
{
	struct kprof_ticks_record record = { .cpu = cpu, .tick_size = sizeof(struct kprof_tick) };
	struct kprof_tick *tick = store->ticks, *last = tick + ARRAY_SIZE(store->ticks);
	const void *end = bank->log.end;
	u64 count = 0;

	while ((void *)entry != end && tick != last) {
		struct site *site = &entry->site;
		struct recent_site *recent;

		if (unlikely(!entry->count)) {
			*task = logged_task_id(store, bank, entry);
			entry = log_next(entry);
			continue;
		}
		recent = &store->recent[hash_32(site->frames[0] ^ site->syscall.number << 24,
						RECENT_BITS)];
		*tick = (struct kprof_tick){ entry->time_ns, recent->key, entry->count,
					     recent->offset };
		if (likely(recent->address == site->frames[0] && recent->head == site->head.word &&
			   recent->syscall == site->syscall.word && recent->task == *task)) {
			entry = (void *)&site->frames[1]; /* a recent site has one frame */
		} else {
			look_up_tick(store, tick, *task, site, recent);
			entry = log_next(entry);
			if (!tick->key)
				continue;
		}
		count += tick++->count;
	}
	if (store_post(store, KPROF_RECORD_TICKS, &record, sizeof(record), store->ticks,
		       (tick - store->ticks) * sizeof(*tick)))
		bank->tally.recorded += count;
	return entry;
}

static void post_ticks(struct store *store, unsigned int cpu, struct bank *bank)
{
	struct log_entry *entry = bank->log.start;
	u32 task = 0;

	while ((void *)entry != bank->log.end) {
		entry = post_some_ticks(store, cpu, bank, entry, &task);
		cond_resched();
	}
}

void ids_add_log(struct store *store, unsigned int cpu, struct bank *bank)
{
	if (store->mode == STORE_IDS)
		post_ticks(store, cpu, bank);
	else
		post_samples(store, cpu, bank);
}

static void put_task(struct output *out, struct histogram_entry *entry)
{
	const struct task_identity *key = (void *)entry->key;
	struct kprof_task_record record = {
		.pid = key->pid,
		.tid = key->tid,
		.start_ns = key->start_ns,
		.exec_id = key->exec_id,
		.flags = key->flags,
	};

	memcpy(record.process, key->process, sizeof(record.process));
	memcpy(record.thread, key->thread, sizeof(record.thread));
	output_named(out, KPROF_RECORD_TASK, &record, sizeof(record),
		     ((const struct task_key *)key)->cgroup);
}

void ids_output(struct output *out, const struct store *store)
{
	struct histogram_entry *entry;

	store_for_each(store, STORE_TASKS, entry)
		put_task(out, entry);
	output_bytes(out, store->outbox.data, store->outbox.size);
}
