# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# kprof explain, --per, --time and call trees, on made-up dumps and on a real recording.

# shellcheck source=tests/cli/stacks.bash
. "$TOP/tests/cli/stacks.bash"

RECORDED=$TOP/tests/fixtures/slices.data

# costs FILE FUNCTION=SAMPLES...: at 997 Hz, so that with --per 1003009 a sample is a nanosecond.
costs() {
	local part all=0

	for part in "${@:2}"; do
		all=$((all + ${part#*=}))
	done
	{
		RUN_ID=$1 header $STACKS_AND_WALL
		cpu 0 $all
		process load
		for part in "${@:2}"; do
			code "${part%=*}"
			stack "${part#*=}" 1 1 "$LOCATIONS"
		done
	} >"$1"
	finish "$1"
	TASKS=0
}

causes() {
	kprof explain --json "$@" 2>/dev/null | jq -r '[.rows[] | "\(.cause):\(.delta_ns | round)"] | join(" ")'
}

test_causes_are_sorted_and_add_up() {
	costs a work=5000 step=1000 faster=2000 __schedule=100 noise=300
	costs b work=5000 step=3000 faster=1400 __schedule=1600 noise=310 extra=900 \
		native_queued_spin_lock_slowpath=4000 smp_call_function_single=1200
	assert_eq "$(causes a b --per 1003009)" 'lock:4000 slower:2000 scheduling:1500 ipi:1200 added:900 faster:-600 other:10'
	kprof explain a b --per 1003009 >out 2>err
	assert_has out '^Each operation takes 8.40us of CPU time in A, and 17.41us in B: \+9.01us'
	assert_has out 'record .*--work'
}

test_small_causes_are_named_where_large_ones_cancel() {
	costs a work=50000 step=1000 faster=4000
	costs b work=50000 step=3700 faster=1000 smp_call_function_single=300
	assert_eq "$(causes a b --per 1003009)" 'faster:-3000 slower:2700 ipi:300 other:0'
}

test_a_share_that_falls_can_be_a_cost_that_rises() {
	costs a work=8000 step=2000
	costs b work=6000 step=4000
	assert_eq "$(causes a b --per 1003009,501504)" 'slower:6000 slower:4000 other:0'
	assert_eq "$(kprof diff a b --per 1003009,501504 --json 2>/dev/null | jq -c '[.rows[].delta_ns | round]')" '[6000,4000]'
	assert_eq "$(kprof report b --per 501504 --json 2>/dev/null | jq -c '[.rows[].ns | round]')" '[12000,8000]'
}

test_a_change_that_is_spread_thin_is_pooled() {
	costs a f{1..40}=100
	costs b f{1..40}=125
	assert_eq "$(causes a b --per 1003009)" 'slower:1000 other:0'
}

test_a_small_cost_that_is_much_of_the_change_has_a_row() {
	costs a work=50000 step=50000
	costs b work=70000 step=34000 smp_call_function_single=1000
	assert_eq "$(causes a b --per 1003009)" 'slower:20000 faster:-16000 ipi:1000 other:0'
}

# The names are from Linux 7.3, a kernel that debugs its calls, KVM and Hyper-V guests, and a Raspberry Pi.
test_ipis_are_known_however_they_are_sent() {
	local sender

	costs a work=5000
	for sender in __smp_call_function_single __csd_lock_wait kvm_send_ipi_mask __send_ipi_one \
		bcm2836_arm_irqchip_ipi_send_mask; do
		costs b work=5000 "$sender=2000"
		assert_eq "$(causes a b --per 1003009)" 'ipi:2000 other:0' "$sender"
	done
}

test_noise_is_no_cause() {
	costs a work=5000 step=1000
	costs b work=5080 step=960
	assert_eq "$(causes a b --per 1003009)" other:40
	kprof explain a b >out 2>err
	assert_has out 'Each second .*no cause stands out'
}

test_a_bad_unit_is_refused() {
	costs a work=1
	assert_fails 1 'record it with this kprof' kprof report a --per packets:eth0
	assert_fails 2 'packets:DEV' kprof report a --per furlongs
	assert_fails 2 'per' kprof report a --per 0
	assert_fails 2 'per' kprof report a --per 1,2
}

test_one_file_fits_a_screen() {
	kprof explain "$RECORDED" >out 2>err
	assert_that "$(cat out err | wc -l) <= 24" lines
	assert_has out '^ *1611 +79.32% .* planted$'
	assert_has out 'spinlock planted_lock was waited for 1046 times'
	eval "$(sed -n 's/^ *Next: //p' out)" >next 2>/dev/null
	assert_has next planted_lock
}

test_two_stretches_of_one_file_are_compared() {
	[[ $(causes "$RECORDED" --time-a 0.1-0.6 --time-b 0.75-1.2 --per 1) == lock:* ]]
	assert_eq "$(kprof diff "$RECORDED" --time-a 0.1-0.6 --time-b 0.75-1.2 --json 2>/dev/null |
		jq -c '.rows[] | select(.symbol == "native_queued_spin_lock_slowpath") | [.a_percent, .significant]')" '[0,true]'
}

test_every_cut_leaves_two_stretches_that_add_up() {
	local at side sums

	for at in 0.1 0.3 0.7 0.70001 1.2; do
		sums=$(for side in "-$at" "$at-"; do
			kprof report --time="$side" --by symbol,cpu,thread --json "$RECORDED" 2>/dev/null
		done | jq -sc '[.[].rows[]] | group_by([.symbol, .cpu, .thread]) | map(map(.samples) | add)')
		assert_eq "$sums" "$(kprof report --by symbol,cpu,thread --json "$RECORDED" 2>/dev/null |
			jq -c '.rows | group_by([.symbol, .cpu, .thread]) | map(map(.samples) | add)')" "cut at $at"
	done
}

test_a_bad_stretch_is_refused() {
	local stretch

	for stretch in 1 2-1 a-b 1-1 nan-inf 1-2-3; do
		assert_fails 2 'time' kprof report --time="$stretch" "$RECORDED"
	done
	assert_fails 1 'it lasts 1.43 s' kprof report --time 5-6 "$RECORDED"
	assert_fails 1 'has only totals' kprof report --time 0-1 "$TOP/tests/fixtures/version-1.data"
}

# tree ARGUMENT...
tree() {
	kprof report --json "$@" dump 2>/dev/null | jq -r '[.rows[] | "\(.depth):\(.symbol):\(.samples)"] | join(" ")'
}

test_call_trees_go_both_ways_down_to_a_threshold() {
	server_dump dump
	assert_eq "$(tree --top-down --no-idle --threshold 16)" '0:entry:85 1:send:65 2:copy:40 1:checksum:20'
	assert_eq "$(tree --bottom-up --where symbol=copy --threshold 20)" '0:copy:49 1:send:40 2:entry:40'
	assert_eq "$(kprof report --top-down -n 4 dump 2>/dev/null | wc -l)" 5 lines
}

test_shares_are_relative_on_request() {
	local flag shares=()

	server_dump dump
	for flag in -n9 --no-idle --relative; do
		shares+=("$(kprof report $flag --where symbol=checksum --json dump 2>/dev/null | jq '.rows[0].percent')")
	done
	assert_eq "${shares[*]}" '10 20 100'
}

test_a_warning_is_one_line_and_status_has_the_rest() {
	server_dump dump
	kprof report dump 2>brief >/dev/null
	kprof status dump 2>full >/dev/null
	assert_has brief '^kprof: warning: 50 of 250 periods \(20.0%\) were missed$'
	assert_has brief 'kprof status dump$'
	assert_has full 'were missed, mainly because'
}
