# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Loops that the stress scenarios run under each source. LOOPS=N makes them N% as long.

loops() {
	echo $((($1 * ${LOOPS:-100} + 99) / 100))
}

# start_audit MODE: see tests/workloads/device/audit.c.
start_audit() {
	audit "$1" >"$1.log" &
	audits+=($!)
	until grep -qs ready "$1.log"; do
		kill -0 $!
		sleep 0.1
	done
}

end_audits() {
	local pid

	kill "${audits[@]}"
	for pid in "${audits[@]}"; do
		wait "$pid"
	done
	audits=()
	grep -h figure ./*.log
	rm ./*.log
}

# Small tables, so that they fill and are folded all the time.
load_for_stress() {
	load kprof "source=$1" hz=499 table_kb=8 max_threads=512
}

# load_loop SOURCE COUNT
load_loop() {
	cycles "$(loops "$2")" "source=$1 hz=499 table_kb=8 max_threads=256"
}

# hotplug_loop SOURCE COUNT: half in the load-time run, and half in a recording.
hotplug_loop() {
	local mode

	load_for_stress "$1"
	for mode in reset record; do
		start_audit $mode
		for _ in $(seq "$(loops $(($2 / 2)))"); do
			set_online 1 0
			set_online 1 1
		done
		end_audits
	done
	assert_eq "$(kprof status --json | jq -c '[.rows[].state]')" '["sampling","sampling"]'
}

# The real recorder is killed at any moment from before its start to after its first drain.
kill_loop() {
	local flags=(--all) round

	[ "$1" != pmu ] || flags=(-g --work --locks --syscalls)
	load_for_stress "$1"
	start_audit read
	start_audit reset
	for round in $(seq "$(loops 20)"); do
		if ((round % 4)); then
			audit record >/dev/null &
			sleep "0.$((RANDOM % 5))$((RANDOM % 10))"
		else
			kprof record "${flags[@]}" &
			sleep "$((RANDOM % 4)).$((RANDOM % 10))"
		fi
		kill -9 $!
		wait $! 2>/dev/null || assert_eq $? 137 "the recorder's status"
	done
	end_audits
	assert_eq "$(kprof status --json | jq -r '.rows[0].state')" sampling
}
