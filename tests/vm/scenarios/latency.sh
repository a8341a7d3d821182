# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The worst stalls, and who wakes whom.

# worst FIELD...: of the first row of latency.json.
worst() {
	jq -r ".rows[0] | [$(printf '.%s,' "$@") empty] | join(\" \")" latency.json
}

# Where instructions are counted, QEMU's arm64 stops the other CPUs while one has interrupts off.
watched_cpus() {
	if has_config X86; then echo "0-$(($(nproc) - 1))"; else echo 0; fi
}

assert_the_stall_is_first() {
	local spent
	read -ra spent <<<"$(timings stall)"

	assert_eq "$(worst type image site cpu count bound)" 'irqs-off stall stall_once 0 1 true'
	assert_near "$(percent "$(worst max_ns)" "${spent[0]}")" 100 10 "$1: the stall, of its own timing"
	assert_that "$(worst max_ns) <= ${spent[0]} + 100000" "a lower bound"
}

test_one_long_section_among_seconds_of_short_ones_comes_first() {
	local source

	for source in $(time_sources); do
		load kprof "source=$source" "cpus=$(watched_cpus)"
		load stall
		on_cpu 0 work stall 2000
		kprof latency --json >latency.json 2>notes
		assert_the_stall_is_first "$source"
		assert_has notes 'lower bound.* may be 2 ms longer'
		rmmod kprof stall
	done
}

# The stall comes after the first drain. --locks is slow to start, which must not move its time.
test_a_recording_has_the_worst_one_with_its_time_and_stack() {
	local began_ns

	load kprof
	load stall
	kprof record -g --locks -C "$(watched_cpus)" -- taskset -c 0 bash -c 'echo 3000 >/sys/module/stall/parameters/run' 2>/dev/null
	kprof latency --json >latency.json 2>/dev/null
	assert_the_stall_is_first "recorded"
	read -r _ began_ns <<<"$(timings stall)"
	assert_that "$(worst at) > $began_ns / 1e9 && $(worst at) < $(jq '.meta.runs[0].seconds' latency.json) - 3 + $began_ns / 1e9" "its time"
	[[ $(worst stack) == *';vfs_write;'*';stall:stall_once' ]] || fail "its stack is $(worst stack)"
}

test_a_long_handler_has_its_length() {
	! has_config PREEMPT_RT || skip "on PREEMPT_RT this handler is a thread"
	load kprof
	load edu
	pin_edu_to 0
	on_cpu 0 work edu 500
	cat /dev/kprof >kprof.data
	kprof irq --json >irq.json 2>/dev/null
	kprof latency --json 2>/dev/null | jq '.rows |= map(select(.site == "edu_interrupt"))' >latency.json
	assert_eq "$(worst type bound)" 'hardirq false'
	assert_eq "$(jq '.rows[0].max_ns' latency.json)" "$(jq '[.rows[] | select(.name == "edu").max_ns] | max' irq.json)"
}

test_stolen_time_is_no_section() {
	load stall stolen=1
	on_cpu 0 work stall 200
	load kprof
	on_cpu 0 work stall 400
	kprof latency --json >latency.json 2>notes
	assert_eq "$(jq '[.rows[] | select(.site == "stall_once")] | length' latency.json)" 0 "its rows"
	assert_has notes 'stopped a CPU for up to 30\.[0-9] ms'
}

# It outlasts a slice, so a drain is always waiting at its end.
test_a_drain_at_its_end_changes_neither_a_section_nor_a_pause() {
	local stolen rows=()

	need_cpus 2
	load stall stolen=1 once_ms=90
	on_cpu 0 work stall 200
	load kprof
	for stolen in 1 0; do
		echo $stolen >/sys/module/stall/parameters/stolen
		on_cpu 1 kprof record -g -C 0 -- taskset -c 0 sh -c 'echo 400 >/sys/module/stall/parameters/run' 2>/dev/null
		rows+=("$(kprof latency --json 2>/dev/null | jq -c '[.rows[] | select(.site == "stall_once").stack | test("vfs_write")]')")
	done
	assert_eq "${rows[*]}" '[] [true]'
}

