// SPDX-License-Identifier: GPL-2.0
/* Names the kernel's own functions through sprint_symbol(), and lists the anchors. */
#include <linux/device.h>
#include <linux/delay.h>
#include <linux/file.h>
#include <linux/fs.h>
#include <linux/hrtimer.h>
#include <linux/interrupt.h>
#include <linux/kernel.h>
#include <linux/sched.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "symbols/kernel.h"

/* clang-format off */
#define ANCHOR(function) { #function, (void *)function }
/* clang-format on */

/* Real functions in every configuration, from kernel/ through lib/ to the scheduler's section. */
static const struct {
	const char *name;
	void *function;
} anchors[] = {
	ANCHOR(panic),	   ANCHOR(wake_up_process), ANCHOR(free_irq),  ANCHOR(hrtimer_cancel),
	ANCHOR(kfree),	   ANCHOR(vfree),	    ANCHOR(fput),      ANCHOR(iput),
	ANCHOR(kstrtoull), ANCHOR(put_device),	    ANCHOR(vsnprintf), ANCHOR(schedule),
};

unsigned long names_lowest_anchor = ULONG_MAX, names_highest_anchor;

const char *names_anchor(unsigned int index, unsigned long *address)
{
	if (index >= ARRAY_SIZE(anchors))
		return NULL;
	*address = function_address(anchors[index].function);
	return anchors[index].name;
}

void names_init(void)
{
	unsigned long address;
	unsigned int i;

	for (i = 0; names_anchor(i, &address); i++) {
		names_lowest_anchor = min(names_lowest_anchor, address);
		names_highest_anchor = max(names_highest_anchor, address);
	}
}

/*
 * BPF programs come and go with no notifier, so the one here now may not be the one
 * that was sampled. The kernel's own functions with such names lie between the anchors.
 */
static bool is_generated(const char *name, unsigned long address)
{
	return !names_between_anchors(address) &&
	       (str_has_prefix(name, "bpf_prog_") || str_has_prefix(name, "bpf_trampoline_") ||
		str_has_prefix(name, "bpf_dispatcher_") || str_has_prefix(name, "bpf__"));
}

bool names_find(unsigned long address, struct function_name *function)
{
	unsigned long offset;
	char *suffix;

	/* It prints "name+0xoffset/0xsize", and then " [module]" for what is not the kernel's. */
	function->name[0] = '\0';
	sprint_symbol(function->name, address);
	suffix = strrchr(function->name, '+');
	if (!suffix || strchr(suffix, '[') ||
	    sscanf(suffix, "+%lx/%lx", &offset, &function->size) != 2)
		return false;
	*suffix = '\0';
	function->start = address - offset;

	return !is_generated(function->name, address);
}
