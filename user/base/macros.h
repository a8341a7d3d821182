/* SPDX-License-Identifier: GPL-2.0 */
/* Small macros that every folder uses. */
#ifndef KPROF_BASE_MACROS_H
#define KPROF_BASE_MACROS_H

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(string, first) __attribute__((format(printf, string, first)))
#define UNUSED __attribute__((unused))
#define MUST_CHECK __attribute__((warn_unused_result))

/* These evaluate their arguments twice. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define DIV_ROUND_UP(n, d) ((n) / (d) + ((n) % (d) != 0))

static inline double percent(double part, double whole)
{
	return whole ? 100 * part / whole : 0;
}

#endif