# On PREEMPT_RT, only the timer of a real-time thread wakes it straight from the interrupt.
# The shell wakes a sleeper of lower priority and then keeps the CPU. It starts no program in between:
# that may block, and the sleeper would then be preempted, which is no wake-up.
test_a_wake_up_behind_a_real_time_thread_is_a_latency() {
	load kprof
	load split
	# shellcheck disable=SC2016
	kprof record --wall -- taskset -c 0 chrt -f 2 bash -c 'coproc chrt -f 1 relay napper
		echo >&${COPROC[1]}; read -u ${COPROC[0]}; sleep 0.1
		echo >&${COPROC[1]}; echo 200 >/sys/module/split/parameters/run; read -u ${COPROC[0]}' 2>/dev/null
	kprof latency --json 2>/dev/null | jq '.rows |= map(select(.site == "napper"))' >latency.json
	assert_eq "$(worst type cpu)" 'wakeup 0'
	assert_that "$(worst max_ns) > 200e6 && $(worst max_ns) < 230e6" "the delay"
}

# chief_waker PROCESS: without its number, and with its percentage of that program's sleep.
chief_waker() {
	kprof report --waits --json --by waker --where "process=$1" --where state=sleep 2>/dev/null |
		jq -r '"\(.rows[0].waker | sub("/[0-9]+$"; "")) \(100 * .rows[0].microseconds / ([.rows[].microseconds] | add) | round)"'
}

test_a_pipeline_has_its_wakers_and_their_chain() {
	load kprof
	kprof record --wall -- bash -c 'relay source 300 5000 | relay filter | relay sink >/dev/null' 2>/dev/null
	assert_eq "$(chief_waker source)" 'timer:hrtimer_wakeup 100'
	assert_eq "$(chief_waker filter)" 'source 100'
	assert_eq "$(chief_waker sink)" 'filter 100'
	kprof wall --wakers --where process=sink >chains 2>/dev/null
	assert_has chains ' 300 .* timer:hrtimer_wakeup -> source/[0-9]+ -> filter/[0-9]+ -> sink/[0-9]+$'
}

# The long sleep spans the first drain.
test_one_long_sleep_differs_from_many_short_ones() {
	load kprof
	kprof record --wall -- chrt -f 1 bash -c 'relay once 1 1500000 & relay often 100 10000; wait' >/dev/null 2>&1
	kprof report --waits --json --by process --where 'symbol=*nanosleep' --where state=sleep >waits.json 2>/dev/null
	assert_eq "$(jq -c '[.rows[] | [.process, .count, (.p99_ns / 1e7 | round)]]' waits.json)" \
		'[["once",1,150],["often",100,1]]'
	assert_eq "$(chief_waker once)" 'timer:hrtimer_wakeup 100'
}

test_a_handler_thread_is_woken_by_its_irq() {
	local line

	load kprof
	load edu handler_us=0 thread_us=100
	line=$(edu_irq)
	kprof record --wall -- sh -c 'echo 200 >/sys/module/edu/parameters/run' 2>/dev/null
	kprof report --waits --json --by waker --where "process=irq/$line-edu" --where state=sleep >waits.json 2>/dev/null
	assert_eq "$(jq -r '[.rows[].waker | select(. != "")] | join(" ")' waits.json)" "irq:$line:edu"
}

test_a_packet_over_the_loopback_wakes_for_its_sender() {
	need_config INET
	load kprof
	/busybox ip link set lo up
	/busybox nc -l -p 7000 >/dev/null &
	wait_for grep -qi ':1B58 ' /proc/net/tcp /proc/net/tcp6
	kprof record --wall -- bash -c 'relay source 100 5000 >/dev/tcp/127.0.0.1/7000'
	kprof report --waits --json --by waker --where "pid=$!" --where state=sleep >waits.json 2>/dev/null
	[[ $(jq -r '.rows | max_by(.count).waker' waits.json) == source/* ]] || fail "$(jq -c .rows waits.json)"
}
