/* SPDX-License-Identifier: GPL-2.0 */
/* The full-screen display of kprof top. It is the only user of ncurses. */
#ifndef KPROF_OUTPUT_SCREEN_H
#define KPROF_OUTPUT_SCREEN_H

#include "output/table.h"
#include "profile/profile.h"

/* Beside characters, which stand for themselves. */
enum screen_key {
	SCREEN_NO_KEY = -1,
	SCREEN_UP = 256,
	SCREEN_DOWN,
	SCREEN_PAGE_UP,
	SCREEN_PAGE_DOWN,
	SCREEN_ENTER,
	SCREEN_BACK,
	SCREEN_OTHER, /* or a new size */
};

struct page {
	const char *title, *status; /* any bytes */
	const struct timeline_cell *bars; /* one for each CPU */
	size_t nr_bars;
	const struct table *table;
	size_t cursor;
};

/* False if there is no terminal that can move its cursor, or this build has no ncurses. */
bool screen_open(void);
void screen_close(void);
void screen_draw(const struct page *page);

/* Does not wait. */
int screen_key(void);

/* A CPU's bar as text, with a letter for each context. The caller frees it. */
char *bar_text(const struct timeline_cell *bar, size_t width);

#endif
