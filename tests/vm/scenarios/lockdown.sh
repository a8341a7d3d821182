# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Lockdown cannot be lowered, so this file comes last in its guest.

test_confidentiality_lockdown_shuts_the_device() {
	mount -t securityfs securityfs /sys/kernel/security
	[ -e /sys/kernel/security/lockdown ] || skip "this kernel has no lockdown"
	load kprof
	exec 3</dev/kprof
	echo confidentiality >/sys/kernel/security/lockdown
	assert_fails 1 'lockdown' kprofread
	assert_fails 1 'not permitted' cat <&3
	exec 3<&-

	# A kernel that checks signatures refuses this unsigned module before it runs.
	rmmod kprof
	assert_fails 1 'not permitted' load kprof
	dmesg | tail -n 2 >reason
	assert_has reason 'kprof: kernel lockdown forbids|unsigned module'
}
