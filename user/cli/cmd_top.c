// SPDX-License-Identifier: GPL-2.0
/* kprof top: a recording that is shown as it goes. */
#include <poll.h>
#include <signal.h>
#include <unistd.h>

#include "analysis/audit.h"
#include "base/alloc.h"
#include "base/text.h"
#include "cli/browser.h"
#include "cli/load.h"
#include "cli/recording.h"
#include "cli/subcommands.h"
#include "output/screen.h"
#include "profile/merge.h"
#include "format/saved.h"
#include "profile/stretch.h"

#define KEYS "? help  Enter in  Bksp out  T total  / find  z idle  p pause  w save  q quit"
#define PLAIN_BAR_WIDTH 40
#define PLAIN_ROWS 20

struct top {
	const struct options *options;
	struct recorder recorder;
	struct browser browser;
	struct profile total,
		recent; /* copies, so that a pause holds still while sampling goes on */
	VEC(struct timeline_cell) bars, totals; /* by CPU: the last interval, and since the reset */
	uint64_t limit;
	bool plain, paused, shows_total;
};

static volatile sig_atomic_t over;

static void end(int signal UNUSED)
{
	over = true;
}

static void update_bars(struct top *top, const struct run *run)
{
	top->bars.count = 0;
	vec_for_each(cpu, &run->cpus)
		vec_push(&top->bars, (struct timeline_cell){ .cpu = cpu->cpu });
	vec_for_each(cell, &run->timeline) {
		const struct cpu_audit *cpu = run_find_cpu(run, cell->cpu);

		for (int i = 0; cpu && i < KPROF_NR_CONTEXTS; i++)
			top->bars.items[cpu - run->cpus.items].counts[i] += cell->counts[i];
	}
	vec_for_each(bar, &top->bars) {
		while (top->totals.count <= bar->cpu)
			vec_push(&top->totals, (struct timeline_cell){});
		for (int i = 0; i < KPROF_NR_CONTEXTS; i++) {
			bar->counts[i] -= top->totals.items[bar->cpu].counts[i];
			top->totals.items[bar->cpu].counts[i] += bar->counts[i];
		}
	}
}

static struct profile *shown(struct top *top)
{
	return top->shows_total || !top->recent.runs.count ? &top->total : &top->recent;
}

/* It has the same functions in the same order, so a view of one holds for both. */
static void cut_recent(struct top *top)
{
	struct error *err;

	profile_init(&top->recent, top->total.origin);
	top->recent.format = top->total.format;
	profile_append(&top->recent, &top->total);

	/* It fails only before the first drain, when the total is the same. */
	err = profile_cut(&top->recent,
			  (struct stretch){ top->total.runs.items[0].mark_ns, UINT64_MAX });
	error_free(err);
}

static void take_profile(struct top *top)
{
	profile_free(&top->total);
	profile_free(&top->recent);
	top->total = recorder_profile(&top->recorder, false);
	if (!top->plain)
		cut_recent(top);
	update_bars(top, top->total.runs.items);
	browser_update(&top->browser, shown(top));
}

static void reset(struct top *top)
{
	recorder_next_profile(&top->recorder);
	top->totals.count = 0;
	browser_leave_function(&top->browser);
}

static void print_plain(struct top *top)
{
	struct table *table = &top->browser.table;

	log_audit(&top->total, IN_FULL);
	vec_for_each(bar, &top->bars) {
		char *text = bar_text(bar, PLAIN_BAR_WIDTH);

		puts(text);
		free(text);
	}
	table->cells.count = MIN(table_rows(table), top->limit) * table->columns.count;
	table_print_text(stdout, table, 0);
	putchar('\n');
	over = over || fflush(stdout);
}

static void draw(struct top *top)
{
	const struct browser *browser = &top->browser;
	char *path = browser_path(browser), *title, *status;
	struct audit audit;

	audit_profile(&audit, shown(top));
	title = xasprintf(
		"kprof top%s: %s | %s %.1f s, %zu warning%s (a) | u user, k kernel, s softirq, h hardirq",
		top->paused ? " (paused)" : "", path, top->shows_total ? "all" : "last",
		shown(top)->runs.items[0].duration_ns / 1e9, audit.warnings.count,
		audit.warnings.count == 1 ? "" : "s");
	status = browser->typing ? xasprintf("find: %s", browser->filter) :
				   xstrdup(browser->message ?: KEYS);
	screen_draw(&(struct page){ title, status, top->bars.items, top->bars.count,
				    &browser->table, browser->here.cursor });
	audit_free(&audit);
	free(status);
	free(title);
	free(path);
}

/* An earlier recording is never replaced unless -o names it. */
static void save(struct top *top)
{
	char *path = xstrdup(option(top->options, OPT_OUTPUT) ?: DEFAULT_FILE);
	struct error *err;

	for (int n = 1; !option(top->options, OPT_OUTPUT) && !access(path, F_OK); n++) {
		free(path);
		path = xasprintf(DEFAULT_FILE ".%d", n);
	}
	err = saved_write_path(&top->total, path);
	browser_say(&top->browser, err ? xstrdup(err->message) : xasprintf("wrote %s", path));
	error_free(err);
	free(path);
}

