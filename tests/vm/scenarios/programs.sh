# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# User code gets the name of the file that was mapped when it ran.

test_three_programs_that_share_a_library_are_each_split() {
	local name

	load kprof
	cp "$WORKLOADS/libshared.so" .
	for name in alpha beta gamma; do
		cp "$WORKLOADS/mixed" $name
	done
	kprof record -F 4001 -- sh -c './alpha 1800 4 2 1 1 >alpha.ns & ./beta 1800 1 4 2 1 >beta.ns &
		./gamma 1800 1 1 2 3 >gamma.ns; wait'
	# A program books ticks, preemptions and the reading of its own clock to whatever part they
	# fall in. So compare the kernel time that it books as such: its calls of getrandom().
	kprof report --by process,image,syscall --json |
		jq '.rows |= map(select(.image != "vmlinux" or .syscall == "getrandom"))' >report.json
	for name in alpha beta gamma; do
		jq -r ".rows[] | select(.process == \"$name\") | \"\(.samples) \(.image)\"" report.json >rows
		assert_split rows "$name libshared.so libc.so.6 vmlinux" "$(<$name.ns)"
	done
}

test_a_static_function_is_named_across_short_processes_after_its_file_is_deleted() {
	local in_library

	load kprof
	cp "$WORKLOADS"/{mixed,libshared.so} .
	# shellcheck disable=SC2016
	kprof record -- sh -c 'for i in $(seq 100); do ./mixed 20 0 1 0 0; done; rm libshared.so' >/dev/null
	in_library=$(samples --where image=libshared.so)
	assert_that "$(samples --where symbol=shared_inner) > 0.97 * $in_library" "the function's share"
	assert_that "$(values pid --where symbol=shared_inner | wc -w) >= 98" "processes seen in it"
	assert_eq "$(samples --where 'image=?unmapped?')" 0 "samples with no mapping"
}

test_a_library_that_is_replaced_or_deleted_while_it_runs_keeps_its_names() {
	load kprof
	cp "$WORKLOADS"/{mixed,libshared.so} .
	./mixed 99999 0 1 0 0 &
	until grep -q libshared "/proc/$!/maps"; do sleep 0.05; done
	rm libshared.so mixed
	cp "$WORKLOADS/libsecond.so" libshared.so
	kprof record -d 0.3
	assert_eq "$(values symbol --where image=libshared.so --where 'symbol=*inner')" shared_inner
}

test_libraries_in_turn_at_one_address_are_told_apart() {
	local first second

	load kprof
	kprof record -- plugins "$WORKLOADS"/lib{shared,second}.so >addresses
	assert_eq "$(sort -u addresses | wc -l)" 1 "addresses used"
	first=$(samples --where symbol=shared_inner --where image=libshared.so)
	second=$(samples --where symbol=second_inner --where image=libsecond.so)
	assert_that "$first > 30 && $second > 1.3 * $first" "samples in the two libraries"
	assert_eq "$(samples --where 'image=?unmapped?')" 0 "samples with no mapping"
}

test_threads_forks_and_execs_are_followed() {
	load kprof
	kprof record -- family >/dev/null
	assert_eq "$(values process --where symbol=thread_work)" family
	values thread --where symbol=thread_work >threads
	assert_has threads '^helper/[0-9]+'
	assert_eq "$(values process --where symbol=child_work)" family
	[ "$(values pid --where symbol=child_work)" != "$(values pid --where symbol=thread_work)" ]
	assert_eq "$(values image --where process=spin --where symbol=main)" spin
	assert_eq "$(values pid --where image=spin)" "$(values pid --where symbol=thread_work)"
}

test_one_path_in_two_containers_is_two_files() {
	load kprof
	cp "$WORKLOADS"/{mixed,libshared.so} .
	kprof record -- sh -c "./mixed 200 0 1 0 0 & unshare --mount --pid --fork sh -c \
		'mount --bind $WORKLOADS/libsecond.so libshared.so; ./mixed 200 0 1 0 0'; wait" >/dev/null
	assert_that "$(samples --where symbol=shared_inner) > 50" "samples outside"
	assert_that "$(samples --where symbol=second_inner) > 50" "samples inside"
	[ "$(values pid --where symbol=shared_inner)" != "$(values pid --where symbol=second_inner)" ]
}

test_jit_and_bpf_code_get_their_own_names() {
	need_config BPF_JIT
	load kprof
	kprof record -- generated
	assert_that "$(samples --where 'symbol=jitted loop') > 20" "samples in the JIT's code"
	assert_that "$(samples --where 'symbol=bpf_prog_*_divide') > 20" "samples in the BPF program"

	kprof reset
	generated
	kprofread >rows
	assert_lacks rows divide
	assert_that "$(ticks rows '.unknown.') > 20" "unnamed samples of the load-time run"
}

test_a_process_whose_main_thread_has_exited_is_named() {
	load kprof
	headless &
	wait_for grep -q '(headless) Z' "/proc/$!/stat"
	kprof record -p $! -d 0.3
	assert_that "$(samples --where symbol=survivor_work) > 200" "named samples"
	assert_eq "$(samples --where 'image=?unmapped?')" 0 "samples with no mapping"
}

test_a_recorder_in_a_time_namespace_names_user_code() {
	local offset

	need_config TIME_NS
	load kprof
	for offset in -1 100000; do
		unshare --time --fork --monotonic=$offset --boottime=5000 kprof record -- mixed 300 0 1 0 0 >/dev/null
		assert_that "$(samples --where symbol=shared_inner) > 200" "named samples at $offset s"
		assert_eq "$(samples --where 'image=?unmapped?')" 0 "samples with no mapping"
	done
}

test_many_unmapped_samples_earn_a_warning() {
	load kprof
	spin &
	unshare --pid --fork --mount-proc kprof record -d 0.3 2>/dev/null
	kprof status kprof.data >rows 2>warnings
	assert_has warnings 'of the samples in user mode are .unmapped.: .*PID namespace'
}

test_a_cpu_that_the_c_library_does_not_count_is_followed() {
	need_cpus 2
	load kprof
	echo 0 >possible
	unshare --mount sh -c 'mount --bind possible /sys/devices/system/cpu/possible
		kprof record -- taskset -c 1 mixed 300 0 1 0 0' >/dev/null
	assert_that "$(samples --where symbol=shared_inner) > 200" "named samples"
}
