# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# kprof latency, on dumps with known figures.

# shellcheck source=tests/cli/helpers.bash
. "$TOP/tests/cli/helpers.bash"

MS=1000000
IRQS_OFF=0 HARDIRQ=1 SOFTIRQ=2 PAUSE=4

# stretches TYPE LOCATION IRQ COUNT MAX_MS: each as long, and the worst at 1.5 s.
stretches() {
	record 22 72 0
	int 4 "${CPU:-0}" "$1" "$2" "$3" 0 0
	int 8 "$4" $(($4 * $5 * MS)) $(($5 * MS)) $((1500 * MS)) 0
}

# latency_dump COMMAND...: "often" has interrupts off for a fifth of 2.5 s, and "once" for 30 ms.
latency_dump() {
	{
		PERIOD_NS=$MS header $((7 | 1 << 22 | 1 << 23))
		cpu 0 530
		symbol often $((TEXT + 0x20)) 32
		symbol "${ONCE:-once}" $((TEXT + 0x40)) 32
		KIND=2 hit 500 $((TEXT + 0x24)) 0 1 0
		KIND=2 hit 30 $((TEXT + 0x44)) 0 2 0
		stretches $IRQS_OFF 1 0 100 1
		stretches $IRQS_OFF 2 0 1 29
		"$@"
	} >dump
	finish dump
	LOCATIONS=0
}

rows() {
	kprof latency --json dump 2>notes | jq -c '[.rows[] | [.type, .site, .count, .max_ns / 1e6, .total_ns / 1e6]]'
}

test_rows_have_the_worst_first_and_totals_from_samples() {
	latency_dump eval "stretches $SOFTIRQ 0 4 2 3; stretches $HARDIRQ 1 10 1 2"
	assert_eq "$(rows)" \
		'[["irqs-off","once",1,29,30],["softirq","softirq3",2,3,6],["hardirq","often",1,2,2],["irqs-off","often",100,1,500]]'
	assert_has notes 'lower bound.* may be 2 ms longer'
	assert_eq "$(kprof latency --json dump 2>/dev/null | jq -c '[.rows[:2][] | [.at, .bound, .cpu]]')" \
		'[[1.5,true,"0"],[1.5,false,"0"]]'
}

test_what_pauses_explain_by_chance_is_left_out_and_the_rest_stays() {
	latency_dump eval "cpu 1 2500; stretches $PAUSE 0 0 12 40; stretches $IRQS_OFF 1 0 2 40"
	assert_eq "$(rows | jq -c 'map(.[1:4])')" '[["once",1,29],["often",100,1]]'
	assert_has notes 'up to 40.0 ms; such pauses are not listed, nor are 2 '

	latency_dump stretches $IRQS_OFF 1 0 2 40
	assert_eq "$(rows | jq -c 'map(.[1:4])')" '[["often",102,40],["once",1,29]]'
}

test_a_lone_section_among_pauses_needs_a_cpu_that_ticked_on() {
	local other

	for other in : "cpu 1 2500; CPU=1 stretches $IRQS_OFF 1 0 1 29"; do
		latency_dump eval "stretches $PAUSE 0 0 12 40; $other"
		assert_eq "$(rows | jq -c 'map(select(.[1] == "once"))')" '[]'
		assert_has notes 'a stretch of 29 ms in once at 1.500 s is not listed'
	done

	latency_dump stretches $PAUSE 0 0 1 40
	assert_eq "$(rows | jq -c '.[0][1:4]')" '["once",1,29]' "after one pause"
}

test_a_long_stretch_that_no_cpu_witnessed_is_named_in_a_warning() {
	ONCE=$'bad\e[2J' latency_dump stretches $PAUSE 2 0 1 300
	assert_eq "$(rows | jq length)" 2
	assert_has notes 'a stretch of 300 ms in bad.* at 1.500 s is not listed'
	kprof latency dump >text 2>&1
	assert_lacks text $'\e'
}

test_a_profile_from_an_older_module_says_so() {
	{ header && cpu 0 0; } >dump
	finish dump
	assert_fails 1 "has no latencies.*'kprof irq'" kprof latency dump
}

test_damaged_latencies_are_refused() {
	latency_dump stretches $IRQS_OFF 3 0 1 1
	assert_fails 1 'a latency .* not listed' kprof latency dump
	latency_dump stretches 9 1 0 1 1
	assert_fails 1 'unknown type of latency 9' kprof latency dump
}
