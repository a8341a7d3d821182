# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The harness itself can fail.

test_a_planted_kernel_warning_fails_the_guest() {
	if "$TOP/scripts/guest" -c 1 insmod /modules/faulty.ko fault=warning >log 2>&1; then
		fail "the guest passed"
	fi
	assert_has log 'planted warning'
}

test_a_failed_command_fails_its_test() {
	printf '%s\n' 'test_planted() {' false true '}' >planted.sh
	ONLY='' bash -c ". '$TOP/tests/lib.sh'; run_tests '$PWD/planted.sh'" >log
	assert_has log '^FAIL planted'
}

test_a_file_that_is_missing_or_has_no_tests_fails() {
	local file

	: >empty.sh
	for file in missing.sh empty.sh; do
		bash -c ". '$TOP/tests/lib.sh'; run_tests $file" >log 2>&1
		assert_has log "^FAIL $file"
	done
}

test_a_warning_is_not_lost_when_a_later_test_clears_the_log() {
	if "$TOP/scripts/guest" -c 1 bash -c '. /kprof/tests/vm/lib.sh
		load faulty fault=message; expecting_log . true' >log 2>&1; then
		fail "the guest passed"
	fi
	assert_has log 'planted message'
}
