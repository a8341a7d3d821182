/* SPDX-License-Identifier: GPL-2.0 */
/* The formats of kprof export. A new one is a file, and a row in cli/cmd_export.c. */
#ifndef KPROF_OUTPUT_EXPORT_H
#define KPROF_OUTPUT_EXPORT_H

#include <stdio.h>

#include "analysis/flame.h"

struct export
{
	struct labels *series[NR_SERIES]; /* of one profile; NULL for one that it lacks */
	enum series_id shown;
	const struct query *filter; /* its keys are only for the flame graphs */
	const struct flame *flame; /* of the series that is shown */
	bool keep_time; /* in pprof, though a store may refuse it */
};

/* The caller looks for errors on the stream. */
void export_html(FILE *out, const struct export *export);
void export_svg(FILE *out, const struct export *export);
void export_folded(FILE *out, const struct export *export);
void export_pprof(FILE *out, const struct export *export);

/* Whether it reads MODULE:FUNCTION where frames have no colour. */
static inline bool frame_has_module_prefix(const struct flame_frame *frame)
{
	return frame->kind == FRAME_MODULE && *frame->image && !strstr(frame->name, ":unknown");
}

#endif
