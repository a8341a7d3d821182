/* SPDX-License-Identifier: GPL-2.0 */
/* Stacks merged from the root outwards, as a flame graph draws them. */
#ifndef KPROF_ANALYSIS_FLAME_H
#define KPROF_ANALYSIS_FLAME_H

#include "analysis/flame_types.h"

void flame_build(struct flame *flame, const struct flame_request *request);
void flame_free(struct flame *flame);

const char *frame_kind_name(enum frame_kind kind);

static inline const struct flame_frame *flame_frame(const struct flame *flame,
						    const struct flame_node *node)
{
	return &flame->frames.items[node->frame];
}

#endif
