/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Gives a profile's locations their functions. Choose a checked table for any
 * of its images, then apply them all. Other images keep the profile's own names,
 * and those of user code keep their functions exactly.
 */
#ifndef KPROF_SYMBOLS_NAMING_H
#define KPROF_SYMBOLS_NAMING_H

#include "profile/profile.h"
#include "symbols/symtab.h"

struct image_names {
	struct symtab table;
	uint64_t shift; /* a run-time address, less the table's */
	bool chosen;
	bool borrowed; /* the table is another image's */
};

struct naming {
	struct profile *profile;
	struct image_names *images; /* one for each of the profile's */
};

void naming_init(struct naming *naming, struct profile *profile);
void naming_free(struct naming *naming);

/* Takes the finished table over, and leaves *table zeroed. */
void naming_choose(struct naming *naming, uint32_t image, struct symtab *table, uint64_t shift);

/* Uses the table that was chosen for another image, which must keep it. */
void naming_share(struct naming *naming, uint32_t image, uint32_t owner, uint64_t shift);

/* Before a choice: a symbol that the profile has for that image and the table lacks, or NULL. */
const struct symbol *naming_conflict(const struct naming *naming, uint32_t image,
				     const struct symtab *table, uint64_t shift);

/* Replaces the profile's functions. With unsampled, lists all those in each chosen image's text. */
void naming_apply(struct naming *naming, bool unsampled);

#endif
