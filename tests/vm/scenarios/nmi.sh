# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The nmi source, on x86 guests with two or more CPUs. An unknown NMI panics the guest.

echo 1 >/proc/sys/kernel/unknown_nmi_panic

# cpu_field CPU FIELD
cpu_field() {
	kprof status --json 2>/dev/null | jq -r ".rows[] | select(.cpu == \"$1\") | .$2"
}

nmis_so_far() {
	awk '$1 == "NMI:" { for (i = 2; $i ~ /^[0-9]+$/; i++) sum += $i; print sum }' /proc/interrupts
}

test_nmis_see_a_function_that_runs_with_interrupts_off() {
	load masked
	load kprof source=nmi hz=4001
	until_sampled 5000 'masked:.*_work' on_cpu 0 work masked 1500
	kprofread >rows
	assert_split rows 'masked:masked_work masked:open_work' "$(timings masked | cut -d ' ' -f 1,2)"
	assert_eq "$(cpu_field 0 source) $(cpu_field 0 nmi)" 'nmi true'
	assert_audit_balances
}

test_another_sender_takes_over_and_a_last_cpu_uses_its_timer() {
	local last=$(($(nproc) - 1)) cpu before

	load kprof source=nmi
	assert_eq "$(cpu_field "$last" sender)" true
	for ((cpu = last; cpu > 0; cpu--)); do
		set_online "$cpu" 0
		assert_eq "$(cpu_field $((cpu - 1)) sender)" true
	done
	before=$(cpu_field 0 taken)
	sleep 0.3
	kprof status >table 2>warnings
	assert_that "$(cpu_field 0 taken) > $before + 100" "samples on the last CPU"
	assert_has table '^0 +sampling +timer'
	assert_has warnings 'last CPU online'
	rmmod kprof
	assert_fails 1 'No such device' load kprof source=nmi
	load kprof
	assert_fails 1 'needs two CPUs.*timer' kprof start --source nmi

	for ((cpu = 1; cpu <= last; cpu++)); do
		set_online "$cpu" 1
	done
	kprof start --source nmi
	assert_eq "$(cpu_field 0 source)" nmi
}

# LOOPS=700 makes this the long test.
test_no_nmi_is_unknown_under_hotplug_unload_and_backtraces() {
	local count=$((300 * ${LOOPS:-100})) last=$(($(nproc) - 1)) round=0 goal

	goal=$(($(nmis_so_far) + count))
	dmesg -n 3
	taskset -c 0 spin &
	while [ "$(nmis_so_far)" -lt "$goal" ]; do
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
	echo "figure: $(($(nmis_so_far) - goal + count)) NMIs in $round loads"

	# Backtraces are logged as warnings, so drop them once the log is known to hold no real one.
	dmesg -c >log
	dmesg -n 5
	assert_has log 'NMI backtrace for cpu'
	assert_lacks log 'WARNING:|BUG:|unknown reason'
}

test_outside_nmis_still_reach_the_kernel() {
	local sent arrived

	taskset -c 0 spin &
	load outside
	load kprof source=nmi
	on_cpu $(($(nproc) - 1)) work outside 1500
	kprofread >rows
	read -r sent arrived <<<"$(timings outside)"
	echo "figure: $arrived of $sent outside NMIs arrived"
	assert_that "$sent > 200 && $arrived <= $sent && $arrived > 0.85 * $sent" "outside NMIs"
}
