// SPDX-License-Identifier: GPL-2.0
/* Parses subsystem rules, and matches functions against them. */
#include "analysis/rules.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

#include "base/alloc.h"
#include "base/demangle.h"
#include "base/recode.h"
#include "base/text.h"

#define BLANKS " \t\r\f\v"
#define RULE_FORM "write [helper|entry] ROW PATTERN..., as kprof report --print-rules shows"

/* Each function is tried against each rule. */
#define MAX_RULES 100000

__asm__(".pushsection .rodata\n"
	".globl default_rules\n"
	"default_rules:\n"
	".incbin \"user/analysis/subsystems.rules\"\n"
	".byte 0\n"
	".popsection");

static bool made_of(const char *word, const char *punctuation)
{
	for (; *word; word++)
		if (!isalnum((unsigned char)*word) && !strchr(punctuation, *word))
			return false;
	return true;
}

static struct error *add_pattern(struct rules *rules, struct rule rule, char *pattern)
{
	char *colon = strchr(pattern, ':');

	if (!made_of(pattern, "_-*?[]!^:$") || colon == pattern ||
	    (colon && (!colon[1] || strchr(colon + 1, ':'))))
		return error_new(
			"'%.60s' is not a pattern; write FUNCTION or MODULE:FUNCTION, with "
			"* ? or [], and no suffix such as .isra.0",
			pattern);
	if (rules->all.count == MAX_RULES)
		return error_new("there are over %d patterns; use * to join some", MAX_RULES);
	if (colon) {
		*colon = '\0';
		/* The kernel spells nvme-core.ko as nvme_core. A dash in [] is a range. */
		for (char *at = pattern; *at && *at != '['; at++)
			if (*at == '-')
				*at = '_';
		if (strcmp(pattern, "vmlinux"))
			rule.module = intern_string(&rules->strings, pattern);
		pattern = colon + 1;
	}
	rule.function = intern_string(&rules->strings, pattern + strspn(pattern, "_"));
	rule.fixed = strcspn(rule.function, "*?[");
	vec_push(&rules->all, rule);
	return NULL;
}

/* Returns the row's name. */
static char *take_role(struct rule *rule, char *word)
{
	rule->role = starts_with(word, "driver:")  ? ROLE_DRIVER :
		     starts_with(word, "library:") ? ROLE_LIBRARY :
						     ROLE_SUBSYSTEM;
	return rule->role && strchr(word, ':')[1] ? strchr(word, ':') + 1 : word;
}

static struct error *add_line(struct rules *rules, char *line)
{
	char *rest, *word = strtok_r(line, BLANKS, &rest);
	struct rule rule = {};
	struct error *err = NULL;

	if (!word)
		return NULL;
	if (!strcmp(word, "helper") || !strcmp(word, "entry")) {
		rule.type = *word == 'h' ? RULE_HELPER : RULE_ENTRY;
		word = strtok_r(NULL, BLANKS, &rest);
	}
	if (word)
		word = take_role(&rule, word);
	if (!word || !made_of(word, "_-+./"))
		return error_new("'%.60s' is not a row's name; " RULE_FORM, word ?: "");
	rule.row = intern_string(&rules->strings, word);
	word = strtok_r(NULL, BLANKS, &rest);
	if (!word)
		return error_new("'%.60s' has no pattern; " RULE_FORM, rule.row);
	for (; word && !err; word = strtok_r(NULL, BLANKS, &rest))
		err = add_pattern(rules, rule, word);
	return err;
}

struct error *rules_add(struct rules *rules, struct input *text, const char *name)
{
	size_t number = 1;
	char *limit;

	recode_text(text);
	limit = text->data + text->size;
	if (memchr(text->data, '\0', text->size))
		return error_new("%s is not a text file; " RULE_FORM, name);
	for (char *line = text->data, *end; line < limit; line = end + 1, number++) {
		struct error *err;
		char *place;

		end = strchrnul(line, '\n');
		*clean_line(line, end) = '\0';
		*strchrnul(line, '#') = '\0';
		err = add_line(rules, line);
		if (!err)
			continue;
		place = xasprintf("%s, line %zu", name, number);
		err = error_prefix(err, place);
		free(place);
		return err;
	}
	return NULL;
}

struct error *rules_add_defaults(struct rules *rules)
{
	struct input text = { .data = xstrdup(default_rules), .size = strlen(default_rules) };
	struct error *err = rules_add(rules, &text, "the built-in rules");

	free(text.data);
	return err;
}

void rules_free(struct rules *rules)
{
	vec_free(&rules->all);
	intern_free(&rules->strings);
}

static bool matches(const struct rule *rule, const char *module, const char *function)
{
	if (!rule->module != !module || (rule->fixed && *rule->function != *function) ||
	    strncmp(rule->function, function, rule->fixed))
		return false;
	return !fnmatch(rule->function, function, 0) &&
	       (!module || !fnmatch(rule->module, module, 0));
}

const struct rule *rules_match(const struct rules *rules, const char *module, const char *function,
			       bool *entry)
{
	char *plain = demangle(function), *bare = plain + strspn(plain, "_");
	const struct rule *first = NULL;

	*strchrnul(bare, '.') = '\0';
	*entry = false;
	vec_for_each(rule, &rules->all) {
		if ((first && rule->type != RULE_ENTRY) || !matches(rule, module, bare))
			continue;
		first = first ?: rule;
		*entry |= rule->type == RULE_ENTRY;
	}
	free(plain);
	return first;
}
