/* SPDX-License-Identifier: GPL-2.0 */
/* The web page of kprof diff. That of one profile is export_html(). */
#ifndef KPROF_OUTPUT_HTML_H
#define KPROF_OUTPUT_HTML_H

#include "analysis/query.h"
#include "output/table.h"

/*
 * Shows those columns of rows that have headings, and a differential flame graph of the
 * non-idle samples that the filter's conditions select. notes is an array of texts, or NULL.
 * Fails only if the stream does.
 */
struct error *html_write_diff(FILE *out, struct labels *a, struct labels *b,
			      const struct table *rows, const struct query *filter,
			      json_t *notes) MUST_CHECK;

#endif
