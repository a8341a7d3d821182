# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Dumps of /dev/kprof.
# shellcheck source=tests/cli/helpers.bash
. "$TOP/tests/cli/helpers.bash"

BASE=0xffffffff9a200000 # where KASLR put the kernel
MODULE=0xffffffffc0100000
ROWS='10 alpha,25 beta,15 nvme:nvme_irq,4 nvme:unknown+0x200,6 *unknown*'

typical() {
	{
		header
		cpu 0 75
		cpu 2 25
		anchor beta $((BASE + 0x40))
		anchor gamma $((BASE + 0x80))
		image nvme "$MODULE" 0x1000 1
		symbol nvme_irq $((MODULE + 0x100)) 0x30 1
		symbol beta $((BASE + 0x40)) 0x40
		symbol alpha $((BASE + 0x20)) 0x20
		hit 15 $((MODULE + 0x110)) 1 1 2 hardirq
		hit 4 $((MODULE + 0x200)) 1 0
		hit 20 $((BASE + 0x7f)) 0 2 0 idle
		hit 5 $((BASE + 0x40)) 0 2 0 softirq
		hit 10 $((BASE + 0x23)) 0 3 2
		hit 6 $((MODULE + 0x1010)) 0 0
		sample 40 0 user
	} >dump
	finish dump
}

test_a_dump_needs_no_map() {
	typical
	assert_rows "$ROWS" -p dump
	assert_has out '^    54 total '
	assert_has out '^    15 nvme:nvme_irq {30}0.3125$'
	assert_eq "$(cat err)" "kprofread: dump: timer at 997 Hz, 2.50 s on 2 CPUs, 100 samples: \
user 40.0%, kernel 20.0%, softirq 5.0%, hardirq 15.0%, idle 20.0%"
	assert_eq "$(kprofread -p dump -i)" 'Sampling_step: 1'
	gzip <dump | assert_rows "$ROWS" -p -
}

test_a_dump_of_a_32_bit_big_endian_kernel() {
	ORDER=big WORD_SIZE=4 BASE=0xc4000000 MODULE=0xbf000000 typical
	TEXT=0xc0000000 WORD_SIZE=4 small_map >map
	assert_rows "$ROWS" -p dump
	assert_rows "$ROWS" -p dump -m map
	TEXT=0xffffffffc0000000 small_map >sign-extended
	assert_rows "$ROWS" -p dump -m sign-extended
}

test_a_dump_from_a_later_module() {
	GROWTH=16 typical
	assert_rows "$ROWS" -p dump
	head -c -32 dump >later
	{ record 999 16 8 && int 8 1 2; } >>later
	finish later
	assert_rows "$ROWS" -p later
}

test_a_mangled_dump_is_refused() {
	typical
	LC_ALL=C sed 's/$/\r/' dump >bad
	assert_fails 1 'terminal' kprofread -p bad
	tr -d '\r' <dump >bad
	assert_fails 1 'terminal' kprofread -p bad
	{ echo '# cat /dev/kprof' && cat dump; } >bad
	assert_fails 1 'terminal' kprofread -p bad
	tr -d '\0' <dump >bad
	assert_fails 1 'damaged' kprofread -p bad
	cat dump dump >bad
	assert_fails 1 'one dump to a file' kprofread -p bad
}

test_cpus_can_be_picked() {
	typical
	assert_rows '10 alpha,15 nvme:nvme_irq' -p dump -C 1-3
	assert_has err '1 CPU, 25 samples: user 0.0%, kernel 40.0%'
	assert_lacks err warning
	assert_rows "$ROWS" -p dump --cpus 0,2
	assert_fails 1 'choose from 0,2' kprofread -p dump -C 1
}

test_bins_and_counters_list_sampled_addresses() {
	typical
	kprofread -p dump -b >out
	assert_eq "$(grep -A3 beta: out | xargs)" 'beta: ffffffff9a200040 5 ffffffff9a20007f 20 total 25'
	kprofread -p dump -s >out
	assert_eq "$(grep beta+ out | xargs)" '0xffffffff9a200040 beta+0 5 0xffffffff9a20007f beta+0x3f 20'
}

test_all_functions_come_from_a_map() {
	typical
	small_map '2000 t init' '2040 T _einittext' >map
	assert_rows "0 _stext,${ROWS/beta/beta,0 gamma}" -a -p dump -m map
	assert_rows "$ROWS" -a -p dump
	assert_has err 'only sampled functions'
}

test_a_map_is_shifted_by_the_anchors() {
	typical
	small_map '20 T better_alias' >map
	assert_rows "${ROWS/alpha/better_alias}" -p dump -m map
	assert_has out '^    54 total +0.2109$'
	build_vmlinux vmlinux
	assert_rows "$ROWS" -p dump -m vmlinux
}

test_a_map_of_another_kernel_is_refused() {
	local edit

	typical
	for edit in 's/80 T gamma/90 T gamma/' /gamma/d 's/20 T alpha/10 T alpha/' s/alpha/omega/ \
		's/0 T/8 T/'; do
		small_map | sed "$edit" >map
		assert_fails 1 'map of another kernel.*6.1.0-test' kprofread -p dump -m map
	done
}

