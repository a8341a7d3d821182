# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# CPUs 0 and 1 fight over an irqsave lock. For a guest with three CPUs.

# An idle CPU wakes at once. An emulated one may have to wait for the fighters to leave it a core.
with_a_prompt_sender() {
	[ "$(ask_host favour 2)" != refused ] ||
		skip "the host has no core to spare for the sender, and grants no real-time priority"
	on_cpu 0 "$@"
	ask_host level 2 >/dev/null
}

fight_until_sampled() {
	load kprof source=nmi hz=2003 cpus=0-1
	until_sampled 3500 'fight:.*' work fight 1500
	/busybox cat /dev/kprof >dump
}

test_an_idle_sender_shows_spinning_holding_and_unlocked_time() {
	load fight
	undisturbed with_a_prompt_sender fight_until_sampled
	kprofread -p dump >rows 2>warnings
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

# A fighter may hold the lock while the other is not waiting, so that is told by its function.
test_with_locks_the_timer_shows_spinning_holding_and_unlocked_time() {
	load fight
	load kprof
	undisturbed kprof record --locks -F 2003 -C 0-1 -- bash -c 'echo 1500 >/sys/module/fight/parameters/run' 2>/dev/null
	{
		echo "$(samples --where state=spinning --where lock=prize) spinning"
		echo "$(samples --where 'state!=spinning' --where 'symbol=fight') holding"
		echo "$(samples --where symbol=fight_unlocked) unlocked"
	} >rows
	TOLERANCE=5 assert_split rows 'spinning holding unlocked' "$(timings fight)"
	assert_eq "$(values symbol -n 1 --where state=holding)" fight
}
