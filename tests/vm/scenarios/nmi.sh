# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The nmi source, on x86 guests with two or more CPUs. An unknown NMI panics the guest.

echo 1 >/proc/sys/kernel/unknown_nmi_panic

# cpu_field CPU FIELD
cpu_field() {
	kprof status --json 2>/dev/null | jq -r ".rows[] | select(.cpu == \"$1\") | .$2"
}

# The sender is idle. Only a counted clock keeps the host from pausing it with interrupts off.
# The CPUs' turns must be short: a long one ends where the target unmasks, and so places the sample.
# Lockdep keeps even an idle CPU's interrupts off for long enough to earn the warning.
test_nmis_see_a_function_that_runs_with_interrupts_off() {
	load masked
	load kprof source=nmi hz=4001
	until_sampled 5000 'masked:.*_work' on_cpu 0 work masked 1500
	kprofread >rows 2>warnings
	assert_that "$(cpu_field 0 missed) < $(cpu_field 0 expected) / 10" "periods that the sender missed"
	assert_split rows 'masked:masked_work masked:open_work' "$(timings masked | cut -d ' ' -f 1,2)"
	has_config PROVE_LOCKING || assert_lacks warnings biased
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
