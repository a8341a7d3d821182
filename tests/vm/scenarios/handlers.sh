# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The timer sees interrupt handlers, and owns up to what it cannot see.

# irq_sum FIELD JQ-CONDITION: over the rows in irq.json.
irq_sum() {
	jq "[.rows[] | select($2) | .$1] | add // 0" irq.json
}

proc_interrupts() {
	awk -v cpus="$(nproc)" -v name="$1" \
		'$NF ~ name { for (i = 2; i < 2 + cpus; i++) sum += $i } END { print sum }' /proc/interrupts
}

test_a_handler_that_times_itself_gets_its_share() {
	local handler_ns run_ns count

	load edu
	pin_edu_to 0
	load kprof hz=4001
	on_cpu 0 work edu 2500
	kprofread >rows
	kprof irq --json >irq.json 2>notes
	read -r handler_ns _ _ run_ns count <<<"$(timings edu)"

	assert_near "$(percent "$(ticks rows edu:edu_interrupt)" "$run_ns * 4001 / 1e9")" \
		"$(percent "$handler_ns" "$run_ns")" 2 "edu_interrupt, sampled"
	# Here the handler is a thread, whose time the scheduler knows, its own way in and out included.
	! has_config PREEMPT_RT || handler_ns=$(cut -d ' ' -f 1 "/proc/$(pgrep 'irq/.*-edu')/schedstat")
	assert_near "$(percent "$(irq_sum total_ns '.handler == "edu:edu_interrupt"')" "$run_ns")" \
		"$(percent "$handler_ns" "$run_ns")" 2 "edu_interrupt, timed"
	assert_eq "$(irq_sum count '.name == "edu" and .handler == "edu:edu_interrupt" and .cpu == "0"')" "$count" interrupts
	[ "$(nproc)" = 1 ] || assert_has notes '\(edu\) loads CPU 0 alone'
	assert_audit_balances
}

test_the_nvme_handler_shows_in_a_plain_kprofread() {
	local before timed

	! has_config PREEMPT_RT || skip "handlers are threads here, so their callees have rows of their own"
	load_nvme
	load kprof
	before=$(proc_interrupts nvme)
	until_sampled 450 nvme:nvme_irq \
		dd if=/dev/nvme0n1 of=/dev/null bs=4k iflag=direct count=10000 status=none
	cat /dev/kprof >dump
	kprofread -p dump >rows
	kprof irq --json dump >irq.json

	# At 450 samples, 20% is more than four standard deviations.
	timed=$(irq_sum total_ns '.handler == "nvme:nvme_irq"')
	assert_near "$(percent "$(ticks rows nvme:nvme_irq) * 1e9 / 997" "$timed")" 100 20 \
		"nvme_irq, sampled time as a percentage of timed"
	assert_eq "$(irq_sum count '.handler == "nvme:nvme_irq"')" \
		$(($(proc_interrupts nvme) - before)) "interrupts"
}

test_threads_and_softirqs_are_timed_less_what_interrupts_them() {
	local thread_ns tasklet_ns run_ns

	load edu handler_us=50 thread_us=200 tasklet_us=200 gap_us=100
	pin_edu_to 0
	load kprof
	on_cpu 0 work edu 1000
	kprof irq --json >irq.json
	read -r _ thread_ns tasklet_ns run_ns _ <<<"$(timings edu)"

	# The thread's figure also holds the scheduler's way in and out, which its own does not.
	assert_near "$(percent "$(irq_sum total_ns '.handler == "edu:edu_thread"')" "$run_ns")" \
		"$(percent "$thread_ns" "$run_ns")" 8 "edu_thread"
	assert_near "$(percent "$(irq_sum total_ns '.name == "TASKLET"')" "$run_ns")" \
		"$(percent "$tasklet_ns" "$run_ns")" 2 "the tasklet"
}

# masked_share MICROSECONDS: the length of a cycle. Nothing else runs between the reset and the dump.
masked_share() {
	local off

	load masked "cycle_us=$1"
	load kprof cpus=0
	on_cpu 0 eval 'echo >/dev/kprof; work masked 2200; /busybox cat /dev/kprof >dump'
	kprofread -p dump >rows 2>warnings
	read -r _ _ off <<<"$(timings masked)"
	assert_has warnings 'came back on: masked:[a-z_]+ .*to see inside'
	assert_near "$(grep -Eo '[0-9.]+% ran with interrupts off' warnings | cut -d % -f 1)" \
		"$(percent "$off" "$(kprof status --json dump | jq '.meta.runs[0].seconds * 1e9')")" 5 "masked, in cycles of $1 us"
	rmmod masked kprof
}

test_the_share_that_runs_with_interrupts_off_is_reported() {
	masked_share 200
	masked_share 4000
}
