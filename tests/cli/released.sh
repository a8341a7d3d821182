# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Each released format opens whole, and each released JSON field keeps its value.

FIXTURES=$TOP/tests/fixtures

# Each line of the .json file has a command's arguments and what it gave. Fields may be added.
assert_as_released() {
	local line arguments

	while read -r line; do
		mapfile -t arguments < <(jq -r '.arguments[]' <<<"$line")
		kprof "${arguments[@]}" --json "$FIXTURES/$1" >now.json
		jq -e --argjson was "$line" '
			def has_all($old): . as $new | $old | to_entries | all(.value == $new[.key]);
			(.rows | length) == $was.count and .meta.samples == $was.samples and
			([.rows, $was.rows] | transpose | all(. as [$new, $old] | $new | has_all($old // {})))' \
			now.json >/dev/null || fail "kprof ${arguments[*]} no longer gives $line"
	done <"$FIXTURES/$1.json"
	[ -e now.json ]
}

test_a_dump_of_version_1() {
	assert_as_released version-1.dump
}

test_a_dump_with_latencies() {
	assert_as_released latency.dump
}

test_a_saved_profile_of_version_1() {
	assert_as_released version-1.data
}

test_a_checkpoint_of_version_2() {
	assert_as_released version-2.data
}

test_a_saved_profile_with_work_and_cgroups() {
	assert_as_released work.data
}

test_a_saved_profile_with_locks_and_latencies() {
	assert_as_released locks.data
}

test_a_saved_profile_with_slices_of_time() {
	assert_as_released slices.data
}
