// SPDX-License-Identifier: GPL-2.0
/* Finds the ranges that hold an address, by binary search and a short walk back. */
#include "symbols/ranges.h"

#include "base/macros.h"

void ranges_add(struct ranges *ranges, uint64_t start, uint64_t size, const char *name,
		uint64_t value)
{
	if (start + size >= start)
		vec_push(&ranges->all, (struct range){ start, size, 0, name, value });
}

struct order {
	int (*tie)(const struct range *a, const struct range *b);
};

static int compare_ranges(const void *left, const void *right, void *context)
{
	const struct range *a = left, *b = right;
	const struct order *order = context;

	if (a->start != b->start)
		return COMPARE(a->start, b->start);
	return order->tie ? order->tie(a, b) : COMPARE(b->size, a->size);
}

void ranges_finish(struct ranges *ranges,
		   int (*compare)(const struct range *, const struct range *))
{
	struct order order = { compare };
	uint64_t reach = 0;

	if (ranges->all.count)
		qsort_r(ranges->all.items, ranges->all.count, sizeof(struct range), compare_ranges,
			&order);
	vec_for_each(range, &ranges->all) {
		reach = MAX(reach, range->start + range->size);
		range->reach = reach;
	}
}

void ranges_free(struct ranges *ranges)
{
	vec_free(&ranges->all);
}

/* How many start at or before the address. */
static size_t count_up_to(const struct ranges *ranges, uint64_t address)
{
	size_t low = 0, high = ranges->all.count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (ranges->all.items[middle].start <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static struct range *find_before(const struct ranges *ranges, size_t index, uint64_t address)
{
	while (index-- && ranges->all.items[index].reach > address)
		if (address - ranges->all.items[index].start < ranges->all.items[index].size)
			return &ranges->all.items[index];
	return NULL;
}

struct range *ranges_find(const struct ranges *ranges, uint64_t address)
{
	return find_before(ranges, count_up_to(ranges, address), address);
}

struct range *ranges_find_next(const struct ranges *ranges, const struct range *found,
			       uint64_t address)
{
	return find_before(ranges, found - ranges->all.items, address);
}

struct range *ranges_at(const struct ranges *ranges, uint64_t address)
{
	size_t count = count_up_to(ranges, address);

	return count && ranges->all.items[count - 1].start == address ?
		       &ranges->all.items[count - 1] :
		       NULL;
}

bool ranges_translate(const struct ranges *ranges, uint64_t address, uint64_t *result)
{
	const struct range *range = ranges_find(ranges, address);

	if (range)
		*result = address - range->start + range->value;
	return range;
}
