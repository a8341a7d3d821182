/* SPDX-License-Identifier: GPL-2.0 */
/* kprof's subcommands, and the steps that they share. */
#ifndef KPROF_CLI_SUBCOMMANDS_H
#define KPROF_CLI_SUBCOMMANDS_H

#include "analysis/per.h"
#include "analysis/query.h"
#include "cli/options.h"
#include "output/table.h"
#include "profile/profile.h"

#define DEFAULT_FILE "kprof.data"

extern const struct subcommand top_command, wall_command, record_command, status_command,
	start_command, stop_command, reset_command, report_command, irq_command, annotate_command,
	diff_command, export_command, merge_command, work_command, locks_command, latency_command,
	explain_command;

/* Loads a profile, and narrows it to a stretch as --time gives one, unless that is NULL. */
struct error *load_stretch(struct profile *profile, const char *path,
			   const char *stretch) MUST_CHECK;

/* As per_count(), but it also fails unless the samples stand for time, and says what they lack. */
struct error *count_units(const struct per *per, const struct profile *profile, enum side side,
			  double *units) MUST_CHECK;

/*
 * Loads a profile, narrows it to --time and -C, names it, and says what it is. With a path of NULL
 * it is DEFAULT_FILE, or else the running kernel's. The caller frees it, after a failure too.
 */
struct error *open_profile(struct profile *profile, const char *path,
			   const struct options *options) MUST_CHECK;

/* The one that --waits or --locks asks for. */
struct error *choose_series(enum series_id *id, const struct options *options) MUST_CHECK;
struct error *require_series(const struct profile *profile, enum series_id id) MUST_CHECK;

/* Says which types of lock the kernel did not show. meta may be NULL. */
void warn_of_unseen_locks(json_t *meta, const struct profile *profile);

/* Those of --rules, and then the built-in ones. */
struct error *read_rules(struct rules *rules, const struct options *options) MUST_CHECK;

/* Says which of the query's keys the profile was not recorded for. */
void log_missing_keys(const struct profile *profile, const struct query *query);

/* Logs it, puts it in the meta of JSON output, and frees it. */
void add_warning(json_t *meta, char *warning);

/* Prints the table in the form that the flags ask for, and frees it and meta. */
void print_table(struct table *table, json_t *meta, const struct options *options);

/* Changes those settings that the flags give. */
struct error *apply_sampling_options(struct kprof_config *config,
				     const struct options *options) MUST_CHECK;

#endif
