// SPDX-License-Identifier: GPL-2.0
/* Finding what was mapped at an address when it was sampled. */
#include "capture/history.h"
#include "unit.h"

#define PID 4000001
#define CHILD 4000002
#define CODE 0x1000

static struct history history;

static void happen(enum event_type type, uint64_t time, uint32_t pid, const char *name)
{
	history_note(&history, &(struct event){ type, time, pid, PID, .start = CODE, .size = 0x1000,
						.name = name });
}

static const char *found(uint32_t pid, uint64_t exec_id, uint64_t first, uint64_t last)
{
	static const char *const failures[] = { "", "nothing", "ambiguous", "doubtful" };
	const struct raw_task task = { pid, exec_id };
	const struct mapping *mapping;
	enum lookup_result result;

	history_advance(&history, UINT64_MAX);
	result = history_lookup(&history, pid, pid ? &task : NULL,
				&(struct raw_sample){ first, last, 0, 0 }, CODE + 8, &mapping);
	return result == LOOKUP_FOUND ? mapping->name : failures[result];
}

TEST(a_sample_that_spans_two_mappings_has_neither)
{
	happen(EVENT_MAP, 20, PID, "second");
	happen(EVENT_MAP, 10, PID, "first");
	ck_assert_str_eq(found(PID, 0, 11, 19), "first");
	ck_assert_str_eq(found(PID, 0, 21, 29), "second");
	ck_assert_str_eq(found(PID, 0, 19, 21), "ambiguous");
	ck_assert_str_eq(found(PID, 0, 5, 9), "nothing");
	history_free(&history);
}

TEST(a_child_keeps_what_was_mapped_at_its_fork_until_its_exec)
{
	happen(EVENT_MAP, 10, PID, "parent");
	happen(EVENT_MAP, 30, PID, "later");
	happen(EVENT_EXEC, 50, CHILD, "");
	happen(EVENT_FORK, 20, CHILD, "");
	ck_assert_str_eq(found(CHILD, 0, 35, 45), "parent");
	ck_assert_str_eq(found(CHILD, 1, 55, 60), "nothing");
	history_free(&history);
}

TEST(an_exec_that_went_unseen_gives_no_name_of_the_old_program)
{
	happen(EVENT_MAP, 10, PID, "old");
	ck_assert_str_eq(found(PID, 0, 11, 12), "old");
	ck_assert_str_eq(found(PID, 1, 13, 14), "nothing");
	history_free(&history);
}

TEST(samples_after_lost_events_are_in_doubt)
{
	happen(EVENT_MAP, 10, PID, "program");
	happen(EVENT_LOST, 20, 0, "");
	ck_assert_str_eq(found(PID, 0, 11, 19), "program");
	ck_assert_str_eq(found(PID, 0, 19, 21), "doubtful");
	history_free(&history);
}

TEST(kernel_code_that_was_removed_has_no_later_samples)
{
	happen(EVENT_CODE_ADDED, 10, 0, "bpf_prog");
	happen(EVENT_CODE_REMOVED, 20, 0, "bpf_prog");
	ck_assert_str_eq(found(0, 0, 11, 19), "bpf_prog");
	ck_assert_str_eq(found(0, 0, 21, 22), "nothing");
	history_free(&history);
}

TEST(a_process_that_has_gone_is_forgotten_after_one_more_round)
{
	happen(EVENT_MAP, 10, PID, "program");
	history_advance(&history, 20);
	history_prune(&history, 20);
	ck_assert_str_eq(found(PID, 0, 21, 22), "program");
	history_prune(&history, 30);
	ck_assert_uint_eq(history.processes.count, 0);
	history_free(&history);
}

TEST(kernel_code_that_was_replaced_between_two_readings_has_neither_name_meanwhile)
{
	happen(EVENT_CODE_ADDED, 10, 0, "old");
	happen(EVENT_CODE_REMOVED, 30, 0, "old");
	happen(EVENT_CODE_ADDED, 20, 0, "new");
	ck_assert_str_eq(found(0, 0, 11, 19), "old");
	ck_assert_str_eq(found(0, 0, 21, 29), "ambiguous");
	ck_assert_str_eq(found(0, 0, 31, 39), "new");
	history_free(&history);
}

static void map(uint64_t time, uint64_t start, uint64_t size, const char *name)
{
	history_note(&history, &(struct event){ EVENT_MAP, time, PID, .start = start, .size = size,
						.name = name });
}

TEST(of_mappings_that_overlap_the_newest_at_each_time_is_found)
{
	map(10, 0, 0x4000, "large");
	map(20, CODE, 0x1000, "inside");
	map(30, CODE + 0x1000, 0x1000, "beside");
	map(40, CODE, 0x1000, "again");
	map(50, CODE, 0x2000, "over both");
	map(60, 0, 0x2000, "over half");
	ck_assert_str_eq(found(PID, 0, 15, 15), "large");
	ck_assert_str_eq(found(PID, 0, 25, 35), "inside");
	ck_assert_str_eq(found(PID, 0, 35, 45), "ambiguous");
	ck_assert_str_eq(found(PID, 0, 45, 45), "again");
	ck_assert_str_eq(found(PID, 0, 55, 55), "over both");
	ck_assert_str_eq(found(PID, 0, 65, 65), "over half");
	history_prune(&history, 45);
	ck_assert_str_eq(found(PID, 0, 45, 45), "again");
	history_free(&history);
}
