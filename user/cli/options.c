// SPDX-License-Identifier: GPL-2.0
/* Parses a subcommand's flags, and prints its help, from one table. */
#include "cli/options.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>

#include "base/text.h"

/* What getopt_long() returns for a flag, beyond any letter. */
#define LONG_BASE 256

static const struct flag {
	char letter;
	const char *name;
	const char *value;
	const char *help;
} flags[NR_OPTIONS] = {
	[OPT_OUTPUT] = { 'o', "output", "FILE", "write to this file; - is standard output" },
	[OPT_FORMAT] = { 0, "format", "NAME",
			 "html, svg, folded or pprof; by default, the extension of -o" },
	[OPT_KEEP_TIME] = { 0, "keep-time", NULL,
			    "in pprof, keep a date that is too old for Pyroscope" },
	[OPT_DURATION] = { 'd', "duration", "SECONDS", "stop after this long" },
	[OPT_EVERY] = { 0, "every", "SECONDS", "write a series of files, each of this length" },
	[OPT_KEEP] = { 0, "keep-mb", "N", "remove the series' oldest files beyond N MiB" },
	[OPT_INTERVAL] = { 'i', "interval", "SECONDS", "refresh this often (default 1)" },
	[OPT_PID] = { 'p', "pid", "PID", "only this process and its descendants; may be repeated" },
	[OPT_CGROUP] = { 0, "cgroup", "PATH",
			 "only this cgroup and those under it; may be repeated" },
	[OPT_STACKS] = { 'g', "stacks", NULL, "record kernel and user stacks" },
	[OPT_UNWIND] = { 0, "unwind", "HOW", "with -g: cfi (default), or fp for frame pointers" },
	[OPT_WALL] = { 0, "wall", NULL, "account for time off the CPU too" },
	[OPT_WORK] = { 0, "work", NULL,
		       "time deferred work and IPIs, and find each sample's owner" },
	[OPT_LOCKS] = { 0, "locks", NULL, "report time waiting for locks, in place of samples" },
	[OPT_SYSCALLS] = { 0, "syscalls", NULL,
			   "count system calls, for --per; it slows each one" },
	[OPT_ALL] = { 0, "all", NULL, "the same as -g --wall --work --locks --syscalls" },
	[OPT_TIME] = { 0, "time", "FROM-TO", "only this stretch, in seconds from the start" },
	[OPT_TIME_A] = { 0, "time-a", "FROM-TO", "only this stretch on side A" },
	[OPT_TIME_B] = { 0, "time-b", "FROM-TO",
			 "only this stretch on side B; one file may be both" },
	[OPT_PER] = { 0, "per", "UNIT",
		      "nanoseconds for each of: packets:DEV bytes:DEV ios:DEV\n"
		      "                        irqs:NAME syscalls switches, or N operations" },
	[OPT_WAKERS] = { 0, "wakers", NULL,
			 "show who wakes each thread, who wakes that, and so on" },
	[OPT_SENDERS] = { 0, "senders", NULL, "show who asks for the IPIs" },
	[OPT_WAITS] = { 0, "waits", NULL, "report time off the CPU, in place of samples" },
	[OPT_KERNEL_THREADS] = { 0, "kernel-threads", NULL, "list the kernel's own threads too" },
	[OPT_HZ] = { 'F', "hz", "HZ", "samples per second on each CPU" },
	[OPT_CPUS] = { 'C', "cpus", "LIST", "only these CPUs, as in 0,2-5" },
	[OPT_SOURCE] = { 0, "source", "NAME", "timer, pmu or nmi" },
	[OPT_EVENT] = { 'e', "event", "EVENT",
			"PMU: cycles, instructions, cache-misses, branch-misses, rHEX" },
	[OPT_PERIOD] = { 0, "period", "N", "PMU: events to a sample" },
	[OPT_SENDER] = { 0, "nmi-sender", "CPU", "the CPU that sends the NMIs; keep it idle" },
	[OPT_BY] = { 0, "by", "KEY,...",
		     "host cpu context kind irq process pid thread image\n"
		     "                        symbol line syscall subsystem work owner cgroup\n"
		     "                        state waker lock class type site holder" },
	[OPT_WHERE] = { 0, "where", "KEY=GLOB",
			"only these samples, or KEY!=GLOB; may be repeated;\n"
			"                        stack=GLOB is for any frame" },
	[OPT_TREE] = { 0, "tree", NULL, "show each function's callers and callees" },
	[OPT_TOP_DOWN] = { 0, "top-down", NULL,
			   "show the tree of calls, from the outermost callers" },
	[OPT_BOTTOM_UP] = { 0, "bottom-up", NULL,
			    "show it from the sampled functions, out to their callers" },
	[OPT_THRESHOLD] = { 0, "threshold", "PERCENT",
			    "leave smaller calls out of a tree (default 1)" },
	[OPT_RELATIVE] = { 0, "relative", NULL, "give shares of what --where selects, not of all" },
	[OPT_NO_IDLE] = { 0, "no-idle", NULL, "leave idle time out, of the shares too" },
	[OPT_KCORE] = { 0, "kcore", NULL, "save the sampled kernel functions' code, for annotate" },
	[OPT_HOT] = { 0, "hot", NULL, "show only the hot instructions, and those near them" },
	[OPT_SOURCE_DIR] = { 0, "source-dir", "DIR",
			     "look here for source files; may be repeated" },
	[OPT_PER_CPU] = { 0, "per-cpu", NULL, "add a column for each CPU" },
	[OPT_LIMIT] = { 'n', "limit", "N", "only the first N rows" },
	[OPT_VS] = { 0, "vs", NULL, "the files before this are side A, and the rest side B" },
	[OPT_CPUS_A] = { 0, "cpus-a", "LIST", "only these CPUs on side A" },
	[OPT_CPUS_B] = { 0, "cpus-b", "LIST", "only these CPUs on side B; one file may be both" },
	[OPT_MIN_CHANGE] = { 0, "min-change", "POINTS", "flag no smaller change (default 0.5)" },
	[OPT_FAIL_ABOVE] = { 0, "fail-above", "POINTS", "exit 1 on a larger significant change" },
	[OPT_HTML] = { 0, "html", "FILE", "write a page with a differential flame graph too" },
	[OPT_RULES] = { 0, "rules", "FILE", "subsystem rules to try before the built-in ones" },
	[OPT_PRINT_RULES] = { 0, "print-rules", NULL, "print the built-in subsystem rules" },
	[OPT_MAP] = { 'm', "mapfile", "MAP",
		      "take kernel names from a System.map, kallsyms or vmlinux" },
	[OPT_SYMBOLS] = { 0, "symbols", "DIR",
			  "look here for .ko and debug files; may be repeated" },
	[OPT_JSON] = { 0, "json", NULL, "print JSON" },
	[OPT_CSV] = { 0, "csv", NULL, "print CSV" },
	[OPT_HELP] = { 'h', "help", NULL, "print this help" },
};

