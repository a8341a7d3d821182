// SPDX-License-Identifier: GPL-2.0
/* A flame graph as a picture with no script, for a bug tracker or a slide. */
#include <inttypes.h>

#include "analysis/audit.h"
#include "base/alloc.h"
#include "base/text.h"
#include "output/export.h"
#include "output/view_report.h"

/* In pixels. */
#define WIDTH 1200
#define MARGIN 10
#define SPAN (WIDTH - 2 * MARGIN)
#define ROW 17
#define PADDING 3
#define LETTER 6.7
#define NARROWEST 0.1

static const char *const colours[NR_FRAME_KINDS] = {
	[FRAME_GROUP] = "#cfd6e0",     [FRAME_USER] = "#93d3a2",      [FRAME_KERNEL] = "#f8b878",
	[FRAME_MODULE] = "#c9aef0",    [FRAME_INTERRUPT] = "#f59090", [FRAME_IDLE] = "#e4ebf2",
	[FRAME_TRUNCATED] = "#f3ebb4",
};

static bool opens_letter(char byte)
{
	return (byte & 0xc0) != 0x80;
}

/* At most that many letters, the last of them an ellipsis if there are more. */
static void print_text(FILE *out, const char *text, size_t most)
{
	char *safe = safe_text(text);
	size_t letters = 0;

	for (const char *at = safe; *at; at++)
		letters += opens_letter(*at);
	for (const char *at = safe; *at; at++) {
		if (letters > most && opens_letter(*at) && !--most) {
			fputs("&#x2026;", out);
			break;
		}
		if (strchr("<>&\"'", *at)) {
			fprintf(out, "&#%d;", *at);
		} else if (starts_with(at, "\xef\xbf\xbe") || starts_with(at, "\xef\xbf\xbf")) {
			/* Valid UTF-8, but not valid XML. */
			fprintf(out, "\\xef\\xbf\\x%02x", (unsigned char)at[2]);
			at += 2;
		} else {
			putc(*at, out);
		}
	}
	free(safe);
}

static void print_label(FILE *out, double x, size_t row, double width, const char *text)
{
	if (width < 2 * PADDING + 3 * LETTER)
		return;
	fprintf(out, "<text x=\"%.1f\" y=\"%zu\">", x + PADDING, row * ROW + ROW - 5);
	print_text(out, text, (width - 2 * PADDING) / LETTER);
	fputs("</text>", out);
}

static void print_box(FILE *out, double x, size_t row, double width,
		      const struct flame_frame *frame)
{
	fprintf(out, "<rect x=\"%.2f\" y=\"%zu\" width=\"%.2f\" height=\"%d\" fill=\"%s\"/>", x,
		row * ROW, width > 2 ? width - 0.5 : width, ROW - 1, colours[frame->kind]);
	print_label(out, x, row, width, frame->name);
}

static double share(const struct flame *flame, const struct flame_node *node)
{
	return percent(node->total[0].weight, flame->nodes.items[0].total[0].weight);
}

static double width_of(const struct flame *flame, const struct flame_node *node)
{
	return node->depth ? SPAN * share(flame, node) / 100 : SPAN;
}

static void print_node(FILE *out, const struct export *export, const struct flame_node *node,
		       double x, size_t row)
{
	const struct flame_frame *frame = flame_frame(export->flame, node);

	fputs("<g><title>", out);
	print_text(out, frame->name, SIZE_MAX);
	if (*frame->image) {
		fputs(" in ", out);
		print_text(out, frame->image, SIZE_MAX);
	}
	fprintf(out, " (%" PRIu64 " %s, %.2f%%)</title>", node->total[0].samples,
		unit_name(export->series[export->shown]->series->unit), share(export->flame, node));
	print_box(out, x, row, width_of(export->flame, node), frame);
	fputs("</g>\n", out);
}

static void print_nodes(FILE *out, const struct export *export, size_t root_row)
{
	const struct flame *flame = export->flame;
	const struct flame_node *nodes = flame->nodes.items;
	double *lefts = xcalloc(flame->nodes.count, sizeof(*lefts));

	for (size_t i = 0; i < flame->nodes.count; i++) {
		double x = lefts[i];

		if (width_of(flame, &nodes[i]) < NARROWEST)
			continue;
		print_node(out, export, &nodes[i], MARGIN + x, root_row - nodes[i].depth);
		for (uint32_t child = nodes[i].child; child != NO_INDEX;
		     child = nodes[child].sibling) {
			lefts[child] = x;
			x += width_of(flame, &nodes[child]);
		}
	}
	free(lefts);
}

static void print_legend(FILE *out, size_t row)
{
	const double width = 80;

	for (enum frame_kind kind = FRAME_USER; kind < NR_FRAME_KINDS; kind++)
		print_box(out, MARGIN + (kind - FRAME_USER) * width, row, width,
			  &(struct flame_frame){ frame_kind_name(kind), "", kind });
}

/* Takes over the text. Its title has the whole of a line that is too long. */
static void print_heading(FILE *out, size_t row, const char *colour, char *text)
{
	fprintf(out, "<g fill=\"%s\"><title>", colour);
	print_text(out, text, SIZE_MAX);
	fputs("</title>", out);
	print_label(out, MARGIN, row, SPAN, text);
	fputs("</g>\n", out);
	free(text);
}

static char *describe(const struct export *export)
{
	static const char *const titles[NR_SERIES] = { "CPU time", "time off the CPU",
						       "time waiting for locks" };
	char *text = xasprintf("kprof: %s", titles[export->shown]);

	vec_for_each(condition, &export->filter->conditions)
		append(&text, ", %s%s=%s", key_name(condition->key), condition->negated ? "!" : "",
		       condition->glob);
	return text;
}

void export_svg(FILE *out, const struct export *export)
{
	size_t depth = 0, row = 1, root_row, height;
	struct audit audit;

	audit_profile(&audit, export->series[SERIES_SAMPLES]->profile);
	vec_for_each(node, &export->flame->nodes)
		if (width_of(export->flame, node) >= NARROWEST)
			depth = MAX(depth, node->depth);
	root_row = 4 + audit.warnings.count + depth;
	height = (root_row + 4) * ROW;
	fprintf(out,
		"<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
		"<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%zu\" "
		"viewBox=\"0 0 %d %zu\" "
		"font-family=\"monospace\" font-size=\"11\">\n"
		"<rect width=\"100%%\" height=\"100%%\" fill=\"white\"/>\n",
		WIDTH, height, WIDTH, height);
	print_heading(out, row++, "black", describe(export));
	print_heading(out, row++, "#555", xstrdup(audit.summary));
	vec_for_each(warning, &audit.warnings)
		print_heading(out, row++, "#b3261e", xasprintf("warning: %s", *warning));
	print_nodes(out, export, root_row);
	print_legend(out, root_row + 2);
	fputs("\n</svg>\n", out);
	audit_free(&audit);
}
