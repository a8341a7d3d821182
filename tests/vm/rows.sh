# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Figures from the rows of kprofread and kprof report, in a guest or on the host.

# ticks FILE REGEX: the sum of kprofread's rows whose whole name matches.
ticks() {
	awk -v name="^($2)\$" '$2 ~ name { sum += $1 } END { print sum + 0 }' "$1"
}

percent() {
	awk "BEGIN { printf \"%.1f\", 100 * ($1) / ($2) }"
}

# assert_split FILE 'NAME...' 'NANOSECONDS...': the rows share their samples as the
# workload shared its time, within 3 points. At the 4,000 samples that this demands,
# that is at least 3.8 standard deviations.
assert_split() {
	local names spent i samples
	read -ra names <<<"$2"
	read -ra spent <<<"$3"

	samples=$(ticks "$1" "${2// /|}")
	assert_that "$samples >= 4000" "samples in $2"
	for i in "${!names[@]}"; do
		assert_near "$(percent "$(ticks "$1" "${names[i]}")" "$samples")" \
			"$(percent "${spent[i]}" "${3// /+}")" "${TOLERANCE:-3}" "${names[i]}"
	done
}

# samples [REPORT ARGUMENT...]: how many of kprof.data's the filters leave.
samples() {
	kprof report --json "$@" 2>/dev/null | jq '[.rows[].samples] | add // 0'
}

# values KEY [REPORT ARGUMENT...]: what that key takes, the most sampled first.
values() {
	kprof report --json --by "$@" 2>/dev/null | jq -r "[.rows[].$1] | join(\" \")"
}

# share_of [REPORT ARGUMENT...]: the percentage of the time that the filters leave.
share_of() {
	kprof report --json "$@" 2>/dev/null | jq '[.rows[].percent] | add // 0'
}
