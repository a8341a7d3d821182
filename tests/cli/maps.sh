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
		'30 t .Ltmp1' '30 U undefined' '30 a absolute' '30 ? odd' '30 A ABSOLUTE' \
		$'30 t .L1\0021' $'30 t L0\001' $'30 t __kvm_nvhe_.L2\0021' '30 t __kvm_nvhe_.Lloop'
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
	rows_with "$PLAIN" $'130 t handler\t[nvme]' $'170 t bpf_prog_1\t[bpf]'
	kprofread -a -m map -p profile >out
	assert_lacks out 'handler|bpf'
}

test_a_built_in_module_s_functions_are_the_kernel_s() {
	rows_with '1 alpha,2 probe,4 beta,8 shared,16 gamma' $'30 t probe\t[drv]' '70 t shared [one] [two]'
}

test_a_start_marker_names_code_and_an_end_marker_does_not() {
	rows_with '1 alpha,2 __stubs_start,12 beta,16 gamma' '30 T __stubs_start' '30 T __z_text_end'
	rows_with '1 alpha,2 __a_start,12 beta,16 gamma' '30 T __a_start' '30 T __z_text_start' '30 T __z_text_end'
	rows_with '1 alpha,12 beta,16 gamma,2 *unknown*' '30 T __lock_text_end'
	assert_has err '2 of 31 ticks .* after __lock_text_end, so it may be the map of another build'
	rows_with '1 alpha,2 __kernel_fpu_end,12 beta,16 gamma' '30 T __kernel_fpu_end'
}

test_ticks_in_padding_show_the_map_of_another_build() {
	rows_with "$PLAIN"
	assert_has err 'cannot prove that the map'
	small_map '70 T __kprobes_text_start' '70 T __kprobes_text_end' >other
	assert_fails 1 'another kernel: 8 of 31 ticks' kprofread -m other -p profile
	# This counter also covers the start of gamma.
	small_map '70 T __kprobes_text_start' '70 T __kprobes_text_end' '78 t early' >other
	assert_rows '3 alpha,4 beta,16 gamma,8 *unknown*' -m other -p profile
}

test_an_alias_for_early_boot_gives_way() {
	rows_with '1 alpha,2 __copy,4 beta,8 __pi_alone,16 gamma' '30 T __pi_copy' '30 t __copy' '70 T __pi_alone'
}

test_a_map_with_sizes_reads_the_same() {
	rows_with "$PLAIN"
	build_vmlinux vmlinux
	nm -S vmlinux >sized
	assert_rows "$PLAIN" -m sized -p profile
}

test_a_demangled_name_may_have_blanks() {
	rows_with '1 alpha,2 <A\x20as\x20B>::f,4 beta,8 g(int,\x20long),16 gamma' '30 t <A as B>::f' '70 T g(int, long)'
	sed '3{N;s/\n//}' map >joined
	assert_fails 1 'line 3 ' kprofread -m joined -p profile
}

test_a_large_map_of_globals_gets_a_warning() {
	rows_with "$PLAIN"
	seq 8192 9191 | awk '{ printf "ffffffff8100%04x T f%d\n", $1, $1 }' >>map
	assert_rows "$PLAIN" -m map -p profile
	assert_has err 'no static functions'
	map_lines '3000 t one' >>map
	assert_rows "$PLAIN" -m map -p profile
	assert_lacks err static
}

test_a_damaged_line_at_either_end_is_an_error() {
	rows_with "$PLAIN"
	{ cat map && echo 'ffffffff81000030 t'; } >edited
	assert_fails 1 'line 6 ' kprofread -m edited -p profile
	{ echo 'ffffffff81000030 t two words' && cat map; } >edited
	assert_fails 1 'line 1 ' kprofread -m edited -p profile
	{ echo '20240101 my notes' && cat map; } >edited
	assert_rows "$PLAIN" -m edited -p profile
}

test_zeros_after_a_compressed_map_are_padding() {
	local packer

	rows_with "$PLAIN"
	for packer in gzip xz zstd; do
		{ $packer <map && head -c 509 /dev/zero; } >packed
		assert_rows "$PLAIN" -m packed -p profile
		echo more >>packed
		assert_fails 1 damaged kprofread -m packed -p profile
	done
}

test_a_boot_image_is_called_that() {
	classic 16 16 >profile
	{ printf 'MZ@\372' && padded 52 '' && printf 'ARMd\n0 T x\nmore\n1 T y\n'; } | gzip >Image.gz
	assert_fails 1 'boot image .* has no symbols' kprofread -m Image.gz -p profile
}

test_a_ppc64_descriptor_names_its_code() {
	local flags

	command -v powerpc64-linux-gnu-ld >/dev/null || skip "needs binutils-powerpc64-linux-gnu"
	rows_with "$PLAIN"
	cat >kernel.s <<-'EOF'
		.macro function name, size
		.section .opd, "aw"
		\name: .quad .L.\name, .TOC.@tocbase, 0
		.text
		.type \name, @function
		.L.\name: .skip \size
		.size \name, \size
		.endm
		.abiversion 1
		.globl _stext, beta, gamma, _etext
		_stext: .skip 0x20
		function alpha, 0x20
		function beta, 0x40
		function gamma, 0x80
		_etext:
	EOF
	powerpc64-linux-gnu-as -a64 kernel.s -o kernel.o
	for flags in -static '-pie --no-dynamic-linker'; do
		# shellcheck disable=SC2086
		powerpc64-linux-gnu-ld $flags -e 0 -Ttext=0xc000000000010000 kernel.o -o vmlinux
		assert_rows "$PLAIN" -m vmlinux -p profile
	done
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
	eu-elfcompress -q --force -t zlib -n .symtab -n .strtab vmlinux
	kprofread -m vmlinux -p profile | cmp - out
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
	real_map arm64-4.19 do_undefinstr tramp_exit_compat
}
