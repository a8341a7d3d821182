# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A target that has nothing but busybox.

on_target() {
	local modules=$BUILD/kernel/6.1

	"$TOP/scripts/guest" -i 3 -b "$modules/kprof.ko" -b "$modules/split.ko" "${@:2}" sh -ec "
		insmod /modules/split.ko; insmod /modules/kprof.ko
		echo 1000 >/sys/module/split/parameters/run; $1"
}

# At 500 samples, 9 points are four standard deviations.
assert_six_tenths() {
	local six all

	read -r six all < <(awk '/split_six/ { six = $1 } /split:/ { all += $1 } END { print six, all }' "$1")
	assert_that "$all >= 500" "samples in the module"
	assert_near $((100 * six / all)) 60 9 split_six
}

test_its_dump_is_read_on_the_host() {
	on_target 'cat /dev/kprof' >dump
	kprofread -p dump >rows
	assert_six_tenths rows
	kprofread -p dump -m "$CACHE/kernels/6.1/System.map" >rows
	assert_six_tenths rows
}

test_a_static_kprofread_runs_there() {
	cp -a "$BUILD/host" static
	BUILD=$PWD build static STATIC=1 commands
	on_target kprofread -b static/kprofread >rows
	assert_six_tenths rows
}
