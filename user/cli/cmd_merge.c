// SPDX-License-Identifier: GPL-2.0
/* kprof merge: joins profiles into one saved profile. */
#include <errno.h>
#include <string.h>

#include "base/buffer.h"
#include "cli/load.h"
#include "cli/subcommands.h"
#include "profile/limits.h"
#include "profile/merge.h"
#include "profile/shrink.h"
#include "format/saved.h"

/* Past this weight the profile is shrunk. Writing it then takes about four times as much memory. */
#define MERGE_BOUND (192 * MIB)
#define SHRUNK_WEIGHT (96 * MIB)

struct merger {
	struct profile profile;
	uint64_t entry_frames;
	bool shrunk;
};

static void shrink(struct merger *merger)
{
	struct builder smaller;

	profile_shrink(&merger->profile, SHRUNK_WEIGHT, &smaller);
	merger->entry_frames = smaller.entry_frames;
	merger->profile = builder_finish(&smaller);
	merger->shrunk = true;
}

static bool is_too_large(const struct merger *merger)
{
	return profile_weight(&merger->profile, merger->entry_frames) > MERGE_BOUND ||
	       profile_timed_rows(&merger->profile) > PROFILE_MAX_IRQS;
}

static struct error *add_file(struct merger *merger, const char *path, const char *stretch)
{
	struct profile profile;
	struct error *err = load_stretch(&profile, path, stretch);

	err = err ?: profile_merge(&merger->profile, &profile);
	merger->entry_frames += err ? 0 : profile_entry_frames(&profile);
	profile_free(&profile);
	if (err || !is_too_large(merger))
		return err;
	shrink(merger);
	if (profile_timed_rows(&merger->profile) > PROFILE_MAX_IRQS)
		return profile_too_many_irqs();

	/* Runs and handlers do not shrink. */
	if (profile_weight(&merger->profile, merger->entry_frames) <= PROFILE_MAX_BYTES)
		return NULL;
	return error_with_code(
		EFBIG,
		"with %s, there are more hosts and boots than one profile has room for; merge fewer at a time",
		path);
}

static struct error *run(struct options *options)
{
	const char *output = option(options, OPT_OUTPUT);
	struct merger merger = {};
	struct error *err;

	if (!output)
		return usage_error("there is nowhere to write to; name a file with -o");
	profile_init(&merger.profile, strcmp(output, "-") ? output : "standard output");
	merger.profile.format = FORMAT_SAVED;
	err = saved_check_path(output);
	for (size_t i = 0; !err && i < options->nr_operands; i++)
		err = add_file(&merger, options->operands[i], option(options, OPT_TIME));

	/* Or the last files would keep detail that the first have lost. */
	if (!err && merger.shrunk)
		shrink(&merger);
	err = err ?: saved_write_path(&merger.profile, output);
	if (!err)
		log_audit(&merger.profile, IN_FULL);
	profile_free(&merger.profile);
	return err;
}

const struct subcommand merge_command = {
	.name = "merge",
	.operands = "-o OUT FILE...",
	.summary = "Join saved profiles and dumps, of one host or of many",
	.example = "kprof merge -o fleet.data web1.data web2.data",
	.options = { OPT_TIME, OPT_OUTPUT },
	.help = { [OPT_TIME] = "only this stretch of each file, in seconds from its start" },
	.least_operands = 1,
	.most_operands = SIZE_MAX,
	.run = run,
};
