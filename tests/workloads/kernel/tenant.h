/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The body of two modules that differ only in their names, so that each loads
 * where the other was. A tenant works in its init text, and then in its core text.
 */
#include "workload.h"

static u64 spent[2];

static unsigned int init_ms;
module_param(init_ms, uint, 0);

static bool fail_init;
module_param(fail_init, bool, 0);

static workload_function void TENANT_WORK(unsigned long loops)
{
	burn(loops);
}

static void run(u64 end)
{
	while (ktime_get_ns() < end) {
		TIMED(spent[1], TENANT_WORK(200000));
		cond_resched();
	}
}

static int __init TENANT_INIT(void)
{
	while (spent[0] < (u64)init_ms * NSEC_PER_MSEC)
		TIMED(spent[0], burn(200000));
	return fail_init ? -ENODEV : 0;
}

static void __exit tenant_exit(void)
{
}

/* One level more, so that the name is expanded before module_init() quotes it. */
#define tenant_init(function) module_init(function)
tenant_init(TENANT_INIT);
module_exit(tenant_exit);
WORKLOAD(run, spent);
