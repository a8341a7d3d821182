// SPDX-License-Identifier: GPL-2.0
/* Works out which file is on which side, and reads them all alike. */
#include "cli/sides.h"

#include "analysis/filter.h"
#include "base/alloc.h"
#include "base/log.h"
#include "cli/load.h"
#include "cli/names.h"
#include "cli/subcommands.h"
#include "output/view_diff.h"
#include "output/views.h"
#include "profile/merge.h"

#define MIXED_SOURCES                                                                          \
	"the sources differ, and each puts code that runs with interrupts off in other rows; " \
	"take every profile with the same --source"

bool options_split_a_file(const struct options *options)
{
	return (option(options, OPT_CPUS_A) && option(options, OPT_CPUS_B)) ||
	       (option(options, OPT_TIME_A) && option(options, OPT_TIME_B));
}

static size_t operands_before_vs(const struct options *options)
{
	size_t count = options->nr_operands;

	for (size_t i = 0; i < options->nr_operands; i++)
		vec_for_each(word, &options->after_vs)
			count -= *word == options->operands[i];
	return count;
}

static struct error *choose_sides(struct sides *sides, const struct options *options)
{
	size_t count = options->nr_operands, on_a = 1, pipes = 0;

	if (option(options, OPT_VS)) {
		on_a = operands_before_vs(options);
		if (!on_a || on_a == count || options->values[OPT_VS].count > 1)
			return usage_error("--vs parts two lists of files; give A... --vs B...");
	} else if (count > 2) {
		return usage_error("it is unclear which files are on which side; put --vs between");
	} else if (count == 1 && !options_split_a_file(options)) {
		return usage_error("there is nothing to compare %s with; give a second file, or "
				   "both --cpus-a and --cpus-b, or --time-a and --time-b",
				   options->operands[0]);
	}
	for (size_t i = 0; i < MAX(count, 2); i++) {
		struct member member = { .path = options->operands[i % count],
					 .side = i < on_a ? SIDE_A : SIDE_B };

		pipes += !strcmp(member.path, "-");
		vec_push(&sides->members, member);
	}
	if (pipes > 1)
		return usage_error("standard input can be read only once; save it to a file");
	return NULL;
}

static struct error *narrow_to_cpus(struct member *member, const struct options *options)
{
	enum option_id flag = member->side == SIDE_A ? OPT_CPUS_A : OPT_CPUS_B;
	struct cpulist cpus = {};
	struct error *err = NULL;

	vec_for_each(list, &options->values[flag])
		err = err ?: as_usage_error(cpulist_parse(&cpus, *list));
	if (err || !option(options, flag))
		return err;
	if (member->profile.format == FORMAT_CLASSIC)
		return error_new("%s is a classic profile, which does not tell CPUs apart; "
				 "leave out --cpus-a and --cpus-b",
				 member->profile.origin);
	return filter_cpus(&member->profile, &cpus);
}

static struct error *load_member(struct member *member, const struct options *options)
{
	const char *stretch = option(options, member->side == SIDE_A ? OPT_TIME_A : OPT_TIME_B) ?:
				      option(options, OPT_TIME);

	return load_stretch(&member->profile, member->path, stretch) ?:
		       narrow_to_cpus(member, options);
}

/* The sides may be of different kernels, so a map is for each file that accepts it. */
static struct error *name_member(const struct options *options, struct member *member)
{
	struct name_options names = { .search = options->search, .root = "" };

	vec_for_each(map, &options->values[OPT_MAP]) {
		struct error *misfit;

		names.map = *map;
		misfit = name_profile(&member->profile, &names);
		if (!misfit) {
			member->map = *map;
			return NULL;
		}
		log_note("%s is not used for %s: %s", *map, member->profile.origin,
			 misfit->message);
		error_free(misfit);
	}
	names.map = NULL;
	return name_profile(&member->profile, &names);
}

static struct error *check_maps_are_used(const struct sides *sides, const struct options *options)
{
	vec_for_each(map, &options->values[OPT_MAP]) {
		bool used = false;

		vec_for_each(member, &sides->members)
			used |= member->map && !strcmp(member->map, *map);
		if (!used)
			return error_new("%s names none of the profiles; give one map for each "
					 "profiled kernel, or leave it out",
					 *map);
	}
	return NULL;
}

