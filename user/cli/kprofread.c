// SPDX-License-Identifier: GPL-2.0
/* kprofread: readprofile's flags and columns, for /dev/kprof and /proc/profile. */
#include <ctype.h>
#include <fcntl.h>
#include <getopt.h>
#include <string.h>
#include <unistd.h>

#include "analysis/filter.h"
#include "capture/device.h"
#include "capture/proc_profile.h"
#include "cli/command.h"
#include "cli/load.h"
#include "cli/names.h"
#include "output/classic.h"

#define TRY_HELP "see 'kprofread --help'"

enum {
	OPTION_SYMBOLS = 256
};

struct options {
	const char *path;
	VEC(const char *) symbols;
	struct name_options names;
	struct classic_style style;
	enum byte_order order;
	struct cpulist cpus;
	uint32_t multiplier; /* or 0 */
	bool some_cpus, info, reset, help, version;
};

static const char help[] =
	"Usage: kprofread [options]\n"
	"\n"
	"Show where the kernel spent its time.\n"
	"\n"
	" -m, --mapfile MAP     a System.map, kallsyms or vmlinux, plain or compressed\n"
	"                       (default: the names in the profile; for a classic one,\n"
	"                       /boot/System.map, /boot/System.map-RELEASE, kallsyms)\n"
	" -p, --profile FILE    the device, a dump, a saved or classic profile, or -\n"
	"                       (default: " DEVICE_PATH ", then " PROC_PROFILE_PATH ")\n"
	"     --symbols PATH    a .ko file or a folder of them; may be repeated\n"
	" -C, --cpus LIST       count only these CPUs, as in 0,2-5\n"
	" -a, --all             list functions with no samples too\n"
	" -b, --histbin         print each function's counters, in place of its row\n"
	" -s, --counters        print each function's counters, under its row\n"
	" -v, --verbose         print addresses\n"
	" -i, --info            print only the sampling step\n"
	" -n, --no-auto         read a classic profile in this machine's byte order\n"
	" -r, --reset           reset the counters (root only)\n"
	" -M, --multiplier N    sample at N times the load-time rate, and reset (root only)\n"
	" -h, --help            print this help\n"
	" -V, --version         print the version\n"
	"\n"
	"Examples:\n"
	" kprofread -r; make; kprofread | sort -nr | head\n"
	" cat " DEVICE_PATH " > dump; kprofread -p dump -m System.map\n"
	"\n"
	"See kprofread(8) for more.\n";

static const struct option long_options[] = {
	{ "mapfile", required_argument, NULL, 'm' },
	{ "profile", required_argument, NULL, 'p' },
	{ "symbols", required_argument, NULL, OPTION_SYMBOLS },
	{ "cpus", required_argument, NULL, 'C' },
	{ "all", no_argument, NULL, 'a' },
	{ "histbin", no_argument, NULL, 'b' },
	{ "counters", no_argument, NULL, 's' },
	{ "verbose", no_argument, NULL, 'v' },
	{ "info", no_argument, NULL, 'i' },
	{ "no-auto", no_argument, NULL, 'n' },
	{ "reset", no_argument, NULL, 'r' },
	{ "multiplier", required_argument, NULL, 'M' },
	{ "help", no_argument, NULL, 'h' },
	{ "version", no_argument, NULL, 'V' },
	{},
};

static struct error *parse_multiplier(const char *text, uint32_t *multiplier)
{
	char *end;
	unsigned long long value = strtoull(text, &end, 10);

	if (!isdigit((unsigned char)*text) || *end || !value || value > INT32_MAX)
		return error_new("'%s' is not a multiplier; give a whole number from 1 up", text);
	*multiplier = value;
	return NULL;
}

static struct error *take_option(struct options *options, int option)
{
	switch (option) {
	case 'm':
		options->names.map = optarg;
		return NULL;
	case 'p':
		options->path = optarg;
		return NULL;
	case OPTION_SYMBOLS:
		vec_push(&options->symbols, optarg);
		return NULL;
	case 'C':
		options->some_cpus = true;
		return cpulist_parse(&options->cpus, optarg);
	case 'M':
		return parse_multiplier(optarg, &options->multiplier);
	case 'n':
		options->order = BYTE_ORDER_NATIVE;
		return NULL;
	case '?':
		/* getopt_long() has said what is wrong. */
		return error_new(TRY_HELP);
	}
	options->style.all |= option == 'a';
	options->style.bins |= option == 'b';
	options->style.counters |= option == 's';
	options->style.verbose |= option == 'v';
	options->info |= option == 'i';
	options->reset |= option == 'r';
	options->help |= option == 'h';
	options->version |= option == 'V';
	return NULL;
}

static struct error *parse_options(struct options *options, int argc, char **argv)
{
	int option;

	while ((option = getopt_long(argc, argv, "m:p:C:M:absvinrhV", long_options, NULL)) != -1) {
		struct error *err = take_option(options, option);

		if (err)
			return err;
	}
	if (optind < argc)
		return error_new(
			"unexpected argument '%s'; give a profile with -p and a map with -m, or " TRY_HELP,
			argv[optind]);

	options->path = options->path ?: live_profile_path();
	options->names.search =
		(struct debug_search){ options->symbols.items, options->symbols.count };
	options->names.unsampled = classic_lists_unsampled(&options->style);
	if (options->names.map && !strcmp(options->names.map, "-") && !strcmp(options->path, "-"))
		return error_new(
			"the map and the profile cannot both be standard input; put one in a file");
	return NULL;
}

static struct error *reset(const struct options *options)
{
	bool device = names_device(options->path);
	struct error *err;
	int fd;

	if (options->some_cpus)
		return error_new("-r and -M act on every CPU; leave out -C");
	if (!device && !names_proc_profile(options->path))
		return error_new(
			"-r and -M act on the running kernel, and %s is not its profile; leave out -p",
			options->path);

	err = device ? device_open(options->path, O_RDWR, &fd) : proc_profile_open(O_WRONLY, &fd);
	if (err)
		return err;
	if (!device)
		err = proc_profile_reset(fd, options->multiplier);
	else if (options->multiplier)
		err = device_multiply_rate(fd, options->multiplier);
	else
		err = device_reset(fd);
	close(fd);
	return err;
}

static struct error *print_profile(struct profile *profile, const struct options *options)
{
	struct error *err = options->some_cpus ? filter_cpus(profile, &options->cpus) : NULL;

	if (!err && !options->info)
		err = name_profile(profile, &options->names);
	if (err)
		return err;

	log_audit(profile, IN_FULL);
	if (options->info) {
		printf("Sampling_step: %u\n", profile->step);
		return NULL;
	}
	count_missed_periods(profile);
	print_classic(stdout, profile, &options->style);
	return NULL;
}

static struct error *run(const struct options *options)
{
	struct profile profile;
	struct error *err;

	if (options->help || options->version) {
		fputs(options->help ? help : "kprofread from kprof " KPROF_VERSION "\n", stdout);
		return NULL;
	}
	if (options->reset || options->multiplier)
		return reset(options);

	err = load_profile(&profile, options->path, options->order) ?:
		      print_profile(&profile, options);
	profile_free(&profile);
	return err;
}

int main(int argc, char **argv)
{
	struct options options = { .names = { .root = "", .require_names = true } };
	struct error *err;

	command_start();
	err = parse_options(&options, argc, argv) ?: run(&options);
	vec_free(&options.symbols);
	return command_finish(err);
}
