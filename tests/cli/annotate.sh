# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# kprof annotate, on dumps of small kernels. objdump says where their instructions are.

# shellcheck source=tests/cli/helpers.bash
. "$TOP/tests/cli/helpers.bash"

SLIDE=0x200000

# kernel FILE TRIPLET PADDING BODY: two static functions called work, and between them, helper.
kernel() {
	command -v "$2-as" >/dev/null || skip "there is no $2-as"
	kprof annotate x /dev/null 2>err || :
	! grep -q 'without Capstone' err || skip "kprof is built without Capstone"
	cat >one.s <<-EOF
		.globl _stext, helper; .type work, %function; .type helper, %function
		_stext: .skip 0x20 + $3
		work: $4
		.size work, . - work; .balign 0x80
		helper: ret
		.size helper, . - helper; .balign 0x40
	EOF
	printf '%s\n' '.globl _etext; .type work, %function' 'work: ret' '.size work, . - work' \
		_etext: >two.s
	"$2-as" -g one.s -o one.o
	"$2-as" -g two.s -o two.o
	"$2-ld" -e 0 -Ttext="$TEXT" one.o two.o -o "$1"
}

# x86_kernel FILE [PADDING]
x86_kernel() {
	kernel "$1" x86_64-linux-gnu "${2:-0}" $'push %rbp\n1: call helper\ndec %eax; jne 1b\nret'
}

# 40 samples, of which 20 are in the first work.
work_dump() {
	local base=$((TEXT + SLIDE))

	{
		header 7
		cpu 0 37
		cpu 1 3
		anchor helper $((base + 0x80))
		symbol work $((base + 0x20)) 96
		symbol helper $((base + 0x80)) 1
		symbol work $((base + 0xc0)) 1
		hit 4 $((base + 0x20)) 0 1
		KIND=1 hit 5 $((base + 0x20)) 0 1 0 hardirq
		hit 2 $((base + 0x24)) 0 1
		hit 6 $((base + 0x28)) 0 1
		KIND=2 hit 3 $((base + 0x28)) 0 1 1
		hit 19 $((base + 0x80)) 0 2
		hit 1 $((base + 0xc0)) 0 3
	} >dump
	finish dump
}

# rows FILTER ARGUMENT...
rows() {
	kprof annotate --json "${@:2}" dump 2>err | jq -r "[.rows[] | $1 | join(\" \")] | join(\", \")"
}

SAMPLED='select(.samples > 0) | [.type, .address[-2:], .samples, .late, .percent]'

# assert_like_objdump TRIPLET: a kernel function runs up to the next, so its padding counts.
assert_like_objdump() {
	assert_eq "$(rows 'select(.type == "instruction" and .start[-2:] == "20") | [.address[-2:]]' \
		work -m vmlinux)" \
		"$("$1-objdump" -d --no-show-raw-insn -z vmlinux |
			sed -n 's/^ffffffff810000\([2-7].\):.*/\1/p' | paste -sd, | sed 's/,/, /g')"
}

test_every_sample_is_on_an_instruction_charged_or_stray() {
	x86_kernel vmlinux
	work_dump
	assert_eq "$(rows "$SAMPLED" work -m vmlinux)" \
		'charged  5 0 25, instruction 20 4 0 20, stray 24 2 0 10, instruction 28 9 3 45, instruction c0 1 0 100'
	assert_has err '2 functions are called work'
	assert_has err 'patched at run time'
	assert_like_objdump x86_64-linux-gnu
}

test_the_listing_has_lines_targets_and_marks() {
	x86_kernel vmlinux
	work_dump
	kprof annotate vmlinux:work -m vmlinux dump >out
	assert_has out '^vmlinux:work at 0xffffffff81200020: 20 samples, 50.00% of all$'
	assert_has out '^ +5 +25.00% +\(charged'
	assert_has out '^ +0x1 +callq? +<helper>$'
	assert_has out '^ +9 +45.00% +0x8 +jne +<work\+0x1>  \[3 late\]$'
	assert_eq "$(grep -o '[a-z]*\.s:[0-9]*' out | xargs)" 'one.s:3 one.s:4 one.s:5 one.s:6 two.s:2'
	kprof annotate helper --csv -m vmlinux dump >out
	assert_has out '^vmlinux,helper,0xffffffff81200080,1,instruction,0xffffffff81200080,19,0,100'
}

