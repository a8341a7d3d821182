# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What the benchmarks share. In an instruction-counted guest, a nanosecond is an instruction.

set -euo pipefail
# shellcheck source=tests/vm/lib.sh
. /kprof/tests/vm/lib.sh

missed=0
trap '[ $missed = 0 ] || exit 1' EXIT

calculate() {
	awk "BEGIN { printf \"%.${2:-0}f\", $1 }"
}

heading() {
	printf '\n%-44s %10s %8s  %s\n' "$1" "$2" "${3:-}" target
}

# row NAME FIGURE [RATIO [TARGET]]: the target, such as '<= 0.60', is for the last figure given.
row() {
	local verdict=''

	if [ -n "${4:-}" ] && awk "BEGIN { exit !(${3:-$2} $4) }"; then
		verdict="$4 met"
	elif [ -n "${4:-}" ]; then
		verdict="$4 MISSED" missed=1
	fi
	printf '%-44s %10s %8s  %s\n' "$1" "$2" "${3:-}" "$verdict"
}
