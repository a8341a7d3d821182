/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The keys that samples are grouped and filtered by, and their values. Each key numbers its
 * values from 0. Two values may read the same, as two static functions of one name do.
 */
#ifndef KPROF_ANALYSIS_KEYS_H
#define KPROF_ANALYSIS_KEYS_H

#include "analysis/locks.h"
#include "analysis/owner.h"

enum key {
	KEY_HOST,
	KEY_CPU,
	KEY_CONTEXT,
	KEY_KIND,
	KEY_IRQ,
	KEY_PROCESS,
	KEY_PID,
	KEY_THREAD,
	KEY_IMAGE,
	KEY_SYMBOL,
	KEY_LINE,
	KEY_SYSCALL,
	KEY_SUBSYSTEM,
	KEY_WORK,
	KEY_OWNER,
	KEY_CGROUP,
	KEY_STATE,
	KEY_WAKER,
	KEY_LOCK,
	KEY_CLASS,
	KEY_TYPE,
	KEY_SITE,
	KEY_HOLDER,
	KEY_STACK, /* only for conditions; a frame's value is its function, after "MODULE:" */
	NR_KEYS
};

/* The strings are interned, and belong to the labels. */
struct value {
	const char *text; /* "" if the sample has none */
	const char *which; /* what tells it from another of the same text, or "" */
	const char *note; /* why it has no name, and what to do; or "" */
};

struct key_values {
	VEC(struct value) values;
	struct intern identities;
	struct intern sources; /* for a key that looks at several fields of a sample */
	VEC(uint32_t)
	cache; /* 1 + the value of each location, task or source; 0 if not yet known */
};

/* Names a profile's samples, on demand. The profile must not change meanwhile. */
struct labels {
	const struct profile *profile;
	const struct series *series; /* that analyses read; at first, the profile's samples */
	struct classifier classifier;
	struct owners owners;
	struct lock_index locks;
	struct intern strings;
	struct intern irq_lines;
	VEC(const char *) irq_names; /* by index in irq_lines */
	struct key_values keys[NR_KEYS];
};

const char *key_name(enum key key);
const char *key_heading(enum key key);

/* Looks at the first length bytes of the name. */
struct error *key_parse(enum key *key, const char *name, size_t length) MUST_CHECK;

/* NULL if every run has what that key needs; else the command that records it. */
const char *key_remedy(enum key key, const struct profile *profile);

/* They must not move afterwards. The profile and the rules must outlive them. */
void labels_init(struct labels *labels, const struct profile *profile, const struct rules *rules);
void labels_free(struct labels *labels);

/* A wait's image, symbol and line are those of its site: the function that asked, and not the lock's. */
uint32_t label_sample(struct labels *labels, enum key key, const struct sample *sample);

/* The image, symbol or stack value of a sample's frame, where 0 is the innermost. */
uint32_t label_frame(struct labels *labels, enum key key, const struct sample *sample,
		     uint32_t frame);

/* Such as 24:eth0, for a line; or NET_RX, for a softirq. The caller frees it. */
char *label_irq(struct labels *labels, uint32_t run, bool soft, uint32_t number);

/* Its frames from the outermost in, with a semicolon between. The caller frees it. */
char *label_stack(struct labels *labels, const struct sample *sample);

/* A value that stands for no code, such as the missing end of a stack. */
uint32_t label_marker(struct labels *labels, enum key key, const char *text);

static inline struct value label_value(const struct labels *labels, enum key key, uint32_t value)
{
	return labels->keys[key].values.items[value];
}

#endif
