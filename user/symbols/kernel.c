// SPDX-License-Identifier: GPL-2.0
/* Proves that a map is of the profiled kernel, and finds how far KASLR moved that kernel. */
#include "symbols/kernel.h"

#include <inttypes.h>

#include "base/input.h"
#include "base/log.h"
#include "base/text.h"
#include "format/read.h"
#include "symbols/map.h"
#include "symbols/role.h"

/* Every architecture moves its kernel by whole pages. */
#define SMALLEST_PAGE 4096

/* After the end of a section, a linker may put stubs and fix-ups, but not this many. */
#define MOST_UNNAMED_CODE (128 * 1024)

static struct error *wrong_map(const struct run *run, const char *name, const char *fault)
{
	return error_new(
		"this is the map of another kernel: %s %s; give the map of the build that was profiled%s%s",
		name, fault, *run->release ? ", " : "", run->release);
}

/* An anchor is a function pointer, which on 32-bit ARM has a bit for Thumb code. */
static uint64_t anchor_address(const struct run *run, const struct named_address *anchor)
{
	return starts_with(run->arch, "arm") ? anchor->address & ~1ULL : anchor->address;
}

static struct error *find_shift(const struct run *run, const struct symtab *map, uint64_t *shift)
{
	if (!run->anchors.count)
		return error_new(
			"the profile has no anchors to place a map by; read it with no map");

	vec_for_each(anchor, &run->anchors) {
		const struct symbol *symbol = symtab_find(map, anchor->name);
		uint64_t distance;

		if (!symbol)
			return wrong_map(run, anchor->name, "is not in it");
		distance = anchor_address(run, anchor) - symbol->address;
		if (anchor == run->anchors.items)
			*shift = distance;
		if (distance != *shift || distance % SMALLEST_PAGE)
			return wrong_map(run, anchor->name, "is not where the profile has it");
	}
	return NULL;
}

static struct error *check_map(const struct naming *naming, uint32_t index,
			       const struct symtab *map, uint64_t *shift)
{
	const struct image *kernel = &naming->profile->images.items[index];
	const struct run *run = &naming->profile->runs.items[kernel->run];
	const struct symbol *conflict;
	struct error *err;

	if (map->build_id && *kernel->build_id && strcmp(map->build_id, kernel->build_id))
		return error_new(
			"this is the vmlinux of another kernel: its build ID is %s; give the one with build ID %s",
			map->build_id, kernel->build_id);
	err = find_shift(run, map, shift);
	if (err)
		return err;
	conflict = naming_conflict(naming, index, map, *shift);
	if (conflict)
		return wrong_map(run, conflict->name, "is not where the profile has it");
	return NULL;
}

struct error *kernel_check_map(const struct symtab *map, const struct profile *profile,
			       uint32_t image, uint64_t *shift)
{
	struct naming naming;
	struct error *err;

	/* A naming changes its profile only when it is applied. */
	naming_init(&naming, (struct profile *)profile);
	err = check_map(&naming, image, map, shift);
	naming_free(&naming);
	return err;
}

struct error *kernel_load_map(struct symtab *map, const char *path, const struct profile *profile,
			      uint32_t image, uint64_t *shift)
{
	return map_load(map, path) ?:
				     error_prefix(kernel_check_map(map, profile, image, shift), path);
}

struct fit {
	uint32_t image;
	uint64_t shift;
	struct error *err;
};

/* The first image to be given the map owns it. */
static void use_map(struct naming *naming, const struct fit *fit, uint32_t owner,
		    struct symtab *table)
{
	struct image *kernel = &naming->profile->images.items[fit->image];
	const struct symtab *map = &naming->images[owner].table;

	if (fit->image == owner)
		naming_choose(naming, owner, table, fit->shift);
	else
		naming_share(naming, fit->image, owner, fit->shift);
	if (map->has_stext && map->has_etext && map->stext < map->etext) {
		kernel->start = map->stext + fit->shift;
		kernel->size = map->etext - map->stext;
	}
}

static struct error *fit_runs(struct naming *naming, struct symtab *map, const char *name)
{
	const struct profile *profile = naming->profile;
	uint32_t owner = NO_INDEX;
	struct error *err = NULL;
	VEC(struct fit) fits = {};

