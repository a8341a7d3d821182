// SPDX-License-Identifier: GPL-2.0
/* Encodes a saved profile's functions and locations. */
#include "base/demangle.h"
#include "format/encoder.h"
#include "format/field_numbers.h"
#include "profile/unnamed.h"

/* symbol is NULL for a function as source lines name it. */
static void put_function(struct encoder *encoder, uint32_t id, uint32_t name, uint32_t file,
			 const struct function *symbol)
{
	uint32_t system_name = symbol ? encoder_text(encoder, symbol->name) : name;
	uint8_t *body = wire_open(bytes_room(&encoder->body, 8), FIELD_PROFILE_FUNCTION),
		*at = body;

	at = wire_number(at, FIELD_FUNCTION_ID, id);
	at = wire_number(at, FIELD_FUNCTION_NAME, name);
	if (system_name != name)
		at = wire_number(at, FIELD_FUNCTION_SYSTEM_NAME, system_name);
	at = wire_number(at, FIELD_FUNCTION_FILENAME, file);
	if (symbol) {
		at = wire_number(at, FIELD_FUNCTION_MAPPING, symbol->image + 1);
		at = wire_number(at, FIELD_FUNCTION_START, symbol->start);
		at = wire_number(at, FIELD_FUNCTION_SIZE, symbol->size);
	}
	bytes_end_at(&encoder->body, wire_close(body, at));
}

void put_functions(struct encoder *encoder)
{
	for (; encoder->functions < encoder->profile->functions.count; encoder->functions++) {
		const struct function *function =
			&encoder->profile->functions.items[encoder->functions];
		char *plain = demangle(function->name);
		char *name = is_unnamed(plain) ?
				     frame_name(&encoder->profile->images.items[function->image],
						plain) :
				     NULL;

		put_function(encoder, encoder->functions + 1, encoder_text(encoder, name ?: plain),
			     0, function);
		free(name);
		free(plain);
	}
}

/* The ID of a function as source lines name it, which is written on its first use. */
static uint32_t source_function(struct encoder *encoder, const char *name, const char *file)
{
	size_t known = encoder->source_functions.keys.count;
	uint32_t key[2], index, id;

	key[0] = encoder_text(encoder, name);
	key[1] = encoder_text(encoder, file);
	index = intern_bytes(&encoder->source_functions, key, sizeof(key));
	id = (encoder->builder ? CHECKPOINT_STAND_INS : encoder->profile->functions.count + 1) +
	     index;
	if (index == known)
		put_function(encoder, id, key[0], key[1], NULL);
	return id;
}

struct line {
	uint32_t function_id;
	uint32_t number;
};

static void put_location(struct encoder *encoder, uint32_t id, const struct location *location,
			 const struct line *lines, size_t count)
{
	uint8_t *body =
		wire_open(bytes_room(&encoder->body, 5 + 3 * count), FIELD_PROFILE_LOCATION);
	uint8_t *at = wire_number(body, FIELD_LOCATION_ID, id);

	at = wire_number(at, FIELD_LOCATION_MAPPING_ID, location->image + 1);
	at = wire_number(at, FIELD_LOCATION_ADDRESS, location->address);
	for (size_t i = 0; i < count; i++) {
		uint8_t *line = wire_open(at, FIELD_LOCATION_LINE);

		at = wire_number(line, FIELD_LINE_FUNCTION_ID, lines[i].function_id);
		at = wire_close(line, wire_number(at, FIELD_LINE_LINE, lines[i].number));
	}
	if (location->nr_lines && !encoder->builder)
		at = wire_number(at, FIELD_LOCATION_SYMBOL, location->function + 1);
	bytes_end_at(&encoder->body, wire_close(body, at));
}

static void put_stand_in(struct encoder *encoder, enum stand_in stand_in)
{
	struct line line = { source_function(encoder, stand_in_name(stand_in), ""), 0 };

	put_location(encoder, stand_in_id(encoder, stand_in),
		     &(struct location){ .image = NO_INDEX }, &line, 1);
}

void put_locations(struct encoder *encoder)
{
	const struct profile *profile = encoder->profile;
	VEC(struct line) lines = {};

	for (; encoder->locations < profile->locations.count; encoder->locations++) {
		const struct location *location = &profile->locations.items[encoder->locations];

		lines.count = 0;
		for (size_t i = 0; i < location->nr_lines && !encoder->builder; i++) {
			const struct source_line *line = &profile->lines.items[location->lines + i];

			vec_push(&lines, (struct line){ source_function(encoder, line->function,
									line->file),
							line->line });
		}
		if (!lines.count && location->function != NO_INDEX)
			vec_push(&lines, (struct line){ location->function + 1, 0 });
		put_location(encoder, location - profile->locations.items + 1, location,
			     lines.items, lines.count);
	}
	vec_free(&lines);
	for (enum stand_in stand_in = 0; stand_in < NR_STAND_INS && !encoder->written; stand_in++)
		put_stand_in(encoder, stand_in);
}
