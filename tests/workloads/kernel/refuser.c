// SPDX-License-Identifier: GPL-2.0
/* Refuses one module, from a notifier that runs after all the others. */
#include <linux/module.h>

static char *name = "";
module_param(name, charp, 0);

static int module_changed(struct notifier_block *block, unsigned long state, void *data)
{
	const struct module *mod = data;

	return notifier_from_errno(
		state == MODULE_STATE_COMING && !strcmp(mod->name, name) ? -EPERM : 0);
}

static struct notifier_block notifier = { .notifier_call = module_changed, .priority = INT_MIN };

static int __init refuser_init(void)
{
	return register_module_notifier(&notifier);
}

static void __exit refuser_exit(void)
{
	unregister_module_notifier(&notifier);
}

module_init(refuser_init);
module_exit(refuser_exit);
MODULE_DESCRIPTION("kprof test fault");
MODULE_LICENSE("GPL");
