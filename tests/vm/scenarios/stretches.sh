# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# --time and --per: stretches add up, begin where they are asked to, and count the kernel's own units.

# assert_adds_up FIELD SUBCOMMAND...: over the rows, for three stretches.
assert_adds_up() {
	local stretch sums=() sum="[.rows[].$1] | add // 0"

	for stretch in -0.7 0.7-1.23 1.23-; do
		sums+=("$(kprof "${@:2}" --time="$stretch" --json 2>/dev/null | jq "$sum")")
	done
	assert_that "(${sums[0]} > 0) + (${sums[1]} > 0) + (${sums[2]} > 0) >= 2" "${*:2}: stretches with some $1"
	assert_near "${sums[0]} + ${sums[1]} + ${sums[2]}" "$(kprof "${@:2}" --json 2>/dev/null | jq "$sum")" "${ROUNDING:-0}" "${*:2}: $1"
}

test_stretches_add_up_to_the_whole() {
	need_cpus 2
	load kprof
	load planted locking=1 ipi_us=5
	# shellcheck disable=SC2016
	kprof record --all -- sh -c 'paths 1600 naps >/dev/null & for cpu in 0 1; do
		taskset -c $cpu sh -c "echo 1600 >/sys/module/planted/parameters/run" & done; wait' 2>/dev/null
	assert_adds_up samples report
	assert_adds_up samples annotate planted_work --symbols /modules
	assert_adds_up taken status kprof.data
	assert_adds_up total_ns irq
	assert_adds_up count work
	assert_adds_up wait_ns locks
	assert_adds_up count locks
	assert_adds_up count report --waits --by state
	ROUNDING=0.001 assert_adds_up seconds wall
	kprof merge --time 0.7-1.23 -o part kprof.data 2>/dev/null
	assert_eq "$(samples part)" "$(samples --time 0.7-1.23)" "samples in a saved stretch"
}

# The program is not the host's file. The counted clock races while the recorder waits for one of those.
test_a_stretch_begins_within_a_hundredth_of_where_it_is_asked_to() {
	local seconds first at

	load kprof
	cp "$WORKLOADS/paths-static" paths
	kprof record -- ./paths 2000 stubs vdso 2>/dev/null
	seconds=$(kprof status --json kprof.data 2>/dev/null | jq '.meta.runs[0].seconds')
	for at in 0.13 0.77 1.5 2.9 3.7; do
		assert_near "$(kprof report --time $at- --json 2>/dev/null | jq .meta.time.from)" $at "$seconds / 100" "the start of a stretch"
	done
	first=$(samples --where symbol=brief)
	assert_that "$first > 200" "samples in the first phase"
	assert_eq "$(samples --where symbol=brief --time 2.3-)" 0 "its samples in the second"
	assert_near "$(percent "$(samples --where symbol=brief --time 0.5-1.5)" "$first")" 50 9 "its samples in half of it"
	assert_eq "$(kprof diff kprof.data --time-a 0.3-1.8 --time-b 2.3-3.8 --where symbol=brief --json 2>/dev/null | jq -c '.rows[0] | [.b_percent, .significant]')" '[0,true]'
	kprof explain --time-a 0.3-1.8 --time-b 2.3-3.8 >said 2>/dev/null
	assert_has said 'yes +removed +paths:brief'
}

# units UNIT [FLAG...]
units() {
	kprof report --per "$@" --json 2>/dev/null | jq .meta.per.count
}

# growth FILE: of the counter in its two lines.
growth() {
	awk '{ count = $2 - count } END { print count }' "$1"
}

test_units_are_the_kernels_own_counts() {
	local counted

	load_nvme
	# Linux 6.1 counts a multipath disk's I/O only on the path, as in nvme0c0n1.
	counted=/dev/nvme0c0${DISK#/dev/nvme0}
	grep -q " ${counted##*/} " /proc/diskstats || counted=$DISK
	load kprof
	/busybox grep ctxt /proc/stat >around
	# shellcheck disable=SC2016
	kprof record --syscalls -- sh -c '/busybox grep ctxt /proc/stat >within
		dd if=$DISK of=/dev/null bs=8k iflag=direct count=500 status=none
		/busybox ping -q -A -c 50 127.0.0.1; taskset -c 0 pingpong 5000; dd if=/dev/zero of=/dev/null bs=1 count=100000 status=none
		/busybox grep ctxt /proc/stat >>within' >/dev/null 2>&1
	/busybox grep ctxt /proc/stat >>around
	assert_eq "$(units "ios:${counted##*/}") $(units "bytes:${counted##*/}") $(units packets:lo)" '500 4096000 100'
	assert_near "$(units 'irqs:nvme0q*')" 500 1 "interrupts"
	echo "figure: $(units switches) switches, between the command's $(growth within) and the recorder's $(growth around)"
	assert_that "10000 <= $(growth within) && $(growth within) <= $(units switches) && $(units switches) <= $(growth around)" switches
	assert_that "$(units syscalls) >= 221000 && $(units syscalls) < 226000" "$(units syscalls) system calls"
	assert_near "$(kprof report --per 1000 --json 2>/dev/null | jq '([.rows[].ns] | add) / ([.rows[].samples] | add)')" 1003 10 "a thousandth of a sample"
	kprof status --json kprof.data 2>/dev/null | jq -r '.meta.runs[0].command' >line
	assert_has line "^kprof record --syscalls -- sh -c '/busybox grep"

	kprof record -d 0.1 2>/dev/null
	assert_fails 1 'use kprof record --syscalls' kprof report --per syscalls
	assert_fails 1 'counted no packets:eth9; give --per one of .*switches' kprof report --per packets:eth9
}
