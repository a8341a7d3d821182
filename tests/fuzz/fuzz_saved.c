// SPDX-License-Identifier: GPL-2.0
/* Saved profiles, without their gzip. */
#include "fuzz.h"
#include "format/read.h"
#include "format/saved_format.h"

static bool try_file(const char *data, size_t size, uint64_t *total)
{
	struct profile profile;
	bool good;

	profile_init(&profile, "saved");
	good = accepted(saved_read(&profile, data, size));
	vec_for_each(sample, &profile.samples)
		*total += sample->count;
	if (good)
		exercise_profile(&profile, SMALL_MAP);
	profile_free(&profile);
	return good;
}

/* The end holds the size and the total, which most mutations change. So it may be left out. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	Pb__Profile closing = PB__PROFILE__INIT;
	Pb__End end = PB__END__INIT;
	size_t whole;
	uint8_t *file;

	if (try_file((const char *)data, size, &end.samples))
		return 0;
	end.offset = size;
	closing.end = &end;
	whole = size + pb__profile__get_packed_size(&closing);
	file = memcpy(xmalloc(whole), data, size);
	pb__profile__pack(&closing, file + size);
	try_file((const char *)file, whole, &end.samples);
	free(file);
	return 0;
}
