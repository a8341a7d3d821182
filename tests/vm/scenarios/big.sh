# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A machine with 640 MiB and 240 possible CPUs, of which 0 to 2 are online and 2 is isolated.
# It can run KVM.

available_mib() {
	awk '$1 == "MemAvailable:" { print $2 / 1024 }' /proc/meminfo
}

test_memory_follows_the_cpus_that_are_online() {
	local before

	assert_eq "$(</sys/devices/system/cpu/possible)" 0-239
	set_online 2 0
	before=$(available_mib)
	load kprof
	assert_near "$(awk "BEGIN { print $before - $(available_mib) }")" 0 20 "MiB to load"
	kprof record -g --wall &
	wait_for test -s kprof.data
	assert_near "$(awk "BEGIN { print $before - $(available_mib) }")" 0 100 "MiB to record"

	set_online 2 1
	taskset -c 2 mixed 200 0 1 0 0 >/dev/null
	kill -INT $!
	wait $!
	assert_that "$(samples --where cpu=2 --where process=mixed) > 100" "samples on a CPU that came later"
}

test_tables_that_do_not_fit_are_refused_and_kill_nobody() {
	load kprof table_kb=8192
	assert_fails 1 'tables need [0-9]+ MiB, over half of the [0-9]+ MiB.*smaller table_kb' kprof record -g -d 1
	assert_eq "$(kprof status --json | jq -r '.rows[0].state')" sampling
	rmmod kprof

	assert_fails 1 'memory' load kprof table_kb=65536
	dmesg | tail -n 1 >reason
	assert_has reason 'kprof: cannot sample: its tables need'
	assert_has /proc/vmstat '^oom_kill 0$'
}

test_a_cpu_that_comes_when_memory_is_short_is_reported() {
	set_online 2 0
	load kprof table_kb=49152 source=nmi
	fallocate -l "$(awk "BEGIN { print int($(available_mib)) - 150 }")M" ballast
	set_online 2 1
	sleep 0.1
	kprof status >table 2>warnings
	assert_has table '^2 +no_memory'
	assert_has warnings 'CPU 2 came online while memory was short'
}

test_an_isolated_cpu_sends_no_nmis_and_sampling_it_earns_a_warning() {
	load kprof source=nmi
	kprof status --json >audit 2>warnings
	assert_eq "$(jq -r '.rows[] | select(.sender) | .cpu' audit)" 1
	assert_has warnings 'interrupts CPU 2, which isolcpus or nohz_full.*-C'
	kprof record -d 0.1 2>warnings
	assert_has warnings 'interrupts CPU 2,'
	kprof record -d 0.1 -C 0-1 2>warnings
	assert_lacks warnings isolcpus
}

# The rest of its time goes on leaving the guest for each tick, and on entering it again.
test_a_virtual_machine_is_guest_time() {
	local source ns

	modprobe kvm_amd
	for source in timer nmi; do
		load kprof "source=$source"
		ns=$(kprof record -g -C 0 -- taskset -c 0 vm 1)
		assert_near "$(percent "$(samples --where 'image=[guest]' --where process=vm) * 1e9 / 997" "$ns")" \
			100 10 "[guest] under $source, as a percentage of the time in KVM_RUN"
		assert_that "$(samples --where kind=late --where process=vm) < 100" "late samples"
		on_cpu 0 eval 'echo >/dev/kprof; vm 1; /busybox cat /dev/kprof >dump'
		kprofread -C 0 -p dump >rows 2>summary
		assert_has summary 'with .guest. [789][0-9]'
		rmmod kprof
	done
}
