# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Loading the module, and the device's contract.

test_bad_parameters_are_refused_with_a_reason() {
	local parameter

	for parameter in hz=0 hz=20001 source=sundial cpus=99 cpus=x table_kb=0 store_mb=0; do
		assert_fails 1 'Invalid' load kprof "$parameter"
		dmesg | grep kprof: | tail -n 1 >reason
		assert_has reason "kprof: $parameter "
		[ ! -e /dev/kprof ]
	done
}

test_bad_ioctls_change_nothing_and_read_and_reset_loses_nothing() {
	load kprof
	ioctls
}

test_only_a_privileged_caller_gets_in() {
	load kprof
	assert_eq "$(stat -c %a /dev/kprof)" 600 mode
	chmod 666 /dev/kprof
	assert_fails 1 'root' setpriv --reuid 1000 --regid 1000 --clear-groups kprofread
	assert_fails 1 'denied' unshare --user --map-root-user cat /dev/kprof
}

test_every_file_that_is_written_is_private() {
	umask 0
	load kprof
	echo public >over
	kprof record -d 0.1 -g -o over
	kprof record -d 0.3 --every 0.2 -o part
	kprof merge -o merged part.*
	kprof export merged --format html -o page
	kprof export merged --format folded -o folded
	assert_eq "$(stat -c %a ./* | sort -u)" 600 modes
}

test_a_snapshot_has_no_stray_byte() {
	load kprof
	sleep 0.2
	cat /dev/kprof >dump
	audit <dump

	# The check itself can fail. The run's record follows the header, and has hz at 16.
	printf kkkk | dd of=dump bs=1 seek=$((256 + 16)) conv=notrunc status=none
	assert_fails 1 poison audit <dump
}

test_a_write_resets() {
	load split
	load kprof
	work split 200
	kprofread >before
	echo >/dev/kprof
	kprofread >after
	assert_has before split_six
	assert_lacks after split_six
}

test_the_multiplier_scales_the_load_time_rate() {
	load kprof hz=500
	kprofread -M 2
	kprofread -M 3
	kprofread >rows 2>summary
	assert_has summary '1,?500 Hz'
	assert_fails 1 '20,?000' kprofread -M 41
}

test_autostart_off_takes_no_samples() {
	load kprof autostart=0
	sleep 0.1
	kprofread >rows
	assert_eq "$(ticks rows total)" 0
}

test_a_dump_is_a_complete_capture() {
	load split
	load kprof
	work split 300
	kprof stop
	/busybox cat /dev/kprof >dump
	kprofread >live
	rmmod kprof split
	kprofread -p - <dump >later
	assert_eq "$(grep split: later)" "$(grep split: live)"
	assert_has later split:split_three
}

test_a_cpu_that_goes_keeps_its_counts_and_is_sampled_when_it_returns() {
	local before

	need_cpus 2
	load split
	load kprof
	taskset -c 1 sh -c 'echo 300 >/sys/module/split/parameters/run'
	echo 0 >/sys/devices/system/cpu/cpu1/online
	kprofread -C 1 >offline
	sleep 0.2
	kprofread -C 1 >still_offline
	echo 1 >/sys/devices/system/cpu/cpu1/online
	taskset -c 1 sh -c 'echo 300 >/sys/module/split/parameters/run'
	kprofread -C 1 >back

	diff offline still_offline
	before=$(ticks offline 'split:.*')
	assert_that "$before > 100 && $(ticks back 'split:.*') > $before + 100" "samples on CPU 1"
}

test_tables_that_fill_are_flushed_with_no_reader() {
	load kprof table_kb=8
	timeout 3 sh -c 'while :; do ls -R /sys/kernel/slab /sys/class; done' >/dev/null || :
	kprofread -b >bins 2>summary
	assert_that "$(grep -c $'^\t' bins) > 8 * 1024 / 32" "more addresses than one table holds"
	assert_lacks summary dropped
}

test_stop_keeps_the_counts_and_start_adds_to_them() {
	local stopped

	load kprof
	sleep 0.2
	kprof stop
	stopped=$(total taken)
	sleep 0.1
	assert_eq "$(total taken)" "$stopped" "samples while stopped"
	kprof start
	sleep 0.1
	assert_that "$(total taken) > $stopped && $stopped > 0" "samples after a start"
	kprof stop
	kprof reset
	assert_eq "$(kprof status --json | jq '.meta.samples')" 0 "samples after a reset"
}

# On each CPU, each of the two runs may end with a partial period and a tick that has just fallen due.
assert_every_period_is_accounted_for() {
	on_cpu 0 kprof stop
	kprof start
	sleep 0.1
	on_cpu 0 kprof stop
	assert_near "$(($(total taken) + $(total missed)))" "$(total expected)" $((4 * $(nproc))) \
		"periods accounted for"
}

# At the highest rate, a slow guest's timer is mostly backing off.
test_each_period_between_a_start_and_a_stop_is_accounted_for() {
	local hz

	for hz in 997 20000; do
		load kprof hz=$hz
		assert_every_period_is_accounted_for
		rmmod kprof
	done
}

test_a_stop_keeps_the_samples_that_wait_for_interrupts_to_come_on() {
	[ "$(nproc)" -gt 1 ] || skip "one CPU cannot be stopped while it has interrupts off"
	load stall once_ms=20
	load kprof
	taskset -c 1 bash -c 'while echo 1 >/sys/module/stall/parameters/run; do :; done' &
	assert_every_period_is_accounted_for

	# Other guests stall of themselves. A stop that came first would miss about 20 each time.
	[ "$CLOCK" = counted ] && has_config X86 || return 0
	assert_that "$(kprof status --json | jq '.rows[1].missed') < 10" "periods that CPU 1 missed"
}

test_a_machine_without_a_pmu_is_told_to_use_the_timer() {
	! compgen -G '/sys/bus/event_source/devices/*/events/cpu?cycles' || skip "this guest has a PMU"
	load kprof
	assert_fails 1 'no PMU.*timer' kprof start --source pmu
	assert_eq "$(kprof status --json | jq -r '.rows[0] | .source + " " + .state')" 'timer sampling'
}

test_a_store_that_fills_keeps_every_count_by_function() {
	local store_mb=1

	# With its checkers, this load is in more functions than half a mebibyte holds.
	! has_config KASAN || store_mb=2
	load kprof store_mb=$store_mb hz=10007
	for _ in 1 2; do
		timeout 1.5 sh -c 'while :; do /busybox ls -lR /sys/kernel/slab /sys/class; done' >/dev/null || :
		toil mixed 1 0.01 1 >/dev/null
	done
	kprofread >rows 2>warnings
	assert_has warnings 'their function but no instruction'
	assert_lacks warnings dropped
	assert_audit_balances
}

test_the_module_looks_up_no_buffer_to_copy_from_user_memory() {
	nm -u /modules/kprof.ko >imports
	assert_has imports ktime_get
	assert_lacks imports copy_from_user_nofault
}
