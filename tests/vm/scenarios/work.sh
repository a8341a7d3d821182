# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Deferred work and IPIs: their timings, and whose they are.
# On a counted clock the CPUs' turns must be short, or one callback's time can hold another CPU's turn.

# In the order of the module's timings.
CALLBACKS=(workqueue:deferred_item tasklet:deferred_tasklet timer:deferred_timer
	timer:deferred_masked_timer hrtimer:deferred_hrtimer ipi:deferred_ipi irq_work:deferred_irq_work
	napi:deferred_poll)

# record_deferred MILLISECONDS [RECORD ARGUMENT...]
record_deferred() {
	kprof record --work "${@:2}" -- taskset -c 0 sh -c "echo $1 >/sys/module/deferred/parameters/run" 2>/dev/null
	kprof work --json >work.json 2>/dev/null
}

# work_sum FIELD TYPE:FUNCTION: over the rows of work.json. The function is a regular expression.
work_sum() {
	jq "[.rows[] | select(.type + \":\" + .function | test(\"^$2\$\")) | .$1] | add // 0" work.json
}

# Whether this kernel names that type of callback, and this machine can run it.
is_named() {
	case $1 in
	tasklet) grep -q __tracepoint_tasklet_entry "$MAP" || grep -q __traceiter_tasklet_entry /proc/kallsyms ;;
	ipi) [ "$(nproc)" -gt 1 ] && has_config KPROBES ;;
	irq_work) has_config KPROBES && ! has_config CC_IS_CLANG ;;
	esac
}

cpu_ns() {
	kprof status --json kprof.data 2>/dev/null | jq '.meta.samples * 1e9 / .meta.runs[0].hz'
}

