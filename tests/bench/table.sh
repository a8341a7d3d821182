# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Tables of figures. The shell that prints a missed target exits with 1.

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

# compared NAME FIGURE REFERENCE [TARGET]: a row with their ratio.
compared() {
	row "$1" "$2" "$(calculate "$2 / $3" 3)" "${4:-}"
}
