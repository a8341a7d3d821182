# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A kernel with no tracepoints, perf events, kallsyms or high-resolution timers.

test_it_samples_at_the_tick_and_says_what_is_missing() {
	load split
	load kprof
	work split 3000
	kprofread -m "$MAP" --symbols /modules/split.ko >rows 2>notes
	assert_near "$(percent "$(ticks rows 'split:unknown.*') * 1e9 / 250" "$(timings split | tr ' ' +)")" 100 5 \
		"the module, sampled time as a percentage of timed"
	assert_has notes 'no names for split .*no kallsyms'
	assert_has notes 'no high-resolution timers.*at most 250 a second'
	assert_has notes 'no tracepoints, so handlers are not timed'
	assert_audit_balances
}

test_without_a_map_it_names_nothing_and_asks_for_one() {
	load kprof
	sleep 0.5
	cat /dev/kprof >dump
	kprof report dump >rows 2>notes
	assert_has notes 'kallsyms.*-m'
	assert_lacks rows 'vmlinux +[^u ]'
	kprof report dump -m "$MAP" >rows
	assert_has rows 'vmlinux +(.*_idle|arch_local_irq_enable)'
}

test_what_cannot_work_is_refused_with_the_reason() {
	load kprof
	assert_fails 1 'needs a kernel with perf events.*timer' kprof start --source pmu
	assert_fails 1 'needs an x86.*timer' kprof start --source nmi
	assert_fails 1 'waits need a kernel with tracepoints' kprof record --wall -d 0.1
	assert_fails 1 'CONFIG_TRACEPOINTS' kprof irq
	assert_eq "$(kprof status --json | jq -r '.rows[0].state')" sampling
}

test_a_recording_names_user_code_from_proc() {
	load kprof
	kprof record -g -- mixed 2000 0 1 0 0 >/dev/null
	kprof report >rows 2>warnings
	assert_has warnings 'no perf events'
	assert_that "$(samples --where symbol=shared_inner) > 300" "named samples"
}
