/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The text of the loaded modules. The module notifier takes kprof_lock too,
 * so no module listed here can be freed under a caller.
 */
#ifndef KPROF_SYMBOLS_MODULES_H
#define KPROF_SYMBOLS_MODULES_H

#include <linux/module.h>

#include "symbols/kernel.h"

struct module_text {
	struct list_head node;
	struct module *mod;
	u64 id; /* never reused */
	unsigned long start;
	unsigned long size;
	bool init;
};

/* Lists the modules that were loaded before the notifier was registered. */
int modules_scan(void);
void modules_exit(void);

/* Follows a notification. Flush first: samples are named by this list as it stands. */
void modules_update(struct module *mod, enum module_state state);

const struct module_text *modules_find(unsigned long address);
bool modules_is_loaded(u64 id);

/* Some text of the module that has a variable at that address, or NULL. */
const struct module_text *modules_find_data(unsigned long address);

/* False if no symbol's size covers the address, as in a stripped module. */
bool modules_find_function(const struct module_text *text, unsigned long address,
			   struct function_name *function);

#endif
