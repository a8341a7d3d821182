// SPDX-License-Identifier: GPL-2.0
/* Sums kernel-mode samples by function. */
#include "analysis/flat.h"

#include <string.h>

#include "analysis/late.h"
#include "base/alloc.h"

/* A count at one place in a row. */
struct hit {
	const struct image *image;
	const char *name;
	uint64_t start;
	uint64_t size;
	int64_t offset; /* from start; below 0 in padding */
	uint64_t count;
};

struct hits {
	VEC(struct hit) all;
	uint64_t *shifts; /* by run */
};

/* What stays the same when a module is loaded again elsewhere. */
static uint64_t position(const struct hit *hit)
{
	return hit->start - (hit->image->kind == IMAGE_MODULE ? hit->image->start : 0);
}

static int compare_images(const struct image *a, const struct image *b)
{
	if (a == b)
		return 0;
	return COMPARE(a->kind, b->kind)	?:
		       strcmp(a->name, b->name) ?:
		       COMPARE(a->flags & KPROF_IMAGE_INIT, b->flags & KPROF_IMAGE_INIT);
}

static int compare_rows(const struct hit *a, const struct hit *b)
{
	return compare_images(a->image, b->image)	 ?:
		       COMPARE(position(a), position(b)) ?:
		       COMPARE(a->size, b->size)	 ?:
							   strcmp(a->name ?: "", b->name ?: "");
}

static int compare_hits(const void *left, const void *right)
{
	const struct hit *a = left, *b = right;

	return compare_rows(a, b) ?: COMPARE(a->offset, b->offset);
}

/* How far KASLR put each run's kernel from where the first run of that kernel had it. */
static void find_shifts(uint64_t *shifts, const struct profile *profile)
{
	struct intern kernels = {};
	VEC(uint64_t) firsts = {};

	vec_for_each(run, &profile->runs) {
		const struct named_address *anchor = run->anchors.items;
		const char *key[] = { run->release, run->arch, NULL };
		uint32_t index;

		if (!run->anchors.count)
			continue;
		key[2] = anchor->name;
		index = intern_bytes(&kernels, key, sizeof(key));
		if (index == firsts.count)
			vec_push(&firsts, anchor->address);
		shifts[run - profile->runs.items] = anchor->address - firsts.items[index];
	}
	vec_free(&firsts);
	intern_free(&kernels);
}

static bool is_kernel_mode(const struct image *image)
{
	return image->kind == IMAGE_KERNEL || image->kind == IMAGE_MODULE ||
	       image->kind == IMAGE_UNKNOWN;
}

static struct hit function_hit(const struct profile *profile, const struct function *function)
{
	return (struct hit){
		.image = &profile->images.items[function->image],
		.name = function->name,
		.start = function->start,
		.size = function->size,
	};
}

static void add_hit(struct hits *hits, struct hit hit)
{
	if (hit.image->kind == IMAGE_KERNEL)
		hit.start -= hits->shifts[hit.image->run];
	if (is_kernel_mode(hit.image))
		vec_push(&hits->all, hit);
}

/* A name that is not NULL takes the place of the function's. */
static void add_location(struct flat *flat, struct hits *hits, const struct profile *profile,
			 const struct location *location, const char *name, uint64_t count)
{
	struct hit hit = {
		.image = &profile->images.items[location->image],
		.start = location->address,
		.size = 1,
	};

	if (location->function != NO_INDEX && is_kernel_mode(hit.image)) {
		hit = function_hit(profile, &profile->functions.items[location->function]);
	} else if (hit.image->kind != IMAGE_MODULE) {
		flat->unknown += count;
		return;
	}
	hit.offset = location->address - hit.start;
	hit.name = name ?: hit.name;
	hit.count = count;
	add_hit(hits, hit);
}

static void add_samples(struct flat *flat, struct hits *hits, const struct profile *profile)
{
	uint64_t *counts = xcalloc(profile->locations.count, sizeof(*counts));

	vec_for_each(sample, &profile->samples) {
		const char *name = late_name(profile, sample);

		if (sample->context == KPROF_CONTEXT_USER)
			continue;
		if (name)
			add_location(
				flat, hits, profile,
				&profile->locations.items[profile->frames.items[sample->frames]],
				name, sample->count);
		else if (sample->depth)
			counts[profile->frames.items[sample->frames]] += sample->count;
		else
			flat->unknown += sample->count;
	}
	for (size_t i = 0; i < profile->locations.count; i++)
		if (counts[i])
			add_location(flat, hits, profile, &profile->locations.items[i], NULL,
				     counts[i]);
	free(counts);
}

static void add_to_row(struct flat *flat, struct flat_row *row, const struct hit *hit)
{
	uint64_t address = row->start + hit->offset;

	if (!row->nr_bins || flat->bins.items[flat->bins.count - 1].address != address) {
		vec_push(&flat->bins, (struct flat_bin){ .address = address });
		row->nr_bins++;
	}
	flat->bins.items[flat->bins.count - 1].count += hit->count;
	row->count += hit->count;
}

static void add_row(struct flat *flat, const struct hit *hits, size_t count)
{
	struct flat_row row = { .first_bin = flat->bins.count };
	const struct hit *first_load = hits;

	for (size_t i = 1; i < count; i++)
		if (hits[i].image < first_load->image)
			first_load = &hits[i];
	row.image = first_load->image;
	row.name = first_load->name;
	row.start = first_load->start;
	row.size = first_load->size;

	for (size_t i = 0; i < count; i++)
		if (hits[i].count)
			add_to_row(flat, &row, &hits[i]);
	flat->total += row.count;
	vec_push(&flat->rows, row);
}

void flat_build(struct flat *flat, const struct profile *profile, bool unsampled)
{
	struct hits hits = { .shifts = xcalloc(profile->runs.count, sizeof(*hits.shifts)) };

	*flat = (struct flat){};
	find_shifts(hits.shifts, profile);
	if (unsampled)
		vec_for_each(function, &profile->functions)
			add_hit(&hits, function_hit(profile, function));
	add_samples(flat, &hits, profile);
	vec_sort(&hits.all, compare_hits);

	for (size_t first = 0, end; first < hits.all.count; first = end) {
		for (end = first + 1; end < hits.all.count; end++)
			if (compare_rows(&hits.all.items[first], &hits.all.items[end]))
				break;
		add_row(flat, &hits.all.items[first], end - first);
	}
	vec_free(&hits.all);
	free(hits.shifts);
}

void flat_free(struct flat *flat)
{
	vec_free(&flat->rows);
	vec_free(&flat->bins);
}