static bool takes(const struct subcommand *subcommand, enum option_id id)
{
	for (const enum option_id *each = subcommand->options; *each; each++)
		if (*each == id)
			return true;
	return id == OPT_HELP;
}

void print_subcommand_help(const struct subcommand *subcommand)
{
	printf("Usage: kprof %s [options]%s%s\n\n%s.\n\n", subcommand->name,
	       *subcommand->operands ? " " : "", subcommand->operands, subcommand->summary);
	for (enum option_id id = OPT_END + 1; id < NR_OPTIONS; id++) {
		const struct flag *flag = &flags[id];
		int width;

		if (!takes(subcommand, id))
			continue;
		width = flag->letter ? printf(" -%c, ", flag->letter) : printf("     ");
		width += printf("--%s %s", flag->name, flag->value ?: "");
		printf("%*s%s\n", MAX(24 - width, 1), "", subcommand->help[id] ?: flag->help);
	}
	printf("\nExample:\n %s\n\nSee kprof(8) for more.\n", subcommand->example);
}

static void describe_flags(const struct subcommand *subcommand, char *letters, struct option *names)
{
	letters = stpcpy(letters, subcommand->takes_command ? "+:" : ":");
	for (enum option_id id = OPT_END + 1; id < NR_OPTIONS; id++) {
		if (!takes(subcommand, id))
			continue;
		*names++ = (struct option){ flags[id].name,
					    flags[id].value ? required_argument : no_argument, NULL,
					    LONG_BASE + id };
		if (flags[id].letter)
			letters += sprintf(letters, "%c%s", flags[id].letter,
					   flags[id].value ? ":" : "");
	}
}