	for (uint32_t i = 0; i < profile->images.count; i++) {
		struct fit fit = { .image = i };

		if (profile->images.items[i].kind != IMAGE_KERNEL)
			continue;
		fit.err = check_map(naming, i, map, &fit.shift);
		if (!fit.err && owner == NO_INDEX)
			owner = i;
		vec_push(&fits, fit);
	}
	vec_for_each(fit, &fits) {
		uint32_t run = profile->images.items[fit->image].run;

		if (!fit->err)
			use_map(naming, fit, owner, map);
		else if (owner != NO_INDEX)
			log_warning("run %u, of %s, takes no names from %s: %s", run + 1,
				    profile->runs.items[run].host, name, fit->err->message);
		if (owner == NO_INDEX && !err)
			err = fit->err;
		else
			error_free(fit->err);
	}
	vec_free(&fits);
	return err;
}

static const char *missing_function(const struct symtab *running, const struct symtab *map)
{
	vec_for_each(function, &running->functions) {
		uint64_t offset = (*function)->address - running->stext;

		if (offset < running->etext - running->stext &&
		    !symtab_has(map, (*function)->name, map->stext + offset))
			return (*function)->name;
	}
	return NULL;
}

static struct error *check_against_kallsyms(const struct run *run, const struct symtab *map,
					    const char *kallsyms)
{
	const char *missing = NULL;
	struct symtab running;
	struct error *err = map_load(&running, kallsyms);

	/* A kernel that has no kallsyms, or hides it, is what maps are for. */
	if (!err && running.has_stext && running.has_etext)
		missing = missing_function(&running, map);
	error_free(err);
	err = missing ? wrong_map(run, missing, "is not where the running kernel has it") : NULL;
	symtab_free(&running);
	return err;
}

/* The ticks whose counters lie wholly where the map has no code. */
struct strays {
	uint64_t all, in_gaps, in_padding;
	const char *marker; /* before the first of them */
};

/* Both are in order of address. */
static struct strays count_strays(const struct profile *profile, const struct symtab *map)
{
	struct strays strays = {};
	size_t next = 0;

	vec_for_each(sample, &profile->samples) {
		const struct location *at =
			&profile->locations.items[profile->frames.items[sample->frames]];
		const struct symbol *gap = NULL;

		if (profile->images.items[at->image].kind != IMAGE_KERNEL)
			continue;
		strays.all += sample->count;
		for (; next < map->gaps.count; next++) {
			gap = map->gaps.items[next];
			if (gap->address + gap->size >= at->address + profile->step)
				break;
		}
		if (next == map->gaps.count || at->address < gap->address)
			continue;
		strays.marker = strays.marker ?: gap->name;
		strays.in_gaps += sample->count;
		if (gap->role == ROLE_EMPTY_SECTION || gap->size > MOST_UNNAMED_CODE)
			strays.in_padding += sample->count;
	}
	return strays;
}

/* Builds of one release often have text of one length, since its sections are aligned. */
static struct error *check_against_ticks(const struct profile *profile, const struct symtab *map,
					 const char *name)
{
	struct strays strays = count_strays(profile, map);

	if (strays.in_padding > strays.all / 10)
		return error_new(
			"this is the map of another kernel: %" PRIu64 " of %" PRIu64
			" ticks lie where it has only padding; give the map of the build that was profiled",
			strays.in_padding, strays.all);
	if (strays.in_gaps)
		log_warning(
			"%" PRIu64 " of %" PRIu64
			" ticks lie where %s has no function, as after %s, so it may be the map of another build",
			strays.in_gaps, strays.all, name, strays.marker);
	log_note(
		"a copied classic profile cannot prove that the map is its kernel's; with another build's, the names are wrong");
	return NULL;
}

static struct error *fit_classic(struct profile *profile, const struct symtab *map,
				 const char *kallsyms)
{
	struct error *err = NULL;

	if (!map->has_stext || !map->has_etext)
		return error_new(
			"the map has no %s, which a classic profile needs; give the whole map",
			map->has_stext ? "_etext" : "_stext");
	if (map->etext <= map->stext)
		return error_new("the map has _etext before _stext; copy it again");
	if (kallsyms)
		err = check_against_kallsyms(&profile->runs.items[0], map, kallsyms);
	return err ?: classic_place(profile, map->stext, map->etext);
}

struct error *name_kernel(struct naming *naming, const char *path, const char *kallsyms)
{
	struct profile *profile = naming->profile;
	struct symtab map;
	struct error *err = map_load(&map, path);

	if (!err && profile->format == FORMAT_CLASSIC) {
		err = fit_classic(profile, &map, kallsyms);
		if (!err && !profile->live)
			err = check_against_ticks(profile, &map, input_name(path));
		err = error_prefix(err, input_name(path));
		if (!err)
			naming_choose(naming, profile_kernel(profile, 0), &map, 0);
	} else if (!err) {
		err = error_prefix(fit_runs(naming, &map, input_name(path)), input_name(path));
	}
	symtab_free(&map);
	return err;
}
