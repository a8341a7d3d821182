/* SPDX-License-Identifier: GPL-2.0 */
/* What a whole profile knows of each lock: who takes it most, and where its holders were. */
#ifndef KPROF_ANALYSIS_LOCKS_H
#define KPROF_ANALYSIS_LOCKS_H

#include "profile/profile.h"

/* The strings belong to the index, and are "" for what is not known. */
struct lock_facts {
	const char *name; /* as the key lock gives it */
	const char *class; /* the same for all instances */
	const char *holders; /* of a spinlock or an rwlock: the sites, the commonest first */
	const char *holder_ran; /* the function that its holders were sampled in most */
	const struct sample *holder_sample; /* the commonest of those, or NULL */
};

/* Zeroed but for the profile, it is built at its first use. */
struct lock_index {
	const struct profile *profile;
	uint32_t *lock_of; /* of each link */
	VEC(struct lock_facts) locks;
	struct intern strings;
};

/* For an entry whose link has a lock. */
const struct lock_facts *lock_facts(struct lock_index *index, const struct sample *entry);
void lock_index_free(struct lock_index *index);

/* The same for each link that has one lock. */
uint32_t lock_number(struct lock_index *index, const struct sample *entry);

#endif
