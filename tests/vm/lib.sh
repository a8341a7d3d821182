# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What the guest scenarios share.

# shellcheck source=tests/vm/rows.sh
. /kprof/tests/vm/rows.sh

export MAP=/kernels/$KERNEL/System.map WORKLOADS=$TOOLS/workloads

# The same language. Debian 12's jq takes 0.4 s to start in an emulated guest.
jq() {
	gojq "$@"
}

load() {
	local name=$1
	shift
	insmod "/modules/$name.ko" "$@"
}

is_unused() {
	[ "$(<"/sys/module/$1/refcnt")" = 0 ]
}

# What a failed test leaves running would fail all the later ones.
end_users_of() {
	find /proc/[0-9]*/fd -lname "/dev/$1" 2>/dev/null | cut -d / -f 3 | xargs -r /busybox kill -9 || :
	wait_for is_unused "$1"
}

# Leaves the guest as the test found it.
after_each() {
	local name job

	for job in $(jobs -p); do
		kill -9 "$job" 2>/dev/null || :
	done
	wait 2>/dev/null
	[ ! -S "${TEST_DIR:-}/socket" ] || tmux -S "$TEST_DIR/socket" kill-server || :
	[ ! -e /sys/module/kprof ] || is_unused kprof || end_users_of kprof
	for name in /modules/*.ko; do
		name=${name##*/}
		[ ! -e "/sys/module/${name%.ko}" ] || rmmod "${name%.ko}"
	done
}

# ask_host REQUEST...: see scripts/guest-host.
ask_host() {
	local port=(/dev/vport*p2) answer

	{ echo "$*" >&3 && read -r answer <&3; } 3<>"${port[0]}"
	echo "$answer"
}

# undisturbed COMMAND...: runs a measurement, and skips the test if the host kept the guest
# waiting for over 5% of that time. A guest that counts instructions cannot be disturbed.
undisturbed() {
	local share

	[ "$CLOCK" = counted ] || ask_host watch >/dev/null
	"$@"
	[ "$CLOCK" = real ] || return 0
	share=$(ask_host disturbance)
	[ "$share" -le 5 ] || skip "other work on the host kept the guest waiting for $share% of the time"
}

# expecting_log REGEX COMMAND...: keeps the lines that match, and that the kernel logs meanwhile,
# out of the guest's verdict. All that it logs meanwhile is left in the file "log".
expecting_log() {
	local expected=$1
	shift

	/busybox dmesg -rc >>/tmp/kernel.log
	"$@"
	/busybox dmesg -rc >log
	grep -Ev "$expected" log >>/tmp/kernel.log || :
}

# wait_for COMMAND...: until it succeeds.
wait_for() {
	for _ in {1..1200}; do
		! "$@" 2>/dev/null || return 0
		sleep 0.05
	done
	fail "never true: $*"
}

is_paused() {
	kprof status 2>&1 | grep -c 'paused by a recording' >/dev/null
}

# has_config OPTION: without its CONFIG_.
has_config() {
	grep -q "^CONFIG_$1=" "/kernels/$KERNEL/build/.config"
}

need_config() {
	has_config "$1" || skip "this kernel has no CONFIG_$1"
}

time_sources() {
	echo timer
	! has_config X86 || [ "$(nproc)" = 1 ] || echo nmi
}

milliseconds() {
	local start=${EPOCHREALTIME/./}

	"$@" >/dev/null
	echo $(((${EPOCHREALTIME/./} - start) / 1000))
}

need_cpus() {
	[ "$(nproc)" -ge "$1" ] || skip "needs $1 CPUs"
}

# work MODULE MILLISECONDS
work() {
	echo "$2" >"/sys/module/$1/parameters/run"
}

# until_sampled COUNT REGEX COMMAND...: repeats the command until those rows have that
# many samples. A busy host leaves a guest fewer than its rate promises.
until_sampled() {
	local count=$1 rows=$2
	shift 2

	for _ in {1..40}; do
		"$@"
		kprofread >.so_far 2>/dev/null
		[ "$(ticks .so_far "$rows")" -lt "$count" ] || return 0
	done
	fail "$rows never got $count samples"
}

