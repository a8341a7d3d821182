# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# CPUs 0 and 1 fight over an irqsave lock. For a guest with three CPUs.

test_an_idle_sender_shows_spinning_holding_and_unlocked_time() {
	load fight
	load kprof source=nmi hz=2003 cpus=0-1
	undisturbed until_sampled 3500 'fight:.*' work fight 1500
	kprofread >rows 2>warnings
	TOLERANCE=5 assert_split rows '.*spin_lock.* fight:fight_holding fight:fight_unlocked' \
		"$(timings fight)"
	assert_lacks warnings biased
}

test_a_sender_in_the_fight_earns_a_warning() {
	load fight
	load kprof source=nmi nmi_sender=1
	undisturbed work fight 1000
	kprofread >rows 2>warnings
	assert_has warnings 'biased.*idle CPU the nmi_sender'
}
