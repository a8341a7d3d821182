# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A sender and its NIC's softirq meet at the socket. For a guest with two CPUs that run at once, and -n.

test_tcp_over_e1000e_on_two_cpus_contends_for_the_socket() {
	local irq

	start_iperf
	while read -r irq; do
		echo 1 >"/proc/irq/$irq/smp_affinity_list"
	done < <(awk '$NF ~ /^eth/ { print $1 + 0 }' /proc/interrupts)
	undisturbed kprof record --locks -- taskset -c 0 iperf3 -c 10.0.0.2 -t 3 -l 4096 >/dev/null 2>&1
	kprof locks --json --where lock=sk_lock >locks.json 2>/dev/null
	echo "figure: $(jq -c '[.rows[:3][] | [.site, .count, .wait_ns, .holder]]' locks.json)"
	assert_has <(jq -r '.rows[].site' locks.json) '^(tcp_sendmsg|release_sock|tcp_v4_rcv)$'
}
