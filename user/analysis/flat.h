/* SPDX-License-Identifier: GPL-2.0 */
/* The flat profile of kernel mode: a row for each function, with its sampled addresses. */
#ifndef KPROF_ANALYSIS_FLAT_H
#define KPROF_ANALYSIS_FLAT_H

#include "profile/profile.h"

struct flat_bin {
	uint64_t address;
	uint64_t count;
};

/* Loads of a module, and boots of a kernel, share their rows, at the addresses of the first. */
struct flat_row {
	const struct image *image;
	const char *name; /* NULL for one address of a module that is in no function */
	uint64_t start;
	uint64_t size;
	uint64_t count;
	size_t first_bin, nr_bins; /* by address */
};

struct flat {
	VEC(struct flat_row) rows; /* the kernel's by address, then modules by name and address */
	VEC(struct flat_bin) bins;
	uint64_t total; /* of the rows */
	uint64_t unknown; /* in kernel mode, but in no row */
};

/* Points into the profile, which must not change meanwhile. Empty rows come only with unsampled. */
void flat_build(struct flat *flat, const struct profile *profile, bool unsampled);
void flat_free(struct flat *flat);

#endif
