// SPDX-License-Identifier: GPL-2.0
/* Decides which map to use. /proc/kallsyms speaks only for a profile of the running kernel. */
#include "cli/names.h"

#include <sys/utsname.h>

#include "base/alloc.h"
#include "base/log.h"
#include "symbols/kernel.h"
#include "symbols/map.h"
#include "symbols/modules.h"
#include "symbols/user_names.h"
#include "symbols/variables.h"

struct namer {
	struct naming naming;
	const struct profile *profile;
	const struct name_options *options;
	char *kallsyms; /* NULL unless the profile is live */
};

static struct error *use_kallsyms(struct namer *namer)
{
	struct error *err = name_kernel(&namer->naming, namer->kallsyms, NULL);

	if (!err) {
		log_note("the kernel's names are from %s", namer->kallsyms);
	} else if (err->code == ENOENT) {
		error_free(err);
		err = error_new(
			"there is no %s to take names from; give the kernel's System.map or vmlinux with -m",
			namer->kallsyms);
	}
	return err;
}

/* The two that readprofile tries. Fails with ENOENT if neither exists. */
static struct error *use_boot_map(struct namer *namer)
{
	const char *root = namer->options->root;
	struct utsname system = {};
	struct error *err;
	char *path;

	path = xasprintf("%s/boot/System.map", root);
	err = name_kernel(&namer->naming, path, namer->kallsyms);
	if (err && err->code == ENOENT && !uname(&system)) {
		error_free(err);
		free(path);
		path = xasprintf("%s/boot/System.map-%s", root, system.release);
		err = name_kernel(&namer->naming, path, namer->kallsyms);
	}
	if (!err)
		log_note("the kernel's names are from %s", path);
	free(path);
	return err;
}

static struct error *name_classic_by_default(struct namer *namer)
{
	struct error *err = use_boot_map(namer);

	if (!err || (!namer->kallsyms && err->code != ENOENT))
		return err;
	if (err->code != ENOENT)
		log_note("%s", err->message);
	error_free(err);
	if (namer->kallsyms)
		return use_kallsyms(namer);
	return error_new(
		"%s is a classic profile, which has no names, and /boot has no System.map; give the profiled kernel's map with -m",
		namer->profile->origin);
}

/* A saved profile may have been given a map when it was recorded. */
static bool lacks_kernel_names(const struct namer *namer)
{
	const struct profile *profile = namer->profile;

	for (uint32_t i = 0; i < profile->images.count; i++) {
		const struct image *image = &profile->images.items[i];

		if (image->kind == IMAGE_KERNEL &&
		    !(profile->runs.items[image->run].flags & KPROF_RUN_NAMES) &&
		    (profile->format != FORMAT_SAVED ||
		     !namer->naming.images[i].table.functions.count))
			return true;
	}
	return false;
}

static struct error *name_snapshot_by_default(struct namer *namer)
{
	struct error *err;

	if (lacks_kernel_names(namer)) {
		err = error_new(
			"%s has no names for a kernel that has no kallsyms; give its System.map or vmlinux with -m",
			namer->profile->origin);
		if (namer->options->require_names && namer->profile->format == FORMAT_SNAPSHOT)
			return err;
		log_warning("%s", err->message);
		error_free(err);
		return NULL;
	}
	if (!namer->options->unsampled)
		return NULL;

	if (namer->kallsyms) {
		err = use_kallsyms(namer);
		if (!err)
			return NULL;
		log_note("%s", err->message);
		error_free(err);
	}
	log_note("only sampled functions are known; give a map with -m to list them all");
	return NULL;
}

static struct error *choose_kernel_names(struct namer *namer)
{
	bool classic = namer->profile->format == FORMAT_CLASSIC;
	struct error *err;

	if (!namer->options->map)
		return classic ? name_classic_by_default(namer) : name_snapshot_by_default(namer);

	err = name_kernel(&namer->naming, namer->options->map, namer->kallsyms);
	if (!err || err->code != MAP_IS_STUB || !namer->kallsyms)
		return err;
	log_note("%s", err->message);
	error_free(err);
	if (classic)
		return use_kallsyms(namer);
	log_note("using the running kernel's kallsyms instead");
	return name_snapshot_by_default(namer);
}

struct error *name_profile(struct profile *profile, const struct name_options *options)
{
	struct namer namer = { .profile = profile, .options = options };
	struct error *err;

	if (profile->live)
		namer.kallsyms = xasprintf("%s/proc/kallsyms", options->root);
	naming_init(&namer.naming, profile);
	err = choose_kernel_names(&namer) ?: name_modules(&namer.naming, &options->search);
	if (!err) {
		improve_user_names(profile, &options->search);
		naming_apply(&namer.naming, options->unsampled);
		name_static_locks(profile, options->map, &options->search);
	}
	naming_free(&namer.naming);
	free(namer.kallsyms);
	return err;
}
