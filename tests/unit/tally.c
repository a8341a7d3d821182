// SPDX-License-Identifier: GPL-2.0
/* Sums each count times a hash of its group, so that neither order nor splitting matters. */
#include "tally.h"

#include <string.h>

#include "base/macros.h"
#include "profile/lengths.h"

static uint64_t mix(uint64_t hash, uint64_t value)
{
	hash = (hash ^ value) * 0xd6e8feb86659fd93;
	return hash ^ hash >> 32;
}

static uint64_t mix_text(uint64_t hash, const char *text)
{
	return mix(hash, hash_bytes(text, strlen(text)));
}

static uint64_t group_of(const struct profile *profile, const struct sample *entry,
			 enum tally_detail detail)
{
	uint64_t hash = mix(mix(1, entry->cpu), entry->irq);
	size_t depth = detail == TALLY_ALL ? entry->depth : MIN(entry->depth, 1);

	hash = mix(hash, entry->context << 16 | entry->kind << 8 | entry->wait);
	hash = mix_text(hash, entry->syscall);
	hash = mix(mix_text(hash, link_of(profile, entry)->lock_name),
		   link_of(profile, entry)->party);
	if (detail == TALLY_PLACE)
		return hash;
	if (entry->task != NO_INDEX)
		hash = mix_text(hash, profile->tasks.items[entry->task].process);
	if (entry->task != NO_INDEX && detail == TALLY_ALL)
		hash = mix(hash, profile->tasks.items[entry->task].tid);
	for (size_t i = 0; i < depth; i++) {
		const struct location *at =
			&profile->locations.items[profile->frames.items[entry->frames + i]];

		hash = mix_text(hash, profile->images.items[at->image].name);
		if (at->function != NO_INDEX)
			hash = mix_text(hash, profile->functions.items[at->function].name);
		if (detail == TALLY_ALL)
			hash = mix(hash, at->address);
	}
	return hash;
}

static uint64_t tally_entry(const struct profile *profile, const struct sample *entry,
			    enum tally_detail detail)
{
	uint64_t group = group_of(profile, entry, detail), sum = entry->count * group;

	vec_for_each(each, &lengths_of(profile, entry)->buckets)
		sum += each->count * mix(group, each->bucket);
	return sum;
}

uint64_t tally(const struct profile *profile, enum tally_detail detail)
{
	uint64_t sum = 0;

	for (enum series_id id = 0; id < NR_SERIES; id++)
		vec_for_each(entry, &profile->series[id])
			sum += tally_entry(profile, entry, detail);
	return sum;
}
