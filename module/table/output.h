/* SPDX-License-Identifier: GPL-2.0 */
/* Writes a snapshot's records. With no buffer, it only measures them. */
#ifndef KPROF_TABLE_OUTPUT_H
#define KPROF_TABLE_OUTPUT_H

#include <linux/kprof.h>

struct output {
	u8 *data; /* or NULL */
	size_t size;
};

/* Padded with zeros to a multiple of 8 bytes. */
void output_bytes(struct output *out, const void *data, size_t size);

/* Fills in the header that opens the fixed part. */
void output_record(struct output *out, enum kprof_record_type type, void *fixed, size_t fixed_size,
		   const void *tail, size_t tail_size);

/* The tail is that name. */
void output_named(struct output *out, enum kprof_record_type type, void *fixed, size_t fixed_size,
		  const char *name);

#endif