static void take_key(struct top *top, int key)
{
	if (browser_key(&top->browser, shown(top), key)) {
		browser_update(&top->browser, shown(top));
	} else if (key == 'q') {
		over = true;
	} else if (key == 'p' || key == ' ') {
		top->paused ^= true;
	} else if (key == 'T') {
		top->shows_total ^= true;
		browser_update(&top->browser, shown(top));
	} else if (key == 'w') {
		save(top);
	} else if (key == 'r') {
		reset(top);
		top->paused = false;
		take_profile(top);
	}
}

/* Until that time: follows mappings, and takes keys. It looks once even if that time has passed. */
static void attend(struct top *top, uint64_t until)
{
	do {
		/* A signal that comes just before the wait is noticed within a second. */
		int events = recorder_wait(&top->recorder, top->plain ? -1 : STDIN_FILENO,
					   MIN(until, kernel_clock_ns() + NS_PER_SECOND));
		bool any = false;

		if (events & (POLLHUP | POLLERR))
			over = true;
		for (int key; !top->plain && (key = screen_key()) != SCREEN_NO_KEY; any = true)
			take_key(top, key);
		if (any)
			draw(top);
	} while (!over && kernel_clock_ns() < until && !top->recorder.drain_soon);
}

static struct error *loop(struct top *top, uint64_t interval_ns, uint64_t duration_ns)
{
	uint64_t now = kernel_clock_ns(), ends = now + duration_ns, next = now + interval_ns;

	take_profile(top);
	while (!over) {
		struct error *err;

		if (!top->plain)
			draw(top);
		attend(top, MIN(MIN(next, ends), recorder_next_drain(&top->recorder)));
		err = recorder_drain(&top->recorder);
		if (err)
			return err;
		now = kernel_clock_ns();
		over = over || now >= ends;
		if (now < next && !over)
			continue;
		next = now + interval_ns;
		if (!top->paused)
			take_profile(top);
		recorder_mark(&top->recorder);
		if (top->plain) {
			print_plain(top);
			reset(top);
		}
	}
	return NULL;
}

/* The first view's key, if one is given. The two that need --work turn it on. */
static struct error *read_key(struct options *options, enum key *key)
{
	struct query query = {};
	struct error *err = NULL;

	vec_for_each(list, &options->values[OPT_BY])
		err = err ?: query_add_keys(&query, *list);
	if (err || !query.nr_keys)
		return err;
	if (query.nr_keys > 1 || query.keys[0] == KEY_LINE)
		return usage_error(
			"top starts from one key, and not from line; use kprof report for more");
	*key = query.keys[0];
	if (*key == KEY_WORK || *key == KEY_OWNER)
		vec_push(&options->values[OPT_WORK], "");
	return NULL;
}

static struct error *run(struct options *options)
{
	struct top top = { .options = options, .limit = PLAIN_ROWS };
	enum key key = KEY_PROCESS;
	struct rules rules = {};
	double interval = 1, seconds = 1e9;
	struct error *err = option_number(options, OPT_INTERVAL, 0.1, 3600, &interval);

	err = err ?: option_number(options, OPT_DURATION, 0.001, 1e9, &seconds);
	err = err ?: option_integer(options, OPT_LIMIT, 1, UINT32_MAX, &top.limit);
	if (!err && option(options, OPT_OUTPUT) && !saved_can_replace(option(options, OPT_OUTPUT)))
		err = usage_error("top's output is its screen; give -o a regular file");
	err = err ?: read_key(options, &key);
	err = err ?: read_rules(&rules, options);
	err = err ?: start_recording(&top.recorder, options);
	if (err) {
		rules_free(&rules);
		return err;
	}

	signal(SIGINT, end);
	signal(SIGTERM, end);
	signal(SIGHUP, end);
	top.plain = !screen_open();
	browser_init(&top.browser,
		     option(options, OPT_BY) ? TOP_GROUPS :
		     top.plain		     ? TOP_FUNCTIONS :
					       TOP_IMAGES,
		     key, &rules, option(options, OPT_MAP), &options->search);
	err = loop(&top, interval * NS_PER_SECOND, seconds * NS_PER_SECOND);
	if (!top.plain) {
		screen_close();
		log_audit(&top.total, IN_FULL);
	}
	recorder_free(&top.recorder);
	browser_free(&top.browser);
	rules_free(&rules);
	profile_free(&top.total);
	profile_free(&top.recent);
	vec_free(&top.bars);
	vec_free(&top.totals);
	return err;
}

const struct subcommand top_command = {
	.name = "top",
	.operands = "",
	.summary = "Watch where the time goes, live",
	.example = "kprof top --source nmi",
	.options = { OPT_OUTPUT, OPT_DURATION, OPT_INTERVAL, OPT_PID, OPT_CGROUP, OPT_STACKS, OPT_UNWIND, OPT_WORK, OPT_LOCKS, OPT_BY, OPT_LIMIT, OPT_RULES,
		     SAMPLING_OPTIONS, NAMING_OPTIONS },
	.help = {
		[OPT_OUTPUT] = "the file that the w key saves to",
		[OPT_LOCKS] = "time the waits for contended locks, for the l key",
		[OPT_BY] = "start from this one key of report, such as owner",
		[OPT_LIMIT] = "rows for each interval in plain text (default 20)",
		[OPT_MAP] = "a vmlinux, for the kernel's code where there is no /proc/kcore",
		[OPT_SYMBOLS] = "look here for code and debug files; may be repeated",
	},
	.run = run,
};
