# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Options, limits and failures of the command itself.
# shellcheck source=tests/cli/helpers.bash
. "$TOP/tests/cli/helpers.bash"

test_every_option_is_in_the_help_and_the_manual() {
	local option

	kprofread --help >help
	kprofread -h | cmp - help
	sed 's/\\-/-/g' "$TOP/Documentation/man/kprofread.8" >manual
	sed -n 's/^\t{ "\([a-z-]*\)", .*_argument.*/--\1/p' "$TOP/user/cli/kprofread.c" >options
	assert_has options --mapfile
	while read -r option; do
		assert_has help "$option"
		assert_has manual "$option"
	done <options
}

test_version() {
	kprofread -V >out
	assert_has out '^kprofread from kprof [0-9]+\.[0-9]+'
	kprofread --version | cmp - out
}

test_bad_usage_exits_with_1() {
	local multiplier

	assert_fails 1 --help kprofread --bogus
	assert_fails 1 --help kprofread -m
	assert_fails 1 'with -p' kprofread dump
	assert_fails 1 'not a CPU list' kprofread -C 3-1
	assert_fails 1 'both be standard input' kprofread -p - -m -
	for multiplier in 0 -1 2x '' 4294967297; do
		assert_fails 1 'not a multiplier' kprofread -p missing -M "$multiplier"
	done
}

test_unreadable_files_are_named() {
	classic 16 16 >profile
	assert_fails 1 'cannot open missing: No such' kprofread -p missing
	assert_fails 1 'cannot open missing: No such' kprofread -p profile -m missing
	assert_fails 1 'cannot read \.: Is a directory' kprofread -p .
	assert_fails 1 'does not tell CPUs apart' kprofread -p profile -C 0
}

test_a_missing_device_says_to_load_the_module() {
	[ ! -e /sys/module/kprof ] || skip "the module is loaded"
	assert_fails 1 'insmod kprof.ko' kprofread -p /dev/kprof
}

test_reset_never_writes_to_a_file() {
	classic 16 16 2=5 | tee profile >copy
	assert_fails 1 'leave out -p' kprofread -p profile --reset
	assert_fails 1 'leave out -p' kprofread -p profile --multiplier 2
	assert_fails 1 'leave out -C' kprofread -p profile -r -C 0
	cmp profile copy
}

test_a_failed_write_is_an_error() {
	local status=0

	small_map '30 t local' >map
	classic 16 16 2=5 >profile
	kprofread -m map -p profile >/dev/full 2>err || status=$?
	assert_eq "$status" 1
	assert_has err 'No space left'
}

test_endless_input_is_refused() {
	assert_fails 1 'limit of 256 MiB' kprofread -p /dev/zero
	head -c 300M /dev/zero | zstd >bomb
	assert_fails 1 'limit of 256 MiB' kprofread -p bomb
	{ int 4 4 && head -c 17M /dev/zero | tr '\0' '\1'; } >dense
	assert_fails 1 'limit of 4194304 counters' kprofread -p dense
}
