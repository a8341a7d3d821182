// SPDX-License-Identifier: GPL-2.0
/* Goes by what the module says of a sample, then by its kernel frames, and then by its subsystem. */
#include "analysis/overhead.h"

#include <fnmatch.h>
#include <string.h>

#include "analysis/late.h"
#include "base/alloc.h"

enum role {
	NOT_ASKED,
	PLAIN,
	SPINS,
	LOCKS, /* it comes between the spinning and the code that wants the lock */
	SENDS_IPI,
	TAKES_IPI,
	WAKES,
	SWITCHES,
};

static const struct {
	enum role role;
	const char *glob;
} functions[] = {
	{ SPINS, "*queued_*_lock_slowpath*" },
	{ SPINS, "osq_lock" },
	{ SPINS, "mutex_spin_on_owner*" },
	{ SPINS, "rwsem_spin_on_owner*" },
	{ SPINS, "*optimistic_spin*" },
	{ LOCKS, "*raw_*_lock*" },
	{ LOCKS, "*mutex_lock*" },
	{ LOCKS, "rwsem_down_*" },
	{ LOCKS, "down_[rw][er]*" },
	{ SENDS_IPI, "smp_call_function*" },
	{ SENDS_IPI, "on_each_cpu*" },
	{ SENDS_IPI, "generic_exec_single*" },
	{ SENDS_IPI, "*smp_call_single_queue*" },
	{ SENDS_IPI, "csd_lock_wait*" },
	{ SENDS_IPI, "*send_IPI*" },
	{ SENDS_IPI, "*send_ipi*" },
	{ SENDS_IPI, "*send_call_func*" },
	{ SENDS_IPI, "*smp_send_reschedule" },
	{ SENDS_IPI, "smp_cross_call*" },
	{ SENDS_IPI, "*ipi_send_mask" },
	{ TAKES_IPI, "*sysvec_call_function*" },
	{ TAKES_IPI, "*sysvec_reschedule_ipi" },
	{ TAKES_IPI, "*flush_smp_call_function_queue" },
	{ TAKES_IPI, "do_handle_IPI" },
	{ TAKES_IPI, "ipi_handler" },
	{ WAKES, "try_to_wake_up*" },
	{ SWITCHES, "__schedule" },
};

const char *cause_name(enum cause cause)
{
	static const char *const names[NR_CAUSES] = { "lock",	    "ipi",     "scheduling",
						      "interrupts", "slower",  "faster",
						      "added",	    "removed", "other" };

	return names[cause];
}

void overheads_free(struct overheads *overheads)
{
	free(overheads->roles);
}

/* The kernel often moves a function's body to one of the same name with leading underscores. */
static bool matches(const char *glob, const char *name)
{
	return !fnmatch(glob, name, 0) || !fnmatch(glob, name + strspn(name, "_"), 0);
}

static enum role role_of(struct overheads *overheads, uint32_t index)
{
	const struct profile *profile = overheads->labels->profile;
	const struct location *location = &profile->locations.items[index];
	uint8_t *role;

	if (location->function == NO_INDEX ||
	    profile->images.items[location->image].kind != IMAGE_KERNEL)
		return PLAIN;
	if (!overheads->roles)
		overheads->roles = xcalloc(profile->functions.count, sizeof(*overheads->roles));
	role = &overheads->roles[location->function];
	for (size_t i = 0; !*role && i < ARRAY_SIZE(functions); i++)
		if (matches(functions[i].glob, profile->functions.items[location->function].name))
			*role = functions[i].role;
	return *role = *role ?: PLAIN;
}

/* The first frame outside those with the two roles, as "LEAD FUNCTION"; or else that text. */
static char *name_caller(struct overheads *overheads, const uint32_t *frames, size_t depth,
			 enum role one, enum role other, const char *lead, const char *otherwise)
{
	size_t outside = 0;
	char *function, *text;

	for (size_t i = 0; i < depth && i <= outside + 2; i++)
		if (role_of(overheads, frames[i]) == one || role_of(overheads, frames[i]) == other)
			outside = i + 1;
	if (outside >= depth)
		return xstrdup(otherwise);
	function = location_label(overheads->labels->profile, frames[outside]);
	text = xasprintf("%s %s", lead, function);
	free(function);
	return text;
}

static char *text_of(struct labels *labels, enum key key, const struct sample *sample)
{
	return xstrdup(label_value(labels, key, label_sample(labels, key, sample)).text);
}

/* Frames beyond an interrupt's entry are what it interrupted, and those beyond a softirq's what raised it. */
static enum cause by_frames(struct overheads *overheads, const struct sample *sample, char **what)
{
	const uint32_t *frames = overheads->labels->profile->frames.items + sample->frames;

	for (size_t i = 0; i < sample->depth; i++) {
		enum role role = role_of(overheads, frames[i]);

		if (role == SPINS && !i) {
			*what = name_caller(overheads, frames, sample->depth, SPINS, LOCKS,
					    "a lock in", "an unnamed lock");
			return CAUSE_LOCK;
		}
		if (role == SENDS_IPI) {
			*what = name_caller(overheads, frames + i, sample->depth - i, SENDS_IPI,
					    SENDS_IPI, "sent by", "sending them");
			return CAUSE_IPI;
		}
		if (role == TAKES_IPI && sample->context == KPROF_CONTEXT_HARDIRQ) {
			*what = xstrdup("receiving them");
			return CAUSE_IPI;
		}
		if (role == WAKES || role == SWITCHES) {
			*what = xstrdup(role == WAKES ? "wake-ups" : "context switches");
			return CAUSE_SCHEDULING;
		}
		if (sample->context == KPROF_CONTEXT_SOFTIRQ ?
			    ends_callers(sample, judge_location(&overheads->labels->classifier,
								frames[i])) :
			    sample->context == KPROF_CONTEXT_HARDIRQ && i + 2 < sample->depth &&
				    judge_location(&overheads->labels->classifier, frames[i])
					    ->entry &&
				    !judge_location(&overheads->labels->classifier, frames[i + 1])
					     ->entry)
			break;
	}
	return CAUSE_SLOWER;
}

enum cause overhead_of(struct overheads *overheads, const struct sample *sample, char **what)
{
	struct labels *labels = overheads->labels;
	const char *late = late_name(labels->profile, sample);
	enum cause cause;

	*what = NULL;
	if (sample->context == KPROF_CONTEXT_USER)
		return CAUSE_SLOWER;
	if (link_of(labels->profile, sample)->role == KPROF_ROLE_SPINNING) {
		*what = text_of(labels, KEY_CLASS, sample);
		return CAUSE_LOCK;
	}
	if (sample->work >= KPROF_WORK_IPI && sample->context == KPROF_CONTEXT_HARDIRQ) {
		*what = work_function(labels->profile, sample->work, sample->callback - 1);
		return CAUSE_IPI;
	}
	cause = by_frames(overheads, sample, what);
	if (cause != CAUSE_SLOWER)
		return cause;
	if (late && !strcmp(late, "[context_switch]"))
		*what = xstrdup("context switches");
	else if (!strcmp(classify_sample(&labels->classifier, sample), "sched"))
		*what = xstrdup("the scheduler");
	return *what ? CAUSE_SCHEDULING : CAUSE_SLOWER;
}