static enum option_id id_of(int found)
{
	enum option_id id = OPT_END;

	if (found >= LONG_BASE)
		return found - LONG_BASE;
	while (flags[id].letter != found)
		id++;
	return id;
}

static struct error *bad_flag(const struct subcommand *subcommand, int found, const char *word)
{
	const char letter[] = { '-', optopt, '\0' };

	return usage_error("%s %s; see 'kprof %s --help'",
			   optopt && optopt < LONG_BASE ? letter : word,
			   found == ':' ? "needs a value" : "is not a flag here", subcommand->name);
}

struct error *options_parse(struct options *options, const struct subcommand *subcommand, int argc,
			    char **argv)
{
	struct option names[NR_OPTIONS] = {};
	char letters[2 * NR_OPTIONS + 2];
	int found;

	*options = (struct options){};
	describe_flags(subcommand, letters, names);
	while ((found = getopt_long(argc, argv, letters, names, NULL)) != -1) {
		if (found == '?' || found == ':')
			return bad_flag(subcommand, found, argv[optind - 1]);
		vec_push(&options->values[id_of(found)], optarg ?: "");
		/* getopt_long() moves operands behind the flags, but has not yet come to these. */
		for (int i = optind; id_of(found) == OPT_VS && i < argc; i++)
			vec_push(&options->after_vs, argv[i]);
	}
	options->search = (struct debug_search){ options->values[OPT_SYMBOLS].items,
						 options->values[OPT_SYMBOLS].count };
	options->operands = argv + optind;
	options->nr_operands = argc - optind;
	if (option(options, OPT_HELP))
		return NULL;
	if (option(options, OPT_JSON) && option(options, OPT_CSV))
		return usage_error("--json and --csv cannot be combined; give one of them");
	if (options->nr_operands < subcommand->least_operands ||
	    options->nr_operands > subcommand->most_operands)
		return usage_error("too %s arguments; the usage is: kprof %s [options] %s",
				   options->nr_operands < subcommand->least_operands ? "few" :
										       "many",
				   subcommand->name, subcommand->operands);
	return NULL;
}

void options_free(struct options *options)
{
	for (int id = 0; id < NR_OPTIONS; id++)
		vec_free(&options->values[id]);
	vec_free(&options->after_vs);
}

const char *option(const struct options *options, enum option_id id)
{
	size_t count = options->values[id].count;

	return count ? options->values[id].items[count - 1] : NULL;
}

struct error *option_integer(const struct options *options, enum option_id id, uint64_t least,
			     uint64_t most, uint64_t *value)
{
	const char *text = option(options, id);
	char *end;

	if (!text)
		return NULL;
	errno = 0;
	*value = strtoull(text, &end, 10);
	if (!isdigit((unsigned char)*text) || *end || errno || *value < least || *value > most)
		return usage_error("--%s cannot be '%s'; give a whole number from %" PRIu64
				   " to %" PRIu64,
				   flags[id].name, text, least, most);
	return NULL;
}

struct error *option_number(const struct options *options, enum option_id id, double least,
			    double most, double *value)
{
	const char *text = option(options, id);
	char *end;

	if (!text)
		return NULL;
	*value = strtod(text, &end);
	if (end == text || *end || !(*value >= least && *value <= most))
		return usage_error("--%s cannot be '%s'; give a number from %g to %g",
				   flags[id].name, text, least, most);
	return NULL;
}

struct error *as_usage_error(struct error *err)
{
	if (err)
		err->code = ERROR_USAGE;
	return err;
}
