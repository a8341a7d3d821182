# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# kprof record as a command: how it starts, ends and fails.

test_the_top_ten_functions_agree_with_perf() {
	local share name

	command -v perf || skip "this guest has no perf"
	load kprof
	perf record -q -a -F 1999 -o perf.data -- kprof record -F 2003 -- many
	perf script -i perf.data -F ip,sym | awk '$2 ~ /^part_/ { n[$2]++ } END { for (f in n) print n[f], f }' |
		sort -rn >theirs
	kprof report --where image=many --json | jq -r '.rows[] | "\(.samples) \(.symbol)"' >ours
	assert_eq "$(head -n 10 ours | cut -d ' ' -f 2 | sort)" "$(head -n 10 theirs | cut -d ' ' -f 2 | sort)"

	# Four standard deviations of the difference of two shares.
	for name in $(head -n 10 theirs | cut -d ' ' -f 2); do
		share=$(percent "$(ticks theirs "$name")" "$(ticks theirs 'part_.*')")
		assert_near "$(percent "$(ticks ours "$name")" "$(ticks ours 'part_.*')")" "$share" \
			"4 * sqrt($share * (100 - $share) * (1 / $(ticks ours 'part_.*') + 1 / $(ticks theirs 'part_.*')))" "$name"
	done
}

test_a_killed_recorder_leaves_a_checkpoint_and_frees_the_sampler() {
	local paused

	load kprof
	kprof record &
	wait_for is_paused
	paused=$(total taken)
	assert_fails 1 "recording by kprof \(pid $!\)" kprof reset
	assert_fails 1 'holds the sampler' kprof record -o other -d 1
	wait_for test -s kprof.data
	assert_eq "$(total taken)" "$paused" "samples of the paused run"
	kill -9 $!
	wait $! || :

	assert_that "$(samples) > 500" "samples in the checkpoint"
	kprof status --json kprof.data >audit 2>warnings
	assert_has warnings 'this is a checkpoint'
	assert_eq "$(jq '.meta.runs[0].checkpoint' audit)" true
	assert_eq "$(stat -c %a kprof.data) $(echo *.data* other*)" '600 kprof.data other*'
	sleep 0.1
	assert_that "$(total taken) > $paused" "samples after the recording"
}

test_the_first_checkpoint_and_the_later_ones_name_user_code() {
	load kprof
	kprof record -F 199 -- mixed 99000 0 1 0 0 >/dev/null &
	wait_for test -s kprof.data
	cp kprof.data first
	sleep 9.5
	cp kprof.data second
	pkill mixed
	wait $! || :
	assert_eq "$(values symbol first --where image=libshared.so -n 1)" shared_inner
	gunzip <second >plain
	assert_has plain shared_inner
}

test_ctrl_c_ends_it_cleanly_and_a_terminal_shows_progress() {
	mount_terminals
	load kprof
	{ wait_for test -s kprof.data && printf '\003' && sleep 1; } |
		timeout -s KILL 120 script -qec 'exec kprof record' /dev/null >screen
	assert_has screen 'recording: [0-9]+ s'
	assert_has screen 'wrote kprof.data'
	kprofread -p kprof.data >rows 2>summary
	assert_lacks summary checkpoint
	assert_has rows ' total '
}

test_the_commands_status_is_returned_and_a_failed_start_leaves_the_file() {
	load kprof
	assert_fails 7 'wrote' kprof record -- sh -c 'exit 7'
	cp kprof.data before
	assert_fails 127 'cannot run' kprof record -- no-such-command
	assert_fails 1 'no process' kprof record -p 4000000
	assert_fails 1 'CPUs' kprof record -C 999 -- touch ran
	cmp kprof.data before
	[ ! -e ran ]
}

test_a_full_disk_keeps_the_last_checkpoint_and_the_rest_goes_elsewhere() {
	load kprof
	mkdir small
	mount -t tmpfs -o size=512k small small
	TMPDIR=$PWD assert_fails 1 'whole recording is in' kprof record -o small/kprof.data -- \
		sh -c 'until [ -s small/kprof.data ]; do sleep 0.1; done; cat /dev/zero >small/filler; sleep 0.3'
	assert_that "$(samples small/kprof.data) > 500" "samples in the checkpoint"
	assert_that "$(samples kprof-*) > $(samples small/kprof.data)" "samples in the rescued file"
	umount small
}

test_a_series_of_files_loses_nothing_between_them() {
	load kprof
	kprof record -C 0 --every 0.3 -d 1.5 -o part
	assert_that "$(echo part.* | wc -w) >= 4" files
	kprof merge -o kprof.data part.*
	kprof status --json kprof.data >audit
	assert_near "$(jq '[.rows[] | .taken + .missed] | add' audit)" \
		"$(jq '[.meta.runs[].seconds] | add * 997' audit)" 10 "periods accounted for"
	assert_that "$(jq '[.meta.runs[].seconds] | add' audit) >= 1.5" seconds
	assert_eq "$(samples)" "$(jq '[.rows[].taken] | add' audit)"
}

