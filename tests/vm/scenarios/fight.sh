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
	kprofread -p dump >rows
	TOLERANCE=5 assert_split rows '.*spin_lock.* fight:fight_holding fight:fight_unlocked' \
		"$(timings fight | cut -d ' ' -f 1-3)"
}

test_a_sender_in_the_fight_earns_a_warning() {
	load fight
	load kprof source=nmi nmi_sender=1
	undisturbed work fight 1000
	kprofread >rows 2>warnings
	assert_has warnings 'biased.*idle CPU the nmi_sender'
}

# periods [REPORT ARGUMENT...]: their samples, with their part of the periods that stalled.
periods() {
	awk "BEGIN { printf \"%d\", $(share_of "$@") * $(samples) / 100 }"
}

# A fighter may hold the lock while the other is not waiting, so that is told by its function.
test_with_locks_the_timer_shows_spinning_holding_and_unlocked_time() {
	local spent holding

	load fight
	load kprof
	undisturbed kprof record --locks -F 2003 -C 0-1 -- bash -c 'echo 1500 >/sys/module/fight/parameters/run' 2>/dev/null
	{
		echo "$(periods --where state=spinning --where lock=prize) spinning"
		echo "$(periods --where 'state!=spinning' --where 'symbol=fight') holding"
		echo "$(periods --where symbol=fight_unlocked) unlocked"
	} >rows
	read -ra spent <<<"$(timings fight)"
	TOLERANCE=5 assert_split rows 'spinning holding unlocked' "${spent[0]} $((spent[1] + spent[3])) ${spent[2]}"
	assert_eq "$(values symbol -n 1 --where state=holding)" fight

	# While one spins, the other holds.
	holding=$(periods --where state=holding --where lock=prize)
	echo "figure: called holding: $(percent "$holding" "$(ticks rows spinning)")% of the spinning"
	assert_that "$holding > 0.85 * $(ticks rows spinning)" "samples that are called holding"
}
