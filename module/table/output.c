// SPDX-License-Identifier: GPL-2.0
/* The structs have no padding and tails are filled up with zeros, so no stray byte gets out. */
#include <linux/kernel.h>
#include <linux/string.h>

#include "table/output.h"

void output_bytes(struct output *out, const void *data, size_t size)
{
	size_t padded = round_up(size, sizeof(u64));

	if (out->data && size) {
		((u64 *)(out->data + out->size + padded))[-1] = 0;
		memcpy(out->data + out->size, data, size);
	}
	out->size += padded;
}

void output_record(struct output *out, enum kprof_record_type type, void *fixed, size_t fixed_size,
		   const void *tail, size_t tail_size)
{
	struct kprof_record *record = fixed;

	record->type = type;
	record->tail = fixed_size;
	record->size = fixed_size + round_up(tail_size, sizeof(u64));
	output_bytes(out, fixed, fixed_size);
	output_bytes(out, tail, tail_size);
}

void output_named(struct output *out, enum kprof_record_type type, void *fixed, size_t fixed_size,
		  const char *name)
{
	output_record(out, type, fixed, fixed_size, name, strlen(name) + 1);
}
