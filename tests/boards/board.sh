# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What tests/boards/capture took on the board called BOARD, as this machine's commands read it from CAPTURE.

# shellcheck source=tests/vm/rows.sh
. "$TOP/tests/vm/rows.sh"

# late_percent DUMP GLOB: of the samples in those functions.
late_percent() {
	percent "$(samples "$1" --where "symbol=$2" --where kind=late)" "$(samples "$1" --where "symbol=$2")"
}

test_a_modules_split_is_named_and_measured() {
	kprofread -p "$CAPTURE/split.dump" >rows 2>/dev/null
	assert_split rows 'split:split_six split:split_three split:split_one' "$(<"$CAPTURE/split.ns")"
}

test_a_dump_reads_the_same_here_as_there() {
	kprofread -p "$CAPTURE/split.dump" 2>/dev/null | diff - "$CAPTURE/split.rows"
}

test_code_that_never_masks_is_not_late() {
	assert_near "$(late_percent "$CAPTURE/split.dump" 'split_*')" 0 1 "falsely late"
}

# The scheduler's own tick takes up to 0.7% of these boards' time.
test_the_timers_own_interrupt_is_no_hot_handler() {
	assert_near "$(share_of "$CAPTURE/split.dump" -C 0 --where context=hardirq)" 0 1.5 "handlers, on a CPU that only computes"
	assert_near "$(share_of "$CAPTURE/user.data" --where context=hardirq)" 0 1.5 "handlers, while stacks are copied"
	assert_near "$(kprof irq --json "$CAPTURE/user.data" 2>/dev/null | jq '[.rows[] | select(.type == "hardirq").percent] | max // 0')" \
		0 1.5 "the hottest of them, by its timing"
}

test_the_masked_share_is_measured_or_said_to_be_unknown() {
	local dump=$CAPTURE/masked.dump off

	if [[ $BOARD == @(ppc64le|s390x) ]]; then
		assert_eq "$(samples "$dump" --where kind=late)" 0 "late samples"
		kprof status "$dump" >/dev/null 2>warnings
		assert_has warnings 'interrupts off is not flagged on this architecture'
		return
	fi
	read -r _ _ off <"$CAPTURE/masked.ns"
	assert_near "$(share_of "$dump" -C 0 --where kind=late)" \
		"$(percent "$off" "$(kprof status --json "$dump" 2>/dev/null | jq '.meta.runs[0].seconds * 1e9')")" 5 "masked"
}

test_a_handler_that_times_itself_gets_its_share() {
	local handler_ns run_ns count

	[ -e "$CAPTURE/edu.dump" ] || skip "this board has no PCI bus for the device"
	read -r handler_ns _ _ run_ns count _ <"$CAPTURE/edu.ns"
	assert_near "$(percent "$(samples "$CAPTURE/edu.dump" --where symbol=edu_interrupt)" "$run_ns * 997 / 1e9")" \
		"$(percent "$handler_ns" "$run_ns")" 3 edu_interrupt
	assert_eq "$(kprof irq --json "$CAPTURE/edu.dump" 2>/dev/null | jq '[.rows[] | select(.name == "edu").count] | add')" "$count" interrupts
}

# /proc/interrupts is read just outside the dump's time, so it may have a few more.
test_the_consoles_handler_is_counted_as_the_kernel_counts_it() {
	local name count theirs

	read -r count name < <(kprof irq --json "$CAPTURE/irqs.dump" 2>/dev/null |
		jq -r '[.rows[] | select(.name | test("serial|tty|hvc"))] | [(map(.count) | add // 0), .[0].name] | @tsv')
	[ -n "$name" ] || skip "this board's console has no handler"
	theirs=$(awk -v name="$name" '$NF == name || $1 == name ":" { sum += (NR == FNR ? -1 : 1) * ($2 + $3) } END { print sum }' \
		"$CAPTURE"/interrupts.{before,after})
	assert_near "$(percent "$count" "$theirs")" 95 5 "$name"
}

# stacks FILE FILTER...: it leaves them in the file "stacks".
stacks() {
	kprof export --format folded -o stacks "$CAPTURE/$1" "${@:2}" 2>/dev/null
}

# share_of_stacks REGEX
share_of_stacks() {
	awk -v pattern="$1" '{ all += $NF } $0 ~ pattern { some += $NF } END { print 100 * some / all }' stacks
}

test_kernel_stacks_lead_from_the_system_call_to_the_module() {
	stacks kernel.data --where 'symbol=split_*'
	assert_near "$(share_of_stacks 'write;.*vfs_write;.*param_attr_store;split:set_run;split:split_(six|three|one) ')" 100 1 "whole paths"
}

test_system_calls_have_their_names_and_faults_have_none() {
	local file=$CAPTURE/calls.data

	assert_eq "$(values syscall "$file" --where process=dd --where context=kernel -n 1)" read
	assert_that "$(samples "$file" --where process=paths --where syscall=madvise) > 5" "samples in madvise"
	assert_that "$(samples "$file" --where process=paths --where 'symbol=*mm_fault' --where syscall=) > 0" "samples in faults"
	assert_eq "$(samples "$file" --where process=paths --where 'symbol=*mm_fault' --where syscall=madvise)" 0 "faults in madvise"
}

test_user_stacks_are_whole_or_said_to_be_missing() {
	if [ "$BOARD" != armv7 ]; then
		assert_that "$(samples "$CAPTURE/user.data" --where symbol=leaf) > 100" "named user samples"
		assert_has "$CAPTURE/user.notes" 'truncated|user stacks'
		return
	fi
	stacks user.data --where process=paths
	assert_near "$(share_of_stacks truncated)" 0 2 truncated
	stacks user.data --where symbol=compare
	assert_near "$(share_of_stacks ';main;signals;sort;.*qsort.*;compare ')" 100 0 "through qsort"
	stacks user.data --where symbol=leaf
	assert_near "$(share_of_stacks ';main;signals;sort;.*;on_signal;leaf |start_thread;in_thread;leaf ')" 100 1 "through a signal, and in a thread"
	stacks waits.data --waits --where process=paths --where state=sleep
	assert_that "$(share_of_stacks ';main;naps;long_nap;') > $(share_of_stacks ';main;naps;short_nap;')" "the long naps are longer"

	# One CPU takes the copy on a timer, and on this board that can come after the thread has gone on.
	assert_that "$(share_of_stacks ';main;naps;(long|short)_nap;') > 50" "whole naps"
	assert_near "$(share_of_stacks ';main;naps;(long|short)_nap;|;.truncated.;')" 100 0.01 "naps, whole or marked"
}
