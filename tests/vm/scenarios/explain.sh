# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# kprof explain finds what was planted, at the size that the load itself timed.

# shellcheck source=tests/vm/causes.bash
. /kprof/tests/vm/causes.bash

edu_cpu() {
	has_config SMP || { echo 0 && return; }
	cat "/proc/irq/$(edu_irq)/effective_affinity_list"
}

test_a_slower_function_comes_first() {
	load kprof
	record_side a '' 0
	record_side b step_us=80 0
	check_planted slower planted:planted_step 1
	assert_eq "$(findings a)" '' "findings in a healthy load"
	assert_has said '^Limit: CPU 0 is saturated'
}

# check_twice_the_interrupts FIGURE PARAMETER...
check_twice_the_interrupts() {
	local side a b

	load kprof
	load edu "${@:2}"
	for side in a:6000 b:12000; do
		echo "${side#*:}" >/sys/module/edu/parameters/burst
		kprof record -o "${side%:*}" -- taskset -c "$(edu_cpu)" sh -c 'echo 0 >/sys/module/edu/parameters/run' 2>/dev/null
		read -ra "${side%:*}" <<<"$(timings edu)"
	done
	kprof explain a b --per 6000 --json >why.json 2>/dev/null
	assert_first interrupts edu:edu_interrupt "(${b[$1]} - 2 * ${a[$1]}) / 6000"
	assert_eq "$(kprof explain a b --per irqs:edu --json 2>/dev/null | jq '[.rows[] | select(.significant and .cause == "interrupts")] | length')" 0 \
		"more interrupts for each interrupt"
}

test_twice_the_interrupts_come_first() {
	check_twice_the_interrupts 0 handler_us=80
}

test_twice_the_runs_of_a_handler_thread_come_first() {
	check_twice_the_interrupts 1 handler_us=0 thread_us=160
}

test_a_storm_on_one_cpu_is_found() {
	need_cpus 2
	load kprof
	load edu handler_us=30 tasklet_us=0 thread_us=0 gap_us=0
	kprof record -- taskset -c "$(edu_cpu)" sh -c 'echo 600 >/sys/module/edu/parameters/run' 2>/dev/null
	! has_config PREEMPT_RT || (($(timings edu | cut -d ' ' -f 5) > 7000)) ||
		skip "this clock is too slow for a storm that switches threads for each interrupt"
	assert_eq "$(findings)" 'irq_on_one_cpu irq_storm'
	assert_has said 'saturated .* in the interrupt [0-9]+:edu\) while CPU . is [0-9]+% idle'
	assert_near "$(percent "$(grep -Eo 'came [0-9]+' said | tr -dc 0-9) * $(kprof status --json kprof.data 2>/dev/null | jq '.meta.runs[0].seconds')" \
		"$(timings edu | cut -d ' ' -f 5)")" 100 1 "the rate, of the driver's own count"
}

test_a_long_section_is_found_in_its_stretch_only() {
	load kprof
	load stall
	kprof record -C 0 -- taskset -c 0 sh -c 'echo 1000 >/sys/module/stall/parameters/run' 2>/dev/null
	assert_eq "$(findings --time 0.3-)" irqs_off
	assert_has said 'off on CPU 0 for at least (2[7-9]|30)\.[0-9] ms, in stall_once'
	assert_eq "$(findings --time -0.3)" ''
}

test_a_throttled_cgroup_is_found() {
	local group=/sys/fs/cgroup/held held

	need_config CFS_BANDWIDTH
	mountpoint -q ${group%/*} || mount -t cgroup2 none ${group%/*}
	echo +cpu >${group%/*}/cgroup.subtree_control
	mkdir $group
	echo '10000 25000' >$group/cpu.max
	load kprof
	kprof record --wall -- taskset -c 0 sh -c "echo 0 >$group/cgroup.procs; exec paths 1000 vdso" 2>/dev/null
	held=$(awk '$1 == "throttled_usec" { print $2 / 1e6 }' $group/cpu.stat)
	rmdir $group
	assert_eq "$(findings)" throttled
	assert_near "$(grep -Eo '/held .* for [0-9.]+%' said | grep -Eo '[0-9.]+')" \
		"$(percent "$held" "$(kprof status --json kprof.data 2>/dev/null | jq '.meta.runs[0].seconds')")" 3 "the time that it was held back"
}

test_stolen_time_is_found() {
	load kprof
	load stall stolen=1 once_ms=90
	on_cpu 0 work stall 200
	kprof record -C 0 -- taskset -c 0 sh -c 'echo 400 >/sys/module/stall/parameters/run' 2>/dev/null
	assert_eq "$(findings)" stolen
	assert_near "$(grep -Eo 'counts [0-9.]+%' said | tr -dc 0-9.)" \
		"$(percent 0.09 "$(kprof status --json kprof.data 2>/dev/null | jq '.meta.runs[0].seconds')")" 2 "stolen time"
}
