# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What make check and make check-all share: building for a kernel, running guests, and the count.

# shellcheck source=scripts/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../scripts/lib.sh"
# shellcheck source=tests/lib.sh
. "$TOP/tests/lib.sh"

prepare_commands() {
	"$TOP/scripts/install-deps" build guest check && "$TOP/scripts/fetch-qemu" aarch64 >/dev/null &&
		build host commands workloads &&
		cross_build arm64 commands workloads
}

prepare_kernels() {
	local kernel

	for kernel; do
		"$TOP/scripts/build-modules" "$kernel" && "$TOP/scripts/make-map" "$kernel" || return
	done
}

# Programs to unwind, in build/stock. nginx is only unpacked, since its package would start a server.
prepare_stock() {
	local from=$TOP/tests/workloads/stock to=$BUILD/stock

	"$TOP/scripts/install-deps" stock &&
		{ [ -e "$to/usr/sbin/nginx" ] || unpack_debs bookworm "$(dpkg --print-architecture)" "$to" nginx; } &&
		g++ -O2 -Wall -Wextra -Werror -o "$to/words" "$from/words.cc" &&
		/usr/bin/rustc -O -D warnings -o "$to/index" "$from/index.rs" &&
		GOCACHE=$BUILD/go-cache go build -o "$to/tally" "$from/tally.go"
}

# The last release's commands and module, in build/released. A tree with no history goes without.
prepare_release() {
	local commit=2bc33ce tree=$BUILD/released

	[ "$(cat "$tree/commit" 2>/dev/null)" = $commit ] || rm -rf "$tree"
	git -C "$TOP" cat-file -e $commit 2>/dev/null || return 0
	mkdir -p "$tree"
	git -C "$TOP" archive $commit | tar -x -C "$tree" && echo $commit >"$tree/commit" &&
		TOP=$tree BUILD=$tree/build build host commands &&
		KPROF_BUILD=$tree/build MODULES=product "$tree/scripts/build-modules" "$1"
}

# in_guest 'KERNEL CPUS [OPTION...]' FILE...: those scenarios, with scripts/guest's options.
in_guest() {
	local label="[$1]" guest logs
	read -ra guest <<<"$1"
	shift

	logs=$BUILD/logs/${guest[0]}-${guest[1]%%,*}-$1
	"$TOP/scripts/guest" -k "${guest[0]}" -c "${guest[@]:1}" -o "$logs" -t "${GUEST_SECONDS:-1500}" \
		/kprof/tests/vm/run "$@" 2>&1 | sed -Eu "s/^(PASS|FAIL|SKIP) /&$label /" ||
		echo "FAIL $label the guest failed; its logs are in $logs"
}

# The same at 8 ns an instruction. The CPUs take turns, and the host's load does not show.
counted() {
	in_guest "$1 -i 3" "${@:2}"
}

# side_by_side COMMAND...: runs one on each core at a time, and prints each one's output whole.
side_by_side() {
	local command running=0

	for command; do
		((running++ < $(nproc))) || wait -n
		{
			output=$(eval "$command" 2>&1)
			[ -z "$output" ] || flock "$BUILD" cat <<<"$output"
		} &
	done
	wait
}

# run_and_count COMMAND...: runs each, and fails unless some test passed and none failed.
run_and_count() {
	local results=$BUILD/results part passed failed

	for part; do
		$part
	done | tee "$results"

	passed=$(grep -c ^PASS "$results") failed=$(grep -c ^FAIL "$results")
	echo
	awk '!/^    / { failed = /^FAIL/ } failed' "$results"
	echo "$passed passed, $failed failed, $(grep -c ^SKIP "$results") skipped"
	[ "$failed" = 0 ] && [ "$passed" -gt 0 ]
}

# shellcheck source=tests/boards/suite.sh
. "$TOP/tests/boards/suite.sh"
