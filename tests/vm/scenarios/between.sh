# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# kprof explain finds planted causes that lie between two CPUs, which must truly run at once.

# shellcheck source=tests/vm/causes.bash
. /kprof/tests/vm/causes.bash

test_a_lock_comes_first() {
	need_cpus 2
	load kprof
	record_side a locking=1 0
	record_side b locking=1 '0 1'
	check_planted lock planted_lock 2

	# On the host's clock, the guest may truly have been stopped.
	assert_eq "$(jq -c '[.meta.findings[] | select(.kind != "stolen") | [.side, .kind]]' why.json)" '[["b","lock"]]'
	[[ $(findings b) =~ ^lock(\ stolen)?$ ]] || fail "the findings are '$(findings b)'"
	assert_has said 'spinlock planted_lock was waited for'
	assert_has said 'Next: kprof locks b$'
	assert_has said '^Limit: all 2 CPUs are saturated'
}

test_ipis_come_first() {
	need_cpus 2
	load kprof
	record_side a '' 0
	record_side b ipi_us=300 0
	check_planted ipi planted 3
}
