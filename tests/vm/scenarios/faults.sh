# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Each allocation fails in turn. For the debug kernel.

# fail_in_turn SOURCE
fail_in_turn() {
	local knobs=/sys/kernel/debug

	echo 0 | tee $knobs/fail{slab,_page_alloc}/ignore-gfp-wait $knobs/fail_page_alloc/{ignore-gfp-highmem,min-order} \
		$knobs/fail{slab,_page_alloc,_usercopy}/verbose >/dev/null
	faults "source=$1 table_kb=4 max_threads=128"

	# kvmalloc() gets over one failure by trying vmalloc(). Now its first try always fails.
	echo 2 >$knobs/fail_page_alloc/min-order
	echo Y >$knobs/fail_page_alloc/task-filter
	echo -1 >$knobs/fail_page_alloc/times
	echo 100 >$knobs/fail_page_alloc/probability
	faults "source=$1 table_kb=12 max_threads=128" fragmented
	echo 0 >$knobs/fail_page_alloc/probability
}

test_every_allocation_may_fail_under_the_timer() {
	fail_in_turn timer
}

test_every_allocation_may_fail_under_nmi() {
	fail_in_turn nmi
}
