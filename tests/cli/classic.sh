# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Classic profiles, beside the installed readprofile where that is right.
# shellcheck source=tests/cli/helpers.bash
. "$TOP/tests/cli/helpers.bash"

PATH=$PATH:/usr/sbin:/sbin

# same_as_readprofile 'FLAGS'...: on the files map and profile.
same_as_readprofile() {
	local flags words

	command -v readprofile >/dev/null || skip "readprofile is not installed"
	for flags; do
		read -ra words <<<"$flags"
		readprofile -m map -p profile "${words[@]}" >theirs
		kprofread -m map -p profile "${words[@]}" >ours 2>err
		cmp -s theirs ours || fail "with '$flags': $(diff theirs ours | head)"
	done
}

# Not -a with -b, where readprofile lists each function's last counter under the next function.
test_every_flag_combination_matches_readprofile() {
	local order

	small_map >map
	for order in little big; do
		ORDER=$order classic 16 16 2=5 4=1234567 6=3 15=9 >profile
		same_as_readprofile {,-v}' '{,-s}' '{,-a,-b} -i '-i -v' '-n -i'
	done
}

test_long_options_match_readprofile() {
	small_map >map
	ORDER=$NATIVE_ORDER classic 4 64 8=5 17=7 >profile
	same_as_readprofile '--all --counters --verbose' --histbin --info --no-auto \
		'--mapfile=map --profile profile'
}

test_an_empty_profile_matches_readprofile() {
	small_map >map
	classic 16 16 >profile
	same_as_readprofile '' -v -a -b
}

test_a_32_bit_map_with_unaligned_ends_matches_readprofile() {
	TEXT=0xc0008000 WORD_SIZE=4 map_lines '0 T _stext' '0 T alpha' '4a t beta' '103 T _etext' >map
	classic 16 16 1=5 >profile
	same_as_readprofile '' -v -s -b -a
}

test_a_bucket_belongs_to_the_function_with_its_first_address() {
	small_map '64 t inside' >map
	classic 16 16 3=9 6=2 7=4 >profile
	assert_rows '9 alpha,2 beta,4 inside' -m map -p profile
	kprofread -m map -p profile -s >out
	assert_has out $'^\t0xffffffff81000030\talpha\\+0x10\t9$'
	assert_has out $'^\t0xffffffff81000070\tinside\\+0xc\t4$'
}

test_all_bins_are_listed_under_their_own_function() {
	map_lines '0 T _stext' '0 T alpha' '20 T beta' '50 T _etext' >map
	classic 16 5 1=3 4=8 >profile
	kprofread -m map -p profile -ab >out
	assert_eq "$(sed s/ffffffff810000// out | head -n 8 | xargs)" \
		'alpha: 00 0 10 3 total 3 beta: 20 0 30 0 8 *unknown*'
}

test_byte_order_comes_from_the_step() {
	local order

	small_map >map
	for order in little big; do
		ORDER=$order classic 16 16 2=65536 >profile
		assert_rows '65536 alpha' -m map -p profile
	done
	[ "$NATIVE_ORDER" = little ] || order=little
	ORDER=$order classic 16 16 2=1 >profile
	assert_fails 1 'another kernel' kprofread -n -m map -p profile
}

test_sums_do_not_wrap() {
	small_map >map
	classic 16 16 4=4294967295 5=4294967295 >profile
	assert_rows '8589934590 beta' -m map -p profile
	assert_has out '^8589934590 total'
}

test_counters_must_cover_the_text() {
	local counters

	map_lines '0 T _stext' '20 T alpha' '108 T _etext' >map
	for counters in 16 17; do
		classic 16 "$counters" 2=5 >profile
		assert_rows '5 alpha' -m map -p profile
	done
	for counters in 15 18; do
		classic 16 "$counters" 2=5 >profile
		assert_fails 1 'another kernel or the profile is cut' kprofread -m map -p profile
	done
}

test_what_is_not_a_profile_is_refused() {
	small_map >map
	assert_fails 1 'not a profile' kprofread -m map -p map
	assert_fails 1 'empty' kprofread -m map -p /dev/null
	int 4 16 >profile
	assert_fails 1 'cut short' kprofread -m map -p profile
	classic 16 16 | head -c 66 >profile
	assert_fails 1 'cut short' kprofread -m map -p profile
}

test_shared_cases() {
	local folder expected

	need_data cases
	for folder in "$DATA"/*/; do
		expected=$(paste -sd, "$folder/expected")
		if [[ $expected == 'error '* ]]; then
			cp "$folder/map" m
			cp "$folder/profile" p
			assert_fails 1 "${expected#error }" kprofread -m m -p p
		else
			assert_rows "$expected" -m "$folder/map" -p "$folder/profile"
		fi
	done
}

test_a_real_profile() {
	need_data data/linux-6.1-x86_64
	kprofread -m "$DATA/kallsyms.gz" -p "$DATA/profile.gz" | sort -nr >out
	assert_eq "$(awk 'NR <= 2 { print $2 }' out | xargs)" 'total native_safe_halt'
	assert_has out '^ +8128 total'
	assert_has out '^ +518 \*unknown\*'
	assert_fails 1 'another kernel' kprofread -m "$DATA/other-build.System.map.gz" -p "$DATA/profile.gz"
}

test_a_profile_that_was_copied_as_text_is_refused() {
	local counts

	small_map '104 T _etext' | grep -v 100\ T >map
	for counts in 2=10 '2=10 3=10 4=266 5=10'; do
		# shellcheck disable=SC2086
		classic 16 16 $counts | LC_ALL=C sed -z 's/\n/\r\n/g' >profile
		assert_fails 1 'as a binary file' kprofread -m map -p profile
	done
	classic 16 16 2=2573 >profile
	assert_rows '2573 alpha' -m map -p profile
}
