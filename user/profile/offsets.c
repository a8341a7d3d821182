// SPDX-License-Identifier: GPL-2.0
/* Gives each counted instruction an entry and a location of its own. */
#include "profile/offsets.h"

#include "base/macros.h"
#include "profile/slices.h"

static uint32_t location_at(struct profile *profile, struct intern *added, uint32_t start,
			    uint32_t offset)
{
	const uint32_t key[] = { start, offset };
	size_t known = added->keys.count, first = profile->locations.count - known;
	uint32_t index = intern_bytes(added, key, sizeof(key));
	const struct location *function = &profile->locations.items[start];

	if (index == known)
		vec_push(&profile->locations,
			 (struct location){ function->image, function->function,
					    .address = function->address + offset });
	return first + index;
}

static bool has_its_instruction(const void *sample, UNUSED const void *context)
{
	return !(((const struct sample *)sample)->flags & SAMPLE_BY_OFFSET);
}

/* Each offset is about to become a sample. */
static void move_gains(struct profile *profile)
{
	vec_for_each(run, &profile->runs)
		vec_for_each(slice, &run->slices)
			vec_for_each(gain, &slice->gains)
				if (gain->table == GAINS_OFFSETS)
					*gain = (struct gain){ gain->value,
							       profile->samples.count + gain->row,
							       GAINS_SAMPLES, FIGURE_COUNT };
}

void profile_apply_offsets(struct profile *profile)
{
	struct intern added = {};

	move_gains(profile);
	vec_for_each(each, &profile->offsets) {
		struct sample sample = profile->samples.items[each->entry];
		uint32_t *frames =
			vec_reserve(&profile->frames, profile->frames.count + sample.depth);

		memcpy(frames + profile->frames.count, frames + sample.frames,
		       sample.depth * sizeof(*frames));
		sample.frames = profile->frames.count;
		profile->frames.count += sample.depth;
		frames[sample.frames] =
			location_at(profile, &added, frames[sample.frames], each->offset);
		sample.count = each->count;
		sample.flags &= ~SAMPLE_BY_OFFSET;
		vec_push(&profile->samples, sample);
	}
	profile_keep_rows(profile, GAINS_SAMPLES, has_its_instruction, NULL);
	vec_free(&profile->offsets);
	intern_free(&added);
}
