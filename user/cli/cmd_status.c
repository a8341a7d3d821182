// SPDX-License-Identifier: GPL-2.0
/* kprof status: the audit of the load-time run, or of a file. */
#include "capture/device.h"
#include "cli/load.h"
#include "cli/subcommands.h"
#include "output/views.h"

/* The audit needs no names, so it works for a kernel that has none to give. */
static struct error *run(struct options *options)
{
	struct profile profile;
	struct table table = {};
	struct error *err = load_stretch(&profile, options->operands[0] ?: DEVICE_PATH,
					 option(options, OPT_TIME));

	if (!err && profile.format == FORMAT_CLASSIC)
		err = error_new(
			"%s is a classic profile, which has no audit; profile with kprof.ko",
			profile.origin);
	if (!err) {
		log_audit(&profile, IN_FULL);
		view_status(&table, &profile);
		print_table(&table, view_meta(&profile), options);
	}
	profile_free(&profile);
	return err;
}

const struct subcommand status_command = {
	.name = "status",
	.operands = "[FILE]",
	.summary = "Audit each CPU: samples expected, taken, recorded and dropped",
	.example = "kprof status --json",
	.options = { OPT_TIME, TABLE_OPTIONS },
	.most_operands = 1,
	.run = run,
};
