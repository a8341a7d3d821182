/* SPDX-License-Identifier: GPL-2.0 */
/* The flags of kprof's subcommands. A flag means the same in each one that takes it. */
#ifndef KPROF_CLI_OPTIONS_H
#define KPROF_CLI_OPTIONS_H

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"
#include "base/vec.h"
#include "symbols/object.h"

/* In the order that --help lists them. */
enum option_id {
	OPT_END, /* of a subcommand's list */
	OPT_OUTPUT,
	OPT_FORMAT,
	OPT_KEEP_TIME,
	OPT_DURATION,
	OPT_EVERY,
	OPT_KEEP,
	OPT_INTERVAL,
	OPT_PID,
	OPT_CGROUP,
	OPT_STACKS,
	OPT_UNWIND,
	OPT_WALL,
	OPT_WORK,
	OPT_LOCKS,
	OPT_SYSCALLS,
	OPT_ALL,
	OPT_HZ,
	OPT_CPUS,
	OPT_SOURCE,
	OPT_EVENT,
	OPT_PERIOD,
	OPT_SENDER,
	OPT_TIME,
	OPT_PER,
	OPT_BY,
	OPT_WHERE,
	OPT_RELATIVE,
	OPT_NO_IDLE,
	OPT_KCORE,
	OPT_HOT,
	OPT_SOURCE_DIR,
	OPT_TREE,
	OPT_TOP_DOWN,
	OPT_BOTTOM_UP,
	OPT_THRESHOLD,
	OPT_WAITS,
	OPT_WAKERS,
	OPT_KERNEL_THREADS,
	OPT_SENDERS,
	OPT_PER_CPU,
	OPT_LIMIT,
	OPT_VS,
	OPT_TIME_A,
	OPT_TIME_B,
	OPT_CPUS_A,
	OPT_CPUS_B,
	OPT_MIN_CHANGE,
	OPT_FAIL_ABOVE,
	OPT_HTML,
	OPT_RULES,
	OPT_PRINT_RULES,
	OPT_MAP,
	OPT_SYMBOLS,
	OPT_JSON,
	OPT_CSV,
	OPT_HELP,
	NR_OPTIONS
};

#define SAMPLING_OPTIONS OPT_HZ, OPT_CPUS, OPT_SOURCE, OPT_EVENT, OPT_PERIOD, OPT_SENDER
#define NAMING_OPTIONS OPT_MAP, OPT_SYMBOLS
#define TABLE_OPTIONS OPT_JSON, OPT_CSV

/* The strings are argv's. */
struct options {
	VEC(const char *) values[NR_OPTIONS]; /* each use of each flag; "" if it takes no value */
	struct debug_search search; /* the values of --symbols */
	char **operands; /* ends with NULL */
	size_t nr_operands;
	VEC(const char *) after_vs; /* the words that follow --vs, operands or not */
	int status; /* to exit with, unless it is 0 */
};

struct subcommand {
	const char *name;
	const char *operands; /* as the usage line shows them */
	const char *summary;
	const char *example;
	enum option_id options[NR_OPTIONS];
	const char *help[NR_OPTIONS]; /* for a flag whose usual line is not true here */
	size_t least_operands, most_operands;
	bool takes_command; /* so flags end at the first operand */
	struct error *(*run)(struct options *options);
};

/* argv[0] is the subcommand's name. The caller frees the options, after a failure too. */
struct error *options_parse(struct options *options, const struct subcommand *subcommand, int argc,
			    char **argv) MUST_CHECK;
void options_free(struct options *options);
void print_subcommand_help(const struct subcommand *subcommand);

/* The flag's last value, or NULL. */
const char *option(const struct options *options, enum option_id id);

static inline bool is_for_people(const struct options *options)
{
	return !option(options, OPT_JSON) && !option(options, OPT_CSV);
}

/* These two leave *value alone if the flag was not given. */
struct error *option_integer(const struct options *options, enum option_id id, uint64_t least,
			     uint64_t most, uint64_t *value) MUST_CHECK;
struct error *option_number(const struct options *options, enum option_id id, double least,
			    double most, double *value) MUST_CHECK;

/* Makes an error, which may be NULL, one of usage. */
struct error *as_usage_error(struct error *err) MUST_CHECK;

#endif
