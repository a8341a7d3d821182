# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Each program's ledger adds up to its life.

# seconds PROCESS [JQ-CONDITION]: over the rows in ledger.json.
seconds() {
	jq "[.rows[] | select(.process == \"$1\" and (${2:-true})) | .seconds] | add // 0" ledger.json
}

# assert_part PROCESS JQ-CONDITION NANOSECONDS LIFETIME WHAT
assert_part() {
	assert_near "$(percent "$(seconds "$1" "$2") * 1e9" "$4")" "$(percent "$3" "$4")" 5 "$1, $5"
}

assert_ledger() {
	local life own library cpu running waiting

	read -r life own library cpu running waiting <"$1.ns"
	assert_near "$(percent "$(seconds "$1" '.state != "unexplained"') * 1e9" "$life")" 100 2 "$1, all parts"
	assert_part "$1" ".state == \"user\" and .what == \"$1\"" "$own" "$life" "own code"
	assert_part "$1" '.state == "user" and .what == "libshared.so"' "$library" "$life" library
	assert_part "$1" '.state | IN("user", "syscall", "fault", "interrupted")' "$running" "$life" "on a CPU"
	assert_part "$1" '.state == "runnable"' "$waiting" "$life" runnable
	assert_part "$1" '.state == "blocked"' $((life - cpu - waiting)) "$life" blocked
}

test_a_client_a_relay_and_a_server_each_add_up() {
	local name

	load kprof
	cp "$TOOLS/workloads/libshared.so" .
	for name in client relay server; do
		cp "$TOOLS/workloads/chain" $name
	done
	./client client 0 >/dev/null

	on_cpu 0 kprof record --wall -F 2003 -- sh -c './client client 5000 >client.ns &
		./relay relay 5000 >relay.ns & ./server server 5000 >server.ns; wait'
	kprof wall --json >ledger.json
	cp kprof.data /out/chain.data
	for name in client relay server; do
		assert_ledger $name
	done
	assert_that "$(seconds client '.what == "clock_nanosleep" and .wait == "sleep" and .function == "do_nanosleep"') > 3" \
		"the client's sleep"
	assert_that "$(seconds relay '.state == "runnable"') > 3" "the relay's starvation"
}

test_a_task_that_sleeps_through_all_of_it_is_counted() {
	load kprof
	cp /usr/bin/sleep dormouse
	./dormouse 100 &
	until grep -q "(dormouse) S" "/proc/$!/stat"; do sleep 0.05; done
	kprof record --wall -d 1.5
	kprof wall --json >ledger.json
	assert_near "$(seconds dormouse '.what == "clock_nanosleep" and .function == "do_nanosleep"')" \
		"$(jq '.meta.runs[0].seconds' ledger.json)" 0.05 "seconds asleep"
	assert_eq "$(seconds kthreadd)" 0 "a kernel thread, unasked"
	kprof wall --kernel-threads --json >ledger.json
	assert_that "$(seconds kthreadd) > 1.4" "a kernel thread's life"
}

test_io_waits_are_told_from_sleeps_and_have_stacks() {
	load_nvme
	load kprof
	kprof record --wall -g -- dd if="$DISK" of=/dev/null bs=4k iflag=direct count=3000 status=none
	kprof wall --json >ledger.json
	assert_that "$(seconds dd '.what == "read" and .wait == "io"') > 0" "waits for the disk"
	assert_eq "$(seconds dd '.what == "read" and .wait == "sleep"')" 0 "sleeps in read"
	kprof report --tree --waits --where process=dd --where syscall=read >tree
	assert_has tree 'MICROSECONDS'
	assert_has tree 'blkdev_read_iter'
	assert_has tree 'libc.so.6'
}

# The remembered stacks of the short walk must give what the full walk gives.
test_the_function_that_waited_is_the_same_with_and_without_stacks() {
	local flags

	load kprof
	for flags in --wall '--wall -g'; do
		# shellcheck disable=SC2086
		kprof record $flags -- sh -c 'pingpong 300; sleep 0.1' >/dev/null
		kprof wall --json | jq -c '[.rows[] | select(.process == "pingpong" and .what == "read" and
			.wait == "sleep") | .function] | unique' >>functions
	done
	assert_eq "$(sort -u functions | wc -l)" 1 "different answers"
	assert_has functions '^\["(anon_)?pipe_read"\]$'
}

test_a_32_bit_task_has_its_own_system_call_names() {
	[ -e "$TOOLS/workloads/nap32" ] || skip "the 32-bit workload is for x86"
	load kprof
	kprof record --wall -- nap32
	kprof wall --json >ledger.json
	assert_that "$(seconds nap32 '.what == "nanosleep"') >= 0.29" "seconds in nanosleep"
}

test_short_tasks_leak_no_slot_and_a_full_table_is_reported() {
	local slots

	slots=$(($(cut -d ' ' -f 4 /proc/loadavg | cut -d / -f 2) + 100))
	load kprof max_threads=$slots
	kprof record --wall -- churn 5000 10
	kprof wall --where process=churn >ledger 2>warnings
	assert_lacks warnings 'table was full'
	assert_has ledger 'lifetime +5001 threads'

	kprof record --wall -- churn 250 250
	kprof status kprof.data >rows 2>warnings
	assert_has warnings 'some time of [0-9]{3} threads.*larger max_threads'
}

# CPU 1 is idle but for a long handler, so the wake-up's IPI has to wait. The workload's own timing
# is only a bound: it starts before the wake-up, and QEMU may run the handler's CPU in between.
test_the_delay_of_a_wake_up_is_runnable_time() {
	local trace=/sys/kernel/tracing/instances/wakeups bound_ns traced runnable

	need_cpus 2
	! has_config PREEMPT_RT || skip "handlers are threads here, and hold no IPI off"
	load edu handler_us=4000
	pin_edu_to 1
	load kprof
	mount_tracefs
	mkdir $trace
	echo mono >$trace/trace_clock
	echo 0 >$trace/options/irq-info
	echo 'comm == "woken"' >$trace/events/sched/sched_waking/filter
	echo 'next_comm == "woken"' >$trace/events/sched/sched_switch/filter
	echo sched_waking sched_switch >$trace/set_event
	bound_ns=$(on_cpu 0 kprof record --wall -- wakeups 150 /sys/module/edu/parameters/raise)
	traced=$(awk '/ sched_waking: / { woke = $3 + 0 }
		/ sched_switch: / && woke { sum += $3 - woke; woke = 0 } END { print sum + 0 }' $trace/trace)
	rmdir $trace
	kprof wall --json >ledger.json
	runnable=$(seconds woken '.state == "runnable"')
	assert_that "$traced > 150 * 0.0005" "the traced delays"
	assert_near "$(percent "$runnable" "$traced")" 100 1 "runnable, as a percentage of the traced delays"
	assert_that "$runnable * 1e9 < $bound_ns" "runnable, against the workload's own timing"
}

# More threads than a table of waits has room for, so that it is flushed again and again.
test_many_switches_take_no_room_from_the_samples() {
	load kprof autostart=0 table_kb=32 store_mb=1
	kprof record --wall -F 199 -- ring 200 200 2>warnings
	assert_lacks warnings dropped
	assert_that "$(samples) > 300" samples
}
