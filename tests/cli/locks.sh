# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The readers of locks and waits, on a recording of a hog and a victim, and then of a pipeline.

FILE=$TOP/tests/fixtures/locks.data

sum() {
	kprof "${@:2}" --json "$FILE" 2>/dev/null | jq "[.rows[].$1] | add"
}

test_every_reader_has_the_same_waiting() {
	local ns
	ns=$(sum wait_ns locks)

	assert_eq "$(sum wait_ns locks --by class,holder,cpu)" "$ns"
	assert_eq "$(sum count locks --by process)" "$(sum count locks)"
	assert_eq "$(sum nanoseconds report --locks)" "$ns"
	assert_eq $(($(sum wait_ns locks -C 0) + $(sum wait_ns locks -C 1))) "$ns"
	assert_eq "$(kprof export --locks --format folded -o - "$FILE" 2>/dev/null | awk '{ sum += $NF } END { print sum }')" "$ns"
	go tool pprof -sample_index=locks -unit=ns -top "$FILE" >top 2>/dev/null
	assert_has top "of ${ns}ns total"
	kprof merge -o copy "$FILE" 2>/dev/null
	assert_eq "$(kprof locks --csv copy 2>/dev/null)" "$(kprof locks --csv "$FILE" 2>/dev/null)"
}

test_a_holder_matches_with_or_without_its_number() {
	assert_eq "$(sum count locks --where holder=hog)" 95
	assert_eq "$(sum count locks --where holder=hog/142)" 95
}

test_a_diff_of_locks_puts_the_lock_that_one_side_waits_for_first() {
	assert_eq "$(kprof diff --locks --json --cpus-a 0 --cpus-b 1 "$FILE" 2>/dev/null |
		jq -c '.rows[0] | [.class, .site, .a_cpus, .significant]')" '["contend_mutex","contend_victim",0,true]'
}

test_the_text_of_waits_leads_with_delays_and_json_keeps_all() {
	kprof report --waits "$FILE" >text 2>notes
	assert_eq "$(awk 'NR > 1 && NR < 5 { print $7, $8 }' text | paste -sd ,)" 'bash uninterruptible,hog runnable,bash sleep'
	assert_lacks text 'rescuer_thread'
	assert_has notes 'left out 50.05 s of sleep'
	assert_eq "$(kprof report --waits --json "$FILE" 2>/dev/null | jq -r '.rows[0].symbol')" rescuer_thread
	kprof report --waits --where state=sleep "$FILE" >text 2>/dev/null
	assert_has text 'rescuer_thread'
}

test_a_wait_in_a_lock_keeps_its_frames_and_is_named_for_its_site() {
	kprof export --waits --format folded -o stacks "$FILE" 2>/dev/null
	assert_has stacks '^victim;\[uninterruptible\];contend_mutex;.*;contend:contend_victim;__mutex_lock'
	assert_eq "$(kprof report --waits --json --where lock=contend_mutex --where process=victim "$FILE" 2>/dev/null |
		jq -r '[.rows[].symbol] | join(" ")')" contend_victim
}

test_a_kernel_thread_makes_no_system_call_and_processes_are_counted() {
	kprof wall --kernel-threads --where process=victim "$FILE" >text 2>/dev/null
	assert_has text 'lifetime +2 processes '
	assert_has text ' kernel +\[kernel thread\]'
	assert_lacks text syscall
}

test_a_recording_without_them_says_how_to_get_them() {
	local old=$TOP/tests/fixtures/version-1.data

	assert_fails 1 "no waits for locks; use 'kprof record --locks'" kprof locks "$old"
	assert_fails 1 "no waits for locks" kprof diff --locks "$FILE" "$old"
	assert_fails 1 "has no wakers" kprof wall --wakers "$old"
	assert_fails 2 "two measures" kprof report --waits --locks "$FILE"
}