struct error *sides_read(struct sides *sides, const struct options *options, enum series_id series)
{
	struct error *err = choose_sides(sides, options);

	if (!err && option(options, OPT_PER))
		err = per_parse(&sides->per, option(options, OPT_PER), true);
	vec_for_each(member, &sides->members) {
		err = err				   ?:
			      load_member(member, options) ?:
							     require_series(&member->profile, series);
		err = err   ?:
			      profile_check_units(&sides->members.items[0].profile,
						  &member->profile);
		err = err ?: name_member(options, member);
	}
	err = err ?: check_maps_are_used(sides, options);
	for (size_t i = 0; !err && i < sides->members.count; i++) {
		log_audit(&sides->members.items[i].profile, IN_BRIEF);
		setup_add(&sides->setup, sides->members.items[i].side,
			  &sides->members.items[i].profile);
	}
	return err;
}

static void choose_unit(struct sides *sides)
{
	VEC(const struct profile *) profiles = {};

	vec_for_each(member, &sides->members)
		vec_push(&profiles, &member->profile);
	sides->per = per_choose(profiles.items, profiles.count);
	vec_free(&profiles);
}

struct error *sides_count_units(struct sides *sides, const struct options *options, bool choose)
{
	size_t files[NR_SIDES] = {};

	sides->has_unit = choose || option(options, OPT_PER);
	if (!sides->has_unit)
		return NULL;
	if (!option(options, OPT_PER))
		choose_unit(sides);
	vec_for_each(member, &sides->members)
		files[member->side]++;
	vec_for_each(member, &sides->members) {
		struct error *err =
			count_units(&sides->per, &member->profile, member->side, &member->units);

		if (err)
			return err;
		sides->throughput[member->side] +=
			member->units / profile_seconds(&member->profile) / files[member->side];
	}
	return NULL;
}

/* Frees the line. */
static void add_note(json_t *notes, char *line)
{
	log_line("%s", line);
	json_array_append_new(notes, json_text(line));
	free(line);
}

json_t *sides_notes(const struct sides *sides)
{
	json_t *notes = json_array();

	vec_for_each(setting, &sides->setup.settings) {
		char *a = setting_text(setting, SIDE_A), *b = setting_text(setting, SIDE_B);

		if (setting_differs(setting))
			add_note(notes, xasprintf("set-up differs in %s: A has %s; B has %s",
						  setting->name, a, b));
		free(a);
		free(b);
	}
	if (setup_mixes_sources(&sides->setup))
		add_note(notes, xstrdup("warning: " MIXED_SOURCES));
	if (sides->has_unit && sides->per.type != PER_SECONDS) {
		char *unit = per_text(&sides->per);

		add_note(notes,
			 xasprintf("throughput in %s: A has %.0f a second; B has %.0f (%+.1f%%)",
				   unit, sides->throughput[SIDE_A], sides->throughput[SIDE_B],
				   percent(sides->throughput[SIDE_B], sides->throughput[SIDE_A]) -
					   100));
		free(unit);
	}
	return notes;
}

json_t *sides_meta(const struct sides *sides)
{
	json_t *files[NR_SIDES] = { json_array(), json_array() }, *warnings = json_array(), *meta;
	char *unit;

	vec_for_each(member, &sides->members)
		json_array_append_new(files[member->side], view_meta(&member->profile));
	if (setup_mixes_sources(&sides->setup))
		json_array_append_new(warnings, json_string(MIXED_SOURCES));
	meta = json_pack("{so so so so}", "a", files[SIDE_A], "b", files[SIDE_B], "differences",
			 view_differences(&sides->setup), "warnings", warnings);
	if (!sides->has_unit)
		return meta;
	unit = per_text(&sides->per);
	json_object_set_new(meta, "per",
			    json_pack("{so sf sf}", "unit", json_text(unit), "a_per_second",
				      sides->throughput[SIDE_A], "b_per_second",
				      sides->throughput[SIDE_B]));
	free(unit);
	return meta;
}

void sides_free(struct sides *sides)
{
	vec_for_each(member, &sides->members)
		profile_free(&member->profile);
	vec_free(&sides->members);
	setup_free(&sides->setup);
}
