# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Stacks are right frame by frame. Test builds also check each cached step against the unwinder.

# stacks_like REGEX: the samples in the file "stacks" whose whole stack matches.
stacks_like() {
	grep -E "^($1) [0-9]+\$" stacks | awk '{ sum += $NF } END { print sum + 0 }'
}

test_stacks_lead_from_the_kernel_to_main() {
	local start='mixed;_start;([^;]*;){2}main' entry='entry_SYSCALL_64[a-z_]*;do_syscall_64(;x64_sys_call)?'

	has_config X86 || entry='el0t_64_sync;el0t_64_sync_handler;el0_svc;do_el0_svc(;el0_svc_common[^;]*|;invoke_syscall[^;]*)*'
	load kprof
	kprof record -g -- mixed 600 0 1 0 1 >/dev/null

	kprof export --format folded --where process=mixed --where 'symbol=*chacha*' --where context=kernel -o stacks
	assert_that "$(stacks_like '.*') > 50" "samples in the generator"
	assert_eq "$(stacks_like "$start;kernel_work;_*getrandom;$entry;[^;]*sys_getrandom;get_random_bytes_user(;[^;]*)+")" \
		"$(stacks_like '.*')" "those with the whole path: $(head -n 5 stacks)"
	kprof export --format folded --where symbol=shared_inner -o stacks
	assert_that "$(stacks_like '.*') > 20" "samples in the library"
	assert_eq "$(stacks_like "$start;library_work;shared_work;shared_inner")" "$(stacks_like '.*')" \
		"those with the whole path: $(head -n 5 stacks)"

	assert_eq "$(values syscall --where process=mixed --where 'symbol=*chacha*')" getrandom
	values line --where symbol=shared_inner >lines
	assert_has lines 'clock.h:[0-9]+'
}

test_a_whole_stack_through_bpf_code_is_not_called_truncated() {
	need_config BPF_JIT
	load kprof
	kprof record -g -- generated
	kprof export --format folded --where 'symbol=bpf_prog_*' -o stacks
	assert_that "$(stacks_like '.*') > 50" "samples in the program"
	assert_that "$(stacks_like '.*truncated.*') < 0.05 * $(stacks_like '.*')" "truncated: $(head -n 5 stacks)"
}

# The kernel's unwinder ends there, or takes the function that is being called for the caller.
test_a_sample_in_a_retpoline_has_its_callers() {
	local entry='.*;entry_SYSCALL_64[a-z_]*;do_syscall_64(;x64_sys_call)?' all

	grep -qs 'Retpolines' /sys/devices/system/cpu/vulnerabilities/spectre_v2 || skip "this kernel uses no retpolines"
	load kprof
	kprof record -g -F 5003 -- dd if=/dev/zero of=/dev/null bs=1 count=200000 status=none
	kprof export --format folded --where 'symbol=__x86_indirect_thunk*' --where process=dd --where syscall=write --where context=kernel -o stacks
	all=$(stacks_like '.*')
	assert_that "$all >= 10" "samples in thunks"
	assert_eq "$(stacks_like "$entry;.*")" "$all" "those that reach the entry code: $(head -n 5 stacks)"
	assert_that "$(stacks_like "$entry(;ksys_write;vfs_write(;rw_verify_area)?(;security_file_permission)?)?;[^;]*") >= 0.9 * $all" \
		"those with the path of a write: $(head -n 5 stacks)"
	assert_lacks stacks write_null
}

test_a_test_build_checks_cached_steps_on_many_stacks() {
	grep -qa 'checks cached steps' /modules/kprof.ko || skip "this module is built without the self-check"
	load kprof
	kprof record -g -F 4001 -- toil mixed 1 0.01 1.5 >/dev/null
	kprof export --format folded --where process=toil --where context=kernel -o stacks
	assert_that "$(wc -l <stacks) > 200" "distinct stacks"
	assert_that "$(stacks_like '.*;(entry_SYSCALL_64[a-z_]*|asm_[a-z_]+);.*') > 0.9 * $(stacks_like '.*')" \
		"stacks that reach the entry code"
}

test_stacks_see_through_the_function_graph_tracer() {
	local tracing=/sys/kernel/tracing

	need_config FUNCTION_GRAPH_TRACER
	need_config X86
	load kprof
	mount_tracefs
	echo get_random_bytes_user >$tracing/set_ftrace_filter
	echo function_graph >$tracing/current_tracer
	kprof record -g -- mixed 300 0 0 0 1 >/dev/null || :
	echo nop >$tracing/current_tracer
	kprof export --format folded --where 'symbol=*chacha*' --where process=mixed -o stacks
	assert_has stacks 'sys_getrandom;get_random_bytes_user;'
	assert_lacks stacks return_to_handler
}
