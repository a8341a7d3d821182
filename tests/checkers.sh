# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The debug kernel's checkers can fail a guest. And a real suspend, which no share survives.

assert_guest_fails() {
	if "$TOP/scripts/guest" -k debug -c 1 insmod /modules/faulty.ko "fault=$1" >log 2>&1; then
		fail "the guest passed"
	fi
	assert_has log "$2"
}

test_a_planted_leak_fails_the_guest() {
	assert_guest_fails leak 'fails the check has_no_leak'
	assert_has log 'unreferenced object'
}

test_a_planted_use_after_free_fails_the_guest() {
	assert_guest_fails use-after-free 'BUG: KASAN: slab-use-after-free'
}

test_sampling_goes_on_after_a_suspend_to_ram() {
	"$TOP/scripts/guest" -k debug -a hpet=disable -b "$BUILD/kernel/debug/kprof.ko" -b "$BUILD/host/workloads/audit" \
		-b "$TOP/tests/vm/suspend" sh /modules/suspend >log
	assert_eq "$(grep -c 'resumed and sampling' log)" 4 "suspends"
}
