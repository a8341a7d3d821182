// SPDX-License-Identifier: GPL-2.0
/* Adds the stacks up by cause, and gives the remedy for the commonest. */
#include "analysis/wholeness.h"

#include "base/alloc.h"
#include "base/macros.h"
#include "base/text.h"
#include "profile/profile.h"

#define MANY_CUT_PERCENT 1
#define FEWEST_CUT 20

static const char *const explanations[NR_CUTS] = {
	[CUT_NONE] =
		"the kernel's part ended early, or an older kprof did not say; look for assembly or generated code at their outer ends",
	[CUT_BEHIND] =
		"the recorder had fallen behind, so no copy of the stack was taken; lower the rate",
	[CUT_MEMORY] =
		"the stack was over 128 KiB, a coroutine's over 32 KiB, or partly swapped out; try --unwind fp with frame pointers",
	[CUT_NO_RULE] =
		"some code has no unwind table and no frame pointer; build it with -fasynchronous-unwind-tables, or have the JIT keep frame pointers",
	[CUT_UNMAPPED] =
		"a return address was in no known mapping; record from the host, with fewer processes starting",
	[CUT_DEEP] = "they have more than 127 user frames; the innermost are kept",
	[CUT_FRAME_POINTER] =
		"a function has no frame pointer, which --unwind fp and 32-bit programs need; leave that flag out, or build with -fno-omit-frame-pointer",
	[CUT_ASLEEP] = "the thread woke or ended before its stack could be read; record for longer",
};

static void count(struct wholeness *counts, const struct profile *profile,
		  const struct sample *entry)
{
	if (!(profile->runs.items[entry->run].flags & KPROF_RUN_STACKS))
		return;
	counts->all += entry->count;
	if (entry->flags & SAMPLE_SHORTENED && entry->flags & SAMPLE_TRUNCATED)
		counts->shortened += entry->count;
	else if (entry->flags & SAMPLE_TRUNCATED)
		counts->cut[cut_of(entry->flags)] += entry->count;
	else
		counts->whole += entry->count;
}

void count_whole_stacks(struct wholeness *samples, struct wholeness *waits,
			const struct profile *profile)
{
	*samples = *waits = (struct wholeness){};
	vec_for_each(sample, &profile->samples)
		if (sample->context != KPROF_CONTEXT_IDLE && !(sample->flags & SAMPLE_GUEST))
			count(samples, profile, sample);
	vec_for_each(wait, &profile->waits)
		if (wait->wait >= WAIT_RUNNABLE && wait->depth)
			count(waits, profile, wait);
}

char *wholeness_warning(const struct wholeness *counts, const char *what)
{
	uint64_t cut = counts->all - counts->whole - counts->shortened;
	enum cut commonest = 0;
	char *line = NULL;

	if (cut < FEWEST_CUT || percent(cut, counts->all) <= MANY_CUT_PERCENT)
		return NULL;
	append(&line, "%.1f%% of %s [truncated] stacks", percent(cut, counts->all), what);
	for (enum cut cause = 0, listed = 0; cause < NR_CUTS; cause++) {
		if (percent(counts->cut[cause], cut) >= 1)
			append(&line, "%s%s %.1f%%", listed++ ? ", " : ": ", cut_name(cause),
			       percent(counts->cut[cause], counts->all));
		if (counts->cut[cause] > counts->cut[commonest])
			commonest = cause;
	}
	append(&line, ", mainly because %s", explanations[commonest]);
	return line;
}
