/* SPDX-License-Identifier: GPL-2.0 */
/* Where the user of kprof top is looking, and how keys change that. */
#ifndef KPROF_CLI_BROWSER_H
#define KPROF_CLI_BROWSER_H

#include "output/view_top.h"

struct place {
	struct top_view view;
	size_t cursor;
};

struct browser {
	struct place here;
	VEC(struct place) way_back;
	struct intern strings;
	instruction_list code;
	char filter[64];
	bool typing; /* the filter */
	char *message; /* shown until the next key, or NULL */
	const struct rules *rules;
	const char *map;
	struct debug_search search;

	/* What is on the screen. */
	struct table table;
	top_choices choices;
};

void browser_init(struct browser *browser, enum top_level level, enum key key,
		  const struct rules *rules, const char *map, const struct debug_search *search);
void browser_free(struct browser *browser);

/* Rebuilds the table. */
void browser_update(struct browser *browser, const struct profile *profile);

/* False if the key is not one of the browser's. If it is, the table is due for an update. */
bool browser_key(struct browser *browser, struct profile *profile, int key);

/* For a new profile, in which the chosen function has another index. */
void browser_leave_function(struct browser *browser);

/* Takes the message over. */
void browser_say(struct browser *browser, char *message);

/* Such as "libc.so.6 > memcpy". The caller frees it. */
char *browser_path(const struct browser *browser);

#endif