# timings MODULE: the nanoseconds that it spent in each of its parts.
timings() {
	tr , ' ' <"/sys/module/$1/parameters/ns"
}

# context_share FILE CONTEXT: from the summary that kprofread writes to stderr.
context_share() {
	grep -Eo "$2 [0-9.]+%" "$1" | head -n 1 | tr -dc 0-9.
}

section_address() {
	cat "/sys/module/$1/sections/$2"
}

# A freed address comes back after a grace period and a lazy TLB flush.
load_at() {
	local name=$1 address=$2
	shift 2

	for _ in {1..50}; do
		load "$name" "$@"
		[ "$(section_address "$name" .text)" != "$address" ] || return 0
		rmmod "$name"
		sleep 0.1
	done
	fail "$name never loaded at $address"
}

edu_irq() {
	awk '$NF == "edu" { print $1 + 0 }' /proc/interrupts
}

pin_edu_to() {
	has_config SMP || return 0
	echo "$1" >"/proc/irq/$(edu_irq)/smp_affinity_list"
}

# Unpacking libc's debug file takes an emulator seconds. With it, perf also prefers other aliases than kprof does.
hide_debug_files() {
	[ ! -d /usr/lib/debug ] || mountpoint -q /usr/lib/debug || mount -t tmpfs none /usr/lib/debug
}

show_debug_files() {
	! mountpoint -q /usr/lib/debug || umount /usr/lib/debug
}

# Sets DISK and SLOW_DISK. Linux 6.12 scans namespaces in parallel, and names them in either order.
load_nvme() {
	need_config BLK_DEV_NVME
	modprobe nvme
	until [ -e /dev/nvme0n1 ] && [ -e /dev/nvme0n2 ]; do sleep 0.1; done
	export DISK=/dev/nvme0n1 SLOW_DISK=/dev/nvme0n2
	[ "$(</sys/block/nvme0n1/nsid)" = 1 ] || DISK=/dev/nvme0n2 SLOW_DISK=/dev/nvme0n1
}

# In a guest with -n: eth0 is 10.0.0.1, and eth1 is 10.0.0.2 in the network namespace "far".
connect_nics() {
	[ ! -e /run/netns/far ] || return 0
	modprobe e1000e
	wait_for test -e /sys/class/net/eth1
	ip netns add far
	ip link set eth1 netns far
	ip address add 10.0.0.1/24 dev eth0
	ip -n far address add 10.0.0.2/24 dev eth1
	ip link set eth0 up
	ip -n far link set eth1 up
	wait_for /busybox ping -q -c 1 -W 1 10.0.0.2 >/dev/null
}

# start_iperf [PORT...]: servers in the far namespace. iperf3 reads /dev/urandom, which spins until it is ready.
start_iperf() {
	local port

	load kprof
	connect_nics
	head -c 1 /dev/random >/dev/null
	for port in "${@:-5201}"; do
		taskset -c 1 ip netns exec far iperf3 --server --port "$port" --forceflush >"server$port" &
		wait_for grep -q listening "server$port"
	done
}

# on_cpu CPU COMMAND...
on_cpu() {
	local cpu=$1
	shift
	(taskset -pc "$cpu" $BASHPID >/dev/null && "$@")
}

# total FIELD: over all CPUs of the load-time run's audit.
total() {
	kprof status --json 2>/dev/null | jq "[.rows[].$1] | add"
}

# irq_sum FIELD JQ-CONDITION: over the rows in irq.json.
irq_sum() {
	jq "[.rows[] | select($2) | .$1] | add // 0" irq.json
}

set_online() {
	echo "$2" >"/sys/devices/system/cpu/cpu$1/online"
}

assert_audit_balances() {
	kprof status --json 2>/dev/null >audit.json
	assert_eq "$(jq '[.rows[] | .taken - .recorded - .dropped] | unique' -c audit.json)" '[0]' \
		"samples neither recorded nor dropped"
}

mount_terminals() {
	mkdir -p /dev/pts
	mountpoint -q /dev/pts || mount -t devpts devpts /dev/pts
}

mount_tracefs() {
	mountpoint -q /sys/kernel/tracing || mount -t tracefs tracefs /sys/kernel/tracing
}
