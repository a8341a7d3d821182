# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Samples land where the time went.

test_a_six_three_one_split_is_measured() {
	load split
	load kprof hz=4001
	until_sampled 5000 'split:split_.*' work split 1500
	kprofread -m "$MAP" >rows
	assert_split rows 'split:split_six split:split_three split:split_one' "$(timings split)"
}

test_work_at_exactly_the_sampling_rate_cannot_hide() {
	load periodic
	load kprof
	until_sampled 4500 'periodic:periodic_.*' work periodic 2500
	kprofread >rows
	assert_split rows 'periodic:periodic_short periodic:periodic_long' "$(timings periodic)"
}

test_user_mode_is_in_the_summary_and_in_no_row() {
	load kprof cpus=0
	taskset -c 0 spin &
	sleep 0.2
	kprofread -r
	sleep 1
	cat /dev/kprof >dump
	kprofread -p dump >rows 2>summary
	assert_that "$(context_share summary user) > 80" "user share"
	assert_that "$(ticks rows total) < 300" "kernel samples"
}

test_an_idle_machine_is_in_its_idle_loop() {
	load kprof
	sleep 1.5
	kprofread -m "$MAP" >rows 2>summary
	assert_that "$(context_share summary idle) > 70" "idle share"
	grep -v total rows | sort -rn | sed -n 1p >hottest
	assert_has hottest 'safe_halt|_idle'
}

test_each_cpu_has_its_own_histogram() {
	need_cpus 2
	load split
	load kprof
	taskset -c 1 sh -c 'echo 500 >/sys/module/split/parameters/run'
	kprofread -C 0 >zero
	kprofread -C 1 >one
	assert_eq "$(ticks zero 'split:.*')" 0 "samples on the other CPU"
	assert_that "$(ticks one 'split:.*') > 200" "samples on the busy CPU"
}
