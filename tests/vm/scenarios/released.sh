# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The commands of the last release with this module, and these commands with that release's module.

RELEASED=/build/released/build

need_release() {
	[ -e "$RELEASED/kernel/$KERNEL/kprof.ko" ] || skip "this tree has no history to build the last release from"
}

use_everything() {
	load split
	until_sampled 4000 'split:split_.*' work split 2100
	kprofread -m "$MAP" >rows 2>/dev/null
	assert_split rows 'split:split_six split:split_three split:split_one' "$(timings split)"
	assert_audit_balances

	load edu
	kprof record -g --wall -- sh -c 'mixed 900 0 1 0 1; echo 300 >/sys/module/edu/parameters/run; sleep 0.5' >/dev/null 2>warnings
	assert_eq "$(samples)" "$(kprof status --json kprof.data 2>/dev/null | jq '[.rows[].taken] | add')" "samples in the file"
	kprof export --format folded --where symbol=shared_inner -o stacks
	assert_has stacks '^mixed;.*main;library_work;(shared_work;)?shared_inner [0-9]+$'
	assert_eq "$(values syscall --where process=mixed --where 'symbol=*chacha*')" getrandom
	kprof irq --json kprof.data >irq.json
	assert_eq "$(irq_sum count '.name == "edu"')" "$(timings edu | cut -d ' ' -f 5)" "interrupts"
	assert_near "$(kprof wall --json --where process=sleep | jq '[.rows[] | select(.what == "clock_nanosleep" and .state == "blocked").seconds] | add')" \
		0.5 0.01 "seconds asleep"
	kprof top -d 0.5 </dev/null >screen
	assert_has screen '%'
}

test_the_released_commands_work_with_this_module() {
	need_release
	load kprof
	PATH=$RELEASED/host:$PATH use_everything
	assert_eq "$(samples)" "$(PATH=$RELEASED/host:$PATH samples)" "samples, as each release reads them"
}

test_these_commands_work_with_the_released_module_and_say_what_it_lacks() {
	need_release
	insmod "$RELEASED/kernel/$KERNEL/kprof.ko"
	use_everything
	assert_has warnings 'the module is older than this command'
	assert_fails 1 'older than this command, so it has no --work' kprof record --work -o refused -- true
	mountpoint -q /sys/fs/cgroup || mount -t cgroup2 none /sys/fs/cgroup
	assert_fails 1 'older than this command, so it has no --cgroup' kprof record --cgroup / -o refused -- true
	assert_eq "$(PATH=$RELEASED/host:$PATH samples)" "$(samples)" "samples, as each release reads them"
}
