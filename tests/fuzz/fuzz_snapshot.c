// SPDX-License-Identifier: GPL-2.0
/* Dumps of /dev/kprof. */
#include <byteswap.h>

#include "fuzz.h"
#include "format/read.h"

static void try_dump(const char *data, size_t size)
{
	struct profile profile;

	profile_init(&profile, "dump");
	if (accepted(snapshot_read(&profile, data, size)))
		exercise_profile(&profile, SMALL_MAP);
	profile_free(&profile);
}

/* The end record holds the file's size, which would refuse each mutation that changes it. */
static void mend_size(char *dump, size_t size)
{
	struct kprof_header header;
	uint64_t stated = size;

	if (size < sizeof(header))
		return;
	memcpy(&header, dump, sizeof(header));
	if (header.byte_order != KPROF_BYTE_ORDER)
		stated = bswap_64(stated);
	memcpy(dump + size - sizeof(stated), &stated, sizeof(stated));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *dump = memcpy(xmalloc(size), data, size);

	mend_size(dump, size);
	try_dump(dump, size);
	free(dump);
	return 0;
}
