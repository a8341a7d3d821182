# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Idle is idle, and nothing else is. For guests with two CPUs.

half_idle() {
	taskset -c 0 spin &
	load kprof "source=$1"
	on_cpu 0 eval 'echo >/dev/kprof; /busybox sleep 2; /busybox cat /dev/kprof >dump'
	kprofread -p dump >rows 2>summary
	assert_near "$(context_share summary idle)" 50 6 "idle under $1"
}

test_one_busy_cpu_of_two_is_half_idle_under_the_timer() {
	half_idle timer
}

test_one_busy_cpu_of_two_is_half_idle_under_nmi() {
	half_idle nmi
}

test_softirq_work_on_an_idle_cpu_is_not_idle() {
	local source tasklet

	load edu handler_us=0 tasklet_us=300 gap_us=1000
	pin_edu_to 1
	for source in timer nmi; do
		load kprof "source=$source" nmi_sender=0
		on_cpu 0 eval 'echo >/dev/kprof; work edu 1000; /busybox cat /dev/kprof >dump'
		kprofread -p dump -C 1 >rows 2>summary
		tasklet=$(percent "$(ticks rows edu:edu_tasklet)" "$(ticks rows total)")
		assert_that "$tasklet > 10" "the tasklet's share under $source"
		assert_that "$(context_share summary softirq) >= $tasklet - 1" "softirq share under $source"
		rmmod kprof
	done
}
