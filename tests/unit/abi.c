// SPDX-License-Identifier: GPL-2.0
/* The released interface: a struct may grow at its end, and nothing may move. */
#include <stddef.h>

#include <linux/kprof.h>

#include "unit.h"

#define assert_ends(type, last, size) \
	ck_assert_uint_eq(offsetof(struct type, last) + sizeof(((struct type *)0)->last), size)

TEST(no_released_field_moves)
{
	assert_ends(kprof_config, cpus, 1064);
	assert_ends(kprof_state, refusal, 224);
	assert_ends(kprof_snapshot_request, flags, 8);
	assert_ends(kprof_header, host, 256);
	assert_ends(kprof_end_record, size, 16);
	assert_ends(kprof_run_record, waits_dropped, 80);
	assert_ends(kprof_cpu_record, irqs_dropped, 184);
	assert_ends(kprof_anchor_record, address, 16);
	assert_ends(kprof_image_record, load, 32);
	assert_ends(kprof_symbol_record, image, 24);
	assert_ends(kprof_location_record, symbol, 24);
	assert_ends(kprof_task_record, thread, 64);
	assert_ends(kprof_sample_record, reserved, 64);
	assert_ends(kprof_moment_record, moment, 16);
	assert_ends(kprof_wait_record, blocked_ns, 96);
	assert_ends(kprof_irq_record, name, 96);
	assert_ends(kprof_state, now_ns, 232);
	assert_ends(kprof_run_record, hotplugs, 88);
	assert_ends(kprof_cpu_record, stall_squares, 216);
	assert_ends(kprof_irq_record, estimated, 104);
	assert_ends(kprof_stack_record, flags, 16);
	assert_ends(kprof_key_record, link, 48);
	assert_ends(kprof_sender_record, count, 48);
	assert_ends(kprof_cpu_record, work_dropped, 224);
	assert_ends(kprof_wait_record, throttled_ns, 104);
	assert_ends(kprof_tick, reserved, 24);
	assert_ends(kprof_ticks_record, tick_size, 16);
	assert_ends(kprof_rings, flags, 16);
	assert_ends(kprof_ring, tail, 68);
	assert_ends(kprof_copy, registers, 320);
	assert_ends(kprof_sleeper, copy, 24);
	assert_ends(kprof_move_record, pid, 36);
	assert_ends(kprof_times_record, earlier_blocked_ns, 96);
	assert_ends(kprof_run_record, locks_half_seen, 104);
	assert_ends(kprof_cpu_record, latencies_dropped, 232);
	assert_ends(kprof_link_record, thread, 40);
	assert_ends(kprof_lock_waits_record, last_ns, 40);
	assert_ends(kprof_lengths_record, max_ns, 32);
	assert_ends(kprof_latency_record, clock_ns, 72);
}

TEST(no_released_number_changes)
{
	ck_assert_uint_eq(KPROF_IOC_GET_STATE & 0xffff, 0xb940);
	ck_assert_uint_eq(KPROF_IOC_RECORD & 0xffff, 0xb947);
	ck_assert_uint_eq(KPROF_RECORD_MOMENT, 12);
	ck_assert_uint_eq(KPROF_RECORD_TIMES, 16);
	ck_assert_uint_eq(KPROF_SOURCE_NMI, 2);
	ck_assert_uint_eq(KPROF_CONTEXT_IDLE, 4);
	ck_assert_uint_eq(KPROF_KIND_LATE, 2);
	ck_assert_uint_eq(KPROF_DROP_STORE_FULL, 2);
	ck_assert_uint_eq(KPROF_MISS_RESTED, 5);
	ck_assert_uint_eq(KPROF_IRQ_THREAD, 2);
	ck_assert_uint_eq(KPROF_EVENT_RAW, 4);
	ck_assert_uint_eq(KPROF_WAIT_IO, 3);
}
