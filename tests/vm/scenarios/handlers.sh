# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The timer sees interrupt handlers, and owns up to what it cannot see.

test_a_handler_that_times_itself_gets_its_share() {
	local handler_ns run_ns count

	load edu
	pin_edu_to 0
	load kprof hz=4001
	on_cpu 0 work edu 2500
	kprofread >rows
	kprof irq --json >irq.json 2>notes
	read -r handler_ns _ _ run_ns count _ <<<"$(timings edu)"

	assert_near "$(percent "$(ticks rows edu:edu_interrupt)" "$run_ns * 4001 / 1e9")" \
		"$(percent "$handler_ns" "$run_ns")" 2 "edu_interrupt, sampled"
	# Here the handler is a thread, whose time the scheduler knows, its own way in and out included.
	! has_config PREEMPT_RT || handler_ns=$(cut -d ' ' -f 1 "/proc/$(pgrep 'irq/.*-edu')/schedstat")
	assert_near "$(percent "$(irq_sum total_ns '.handler == "edu:edu_interrupt"')" "$run_ns")" \
		"$(percent "$handler_ns" "$run_ns")" 2 "edu_interrupt, timed"
	assert_eq "$(irq_sum count '.name == "edu" and .handler == "edu:edu_interrupt"')" "$count" interrupts
	# On x86, an IRQ moves only once it has come again on its old CPU.
	assert_that "$(irq_sum count '.name == "edu" and .cpu == "0"') >= $count - 1" "interrupts on CPU 0"
	[ "$(nproc)" = 1 ] || assert_has notes '\(edu\) loads CPU 0 alone'
	assert_audit_balances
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

test_runs_of_a_thread_that_never_sleeps_between_them_are_told_apart() {
	local runs thread_ns all

	! has_config PREEMPT_RT || skip "here the first handler is a thread too, and wakes the second unseen"
	load edu handler_us=0 thread_us=200 chain=10
	pin_edu_to 0
	load kprof
	on_cpu 0 work edu 50
	sleep 0.1
	runs=$(timings edu | cut -d ' ' -f 6)
	kprof reset
	on_cpu 0 work edu 500
	sleep 0.1
	kprof irq --json >irq.json 2>notes
	read -r _ thread_ns _ _ _ all <<<"$(timings edu)"
	assert_eq "$(irq_sum count '.handler == "edu:edu_thread"')" $((all - runs)) runs
	assert_that "$(irq_sum p99_ns '.handler == "edu:edu_thread"') < 3 * $thread_ns / $all" "p99, against one run"
	assert_has notes 'p99 and max are estimates'
}

test_every_softirq_sample_says_which() {
	load edu handler_us=0 tasklet_us=5 gap_us=5
	pin_edu_to 0
	load kprof hz=4001
	on_cpu 0 work edu 1000
	cat /dev/kprof >kprof.data
	assert_that "$(samples --where context=softirq --where irq=TASKLET) > 0.9 * $(samples --where context=softirq)" \
		"the tasklet's part of $(values irq --where context=softirq)"
	assert_eq "$(samples --where context=softirq --where irq=)" 0 "samples with no value"
}

test_what_a_hypervisor_hides_is_reported() {
	need_config X86_HV_CALLBACK_VECTOR
	load kprof
	kprof irq >table 2>warnings
	assert_lacks warnings 'incomplete|stolen'
	load hypervisor callbacks=1234 stolen_ms=5000
	kprof irq >table 2>warnings
	assert_has warnings 'table is incomplete: 1234 interrupts'
	assert_has warnings 'the hypervisor took [0-9.]+%'
	assert_eq "$(total steal_ns)" 5000000000
}