# A share of 10% from 4,000 samples has a standard deviation of 0.5 points, and one of 40% 0.8.
test_each_callback_is_timed_and_all_are_their_modules() {
	local least most p99 spent i all=0 rounds whole

	load kprof
	load deferred each_us=2000
	record_deferred $((4000 / $(nproc)))
	read -ra spent <<<"$(timings deferred)"
	rounds=$(</sys/module/deferred/parameters/rounds) whole=$(cpu_ns)
	kprof report --json --by work,owner >shares.json 2>/dev/null
	for i in "${!CALLBACKS[@]}"; do
		is_named "${CALLBACKS[i]%:*}" || continue
		assert_near "$(percent "$(work_sum total_ns "${CALLBACKS[i]}")" "${spent[i]}")" 100 10 "${CALLBACKS[i]}"
		assert_near "$(jq "[.rows[] | select(.work == \"${CALLBACKS[i]}\" and .owner == \"deferred\").percent] | add // 0" shares.json)" \
			"$(percent "${spent[i]}" "$whole")" 2 "the share of ${CALLBACKS[i]}"
		[[ ${CALLBACKS[i]} == ipi:* ]] || assert_eq "$(work_sum count "${CALLBACKS[i]}")" "$rounds" "${CALLBACKS[i]}"
		all=$((all + spent[i]))
	done
	is_named tasklet || all=$((all + spent[1]))
	assert_near "$(share_of --where owner=deferred)" "$(percent "$all" "$whole")" 3 "the module's share"
	assert_eq "$(jq -c '[.rows[] | select(.function | startswith("deferred_")) | [.owner, .device]] | unique' work.json)" \
		'[["deferred",""],["deferred","deferred0"]]'
	# Own time leaves out the handlers that interrupt an item, but not the way into them.
	IFS=, read -r least most </sys/module/deferred/parameters/longest_item_ns
	p99=$(jq '[.rows[] | select(.function == "deferred_item").p99_ns] | max' work.json)
	echo "figure: the p99 of a work item that works for 4 ms and sleeps for 2: $p99 against $least to $most"
	assert_that "$p99 >= $least - 400000 && $p99 <= $most + 400000 && $p99 < 6000000" "the item's p99"
	assert_eq "$(work_sum count 'hrtimer:timer_tick')" 0 "rows for kprof's own tick"
	assert_that "$(work_sum count 'hrtimer:tick_.*') > 100" "rows for the kernel's tick"
	assert_eq "$(kprof irq --json 2>/dev/null | jq -c '[.rows[].type] | unique - ["hardirq", "thread"]')" '["softirq"]'
}

test_an_nmi_sees_inside_callbacks_that_hold_interrupts_off() {
	[[ $(time_sources) == *nmi ]] || skip "needs the nmi source"
	load kprof
	load deferred each_us=2000 kinds=$((1 << 4))
	record_deferred 500 --source nmi
	assert_eq "$(values symbol -C 0 --where work=hrtimer:deferred_hrtimer --where kind=exact --where owner=deferred -n 1)" memchr_inv
}

test_a_threaded_poll_is_timed_and_its_module_can_go() {
	local recorder spent

	grep -q ' napi_threaded_poll$' /proc/kallsyms || skip "this kernel has no threaded NAPI"
	load kprof
	kprof record --work 2>/dev/null &
	recorder=$!
	wait_for is_paused
	load deferred each_us=5000 kinds=$((1 << 7)) threaded=1
	work deferred 500
	spent=$(timings deferred | cut -d ' ' -f 8)
	rmmod deferred
	kill -TERM $recorder
	wait $recorder
	kprof work --json >work.json 2>/dev/null
	assert_near "$(percent "$(work_sum total_ns napi:deferred_poll)" "$spent")" 100 10 "the poll's time"
	assert_near "$(percent "$(samples --where work=napi:deferred_poll --where context=kernel) * 1e9 / 997" "$spent")" 100 10 \
		"the poll's samples"
}

# ipis REGEX FILE: the sum of those lines of a copy of /proc/interrupts.
ipis() {
	awk "/$1/"' { for (i = 2; $i ~ /^[0-9]+$/; i++) sum += $i } END { print sum + 0 }' "$2"
}

# Starting and stopping send some too, so the count must lie between the kernel's just inside and just outside.
test_ipis_are_counted_as_the_kernel_counts_them() {
	local line count inside

	need_cpus 2
	load kprof
	load deferred each_us=0 kinds=$((1 << 5 | 1 << 6))
	/busybox cat /proc/interrupts >before
	kprof record --work -- /busybox sh -c \
		'/busybox cat /proc/interrupts >first; echo 1000 >/sys/module/deferred/parameters/run; /busybox cat /proc/interrupts >last' 2>/dev/null
	/busybox cat /proc/interrupts >after
	kprof work --json >work.json 2>/dev/null
	for line in 'Rescheduling=reschedule' 'Function call=call_function(_single)?' 'IRQ work=irq_work'; do
		count=$(work_sum count "ipi:${line#*=}")
		inside=$(($(ipis "${line%=*}" last) - $(ipis "${line%=*}" first)))
		assert_that "$inside <= $count && $count <= $(ipis "${line%=*}" after) - $(ipis "${line%=*}" before)" "$line"
		assert_near "$count" "$inside" 50 "$line"
		echo "figure: ${line%=*}: $count, and $inside in /proc/interrupts"
	done
	assert_that "$(work_sum count 'ipi:call_function.*') > 2000" "IPIs"
}

test_the_sender_of_an_ipi_is_named_where_the_kernel_says() {
	need_cpus 2
	load kprof
	load deferred each_us=100 kinds=$((1 << 5))
	record_deferred 100
	if grep -q __traceiter_csd_queue_cpu /proc/kallsyms; then
		assert_eq "$(kprof work --senders --json 2>/dev/null | jq -c '.rows[] | select(.function == "deferred_ipi") | [.sender, .cpu, .count]')" \
			"[\"sh\",\"0\",$(</sys/module/deferred/parameters/rounds)]"
	elif has_config ARM64; then
		# A call that finds another in the queue shares its IPI.
		assert_that "$(kprof work --senders --json 2>/dev/null | jq '[.rows[] | select(.function == "call_function" and .sender == "sh").count] | add') >= 0.97 * $(</sys/module/deferred/parameters/rounds)"
	else
		assert_fails 1 'does not say who sends' kprof work --senders
	fi
}

# A 65th of that function runs after the section.
test_a_section_that_unmasks_out_of_line_is_flagged() {
	local masked

	load kprof
	load detour
	kprof record -- sh -c 'echo 4000 >/sys/module/detour/parameters/run' 2>/dev/null
	masked=$(samples kprof.data --where symbol=detour_masked)
	assert_that "$masked > 1500" "its samples"
	assert_near "$(percent "$(samples kprof.data --where kind=late --where symbol=detour_masked)" "$masked")" 98.5 3 "the late ones"
	assert_that "$(samples kprof.data --where kind=late --where symbol=detour_unmasked) < 5" "false ones"
}

test_a_holder_gets_its_critical_section() {
	local spent stacks others='_raw_spin_unlock.*'

	load kprof
	load holder
	kprof reset
	work holder 4200
	read -ra spent <<<"$(timings holder)"
	kprofread >rows 2>/dev/null
	assert_split rows 'holder:holder_calls holder:holder_jumps holder:holder_unlocked' "${spent[*]}"
	assert_that "$(ticks rows 'holder:holder_(calls|jumps)') * 1e9 / 997 > 0.95 * (${spent[0]} + ${spent[1]})" "the holders' samples"
	assert_that "$(ticks rows holder:holder_calls) * 1e9 / 997 > 0.95 * ${spent[0]}" "the holder's samples"
	# After an inline sti and a return, a tick that is only a little late stays with the caller.
	has_config X86 && ! has_config PARAVIRT_XXL || others+='|holder:set_run'
	assert_that "$(ticks rows "$others") < 30" "the helper's and the caller's samples"
	echo "figure: the holders have $(percent "$(ticks rows 'holder:holder_(calls|jumps)') * 1e9 / 997" "${spent[0]} + ${spent[1]}")% of their time"
	for stacks in '' -g; do
		kprof record $stacks -- sh -c 'echo 1200 >/sys/module/holder/parameters/run' 2>/dev/null
		assert_eq "$(values symbol --where kind=late -n 2)" 'holder_calls holder_jumps'
	done
	assert_eq "$(kprof annotate --json --symbols /modules holder_calls 2>/dev/null | jq -c '[.rows[] | select(.late > 0).type] | unique')" '["instruction"]'
	assert_eq "$(values symbol --where stack=holder:set_run --where kind=late -n 2)" 'holder_calls holder_jumps'
	stacks=$(kprof latency --json 2>/dev/null | jq -r '.rows[] | select(.site == "holder_jumps").stack')
	[[ $stacks == *';holder:set_run;holder:holder_jumps' ]] || fail "the longest section's stack is $stacks"
}

test_a_context_switch_and_a_softirqs_entry_are_named() {
	! has_config PREEMPT_RT || skip "softirqs run in threads here"
	load kprof
	load edu handler_us=0 tasklet_us=1 gap_us=0
	work edu 900
	taskset -c 0 pingpong 15000 >/dev/null
	kprofread >rows 2>/dev/null
	assert_that "$(ticks rows '.context_switch.') > 10 && $(ticks rows '.softirq_entry.') > 10" "$(grep -F [ rows)"
	kprof record -g -- taskset -c 0 pingpong 5000 >/dev/null 2>&1
	assert_that "$(samples --where 'symbol=\[context_switch\]' --where 'stack=*schedule') > 10" "switches, with their callers"
	load deferred each_us=0 kinds=$((1 << 4))
	work deferred 300
	assert_eq "$(samples /dev/kprof --where context=idle --where 'symbol=finish_task_switch*' --where symbol=arch_local_irq_enable)" 0 "switches into the idle task"
	assert_that "$(samples /dev/kprof --where context=idle --where 'symbol=\[context_switch\]') > 0" "those with their name"
}
