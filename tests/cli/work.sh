# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# kprof work, and the keys work, owner, cgroup and stack, on a recording with known figures.

# shellcheck source=tests/cli/work.bash
. "$TOP/tests/cli/work.bash"

recording() {
	work_dump dump "$@"
	kprof merge -o kprof.data dump 2>/dev/null
}

# by KEY [ARGUMENT...]
by() {
	kprof report --json --by "$@" 2>err | jq -r "[.rows[] | \"\\(.samples) \\(.$1)\"] | join(\",\")"
}

test_each_callback_has_its_owner_device_and_times() {
	local file

	recording
	for file in dump kprof.data; do
		kprof work --json $file >out 2>err
		assert_eq "$(jq -c '.rows[] | [.type, .function, .owner, .device, .cpu, .count, .total_ns, .p99_ns, .max_ns, .sender]' out)" \
			'["napi","nic_poll","nic","eth0","0",100,250000000,1152,2000,""]
["ipi","flush_tlb_func","mm","","0",30,30000,1152,2000,"server"]
["ipi","reschedule","sched","","0",7,7000,1152,2000,""]
["napi","nic_poll","nic","eth1","0",100,2000,1152,2000,""]'
		assert_has err '98 NAPI polls were counted but not timed'
	done
	assert_eq "$(kprof work --senders --json | jq -c '[.rows[] | [.sender, .cpu, .count]]')" \
		'[["nic:nic_poll","0",12],["server","0",10],["server","1",8]]'
	assert_eq "$(kprof irq --json | jq -c '[.rows[].name]')" '["acme"]'
}

test_what_the_kernel_does_not_tell_is_said() {
	recording $((1 << 16 | 1 << 21))
	kprof work --json >out 2>err
	assert_has out 'does not trace tasklets'
	assert_fails 1 'does not say who sends' kprof work --senders
	server_dump plain
	assert_fails 1 'kprof record --work' kprof work plain
	kprof report --by work,cgroup plain >out 2>err
	assert_has err 'has no work for its samples; use kprof record --work'
	assert_has err 'has no cgroup for its samples'
}

# A softirq is not the driver's that it interrupted, and a built-in driver is known by its handler.
test_every_sample_has_one_owner() {
	recording
	assert_eq "$(by owner)" "60 nic,22 acme,16 tcp,8 kprof,8 sched,6 mm,4 irq,2 server,1 ${SHOWN[5]}"
	echo 'driver:widget acme_*' >rules
	assert_eq "$(by owner --rules rules -n 2)" '60 nic,22 widget'
	echo 'library:glue nic:nic_xmit' >rules
	echo 'driver:stack tcp_v4_rcv' >>rules
	assert_eq "$(by owner --rules rules --where stack=nic_xmit)" '36 stack'
	assert_eq "$(by work)" '51 ,48 napi:nic_poll,12 workqueue:acme_refill,10 hardirq,6 ipi:flush_tlb_func'
}

test_diff_and_the_exports_take_the_keys() {
	recording
	assert_eq "$(kprof diff --json --by owner,work dump kprof.data | jq '[.rows[] | select(.owner == "nic")] | length')" 2
	kprof export --by owner,work --where owner=nic --format folded -o out
	assert_eq "$(sort out)" 'nic;napi:nic_poll;handle_softirqs;nic:nic_poll;tcp_v4_rcv 40
nic;tcp_v4_rcv;nic:nic_xmit;memcpy 20'
	go tool pprof -symbolize=none -tags -sample_index=samples kprof.data >tags
	assert_has tags '48.*napi:nic_poll'
	assert_has tags '126.*/web.slice/server'
}

test_a_condition_on_the_stack_is_for_any_frame() {
	recording
	assert_eq "$(by symbol --where 'stack=nic:*')" '56 tcp_v4_rcv,20 memcpy'
	assert_eq "$(by symbol --where stack=nic_xmit --where stack=napi_polled)" '28 memcpy,16 tcp_v4_rcv'
	assert_eq "$(by symbol --where stack=nic_xmit --where 'stack!=handle_*')" '20 memcpy'
	assert_eq "$(by symbol --where stack=nothing)" ''
	assert_has err "no stack matches 'nothing'"
	assert_fails 2 'only for --where' kprof report --by stack
}

test_late_samples_at_a_switch_or_a_softirqs_entry_are_named_for_that() {
	recording
	assert_eq "$(by symbol --where kind=late)" '5 [context_switch],4 [softirq_entry]'
	kprofread -p dump >out 2>err
	assert_has out '^ +5 \[context_switch\] '
	assert_has out '^ +3 finish_task_switch'
}

test_the_names_of_cgroups_and_devices_stay_text() {
	recording 0 "${HOSTILE[5]}"
	assert_eq "$(by cgroup)" "126 /web.slice/server,1 /${HOSTILE[0]}"
	kprof work >out 2>err
	grep -qF "${SHOWN[5]}" out
	kprof export -o page.html 2>err
	assert_lacks page.html '</script><b>'
	assert_has page.html '"owners":.*"work":'
}
