// SPDX-License-Identifier: GPL-2.0
/* Moves from process to image to function to instruction, and back. */
#include "cli/browser.h"

#include "base/alloc.h"
#include "base/text.h"
#include "output/screen.h"
#include "capture/kcore.h"

#define PAGE_ROWS 10

static const struct destination {
	char letter;
	enum top_level level;
	enum key key;
	const char *title;
	uint32_t needs; /* KPROF_RUN_* */
} destinations[] = {
	{ 't', TOP_GROUPS, KEY_PROCESS, "processes", 0 },
	{ 'o', TOP_GROUPS, KEY_OWNER, "owners", KPROF_RUN_WORK },
	{ 'd', TOP_GROUPS, KEY_WORK, "deferred work", KPROF_RUN_WORK },
	{ 'c', TOP_GROUPS, KEY_CGROUP, "cgroups", 0 },
	{ 'm', TOP_IMAGES, KEY_PROCESS, "images", 0 },
	{ 'f', TOP_FUNCTIONS, KEY_PROCESS, "functions", 0 },
	{ 'i', TOP_IRQS, KEY_PROCESS, "IRQs", 0 },
	{ 'k', TOP_WORK, KEY_PROCESS, "timed work", KPROF_RUN_WORK },
	{ 'l', TOP_LOCKS, KEY_PROCESS, "locks", KPROF_RUN_LOCKS },
	{ 'a', TOP_AUDIT, KEY_PROCESS, "audit", 0 },
};

static void go_to(struct browser *browser, enum top_level level, enum key key)
{
	const struct top_view *old = &browser->here.view;

	browser->way_back.count = 0;
	browser->filter[0] = '\0';
	browser->here = (struct place){
		.view = { .level = level,
			  .key = key,
			  .code = &browser->code,
			  .filter = browser->filter,
			  .idle = old->idle },
	};
}

void browser_init(struct browser *browser, enum top_level level, enum key key,
		  const struct rules *rules, const char *map, const struct debug_search *search)
{
	*browser = (struct browser){ .rules = rules, .map = map, .search = *search };
	go_to(browser, level, key);
}

void browser_free(struct browser *browser)
{
	vec_free(&browser->way_back);
	vec_free(&browser->code);
	vec_free(&browser->choices);
	intern_free(&browser->strings);
	table_free(&browser->table);
	free(browser->message);
}

void browser_say(struct browser *browser, char *message)
{
	free(browser->message);
	browser->message = message;
}

void browser_update(struct browser *browser, const struct profile *profile)
{
	struct labels labels;
	size_t rows;

	table_free(&browser->table);
	browser->table = (struct table){};
	browser->choices.count = 0;
	labels_init(&labels, profile, browser->rules);
	view_top(&browser->table, &browser->choices, &labels, &browser->here.view);
	vec_for_each(choice, &browser->choices)
		for (size_t i = 0; i < ARRAY_SIZE(choice->within); i++)
			if (choice->within[i])
				choice->within[i] =
					intern_string(&browser->strings, choice->within[i]);
	labels_free(&labels);
	rows = table_rows(&browser->table);
	browser->here.cursor = MIN(browser->here.cursor, rows ? rows - 1 : 0);
}

/* Without its code, a function still shows its sampled addresses. */
static void load_code(struct browser *browser, struct profile *profile, uint32_t function)
{
	struct error *err = NULL;

	vec_free(&browser->code);
	if (function != NO_INDEX)
		err = disassemble_running(profile, function, browser->map, &browser->search,
					  &browser->code);
	if (err)
		browser_say(browser, xstrdup(err->message));
	error_free(err);
}

static void step_to(struct browser *browser, enum top_level level)
{
	vec_push(&browser->way_back, browser->here);
	browser->here.view.level = level;
	browser->here.cursor = 0;
	browser->filter[0] = '\0';
}

/* False if there is no row to choose. */
static bool step_into_row(struct browser *browser, enum top_level level)
{
	struct top_view *view = &browser->here.view;
	const struct top_choice *choice;

	if (browser->here.cursor >= browser->choices.count)
		return false;
	choice = &browser->choices.items[browser->here.cursor];
	step_to(browser, level);
	memcpy(view->within, choice->within, sizeof(view->within));
	view->function = choice->function;
	return true;
}

static void go_down(struct browser *browser, struct profile *profile)
{
	struct top_view *view = &browser->here.view;

	if (step_into_row(browser, view->level + 1) && view->level == TOP_INSTRUCTIONS)
		load_code(browser, profile, view->function);
}

