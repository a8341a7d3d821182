/* SPDX-License-Identifier: GPL-2.0 */
/* What an entry's link says, with no help from the rest of the profile. The caller frees each text. */
#ifndef KPROF_PROFILE_LINKS_H
#define KPROF_PROFILE_LINKS_H

#include "base/text.h"
#include "profile/profile.h"

static inline bool lock_spins(enum kprof_lock type)
{
	return type == KPROF_LOCK_SPINLOCK || type == KPROF_LOCK_RWLOCK;
}

static inline bool link_is_named(const struct link *link)
{
	return *link->lock_name && !ends_with(link->lock_name, ":");
}

/* Its name less any module; or else its address; or "". */
char *link_lock(const struct link *link);

/* Such as server/123, irq:24 or timer:process_timeout; or "". */
char *link_party(const struct profile *profile, const struct link *link);

/* A wait's state, or whether a sample was spinning or holding; or "". It is not allocated. */
const char *state_name(const struct profile *profile, const struct sample *entry);

#endif
