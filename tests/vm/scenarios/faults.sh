# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Each allocation fails in turn. For the debug kernel.

knobs=/sys/kernel/debug
echo 0 | tee $knobs/fail{slab,_page_alloc}/ignore-gfp-wait $knobs/fail_page_alloc/{ignore-gfp-highmem,min-order} \
	$knobs/fail{slab,_page_alloc,_usercopy}/verbose >/dev/null

# The module loader, sysfs, kprobes and the workqueues log their own failures. None may be kprof's.
fail_in_turn() {
	expecting_log . faults "$@"
	sed -i '/NMI handler .* took too long/d' log
	assert_lacks log 'WARNING|BUG|UBSAN'
	awk '/<TASK>/ { printf "%s", trace; trace = "" } { trace = trace $0 "\n" }
		/<\/TASK>/ && trace ~ /> register_kretprobe\+/ { trace = "" } END { printf "%s", trace }' log >others
	assert_lacks others '\[kprof\]'
}

test_every_allocation_may_fail_under_the_timer() {
	fail_in_turn 'source=timer hz=199 table_kb=4 max_threads=128'
}

# kvmalloc() gets over one failure by trying vmalloc(). Here its first try always fails.
test_every_allocation_may_fail_under_nmi_in_fragmented_memory() {
	echo 2 >$knobs/fail_page_alloc/min-order
	echo Y >$knobs/fail_page_alloc/task-filter
	echo -1 >$knobs/fail_page_alloc/times
	echo 100 >$knobs/fail_page_alloc/probability
	fail_in_turn 'source=nmi hz=199 table_kb=12 max_threads=128' fragmented
	echo 0 >$knobs/fail_page_alloc/probability
}
