# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Ticks that come late, and time that is stolen. For a guest on the host's own clock, whose
# processor, like a real one, shows no hypervisor.

# How slow it gets is a figure. That it gets there at all, with no lockup reported, is the test.
test_the_highest_rate_leaves_the_machine_usable() {
	# One walk can take a tenth of a second, and under emulation most NMIs of that time are spared.
	local job=(/busybox ls -lR /sys/{class,bus}{,,,}) source alone busy

	alone=$(milliseconds on_cpu 0 "${job[@]}")
	for source in $(time_sources); do
		load kprof hz=20000 "source=$source"
		busy=$(milliseconds on_cpu 0 "${job[@]}")
		undisturbed kprof record -g --wall -- taskset -c 0 "${job[@]}" >/dev/null
		echo "figure: $source: $busy ms against $alone; $(kprof status --json | jq '.meta.runs[0].seconds') s in a recording"
		assert_that "$(samples --where process=busybox) > 100" "samples of the job"
		rm kprof.data
		assert_audit_balances
		rmmod kprof
	done
}

test_code_that_never_masks_is_not_called_late() {
	load split
	load kprof cpus=0
	until_sampled 3000 'split:.*' on_cpu 0 work split 1500
	cat /dev/kprof >kprof.data
	assert_near "$(percent "$(samples --where image=split --where kind=late)" "$(samples --where image=split)")" \
		0 1 "late, of its samples"
}

# record_edu FILE [STEAL-ARGUMENT...]: three seconds of a CPU that is always busy.
record_edu() {
	[ $# = 1 ] || ask_host steal "${@:2}" >/dev/null
	on_cpu 0 eval "echo >/dev/kprof; work edu 3000; /busybox cat /dev/kprof >$1"
}

test_shares_hold_when_two_fifths_of_the_time_is_stolen() {
	local timed

	load edu
	pin_edu_to 0
	load kprof cpus=0
	undisturbed record_edu calm
	undisturbed record_edu stolen 0.004 0.006 330
	kprof status --json stolen >audit 2>warnings
	assert_that "$(jq '.rows[0] | .missed / .expected' audit) > 0.2" "the share of periods missed"
	assert_has warnings 'right to within [0-9.]+ points'

	timed=$(kprof irq --json stolen | jq '[.rows[] | select(.name == "edu").percent] | add')
	assert_near "$(share_of stolen --where 'irq=*:edu')" "$timed" 3 "the handler in report"
	kprofread -p stolen >rows
	assert_near "$(percent "$(ticks rows edu:edu_interrupt)" "$(ticks rows total)")" "$timed" 3 \
		"the handler in kprofread"
	kprof diff --by cpu --json calm stolen >diff.json
	assert_near "$(jq '.rows[0].a_cpus' diff.json)" 1 0.03 "CPUs on the calm side"
	assert_near "$(jq '.rows[0].b_cpus' diff.json)" 1 0.03 "CPUs on the other"
}

# A third of the load has interrupts off, so about six of the pauses fall there.
assert_pauses_are_not_listed() {
	ask_host steal 0.06 0.05 18 >/dev/null
	on_cpu 0 work stall 2200
	kprof latency --json >latency.json 2>notes
	assert_that "$(jq .meta.longest_pause_ns latency.json) > 55e6" "the longest pause"
	assert_eq "$(jq -c '[.rows[] | select(.max_ns > 50e6) | .site]' latency.json)" '[]' "pauses on CPUs $(</sys/module/kprof/parameters/cpus)"
}

test_a_pause_with_interrupts_off_is_no_latency() {
	load stall once_ms=0
	load kprof
	undisturbed assert_pauses_are_not_listed
	rmmod kprof
	load kprof cpus=0
	undisturbed assert_pauses_are_not_listed
}
