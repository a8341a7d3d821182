# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# kprof explain on runs that differ only by chance.

test_two_runs_of_one_load_give_no_cause() {
	local seed side alarms=0

	load kprof
	for seed in {1..20}; do
		for side in 0 1; do
			kprof record --work --locks -o $side -- \
				stress-ng --seed $((2 * seed + side)) --switch 1 --switch-ops 15000 --malloc 1 --malloc-ops 1500 -q 2>/dev/null
		done
		kprof explain 0 1 --per 1 --json 2>/dev/null | jq -c '.rows[] | select(.significant)' >causes
		[ ! -s causes ] || alarms=$((alarms + 1))
		sed 's/^/figure: /' causes
	done
	echo "figure: $alarms of 20 comparisons gave a cause, from about $(samples 0 --no-idle) samples a side"
	assert_that "$alarms <= 1" "comparisons with a cause"
}
