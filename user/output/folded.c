// SPDX-License-Identifier: GPL-2.0
/* Folded stacks, as flamegraph.pl reads them: FRAME;FRAME;... COUNT on each line. */
#include <inttypes.h>

#include "base/alloc.h"
#include "base/text.h"
#include "output/export.h"

/*
 * A semicolon would split the frame, a last word of digits would be read as a count, and
 * a spreadsheet would run a line that opens as a formula does.
 */
static bool needs_escape(const char *name, const char *at)
{
	return *at == ';' || (*at == ' ' && !at[strspn(at, " .0123456789")]) ||
	       (at == name && strchr(" =+-@", *at));
}

static void print_name(FILE *out, const char *name)
{
	char *safe = safe_text(name);

	for (const char *at = safe; *at; at++)
		if (needs_escape(safe, at))
			fprintf(out, "\\x%02x", *at);
		else
			putc(*at, out);
	free(safe);
}

static void print_frame(FILE *out, const struct flame_frame *frame)
{
	if (frame_has_module_prefix(frame)) {
		print_name(out, frame->image);
		putc(':', out);
	}
	print_name(out, frame->name);
}

/* All of them end to end, to stay in the cache. Frame n is from starts[n] to starts[n + 1]. */
static char *print_frames(const struct flame *flame, size_t *starts)
{
	size_t size;
	char *text;
	FILE *out = open_memstream(&text, &size);

	if (!out)
		out_of_memory();
	for (size_t i = 0; i < flame->frames.count; i++) {
		print_frame(out, &flame->frames.items[i]);
		starts[i + 1] = ftell(out);
	}
	if (ferror(out) || fclose(out) || !text)
		out_of_memory();
	return text;
}

void export_folded(FILE *out, const struct export *export)
{
	const struct flame *flame = export->flame;
	size_t *starts = xcalloc(flame->frames.count + 1, sizeof(*starts));
	char *text = print_frames(flame, starts);
	VEC(uint32_t) stack = {};

	vec_for_each(leaf, &flame->nodes) {
		if (!leaf->self)
			continue;
		for (const struct flame_node *node = leaf; node->depth;
		     node = &flame->nodes.items[node->parent])
			vec_push(&stack, node->frame);
		while (stack.count) {
			const size_t *start = &starts[stack.items[--stack.count]];

			fwrite_unlocked(text + start[0], 1, start[1] - start[0], out);
			putc_unlocked(stack.count ? ';' : ' ', out);
		}
		fprintf(out, "%" PRIu64 "\n", leaf->self);
	}
	vec_free(&stack);
	free(text);
	free(starts);
}
