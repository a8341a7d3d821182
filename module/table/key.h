/* SPDX-License-Identifier: GPL-2.0 */
/* What a sample or a wait is counted under. Keys are compared whole, so none has padding. */
#ifndef KPROF_TABLE_KEY_H
#define KPROF_TABLE_KEY_H

#include <linux/kprof.h>

#include "table/histogram.h"
#include "unwind/unwind.h"

/* The load-time run's key is this word, and then the address if there is one. */
union key_head {
	struct {
		u8 context : 3;
		u8 work : 5; /* an enum kprof_work */
		u8 kind : 3; /* an enum kprof_kind, or for a wait an enum kprof_wait */
		u8 linked : 1; /* a struct link follows the frames */
		u8 flags : 4; /* KPROF_SAMPLE_* */
		u8 kernel_depth;
		u8 user_depth;
		u32 irq; /* as in struct kprof_sample_record */
	};
	u64 word;
};

/* As in struct kprof_task_record. A name may have the end of an older one after its NUL. */
struct task_identity {
	u32 pid;
	u32 tid;
	u64 start_ns;
	u32 exec_id;
	u32 flags;
	u64 cgroup; /* its id; the bank has its path */
	char process[KPROF_COMM_SIZE];
	char thread[KPROF_COMM_SIZE];
};

/* Zero outside a system call. */
union syscall_id {
	struct {
		u32 arch;
		u32 number;
	};
	u64 word;
};

/* As in struct kprof_link_record. */
struct link {
	u64 lock;
	u8 lock_type, role, party;
	u8 lock_class; /* an enum lock_class_id */
	u32 number;
	union {
		char thread[KPROF_COMM_SIZE];
		u64 timer; /* its function */
	};
};

#define LINK_WORDS WORDS(sizeof(struct link))

/* A recording's key, less its task. Only as many frames as the head says are part of it. */
struct site {
	union key_head head;
	union {
		union syscall_id syscall;
		u64 callback; /* if the head has work; 0 for a kind of IPI */
	};
	u64 frames[STACK_WORDS + LINK_WORDS];
};

struct task_site {
	struct task_identity task;
	struct site site;
};

/* Of a struct task_site with room for a link and so many frames. */
#define TASK_SITE_WORDS(depth) \
	(WORDS(offsetof(struct task_site, site.frames)) + (depth) + LINK_WORDS)

/* The stacks of waits. The short form gets from the scheduler or a lock to the function that asked. */
#define SHORT_DEPTH 10
#define WAIT_DEPTH 32 /* of the kernel part, and of the user part */

static inline struct stack_limits wait_limits(u32 config_flags)
{
	if (config_flags & KPROF_CONFIG_STACKS)
		return (struct stack_limits){ WAIT_DEPTH, WAIT_DEPTH, user_way_of(config_flags) };
	return (struct stack_limits){ SHORT_DEPTH, 0 };
}

static inline unsigned int head_depth(union key_head head)
{
	return head.kernel_depth + head.user_depth;
}

static inline size_t site_bytes(const struct site *site)
{
	return offsetof(struct site, frames) +
	       (head_depth(site->head) + site->head.linked * LINK_WORDS) * sizeof(u64);
}

static inline size_t task_site_bytes(const struct task_site *key)
{
	return offsetof(struct task_site, site) + site_bytes(&key->site);
}

static inline struct link *site_link(const struct site *site)
{
	return (struct link *)(site->frames + head_depth(site->head));
}

/* Where its ticket goes, or NULL. */
static inline u64 *site_ticket(struct site *site)
{
	u64 *second = &site->frames[site->head.kernel_depth + 1];

	return site->head.user_depth == 2 && *second & KPROF_FRAME_TICKET ? second : NULL;
}

/* Once its stack is final. */
static inline void site_set_link(struct site *site, const struct link *link)
{
	site->head.linked = true;
	*site_link(site) = *link;
}

static inline void site_set_shape(struct site *site, struct stack_shape shape)
{
	site->head.kernel_depth = shape.kernel_depth;
	site->head.user_depth = shape.user_depth;
	site->head.flags |= shape.truncated ? KPROF_SAMPLE_TRUNCATED : 0;
}

/* The value of a key. */
struct counts {
	u64 count;
	u64 first_ns;
	u64 last_ns;
};

static inline void counts_add(struct counts *to, const struct counts *from)
{
	to->count += from->count;
	to->first_ns = min_not_zero(to->first_ns, from->first_ns);
	to->last_ns = max(to->last_ns, from->last_ns);
}

/* With no CPU, task or system call. */
static inline struct kprof_sample_record sample_record(union key_head head,
						       const struct counts *counts)
{
	return (struct kprof_sample_record){
		.count = counts->count,
		.context = head.context,
		.kind = head.kind,
		.kernel_depth = head.kernel_depth,
		.user_depth = head.user_depth,
		.irq = head.irq,
		.first_ns = counts->first_ns,
		.last_ns = counts->last_ns,
		.flags = head.flags | head.work << KPROF_SAMPLE_WORK_SHIFT,
	};
}

/* With no CPU or callback. */
static inline struct kprof_sample_record site_record(const struct site *site, u32 task,
						     const struct counts *counts)
{
	struct kprof_sample_record record = sample_record(site->head, counts);

	record.task = task;
	if (!site->head.work) {
		record.syscall_arch = site->syscall.arch;
		record.syscall = site->syscall.number;
	}
	return record;
}

#endif
