/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A set of byte strings, each with a dense index in order of arrival. The set
 * owns its copies: they never move, are aligned to 8 bytes and end with an
 * extra NUL. A zeroed set is empty. A struct used as a key must have no padding.
 */
#ifndef KPROF_BASE_INTERN_H
#define KPROF_BASE_INTERN_H

#include <stdint.h>

#include "base/arena.h"
#include "base/index_set.h"
#include "base/vec.h"

struct intern_key {
	const void *bytes;
	size_t size;
};

struct intern {
	VEC(struct intern_key) keys; /* by index */
	struct index_set index;
	struct arena arena;
};

/* The key's index. It is new if that equals keys.count before the call. */
uint32_t intern_bytes(struct intern *set, const void *bytes, size_t size);

/* The key's index, or UINT32_MAX if the set lacks it. */
uint32_t intern_find(const struct intern *set, const void *bytes, size_t size);

/* The set's copy of the string, so that equal strings are the same pointer. */
const char *intern_string(struct intern *set, const char *string);

void intern_free(struct intern *set);

#endif
