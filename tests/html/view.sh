# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The page of a recording: its agreement with the commands, and the ways to move about in it.

# shellcheck source=tests/html/helpers.bash
. "$TOP/tests/html/helpers.bash"

VIEW='[find("#measure").value, find("#search").value, find("#from").value, find("#flame .caller") ? "zoomed" : "whole",
	find("#graph-note").innerText.includes("off the CPU")].join()'

# assert_equals_its_command SECTION STEP...: after those steps, its table has the rows of the command that it names.
assert_equals_its_command() {
	local words

	in_page "${@:2}" "showAll('$1'); find('$1 code').innerText" "JSON.stringify(rows('$1'))" | tail -n 2 >out
	read -ra words <out
	"${words[@]}" --json recorded 2>/dev/null |
		jq -r '.rows[] | [(.percent * 100 | round), .symbol // .owner // .lock] | @tsv' | sort >expected
	tail -n 1 out | jq -r '.[] | [(.percent | rtrimstr("%") | tonumber * 100 | round), .symbol // .owner // .lock] | @tsv' | sort >shown
	assert_that "$(wc -l <expected) > 0" "rows of ${words[*]}"
	diff expected shown
}

test_the_top_has_findings_the_kernel_and_the_command_line() {
	recorded_page
	in_page 'find("#summary").innerText + "\n" + find("#findings").innerText' 'all("h2").map(h => h.innerText).join()' >out
	assert_has out 'Linux 6\.12'
	assert_has out 'kprof record --all .* sh load'
	assert_has out '^Findings,.*Owners,.*Deferred work,Locks,Latency'
	kprof explain --json recorded | jq -r '.meta.findings[].text' >findings
	assert_has findings planted
	assert_eq "$(grep -cFf findings out)" "$(wc -l <findings)" "findings in the page"
}

test_its_tables_equal_the_commands_that_they_name() {
	recorded_page
	assert_equals_its_command '#functions'
	assert_equals_its_command '#functions' 'find("#idle").click()'
	assert_equals_its_command '#functions' 'choose("waits")'
	assert_equals_its_command '#functions' 'choose("locks")'
	assert_equals_its_command '#owners'
	assert_equals_its_command '#locks'
}

test_a_drag_selects_what_time_does() {
	local drag=('find(".strips").scrollIntoView()' '@drag .strips 0.25 0.6') seconds section

	recorded_page
	seconds=$(kprof status --json recorded | jq '.meta.runs[0].seconds')
	in_page "${drag[@]}" 'find("#from").value' 'find("#to").value' | tail -n 2 >edges
	kprof report --time "$(jq -nr "[0.25, 0.6] | map(. * $seconds) | join(\"-\")")" --json recorded 2>/dev/null | jq .meta.time >expected
	assert_near "$(head -n 1 edges)" "$(jq .from expected)" 0.001 "its start"
	assert_near "$(tail -n 1 edges)" "$(jq .to expected)" 0.001 "its end"
	for section in '#functions' '#owners' '#locks'; do
		assert_equals_its_command "$section" "${drag[@]}"
		assert_has out -- '--time'
	done
	assert_equals_its_command '#functions' "${drag[@]}" 'choose("waits")'
}

test_every_link_finds_a_frame() {
	local show

	recorded_page
	for show in samples waits locks; do
		assert_eq "$(in_page "choose('$show'); showAll('#functions');
			const found = all('#functions td button').map(link => (link.click(), find('#matched').innerText));
			[found.length > 0, found.filter(text => !/under a match/.test(text)).length].join()")" true,0 "$show"
	done
}

test_the_view_survives_a_reload_and_a_visit_elsewhere() {
	recorded_page
	in_page 'choose("waits"); all("#flame div")[1].click(); type("sleep");
		find("#from").value = 0.5; find("#from").dispatchEvent(new Event("change"))' \
		"$VIEW" @reload "$VIEW" @away "$VIEW" | tail -n 3 >out
	assert_has out '^waits,sleep,0\.[45][0-9]*,zoomed,true$'
	assert_eq "$(sort -u out | wc -l)" 1 "views"
}

test_back_undoes_one_choice_at_a_time() {
	local back='new Promise(done => { addEventListener("popstate", done); history.back(); }).then(() => "")'

	recorded_page
	assert_eq "$(in_page 'choose("waits"); type("s"); type("sl"); ""' "$back" "$VIEW" "$back" "$VIEW" | grep . | paste -sd' ')" \
		'waits,,0.000,whole,true samples,,0.000,whole,false'
}

test_it_works_by_keyboard() {
	server_page
	in_page '@key / c o p y' 'find("#matched").innerText' '@key Escape Tab' 'document.activeElement.id' \
		'@key ArrowDown ArrowDown ArrowDown Enter' 'width("send")' 'find("#cursor").innerText' '@key Escape' 'width("send")' >out
	assert_eq "$(cut -d' ' -f1 out | paste -sd' ')" '49.00% flame 100 send 65'
}

test_text_is_legible_in_both_themes() {
	local BROWSE

	recorded_page
	for BROWSE in '' --dark; do
		in_page 'Math.min(...all("p, td, th, h2, code, button:enabled, #flame div").filter(e => e.innerText).map(contrast))' \
			'luminance(background(document.body))' >out
		assert_that "$(head -n 1 out) >= 4.5" "the least contrast"
		assert_that "($(tail -n 1 out) < 0.1) == ${#BROWSE} / 6" "a dark background only with --dark"
	done
}

test_a_narrow_window_does_not_scroll_sideways() {
	recorded_page
	assert_eq "$(BROWSE='--size 360 700' in_page '[document.documentElement.scrollWidth <= 360, find("#flame").offsetWidth > 300].join()')" true,true
}
