// SPDX-License-Identifier: GPL-2.0
/* Counts waits for locks by task, stack, lock and holder. */
#include "collect/contention.h"
#include "collect/copies.h"
#include "symbols/locks.h"
#include "table/ids.h"
#include "table/lengths.h"
#include "table/memory.h"

struct lock_value {
	struct stored_as stored;
	struct counts common; /* the times are of its stacks */
	u64 total_ns;
};

struct stored_key {
	u32 key, cpu;
} __aligned(8);

struct workspace {
	bool busy;
	u64 frames[STACK_WORDS];
};

static struct workspace __percpu *workspaces __read_mostly;
static struct stack_limits limits __read_mostly;

struct part_layout contention_layout(const struct collect_setup *setup)
{
	return (struct part_layout){ setup->table_bytes *
					     (wait_limits(setup->config_flags).user_depth ? 4 : 2),
				     sizeof(struct lock_value), .unwinds = true,
				     .names_tasks = true, .lengths_bytes = setup->table_bytes };
}

size_t contention_bytes(void)
{
	return num_possible_cpus() * sizeof(struct workspace);
}

int contention_start(const struct collect_setup *setup)
{
	limits = wait_limits(setup->config_flags);
	workspaces = alloc_percpu_gfp(struct workspace, GFP_QUIET);
	return workspaces ? 0 : -ENOMEM;
}

void contention_stop(void)
{
	free_percpu(workspaces);
	workspaces = NULL;
}

struct bank *contention_enter(void)
{
	struct workspace *workspace = this_cpu_ptr(workspaces);
	struct bank *bank = this_bank();

	if (unlikely(!bank))
		return NULL;
	if (unlikely(READ_ONCE(workspace->busy))) {
		bank->tally.locks_dropped++;
		return NULL;
	}
	WRITE_ONCE(workspace->busy, true);
	barrier(); /* against an NMI on this CPU, as is the one below */
	return bank;
}

void contention_leave(void)
{
	barrier();
	WRITE_ONCE(this_cpu_ptr(workspaces)->busy, false);
}

struct link *contention_describe(struct bank *bank, struct lock_wait *wait,
				 const struct lock_request *request, enum kprof_context context)
{
	struct site *site = &wait_key(wait)->site;
	u64 *frames = this_cpu_ptr(workspaces)->frames;
	struct stack_shape shape =
		unwind(frames, &request->top, limits, bank->parts[COLLECT_LOCKS].unwind_cache);

	wait->began_ns = request->now;
	identify_task(&wait_key(wait)->task, current, bank->namespace);
	site->head = (union key_head){
		.context = context == KPROF_CONTEXT_IDLE ? KPROF_CONTEXT_KERNEL : context,
		.irq = __this_cpu_read(kprof_sampler.irq[context]),
	};
	site->syscall =
		context == KPROF_CONTEXT_KERNEL ? syscall_of(current) : (union syscall_id){};
	shape.truncated &= limits.user_depth != 0;
	site_set_shape(site, shape);
	memcpy(site->frames, frames, head_depth(site->head) * sizeof(u64));
	site_set_link(site,
		      &(struct link){ .lock = (unsigned long)request->lock,
				      .lock_type = request->type,
				      .lock_class = lock_class_of(request->lock, request->type) });
	return site_link(site);
}

void contention_count(struct bank *bank, struct lock_wait *wait, u64 since_ns, u64 now)
{
	struct bank_part *part = &bank->parts[COLLECT_LOCKS];
	struct task_site *key = wait_key(wait);
	struct lock_value *value;
	u64 alike = 0;

	now = max(now, since_ns);
	key->task.cgroup = cgroup_note_path(part->paths, current);
	if (key->site.head.user_depth)
		copies_end_wait(key, current, now - wait->began_ns);
	value = histogram_get(&part->table, wait->key, WORDS(task_site_bytes(key)));
	if (likely(value)) {
		counts_add(&value->common, &(struct counts){ 1, now, now });
		value->total_ns += now - since_ns;
		alike = lengths_count(part, &value->stored, KPROF_LENGTH_LOCK,
				      now - wait->began_ns);
	}
	if (likely(alike > 1))
		return;
	bank->tally.locks_dropped += !alike;
	if (part_half_full(part))
		sample_request_flush(bank);
}

static bool store_value(struct store *store, struct stored_key key, const struct lock_value *from)
{
	struct lock_value *to = key.key ? store_get(store, STORE_COLLECTED + COLLECT_LOCKS, &key,
						    sizeof(key), sizeof(*to)) :
					  NULL;

	if (to) {
		counts_add(&to->common, &from->common);
		to->total_ns += from->total_ns;
	}
	cond_resched();
	return to;
}

bool contention_store(struct store *store, unsigned int cpu, const struct lock_wait *wait,
		      const char *cgroup, u64 since_ns, u64 now)
{
	const struct stored_key key = { task_site_id(store, wait_key(wait), cgroup), cpu };

	if (!store_value(store, key, &(struct lock_value){ {}, { 0, now, now }, now - since_ns }))
		return false;
	lengths_add_unfinished(store, key.key, cpu, KPROF_LENGTH_LOCK, now - wait->began_ns);
	return true;
}

void contention_flush(struct store *store, unsigned int cpu, struct bank *bank)
{
	struct bank_part *part = &bank->parts[COLLECT_LOCKS];
	struct histogram_entry *entry;

	histogram_for_each(&part->table, entry) {
		const struct task_site *from = (void *)entry->key;
		struct lock_value *value = histogram_value(entry);
		u32 key = task_site_id(store, from, paths_find(part->paths, from->task.cgroup));

		if (store_value(store, (struct stored_key){ key, cpu }, value))
			value->stored.key = key;
		else
			bank->tally.locks_dropped += value->common.count;
	}
	bank->tally.locks_dropped += lengths_flush(store, part, cpu);
}

void contention_output(struct output *out, struct histogram_entry *entry)
{
	const struct stored_key *key = (void *)entry->key;
	const struct lock_value *value = histogram_value(entry);
	struct kprof_lock_waits_record record = {
		.key = key->key,
		.cpu = key->cpu,
		.total_ns = value->total_ns,
		.first_ns = value->common.first_ns,
		.last_ns = value->common.last_ns,
	};

	output_record(out, KPROF_RECORD_LOCK_WAITS, &record, sizeof(record), NULL, 0);
}
