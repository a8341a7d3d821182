# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Assertions for shell tests, on the host and in guests. A test is a function
# named test_*; it runs under set -e in a folder of its own.

fail() {
	printf '%s\n' "$*" >&2
	exit 1
}

skip() {
	printf '%s\n' "$*" >"$TEST_DIR/.skip"
	exit 0
}

assert_eq() {
	[ "$1" = "$2" ] || fail "${3:-value}: got '$1', expected '$2'"
}

# assert_has FILE REGEX
assert_has() {
	grep -Eqa -- "$2" "$1" || fail "no '$2' in $1:"$'\n'"$(head -n 40 "$1")"
}

assert_lacks() {
	[ -e "$1" ] || fail "there is no file $1"
	! grep -Eqa -- "$2" "$1" || fail "unexpected in $1: $(grep -Ea -- "$2" "$1" | head -n 5)"
}

# assert_that 'AWK CONDITION' WHAT: for arithmetic with fractions.
assert_that() {
	awk "BEGIN { exit !($1) }" || fail "$2: not true that $1"
}

# assert_near VALUE TRUTH TOLERANCE WHAT: also reports the figures.
assert_near() {
	echo "figure: $4: $1 against $2, tolerance $3"
	assert_that "($1) - ($2) <= $3 && ($2) - ($1) <= $3" "$4"
}

# assert_fails STATUS REGEX COMMAND...: that status, that message, and no results.
assert_fails() {
	local expected=$1 message=$2 status=0
	shift 2

	"$@" >failed.out 2>failed.err || status=$?
	assert_eq "$status" "$expected" "exit status of $* ($(head -c 400 failed.err))"
	assert_has failed.err "$message"
	[ ! -s failed.out ] || fail "$* failed, yet printed: $(head -n 5 failed.out)"
}

# Called after each test, passed or not. A test file may replace it.
after_each() {
	:
}

run_test() {
	(
		set +u -eEo pipefail
		trap 'echo "${BASH_SOURCE[0]##*/}:$LINENO: failed: $BASH_COMMAND" >&2' ERR
		cd "$TEST_DIR"
		# shellcheck source=/dev/null
		. "$1"
		trap after_each EXIT
		"$2"
	) >"$TEST_DIR/.log" 2>&1 </dev/null
}

# run_tests FILE: one PASS, FAIL or SKIP line for each test that matches $ONLY.
# Call it where a failure is not being tested for, or bash ignores set -e.
run_tests() {
	local file=$1 names name status

	names=$(sed -n 's/^\(test_[a-z0-9_]*\)() {$/\1/p' "$file")
	if [ -z "$names" ]; then
		echo "FAIL $file is missing, or has no tests"
		return
	fi
	while read -r name; do
		[[ ${file##*/}:$name =~ ${ONLY:-.} ]] || continue
		TEST_DIR=$(mktemp -d)
		run_test "$file" "$name"
		status=$?
		report_test "$(basename "$file" .sh): ${name#test_}" "$status"
		rm -rf "$TEST_DIR"
	done < <(echo "$names")
}

report_test() {
	if [ "$2" != 0 ]; then
		echo "FAIL $1"
		tail -n 60 "$TEST_DIR/.log" | sed 's/^/    /'
	elif [ -e "$TEST_DIR/.skip" ]; then
		echo "SKIP $1: $(cat "$TEST_DIR/.skip")"
	else
		echo "PASS $1"
		sed -n 's/^figure: /    /p' "$TEST_DIR/.log"
	fi
}
