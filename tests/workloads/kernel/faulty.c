// SPDX-License-Identifier: GPL-2.0
/* Misbehaves on request, to show that the harness notices. */
#include <linux/module.h>
#include <linux/slab.h>

static char *fault = "";
module_param(fault, charp, 0);

/* Several, since a stale copy of a pointer can make one seem to be in use. */
static void leak(void)
{
	int i;

	for (i = 0; i < 16; i++) {
		void *block = kzalloc(100, GFP_KERNEL);

		OPTIMIZER_HIDE_VAR(block);
	}
}

static void use_after_free(void)
{
	int *number = kzalloc(sizeof(*number), GFP_KERNEL), *copy = number;

	OPTIMIZER_HIDE_VAR(copy);
	kfree(number);
	if (copy)
		pr_info("read %d\n", READ_ONCE(*copy));
}

static int __init faulty_init(void)
{
	if (!strcmp(fault, "leak"))
		leak();
	if (!strcmp(fault, "use-after-free"))
		use_after_free();
	if (!strcmp(fault, "message"))
		pr_warn("planted message\n");
	WARN(!strcmp(fault, "warning"), "planted warning\n");
	return 0;
}

module_init(faulty_init);
MODULE_DESCRIPTION("kprof test fault");
MODULE_LICENSE("GPL");
