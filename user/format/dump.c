// SPDX-License-Identifier: GPL-2.0
/* Takes a snapshot of /dev/kprof apart into its records, in either byte order. It trusts no length. */
#include <string.h>

#include "base/macros.h"
#include "format/dump.h"
#include "profile/limits.h"
#include "profile/stalls.h"

#define MAGIC_SIZE (sizeof(KPROF_MAGIC) - 1)
/* How far a captured prompt and command line may have pushed the magic. */
#define MAGIC_SEARCH 1024

static struct error *cut_short(const struct reader *reader)
{
	return error_new("the dump is cut short, at %zu bytes; copy it again, whole", reader->size);
}

static uint64_t memory_used(const struct reader *reader)
{
	const struct profile *profile = reader->profile;

	return reader->name_bytes + (uint64_t)profile->strings.keys.count * STRING_OVERHEAD +
	       vec_bytes(&reader->run->anchors) + vec_bytes(&reader->run->timeline) +
	       vec_bytes(&profile->images) + vec_bytes(&profile->functions) +
	       vec_bytes(&profile->locations) + vec_bytes(&profile->frames) +
	       vec_bytes(&profile->tasks) + vec_bytes(&profile->raw_tasks) +
	       vec_bytes(&profile->samples) + vec_bytes(&profile->raw_samples) +
	       vec_bytes(&profile->waits) + vec_bytes(&profile->raw_waits) +
	       vec_bytes(&profile->links) + profile_timed_bytes(profile);
}

static struct error *read_record(struct reader *reader)
{
	size_t left = reader->size - reader->offset, size, type;
	struct error *err;

	if (left < sizeof(struct kprof_record))
		return cut_short(reader);
	type = FIELD(reader, kprof_record, type);
	size = FIELD(reader, kprof_record, size);
	if (!type || size < sizeof(struct kprof_record) || size % 8)
		return damaged(reader, "a record with an impossible type or size");
	if (size > left)
		return cut_short(reader);
	err = dump_read_record(reader, type, size);
	reader->offset += size;
	if (!err && reader->size > SMALLEST_DOUBTFUL && memory_used(reader) > PROFILE_MAX_BYTES)
		return profile_too_large();
	return err;
}

static struct error *read_identity(struct reader *reader)
{
	struct run *run = reader->run;
	struct kprof_header header;

	memcpy(&header, reader->data, sizeof(header));
	if (!memchr(header.arch, '\0', sizeof(header.arch)) ||
	    !memchr(header.release, '\0', sizeof(header.release)) ||
	    !memchr(header.host, '\0', sizeof(header.host)))
		return damaged(reader, "a name that has no end");
	run->word_size = FIELD(reader, kprof_header, word_size);
	if (run->word_size != 4 && run->word_size != 8)
		return damaged(reader, "an impossible word size");
	run->arch = profile_string(reader->profile, header.arch);
	run->release = profile_string(reader->profile, header.release);
	run->host = profile_string(reader->profile, header.host);
	memcpy(run->id, header.run_id, sizeof(run->id));
	return NULL;
}

static struct error *read_header(struct reader *reader)
{
	struct error *err;
	size_t size;

	if (memcmp(reader->data, KPROF_MAGIC, MIN(reader->size, MAGIC_SIZE)))
		return error_new(
			"the dump was changed by a terminal or a text-mode copy; copy it in binary mode, or through base64");
	if (reader->size < sizeof(struct kprof_header))
		return cut_short(reader);

	reader->swap = FIELD(reader, kprof_header, byte_order) != KPROF_BYTE_ORDER;
	if (FIELD(reader, kprof_header, byte_order) != KPROF_BYTE_ORDER)
		return damaged(reader, "an unknown byte order");
	if (FIELD(reader, kprof_header, version) != KPROF_SNAPSHOT_VERSION)
		return too_new("version", FIELD(reader, kprof_header, version));
	size = FIELD(reader, kprof_header, size);
	if (size < sizeof(struct kprof_header) || size % 8)
		return damaged(reader, "a header with an impossible size");
	if (size > reader->size)
		return cut_short(reader);

	err = read_identity(reader);
	reader->offset = size;
	return err;
}

/* A module cannot see _stext or _etext. The anchors span most of what lies between them. */
static void estimate_kernel_text(struct reader *reader)
{
	struct image *kernel = &reader->profile->images.items[reader->kernel];
	uint64_t low = UINT64_MAX, high = 0;

	vec_for_each(anchor, &reader->run->anchors) {
		low = MIN(low, anchor->address);
		high = MAX(high, anchor->address);
	}
	if (low < high) {
		kernel->start = low;
		kernel->size = high - low;
	}
}

bool looks_like_snapshot(const char *data, size_t size)
{
	return !memcmp(data, KPROF_MAGIC, MIN(size, MAGIC_SIZE)) ||
	       memmem(data, MIN(size, MAGIC_SEARCH), "KPROF\r", 6) ||
	       memmem(data, MIN(size, MAGIC_SEARCH), "KPROF\n", 6);
}

static struct error *read_all(struct reader *reader)
{
	struct profile *profile = reader->profile;
	struct error *err;

	profile->format = FORMAT_SNAPSHOT;
	reader->empty = profile_string(profile, "");
	reader->run = profile->runs.items;
	reader->unknown = 1;
	err = read_header(reader);
	while (!err && !reader->has_end)
		err = read_record(reader);
	if (err)
		return err;
	estimate_kernel_text(reader);
	stalls_count_samples(profile);
	return NULL;
}

static void begin(struct profile *profile)
{
	profile_add_kernel(profile, profile_add_run(profile), &(uint32_t){ 0 }, &(uint32_t){ 0 });
}

struct error *snapshot_read(struct profile *profile, const char *data, size_t size)
{
	begin(profile);
	return read_all(&(struct reader){ .profile = profile, .data = data, .size = size });
}

bool snapshot_is_continued(const char *data, size_t size)
{
	const struct kprof_header *header = (const void *)data;

	return size >= sizeof(*header) && size >= header->size + END_OF(kprof_run_record, flags) &&
	       ((const struct kprof_run_record *)(data + header->size))->flags &
		       KPROF_RUN_CONTINUED;
}

struct error *snapshot_read_more(struct profile *profile, const char *data, size_t size,
				 record_handler *on_other, void *context)
{
	if (!profile->runs.count)
		begin(profile);
	run_free(profile->runs.items);
	profile_forget_timings(profile);
	return read_all(&(struct reader){ .profile = profile,
					  .data = data,
					  .size = size,
					  .on_other = on_other,
					  .context = context });
}
