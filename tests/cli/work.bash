# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The writer of a recording with deferred work and cgroups.

# shellcheck source=tests/cli/stacks.bash
. "$TOP/tests/cli/stacks.bash"

WORK=$((7 | 1 << 5 | 1 << 14 | 1 << 15 | 1 << 22))
declare -gA TYPES=([tasklet]=1 [napi]=4 [workqueue]=5 [ipi]=7 [reschedule]=8)

# member NAME CGROUP: a process.
member() {
	TASKS=$((TASKS + 1))
	{ int 4 "$TASKS" "$TASKS" 0 0 0 0 && padded 16 "$1" && padded 16 "$1"; } | named 10 64 "$2"
}

# serving COUNT CONTEXT_NUMBER TYPE CALLBACK LOCATION...: a sample of the first process.
serving() {
	record 8 64 $((8 * ($# - 4)))
	int 8 "$1"
	int 4 0
	int 1 "$2" "${KIND:-0}" $(($# - 4)) 0
	int 4 "${IRQ:-0}" 1 0 0 0 0 0 0 $((${TYPES[$3]:-0} << 24)) "$4"
	int 8 "${@:5}"
}

# timed TYPE CALLBACK DEVICE COUNT TOTAL_NS UNTIMED: each run takes 1,024 to 1,151 ns.
timed() {
	record 17 104 8
	int 4 0 0
	int 2 "${TYPES[$1]}" 24
	int 4 "$2"
	int 8 "$4" "$5" 2000
	padded 48 "$3"
	int 8 "$6" $(($4 - $6))
}

# sent CPU CALLBACK SERVING NAME COUNT
sent() {
	record 18 48 0
	int 4 "$1" "${TYPES[ipi]}" "$2" "$3"
	padded 16 "$4"
	int 8 "$5"
}

# work_dump FILE [RUN_FLAGS [DEVICE]]: the numbers of the locations are in the comments.
work_dump() {
	{
		header $((WORK | ${2:-0}))
		cpu 0 127
		image nic $NIC 4096
		image kprof $((NIC + 4096)) 4096
		member server /web.slice/server
		member "${HOSTILE[5]}" "/${HOSTILE[0]}"
		code tcp_v4_rcv                    # 1
		code nic_poll 1 $NIC               # 2
		code handle_softirqs               # 3
		code nic_xmit 1 $NIC               # 4
		code memcpy                        # 5
		code acme_interrupt                # 6
		code acme_refill                   # 7
		code flush_tlb_func                # 8
		code napi_polled 2 $((NIC + 4096)) # 9
		code finish_task_switch.isra.0     # 10
		serving 40 2 napi 2 1 2 3
		serving 20 1 none 0 5 4 1
		serving 16 2 none 0 1 3 4
		serving 12 1 workqueue 7 5
		IRQ=10 serving 10 3 none 0 5
		serving 8 2 napi 2 5 9 3
		KIND=1 serving 6 3 ipi 8 8
		KIND=2 serving 5 1 none 0 10
		KIND=2 serving 4 2 none 0 3
		serving 3 1 none 0 10
		stack 2 1 0
		stack 1 2 0
		irq 0 9 acme 6 10 1000 100 3 10
		timed napi 2 "${3:-eth0}" 100 250000000 0
		timed napi 2 eth1 100 2000 98
		timed ipi 8 '' 30 30000 0
		timed reschedule 0 '' 7 7000 0
		sent 0 8 0 server 10
		sent 0 8 2 '' 12
		sent 1 8 0 server 8
	} >"$1"
	finish "$1"
	TASKS=0
}
