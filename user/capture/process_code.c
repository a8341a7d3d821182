// SPDX-License-Identifier: GPL-2.0
/* Finds an address's file in the history. */
#include "capture/process_code.h"

#include "base/alloc.h"

static const struct mapping *mapping_at(struct process_code *code, uint64_t address)
{
	const struct mapping *mapping;

	return history_lookup(code->history, code->pid, &code->task, &code->when, address,
			      &mapping) == LOOKUP_FOUND ?
		       mapping :
		       NULL;
}

static struct file_place place_of(const struct process_code *code, const struct mapping *mapping)
{
	return (struct file_place){ code->pid, mapping->start, mapping->size };
}

static const struct frame_rule *find_rule(struct code_map *map, uint64_t address, bool is_caller)
{
	struct process_code *code = (struct process_code *)map;
	const struct mapping *mapping = mapping_at(code, address);

	if (!mapping || !mapping->file)
		return mapping ? rule_of_type(RULE_GENERATED) : NULL;
	return files_rule(&code->history->files, mapping->file, place_of(code, mapping),
			  address - mapping->start + mapping->offset, is_caller);
}

static enum call_type call_at(struct code_map *map, uint64_t address)
{
	struct process_code *code = (struct process_code *)map;
	const struct mapping *mapping = mapping_at(code, address);

	if (!mapping || !mapping->file)
		return CALL_NONE;
	return files_call(&code->history->files, mapping->file, place_of(code, mapping),
			  address - mapping->start + mapping->offset);
}

struct process_code *process_code_new(struct history *history)
{
	struct process_code *code = xcalloc(1, sizeof(*code));

	code->map.find_rule = find_rule;
	code->map.call_at = call_at;
	code->history = history;
	return code;
}

struct code_map *process_code_of(struct process_code *code, uint32_t pid,
				 const struct raw_task *task, const struct raw_sample *when)
{
	code->pid = pid;
	code->task = *task;
	code->when = *when;
	code->map.tag = history_tag(code->history, pid, task, when->first_ns);
	return &code->map;
}
