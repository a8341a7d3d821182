# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# kprof irq and status, and what the audit makes of late samples.

# shellcheck source=tests/cli/helpers.bash
. "$TOP/tests/cli/helpers.bash"

# 990 runs of 1,024 to 1,151 ns, and SLOW more of 2,048 to 2,303 ns.
handler_dump() {
	{
		header
		cpu 0 10
		cpu 1 0
		symbol handle $((TEXT + 0x20)) 32
		KIND=1 IRQ=8 hit 10 $((TEXT + 0x20)) 0 1 0 hardirq
		irq 0 7 "$2" 1 $((990 + $1)) 250000000 2200 24 990 0 0 0 0 0 0 0 "$1"
		irq 1 7 "$2" 1 1 "${3:-1000}" 1000 23 1
	} >dump
	finish dump
}

test_a_handler_has_its_share_and_percentile() {
	handler_dump 10 eth0
	kprof irq --json dump >out
	assert_eq "$(jq -c '.rows[0] | [.type, .irq, .handler, .cpu, .count, .percent, .p99_ns]' out)" \
		'["hardirq","7","handle","0",1000,10,1152]'
	handler_dump 11 eth0
	assert_eq "$(kprof irq --json dump | jq .rows[0].p99_ns)" 2200
}

test_only_a_line_that_is_not_spread_is_pointed_out() {
	handler_dump 10 eth0
	kprof irq dump >out 2>err
	assert_has err 'IRQ 7 \(eth0\) loads CPU 0 alone, by 10.0%'
	handler_dump 10 eth0 100000000
	kprof irq dump >out 2>err
	assert_lacks err alone
}

test_a_hostile_name_stays_text_in_every_table() {
	handler_dump 10 $'=1,"\e[2J\xff'
	kprof irq dump >text 2>err
	kprof irq --csv dump >csv
	kprof irq --json dump >json
	cat text err csv json >all
	assert_lacks all $'\e'
	assert_eq "$(sed -n 2p csv | cut -d , -f 4-5)" "\"'=1,\"\"\\x1b[2J\\xff\""
	assert_eq "$(jq -r .rows[0].name json)" '=1,"\x1b[2J\xff'
}

# late_dump RUN_FLAGS SOURCE: 60 late samples, 40 exact ones, and 100 periods stalled.
late_dump() {
	{
		header "$1" "$2"
		CPU_SOURCE=$2 CPU_FLAGS=$(($2 ? 3 : 1)) cpu 0 100 0 100
		symbol unlock $((TEXT + 0x20)) 32
		KIND=2 hit 60 $((TEXT + 0x24)) 0 1
		sample 40 0 user
	} >dump
	finish dump
	kprofread -p dump >out 2>err
}

test_stalled_periods_are_not_masked_time() {
	late_dump 23 0
	assert_has err 'at most 30.0% ran with interrupts off.*: unlock \(30.0%\); .*use the nmi source'
	late_dump 7 0
	assert_has err 'add a CPU for the nmi source'
}

test_late_nmis_blame_the_sender_and_not_the_target() {
	late_dump 23 2
	assert_has err 'biased, as the sender had interrupts off when 30.0%'
	assert_lacks err 'ran with interrupts off'
}

test_status_gives_each_cause() {
	{ header && cpu 3 0 7 9; } >dump
	finish dump
	assert_eq "$(kprof status --json dump | jq -c '.rows[] | [.cpu, .source, .expected, .taken, .dropped, .causes]')" \
		'["3","timer",16,7,7,"table_full=7 stalled=9"]'
}

test_bad_usage_exits_with_2() {
	assert_fails 2 'no command' kprof
	assert_fails 2 "no command 'frob'" kprof frob
	assert_fails 2 '-x is not a flag' kprof irq -x
	assert_fails 2 'too many' kprof irq a b
	assert_fails 2 'timer, pmu or nmi' kprof start --source sundial
	assert_fails 2 '1 to 20000' kprof start -F 0
	assert_fails 1 'cannot open missing' kprof irq missing
}

test_softirq_time_that_sampling_missed_earns_a_warning() {
	local sampled

	for sampled in 700 200; do
		{
			header
			cpu 0 2490
			symbol work $((TEXT + 0x20)) 32
			hit $sampled $((TEXT + 0x20)) 0 1 0 softirq
			sample $((2490 - sampled)) 0 idle 1
			IRQ_TYPE=1 irq 0 6 TASKLET 0 1 750000000 750000000 0 1
		} >dump
		finish dump
		kprofread -p dump >out 2>err.$sampled
	done
	assert_lacks err.700 warning
	assert_has err.200 'timed at 30.0% but sampled at 8.0%'
}
