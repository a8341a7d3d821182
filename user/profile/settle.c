// SPDX-License-Identifier: GPL-2.0
/* The time stays in the slices in which it passed. */
#include "profile/settle.h"

#include "base/alloc.h"
#include "base/macros.h"
#include "profile/lengths.h"
#include "profile/slices.h"
#include "profile/cuts.h"

/* All that the two entries of one wait have in common. */
struct place {
	struct attributes attributes;
	uint64_t lock;
};

/* The time of an entry with no waker, in one slice. */
struct part {
	struct slice *slice;
	size_t gain;
};

typedef VEC(struct part) parts;

/* Where the earlier part of a wait can be: at its stack, or at one that was cut since the thread woke too soon. */
enum earlier {
	AT_ITS_STACK,
	AT_A_CUT_STACK,
	NR_EARLIER
};

static struct place place_of(const struct profile *profile, const struct sample *wait,
			     enum earlier earlier)
{
	struct place place = { wait->attributes, link_of(profile, wait)->lock };

	place.attributes.link = place.attributes.lengths = 0;
	if (earlier == AT_A_CUT_STACK) {
		place.attributes.frames = 0;
		place.attributes.depth = 0;
		place.attributes.flags = 0;
	}
	return place;
}

/* For each entry that has time in another with no waker, that one; else NO_INDEX. The caller frees them. */
static uint32_t *find_unwoken(const struct profile *profile, enum earlier earlier)
{
	uint32_t *found = no_indices(profile->waits.count);
	VEC(uint32_t) unwoken = {};
	struct intern places = {};

	vec_for_each(wait, &profile->waits) {
		struct place place = place_of(profile, wait, earlier);

		if ((earlier == AT_ITS_STACK || cut_of(wait->flags) == CUT_ASLEEP) && wait->link &&
		    !link_of(profile, wait)->party &&
		    intern_bytes(&places, &place, sizeof(place)) == unwoken.count)
			vec_push(&unwoken, wait - profile->waits.items);
	}
	for (uint32_t i = 0; i < profile->waits.count; i++) {
		struct place place = place_of(profile, &profile->waits.items[i], earlier);
		uint32_t index = lengths_of(profile, &profile->waits.items[i])->earlier_ns ?
					 intern_find(&places, &place, sizeof(place)) :
					 NO_INDEX;

		if (index != NO_INDEX && unwoken.items[index] != i)
			found[i] = unwoken.items[index];
	}
	vec_free(&unwoken);
	intern_free(&places);
	return found;
}

static void move_time(struct profile *profile, uint32_t to, uint32_t index, uint64_t ns)
{
	struct sample *from = &profile->waits.items[index];

	ns = MIN(ns, from->count);
	profile->waits.items[to].count += ns;
	from->count -= ns;
	if (from->lengths) {
		struct lengths *left = &profile->lengths.items[from->lengths - 1];

		left->max_ns = MIN(left->max_ns, from->count);
	}
}

/* Takes the latest time first, and returns how much it lacked. */
static uint64_t move_parts(struct profile *profile, uint32_t to, parts *from, uint64_t ns)
{
	while (ns && from->count) {
		struct part part = from->items[from->count - 1];
		struct gain *gain = &part.slice->gains.items[part.gain];
		uint64_t moved = MIN(ns, gain->value);

		move_time(profile, to, gain->row, moved);
		ns -= moved;
		gain->value -= moved;
		from->count -= !gain->value;
		gains_add(&part.slice->gains, GAINS_WAITS, to, FIGURE_COUNT, moved);
	}
	return ns;
}

/* First from earlier slices, and then from this one, which may hold several drains. */
static void settle_slice(struct profile *profile, struct slice *slice,
			 uint32_t *const unwoken[NR_EARLIER], parts *of_entry)
{
	size_t count = slice->gains.count;

	for (int pass = 0; pass < 2; pass++) {
		for (size_t i = 0; i < count; i++) {
			struct gain gain = slice->gains.items[i];

			if (gain.table != GAINS_WAITS || gain.figure != FIGURE_EARLIER)
				continue;
			for (enum earlier at = 0; at < NR_EARLIER; at++)
				if (unwoken[at][gain.row] != NO_INDEX)
					gain.value = move_parts(profile, gain.row,
								&of_entry[unwoken[at][gain.row]],
								gain.value);
			slice->gains.items[i].value = pass ? 0 : gain.value;
		}
		for (size_t i = 0; !pass && i < count; i++) {
			const struct gain *gain = &slice->gains.items[i];

			if (gain->table == GAINS_WAITS && gain->figure == FIGURE_COUNT &&
			    !link_of(profile, &profile->waits.items[gain->row])->party)
				vec_push(&of_entry[gain->row], (struct part){ slice, i });
		}
	}
}

static void drop_empty_gains(struct slice *slice)
{
	size_t kept = 0;

	vec_for_each(gain, &slice->gains)
		if (gain->value)
			slice->gains.items[kept++] = *gain;
	slice->gains.count = kept;
}

static bool has_time(const void *wait, UNUSED const void *context)
{
	return ((const struct sample *)wait)->count;
}

void profile_settle_waits(struct profile *profile)
{
	parts *of_entry = xcalloc(profile->waits.count, sizeof(*of_entry));
	uint32_t *unwoken[NR_EARLIER] = { find_unwoken(profile, AT_ITS_STACK),
					  find_unwoken(profile, AT_A_CUT_STACK) };

	vec_for_each(run, &profile->runs) {
		vec_for_each(slice, &run->slices)
			settle_slice(profile, slice, unwoken, of_entry);
		vec_for_each(slice, &run->slices)
			drop_empty_gains(slice);
	}
	for (size_t i = 0; i < profile->waits.count; i++) {
		const struct sample *wait = &profile->waits.items[i];

		if (unwoken[AT_ITS_STACK][i] != NO_INDEX &&
		    !profile->runs.items[wait->run].slices.count)
			move_time(profile, i, unwoken[AT_ITS_STACK][i],
				  lengths_of(profile, wait)->earlier_ns);
		vec_free(&of_entry[i]);
	}
	vec_for_each(lengths, &profile->lengths)
		lengths->earlier_ns = 0;
	profile_keep_rows(profile, GAINS_WAITS, has_time, NULL);
	free(of_entry);
	for (enum earlier at = 0; at < NR_EARLIER; at++)
		free(unwoken[at]);
}
