# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# kprof wall and the waits of a profile, on a recording with known figures.

# shellcheck source=tests/cli/helpers.bash
. "$TOP/tests/cli/helpers.bash"

MS=1000000

# task PID TID NAME [FLAGS]
task() {
	record 10 64 0
	int 4 "$1" "$2"
	int 8 0
	int 4 0 "${4:-0}"
	padded 16 "$3"
	padded 16 "$3"
}

# counts COUNT CONTEXT KIND TASK DEPTH: what samples and waits share.
counts() {
	int 8 "$1"
	int 4 0
	int 1 "$2" "$3" "$5" 0
	int 4 0 "$4"
	padded 32 ''
}

# waited TASK KIND RUNNING STALLED RUNNABLE BLOCKED, in milliseconds, at location 1.
waited() {
	record 11 96 8
	counts 1 1 "$2" "$1" 1
	int 8 $(($3 * MS)) $(($4 * MS)) $(($5 * MS)) $(($6 * MS)) 1
}

# Two threads of one program, of which one is sampled for 300 ms, and a kernel thread.
recording() {
	{
		PERIOD_NS=$MS header $((7 | 32 | 64 | 256))
		cpu 0 400
		symbol do_wait $((TEXT + 0x20)) 32
		hit 100 $((TEXT + 0x24)) 0 1 0 idle
		task 7 7 app
		task 7 8 app
		task 2 2 kthreadd 1
		record 8 64 0 && counts 300 0 0 1 0
		waited 1 3 350 20 150 500
		waited 2 1 0 0 0 1000
		waited 3 1 0 0 0 1000
	} >dump
	finish dump
	kprof merge -o kprof.data dump
}

ledger() {
	kprof wall --json "$@" | jq -c '[.rows[] | [.state, .what, .wait, .function, (.seconds * 1000 | round)] |
		map(select(. != "") | tostring) | join(" ")]'
}

test_the_remainder_is_shown_and_not_spread() {
	recording
	assert_eq "$(ledger)" '["user [user] 300","interrupted [stalled] 20","runnable 150","blocked sleep do_wait 1000","blocked io do_wait 500","unexplained 30"]'
	kprof wall >out 2>err
	assert_has out '^app +2.000 +100.00% +lifetime +2 threads'
	assert_has err 'idle for 0.10 of 2.50 CPU-seconds'
}

test_threads_can_be_told_apart() {
	recording
	assert_eq "$(ledger --by thread --where thread=app/8)" '["blocked sleep do_wait 1000","unexplained 0"]'
	assert_eq "$(kprof wall --json --by pid --kernel-threads | jq -c '[.rows[] | .process + .pid] | unique')" \
		'["app7","kthreadd2"]'
	assert_fails 2 'cannot be split by symbol' kprof wall --by symbol
}

test_waits_are_a_sample_type_of_their_own() {
	recording
	assert_eq "$(kprof report --waits --by process --json | jq -c '[.rows[] | [.process, .microseconds]]')" \
		'[["app",1650000],["kthreadd",1000000]]'
	kprof report --tree >tree
	assert_has tree 'Time off the CPU'
	go tool pprof -symbolize=none -top -unit ms -sample_index=waiting kprof.data >waiting
	go tool pprof -symbolize=none -top -unit ms kprof.data >default
	assert_has waiting '100% of 2650ms total'
	assert_has default '100% of 400ms total'
}

test_a_profile_without_waits_says_how_to_get_them() {
	{ header && cpu 0 0; } >dump
	finish dump
	assert_fails 1 'kprof record --wall' kprof wall dump
	assert_fails 1 'kprof record --wall' kprof report --waits dump
}
