// SPDX-License-Identifier: GPL-2.0
/* Kernel stacks by frame pointers. The exported walker does not pass through the tick's own interrupt. */
#include <linux/sched/task_stack.h>
#include <linux/uaccess.h>

#include "arch/generic/stacktrace.h"

/* It lies just below the frame pointer. A leaf saves only the outer pointer, in the upper word. */
struct record {
	unsigned long outer, return_address;
};

/* Entry code has the program's sp in s0 for a while. So a frame must be on the task's stack, or on the interrupted one. */
static bool read_record(struct record *record, unsigned long frame, unsigned long sp)
{
	unsigned long at = frame - sizeof(*record);

	return IS_ALIGNED(at, sizeof(long)) &&
	       (at - (unsigned long)task_stack_page(current) < THREAD_SIZE ||
		at - sp < THREAD_SIZE - sp % THREAD_SIZE) &&
	       !copy_from_kernel_nofault(record, (void *)at, sizeof(*record));
}

/* A jal or a jalr that sets ra, or a c.jalr. */
static bool follows_call(unsigned long address)
{
	u16 code[2];

	return !copy_from_kernel_nofault(code, (void *)(address - sizeof(code)), sizeof(code)) &&
	       ((code[0] & 0xff7) == 0x0e7 || (code[1] & 0xf07f) == 0x9002);
}

/* Returns the first frame that has a whole record, or 0. */
static unsigned long add_linked_caller(struct frames *frames, const struct pt_regs *regs)
{
	struct record record;

	if (!read_record(&record, regs->s0, regs->sp))
		return 0;
	if (record.return_address - regs->s0 < THREAD_SIZE)
		return frames_add(frames, regs->ra - 1) ? record.return_address : 0;
	if (record.return_address == regs->ra || !follows_call(regs->ra) ||
	    in_same_function(frames, regs->epc, regs->ra))
		return regs->s0;
	return frames_add(frames, regs->ra - 1) ? regs->s0 : 0;
}

bool frames_unwind(struct frames *frames, struct pt_regs *regs)
{
	unsigned long frame =
		IS_ENABLED(CONFIG_FRAME_POINTER) ? add_linked_caller(frames, regs) : 0;
	struct record record;
	struct pt_regs outer;

	while (frame && read_record(&record, frame, regs->sp) &&
	       frames_add(frames, record.return_address - 1)) {
		if (frame == (unsigned long)task_pt_regs(current))
			return true;

		/* An exception's handler has its frame just below the registers, and their sp as the outer one. */
		if (record.outer != frame + ALIGN(sizeof(outer), STACK_ALIGN) ||
		    copy_from_kernel_nofault(&outer, (void *)frame, sizeof(outer)) ||
		    outer.sp != record.outer)
			frame = record.outer;
		else
			frame = frames_add(frames, outer.epc) ? add_linked_caller(frames, &outer) :
								0;
	}
	return false;
}
