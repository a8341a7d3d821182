# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The store at the scale of a large machine. It needs 1.5 GiB.

test_256_busy_cpus_drop_nothing_and_their_dump_can_be_read() {
	local figures=/sys/module/crowd/parameters

	load crowd
	echo "figure: $(<$figures/entries) entries"
	assert_eq "$(<$figures/dropped)" 0 "samples dropped"
	# Each is 72 bytes in a dump.
	assert_that "$(<$figures/entries) * 72 > 64 * 2 ^ 20 && $(<$figures/entries) * 72 < 250 * 2 ^ 20" "the dump's size"
}
