// SPDX-License-Identifier: GPL-2.0
/* Misbehaves on request, to show that the harness notices. */
#include <linux/module.h>

static char *fault = "";
module_param(fault, charp, 0);

static int __init faulty_init(void)
{
	WARN(!strcmp(fault, "warning"), "planted warning\n");
	return 0;
}

module_init(faulty_init);
MODULE_DESCRIPTION("kprof test fault");
MODULE_LICENSE("GPL");
