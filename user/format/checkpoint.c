// SPDX-License-Identifier: GPL-2.0
/* Appends segments, and starts the file afresh once most of it only adds to earlier entries. */
#include "format/checkpoint.h"

#include <errno.h>
#include <zlib.h>

#include "base/outfile.h"
#include "base/unpack.h"

/* Below this, a file is not worth writing again. */
#define LEAST_REPEATED (16 << 20)

void checkpoint_amend_note(struct checkpoint *checkpoint, uint32_t image)
{
	if (image < checkpoint->encoder.images)
		vec_push(&checkpoint->images, image);
}

void checkpoint_amend_symbol(struct checkpoint *checkpoint, uint32_t location)
{
	if (location < checkpoint->encoder.locations)
		vec_push(&checkpoint->locations, location);
}

void checkpoint_reset(struct checkpoint *checkpoint)
{
	encoder_free(&checkpoint->encoder);
	vec_free(&checkpoint->images);
	vec_free(&checkpoint->locations);
	*checkpoint = (struct checkpoint){};
}

static void put_amendments(struct checkpoint *checkpoint)
{
	struct encoder *encoder = &checkpoint->encoder;

	encoder->field = saved_field("amendment");
	vec_for_each(image, &checkpoint->images) {
		Pb__Amendment out = PB__AMENDMENT__INIT;

		out.mapping = *image + 1;
		out.note = encoder_text(encoder, encoder->profile->images.items[*image].note);
		put_entry(encoder, &out.base);
	}
	vec_for_each(location, &checkpoint->locations) {
		Pb__Amendment out = PB__AMENDMENT__INIT;

		out.location = *location + 1;
		out.symbol = encoder->profile->locations.items[*location].function + 1;
		put_entry(encoder, &out.base);
	}
	checkpoint->images.count = checkpoint->locations.count = 0;
}

/* It is not compressed: that would cost more than the samples do. */
static struct error *write_segment(struct checkpoint *checkpoint, struct builder *builder,
				   const char *path)
{
	struct encoder *encoder = &checkpoint->encoder;
	struct bytes plain = {}, packed = {};
	bool first = !encoder->written;
	struct error *err;

	encoder->profile = &builder->profile;
	encoder->builder = builder;
	encoder->file = &plain;
	put_amendments(checkpoint);
	err = error_prefix(encode_segment(encoder), path);
	encoder->file = NULL;
	if (!err) {
		struct contents contents = { .binary = true };

		saved_gzip(&plain, Z_NO_COMPRESSION, GROWING_GZIP, &packed);
		contents.data = packed.all.items;
		contents.size = packed.all.count;
		err = first ? outfile_write(path, &contents) :
			      outfile_append(path, &checkpoint->file, &contents);
	}
	vec_free(&plain.all);
	vec_free(&packed.all);
	if (err || stat(path, &checkpoint->file))
		checkpoint_reset(checkpoint);
	return err;
}

struct error *checkpoint_write(struct checkpoint *checkpoint, struct builder *builder,
			       const char *path)
{
	struct error *err;

	if (checkpoint->encoder.repeated > MAX(checkpoint->encoder.written / 2, LEAST_REPEATED))
		checkpoint_reset(checkpoint);
	err = write_segment(checkpoint, builder, path);
	if (err && err->code == ESTALE) {
		error_free(err);
		err = write_segment(checkpoint, builder, path);
	}
	builder_mark_saved(builder);
	return err;
}
