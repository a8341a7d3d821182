# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# kprof diff, on dumps.

# shellcheck source=tests/cli/helpers.bash
. "$TOP/tests/cli/helpers.bash"

# dump FILE ALPHA BETA [IDLE_CPUS [SHIFT [SOURCE]]]: that many samples on CPU 0.
dump() {
	local text=$((TEXT + ${5:-0})) i

	{
		RUN_ID=$1 header 7 "${6:-0}"
		cpu 0 $(($2 + $3))
		for ((i = 1; i <= ${4:-0}; i++)); do
			cpu $i 2492
		done
		anchor beta $((text + 0x40))
		anchor gamma $((text + ${GAMMA:-0x80}))
		symbol alpha $((text + 0x20)) 32
		symbol beta $((text + 0x40)) 64
		hit "$2" $((text + 0x24)) 0 1
		hit "$3" $((text + 0x48)) 0 2
		for ((i = 1; i <= ${4:-0}; i++)); do
			sample 2492 $i idle 1
		done
	} >"$1"
	finish "$1"
}

# rows FILTER ARGUMENT...: what jq makes of each row, on one line. Leaves out and err.
rows() {
	kprof diff --json "${@:2}" >out 2>err || fail "kprof diff ${*:2} failed: $(cat err)"
	jq -r ".rows[] | [$1 | if type == \"number\" then . * 100 | round / 100 + 0 else . end] |
		map(tostring) | join(\" \")" out | sort | paste -sd,
}

test_one_busy_thread_is_the_same_on_up_and_smp() {
	dump up 1869 623
	dump smp 1869 623 3 0x1400000
	assert_eq "$(rows '.symbol, .a_cpus, .b_cpus, .a_percent, .b_percent, .significant' up smp)" \
		'alpha 0.75 0.75 75 75 false,beta 0.25 0.25 25 25 false'
	assert_has err 'differs in CPUs: A has 0; B has 0-3'
	assert_eq "$(jq -c .meta.differences out)" '[{"what":"CPUs","a":["0"],"b":["0-3"]}]'
}

test_cpu_seconds_allow_for_the_rate() {
	dump slow 1869 623
	PERIOD_NS=100301 dump fast 18690 6230
	assert_eq "$(rows '.a_cpus, .b_cpus, .delta' slow fast)" '0.25 0.25 0,0.75 0.75 0'
}

test_a_change_has_its_size_and_interval() {
	dump a 5000 45000
	dump b 6000 44000
	assert_eq "$(rows '.image, .symbol, .delta, .ci95, .significant' a b)" \
		'vmlinux alpha 2 0.39 true,vmlinux beta -2 0.39 true'
	assert_eq "$(rows .significant a b --min-change 3)" false,false
	assert_eq "$(rows '.symbol, .a_percent' a b --where symbol=alpha)" 'alpha 10'
	assert_eq "$(rows '.context, .a_percent' a b --by context)" 'kernel 100'
	kprof diff a b --csv -n 1 --by symbol >out
	assert_has out '^a_cpus,b_cpus,a_percent,b_percent,delta,ci95,significant,symbol'
	assert_eq "$(wc -l <out)" 2
}

test_only_a_significant_change_fails_a_job() {
	local status=0

	dump a 5000 45000
	dump b 6000 44000
	kprof diff a b --fail-above 1 -n 1 >out 2>err || status=$?
	assert_eq "$status" 1
	assert_has err 'symbol=alpha: \+2.00 points'
	assert_has err 'symbol=beta: -2.00 points'
	assert_has out vmlinux
	kprof diff a b --fail-above 3
	dump few 1 9
	dump other 4 6
	kprof diff few other --fail-above 1
}

test_several_files_use_the_spread_between_runs() {
	local count

	for count in 3000 5000 7000 4000 6000 8000 4990 5010 5990 6010; do
		dump $count $count $((50000 - count))
	done
	assert_eq "$(rows '.delta, .significant' 3000 5000 7000 --vs 4000 6000 8000)" \
		'-2 false,2 false'
	assert_eq "$(rows '.delta, .ci95, .significant' 4990 5000 -n 1 5010 --vs 5990 --where \
		symbol=alpha 6000 6010)" '2 0.22 true'
	assert_eq "$(jq -c '[.meta.b[].file]' out)" '["5990","6000","6010"]'
}

test_a_page_is_private_and_is_written_for_a_failed_job_too() {
	local status=0

	dump one 5000 45000
	dump two 5010 44990
	dump new 9000 41000
	kprof diff one two --vs new --html page --fail-above 1 >out || status=$?
	assert_eq "$status $(stat -c %a page)" '1 600'
	assert_has page 'one, two'
	assert_has page alpha
	assert_has out alpha
	kprof diff one two --vs new --html - | cmp - page
	assert_fails 1 missing/page kprof diff one new --html missing/page
}

test_two_cpus_of_one_run() {
	{
		header
		cpu 0 1000
		cpu 1 1000
		symbol alpha $((TEXT + 0x20)) 32
		symbol beta $((TEXT + 0x40)) 64
		hit 1000 $((TEXT + 0x24)) 0 1 0
		hit 1000 $((TEXT + 0x48)) 0 2 1
	} >run
	finish run
	assert_eq "$(rows '.symbol, .delta' run --cpus-a 0 --cpus-b 1)" 'alpha -100,beta 100'
}

test_rows_match_by_name_wherever_the_code_is() {
	local offset module=0xffffffffc0000000

	for offset in 0 256; do
		{
			header
			cpu 0 4000
			image driver $module 4096
			symbol init $((TEXT + offset)) 32
			symbol init $((TEXT + offset + 64)) 32
			hit $((1000 + offset)) $((TEXT + offset)) 0 1
			hit $((1000 - offset)) $((TEXT + offset + 64)) 0 2
			hit 2000 $((module + offset)) 1 0
		} >$offset
		finish $offset
	done
	assert_eq "$(rows '.image, .symbol, .a_percent, .delta' 0 256)" \
		'driver unknown 50 0,vmlinux init 50 0'
}

test_a_map_is_for_the_side_that_it_fits() {
	dump a 100 100
	GAMMA=0x90 dump b 100 100
	small_map 'c0 t delta' >map
	assert_eq "$(rows '.symbol, .delta' a b -m map)" 'alpha 0,beta 0'
	assert_has err 'map is not used for b'
	assert_lacks err 'not used for a'
	assert_fails 1 'map names none' kprof diff b b -m map
}

test_other_sources_are_doubted_and_other_units_refused() {
	dump timer 100 100
	HOST_NAME=far dump nmi 100 100 0 0 2
	PERIOD_NS=0 EVENT_PERIOD=1000 dump cycles 100 100 0 0 1
	kprof diff timer nmi 2>err
	assert_has err 'warning: the sources differ'
	assert_has err 'host: A has box; B has far'
	assert_fails 1 'cycles counts cycles.*time' kprof diff timer cycles
	assert_eq "$(rows '.a_cpus, .a_percent' cycles cycles)" '0 50,0 50'
	assert_lacks err differ
}

test_what_cannot_be_compared_is_refused() {
	dump a 100 100 1
	assert_fails 1 'no non-idle samples' kprof diff a --cpus-a 0 --cpus-b 1
	assert_fails 1 'none of those CPUs' kprof diff a --cpus-a 0 --cpus-b 7
	assert_fails 1 'cannot open missing' kprof diff missing a
	assert_fails 2 'second file' kprof diff a --cpus-a 0
	assert_fails 2 'put --vs' kprof diff a a a
	assert_fails 2 'two lists' kprof diff a a --vs
	assert_fails 2 'two lists' kprof diff --vs a a
	assert_fails 2 'only once' kprof diff - -
	assert_fails 2 'not a CPU list' kprof diff a a --cpus-b 3-1
	assert_fails 2 'from 0 to 100' kprof diff a a --min-change -1
}
