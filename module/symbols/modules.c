// SPDX-License-Identifier: GPL-2.0
/*
 * Tracks which module holds which text, and names addresses from the module's own
 * symbol table. The kernel's lookup ignores symbol sizes, and so would give a
 * stripped static function the name of the function before it.
 */
#include <linux/kobject.h>
#include <linux/slab.h>

#include "compat.h"
#include "lock.h"
#include "symbols/modules.h"

static LIST_HEAD(texts);
static u64 last_id;

static int add_text(struct module *mod, bool init, gfp_t gfp)
{
	struct module_text *text;

	list_for_each_entry(text, &texts, node)
		if (text->mod == mod && text->init == init)
			return 0;

	text = kmalloc(sizeof(*text), gfp);
	if (!text)
		return -ENOMEM;
	text->mod = mod;
	text->id = ++last_id;
	text->init = init;
	compat_module_text(mod, init, &text->start, &text->size);
	list_add(&text->node, &texts);
	return 0;
}

static void remove_text(const struct module *mod, bool only_init)
{
	struct module_text *text, *next;

	list_for_each_entry_safe(text, next, &texts, node) {
		if (text->mod == mod && (text->init || !only_init)) {
			list_del(&text->node);
			kfree(text);
		}
	}
}

static int add_module(struct module *mod, enum module_state state, gfp_t gfp)
{
	int err = 0;

	if (state == MODULE_STATE_COMING)
		err = add_text(mod, true, gfp);
	if (!err && (state == MODULE_STATE_COMING || state == MODULE_STATE_LIVE))
		err = add_text(mod, false, gfp);
	return err;
}

/*
 * For a module that is in sysfs, the state changes before the notifier runs, and that waits for
 * our lock. So whatever a state seen here implies, the notification that ends it is still to come.
 */
int modules_scan(void)
{
	struct kset *kset = THIS_MODULE->mkobj.kobj.kset;
	struct module_kobject *entry;
	int err = 0;

	assert_locked();

	/* Without sysfs, earlier modules cannot be reached, and their samples stay unnamed. */
	if (!kset)
		return add_module(THIS_MODULE, THIS_MODULE->state, GFP_KERNEL);

	spin_lock(&kset->list_lock);
	list_for_each_entry(entry, &kset->list, kobj.entry)
		if (entry->mod && !err)
			err = add_module(entry->mod, READ_ONCE(entry->mod->state), GFP_ATOMIC);
	spin_unlock(&kset->list_lock);
	return err;
}

void modules_exit(void)
{
	while (!list_empty(&texts))
		remove_text(list_first_entry(&texts, struct module_text, node)->mod, false);
}

void modules_update(struct module *mod, enum module_state state)
{
	assert_locked();
	if (state != MODULE_STATE_COMING)
		remove_text(mod, state == MODULE_STATE_LIVE);

	/*
	 * At LIVE too: one that was loading during the scan was not yet in sysfs. Go by the
	 * notification: a module that another notifier refuses is still COMING when it goes.
	 */
	if (add_module(mod, state, GFP_KERNEL))
		pr_notice("out of memory: samples in %s will have no names\n", mod->name);
}

const struct module_text *modules_find(unsigned long address)
{
	const struct module_text *text;

	assert_locked();
	list_for_each_entry(text, &texts, node)
		if (address - text->start < text->size)
			return text;
	return NULL;
}

const struct module_text *modules_find_data(unsigned long address)
{
	const struct module_text *text;

	assert_locked();
	list_for_each_entry(text, &texts, node)
		if (within_module_core(address, text->mod))
			return text;
	return NULL;
}

bool modules_is_loaded(u64 id)
{
	const struct module_text *text;

	list_for_each_entry(text, &texts, node)
		if (text->id == id)
			return true;
	return false;
}

#ifdef CONFIG_KALLSYMS
/* Among aliases: global, then weak, then local; last the names that module_init() makes up. */
static int alias_rank(const Elf_Sym *sym, const char *name)
{
	if (!strcmp(name, "init_module") || !strcmp(name, "cleanup_module"))
		return 1;
	if (ELF_ST_BIND(sym->st_info) == STB_LOCAL)
		return 2;
	return ELF_ST_BIND(sym->st_info) == STB_WEAK ? 3 : 4;
}

bool modules_find_function(const struct module_text *text, unsigned long address,
			   struct function_name *function)
{
	const struct mod_kallsyms *table;
	unsigned int i;
	int best = 0;

	/* The loader swaps this table for a smaller one, and frees it after a grace period. */
	rcu_read_lock();
	table = rcu_dereference(text->mod->kallsyms);
	for (i = 1; i < table->num_symtab; i++) {
		const Elf_Sym *sym = &table->symtab[i];
		const char *name = table->strtab + sym->st_name;
		unsigned long start = kallsyms_symbol_value(sym);
		int rank;

		if (address - start >= sym->st_size || sym->st_shndx == SHN_UNDEF || !*name)
			continue;
		rank = alias_rank(sym, name);
		if (rank < best || (rank == best && strcmp(name, function->name) >= 0))
			continue;
		best = rank;
		function->start = start;
		function->size = sym->st_size;
		strscpy(function->name, name, sizeof(function->name));
	}
	rcu_read_unlock();
	return best;
}
#else
bool modules_find_function(const struct module_text *text, unsigned long address,
			   struct function_name *function)
{
	return false;
}
#endif
