/* SPDX-License-Identifier: GPL-2.0 */
/* The lengths of waits, in the module's buckets. */
#ifndef KPROF_PROFILE_LENGTHS_H
#define KPROF_PROFILE_LENGTHS_H

#include "profile/profile.h"

/* The shortest duration that is counted in it. */
static inline uint64_t bucket_start(unsigned int bucket)
{
	return bucket < 8 ? 32 * bucket : (uint64_t)(8 + bucket % 8) << (4 + bucket / 8);
}

/* The entry's; empty ones if it has none. */
const struct lengths *lengths_of(const struct profile *profile, const struct sample *entry);

/* Returns how many buckets it gained. The caller frees them with vec_free(). */
size_t lengths_add(struct lengths *to, const struct lengths *from);

/* At most an eighth too high. 0 if no wait has ended. */
uint64_t lengths_p99_ns(const struct lengths *lengths);

/* The sum of the squares of the lengths, in ns. */
double lengths_squares(const struct lengths *lengths);

#endif
