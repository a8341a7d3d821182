# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The emulated commands print just what this machine's do, from files that they did not write.

# shellcheck source=tests/cli/helpers.bash
. "$TOP/tests/cli/helpers.bash"

HOST=$BUILD/host
FIXTURES=$TOP/tests/fixtures
MADE_UP=(cpus=3 functions=200 tasks=20 samples=300 waits=100 depth=12 irqs=6 hosts=2)

# same COMMAND ARGUMENT...: both succeed, with the same results and the same messages.
same() {
	local stream

	"$HOST/$1" "${@:2}" >host.out 2>host.err || fail "$* failed on the host: $(cat host.err)"
	[ -s host.out ] || fail "$* printed nothing"
	"$@" >emulated.out 2>emulated.err || fail "$* failed: $(cat emulated.err)"
	for stream in out err; do
		cmp -s {host,emulated}.$stream ||
			fail "$* differs:"$'\n'"$(diff -a {host,emulated}.$stream | cut -c -200 | head)"
	done
}

# same_samples FILE [FLAG...]: for what any profile can answer.
same_samples() {
	local format

	same kprofread -p "$@"
	same kprofread -v -s -p "$@"
	same kprofread -a -b -p "$@"
	same kprof report "$@"
	same kprof report --csv --by subsystem,symbol --where 'symbol!=*lock*' "$@"
	for format in folded svg html; do
		same kprof export --format $format -o - "$@"
	done
}

# same_run FILE: for a dump or a saved profile.
same_run() {
	same_samples "$1"
	same kprof report --json --per-cpu --by host,context,kind,irq,image "$1"
	same kprof irq "$1"
	same kprof irq --json "$1"
	same kprof diff --json --cpus-a 0 --cpus-b 1 "$1"

	# Two builds of zlib may pack the same bytes differently.
	"$HOST/kprof" merge -o - "$1" | gzip -d >host.saved
	kprof merge -o - "$1" | gzip -d | cmp - host.saved
}

# same_recording FILE: for one with stacks and waits.
same_recording() {
	same_run "$1"
	same kprof report --by process,pid,thread,syscall,line "$1"
	same kprof report --tree "$1"
	same kprof report --waits --json "$1"
	same kprof wall "$1"
	same kprof wall --json --by thread "$1"
	same kprof export --waits --format folded -o - "$1"
}

test_a_real_recording() {
	same_recording "$FIXTURES/version-1.data"
}

test_a_real_classic_profile() {
	need_data data/linux-6.1-x86_64
	same_samples "$DATA/profile.gz" -m "$DATA/kallsyms.gz"
}

test_a_made_up_classic_profile() {
	"$HOST/scale-tool" classic "${MADE_UP[@]}" >profile
	"$HOST/scale-tool" map "${MADE_UP[@]}" >System.map
	same_samples profile -m System.map
	same kprofread -i -p profile
}

test_real_dumps() {
	local dump

	for dump in "$FIXTURES"/*.dump; do
		same_run "$dump"
	done
}

test_a_made_up_dump() {
	"$HOST/scale-tool" dump "${MADE_UP[@]}" >made-up.dump
	same_run made-up.dump
}

test_merged_runs_with_odd_names_and_counts_past_32_bits() {
	local seed

	for seed in 1 2 3 4; do
		"$HOST/scale-tool" saved "${MADE_UP[@]}" awkward=1 runs=2 seed=$seed >$seed.data
	done
	"$HOST/kprof" merge -o merged.data ./[1-4].data
	same_recording merged.data
	same kprof diff 1.data 2.data --vs 3.data 4.data
	same kprof diff --html - 1.data 2.data --vs 3.data 4.data
}

test_locks_wakers_and_latencies_read_the_same() {
	local file=$FIXTURES/locks.data

	same_recording "$file"
	same kprof locks --json "$file"
	same kprof latency --json "$file"
	same kprof wall --wakers "$file"
}
