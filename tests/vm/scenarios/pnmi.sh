# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The pmu source on arm64 with pseudo-NMIs.

echo 0 >/proc/sys/kernel/perf_cpu_time_max_percent

test_masked_and_open_code_are_both_seen_and_both_in_the_kernel_context() {
	load masked
	load kprof source=pmu hz=2003 cpus=0
	until_sampled 5000 'masked:.*_work' on_cpu 0 work masked 1500
	cat /dev/kprof >kprof.data
	kprofread -p kprof.data >rows
	assert_eq "$(kprof status --json | jq -c '[.rows[].nmi]')" '[true]' "in an NMI"
	assert_split rows 'masked:masked_work masked:open_work' "$(timings masked | cut -d ' ' -f 1,2)"
	assert_eq "$(values context --where image=masked)" kernel
}

test_a_handler_is_seen_from_inside_with_its_stack() {
	local handler_ns run_ns

	load edu
	pin_edu_to 0
	load kprof
	kprof record -g --source pmu -F 2003 -C 0 -- taskset -c 0 sh -c 'echo 2500 >/sys/module/edu/parameters/run'
	read -r handler_ns _ _ run_ns _ <<<"$(timings edu)"
	assert_near "$(percent "$(samples --where symbol=edu_interrupt)" "$(samples --where image=edu)")" \
		"$(percent "$handler_ns" "$run_ns")" 3 "the handler"
	assert_eq "$(values context --where symbol=edu_interrupt) $(values kind --where symbol=edu_interrupt)" 'hardirq exact'
	assert_eq "$(values context --where image=edu --where symbol!=edu_interrupt)" kernel
	kprof export --format folded --where symbol=edu_interrupt -o stacks
	assert_has stacks 'handle_irq_event[^;]*;(.*;)?edu:edu_interrupt '
}
