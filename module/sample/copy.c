// SPDX-License-Identifier: GPL-2.0
/* Finds where a stack ends without a look at the VMAs, which an NMI cannot take. */
#include <linux/highmem.h>
#include <linux/ktime.h>
#include <linux/mm.h>
#include <linux/sched/mm.h>
#include <linux/sched/task.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "compat.h"
#include "sample/copy.h"
#include "sample/task.h"
#include "table/memory.h"

/* Of a stack whose end is not known, such as a coroutine's. */
#define UNBOUNDED_BYTES SZ_32K

/* The kernel keeps other mappings at least this far below the first thread's stack. */
#define FIRST_STACK_BYTES SZ_128M

#define MOST_PIECES (KPROF_MAX_STACK_BYTES / SZ_4K + 4)

static_assert(sizeof(struct kprof_copy) + MOST_PIECES * sizeof(struct kprof_piece) +
		      KPROF_MAX_STACK_BYTES <=
	      KPROF_MAX_COPY_BYTES);

/* glibc, musl and bionic keep a new thread's own data just above its stack. */
static unsigned long find_end(struct task_struct *task, const struct mm_struct *mm,
			      unsigned long sp)
{
	unsigned long first = READ_ONCE(mm->start_stack), own = arch_thread_pointer(task);

	if (first - sp < FIRST_STACK_BYTES)
		return first;
	return own - sp < KPROF_MAX_STACK_BYTES ? own : 0;
}

/* Only the signal's frame tells where the usual stack was left, so take the end of that. */
static void plan_signal_stack(struct copy_plan *plan, const struct mm_struct *mm)
{
	struct task_struct *task = plan->task;
	unsigned long end =
		thread_group_leader(task) ? READ_ONCE(mm->start_stack) : arch_thread_pointer(task);

	plan->stack_end = end;
	plan->used.to = min(task->sas_ss_sp + task->sas_ss_size,
			    plan->used.from + KPROF_MAX_STACK_BYTES / 2);
	end = round_down(end, sizeof(u64));
	plan->interrupted = (struct stack_span){ end - min(end, KPROF_MAX_STACK_BYTES / 2UL), end };
}

u32 copy_plan(struct copy_plan *plan, struct task_struct *task, struct mm_struct *mm,
	      struct pt_regs *regs)
{
	unsigned long sp = user_stack_pointer(regs);
	unsigned long from =
		round_down(clamp_t(unsigned long, sp, ARCH_RED_ZONE, TASK_SIZE_MAX) - ARCH_RED_ZONE,
			   sizeof(u64));

	*plan = (struct copy_plan){ task, mm, regs, { from, from + UNBOUNDED_BYTES } };
	if (unlikely(sp - task->sas_ss_sp < task->sas_ss_size)) {
		plan_signal_stack(plan, mm);
	} else {
		plan->stack_end = find_end(task, mm, sp);
		if (plan->stack_end)
			plan->used.to = min(plan->stack_end, from + KPROF_MAX_STACK_BYTES);
	}
	plan->used.to = max(round_down(plan->used.to, sizeof(u64)), from);
	return sizeof(struct kprof_copy) + MOST_PIECES * sizeof(struct kprof_piece) +
	       (plan->used.to - from) + (plan->interrupted.to - plan->interrupted.from);
}

/* Up to the first page that is not in memory. */
static size_t read_remote(struct mm_struct *mm, u8 *to, unsigned long from, size_t bytes)
{
	size_t done, part;

	mmap_assert_locked(mm);
	for (done = 0; done < bytes; done += part) {
		struct page *page = compat_get_present_page(mm, (from + done) & PAGE_MASK);

		if (!page)
			break;
		part = min_t(size_t, bytes - done, PAGE_SIZE - offset_in_page(from + done));
		memcpy(to + done, (u8 *)kmap(page) + offset_in_page(from + done), part);
		kunmap(page);
		put_page(page);
	}
	return done;
}

/* Returns how many bytes it could read, in whole words. */
static size_t read_stack(const struct copy_plan *plan, void *to, unsigned long from, size_t bytes)
{
	if (plan->task == current)
		bytes -= arch_copy_user(to, from, bytes);
	else
		bytes = read_remote(plan->mm, to, from, bytes);
	return round_down(bytes, sizeof(u64));
}

