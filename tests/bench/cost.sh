# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The cost of a sample: the work that a fixed time loses, over the samples that were taken in it.
# The functions that end in cost print instructions.

# shellcheck source=tests/bench/lib.sh
. /kprof/tests/bench/lib.sh

# Seconds of warming up and of counting. The count spans two checkpoints, or two of perf's flushes.
window=(1 18)
recorder_window=(21 18)

# tests/bench/run passes this on.
instruction_ns=$(grep -Eo 'instruction_ns=[0-9]+' /proc/cmdline | cut -d = -f 2)

# toil's short program runs from memory, since the time that the host's files take is not counted.
cp /usr/bin/true /lib/*/libc.so.6 /lib64/ld-* /tmp
/busybox rm /lib64
/busybox ln -s tmp /lib64

# Each of these would move a load's speed by as much as a profiler does, from one run to the next.
echo 0 >/proc/sys/kernel/randomize_va_space
echo 100000000 >/sys/kernel/mm/transparent_hugepage/khugepaged/scan_sleep_millisecs
perf record -q -a -o perf.data -- true

# work_alone TOIL-ARGUMENT...: sets the load for the functions below.
work_alone() {
	toil=(toil "$@")
	alone=$("${toil[@]}" "${window[@]}")
}

# cost ROUNDS SAMPLES-A-SECOND
cost() {
	calculate "(1 - $1 / $alone) * 1e9 / $instruction_ns / ($2)"
}

rate_in() {
	kprof status --json "$1" 2>/dev/null | jq '.meta.samples / .meta.runs[0].seconds'
}

perf_cost() {
	local rounds

	rounds=$(perf record -q -a -F 997 -o perf.data "$@" -- "${toil[@]}" "${window[@]}")
	cost "$rounds" "$(perf script -i perf.data -G -F time 2>/dev/null |
		awk 'NR == 1 { first = $1 } END { print (NR - 1) / ($1 - first) }')"
}

load_time_cost() {
	local rounds

	load kprof
	rounds=$("${toil[@]}" "${recorder_window[@]}")
	/busybox cat /dev/kprof >dump
	rmmod kprof
	cost "$rounds" "$(rate_in dump)"
}

recording_cost() {
	local rounds

	load kprof autostart=0
	rounds=$(kprof record "$@" -- "${toil[@]}" "${recorder_window[@]}" 2>/dev/null)
	rmmod kprof
	cost "$rounds" "$(rate_in kprof.data)"
}
