# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# User stacks of code with no frame pointers are whole, and right frame by frame.

# A frame of the C library's. Only some builds of it have names for their static functions.
LIBC='(_[^;]*|libc_start[^;]*|[mq]sort[^;]*|start(_thread)?|thread_start|clone3?|(libc.so|paths-)[^;]*:unknown[^;]*|sift|trinkle|cycle|pntz|sh[lr]|mem(cpy|move)|wrapper_cmp)'
MAIN="(_start|paths[^;]*:unknown)(;$LIBC){1,3};main"

# assert_paths 'FILTER...' REGEX: each stack that those filters leave has that path, after its process.
assert_paths() {
	local filter filters=() wrong

	for filter in $1; do
		filters+=(--where "$filter")
	done
	kprof export --format folded "${filters[@]}" -o stacks 2>/dev/null
	assert_that "$(awk '{ sum += $NF } END { print sum + 0 }' stacks) >= ${LEAST:-20}" "samples with $1"
	wrong=$(grep -Ev "^[^;]*;($2) [0-9]+\$" stacks | sed -n 1,5p) || :
	assert_eq "$wrong" '' "stacks with $1 that are not $2"
}

# stack_count FIELD: from the audit.
stack_count() {
	kprof report --json -n 1 2>/dev/null | jq ".meta.stacks.$1"
}

# assert_whole PROCESS PERCENT [FILTER]: at least that much of its samples.
assert_whole() {
	kprof export --format folded --where "process=$1" ${3:+--where "$3"} -o stacks 2>/dev/null
	assert_that "$(awk '{ all += $NF } !/truncated/ { whole += $NF } END { print 100 * whole / all }' stacks) >= $2" \
		"whole stacks, with $(grep -m 3 truncated stacks)"
}

# While the kernel delivers a signal or frees a thread's stack, there may be no user stack to follow.
assert_all_whole() {
	assert_whole "$1" 100 context=user
	assert_whole "$1" 99
}

check_the_sort() {
	local mode=$1 sort="$MAIN;$1;sort(;$LIBC)+"

	assert_paths "stack=$mode symbol=compare" "$sort;compare"
	assert_paths "stack=$mode symbol=leaf" "$MAIN;$mode;sort(;$LIBC|;setitimer|;clock_gettime|;[^;]*@plt|;[^;]*vdso[^;]*)*(;compare)?;[^;]*;on_signal;leaf"
	assert_has stacks ';compare;[^;]*;on_signal;leaf'
}

test_a_path_through_qsort_and_a_signal_handler_is_right() {
	local program

	load kprof
	for program in "$WORKLOADS"/paths{,-static,-musl,-musl-static}; do
		[ -e "$program" ] || continue
		# Otherwise a signal could come in the dynamic linker, which is on no known path.
		LD_BIND_NOW=1 kprof record -g -- "$program" 400 signals altstack thread 2>/dev/null
		check_the_sort signals
		check_the_sort altstack
		assert_paths 'stack=in_thread symbol=leaf' "($LIBC;){1,3}in_thread;leaf"
		# musl has no tables, and from some of its instructions no return can be reached.
		if [[ $program = *musl* ]]; then
			assert_whole 'paths*' 97
		else
			assert_all_whole 'paths*'
		fi
	done
}

test_stubs_the_vdso_faults_and_loaded_libraries_have_their_callers() {
	load kprof
	show_debug_files
	LIBRARY=$WORKLOADS/libshared.so kprof record -g -- paths 200 stubs stubs stubs stubs vdso faults loaded 2>notes
	hide_debug_files
	assert_all_whole paths
	assert_lacks notes truncated
	assert_paths 'symbol=brief' "$MAIN;stubs;brief"
	LEAST=5 assert_paths 'symbol=*@plt stack=brief' "$MAIN;stubs;brief;[^;]*@plt"
	assert_paths 'image=?vdso? stack=vdso' "$MAIN;vdso(;$LIBC|;clock_gettime)(;[^;]*){1,3}"
	assert_paths 'stack=touch context=kernel' "$MAIN;faults;touch;(asm_[a-z_]*|el0t_64_[a-z]*)(;.*)?"
	assert_has stacks 'touch;(asm_exc_page_fault|el0t_64_sync);.*handle_mm_fault'
	assert_paths 'syscall=madvise process=paths' "$MAIN;faults;[^;]*madvise;(entry_SYSCALL_64|el0t_64_sync).*"
	assert_paths 'symbol=shared_inner' "$MAIN;loaded;shared_work;shared_inner"
}

# The ring holds all of these copies, however long the host keeps the recorder waiting for files.
test_a_stack_of_90_kb_is_whole() {
	load kprof
	kprof record -g -F 97 -- paths 350 large 2>/dev/null
	assert_all_whole paths
	assert_paths 'symbol=leaf' "$MAIN;large(;descend){3};leaf"
}

