// SPDX-License-Identifier: GPL-2.0
/* Open addressing, at most half full. */
#include "base/index_set.h"

#include <stdlib.h>

#include "base/alloc.h"

void index_set_grow(struct index_set *set)
{
	size_t nr_slots = MAX(2 * set->nr_slots, 64);
	struct index_slot *slots = xcalloc(nr_slots, sizeof(*slots));

	for (size_t i = 0; i < set->nr_slots; i++) {
		size_t at = set->slots[i].hash & (nr_slots - 1);

		if (!set->slots[i].number)
			continue;
		while (slots[at].number)
			at = (at + 1) & (nr_slots - 1);
		slots[at] = set->slots[i];
	}
	free(set->slots);
	set->slots = slots;
	set->nr_slots = nr_slots;
}

void index_set_free(struct index_set *set)
{
	free(set->slots);
	*set = (struct index_set){};
}
