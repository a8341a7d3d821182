// SPDX-License-Identifier: GPL-2.0
/* kprof: picks the subcommand. A new one is a file, and a row here. */
#include <string.h>

#include "base/alloc.h"
#include "cli/command.h"
#include "cli/subcommands.h"

#define EXIT_USAGE 2

static const struct subcommand *const subcommands[] = {
	&record_command,   &explain_command, &report_command, &diff_command,   &wall_command,
	&top_command,	   &irq_command,     &work_command,   &locks_command,  &latency_command,
	&annotate_command, &export_command,  &merge_command,  &status_command, &start_command,
	&stop_command,	   &reset_command,
};

static void print_help(void)
{
	puts("Usage: kprof COMMAND [options]\n\nFind where a Linux machine's time goes.\n");
	for (size_t i = 0; i < ARRAY_SIZE(subcommands); i++)
		printf(" %-9s %s\n", subcommands[i]->name, subcommands[i]->summary);
	puts("\nExamples:\n kprof record --all -d 10 && kprof explain\n"
	     " kprof record -g -- make && kprof report --by process,image\n"
	     " kprof reset; sleep 10; kprof irq /dev/kprof");
	puts("\nSee 'kprof COMMAND --help' and kprof(8) for more.");
}

static struct error *dispatch(struct options *options, int argc, char **argv)
{
	const char *name = argc > 1 ? argv[1] : NULL;

	if (!name)
		return usage_error("no command was given; see 'kprof --help'");
	if (!strcmp(name, "--help") || !strcmp(name, "-h") || !strcmp(name, "help")) {
		print_help();
		return NULL;
	}
	if (!strcmp(name, "--version") || !strcmp(name, "-V")) {
		puts("kprof " KPROF_VERSION);
		return NULL;
	}
	for (size_t i = 0; i < ARRAY_SIZE(subcommands); i++) {
		struct error *err;

		if (strcmp(name, subcommands[i]->name))
			continue;
		err = options_parse(options, subcommands[i], argc - 1, argv + 1);
		if (err || !option(options, OPT_HELP))
			return err ?: subcommands[i]->run(options);
		print_subcommand_help(subcommands[i]);
		return NULL;
	}
	return usage_error("there is no command '%s'; see 'kprof --help'", name);
}

int main(int argc, char **argv)
{
	struct options options = {};
	struct error *err;
	bool bad_usage;
	int status;

	command_start();
	json_set_alloc_funcs(xmalloc, free);
	err = dispatch(&options, argc, argv);
	bad_usage = err && err->code == ERROR_USAGE;
	status = command_finish(err);
	if (options.status)
		status = options.status;
	options_free(&options);
	return bad_usage ? EXIT_USAGE : status;
}
