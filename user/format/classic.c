// SPDX-License-Identifier: GPL-2.0
/* Reads /proc/profile: 32-bit words, first the step and then a counter for each step of text. */
#include <byteswap.h>
#include <inttypes.h>
#include <string.h>

#include "format/read.h"

static uint32_t word_at(const char *data, size_t index)
{
	uint32_t word;

	memcpy(&word, data + index * sizeof(word), sizeof(word));
	return word;
}

/* Nearly all counters are zero, so step over them a block at a time. */
static uint32_t skip_zeros(const char *counters, uint32_t index, uint32_t count)
{
	static const uint32_t zeros[32];

	while (count - index >= ARRAY_SIZE(zeros) &&
	       !memcmp(counters + index * sizeof(*zeros), zeros, sizeof(zeros)))
		index += ARRAY_SIZE(zeros);
	while (index < count && !word_at(counters, index))
		index++;
	return index;
}

static void add_hit(struct profile *profile, uint32_t image, uint64_t offset, uint32_t count)
{
	struct location location = { .image = image, .function = NO_INDEX, .address = offset };
	uint32_t index = vec_push(&profile->locations, location);
	uint32_t frame = vec_push(&profile->frames, index);
	struct sample sample = {
		.count = count,
		.cpu = NO_INDEX,
		.task = NO_INDEX,
		.syscall = profile_string(profile, ""),
		.frames = frame,
		.depth = 1,
		.context = KPROF_CONTEXT_KERNEL,
	};

	vec_push(&profile->samples, sample);
}

static struct error *read_counters(struct profile *profile, const char *counters, bool swap)
{
	uint32_t kernel, unknown, last = profile->nr_counters - 1;

	profile_add_kernel(profile, profile_add_run(profile), &kernel, &unknown);
	for (uint32_t i = 0; (i = skip_zeros(counters, i, profile->nr_counters)) <= last; i++) {
		uint32_t count = word_at(counters, i);

		if (profile->samples.count == CLASSIC_MAX_HITS)
			return error_new(
				"more than the limit of %d counters are in use; profile with a larger step",
				CLASSIC_MAX_HITS);
		/* The kernel may add every address outside its text to the last counter. */
		add_hit(profile, i == last ? unknown : kernel, (uint64_t)i * profile->step,
			swap ? bswap_32(count) : count);
	}
	return NULL;
}

/*
 * A counter of 2573 looks like CRLF too. But it leaves whole words, and the damage does that only
 * if it struck four times or more.
 */
static bool has_lf_as_crlf(const char *data, size_t size)
{
	size_t count = 0;

	for (const char *at = data; (at = memchr(at, '\n', data + size - at)); at++, count++)
		if (at == data || at[-1] != '\r')
			return false;
	return size % 4 ? count : count >= 4;
}

struct error *classic_read(struct profile *profile, const char *data, size_t size,
			   enum byte_order order)
{
	uint32_t step = size >= 4 ? word_at(data, 0) : 0;
	/* A power of two is one in both byte orders, and the real step is the small one. */
	bool swap = order == BYTE_ORDER_DETECT && bswap_32(step) < step;

	if (size >= 4 && (!step || step & (step - 1)))
		return error_new(
			"not a profile; give /dev/kprof, /proc/profile or a copy of either");
	if (has_lf_as_crlf(data, size))
		return error_new(
			"each LF byte of the profile became CRLF, as a terminal or a text transfer does; copy it again as a binary file, or through base64");
	if (size < 8 || size % 4)
		return error_new("the profile is cut short, at %zu bytes; copy it again", size);

	profile->format = FORMAT_CLASSIC;
	profile->step = swap ? bswap_32(step) : step;
	profile->nr_counters = size / 4 - 1;
	return read_counters(profile, data + 4, swap);
}

struct error *classic_place(struct profile *profile, uint64_t stext, uint64_t etext)
{
	struct image *kernel = &profile->images.items[profile_kernel(profile, 0)];
	uint64_t size = etext - stext, needed = size / profile->step;

	if (profile->nr_counters != needed &&
	    profile->nr_counters != DIV_ROUND_UP(size, profile->step))
		return error_new("its text needs %" PRIu64 " counters of %u bytes, but %s has %u: "
				 "either the map is of another kernel or the profile is cut short; "
				 "give the map of the profiled kernel",
				 needed, profile->step, profile->origin, profile->nr_counters);

	kernel->start = stext;
	kernel->size = size;
	vec_for_each(location, &profile->locations)
		location->address += stext;
	return NULL;
}
