// SPDX-License-Identifier: GPL-2.0
/* The exported walker starts at its caller, so drop all that comes before the interrupted address. */
#include <asm/irq_regs.h>
#include <linux/kallsyms.h>

#include "arch/generic/stacktrace.h"

/* About as many as the tick's own, which are dropped. */
#define SPARE_FRAMES 24

#define LONGEST_FUNCTION SZ_64K

bool stacktrace_unwind(struct frames *frames, struct pt_regs *regs)
{
	/* Saved in the array's second half, which the first never catches up with. */
	unsigned long *saved = (unsigned long *)(frames->addresses + KPROF_MAX_DEPTH);
	unsigned int room =
		min_t(unsigned int, frames->most + (regs ? SPARE_FRAMES : 0), KPROF_MAX_DEPTH);
	unsigned int count = compat_stack_trace_save(saved, room), i = 0;

	if (regs) {
		while (i < count && saved[i] != instruction_pointer(regs))
			i++;
		if (i++ == count)
			return false;
	}
	for (; i < count && frames->depth < frames->most; i++)
		frames->addresses[frames->depth++] = saved[i] - 1;
	return count && i == count && count < room;
}

bool in_same_function(struct frames *frames, unsigned long pc, unsigned long link)
{
	char *name = (char *)(frames->addresses + KPROF_MAX_DEPTH);
	unsigned long offset, size;
	const char *place;

	BUILD_BUG_ON(KSYM_SYMBOL_LEN > KPROF_MAX_DEPTH * sizeof(u64));
	if (abs((long)(link - pc)) > LONGEST_FUNCTION)
		return false;
	sprint_symbol(name, pc);
	place = IS_ENABLED(CONFIG_KALLSYMS) ? strchr(name, '+') : NULL;
	return !place || sscanf(place, "+0x%lx/0x%lx", &offset, &size) != 2 ||
	       link - 1 - (pc - offset) < size;
}

unsigned long arch_quick_caller(struct pt_regs *regs)
{
	return 0;
}

struct pt_regs *arch_irq_regs(void)
{
	return get_irq_regs();
}
