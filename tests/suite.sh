# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What make check and make check-all share: building for a kernel, running guests, and the count.

# shellcheck source=scripts/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../scripts/lib.sh"
# shellcheck source=tests/lib.sh
. "$TOP/tests/lib.sh"

prepare_commands() {
	"$TOP/scripts/install-deps" build guest check && build host commands workloads &&
		cross_build arm64 aarch64-linux-gnu commands workloads
}

prepare_kernels() {
	local kernel

	for kernel; do
		"$TOP/scripts/build-modules" "$kernel" && "$TOP/scripts/make-map" "$kernel" || return
	done
}

# scenarios KERNEL CPUS 'BOOT FLAGS' FILE...: GUEST_FLAGS has more options for scripts/guest.
scenarios() {
	local kernel=$1 cpus=$2 flags=$3 label="[$1, $2 CPU${3:+, $3}]" logs=$BUILD/logs/$1-$2-$4 more
	shift 3

	read -ra more <<<"${GUEST_FLAGS:-}"
	"$TOP/scripts/guest" -k "$kernel" -c "$cpus" -a "$flags" -o "$logs" -t 3600 "${more[@]}" \
		/kprof/tests/vm/run "$@" 2>&1 | sed -Eu "s/^(PASS|FAIL|SKIP) /&$label /" ||
		echo "FAIL $label the guest failed; its logs are in $logs"
}

# run_and_count COMMAND...: runs each, and fails unless some test passed and none failed.
run_and_count() {
	local results=$BUILD/results part passed failed

	for part; do
		$part
	done | tee "$results"

	passed=$(grep -c ^PASS "$results") failed=$(grep -c ^FAIL "$results")
	echo
	grep ^FAIL "$results"
	echo "$passed passed, $failed failed, $(grep -c ^SKIP "$results") skipped"
	[ "$failed" = 0 ] && [ "$passed" -gt 0 ]
}
