# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The built-in rules account for real loads.

# subsystem NAME: its percentage in report.json.
subsystem() {
	jq "[.rows[] | select(.subsystem == \"$1\") | .percent] | add // 0" report.json
}

# of_busy NAME: the same, of busy time. How long a guest waits for its disk depends on the host.
of_busy() {
	percent "$(subsystem "$1")" "100 - $(subsystem idle)"
}

# profile NAME COMMAND...
profile() {
	local name=$1
	shift

	load kprof
	kprof record -g -- "$@" >/dev/null
	cp kprof.data "/out/$name.data"
	kprof report --by subsystem --json >report.json
	assert_near "$(jq '[.rows[].percent] | add | round' report.json)" 100 0 "the sum of the rows"
	assert_near "$(of_busy other)" 0 10 "other, of busy time"
}

test_loopback_tcp_is_tcp_and_copies() {
	iperf3 -s -1 -B 127.0.0.1 >server --forceflush &
	until grep -q listening server; do sleep 0.1; done
	profile tcp iperf3 -c 127.0.0.1 -t 2
	assert_that "$(subsystem tcp) > 10 && $(subsystem copy) > 3" "tcp and copy"
}

test_nvme_reads_are_the_driver_and_the_block_layer() {
	local least=10

	load_nvme
	# A threaded handler costs each read two context switches, as does an I/O scheduler's worker.
	! has_config PREEMPT_RT || least=5
	! grep -qF '[mq-deadline]' /sys/block/nvme*/queue/scheduler || least=2
	profile nvme dd if="$DISK" of=/dev/null bs=4k iflag=direct count=10000 status=none
	assert_that "$(of_busy nvme) > $least && $(of_busy block) > 10" "nvme and block"
	assert_eq "$(values subsystem --where image=nvme)" nvme "the subsystem of the driver's own code"
}

test_forks_are_memory_management() {
	# shellcheck disable=SC2016
	profile fork sh -c 'for i in $(seq 300); do /busybox true; done'
	assert_that "$(subsystem mm) > 10" mm
}
