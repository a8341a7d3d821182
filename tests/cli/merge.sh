# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# kprof merge, and what kprofread and pprof make of the profiles that it saves.

# shellcheck source=tests/cli/helpers.bash
. "$TOP/tests/cli/helpers.bash"

# boot FILE SHIFT [SOURCE]: a dump of 100 samples, from a host of that name.
boot() {
	local text=$((TEXT + $2)) module=$((0xffffffffc0000000 + $2))

	{
		RUN_ID=$1 HOST_NAME=$1 header 7 "${3:-0}"
		cpu 0 100
		anchor beta $((text + 0x40))
		anchor gamma $((text + 0x80))
		image driver "$module" 4096
		symbol alpha $((text + 0x20)) 32
		symbol beta $((text + 0x40)) 64
		symbol poll $((module + 16)) 16 1
		hit 40 $((text + 0x24)) 0 1
		hit 30 $((text + 0x48)) 0 2
		hit 15 $((module + 20)) 1 3
		hit 5 0x1000 0 0
		sample 10 0 user
	} >"$1"
	finish "$1"
}

pprof() {
	go tool pprof -symbolize=none "$@"
}

# refused PART FILE...
refused() {
	local part=$1
	shift

	echo old >kept
	! kprof merge -o kept "$@" 2>err || fail "$* were merged"
	grep -qF "$part" err || fail "no '$part' in: $(cat err)"
	assert_eq "$(cat kept)" old
}

test_a_saved_dump_reads_as_the_dump_does() {
	boot one 0
	kprof merge -o saved one
	assert_eq "$(kprofread -v -s -p saved)" "$(kprofread -v -s -p one)"
}

test_boots_with_different_shifts_share_their_rows() {
	boot one 0x200000
	boot two 0
	boot three 0x1400000
	kprof merge -o saved one two
	kprof merge -o saved saved three
	assert_rows '120 alpha,90 beta,45 driver:poll,15 *unknown*' -p saved
	assert_eq "$(kprofread -b -p saved | sed -n 2p)" $'\tffffffff81200024\t120'
}

test_a_profile_goes_through_a_pipe() {
	boot one 0
	kprof merge -o - one | assert_rows '40 alpha,30 beta,15 driver:poll,5 *unknown*' -p -
}

test_what_cannot_be_summed_is_refused() {
	boot one 0
	boot two 0
	EVENT_PERIOD=1000 boot cycles 0 1
	EVENT_PERIOD=1000 EVENT=1 boot instructions 0 1
	classic 16 16 2=1 >old
	kprof merge -o both one two
	refused 'old is a classic profile' one old
	refused 'would count twice' both two
	refused 'counts cycles, but what comes before it counts time' one cycles
	refused 'counts instructions, but what comes before it counts cycles' cycles instructions
}

test_pprof_weighs_each_run_by_its_own_period() {
	PERIOD_NS=1000000 boot one 0
	PERIOD_NS=4000000 boot two 0x200000
	kprof merge -o saved one two
	assert_eq "$(pprof -top -unit=ms saved | awk '$2 ~ /%$/ && $1 != "flat" { print $1, $6 }' | paste -sd,)" \
		'200ms alpha,150ms beta,75ms poll,50ms [user],25ms [unknown]'
	pprof -top -sample_index=samples -tagfocus=cpu=0 saved >out
	grep -q 'for 200, 100% of 200 total' out || fail "$(cat out)"
	pprof -top -sample_index=samples -tagfocus=context=user saved >out
	grep -q 'for 20, 10.00% of 200 total' out || fail "$(cat out)"
}

test_pprof_counts_the_events_of_a_pmu() {
	EVENT_PERIOD=1000 EVENT=1 boot one 0 1
	kprof merge -o saved one
	pprof -top -sample_index=instructions saved >out
	grep -q '100% of 100000 total' out || fail "$(cat out)"
}

test_a_profile_that_pprof_wrote_is_called_so() {
	boot one 0
	kprof merge -o saved one
	pprof -proto -output=foreign saved
	refused 'was not written by kprof' foreign
}
