/* SPDX-License-Identifier: GPL-2.0 */
/* The frames of each entry in a flame graph, from the root outwards. */
#ifndef KPROF_ANALYSIS_FLAME_PATHS_H
#define KPROF_ANALYSIS_FLAME_PATHS_H

#include "analysis/flame_types.h"

struct flame_path {
	size_t at, end; /* in steps */
	struct amount amount;
	uint32_t entry, side;
};

/* A zeroed one is empty. */
struct flame_paths {
	VEC(struct flame_path) all;
	VEC(uint32_t) steps; /* indices of the flame's frames */
	struct intern frames;
};

/* Adds the frame to the flame if it is new. */
uint32_t flame_paths_frame(struct flame_paths *paths, struct flame *flame, enum frame_kind kind,
			   const char *image, const char *name);

/* Adds each entry that the request selects of that side. flame.stacks must be set. */
void flame_paths_add(struct flame_paths *paths, struct flame *flame,
		     const struct flame_request *request, unsigned int side);
void flame_paths_free(struct flame_paths *paths);

/* Whether each side has a run with one of those flags. */
bool flame_sides_have(const struct flame_request *request, uint32_t flags);

#endif