test_a_kernel_without_kallsyms_needs_a_map() {
	{
		header 5
		cpu 0 15
		anchor beta $((BASE + 0x40))
		hit 1 $((BASE + 0x23)) 0 0
		hit 2 $((BASE + 0x100)) 0 0
		hit 4 $((BASE + 0x2000)) 0 0
		hit 8 $((BASE + 0x3000)) 0 0
	} >dump
	finish dump
	small_map '2000 t init' '2040 t last' >map
	assert_fails 1 'no kallsyms.*-m' kprofread -p dump
	assert_rows '1 alpha,4 init,10 *unknown*' -p dump -m map
}

test_thumb_anchors_place_a_map() {
	{
		ARCH_NAME=armv7l header 5
		cpu 0 1
		anchor beta $((BASE + 0x41))
		hit 1 $((BASE + 0x40)) 0 0
	} >dump
	finish dump
	small_map >map
	assert_rows '1 beta' -p dump -m map
}

test_generated_code_takes_no_name_from_a_map() {
	{
		header
		cpu 0 3
		anchor beta $((BASE + 0x40))
		hit 3 $((BASE + 0x2010)) 0 0
	} >dump
	finish dump
	small_map '2000 t freed_init' '2040 T _einittext' >map
	assert_rows '3 *unknown*' -p dump -m map
}

test_the_names_in_a_dump_follow_the_rules_of_a_map() {
	{
		header
		cpu 0 15
		anchor beta $((BASE + 0x40))
		symbol __pfx_beta $((BASE + 0x30)) 0x10
		symbol beta $((BASE + 0x40)) 0x30
		symbol __pfx_gamma $((BASE + 0x70)) 0x10
		symbol .alpha $((BASE + 0x20)) 0x10
		hit 1 $((BASE + 0x3b)) 0 1
		hit 2 $((BASE + 0x40)) 0 2
		hit 4 $((BASE + 0x70)) 0 3
		hit 8 $((BASE + 0x20)) 0 4
	} >dump
	finish dump
	small_map '30 T __pfx_beta' '70 T __pfx_gamma' >map
	assert_rows '8 alpha,3 beta,4 gamma' -p dump
	assert_rows '8 alpha,3 beta,4 gamma' -p dump -m map
}

test_each_sample_goes_to_the_module_that_was_there() {
	{
		header
		cpu 0 63
		image second "$MODULE" 0x1000
		image first "$MODULE" 0x1000
		image first $((MODULE + 0x8000)) 0x1000 1
		image first "$MODULE" 0x1000 2
		symbol work "$MODULE" 0x20 1
		symbol work "$MODULE" 0x20 2
		symbol work $((MODULE + 0x8000)) 0x20 3
		symbol work $((MODULE + 0x8040)) 0x20 3
		symbol setup "$MODULE" 0x20 4
		hit 1 $((MODULE + 4)) 1 1
		hit 2 $((MODULE + 4)) 2 2
		hit 4 $((MODULE + 0x8004)) 3 3
		hit 8 $((MODULE + 0x8044)) 3 4
		hit 32 $((MODULE + 4)) 4 5
		sample 16 0 user
	} >dump
	finish dump
	assert_rows '6 first:work,8 first:work,32 first:setup,1 second:work' -p dump
	kprofread -p dump -s >out
	assert_has out $'^\t0xffffffffc0100004\tfirst:work\\+0x4\t6$'
}

test_a_dump_has_no_build_id_to_check_a_module_file_by() {
	typical
	build_vmlinux vmlinux
	mkdir lib
	cp kernel.o lib/nvme.ko
	assert_rows "$ROWS" -p dump --symbols lib
	assert_has err 'warning: no names for nvme.*no build ID'
	assert_fails 1 'cannot open missing' kprofread -p dump --symbols lib --symbols missing
	assert_fails 1 'not a kernel module' kprofread -p dump --symbols dump
}

test_odd_names_stay_one_harmless_column() {
	{
		header
		cpu 0 1
		image $'a b\e[2J' "$MODULE" 0x1000
		symbol $'c\n\x9b\xff' "$MODULE" 0x20 1
		hit 1 "$MODULE" 1 1
	} >dump
	finish dump
	assert_rows '1 a\x20b\x1b[2J:c\x0a\x9b\xff' -p dump
}

# audited RECORDED DROPPED MISSED: beside 95 samples.
audited() {
	{ header && cpu 0 "$@" && sample 95 0 user; } >dump
	finish dump
	assert_rows '' -p dump
}

test_lost_samples_get_a_warning() {
	audited 95 0 5
	assert_lacks err warning
	audited 95 0 6
	assert_has err 'warning: 6 of 101 periods \(5.9%\) were missed.*hypervisor'
	audited 95 1 0
	assert_has err 'warning: 1 of 96 samples \(1.0%\) were dropped.*table_kb'
	audited 96 0 0
	assert_has err 'warning: the counts do not add up'
}