struct filler {
	u8 *end;
	unsigned int pieces;
};

/* A page of a large array may never have been touched, so a hole is not the end. */
static void add_pieces(struct filler *filler, const struct copy_plan *plan, struct stack_span span)
{
	while (span.from < span.to && filler->pieces < MOST_PIECES) {
		struct kprof_piece *piece = (void *)filler->end;
		size_t bytes = read_stack(plan, piece + 1, span.from, span.to - span.from);

		if (bytes) {
			*piece = (struct kprof_piece){ span.from, bytes };
			filler->end += sizeof(*piece) + bytes;
			filler->pieces++;
		}
		if (bytes && !plan->stack_end)
			return;
		span.from = round_down(span.from + bytes, PAGE_SIZE) + PAGE_SIZE;
	}
}

u32 copy_fill(struct kprof_copy *copy, const struct copy_plan *plan, u64 ticket,
	      struct pid_namespace *namespace)
{
	struct filler filler = { (u8 *)(copy + 1) };
	struct task_identity identity;
	u32 size;

	rcu_read_lock();
	identify_task(&identity, plan->task, namespace);
	rcu_read_unlock();
	copy->header_size = sizeof(*copy);
	copy->ticket = ticket;
	copy->time_ns = ktime_get_mono_fast_ns();
	copy->start_ns = identity.start_ns;
	copy->exec_id = identity.exec_id;
	copy->pid = identity.pid;
	copy->stack_end = plan->stack_end;
	copy->pc = instruction_pointer(plan->regs);
	arch_copy_registers(copy, plan->regs);
	add_pieces(&filler, plan, plan->used);
	add_pieces(&filler, plan, plan->interrupted);
	size = filler.end - (u8 *)copy;
	copy->size = size;
	return size;
}

static bool has_slept_since(struct task_struct *task, u64 ticket)
{
	bool off = !compat_task_on_cpu(task);

	smp_rmb(); /* pairs with the release in finish_task(), which follows the count of a switch */
	return off && task != current && sleeper_ticket(task) == ticket;
}

/* A thread that ends meanwhile gives its kernel stack up, and put_task_stack() is not exported. */
static bool read_user_regs(struct pt_regs *regs, struct task_struct *task)
{
	return !copy_from_kernel_nofault(regs, task_pt_regs(task), sizeof(*regs));
}

/* Returns the copy's size, or 0. The thread may run at any time, so look at it before and after. */
static u32 copy_task(struct kprof_copy *copy, struct task_struct *task, u64 ticket)
{
	struct mm_struct *mm = has_slept_since(task, ticket) ? get_task_mm(task) : NULL;
	struct copy_plan plan;
	struct pt_regs regs;
	u32 size = 0;

	if (!mm)
		return 0;
	if (read_user_regs(&regs, task) && user_mode(&regs) && arch_can_copy(&regs) &&
	    mmap_read_trylock(mm)) {
		copy_plan(&plan, task, mm, &regs);
		size = copy_fill(copy, &plan, ticket, task_active_pid_ns(current));
		mmap_read_unlock(mm);
	}
	mmput(mm);
	smp_rmb(); /* pairs with the barrier in __schedule(), between its taking a CPU and its writes */
	return has_slept_since(task, ticket) ? size : 0;
}

int copy_sleeper(const struct kprof_sleeper *request)
{
	struct pid *pid = find_get_pid(request->tid);
	struct task_struct *task = get_pid_task(pid, PIDTYPE_PID);
	struct kprof_copy *copy;
	int err = -ENOMEM;

	put_pid(pid);
	if (!task)
		return -ESRCH;
	copy = memory_alloc(KPROF_MAX_COPY_BYTES, 0, NUMA_NO_NODE);
	if (copy) {
		u32 size;

		memset(copy, 0, sizeof(*copy));
		size = copy_task(copy, task, request->ticket);
		err = !size						       ? -ESTALE :
		      copy_to_user(u64_to_user_ptr(request->copy), copy, size) ? -EFAULT :
										 0;
	}
	kvfree(copy);
	put_task_struct(task);
	return err;
}
