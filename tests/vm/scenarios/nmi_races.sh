# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# kprof's NMIs among others, on x86 CPUs that truly run at once. An unknown NMI panics the guest.

echo 1 >/proc/sys/kernel/unknown_nmi_panic

# The lines of a backtrace, which the kernel logs as warnings.
BACKTRACE='^<4>(\[[ 0-9.]+\] )?($| |NMI backtrace for cpu|CPU: |Hardware name: |Tainted: |Workqueue: |Call Trace:|Code: |[A-Z0-9]{2,3}: +[0-9a-f]|PKRU|Comm: )'

nmis_so_far() {
	awk '$1 == "NMI:" { for (i = 2; $i ~ /^[0-9]+$/; i++) sum += $i; print sum }' /proc/interrupts
}

# nmi_rounds GOAL: until there have been that many NMIs.
nmi_rounds() {
	local last=$(($(nproc) - 1)) round=0

	while [ "$(nmis_so_far)" -lt "$1" ]; do
		load kprof source=nmi hz=10007 "nmi_sender=$((round++ % 2 ? last : 0))"
		for _ in {1..10}; do
			on_cpu "$last" eval 'echo l >/proc/sysrq-trigger'
			on_cpu 0 eval 'echo l >/proc/sysrq-trigger'
		done
		set_online "$last" 0
		set_online "$last" 1
		sleep 0.3
		assert_audit_balances
		rmmod kprof
	done
}

# LOOPS=700 makes this the long test.
test_no_nmi_is_unknown_under_hotplug_unload_and_backtraces() {
	local before

	before=$(nmis_so_far)
	dmesg -n 3
	taskset -c 0 spin &
	expecting_log "$BACKTRACE" nmi_rounds $((before + 300 * ${LOOPS:-100}))
	dmesg -n 5
	echo "figure: $(($(nmis_so_far) - before)) NMIs"
	assert_has log 'NMI backtrace for cpu'
	assert_lacks log 'WARNING:|BUG:|unknown reason'
}

test_outside_nmis_still_reach_the_kernel() {
	local sent arrived

	taskset -c 0 spin &
	load outside
	load kprof source=nmi
	undisturbed on_cpu $(($(nproc) - 1)) work outside 1500
	kprofread >rows
	read -r sent arrived <<<"$(timings outside)"
	echo "figure: $arrived of $sent outside NMIs arrived"
	assert_that "$sent > 200 && $arrived <= $sent && $arrived > 0.85 * $sent" "outside NMIs"
}
