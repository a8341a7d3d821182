# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# System.map, kallsyms and vmlinux files.
# shellcheck source=tests/cli/helpers.bash
. "$TOP/tests/cli/helpers.bash"

# rows_with 'ROWS' LINE...: the small map with those lines, in both orders.
rows_with() {
	local expected=$1
	shift

	classic 16 16 2=1 3=2 4=4 7=8 8=16 >profile
	small_map "$@" >map
	assert_rows "$expected" -m map -p profile
	tac map >reversed
	assert_rows "$expected" -m reversed -p profile
}

PLAIN='3 alpha,12 beta,16 gamma'

test_aliases_give_one_row() {
	rows_with "$PLAIN" '40 W weak' '40 t local' '40 T __sched_text_start' '40 T __beta'
	rows_with '1 alpha,2 weak,12 beta,16 gamma' '30 t zlocal' '30 W weak'
	rows_with '1 alpha,2 local,12 beta,16 gamma' '30 t local' '30 T __lock_text_end' '30 D data'
}

test_labels_are_never_functions() {
	# shellcheck disable=SC2016
	rows_with "$PLAIN" '30 t $x' '30 t $d.12' '30 t $a' '30 t __efistub_$x' '30 t $xrv64i2p1' \
		'30 t .Ltmp1' '30 U undefined' '30 a absolute' '30 ? odd' '30 A ABSOLUTE'
}

test_names_that_only_look_like_labels_are_functions() {
	# shellcheck disable=SC2016
	rows_with '1 alpha,2 _ZN3_$LT$a,4 beta,8 LZ4_compress,16 gamma' '30 t _ZN3_$LT$a' \
		'70 T .LZ4_compress'
}

test_data_ends_the_function_before_it() {
	rows_with '1 alpha,12 beta,16 gamma,2 *unknown*' '30 r table'
}

test_padding_belongs_to_the_next_function() {
	rows_with '1 alpha,6 beta,24 gamma' '30 t __cfi_beta' '38 T __pfx_beta' '70 T __pfx_gamma' \
		'70 T __sched_text_start'
	kprofread -m map -p profile -vs >out
	assert_has out '^ffffffff81000080 gamma +24 '
	assert_has out $'\tgamma-0x10\t8$'
}

test_a_ppc64_dot_symbol_is_the_code() {
	rows_with '1 alpha,2 f,12 beta,16 gamma' '30 T .f' '2000 D f'
}

test_statics_that_share_a_name_are_separate() {
	rows_with '1 alpha,2 show,4 beta,8 show,16 gamma' '30 t show' '70 t show'
}

test_the_longest_name_is_kept() {
	local name

	printf -v name 'f%0510d' 0
	rows_with "1 alpha,2 $name,12 beta,16 gamma" "30 t $name"
}

test_module_and_bpf_lines_give_no_names() {
	rows_with "$PLAIN" $'30 t handler\t[nvme]' $'70 t bpf_prog_1\t[bpf]'
}

test_text_edges_may_have_any_type() {
	local type

	classic 16 16 0=1 2=2 4=4 6=8 14=16 >profile
	for type in T A R D; do
		map_lines '0 T outside' "1000 $type _stext" '1000 t first' '1020 T _sinittext' '1020 t init' \
			'1040 T _einittext' '1060 T last' "1100 $type _etext" '1100 T after' \
			'1200 B _end' >map
		assert_rows '1 first,2 init,24 last,4 *unknown*' -a -m map -p profile
	done
}

test_a_few_zero_addresses_are_normal_but_not_all() {
	classic 16 16 2=5 >profile
	{ printf '%016x %s\n' 0 'A fixed' 0 'D percpu' && small_map; } >map
	assert_rows '5 alpha' -m map -p profile
	sed 's/^[^ ]*/0000000000000000/' map >hidden
	assert_fails 1 kptr_restrict kprofread -m hidden -p profile
	sed 's/^[^ ]*/  (null)/' map >hidden
	assert_fails 1 kptr_restrict kprofread -m hidden -p profile
}

test_the_debian_stub_is_explained() {
	classic 16 16 >profile
	echo 'ffffffffffffffff B The real System.map is in the linux-image-<version>-dbg package' >map
	assert_fails 1 'stub.*-dbg package' kprofread -m map -p profile
}

