# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The recorder does no harm with the files that it holds and the events that it asks for.

start_recording_on_a_stick() {
	load kprof
	mkdir stick
	mount -t tmpfs stick stick
	cp "$WORKLOADS"/{mixed,libshared.so} stick
	kprof record &
	recorder=$!
	wait_for test -s kprof.data
}

assert_stick_comes_out() {
	sleep 2.5
	umount stick
	kill -INT "$recorder"
	wait "$recorder"
	assert_that "$(samples --where symbol=shared_inner) > 100" "named samples"
	values line --where symbol=shared_inner >lines
	assert_has lines 'clock.h:[0-9]+'
}

test_a_file_system_can_be_unmounted_once_its_program_has_ended() {
	start_recording_on_a_stick
	stick/mixed 300 0 1 0 0 >/dev/null
	assert_stick_comes_out
}

test_a_file_system_can_be_unmounted_once_its_library_is_unloaded() {
	start_recording_on_a_stick
	hoard -u stick/libshared.so >said &
	wait_for grep -q unloaded said
	assert_stick_comes_out
}

# They have no build ID, so each is read for itself.
test_more_libraries_than_descriptors_are_all_named() {
	load kprof
	objcopy --strip-debug --remove-section .note.gnu.build-id "$WORKLOADS/libshared.so" model
	tee lib{1..600}.so <model >/dev/null
	tee lib{601..1100}.so <model >/dev/null
	(ulimit -n 1024 && kprof record -F 4001 -- hoard ./lib*.so) 2>said
	assert_lacks said 'cannot|checkpoint'
	assert_eq "$(values image --where symbol=shared_inner | wc -w)" 1100 "libraries with names"
}

test_a_program_that_is_rebuilt_in_its_own_inode_gets_no_false_name() {
	local recorder

	load kprof
	cp "$WORKLOADS"/{mixed,libshared.so} .
	kprof record &
	recorder=$!
	wait_for is_paused
	kill -STOP $recorder
	./mixed 200 0 1 0 0 >/dev/null
	cat "$WORKLOADS/libsecond.so" >libshared.so
	kill -CONT $recorder
	kill -INT $recorder
	wait $recorder
	assert_that "$(samples --where image=libshared.so) > 100" "samples in the library"
	assert_eq "$(samples --where symbol=second_inner)" 0 "samples with the later file's name"
}

test_its_events_ask_for_nothing_that_old_kernels_leak_to_other_listeners() {
	command -v strace || skip "this guest has no strace"
	load kprof
	strace -v -e trace=perf_event_open -o calls kprof record -d 0.1
	assert_has calls 'mmap2=1'
	assert_has calls 'ksymbol=1'
	assert_lacks calls 'build_id=1|sample_id_all=1.*ksymbol=1'
}
