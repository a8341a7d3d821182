# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# kprof explain on real drivers, with one CPU against two.

# one_against_two GLOB COMMAND...: the glob is for the busiest unit.
# The remainder is mostly noise. It takes some 60,000 samples a CPU to keep that under a tenth of a change of 15%.
one_against_two() {
	echo 0 >/sys/devices/system/cpu/cpu1/online
	kprof record -F 2999 --work --locks -o one -- "${@:2}" >/dev/null 2>&1
	echo 1 >/sys/devices/system/cpu/cpu1/online
	kprof record -F 2999 --work --locks -o two -- "${@:2}" >/dev/null 2>&1
	kprof explain one two --json >why.json 2>/dev/null
	kprof explain one two 2>&1 | sed 's/^/figure: /' | grep -v 'warning:'
	# shellcheck disable=SC2053
	[[ $(jq -r .meta.per.unit why.json) == $1 ]] || fail "the busiest unit is not $1"
	assert_near "$(jq '100 * (.rows[] | select(.cause == "other").delta_ns) / .meta.delta_ns' why.json)" 0 10 \
		"left over, as a percentage of the change"
}

test_e1000e_under_tcp() {
	start_iperf
	taskset -p 3 $! >/dev/null
	one_against_two packets:eth0 iperf3 -c 10.0.0.2 -t 20
}

test_e1000e_under_small_udp_packets() {
	start_iperf
	taskset -p 3 $! >/dev/null
	one_against_two packets:eth0 iperf3 -c 10.0.0.2 -t 20 -u -l 64 -b 0
}

test_nvme_under_two_readers() {
	local reader

	load kprof
	load_nvme
	reader="timeout 20 dd if=$DISK of=/dev/null bs=4k iflag=direct"
	one_against_two 'ios:nvme*' sh -c "$reader & $reader; wait"
}
