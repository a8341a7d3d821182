// SPDX-License-Identifier: GPL-2.0
/* kprof merge: joins profiles into one saved profile. */
#include <string.h>

#include "cli/load.h"
#include "cli/subcommands.h"
#include "profile/merge.h"
#include "format/saved.h"

static struct error *add_file(struct profile *merged, const char *path)
{
	struct profile profile;
	struct error *err = load_profile(&profile, path, BYTE_ORDER_DETECT);

	if (!err)
		err = profile_merge(merged, &profile);
	profile_free(&profile);
	return err;
}

static struct error *run(struct options *options)
{
	const char *output = option(options, OPT_OUTPUT);
	struct profile merged;
	struct error *err;

	if (!output)
		return usage_error("there is nowhere to write to; name a file with -o");
	profile_init(&merged, strcmp(output, "-") ? output : "standard output");
	merged.format = FORMAT_SAVED;
	err = saved_check_path(output);
	for (size_t i = 0; !err && i < options->nr_operands; i++)
		err = add_file(&merged, options->operands[i]);
	if (!err)
		err = saved_write_path(&merged, output);
	if (!err)
		log_audit(&merged);
	profile_free(&merged);
	return err;
}

const struct subcommand merge_command = {
	.name = "merge",
	.operands = "-o OUT FILE...",
	.summary = "Join saved profiles and dumps, of one host or of many",
	.example = "kprof merge -o fleet.data web1.data web2.data",
	.options = { OPT_OUTPUT },
	.least_operands = 1,
	.most_operands = SIZE_MAX,
	.run = run,
};
