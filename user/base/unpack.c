// SPDX-License-Identifier: GPL-2.0
/* Unpacks gzip, xz and zstd. Streams may follow one another; a cut or damaged one is an error. */
#include "base/unpack.h"

#include <errno.h>
#include <lzma.h>
#include <string.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "base/alloc.h"
#include "base/packing.h"

/* xz -9 needs 65 MiB. The default limit of libzstd is this too. */
#define DECODER_MIB 128

static struct error *damaged(const char *format)
{
	return error_new("its %s data is cut short or damaged; copy the file again", format);
}

static struct error *too_demanding(const char *format, const char *command)
{
	return error_new(
		"its %s data needs more than the limit of %d MiB to decode; unpack it with '%s'",
		format, DECODER_MIB, command);
}

/* A flash partition, a tape block or dd conv=sync leaves zeros after the last stream. */
static bool is_padding(const void *bytes, size_t size)
{
	return !size ||
	       (!*(const char *)bytes && !memcmp(bytes, (const char *)bytes + 1, size - 1));
}

static struct error *unpack_gzip(const struct input *in, struct input *out)
{
	z_stream stream = { .next_in = (Bytef *)in->data, .avail_in = in->size };
	char comment[sizeof(GROWING_GZIP)] = "";
	gz_header header = { .comment = (Bytef *)comment, .comm_max = sizeof(comment) };
	size_t room, whole = 0;
	struct error *err;

	if (inflateInit2(&stream, 16 + MAX_WBITS) != Z_OK ||
	    inflateGetHeader(&stream, &header) != Z_OK)
		out_of_memory();
	while (!(err = input_make_room(out, &room))) {
		int status;

		stream.next_out = (Bytef *)out->data + out->size;
		stream.avail_out = room;
		status = inflate(&stream, Z_NO_FLUSH);
		out->size += room - stream.avail_out;
		if (status == Z_STREAM_END && !is_padding(stream.next_in, stream.avail_in)) {
			whole = out->size;
			status = inflateReset(&stream);
		}
		if (status == Z_OK)
			continue;
		if (status != Z_STREAM_END && whole &&
		    !memcmp(comment, GROWING_GZIP, sizeof(comment)))
			out->size = whole;
		else if (status != Z_STREAM_END)
			err = damaged("gzip");
		break;
	}
	inflateEnd(&stream);
	return err;
}

static struct error *unpack_xz(const struct input *in, struct input *out)
{
	lzma_stream stream = LZMA_STREAM_INIT;
	lzma_ret status = LZMA_OK;
	struct error *err = NULL;
	size_t room;

	if (lzma_stream_decoder(&stream, DECODER_MIB << 20, LZMA_CONCATENATED) != LZMA_OK)
		out_of_memory();
	stream.next_in = (const uint8_t *)in->data;
	/* A stream ends with "YZ", and liblzma takes padding only in whole words. */
	for (stream.avail_in = in->size; !in->data[stream.avail_in - 1];)
		stream.avail_in--;
	while (status == LZMA_OK && !(err = input_make_room(out, &room))) {
		stream.next_out = (uint8_t *)out->data + out->size;
		stream.avail_out = room;
		status = lzma_code(&stream, LZMA_FINISH);
		out->size += room - stream.avail_out;
	}
	lzma_end(&stream);
	if (status == LZMA_MEMLIMIT_ERROR)
		return too_demanding("xz", "xz -d");
	return err || status == LZMA_STREAM_END ? err : damaged("xz");
}

static struct error *unpack_zstd(const struct input *in, struct input *out)
{
	ZSTD_inBuffer source = { .src = in->data, .size = in->size };
	ZSTD_DStream *stream = ZSTD_createDStream();
	struct error *err;
	size_t room;

	if (!stream)
		out_of_memory();
	while (!(err = input_make_room(out, &room))) {
		ZSTD_outBuffer target = { .dst = out->data + out->size, .size = room };
		size_t wanted = ZSTD_decompressStream(stream, &target, &source);
		bool drained = source.pos == source.size;

		out->size += target.pos;
		if (!wanted && is_padding(in->data + source.pos, source.size - source.pos))
			break;
		if (ZSTD_getErrorCode(wanted) == ZSTD_error_frameParameter_windowTooLarge) {
			err = too_demanding("zstd", "zstd -d --long=31");
			break;
		}
		if (ZSTD_isError(wanted) || (drained && target.pos < room)) {
			err = damaged("zstd");
			break;
		}
	}
	ZSTD_freeDStream(stream);
	return err;
}

struct error *unpack(struct input *input)
{
	static struct error *(*const decoders[])(const struct input *in, struct input *out) = {
		[PACKING_GZIP] = unpack_gzip,
		[PACKING_XZ] = unpack_xz,
		[PACKING_ZSTD] = unpack_zstd,
	};
	enum packing packing = packing_of(input);
	struct input packed = *input;
	struct error *err;

	if (!packing)
		return NULL;
	*input = (struct input){};
	err = decoders[packing](&packed, input);
	input_free(&packed);
	if (err && err->code == EFBIG)
		err = error_prefix(err, "once unpacked");
	/* cppcheck-suppress returnDanglingLifetime ; it takes the call for an initializer */
	return err;
}
