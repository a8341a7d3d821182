# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The web page, as a browser shows it.

# shellcheck source=tests/html/helpers.bash
. "$TOP/tests/html/helpers.bash"

proto() {
	protoc-c -I"$TOP/user/format" saved.proto "--$1=pb.Profile"
}

# add_timeline DUMP CELLS: only the recorder makes one, so it is written into a saved profile.
# The fields are encoded apart, since each must come after those that it refers to.
add_timeline() {
	local field

	kprof merge "$1" -o - | gunzip | proto decode | sed "/^run {/a bin_ns: 40000000 $2" >text
	for field in magic version string_table sample_type run mapping function location task sample irq; do
		sed -n "/^$field:/p; /^$field {/,/^}/p" text | proto encode
	done >body
	sed -n "/^end {/,/^}/ { s/offset:.*/offset: $(wc -c <body)/; p }" text | proto encode |
		cat body - | gzip
}

test_a_click_zooms_and_escape_resets() {
	server_page
	assert_eq "$(in_page 'const before = width("send"); frame("send").click();
		const zoomed = [width("send"), width("copy"), width("checksum")]; press("Escape");
		[before, zoomed, width("send")].join(" ")')" '65 100,62,0 65'
}

test_idle_time_is_hidden_until_asked_for() {
	server_page
	assert_eq "$(in_page 'const state = () => [width("halt"), width("server"), column("#functions", 3)[0]];
		const before = state(); find("#idle").click(); [before, state()].join(" ")')" \
		'0,94,copy 50,47,halt'
}

test_frames_are_coloured_by_kind() {
	server_page
	assert_eq "$(in_page '["send", "handle_softirqs", "poll", "[truncated]"]
		.map(name => frame(name).className).join()')" 'kernel,interrupt,module,truncated'
}

test_search_counts_a_sample_once() {
	server_page
	assert_eq "$(in_page '["copy", "^(send|checksum)$", "[truncated]", "nic", "("]
		.map(text => matched(text) + " " + all("#flame .match").length).join()')" \
		'49 49 3,85 30 2,9 0 1,21 21 2,No match 0'
}

test_search_takes_pasted_names_and_says_what_its_share_means() {
	server_page
	assert_eq "$(in_page 'type("send")')" '65.00% in or under a match, 10.00% in the match itself'
	assert_eq "$(in_page '["nic:poll", "[hardirq]", "[softirq]"].map(matched).join()')" '21 21,6 0,15 0'
}

test_search_fades_neither_a_match_nor_its_callers() {
	server_page
	assert_eq "$(in_page 'type("checksum");
		["server", "entry", "checksum", "send"].map(name => getComputedStyle(frame(name)).opacity === "1").join()')" \
		true,true,true,false
}

test_tables_sort_by_value_and_by_name() {
	server_page
	assert_eq "$(in_page '[0, 0, 3].map(i => {
		all("#functions th button")[i].click(); return column("#functions", 3); }).join(" ")')" \
		'copy,poll,checksum,send send,checksum,poll,copy checksum,copy,poll,send'
}

test_the_switch_shows_waits_without_sleeping_kernel_threads() {
	server_page
	assert_eq "$(in_page 'const before = width("[sleep]"); choose("waits");
		[before, width("[sleep]"), hover(frame("send")).split("\n")[1], column("#functions", 0)].join()')" \
		'0,100,1.500 s, 100.00%,1500000'
}

test_the_timeline_irqs_ledger_and_audit_are_there() {
	server_dump dump
	add_timeline dump 'cell { bin: 0 count: [0, 30, 10] } cell { bin: 1 count: [0, 0, 0, 0, 40] }' >saved
	kprof export saved -o page.html
	in_page '[hover(find("canvas")), pixel(0), pixel(1), find("body").innerText].join("\n")' >out
	assert_has out '^softirq +25.00%'
	assert_eq "$(grep '^rgb' out | paste -sd' ')" 'rgb(248,184,120) rgb(228,235,242)'
	assert_has out 'eth0.*nic:poll'
	assert_has out '1.500.*blocked'
	assert_eq "$(in_page 'all("#summary .warning, #audit .warning").filter(p => /missed/.test(p.innerText)).length')" 2
}

test_a_plain_profile_says_how_to_get_more() {
	small_map '30 t local' >map
	classic 16 16 2=5 >profile
	kprof export profile -m map -o page.html
	in_page 'width("alpha") + "\n" + find("body").innerText' >out
	assert_has out '^100$'
	assert_has out 'no timeline; use kprof record'
	assert_has out 'kprof record -g'
	assert_has out 'kprof record --wall'
}

test_hostile_names_stay_text() {
	hostile_dump '<i>dump'
	kprof export '<i>dump' -o page.html
	assert_eq "$(in_page 'all("b, i, img").length + " " + all("script").length')" '0 2'
	printf '%s\n' "${SHOWN[@]}" | LC_ALL=C sort >expected
	in_page 'column("#functions", 3).join("\n")' | LC_ALL=C sort | diff expected -
	in_page 'all("#flame .group").slice(1).map(box => hover(box).split("\n")[0]).join("\n")' |
		LC_ALL=C sort | diff expected -
}

test_the_policy_stops_a_planted_script() {
	server_page
	sed -i 's|^<body>|&<script>document.title = 1</script>|' page.html
	assert_fails 1 'Content Security Policy' in_page
}

test_a_diff_shows_frames_of_either_side_whatever_the_idle_time() {
	server_dump a old_sum 100
	RUN_ID=other server_dump b new_sum 900
	kprof diff a b --html page.html
	assert_eq "$(in_page '["old_sum", "new_sum", "send", "halt"].map(width) + " " +
		all("#flame .alone").length + " " + type("_sum") + " " + type("new")')" \
		'10,10,65,0 2 20.00% → 20.00% in or under a match 0.00% → 20.00% in or under a match'
	in_page 'hover(frame("old_sum")) + "\n" + find("#functions").innerText' >out
	assert_has out '^-20.00 points'
	assert_has out new_sum
}

test_the_diff_page_has_the_notes_of_the_command() {
	local note

	server_dump a old_sum 100
	HOST_NAME=other RUN_ID=other server_dump b new_sum 900
	kprof diff a b 2>notes >/dev/null
	kprof diff a b --html page.html
	in_page 'find("#summary").innerText' >out
	assert_that "$(grep -vc 'for causes and remedies' notes) >= 3" notes
	while read -r note; do
		grep -qiF -- "${note##*: }" out || fail "the page lacks: $note"
	done < <(grep -v 'for causes and remedies' notes)
}

test_a_ledger_is_shown_whole_or_not_at_all() {
	recorded_page
	kprof wall --json recorded 2>/dev/null | jq '[.rows[].process] | unique | length' >expected
	in_page 'const shown = column("#wall", 0).length; find("#wall button").click();
		const lives = all("#wall tbody tr").map(row => /lifetime/.test(row.innerText));
		[lives.filter(Boolean).length, lives[shown], lives.slice(0, shown).filter(Boolean).length].join()' >out
	assert_eq "$(<out)" "$(<expected),true,3"
}