test_a_series_keeps_within_its_room_and_removes_nothing_else() {
	local name

	load kprof
	for name in part.20{19,20,21}0101T000000.000Z {apart,part}.20180101T000000.000Z.old part.notes; do
		head -c 400K /dev/zero >"$name"
	done
	kprof record --every 0.2 -d 0.5 --keep-mb 1 -o part
	assert_eq "$(echo part.20[012][019]0101* ./*.old ./*.notes)" \
		'part.20200101T000000.000Z part.20210101T000000.000Z ./apart.20180101T000000.000Z.old ./part.20180101T000000.000Z.old ./part.notes'
}

test_a_series_keeps_its_newest_files_after_the_clock_steps_back() {
	local name

	load kprof
	date -s 2030-01-01 >/dev/null
	for name in part.20300101T00000{1,2}.000Z; do
		head -c 510K /dev/zero >"$name"
	done
	date -s 2029-01-01 >/dev/null
	kprof record --every 0.2 -d 0.7 --keep-mb 1 -o part
	assert_eq "$(echo part.2030*)" part.20300101T000002.000Z
	assert_that "$(echo part.2029* | wc -w) >= 4" "new files"

	# The next recorder still knows which are the newer.
	head -c 1000K /dev/zero >>part.20300101T000002.000Z
	touch -d 2030-01-01 part.20300101T000002.000Z
	kprof record --every 1 -d 0.1 --keep-mb 1 -o part
	assert_eq "$(echo part.2030*)" 'part.2030*'
	assert_that "$(echo part.2029* | wc -w) >= 5" "new files"
}

test_a_running_server_is_recorded_with_its_children_and_each_p_counts() {
	local master other

	load kprof
	cp "$TOOLS/workloads/spin" worker
	cp "$TOOLS/workloads/spin" bystander
	sh -c 'sh -c "./worker; :"; :' &
	master=$!
	spin &
	other=$!
	./bystander &
	wait_for pgrep -x worker
	kprof record -p $master -d 0.3
	assert_eq "$(values process)" worker
	kprof record -p $master -p $other -d 0.3
	assert_eq "$(values process | xargs -n 1 | sort | xargs)" 'spin worker'
	noperf kprof record -p $master,$other -d 0.3
	assert_eq "$(values process | xargs -n 1 | sort | xargs)" 'spin worker'
	pkill -x worker

	sleep 100 &
	sleep 0.1
	kprof record -p $! -d 0.1 2>warnings
	assert_has warnings 'no sample fell in those processes'
}

test_a_number_that_is_used_again_is_another_process() {
	local recorder

	[ -e /proc/sys/kernel/ns_last_pid ] || skip "this kernel cannot choose the next PID"
	load kprof
	mkfifo go
	cp "$TOOLS/workloads/spin" stranger
	sh -c 'read -r _ <go; spin 20000000 & echo $! >child; wait; : >ended; read -r _ <go' >/dev/null &
	kprof record -p $! &
	recorder=$!
	wait_for is_paused
	echo >go
	wait_for test -e ended
	echo $(($(<child) - 1)) >/proc/sys/kernel/ns_last_pid
	./stranger 20000000 >/dev/null &
	assert_eq $! "$(<child)" "the stranger's number"
	wait $!
	echo >go
	wait $recorder
	assert_that "$(samples --where process=spin) > 100" "samples of the child"
	assert_eq "$(samples --where process=stranger)" 0 "samples of the stranger"
}

test_one_process_can_be_picked_and_a_pipe_written() {
	load kprof
	many &
	spin &
	kprof record -p $! -d 0.5 -o - | kprof report - --by process --json >report.json
	assert_eq "$(jq -c '[.rows[].process]' report.json)" '["spin"]'
	assert_lacks report.json 'add up'
}

test_without_perf_events_proc_serves() {
	load kprof
	noperf kprof record -- mixed 800 0 1 0 0 >/dev/null
	kprof status kprof.data >rows 2>warnings
	assert_has warnings 'no perf events.*misses shorter processes'
	assert_that "$(samples --where symbol=shared_inner) > 400" "named samples"
}

test_an_installed_module_is_loaded() {
	local dir

	dir=/lib/modules/$(uname -r)
	mv "$dir" "$dir.stock"
	mkdir "$dir"
	cp /modules/kprof.ko "$dir"
	depmod 2>/dev/null
	kprof record -d 0.1 2>log || :
	rm -r "${dir:?}"
	mv "$dir.stock" "$dir"
	assert_has log 'loaded the module'
	assert_that "$(samples) > 20" samples
}

# Such a task holds up a grace period of RCU tasks, and so whatever waits for one.
test_it_ends_while_a_task_loops_in_the_kernel() {
	need_cpus 2
	load split
	load kprof
	on_cpu 1 work split 8000 &
	sleep 0.1
	taskset -c 0 kprof record -d 0.3
	kill -0 $! || fail "the recorder waited for the loop to end"
	assert_that "$(samples --where image=split) > 250" "samples of the loop"
	wait
}
