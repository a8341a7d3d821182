/* SPDX-License-Identifier: GPL-2.0 */
/* Attaching to the kernel's tracepoints, whose symbols are not exported. Process context. */
#ifndef KPROF_COLLECT_PROBES_H
#define KPROF_COLLECT_PROBES_H

#include <linux/tracepoint.h>

struct probe {
	const char *name;
	void *function;
	struct tracepoint *tracepoint; /* while attached */
};

/* A probe is registered as a void pointer, so have the compiler check its type here. */
#define PROBE(event, probe)                                                             \
	{                                                                               \
#event, __builtin_choose_expr(1, (void *)(probe),                       \
					      check_trace_callback_type_##event(probe)) \
	}

#ifdef CONFIG_TRACEPOINTS
/* All, in order, or none. Not under the CPU hotplug lock. */
int probes_attach(struct probe *probes, unsigned int count);

/* The same, but if there are none or the kernel lacks one, it only adds that flag to the others. */
int probes_offer(struct probe *probes, unsigned int count, u32 *flags, u32 flag);

/* Those that are attached, in reverse order. No probe runs after it returns. */
void probes_detach(struct probe *probes, unsigned int count);
#else
static inline int probes_attach(struct probe *probes, unsigned int count)
{
	return 0;
}

static inline void probes_detach(struct probe *probes, unsigned int count)
{
}
#endif

#endif
