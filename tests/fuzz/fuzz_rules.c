// SPDX-License-Identifier: GPL-2.0
/* Files of subsystem rules. */
#include "analysis/rules.h"
#include "fuzz.h"

static void match(const struct rules *rules, const char *module, const char *function)
{
	bool entry;
	const struct rule *rule = rules_match(rules, module, function, &entry);

	require(rule ? *rule->row && !rule->module == !module : !entry);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct input text = { .data = as_string(data, size), .size = size };
	struct rules rules = {};

	if (accepted(rules_add(&rules, &text, "rules"))) {
		match(&rules, NULL, "__do_softirq");
		match(&rules, NULL, "");
		match(&rules, "nvme_core", "nvme_irq.isra.0");
	}
	rules_free(&rules);
	free(text.data);
	return 0;
}
