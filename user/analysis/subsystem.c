// SPDX-License-Identifier: GPL-2.0
/* Finds a sample's subsystem from its context, its function and that function's callers. */
#include "analysis/subsystem.h"

#include "base/alloc.h"

void classifier_init(struct classifier *classifier, const struct profile *profile,
		     const struct rules *rules)
{
	*classifier = (struct classifier){ .profile = profile, .rules = rules };
	classifier->verdicts =
		xcalloc(profile->functions.count + profile->images.count, sizeof(struct verdict));
}

void classifier_free(struct classifier *classifier)
{
	free(classifier->verdicts);
}

static struct verdict decide(const struct rules *rules, const struct image *image, const char *name)
{
	const char *module = image->kind == IMAGE_MODULE ? image->name : NULL;
	struct verdict verdict = { .decided = true };
	const struct rule *rule;

	if (!module && image->kind != IMAGE_KERNEL && image->kind != IMAGE_UNKNOWN) {
		verdict.user = true;
	} else if (!module && !name) {
		verdict.nameless = image->kind == IMAGE_KERNEL;
	} else {
		rule = rules_match(rules, module, name ?: "", &verdict.entry);
		verdict.row = rule ? rule->row : module;
		verdict.role = rule ? rule->role : module ? ROLE_DRIVER : ROLE_SUBSYSTEM;
		verdict.helper = rule && rule->type == RULE_HELPER;
	}
	return verdict;
}

const struct verdict *judge_location(struct classifier *classifier, uint32_t index)
{
	const struct profile *profile = classifier->profile;
	const struct location *location = &profile->locations.items[index];
	bool named = location->function != NO_INDEX;
	size_t slot = named ? location->function : profile->functions.count + location->image;
	struct verdict *verdict = &classifier->verdicts[slot];

	if (!verdict->decided)
		*verdict = decide(classifier->rules, &profile->images.items[location->image],
				  named ? profile->functions.items[slot].name : NULL);
	return verdict;
}

bool ends_callers(const struct sample *sample, const struct verdict *verdict)
{
	bool interrupt = sample->context == KPROF_CONTEXT_SOFTIRQ ||
			 sample->context == KPROF_CONTEXT_HARDIRQ;

	return verdict->user || verdict->entry || (interrupt && verdict->nameless);
}

const char *classify_sample(struct classifier *classifier, const struct sample *sample)
{
	const uint32_t *frames = classifier->profile->frames.items;
	const char *fallback = NULL;

	if (sample->flags & SAMPLE_GUEST)
		return "guest";
	if (sample->context == KPROF_CONTEXT_USER || sample->context == KPROF_CONTEXT_IDLE)
		return context_name(sample->context);
	for (uint32_t i = 0; i < sample->depth; i++) {
		const struct verdict *verdict =
			judge_location(classifier, frames[sample->frames + i]);

		if (verdict->row && !verdict->helper)
			return verdict->row;
		fallback = fallback ?: verdict->row;
		if (ends_callers(sample, verdict))
			break;
	}
	return fallback ?: sample->kind == KPROF_KIND_CHARGED ? "irq" : "other";
}
