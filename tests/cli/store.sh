# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# kprof export --format pprof, against what Pyroscope refuses or drops by default, as go tool pprof reads it.

# shellcheck source=tests/cli/stacks.bash
. "$TOP/tests/cli/stacks.bash"

# column_total N: of the samples in the file "raw".
column_total() {
	awk -v n="$1" '/^Samples:/ { on = 1 } /^Locations/ { on = 0 } on && /^ +[0-9 ]+:/ { sum += $n } END { printf "%.0f\n", sum }' raw
}

# assert_fits FILE: it leaves pprof's listing in "raw".
assert_fits() {
	TZ=UTC go tool pprof -symbolize=none -raw "$1" >raw 2>err
	assert_lacks err .
	assert_that "$(gunzip <"$1" | wc -c) <= 4 * 1024 * 1024" "bytes"
	assert_that "$(sed -n '/^Samples:/,/^Locations/p' raw | grep -cE '^ +[0-9 ]+:') <= 16000" "samples"
	assert_near "$(date -d "$(sed -n 's/^Time: \(.*\) UTC$/\1/p' raw)" +%s)" "$(date +%s) - 1500" 2100 "its date" >/dev/null
	sed -n '/^Samples:/{n;p}' raw >types
	assert_lacks types -
	sed '1,/^Locations/d; /^Mappings/,$d' raw >locations
	assert_has locations .
	assert_eq "$(grep -cvE '^ *[0-9]+: 0x0 M=1 [^ :?]' locations || :)" 0 "frames with no mapping or no name"
}

all_samples() {
	kprof report --json "$1" 2>/dev/null | jq '[.rows[].samples] | add'
}

test_stacks_and_time_are_those_of_the_profile() {
	server_dump dump
	kprof export dump -o out.pprof 2>notes
	assert_fits out.pprof
	assert_eq "$(<types)" 'samples/count cpu/nanoseconds'
	assert_eq "$(column_total 1) $(column_total 2)" "200 $((200 * 1003009))"
	go tool pprof -symbolize=none -sample_index=samples -traces out.pprof |
		awk '/^-+\+/ { if (stack) print stack, count; stack = ""; first = 1; next }
		     first { count = $1; stack = $2; first = 0; next } stack { stack = $1 ";" stack }' | sort >theirs
	kprof export dump --format folded -o - 2>/dev/null | sort | diff - theirs
}

test_every_fixture_fits_and_keeps_its_count() {
	local file

	for file in "$TOP"/tests/fixtures/*.{data,dump}; do
		kprof export "$file" -o out.pprof 2>/dev/null
		assert_fits out.pprof
		assert_eq "$(column_total 1)" "$(all_samples "$file")" "${file##*/}"
	done
}

test_a_large_profile_joins_its_narrowest_branches() {
	local shape

	for shape in 'samples=60000 depth=24' 'samples=15000 depth=250'; do
		# shellcheck disable=SC2086
		"$BUILD/host/scale-tool" saved $shape functions=40000 tasks=200 >large
		kprof export large -o out.pprof 2>notes
		assert_fits out.pprof
		assert_has notes 'joined as \[merged\]'
		assert_eq "$(column_total 1)" "$(all_samples large)" "$shape"
	done
}

test_an_old_profile_is_dated_now_unless_asked() {
	cp "$TOP/tests/fixtures/version-1.dump" dump
	kprof export dump -o out.pprof 2>notes
	assert_has notes 'began at [0-9T:-]+Z, which Pyroscope would refuse.*--keep-time'
	go tool pprof -comments out.pprof >comments
	assert_has comments "$(grep -Eo '[0-9T:-]+Z' notes)"
	kprof export dump --keep-time -o out.pprof 2>/dev/null
	TZ=UTC go tool pprof -raw out.pprof >raw
	assert_has raw "^Time: $(grep -Eo '[0-9T:-]+Z' notes | tr T ' ' | tr -d Z)"
	assert_fails 2 'only for --format pprof' kprof export dump --keep-time -o out.svg
}

test_an_event_has_no_hyphen_and_waits_are_in_nanoseconds() {
	{
		EVENT_PERIOD=1000 EVENT=3 header 7 1
		cpu 0 7
		symbol work "$TEXT" 32
		hit 7 "$TEXT" 0 1
	} >events
	finish events
	kprof export events -o out.pprof 2>/dev/null
	assert_fits out.pprof
	assert_has types '^samples/count [a-z]+_[a-z]+/count'
	assert_eq "$(column_total 2)" 7000

	server_dump dump
	kprof export dump --waits -o out.pprof 2>/dev/null
	assert_fits out.pprof
	assert_eq "$(<types)" waiting/nanoseconds
	assert_eq "$(column_total 1)" "$(kprof export dump --waits --format folded -o - 2>/dev/null | awk '{ sum += $NF } END { printf "%.0f", 1000 * sum }')"
}

test_names_stay_text() {
	local name

	hostile_dump dump
	kprof export dump -o out.pprof 2>/dev/null
	go tool pprof -symbolize=none -raw out.pprof >raw
	for name in "${SHOWN[@]}"; do
		grep -qFe "M=1 $name " raw || fail "no frame is called $name"
	done
}
