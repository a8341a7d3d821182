# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# kprof report, on dumps.

# shellcheck source=tests/cli/helpers.bash
. "$TOP/tests/cli/helpers.bash"

MODULE=0xffffffffc0000000

# 100 samples: two static functions of one name, a lock, a stripped module and user mode.
mixed_dump() {
	{
		header 7
		cpu 0 70
		cpu 2 30
		image nic $MODULE 4096 1
		symbol tcp_show $((TEXT + 0x20)) 32
		symbol tcp_show $((TEXT + 0x40)) 32
		symbol _raw_spin_lock $((TEXT + 0x60)) 32
		hit 10 $((TEXT + 0x20)) 0 1
		hit 30 $((TEXT + 0x24)) 0 1 2
		hit 25 $((TEXT + 0x40)) 0 2
		hit 20 $((TEXT + 0x60)) 0 3
		hit 5 $((MODULE + 0x10)) 1 0
		sample 10 0 user
	} >dump
	finish dump
}

# rows FIELDS ARGUMENT...: those fields of each row, on one line.
rows() {
	kprof report --json "${@:2}" dump 2>err | jq -r "[.rows[] | [$1] | join(\" \")] | join(\", \")"
}

test_the_default_is_by_image_and_symbol() {
	mixed_dump
	assert_eq "$(rows '.samples, .cumulative, .image, .symbol')" \
		'40 40 vmlinux tcp_show, 25 65 vmlinux tcp_show, 20 85 vmlinux _raw_spin_lock, 10 95 [user] unknown, 5 100 nic unknown+0x10'
	kprof report dump >out 2>err
	assert_has out '25 +25.00% +65.00% +vmlinux +tcp_show +vmlinux 0xffffffff81000040'
}

test_an_unnamed_row_says_why() {
	mixed_dump
	rows .note --where image=nic >out
	assert_has out '^nic: .*--symbols'
	assert_has err 'note: nic: .*--symbols'
	assert_lacks err 'user mode was counted'
}

test_a_filter_leaves_shares_alone() {
	mixed_dump
	assert_eq "$(rows '.percent, .cpu0, .cpu2' --per-cpu --where 'symbol=tcp_*' -n 1)" '40 10 30'
	assert_has err 'matches 65 of 100 samples'
	assert_has err 'first 1 of 2'
}

test_a_filter_that_matches_nothing_suggests_values() {
	mixed_dump
	assert_eq "$(rows .samples --where image=kernel)" ''
	assert_has err "no image matches 'kernel'; the commonest are 'vmlinux', '.user.', 'nic'"
}

test_what_a_dump_cannot_answer_is_pointed_out() {
	mixed_dump
	assert_eq "$(rows .samples --by process)" 100
	assert_has err 'has no process .*use kprof record'
	assert_eq "$(rows '.relation, .self_percent' --tree --where 'symbol=*lock')" 'function 20'
	assert_has err 'no stacks.*kprof record -g'
}

test_csv_has_a_column_for_each_key() {
	mixed_dump
	assert_eq "$(kprof report --csv --by cpu,context -n 1 dump 2>err | paste -sd' ')" \
		'samples,percent,cumulative,cpu,context,which,note 60,60,60,0,kernel,,'
}

test_printed_rules_are_the_defaults() {
	local expected='65 tcp, 20 locking, 10 user, 5 nic'

	mixed_dump
	assert_eq "$(rows '.percent, .subsystem' --by subsystem)" "$expected"
	kprof report --print-rules | sed 's/^tcp/stream/' >rules
	assert_eq "$(rows '.percent, .subsystem' --by subsystem --rules rules)" "${expected/tcp/stream}"
}

test_rules_read_the_same_however_they_were_saved() {
	local file

	mixed_dump
	printf '# mine\n\nshow\ttcp_show  # both\n  net nic:* raw_spin_*' >plain
	sed 's/$/\r/' plain >crlf
	tr '\n' '\r' <plain >cr
	{ printf '\xef\xbb\xbf' && cat crlf; } >bom
	iconv -t UTF-16 crlf >utf16
	for file in plain crlf cr bom utf16; do
		assert_eq "$(rows '.samples, .subsystem' --by subsystem --rules $file)" \
			'65 show, 25 net, 10 user' $file
	done
}

test_a_bad_rule_gives_its_line() {
	mixed_dump
	printf 'a b\r\n\r\nlonely\r\n' >rules
	assert_fails 1 "rules, line 3: 'lonely' has no pattern" kprof report --rules rules dump
	printf '# a comment\na = b\n' >rules
	assert_fails 1 "line 2: '=' is not a pattern" kprof report --rules rules dump
	kprof report --rules /dev/null dump >out 2>err
	assert_has err 'has no rules'
	assert_fails 1 'not a text file' kprof report --rules dump dump
}

test_bad_usage_of_report_exits_with_2() {
	assert_fails 2 "no key 'dso'; the keys are: host cpu" kprof report --by dso
	assert_fails 2 "no key ''" kprof report --by image,
	assert_fails 2 'image twice' kprof report --by image --by cpu,image
	assert_fails 2 'KEY=GLOB' kprof report --where image
	assert_fails 2 'takes no --by' kprof report --tree --by cpu
	assert_fails 2 'from 1 to' kprof report -n 0
}
