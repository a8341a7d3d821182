/* SPDX-License-Identifier: GPL-2.0 */
/* The rules that give kernel functions to subsystems. subsystems.rules describes their form. */
#ifndef KPROF_ANALYSIS_RULES_H
#define KPROF_ANALYSIS_RULES_H

#include "base/input.h"
#include "base/intern.h"

enum rule_type {
	RULE_OWN,
	RULE_HELPER, /* counts for its caller, if that is known */
	RULE_ENTRY, /* its callers are the code that it interrupted */
};

/* Whose row it is. */
enum rule_role {
	ROLE_SUBSYSTEM,
	ROLE_LIBRARY, /* drivers' common code */
	ROLE_DRIVER,
};

struct rule {
	enum rule_type type;
	const char *row;
	enum rule_role role;
	const char *module; /* a glob, or NULL for the kernel itself */
	const char *function; /* a glob */
	size_t fixed; /* how many bytes at its start are not special */
};

/* A zeroed set is empty. Earlier rules win. */
struct rules {
	VEC(struct rule) all;
	struct intern strings;
};

extern const char default_rules[];

/* Changes the text, which stays the caller's. The name is for messages. */
struct error *rules_add(struct rules *rules, struct input *text, const char *name) MUST_CHECK;
struct error *rules_add_defaults(struct rules *rules) MUST_CHECK;
void rules_free(struct rules *rules);

/*
 * The first rule for the function, or NULL. module is NULL for the kernel's own.
 * *entry is whether any rule, first or not, calls it an entry.
 */
const struct rule *rules_match(const struct rules *rules, const char *module, const char *function,
			       bool *entry);

#endif
