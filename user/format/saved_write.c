// SPDX-License-Identifier: GPL-2.0
/* Compresses a saved profile, and writes it. */
#include <errno.h>
#include <string.h>
#include <zlib.h>

#include "base/alloc.h"
#include "base/outfile.h"
#include "format/read.h"
#include "format/saved.h"
#include "format/saved_format.h"

#define GZIP_LEVEL 4
#define GZIP_WRAPPER 16

/* A checkpoint is soon replaced. It is compressed, lightly, only if it is larger than this. */
#define LARGEST_STORED (8 << 20)

static void gzip(const struct bytes *plain, int level, struct bytes *packed)
{
	z_stream stream = { .next_in = plain->all.items, .avail_in = plain->all.count };
	int bits = 9;

	/* Clearing tables of the full size would be most of the work for a small profile. */
	while (bits < MAX_WBITS && plain->all.count >> (bits - 1) && level)
		bits++;
	if (deflateInit2(&stream, level, Z_DEFLATED, GZIP_WRAPPER + bits, bits - 7,
			 Z_DEFAULT_STRATEGY) != Z_OK)
		out_of_memory();
	do {
		vec_reserve(&packed->all,
			    stream.total_out + plain->all.count / (level ? 4 : 1) + 1024);
		stream.next_out = packed->all.items + stream.total_out;
		stream.avail_out = packed->all.capacity - stream.total_out;
	} while (deflate(&stream, Z_FINISH) == Z_OK);
	packed->all.count = stream.total_out;
	deflateEnd(&stream);
}

/* A file that the reader would refuse must not take the place of one that it reads. */
static struct error *read_back(const struct bytes *plain)
{
	struct error *err, *bug;
	struct profile copy;

	profile_init(&copy, "");
	err = saved_read(&copy, (const char *)plain->all.items, plain->all.count);
	profile_free(&copy);
	if (!err || err->code == EFBIG)
		return err;
	bug = error_new("it would not open again, as %.*s; report this as a bug in kprof",
			(int)strcspn(err->message, ";"), err->message);
	error_free(err);
	return bug;
}

static struct error *pack(const struct profile *profile, const char *name, bool quick,
			  struct bytes *packed)
{
	struct bytes plain = {};
	struct error *err = saved_encode(profile, &plain);

	if (!err && (!quick || plain.all.count >= SMALLEST_DOUBTFUL))
		err = read_back(&plain);
	if (!err)
		gzip(&plain, quick ? plain.all.count > LARGEST_STORED : GZIP_LEVEL, packed);
	vec_free(&plain.all);
	return error_prefix(err, name);
}

static struct contents contents_of(const struct bytes *packed)
{
	return (struct contents){ packed->all.items, packed->all.count, .binary = true };
}

struct error *saved_write(const struct profile *profile, int fd, const char *name)
{
	struct bytes packed = {};
	struct error *err = pack(profile, name, false, &packed);
	struct contents contents = contents_of(&packed);

	err = err ?: outfile_write_fd(fd, name, &contents);
	vec_free(&packed.all);
	return err;
}

static struct error *write_path(const struct profile *profile, const char *path, bool quick)
{
	struct bytes packed = {};
	struct error *err = pack(profile, path, quick, &packed);
	struct contents contents = contents_of(&packed);

	err = err ?: outfile_write(path, &contents);
	vec_free(&packed.all);
	return err;
}

struct error *saved_write_path(const struct profile *profile, const char *path)
{
	return write_path(profile, path, false);
}

struct error *saved_checkpoint(const struct profile *profile, const char *path)
{
	return write_path(profile, path, true);
}

bool saved_can_replace(const char *path)
{
	return outfile_can_replace(path);
}

struct error *saved_check_path(const char *path)
{
	return outfile_check_binary(path);
}
