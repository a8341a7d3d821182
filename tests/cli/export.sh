# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# kprof export. tests/html has the tests that need a browser.

# shellcheck source=tests/cli/stacks.bash
. "$TOP/tests/cli/stacks.bash"

flamegraph() {
	perl "${FLAMEGRAPH:-/usr/share/perl5/Devel/NYTProf/flamegraph.pl}" "$@"
}

# page_data FILE JQ_FILTER
page_data() {
	sed -n 's|^<script id="data"[^>]*>\(.*\)</script>$|\1|p' "$1" | jq -r "$2"
}

# assert_total TOTAL UNIT ARGUMENT...: in all three formats, and through flamegraph.pl.
assert_total() {
	local format

	for format in html svg folded; do
		kprof export "${@:3}" -o "out.$format"
	done
	assert_eq "$(page_data out.html '.[.first].nodes[0][2]')" "$1" "the page's root"
	assert_eq "$(page_data out.html '[.[.first].tables[0].rows[][0][1]] | add')" "$1" "the page's table"
	xmllint --noout out.svg
	assert_has out.svg "<title>all \($1 $2, 100.00%\)"
	flamegraph out.folded 2>err | tr -d , >theirs.svg
	assert_has theirs.svg "<title>all \($1 samples 100%\)"
	assert_lacks err .
}

test_folded_stacks_run_from_the_process_outwards() {
	server_dump dump
	kprof export dump --format folded -o - | LC_ALL=C sort >out
	diff - out <<-'EOF'
		[idle];halt 100
		server;[truncated];copy;copy 9
		server;entry;checksum 20
		server;entry;send 10
		server;entry;send;copy 40
		server;entry;send;handle_softirqs;nic:poll 15
		swapper/0;[hardirq];nic:poll 6
	EOF
}

test_totals_survive_in_every_format() {
	server_dump dump
	assert_total 200 samples dump
	assert_total 49 samples dump --where symbol=copy
	assert_total 2000000 microseconds dump --waits
	assert_eq "$(paste -sd, out.folded)" \
		'server;[sleep];entry;send 1500000,[idle];kworker;[sleep];entry 500000'
}

test_without_stacks_functions_stand_on_their_images() {
	{ header && cpu 0 7 && cpu 1 3 && code alpha && sample 7 0 kernel 1 && sample 3 1 user; } >dump
	finish dump
	assert_total 10 samples dump
	assert_eq "$(paste -sd, out.folded)" 'vmlinux;alpha 7,[user] 3'
	assert_total 3 samples dump -C 1
	small_map '30 t local' >map
	classic 16 16 2=5 >profile
	assert_total 5 samples profile -m map
}

test_an_empty_selection_is_a_valid_file() {
	server_dump dump
	kprof export dump --where process=none -o out.svg 2>err
	assert_has err 'matches nothing'
	xmllint --noout out.svg
	kprof export dump --where process=none -o out.html
	assert_eq "$(page_data out.html '.samples.nodes | length')" 1
}

test_hostile_names_stay_text() {
	local name

	hostile_dump dump
	assert_total ${#HOSTILE[@]} samples dump
	assert_eq "$(awk -F';' 'NF == 2' out.folded | wc -l)" ${#HOSTILE[@]} "stacks of two frames"
	assert_has out.folded '^a\\x3bb\\x2012;a\\x3bb\\x2012 1$'
	assert_lacks out.folded '^[=@]'
	assert_eq "$(grep -oi '<script\|</script' out.html | wc -l)" 4 "script tags"
	page_data out.html '.samples.frames[][0]' >names
	for name in "${SHOWN[@]}"; do
		assert_eq "$(grep -cFx -- "$name" names)" 2 "frames named $name"
	done
	xmllint --xpath '//*[local-name() = "title"]/text()' out.svg >titles
	assert_has titles '^&lt;/script&gt;&lt;b&gt; in vmlinux'
	cat out.html out.svg out.folded | iconv -f UTF-8 -t UTF-8 >all
	assert_lacks all $'\e'
}

test_the_file_is_private_and_a_failure_leaves_it_alone() {
	server_dump dump
	echo earlier >out.html
	chmod 644 out.html
	assert_fails 1 'cannot open missing' kprof export missing -o out.html
	(ulimit -f 4 && assert_fails 1 'raise the limit' kprof export dump -o out.html)
	assert_eq "$(cat out.html)" earlier
	(umask 0 && kprof export dump -o out.html)
	assert_eq "$(stat -c %a out.html)" 600
	assert_eq "$(find . -name '.kprof-*')" ''
	assert_fails 1 'No space left' kprof export dump --format svg -o /dev/full
}

test_bad_usage_names_the_remedy() {
	server_dump dump
	assert_fails 2 'give -o FILE' kprof export dump
	assert_fails 2 'give --format html\|svg\|folded' kprof export dump -o -
	assert_fails 2 "no format 'png'" kprof export dump --format png -o out.svg
	assert_fails 2 'leave out -C' kprof export dump --waits -C 0 -o out.svg
	assert_fails 2 'the profile itself' kprof export dump --format svg -o ./dump
	{ header && cpu 0 0; } >plain
	finish plain
	assert_fails 1 'kprof record --wall' kprof export plain --waits -o out.svg
}
