# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Names that compilers and the kernel decorate, and code that has no name.
# shellcheck source=tests/cli/helpers.bash
. "$TOP/tests/cli/helpers.bash"

HASH=0123456789abcdef0123456789abcdef
RUST=_RNvNtCs7Xy_6kernel5print4emit

# snapshot FILE NAME: half of the samples are in that function, and half in beta.
snapshot() {
	{
		# shellcheck disable=SC2119
		header
		cpu 0 10000
		anchor beta $((TEXT + 0x40))
		symbol "$2" $((TEXT + 0x20)) 32
		symbol beta $((TEXT + 0x40)) 64
		hit 5000 $((TEXT + 0x24)) 0 1
		hit 5000 $((TEXT + 0x44)) 0 2
	} >"$1"
	finish "$1"
}

symbols_of() {
	kprof report --json --by symbol "$@" 2>err | jq -r '[.rows[].symbol] | sort | join(",")'
}

test_a_map_may_have_the_suffixes_that_kallsyms_cuts() {
	local suffix

	snapshot dump alpha
	for suffix in .llvm.123 ".$HASH" "\$$HASH" .lto_priv.0; do
		small_map | sed "s/alpha/&$suffix/" >map
		assert_rows "5000 alpha$suffix,5000 beta" -m map -p dump
		assert_eq "$(symbols_of dump -m map)" alpha,beta
	done
	small_map | sed 's/alpha/&bet/' >map
	assert_fails 1 'another kernel' kprofread -m map -p dump
}

test_two_lto_builds_have_the_same_functions() {
	snapshot a alpha.llvm.111
	snapshot b "alpha.$HASH"
	kprof diff --fail-above 5 --json a b >out 2>err
	assert_eq "$(jq -c '[.rows[].symbol] | sort' out)" '["alpha","beta"]'
}

test_rust_is_demangled_except_in_a_column_of_one_word() {
	snapshot dump $RUST
	assert_eq "$(symbols_of dump)" beta,kernel::print::emit
	assert_rows "5000 $RUST,5000 beta" -p dump
	kprof export dump --format folded -o stacks 2>err
	assert_has stacks 'kernel::print::emit 5000$'

	kprof merge dump -o saved 2>err
	assert_rows "5000 $RUST,5000 beta" -p saved
	assert_has <(go tool pprof -top saved 2>&1) ' kernel::print::emit$'

	small_map | sed 's/alpha/kernel::print::emit/' >map
	assert_eq "$(symbols_of dump -m map)" beta,kernel::print::emit
}

test_the_early_alias_that_kallsyms_gives_is_not_shown() {
	snapshot dump __pi_alpha
	assert_eq "$(symbols_of dump)" alpha,beta
	ARCH_NAME=aarch64 snapshot dump __pi_alpha
	assert_eq "$(symbols_of dump)" alpha,beta
	small_map '20 T __pi_alpha' >map
	assert_eq "$(symbols_of dump -m map)" alpha,beta
	snapshot dump __pi_post_block
	assert_eq "$(symbols_of dump)" __pi_post_block,beta
}

test_an_end_marker_from_kallsyms_names_nothing() {
	snapshot dump __sched_text_end
	assert_eq "$(symbols_of dump)" beta,unknown
	kprof export dump --format folded -o stacks 2>err
	assert_has stacks 'vmlinux:unknown 5000$'
}
