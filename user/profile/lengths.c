// SPDX-License-Identifier: GPL-2.0
/* Adds up the lengths of waits, and reads figures from them. */
#include "profile/lengths.h"

#include "base/macros.h"

const struct lengths *lengths_of(const struct profile *profile, const struct sample *entry)
{
	static const struct lengths none;

	return entry->lengths ? &profile->lengths.items[entry->lengths - 1] : &none;
}

size_t lengths_add(struct lengths *to, const struct lengths *from)
{
	size_t before = to->buckets.count, at = 0;

	to->count += from->count;
	to->max_ns = MAX(to->max_ns, from->max_ns);
	to->earlier_ns += from->earlier_ns;
	vec_for_each(each, &from->buckets) {
		while (at < to->buckets.count && to->buckets.items[at].bucket < each->bucket)
			at++;
		if (at < to->buckets.count && to->buckets.items[at].bucket == each->bucket) {
			to->buckets.items[at].count += each->count;
			continue;
		}
		vec_push(&to->buckets, *each);
		memmove(to->buckets.items + at + 1, to->buckets.items + at,
			(to->buckets.count - 1 - at) * sizeof(*each));
		to->buckets.items[at] = *each;
	}
	return to->buckets.count - before;
}

uint64_t lengths_p99_ns(const struct lengths *lengths)
{
	uint64_t above = 0;

	for (size_t i = lengths->buckets.count; i--;) {
		const struct length_bucket *each = &lengths->buckets.items[i];

		above += each->count;
		if (above <= lengths->count / 100)
			continue;
		return each->bucket == KPROF_LENGTH_BUCKETS - 1 ?
			       lengths->max_ns :
			       MIN(bucket_start(each->bucket + 1), lengths->max_ns);
	}
	return 0;
}

double lengths_squares(const struct lengths *lengths)
{
	double sum = 0;

	vec_for_each(each, &lengths->buckets) {
		double ns = (bucket_start(each->bucket) + bucket_start(each->bucket + 1)) / 2.0;

		sum += each->count * ns * ns;
	}
	return MAX(sum, (double)lengths->max_ns * lengths->max_ns);
}
