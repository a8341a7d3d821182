# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A real driver's handler. It needs the host's clock: where instructions are counted, the disk
# answers when the guest's timers fire, and so in step with the samples.

proc_interrupts() {
	awk -v cpus="$(nproc)" -v name="$1" \
		'$NF ~ name { for (i = 2; i < 2 + cpus; i++) sum += $i } END { print sum }' /proc/interrupts
}

test_the_nvme_handler_shows_in_a_plain_kprofread() {
	local before timed

	! has_config PREEMPT_RT || skip "handlers are threads here, so their callees have rows of their own"
	load_nvme
	load kprof
	before=$(proc_interrupts nvme)
	undisturbed until_sampled 450 nvme:nvme_irq \
		dd if="$DISK" of=/dev/null bs=4k iflag=direct count=10000 status=none
	cat /dev/kprof >dump
	kprofread -p dump >rows
	kprof irq --json dump >irq.json

	# At 450 samples, 20% is more than four standard deviations.
	timed=$(irq_sum total_ns '.handler == "nvme:nvme_irq"')
	assert_near "$(percent "$(ticks rows nvme:nvme_irq) * 1e9 / 997" "$timed")" 100 20 \
		"nvme_irq, sampled time as a percentage of timed"
	assert_eq "$(irq_sum count '.handler == "nvme:nvme_irq"')" \
		$(($(proc_interrupts nvme) - before)) "interrupts"
}

# On a busy host, the quick disk can answer before its reader has gone to sleep.
test_a_chain_of_wakers_leads_back_to_the_disk() {
	load_nvme
	load kprof
	kprof record --wall -- bash -c "relay worker 100 $SLOW_DISK | relay server | relay client >/dev/null" 2>/dev/null
	kprof wall --wakers --where process=client >chains 2>/dev/null
	assert_has chains ' irq:[0-9]+:nvme0q[0-9]+ -> (irq/[^ ]* -> )?worker/[0-9]+ -> server/[0-9]+ -> client/[0-9]+$'
}
