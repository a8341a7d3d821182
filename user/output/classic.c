// SPDX-License-Identifier: GPL-2.0
/* Prints the flat profile in readprofile's columns, to the byte. */
#include "output/classic.h"

#include <inttypes.h>

#include "analysis/flat.h"
#include "base/alloc.h"
#include "base/text.h"

struct printer {
	FILE *out;
	const struct profile *profile;
	const struct classic_style *style;
	const struct image *kernel;
	struct flat flat;
};

/* Walks a row's sampled bins and, between them, the empty ones from next up to end. */
struct bin_walk {
	const struct flat *flat;
	size_t bin, last_bin;
	uint64_t next, end, step;
};

static bool next_bin(struct bin_walk *walk, struct flat_bin *bin)
{
	bool sampled = walk->bin < walk->last_bin, empty = walk->next < walk->end;

	if (sampled && (!empty || walk->flat->bins.items[walk->bin].address <= walk->next))
		*bin = walk->flat->bins.items[walk->bin++];
	else if (empty)
		*bin = (struct flat_bin){ .address = walk->next };
	else
		return false;
	if (bin->address == walk->next)
		walk->next += walk->step;
	return true;
}

static struct bin_walk walk_sampled(const struct printer *printer, const struct flat_row *row)
{
	return (struct bin_walk){
		.flat = &printer->flat,
		.bin = row->first_bin,
		.last_bin = row->first_bin + row->nr_bins,
	};
}

/*
 * Only a classic profile has empty bins: a snapshot's would be every byte.
 * With trim, they stop where readprofile's -s does, a step short of the end.
 */
static struct bin_walk walk_all(const struct printer *printer, const struct flat_row *row,
				bool trim)
{
	const struct profile *profile = printer->profile;
	struct bin_walk walk = walk_sampled(printer, row);
	uint64_t text = printer->kernel->start, step = profile->step;
	uint64_t start = row->start - text, end = start + row->size, limit;

	if (profile->format != FORMAT_CLASSIC)
		return walk;
	limit = trim ? MAX(end / step, 1) - 1 : DIV_ROUND_UP(end, step);
	walk.step = step;
	walk.next = text + DIV_ROUND_UP(start, step) * step;
	walk.end = text + MIN(limit, profile->nr_counters - 1) * step;
	if (row->nr_bins)
		walk.end = MAX(walk.end, printer->flat.bins.items[walk.last_bin - 1].address);
	return walk;
}

static void print_bins(const struct printer *printer, const struct flat_row *row, const char *name)
{
	struct bin_walk walk =
		printer->style->all ? walk_all(printer, row, false) : walk_sampled(printer, row);
	struct flat_bin bin;

	for (bool first = true; next_bin(&walk, &bin); first = false) {
		if (first)
			fprintf(printer->out, "%s:\n", name);
		fprintf(printer->out, "\t%" PRIx64 "\t%" PRIu64 "\n", bin.address, bin.count);
	}
	if (row->count || printer->style->verbose)
		fprintf(printer->out, "  total\t\t\t\t%" PRIu64 "\n", row->count);
}

static void print_counters(const struct printer *printer, const struct flat_row *row,
			   const char *name)
{
	struct bin_walk walk = walk_all(printer, row, true);
	struct flat_bin bin;

	while (next_bin(&walk, &bin)) {
		bool padding = bin.address < row->start;

		fprintf(printer->out, "\t%#" PRIx64 "\t%s%c%#" PRIx64 "\t%" PRIu64 "\n",
			bin.address, name, padding ? '-' : '+',
			padding ? row->start - bin.address : bin.address - row->start, bin.count);
	}
}

static void print_line(const struct printer *printer, const char *name, uint64_t start,
		       uint64_t size, uint64_t count)
{
	double load = size ? (double)count / size : 0;

	if (printer->style->verbose)
		fprintf(printer->out, "%016" PRIx64 " %-40s %6" PRIu64 " %8.4f\n", start, name,
			count, load);
	else
		fprintf(printer->out, "%6" PRIu64 " %-40s %8.4f\n", count, name, load);
}

static char *row_name(const struct flat_row *row)
{
	const struct image *image = row->image;
	char *name, *safe;

	if (image->kind != IMAGE_MODULE)
		return safe_word(row->name);
	if (row->name)
		name = xasprintf("%s:%s", image->name, row->name);
	else
		name = xasprintf("%s:unknown+0x%" PRIx64, image->name, row->start - image->start);
	safe = safe_word(name);
	free(name);
	return safe;
}

static void print_row(const struct printer *printer, const struct flat_row *row)
{
	char *name = row_name(row);

	if (printer->style->bins) {
		print_bins(printer, row, name);
	} else {
		print_line(printer, name, row->start, row->size, row->count);
		if (printer->style->counters)
			print_counters(printer, row, name);
	}
	free(name);
}

/* Merged runs may be of different kernels, and their order must not matter. */
static uint64_t largest_text(const struct profile *profile)
{
	uint64_t size = 0;

	vec_for_each(image, &profile->images)
		if (image->kind == IMAGE_KERNEL)
			size = MAX(size, image->size);
	return size;
}

void print_classic(FILE *out, const struct profile *profile, const struct classic_style *style)
{
	struct printer printer = {
		.out = out,
		.profile = profile,
		.style = style,
		.kernel = &profile->images.items[profile_kernel(profile, 0)],
	};

	flat_build(&printer.flat, profile, classic_lists_unsampled(style));
	vec_for_each(row, &printer.flat.rows)
		print_row(&printer, row);
	fprintf(out, "%6" PRIu64 " *unknown*\n", printer.flat.unknown);
	print_line(&printer, "total", 0, largest_text(profile), printer.flat.total);
	flat_free(&printer.flat);
}
