// SPDX-License-Identifier: GPL-2.0
/* Moves from process to image to function to instruction, and back. */
#include "cli/browser.h"

#include <limits.h>

#include "base/alloc.h"
#include "base/text.h"
#include "output/screen.h"

#define PAGE_ROWS 10

static void go_to(struct browser *browser, enum top_level level)
{
	const struct top_view *old = &browser->here.view;

	browser->way_back.count = 0;
	browser->filter[0] = '\0';
	browser->here = (struct place){
		.view = { .level = level,
			  .code = &browser->code,
			  .filter = browser->filter,
			  .idle = old->idle },
	};
}

void browser_init(struct browser *browser, enum top_level level, const char *map,
		  const struct debug_search *search)
{
	*browser = (struct browser){ .map = map, .search = *search };
	go_to(browser, level);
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
	const struct rules no_rules = {};
	struct labels labels;
	size_t rows;

	table_free(&browser->table);
	browser->table = (struct table){};
	browser->choices.count = 0;
	labels_init(&labels, profile, &no_rules);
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
static void load_code(struct browser *browser, const struct profile *profile, uint32_t function)
{
	struct error *err = NULL;

	vec_free(&browser->code);
	if (function != NO_INDEX)
		err = disassemble_function(profile, function, browser->map, &browser->search,
					   &browser->code);
	if (err)
		browser_say(browser, xstrdup(err->message));
	error_free(err);
}

static void go_down(struct browser *browser, const struct profile *profile)
{
	struct top_view *view = &browser->here.view;
	const struct top_choice *choice;

	if (browser->here.cursor >= browser->choices.count)
		return;
	choice = &browser->choices.items[browser->here.cursor];
	vec_push(&browser->way_back, browser->here);
	memcpy(view->within, choice->within, sizeof(view->within));
	view->function = choice->function;
	view->level++;
	browser->here.cursor = 0;
	browser->filter[0] = '\0';
	if (view->level == TOP_INSTRUCTIONS)
		load_code(browser, profile, view->function);
}

static void go_back(struct browser *browser)
{
	if (!*browser->filter && browser->way_back.count)
		browser->here = browser->way_back.items[--browser->way_back.count];
	browser->filter[0] = '\0';
}

void browser_leave_function(struct browser *browser)
{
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

bool browser_key(struct browser *browser, const struct profile *profile, int key)
{
	static const char levels[] = {
		[TOP_PROCESSES] = 't',	 [TOP_IMAGES] = 'm', [TOP_FUNCTIONS] = 'f',
		[TOP_INSTRUCTIONS] = -1, [TOP_IRQS] = 'i',   [TOP_AUDIT] = 'a'
	};
	const char *level = key < SCHAR_MAX ? memchr(levels, key, sizeof(levels)) : NULL;
	struct place *here = &browser->here;

	if (key != SCREEN_OTHER)
		browser_say(browser, NULL);
	if (browser->typing)
		type(browser, key);
	else if (level)
		go_to(browser, level - levels);
	else if (key == SCREEN_UP || key == SCREEN_PAGE_UP)
		here->cursor -= MIN(here->cursor, key == SCREEN_UP ? 1U : PAGE_ROWS);
	else if (key == SCREEN_DOWN || key == SCREEN_PAGE_DOWN)
		here->cursor += key == SCREEN_DOWN ? 1 : PAGE_ROWS;
	else if (key == SCREEN_ENTER)
		go_down(browser, profile);
	else if (key == SCREEN_BACK)
		go_back(browser);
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

char *browser_path(const struct browser *browser)
{
	static const char *const levels[] = { "processes",    "images", "functions",
					      "instructions", "IRQs",	"audit" };
	const struct top_view *view = &browser->here.view;
	char *path = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(view->within); i++)
		if (view->within[i])
			append(&path, "%s > ", view->within[i]);
	append(&path, "%s%s", levels[view->level], view->by_name ? ", in order" : "");
	if (*browser->filter)
		append(&path, ", with '%s'", browser->filter);
	return path;
}
