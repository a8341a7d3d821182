# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# kprof top, in tmux.

export LC_ALL=C.UTF-8 SHELL=/bin/bash

terminal() {
	tmux -S "$TEST_DIR/socket" -f /dev/null "$@"
}

# A frame reaches the terminal in pieces. The last puts the cursor at the start of the last line.
# The first line says whether that has come, or the program has left the screen.
capture() {
	terminal display-message -p \
		'#{||:#{!=:#{alternate_on},1},#{==:#{cursor_x} #{cursor_y},0 #{e|-:#{pane_height},1}}}' \; \
		capture-pane -p
}

# Leaves the screen in the file "screen".
wait_to_see() {
	local seen

	for _ in {1..100}; do
		seen=$(capture)
		echo "${seen#*$'\n'}" >screen
		[[ $seen != 1* ]] || ! grep -Eq -- "$1" screen || return 0
		sleep 0.1
	done
	fail "no whole frame shows '$1': $seen"
}

# press 'KEY...' REGEX
press() {
	local keys
	read -ra keys <<<"$1"

	terminal send-keys "${keys[@]}"
	wait_to_see "$2"
}

start_top() {
	mount_terminals
	load kprof
	terminal new-session -d -x 110 -y 30 "$1; echo ended with \$?; sleep 60"
}

stop_top() {
	press "$1" 'ended with 0'
}

test_it_drills_down_sorts_filters_pauses_and_saves() {
	local before

	taskset -c 0 mixed 99999 1 3 0 0 &
	load edu
	start_top 'kprof top -i 0.3'
	wait_to_see 'CPU0 +\[u{20}'
	press '/ l i b s h Enter' "images, with 'libsh'"
	assert_lacks screen vmlinux
	press Enter 'libshared.so +shared_inner'
	press Enter 'shared_inner > instructions'
	assert_has screen '^ *[1-9][0-9]* +[0-9.]+% +[0-9a-f]+ +[a-z]+ '
	press 'BSpace BSpace s' 'images, in order'
	assert_eq "$(awk '$2 ~ /%$/ && NF == 3 { print $3 }' screen)" \
		"$(awk '$2 ~ /%$/ && NF == 3 { print $3 }' screen | LC_ALL=C sort)"

	work edu 100
	press 'T i' 'edu:edu_interrupt'
	press a 'timer at 997 Hz'
	press 'f p' 'paused.*functions . all '
	before=$(<screen)
	sleep 0.8
	wait_to_see paused
	assert_eq "$(<screen)" "$before" "the paused screen"
	press w 'wrote kprof.data'
	assert_eq "$(samples --where symbol=shared_inner)" "$(awk '$4 == "shared_inner" { print $1 }' screen)"

	terminal resize-window -x 40 -y 8
	wait_to_see '^CPU0 +\[.{25}\] +[0-9]+%$'
	terminal resize-window -x 5 -y 2
	terminal resize-window -x 110 -y 30
	wait_to_see 'shared_inner'
	stop_top q
	kprof reset
}

test_a_killed_program_leaves_the_last_interval_and_stays_in_the_total() {
	spin &
	start_top 'kprof top -i 0.3 --by process'
	wait_to_see '% +spin$'
	kill %%
	for _ in {1..20}; do
		wait_to_see 'processes . last 0\.[3-9] s'
		grep -q ' spin$' screen || break
		sleep 0.1
	done
	assert_lacks screen ' spin$'
	press T '% +spin$'
	press '?' 'the callers of the chosen function'
	press 'BSpace l' 'use kprof top --locks'
	press g 'use kprof top -g'
	stop_top q
}

test_it_shows_callers_work_locks_and_a_modules_code() {
	local lock=planted_lock

	has_config KALLSYMS_ALL || lock='0x[0-9a-f.]+'
	need_cpus 2
	load planted locking=1 ipi_us=5
	start_top 'kprof top -i 0.5 -g --work --locks'
	wait_to_see images
	taskset -c 0 sh -c 'echo 1500 >/sys/module/planted/parameters/run' &
	on_cpu 1 work planted 1500
	press 'T l' "$lock +spinlock +operate"
	press k 'ipi.*planted'
	press 'f / d _ w o r k Enter g' 'planted_work > callers'
	assert_has screen ' planted +operate$'
	press 'BSpace / d _ w o r k Enter Enter' 'planted_work > instructions'
	[ ! -r /proc/kcore ] || assert_has screen '^ *[1-9][0-9]* +[0-9.]+% +[0-9a-f]+ +[a-z]+ '
	stop_top q
}

test_a_hostile_process_name_stays_text() {
	cp "$TOOLS/workloads/spin" $'\e[2J<b>\xff;='
	./$'\e[2J<b>\xff;=' &
	start_top 'kprof top -i 0.3'
	wait_to_see '\\x1b\[2J<b>\\xff;='
	stop_top C-c
}

test_a_dumb_terminal_gets_plain_text() {
	spin &
	mount_terminals
	load kprof
	TERM=dumb script -qec 'kprof top -i 0.3 -d 0.9 -n 3' /dev/null >screen
	assert_lacks screen $'\e'
	assert_that "$(grep -Ec ' spin +main' screen) >= 2" "intervals shown"
}
