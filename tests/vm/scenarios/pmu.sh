# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The pmu source, on an arm64 guest with two CPUs.

pmu_irq() {
	awk '$NF == "arm-pmu" { print $1 + 0 }' /proc/interrupts
}

GUARD=/proc/sys/kernel/perf_cpu_time_max_percent
LIMIT=/proc/sys/kernel/perf_event_max_sample_rate

# Emulated interrupts are so slow that the kernel would lower its limit, and throttle the counter.
limit_rate() {
	echo 25 >$GUARD
	echo "$1" >$LIMIT
	echo 0 >$GUARD
}

test_cycles_measure_a_six_three_one_split() {
	limit_rate 100000
	load split
	load kprof source=pmu hz=2003 cpus=0
	until_sampled 5000 'split:split_.*' on_cpu 0 work split 2700
	kprofread -m "$MAP" >rows 2>summary
	kprof stop
	assert_split rows 'split:split_six split:split_three split:split_one' "$(timings split)"
	assert_has summary 'pmu every [0-9]+ cycles'
	assert_lacks summary 'died|throttled|no known cause'
	assert_eq "$(kprof status --json | jq -c '[.rows[].nmi] | unique')" '[false]' "in an NMI"
	assert_audit_balances
}

test_a_raw_event_counts_and_a_missing_one_is_refused() {
	load kprof
	kprof start -e r11 --period 2000000
	spin 50000000 >/dev/null
	kprofread >rows 2>summary
	assert_has summary 'every 2000000 of event r11'
	assert_that "$(total taken) > 20" samples
	assert_fails 1 'lacks that event.*timer' kprof start -e cache-misses
	kprofread >rows 2>summary
	assert_has summary 'event r11, '
}

test_a_counter_that_never_interrupts_is_refused() {
	load deadpmu cpu=1 "irq=$(pmu_irq)"
	assert_fails 1 'error' load kprof source=pmu
	load kprof
	assert_fails 1 'CPU 1 the counter counts but never interrupts.*timer' kprof start --source pmu
	assert_eq "$(kprof status --json | jq -r '.rows[0] | .source + " " + .state')" 'timer sampling'
}

test_a_counter_that_dies_later_is_noticed() {
	local fault

	limit_rate 100000
	for fault in "irq=$(pmu_irq)" irq=0; do
		load kprof source=pmu
		sleep 0.2
		load deadpmu cpu=1 "$fault"
		taskset -c 1 spin 50000000 >/dev/null
		kprof status >table 2>warnings
		assert_has warnings 'counter of CPU 1 died'
		assert_has table '^0 +sampling'
		assert_has table '^1 +dead'
		rmmod deadpmu kprof
	done
}

test_a_throttled_counter_is_noticed() {
	load kprof source=pmu
	limit_rate 250
	spin 50000000 >/dev/null
	limit_rate 100000
	kprofread >rows 2>warnings
	assert_has warnings 'throttled the counter'
}

test_a_cpu_that_returns_gets_a_counter() {
	load kprof source=pmu
	set_online 1 0
	set_online 1 1
	kprof reset
	taskset -c 1 spin 50000000 >/dev/null
	assert_eq "$(kprof status --json | jq '.rows[1] | .state == "sampling" and .taken > 20')" true
}
