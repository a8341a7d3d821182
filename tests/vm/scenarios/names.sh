# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A sample gets the name of the code that was there, or none.

other_kernel() {
	if [ "$KERNEL" = 6.1 ]; then echo 6.12; else echo 6.1; fi
}

# unpack_module KERNEL NAME FILE
unpack_module() {
	xz -dcf "/kernels/$1/modules/kernel/drivers/infiniband/hw/mthca/$2".ko* >"$3"
}

test_a_kaslr_boot_reads_with_an_unshifted_map() {
	local booted

	booted=$(grep -m 1 ' _stext$' /proc/kallsyms)
	! grep -qx "$booted" "$MAP" || skip "this boot happens to have no KASLR shift"
	load kprof
	dd if=/dev/urandom of=/dev/null bs=1M count=20 2>/dev/null
	cat /dev/kprof >dump
	kprofread -p dump -m "$MAP" >unshifted
	kprofread -p dump -m /proc/kallsyms >running
	diff unshifted running
	assert_that "$(ticks unshifted '.*chacha.*') > 20" "samples in the random generator"
}

test_a_map_of_another_kernel_is_refused() {
	load kprof
	assert_fails 1 'map' kprofread -m "/kernels/$(other_kernel)/System.map"
}

test_debians_stub_map_gives_way_to_kallsyms_only_for_the_running_kernel() {
	local stub=("/kernels/$KERNEL/root/boot/System.map-"*)

	[ -e "${stub[0]}" ] || skip "this kernel has no stub"
	load kprof
	kprofread -m "${stub[0]}" >rows 2>notes
	assert_has notes 'kallsyms'
	assert_has rows ' total '
	cat /dev/kprof >dump
	assert_fails 1 'dbg' kprofread -m "${stub[0]}" -p dump
}

# Adds the module's own timings to the file MODULE.ns.
unload_timed() {
	timings "$1" >>"$1.ns"
	rmmod "$1"
}

# sum_of MODULE COLUMN
sum_of() {
	awk -v column="$2" '{ sum += $column } END { printf "%.0f", sum }' "$1.ns"
}

# In short turns, so that a change in the host's load falls on both alike.
take_turns() {
	local address

	for _ in 1 2 3; do
		# The last module's init text is freed a little later, and could leave a lower hole for the second.
		sleep 0.2
		load first "init_ms=$1"
		address=$(section_address first .text)
		work first 300
		unload_timed first
		load_at second "$address"
		work second 150
		unload_timed second
	done
}

test_two_modules_in_turn_at_one_address_keep_their_own_samples() {
	load kprof hz=4001
	until_sampled 4500 '.*_work' take_turns 0
	kprofread -m "$MAP" >rows
	assert_split rows 'first:first_work second:second_work' \
		"$(sum_of first 2) $(sum_of second 2)"
}

# Clang keeps only the function's alias.
first_init() {
	has_config CC_IS_CLANG && echo first:init_module || echo first:first_init
}

test_freed_init_text_keeps_its_samples() {
	load kprof hz=4001
	until_sampled 4500 '(first|second):.*' take_turns 200
	kprofread >rows
	assert_split rows "$(first_init) first:first_work second:second_work" \
		"$(sum_of first 1) $(sum_of first 2) $(sum_of second 2)"
}

test_a_module_whose_init_fails_keeps_its_samples() {
	load kprof
	assert_fails 1 'No such device' load first init_ms=300 fail_init=1
	kprofread >rows
	assert_that "$(ticks rows "$(first_init)") > 100" "samples in the failed init"
}

test_a_stripped_module_gets_no_false_name() {
	local spent

	strip --strip-unneeded -o split.ko /modules/split.ko
	insmod split.ko
	load kprof hz=4001
	until_sampled 5000 'split:.*' work split 1500
	kprofread >rows
	read -ra spent <<<"$(timings split)"
	assert_split rows 'split:split_six split:unknown.0x.*' "${spent[0]} $((spent[1] + spent[2]))"

	kprofread --symbols /modules/split.ko >rows
	assert_split rows 'split:split_six split:split_three split:split_one' "${spent[*]}"
}

test_the_real_mthca_handler_is_named_by_section_and_by_its_own_build_only() {
	local offset

	need_config X86
	need_config INFINIBAND_MTHCA
	mkdir right wrong
	unpack_module "$KERNEL" ib_mthca right/ib_mthca.ko
	unpack_module "$(other_kernel)" ib_mthca wrong/ib_mthca.ko
	offset=$(nm right/ib_mthca.ko | awk '$3 == "mthca_tavor_interrupt" { print $1 }')
	strip --strip-unneeded -o ib_mthca.ko right/ib_mthca.ko
	modprobe ib_uverbs
	insmod ib_mthca.ko
	load caller "handler=$(printf %#x $(($(section_address ib_mthca .text) + 16#$offset)))"
	load kprof
	work caller 500

	kprofread >stripped
	kprofread --symbols right >named
	kprofread --symbols wrong >refused 2>warnings
	rmmod caller ib_mthca
	assert_that "$(ticks stripped 'ib_mthca:unknown.*') > 20" "samples in the handler"
	assert_lacks stripped 'ib_mthca:[^u]'
	assert_eq "$(ticks named ib_mthca:mthca_tavor_interrupt)" "$(ticks stripped 'ib_mthca:.*')"
	assert_lacks refused 'ib_mthca:[^u]'
	assert_has warnings 'build.ID'
}

# Its text is freed, and the function tracer's trampoline then takes the place.
test_a_module_that_another_notifier_refuses_is_forgotten() {
	local tracing=/sys/kernel/tracing

	need_config X86
	need_config FUNCTION_TRACER
	load refuser name=wide
	load kprof
	for _ in {1..3}; do
		assert_fails 1 'not permitted' load wide
		sleep 0.1
	done
	mount_tracefs
	echo '*_read*' >$tracing/set_ftrace_filter
	echo function >$tracing/current_tracer
	dd if=/dev/zero of=/dev/null bs=1 count=30000 status=none
	echo nop >$tracing/current_tracer
	kprofread >rows
	assert_lacks rows 'wide:'
	assert_that "$(ticks rows '.unknown.') > 5" "samples in the trampoline"
}
