# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The pmu source under stress, on an arm64 guest with two CPUs.

# shellcheck source=tests/vm/loops.sh
. /kprof/tests/vm/loops.sh

# Emulated interrupts are so slow that the kernel would lower its limit below the rate.
echo 0 >/proc/sys/kernel/perf_cpu_time_max_percent

test_loads_and_unloads() {
	load_loop pmu 1000
}

test_hotplug() {
	hotplug_loop pmu 200
}

test_readers_resets_and_killed_recorders() {
	kill_loop pmu
}
