# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The machine changes under the sampler, and its users get in each other's way.
# For the debug kernel, with two CPUs.

# shellcheck source=tests/vm/loops.sh
. /kprof/tests/vm/loops.sh

echo 1 >/proc/sys/kernel/unknown_nmi_panic

module_loop() {
	local mode

	load_for_stress "$1"
	for mode in reset record; do
		start_audit $mode
		for _ in $(seq "$(loops 10)"); do
			/busybox insmod /modules/first.ko init_ms=10
			/busybox insmod /modules/second.ko init_ms=10 fail_init=1 2>/dev/null && fail "it loaded"
			work first 10
			/busybox rmmod first
		done
		end_audits
	done
}

test_hotplug_under_the_timer() {
	hotplug_loop timer 100
}

test_hotplug_under_nmi() {
	hotplug_loop nmi 100
}

test_module_churn_under_the_timer() {
	module_loop timer
}

test_module_churn_under_nmi() {
	module_loop nmi
}

test_readers_resets_and_killed_recorders_under_the_timer() {
	kill_loop timer
}

test_readers_resets_and_killed_recorders_under_nmi() {
	kill_loop nmi
}

test_random_requests_from_two_processes() {
	local seed

	load_for_stress timer
	for seed in 1 3; do
		scramble $seed $((100 + $(loops 400))) &
		scramble $((seed + 1)) $((100 + $(loops 400)))
		wait $!
	done
	kprof start --source timer -F 499 -C 0-1
	assert_audit_balances
}
