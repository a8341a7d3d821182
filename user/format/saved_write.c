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

#define GZIP_WRAPPER 16
#define GZIP_UNIX 3

void saved_gzip(const struct bytes *plain, int level, const char *comment, struct bytes *packed)
{
	gz_header header = { .comment = (Bytef *)comment, .os = GZIP_UNIX };
	z_stream stream = { .next_in = plain->all.items, .avail_in = plain->all.count };
	int bits = 9;

	/* Clearing tables of the full size would be most of the work for a small profile. */
	while (bits < MAX_WBITS && plain->all.count >> (bits - 1) && level)
		bits++;
	if (deflateInit2(&stream, level, Z_DEFLATED, GZIP_WRAPPER + bits, bits - 7,
			 Z_DEFAULT_STRATEGY) != Z_OK ||
	    deflateSetHeader(&stream, &header) != Z_OK)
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

static struct error *pack(const struct profile *profile, const char *name, struct bytes *packed)
{
	struct bytes plain = {};
	struct error *err = saved_encode(profile, &plain) ?: read_back(&plain);

	if (!err)
		saved_gzip(&plain, GZIP_LEVEL, NULL, packed);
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
	struct error *err = pack(profile, name, &packed);
	struct contents contents = contents_of(&packed);

	err = err ?: outfile_write_fd(fd, name, &contents);
	vec_free(&packed.all);
	return err;
}

struct error *saved_write_path(const struct profile *profile, const char *path)
{
	struct bytes packed = {};
	struct error *err = pack(profile, path, &packed);
	struct contents contents = contents_of(&packed);

	err = err ?: outfile_write(path, &contents);
	vec_free(&packed.all);
	return err;
}

bool saved_can_replace(const char *path)
{
	return outfile_can_replace(path);
}

struct error *saved_check_path(const char *path)
{
	return outfile_check_binary(path);
}
