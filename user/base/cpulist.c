// SPDX-License-Identifier: GPL-2.0
/* Parses and prints CPU lists. */
#include "base/cpulist.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"

static bool parse_cpu(const char **text, uint32_t *cpu)
{
	unsigned long value;
	char *end;

	*text += strspn(*text, " ");
	if (!isdigit((unsigned char)**text))
		return false;
	value = strtoul(*text, &end, 10);
	*text = end + strspn(end, " \n");
	*cpu = value;
	return value < KPROF_MAX_CPUS;
}

static bool parse_range(const char **text, struct cpulist *cpus)
{
	uint32_t first, last;

	if (!parse_cpu(text, &first))
		return false;
	last = first;
	if (**text == '-') {
		++*text;
		if (!parse_cpu(text, &last) || last < first)
			return false;
	}
	while (first <= last)
		cpulist_add(cpus, first++);
	return true;
}

struct error *cpulist_parse(struct cpulist *cpus, const char *text)
{
	const char *rest = text;

	*cpus = (struct cpulist){};
	while (parse_range(&rest, cpus)) {
		if (!*rest)
			return NULL;
		if (*rest++ != ',')
			break;
	}
	return error_new("'%s' is not a CPU list; give numbers below %d and ranges, as in 0,2-5",
			 text, KPROF_MAX_CPUS);
}

char *cpulist_format(const struct cpulist *cpus)
{
	char *text = xcalloc(KPROF_MAX_CPUS, sizeof("8191,")), *out = text;

	for (uint32_t cpu = 0; cpu < KPROF_MAX_CPUS; cpu++) {
		uint32_t first = cpu;

		if (!cpulist_has(cpus, cpu))
			continue;
		while (cpulist_has(cpus, cpu + 1))
			cpu++;
		out += sprintf(out, "%s%u", out == text ? "" : ",", first);
		if (cpu > first)
			out += sprintf(out, "-%u", cpu);
	}
	return text;
}