test_a_map_saved_by_a_person_reads_the_same() {
	local edit

	rows_with "$PLAIN"
	for edit in 's/$/\r/' 's/ /\t/g' 's/ /   /g; s/.*/ & /' G 's/^[^ ]*/\U&/' 's/^/0x/' \
		'1s/^/\xef\xbb\xbf/' 's/ /\xc2\xa0/g' '3i # a comment' '3i \                 U printk' \
		'1i root@box:~# cat /proc/kallsyms' "\$a root@box:~# exit" \
		'2{N;s/\n/\r/}' 's/$/\r\r/' \
		's/a$/\x1b[01;31m&\x1b[m\x1b[K/' '1s/^/\x1b]0;a title\x07\x1b[?2004l\r/'; do
		LC_ALL=C sed "$edit" map >edited
		assert_rows "$PLAIN" -m edited -p profile
	done
	for edit in 'iconv -t UTF-16' 'iconv -t UTF-16LE' 'iconv -t UTF-16BE' 'tr \n \r' \
		'head -c -1' gzip xz zstd; do
		$edit <map >edited
		assert_rows "$PLAIN" -m - -p profile <edited
	done
}

test_a_lone_cr_ends_a_rule_among_other_line_ends() {
	classic 16 16 2=1 4=2 8=4 >profile
	small_map >map
	printf 'first alpha\rsecond beta\r\n# a comment\rthird gamma\n' >rules
	kprof report profile -m map --by subsystem --rules rules --csv >out
	assert_eq "$(tail -n +2 out | cut -d, -f1,4 | paste -sd' ')" '4,third 2,second 1,first'
}

test_a_damaged_line_is_an_error_with_its_number() {
	local edit

	rows_with "$PLAIN"
	for edit in '3s/ T / /' '3s/81/8x/' '3s/^ff//' '3s/^/f/' '3s/ beta//' '3{N;s/\n//}' \
		'3s/et/\x00/' '3s/ beta/[   12.5] eth0: link up/'; do
		sed "$edit" map >edited
		assert_fails 1 'edited: .*line 3 ' kprofread -m edited -p profile
	done
}

test_a_part_of_a_map_or_two_maps_are_refused() {
	rows_with "$PLAIN"
	head -n 4 map >part
	assert_fails 1 'no _etext' kprofread -m part -p profile
	TEXT=0xffffffff91000000 small_map | cat map - >both
	assert_fails 1 'two addresses' kprofread -m both -p profile
	assert_fails 1 'System.map' kprofread -m profile -p profile
}

test_a_vmlinux_reads_as_its_map() {
	local packer

	rows_with "$PLAIN"
	build_vmlinux vmlinux
	for packer in cat gzip xz zstd; do
		$packer <vmlinux >packed
		kprofread -m packed -p profile | cmp - out
	done
}

test_a_32_bit_vmlinux_reads_as_its_map() {
	[ "$(uname -m)" = x86_64 ] || skip "needs an assembler for i386"
	rows_with "$PLAIN"
	TEXT=0xc1000000 build_vmlinux vmlinux --32 -melf_i386
	assert_rows "$PLAIN" -m vmlinux -p profile
}

test_a_vmlinux_without_its_statics_gives_no_false_name() {
	rows_with "$PLAIN"
	build_vmlinux vmlinux
	strip -x vmlinux
	assert_rows '12 beta,16 gamma,3 *unknown*' -m vmlinux -p profile
}

test_an_elf_file_that_is_no_map_is_refused() {
	classic 16 16 >profile
	build_vmlinux vmlinux
	assert_fails 1 'with --symbols' kprofread -m kernel.o -p profile
	head -c 1000 vmlinux >part
	assert_fails 1 'cut short' kprofread -m part -p profile
	strip vmlinux
	assert_fails 1 'stripped' kprofread -m vmlinux -p profile
}

# real_map NAME FIRST LAST: the first and last functions between _stext and _etext.
real_map() {
	local stext etext

	need_data "data/maps/$1.System.map.gz"
	stext=$(zcat "$DATA" | awk '$3 == "_stext" { print $1 }')
	etext=$(zcat "$DATA" | awk '$3 == "_etext" { print $1 }')
	int 4 16 >profile
	truncate -s $((4 + 4 * ((0x$etext - 0x$stext) >> 4))) profile
	kprofread -a -m "$DATA" -p profile | awk '{ print $2 }' >names
	assert_eq "$(head -n 1 names) $(tail -n 3 names | sed -n 1p)" "$2 $3"
	assert_lacks names '[$]'
}

test_real_maps() {
	real_map x86_64-6.18 x86_verw_sel __SCT__sha256_blocks_x86
	real_map mips-2.6.22 kernel_entry br2684_push
	real_map arm64-4.19 do_undefinstr __entry_tramp_text_end
}
