// SPDX-License-Identifier: GPL-2.0
/* Finds tracepoints by name, and attaches sets of probes to them. */
#include <linux/string.h>

#include "collect/probes.h"
#include "lock.h"

static void match(struct tracepoint *tracepoint, void *data)
{
	struct probe *probe = data;

	if (!strcmp(tracepoint->name, probe->name))
		probe->tracepoint = tracepoint;
}

int probes_attach(struct probe *probes, unsigned int count)
{
	struct probe *probe;
	int err = -ENOENT;

	assert_locked();
	for (probe = probes; probe < probes + count; probe++) {
		for_each_kernel_tracepoint(match, probe);
		if (probe->tracepoint)
			err = tracepoint_probe_register(probe->tracepoint, probe->function, NULL);
		if (!probe->tracepoint || err) {
			probe->tracepoint = NULL;
			probes_detach(probes, count);
			return err ?: -ENOENT;
		}
	}
	return 0;
}

int probes_offer(struct probe *probes, unsigned int count, u32 *flags, u32 flag)
{
	int err = count ? probes_attach(probes, count) : -ENOENT;

	if (err != -ENOENT)
		return err;
	*flags |= flag;
	return 0;
}

void probes_detach(struct probe *probes, unsigned int count)
{
	bool any = false;

	while (count--) {
		struct probe *probe = &probes[count];

		if (!probe->tracepoint)
			continue;
		tracepoint_probe_unregister(probe->tracepoint, probe->function, NULL);
		probe->tracepoint = NULL;
		any = true;
	}
	if (any)
		tracepoint_synchronize_unregister();
}