static void go_to_callers(struct browser *browser, const struct profile *profile)
{
	enum top_level level = browser->here.view.level;

	if (!profile_all_have(profile, RUN_KERNEL_STACKS))
		browser_say(browser, xstrdup("there are no callers here; use kprof top -g"));
	else if (level == TOP_INSTRUCTIONS)
		step_to(browser, TOP_CALLERS);
	else if (level > TOP_FUNCTIONS || !step_into_row(browser, TOP_CALLERS))
		browser_say(browser, xstrdup("choose a function first; f lists them"));
}

static void go_back(struct browser *browser)
{
	if (!*browser->filter && browser->way_back.count)
		browser->here = browser->way_back.items[--browser->way_back.count];
	browser->filter[0] = '\0';
}

void browser_leave_function(struct browser *browser)
{
	for (size_t i = browser->way_back.count; i--;)
		if (browser->way_back.items[i].view.level == TOP_INSTRUCTIONS) {
			browser->here = browser->way_back.items[i];
			browser->way_back.count = i;
		}
	while (browser->here.view.level == TOP_INSTRUCTIONS)
		go_back(browser);
}

static void type(struct browser *browser, int key)
{
	size_t length = strlen(browser->filter);

	if (key == SCREEN_ENTER || (key == SCREEN_BACK && !length)) {
		browser->typing = false;
	} else if (key == SCREEN_BACK) {
		browser->filter[length - 1] = '\0';
	} else if (key >= ' ' && key < SCREEN_UP && length + 1 < sizeof(browser->filter)) {
		browser->filter[length] = key;
		browser->filter[length + 1] = '\0';
	}
}

static void visit(struct browser *browser, const struct profile *profile,
		  const struct destination *to)
{
	go_to(browser, to->level, to->key);
	if (to->needs && !profile_all_have(profile, to->needs))
		browser_say(
			browser,
			xstrdup(to->needs == KPROF_RUN_LOCKS ?
					"waits for locks are not timed here; use kprof top --locks" :
					"deferred work has no name or owner here; use kprof top --work"));
}

static const struct destination *destination_of(int key)
{
	for (size_t i = 0; i < ARRAY_SIZE(destinations); i++)
		if (destinations[i].letter == key)
			return &destinations[i];
	return NULL;
}

bool browser_key(struct browser *browser, struct profile *profile, int key)
{
	struct place *here = &browser->here;

	if (key != SCREEN_OTHER)
		browser_say(browser, NULL);
	if (browser->typing)
		type(browser, key);
	else if (destination_of(key))
		visit(browser, profile, destination_of(key));
	else if (key == SCREEN_UP || key == SCREEN_PAGE_UP)
		here->cursor -= MIN(here->cursor, key == SCREEN_UP ? 1U : PAGE_ROWS);
	else if (key == SCREEN_DOWN || key == SCREEN_PAGE_DOWN)
		here->cursor += key == SCREEN_DOWN ? 1 : PAGE_ROWS;
	else if (key == SCREEN_ENTER)
		go_down(browser, profile);
	else if (key == SCREEN_BACK || (key == '?' && here->view.level == TOP_HELP))
		go_back(browser);
	else if (key == '?')
		step_to(browser, TOP_HELP);
	else if (key == 'g')
		go_to_callers(browser, profile);
	else if (key == 's')
		here->view.by_name ^= true;
	else if (key == 'z')
		here->view.idle ^= true;
	else if (key == '/')
		browser->typing = true;
	else
		return false;
	return true;
}

static const char *title_of(const struct top_view *view)
{
	for (size_t i = 0; i < ARRAY_SIZE(destinations); i++)
		if (destinations[i].level == view->level &&
		    (view->level != TOP_GROUPS || destinations[i].key == view->key))
			return destinations[i].title;
	if (view->level == TOP_HELP || view->level == TOP_CALLERS)
		return view->level == TOP_HELP ? "help" : "callers";
	return view->level == TOP_GROUPS ? key_name(view->key) : "instructions";
}

char *browser_path(const struct browser *browser)
{
	const struct top_view *view = &browser->here.view;
	char *path = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(view->within); i++)
		if (view->within[i])
			append(&path, "%s > ", view->within[i]);
	append(&path, "%s%s", title_of(view), view->by_name ? ", in order" : "");
	if (*browser->filter)
		append(&path, ", with '%s'", browser->filter);
	return path;
}
