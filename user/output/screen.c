// SPDX-License-Identifier: GPL-2.0
/* Draws a page: the title, a bar for each CPU, the table, and a line of status. */
#include "output/screen.h"

#include "base/alloc.h"
#include "base/text.h"

/* By context; idle is left blank. */
static const char bar_letters[] = "uksh ";

char *bar_text(const struct timeline_cell *bar, size_t width)
{
	char *letters = xcalloc(width + 1, 1), *text;
	uint64_t total = 0, so_far = 0;
	size_t filled = 0;

	for (int i = 0; i < KPROF_NR_CONTEXTS; i++)
		total += bar->counts[i];
	memset(letters, ' ', width);
	for (int i = 0; total && i < KPROF_NR_CONTEXTS; i++) {
		so_far += bar->counts[i];
		while (filled < (so_far * width + total / 2) / total)
			letters[filled++] = bar_letters[i];
	}
	text = xasprintf("CPU%-3u [%s] %3.0f%%", bar->cpu, letters,
			 percent(total - bar->counts[KPROF_CONTEXT_IDLE], total));
	free(letters);
	return text;
}

#ifdef HAVE_NCURSES
#include <curses.h>
#include <locale.h>
#include <term.h>
#include <unistd.h>

/* What a bar takes beside its letters, with the gap to the next. */
#define BAR_FRAME 15
#define NARROWEST_BAR 5

static SCREEN *terminal;

bool screen_open(void)
{
	static const short colours[] = { COLOR_GREEN, COLOR_RED, COLOR_MAGENTA, COLOR_YELLOW };
	int status;

	if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO) ||
	    setupterm(NULL, STDOUT_FILENO, &status) != OK)
		return false;
	status = cursor_address != NULL;
	del_curterm(cur_term);
	setlocale(LC_CTYPE, "");
	terminal = status ? newterm(NULL, stdout, stdin) : NULL;
	if (!terminal)
		return false;
	cbreak();
	noecho();
	nodelay(stdscr, true);
	keypad(stdscr, true);
	set_escdelay(25);
	curs_set(0);
	if (has_colors() && start_color() == OK && use_default_colors() == OK)
		for (size_t i = 0; i < ARRAY_SIZE(colours); i++)
			init_pair(i + 1, colours[i], -1);
	return true;
}

void screen_close(void)
{
	endwin();
	delscreen(terminal);
}

int screen_key(void)
{
	int key = getch();

	switch (key) {
	case ERR:
		return SCREEN_NO_KEY;
	case KEY_UP:
		return SCREEN_UP;
	case KEY_DOWN:
		return SCREEN_DOWN;
	case KEY_PPAGE:
		return SCREEN_PAGE_UP;
	case KEY_NPAGE:
		return SCREEN_PAGE_DOWN;
	case '\n':
	case '\r':
	case KEY_ENTER:
	case KEY_RIGHT:
		return SCREEN_ENTER;
	case '\b':
	case '\033':
	case '\177':
	case KEY_BACKSPACE:
	case KEY_LEFT:
		return SCREEN_BACK;
	}
	return key < SCREEN_UP ? key : SCREEN_OTHER;
}

/* A line that is too long wraps, so clear what follows it. Lines are drawn from the top. */
static void draw_line(int y, const char *text, attr_t attributes)
{
	char *safe = safe_text(text);

	mvaddstr(y, 0, safe);
	if (getcury(stdscr) == y || move(y + 1, 0) == OK)
		clrtobot();
	mvchgat(y, 0, -1, attributes, 0, NULL);
	free(safe);
}

static void draw_bar(int y, int x, const struct timeline_cell *bar, int width)
{
	char *text = bar_text(bar, width);

	move(y, x);
	for (const char *c = text; *c && x++ < COLS; c++) {
		const char *letter = *c == ' ' ? NULL : strchr(bar_letters, *c);

		addch(*c | COLOR_PAIR(letter ? letter - bar_letters + 1 : 0));
	}
	free(text);
}

/* In as many columns as keep them to a third of the screen. Returns the lines used. */
static int draw_bars(int top, const struct page *page)
{
	int most_lines = MAX(LINES / 3, 1), count = page->nr_bars;
	int across = MIN(MAX(DIV_ROUND_UP(count, most_lines), 1),
			 MAX(COLS / (BAR_FRAME + NARROWEST_BAR), 1));
	int down = MIN(DIV_ROUND_UP(count, across), most_lines);

	for (int i = 0; i < MIN(count, across * down); i++)
		draw_bar(top + i % down, i / down * (COLS / across), &page->bars[i],
			 MAX(COLS / across - BAR_FRAME, NARROWEST_BAR));
	return down;
}

/* The heading stays, and the rows scroll a page at a time to keep the cursor in sight. */
static void draw_table(int top, const struct page *page)
{
	size_t room = MAX(LINES - top - 2, 1), first = page->cursor / room * room, size, row = 0;
	char *text = NULL, *rest, *line;
	FILE *out = open_memstream(&text, &size);

	if (!out)
		out_of_memory();
	table_print_text(out, page->table, COLS);
	fclose(out);
	rest = text;
	draw_line(top, strsep(&rest, "\n"), A_BOLD);
	for (; (line = strsep(&rest, "\n")) && rest && row < first + room; row++)
		if (row >= first)
			draw_line(top + 1 + row - first, line,
				  row == page->cursor ? A_REVERSE : A_NORMAL);
	free(text);
}

void screen_draw(const struct page *page)
{
	erase();
	draw_line(0, page->title, A_BOLD);
	draw_table(1 + draw_bars(1, page), page);
	draw_line(LINES - 1, page->status, A_REVERSE);
	refresh();
}

#else

bool screen_open(void)
{
	return false;
}

void screen_close(void)
{
}

void screen_draw(const struct page *page UNUSED)
{
}

int screen_key(void)
{
	return SCREEN_NO_KEY;
}

#endif
