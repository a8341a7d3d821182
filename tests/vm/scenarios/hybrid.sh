# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The pmu source on PMUs that are unlike QEMU's. For an x86 guest with two CPUs.

test_a_raw_event_counts_on_both_types_of_core() {
	load hybrid
	load kprof source=pmu event=r3c period=1000000
	sleep 0.5
	kprof status --json >audit 2>warnings
	rmmod kprof
	assert_eq "$(jq -c '[.rows[].taken > 400]' audit)" '[true,true]'
	assert_has warnings 'different types.*-C'
	assert_has warnings 'does not count in virtual machines'
}

test_cycles_come_at_the_rate_that_was_asked_for() {
	load hybrid
	load kprof source=pmu hz=500 cpus=1
	sleep 2
	kprof status --json >audit 2>warnings
	rmmod kprof
	assert_near "$(jq '.meta.samples / .meta.runs[0].seconds' audit)" 500 25 "samples a second"
	assert_lacks warnings 'different types'
}

# At the default period, this event would interrupt 100,000 times a second.
test_a_fast_event_causes_no_storm_and_keeps_its_shares() {
	local seconds

	load hybrid
	load split
	load kprof source=pmu event=r3c cpus=0
	on_cpu 0 work split 3000
	kprof stop
	kprofread >rows
	seconds=$(kprof status --json | jq '.meta.runs[0].seconds')
	assert_near "$(total taken)" "$seconds * 1e9 / 10007" "$seconds * 1e9 / 10007 / 100" "periods counted"
	rmmod kprof
	assert_that "$(</sys/module/hybrid/parameters/overflows) / $seconds < 3 * 997" "interrupts a second"
	assert_split rows 'split:split_six split:split_three split:split_one' "$(timings split)"
}