test_hot_leaves_out_what_is_far_from_the_samples_and_counts_it() {
	x86_kernel vmlinux
	work_dump
	kprof annotate work -m vmlinux dump --threshold 40 >out
	assert_has out '^ +9 +45.00% +\.\.\. +\(2 left out\)$'
	assert_has out '^ +9 +45.00% +0x8 +jne'
	assert_lacks out 'push'
	assert_eq "$(rows 'select(.start[-2:] == "20") | [.address[-2:]]' work -m vmlinux --hot | tr , '\n' | wc -l)" 9
}

test_source_text_is_found_in_a_moved_tree_however_it_was_saved() {
	x86_kernel vmlinux
	work_dump
	assert_eq "$(rows 'select(.address[-2:] == "28") | [.source]' work -m vmlinux)" 'dec %eax; jne 1b'
	mkdir moved
	sed '1s/^/\xef\xbb\xbf/; s/$/\r/; s/^dec/\t\x1bdec/' one.s >moved/one.s
	rm one.s two.s
	kprof annotate work -m vmlinux dump >out 2>err
	assert_has err 'give their tree with --source-dir'
	kprof annotate work -m vmlinux dump --source-dir moved >out
	assert_has out 'one.s:5    \\x1bdec %eax; jne 1b$'
}

test_arm64_is_decoded_on_any_host() {
	kernel vmlinux aarch64-linux-gnu 0 $'nop\n1: bl helper\ntbnz w0, #3, 1b\n.inst 0xffffffff\nret'
	ARCH_NAME=aarch64 work_dump
	assert_like_objdump aarch64-linux-gnu
	kprof annotate work -m vmlinux dump >out
	assert_has out '2 +10.00% +0x4 +bl +<helper>$'
	assert_has out '0x8 +tbnz +w0, #3, <work\+0x4>'
	assert_has out '0xc +\.byte +0xff,0xff,0xff,0xff$'
}

test_an_unknown_instruction_does_not_garble_the_next() {
	# shellcheck disable=SC2016
	kernel vmlinux x86_64-linux-gnu 0 'kmovd %k0, %eax; vpcmpb $0, 0x12345(%rdi,%rax), %ymm16, %k1
		vptestnmb %ymm17, %ymm17, %k0; vpternlogd $0xde, 32(%rsi), %ymm17, %ymm18; rdpkru
		vpshufd $1, helper(%rip), %ymm20; vzeroupper; ud1 8(%eax), %ecx; rdsspq %rax; ret'
	work_dump
	assert_like_objdump x86_64-linux-gnu
}

test_filters_narrow_the_samples() {
	x86_kernel vmlinux
	work_dump
	assert_eq "$(rows "$SAMPLED" work -m vmlinux -C 1)" 'instruction 28 3 3 100'
	assert_eq "$(rows "$SAMPLED" work -m vmlinux --where context=hardirq)" 'charged  5 0 100'
	assert_eq "$(rows "$SAMPLED" work -m vmlinux --where 'line=*one.s:3')" 'instruction 20 4 0 100'
	assert_fails 1 'matches no sample of work' kprof annotate work --where cpu=7 dump
}

test_only_a_vmlinux_that_fits_is_used() {
	mkdir debug
	x86_kernel debug/vmlinux-other 0x10
	work_dump
	assert_fails 1 'another kernel' kprof annotate work -m debug/vmlinux-other dump
	assert_fails 1 'found no vmlinux .* with -m' kprof annotate work --symbols debug dump
	x86_kernel debug/vmlinux-same
	assert_eq "$(rows "$SAMPLED" helper --symbols debug)" 'instruction 80 19 0 100'
}

test_mistakes_get_a_remedy() {
	x86_kernel vmlinux
	work_dump
	assert_fails 1 "try 'vmlinux:helper'$" kprof annotate hepler dump
	assert_fails 1 "try 'vmlinux:work'$" kprof annotate nic:work dump
	assert_fails 1 'kprof report lists' kprof annotate nothing_like_it dump
	assert_fails 2 'annotate' kprof annotate
	assert_fails 2 'KEY=GLOB' kprof annotate work --where work dump
	small_map '60 T delta' >map
	classic 4 64 9=1 >profile
	assert_fails 1 'classic profile.*kprof record' kprof annotate alpha -m map profile
}
