# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Real drivers: --by owner without -g, against the -g stacks that pass through the driver.
# For a guest with two CPUs and -n. Each load is pinned, so that two runs of it are alike.

# compare_with_stacks MODULE COMMAND...: kprof's probes are on some of those stacks, but are its own.
# From the 7,000 samples that each side must have, the difference has a standard deviation under 0.9.
# With BUSY set, the shares are of busy time.
compare_with_stacks() {
	local by_owner by_stack

	kprof record --work -- "${@:2}" >/dev/null 2>&1
	assert_that "$(samples) >= 7000" "samples"
	by_owner=$(share_of ${BUSY:+--no-idle} --where "owner=$1")
	kprof work --json >work.json 2>/dev/null

	kprof record -g -- "${@:2}" >/dev/null 2>&1
	assert_that "$(samples) >= 7000" "samples"
	by_stack=$(share_of ${BUSY:+--no-idle} --where "stack=$1:*" --where 'stack!=kprof:*')
	assert_that "$by_stack > 20" "$1's share"
	assert_near "$by_owner" "$by_stack" 3 "$1, by owner and by stack"
}

# busiest FIELD...: of the first row of work.json.
busiest() {
	jq -r ".rows[0] | [$(printf '.%s,' "$@") empty] | join(\" \")" work.json
}

# The window that a connection settles on moves the driver's share by up to 4 points, so each run has eight.
test_e1000e_under_tcp() {
	start_iperf {5201..5208}
	seq 5201 5208 >ports
	compare_with_stacks e1000e taskset -c 0 xargs -a ports -n 1 iperf3 -c 10.0.0.2 -t 1 -p
	assert_eq "$(busiest type function owner device)" 'napi e1000e_poll e1000e eth1'
}

test_e1000e_under_small_udp_packets() {
	start_iperf
	compare_with_stacks e1000e taskset -c 0 iperf3 -c 10.0.0.2 -t 4 -u -l 64 -b 0
}

test_rxe_under_a_ping_pong() {
	local pingpong='ibv_rc_pingpong -g 1 -e -n 12000'

	load kprof
	connect_nics
	mkdir -p /etc/libibverbs.d
	echo 'driver rxe' >/etc/libibverbs.d/rxe.driver
	modprobe -a rdma_rxe ib_uverbs
	rdma link add rxe0 type rxe netdev eth0
	compare_with_stacks rdma_rxe bash -c "taskset -c 1 $pingpong & sleep 0.5; taskset -c 0 $pingpong 10.0.0.1; wait"
	assert_that "$(jq '[.rows[] | select(.owner == "rdma_rxe").count] | add' work.json) > 1000" "runs of rxe's callbacks"
}

test_dm_crypt_on_nvme() {
	load kprof
	load_nvme
	expecting_log IMA_DISABLE_HTABLE modprobe -a dm-crypt xts
	dmsetup --noudevsync create secret --table "0 65536 crypt aes-xts-plain64 $(printf %064x 1) 0 $DISK 0"

	# The guest idles until the host has done each read, and for longer on a busy host.
	BUSY=1 compare_with_stacks dm_crypt bash -c \
		'while ((SECONDS < 5)); do dd if=/dev/dm-0 of=/dev/null bs=16k iflag=direct count=1024; done'
	assert_eq "$(busiest type function owner)" 'workqueue kcryptd_crypt dm_crypt'
	dmsetup --noudevsync remove secret
}
