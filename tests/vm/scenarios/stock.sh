# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Real programs, as Debian builds them, have whole stacks, with the callers that perf finds.

STOCK=/kprof/tests/workloads/stock

# Programs that ask for random bytes would spend their first second in the kernel, gathering entropy.
head -c 1 /dev/random >/dev/null

# check_program NAME [ROOT]: ROOT matches the outermost frame of a whole stack.
check_program() {
	local root=${2:-_start|($1|ld-linux)[^;]*:unknown[^;]*|clone3?} kernel='entry_SYSCALL_64|asm_|ret_from_fork|.hardirq'
	local all rooted

	show_debug_files
	load kprof
	kprof record -g -F "${RATE:-997}" -- $STOCK/run "$1" 3 2>/dev/null
	kprof export --format folded --where "process=$1" -o stacks 2>/dev/null
	all=$(awk '{ sum += $NF } END { print sum }' stacks)
	assert_that "$all > 700" "samples"
	rooted=$(grep -E "^$1;($root|($kernel)[^;]*)[; ]" stacks | awk '{ sum += $NF } END { print sum }')
	echo "figure: $1: $(percent "$rooted" "$all")% of $all stacks are whole"
	assert_that "100 * $rooted >= ${WHOLE:-99} * $all" \
		"whole stacks; others: $(sed -E "\#^$1;($root|$kernel)#d" stacks | cut -c 1-300 | sed -n 1,10p)"
}

# Both record at once. The kernel's frames and inlined functions are left out. perf 6.1 keeps a
# process's mappings across an exec, and then misplaces libc's tables. So the program starts first.
check_against_perf() {
	hide_debug_files
	setsid $STOCK/run "$1" 120 &
	sleep 1.5
	perf record -q -a -e cpu-clock -F 499 -m 8M --call-graph dwarf,32768 -o perf.data -- \
		kprof record -g -d 3
	pkill -KILL -s $!
	wait 2>/dev/null
	kprof export --format folded --where "process=$1" --where context=user -o ours 2>/dev/null
	perf script -i perf.data --no-inline --comms "$1" -F ip,sym,dso >theirs 2>/dev/null
	rm perf.data
	awk -f /kprof/tests/vm/callers.awk ours theirs
}

test_python() {
	check_program python3
	check_against_perf python3
}

# Its library is stripped, so there are no names to compare.
test_xz() {
	check_program xz
}

test_sqlite() {
	check_program sqlite3
	check_against_perf sqlite3
}

test_nginx() {
	check_program nginx
	check_against_perf nginx
}

test_redis() {
	check_program redis-server
	check_against_perf redis-server
}

test_cplusplus() {
	check_program words
	check_against_perf words
}

test_rust() {
	check_program index
	check_against_perf index
}

# The runtime works on a stack of its own now and then, and the goroutine's is not in that copy.
test_go() {
	RATE=251 WHOLE=95 check_program tally 'runtime[.][^;]*'
}