test_waits_have_their_callers_even_if_they_never_end() {
	local nap="(;$LIBC|;usleep|;nanosleep|;clock_nanosleep[^;]*)+;(entry_SYSCALL_64|el0t_64_sync).*" long short

	load kprof
	paths 1 forever &
	wait_for grep -q 'S (sleeping)' "/proc/$!/status"
	kprof record -g --wall -- paths 400 naps >naps.ns 2>/dev/null
	kprof export --waits --format folded --where process=paths --where state=sleep -o stacks
	assert_eq "$(grep -Ev "^(.idle.;)?paths;.sleep.;$MAIN;(naps;(long|short)_nap$nap|forever;[^;]*pause;.*)" stacks)" '' "other paths"
	assert_has stacks ';forever;'
	read -r long short <naps.ns
	kprof export --waits --format folded --where process=paths -o stacks
	assert_near "$(awk '/long_nap/ { long += $NF } /short_nap/ { short += $NF } END { print 100 * long / (long + short) }' stacks)" \
		"$(percent "$long" "$long + $short")" 3 "the long naps' share"
}

# They start once the recorder has read what it needs only once, which here takes longer than one lives.
test_brief_processes_in_containers_are_whole_after_their_files_have_gone() {
	load kprof
	mkdir box
	# shellcheck disable=SC2016
	kprof record -g -- unshare --mount --pid --fork sh -c 'mount -t tmpfs box box; cp "$0" box; sleep 0.5
		for i in $(seq 20); do box/paths 20 thread; done; rm box/paths' "$WORKLOADS/paths" 2>/dev/null
	LEAST=250 assert_paths symbol=leaf "($LIBC;){1,3}in_thread;leaf"
	assert_all_whole paths
}

test_a_thread_is_whole_before_its_first_instruction() {
	load kprof
	kprof record -g -- paths 2000 newborn 2>/dev/null
	LEAST=10 assert_paths 'process=paths stack=schedule_tail' "$LIBC;ret_from_fork.*"
}

test_generated_code_is_passed_by_its_frame_pointer() {
	local mode

	load kprof
	for mode in jit memfd; do
		kprof record -g -- unshare --mount --pid --fork sh -c \
			"mount -t tmpfs tmp /tmp; paths 300 $mode; :" 2>/dev/null
		# Before it has made its frame, there is none to follow.
		assert_paths symbol=jitted "($MAIN;$mode;run_code|.truncated.);jitted"
		assert_whole paths 98 stack=jitted
		assert_paths symbol=leaf "$MAIN;$mode;run_code;jitted;leaf"
	done
}

test_moved_code_does_not_take_the_names_of_what_was_there() {
	need_config KPROBES
	load kprof
	kprof record -- paths 100 moved 2>/dev/null
	assert_eq "$(samples --where symbol=decoy)" 0 "samples in what was there"
	assert_that "$(samples --where symbol=jitted) > 20" "samples in the moved code"
}

test_a_stack_that_is_not_whole_is_marked_and_counted_by_cause() {
	local half

	load kprof
	kprof record -g -F 250 -- paths 400 too_large too_deep 2>/dev/null
	assert_paths 'symbol=leaf' '.truncated.(;descend)+;leaf'
	half=$(($(samples kprof.data --where symbol=leaf --where symbol=descend) / 2))
	assert_near "$(stack_count truncated.memory)" $half 5 "samples beyond the copy"
	assert_near "$(stack_count truncated.too_deep)" $half 5 "samples with too many frames"
	kprof status kprof.data >rows 2>notes
	assert_has notes '[0-9]% of the busy samples have .truncated. stacks: .*memory [0-9.]+%.* too_deep [0-9.]+%'
}

test_a_recorder_that_falls_behind_loses_callers_and_no_count() {
	load kprof
	# shellcheck disable=SC2016
	kprof record -g -- sh -c 'kill -STOP $PPID; paths 800 large; kill -CONT $PPID' 2>/dev/null
	assert_near "$(samples --where process=paths --where symbol=leaf)" 798 24 "samples"
	assert_that "$(stack_count truncated.no_copy) > 300" "samples with no copy"
	assert_paths symbol=leaf "$MAIN;large(;descend){3};leaf|.truncated.;leaf"
}

test_stack_bytes_reach_no_file() {
	load kprof
	kprof record -g --wall -- paths 50 large 2>/dev/null
	assert_that "$(stack_count whole) > 40" "whole stacks"
	zcat -f kprof.data >bytes
	assert_has bytes descend
	assert_lacks bytes 'a secret'
}

test_frame_pointers_give_a_whole_stack_or_a_marked_one_with_no_gap() {
	load kprof
	kprof record -g --unwind fp -- paths-fp 400 large signals 2>/dev/null
	assert_paths 'symbol=leaf stack=descend' "($LIBC;|_start;){0,3}main;large(;descend){3};leaf"
	assert_paths symbol=compare "(.truncated.;$LIBC|($LIBC;|_start;)*main;signals;sort(;$LIBC)+)(;$LIBC)*;compare"
	kprof record -g --unwind fp -- paths 100 large 2>/dev/null
	assert_paths symbol=leaf '.truncated.(;large)?(;descend)*;leaf'
	assert_that "$(stack_count truncated.frame_pointer) > 80" "samples with no frame pointer"
}
