/* SPDX-License-Identifier: GPL-2.0 */
/* Copies functions of the running kernel and its modules into a profile, from /proc/kcore. */
#ifndef KPROF_CAPTURE_KCORE_H
#define KPROF_CAPTURE_KCORE_H

#include "symbols/disassemble.h"
#include "symbols/ranges.h"
#include "symbols/symtab.h"

struct kcore {
	int fd;
	struct ranges segments; /* each value is an offset in the file */
	struct symtab symbols;
};

/* After a failure there is nothing to close. */
struct error *kcore_open(struct kcore *kcore) MUST_CHECK;
void kcore_close(struct kcore *kcore);

/* Of every function that has samples of its own. Returns how many have gone, or cannot be checked. */
size_t kcore_copy_sampled(const struct kcore *kcore, struct profile *profile);

/* As disassemble_function(), but the running kernel's copy serves if there is no other. */
struct error *disassemble_running(struct profile *profile, uint32_t function, const char *map,
				  const struct debug_search *search,
				  instruction_list *out) MUST_CHECK;

#endif
