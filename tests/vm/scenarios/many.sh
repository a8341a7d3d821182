# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A machine with 256 CPUs, all of them busy in the kernel.

test_at_the_default_settings_nothing_is_dropped() {
	assert_eq "$(nproc)" 256 CPUs
	load kprof
	toil mixed 256 1 14 >/dev/null
	kprof stop
	/busybox cat /dev/kprof >dump
	kprof status --json dump >audit 2>warnings
	echo "figure: $(jq .meta.samples audit) samples in a dump of $(stat -c %s dump) bytes"
	assert_that "$(stat -c %s dump) > 64 * 2 ^ 20" "the dump's size"
	assert_eq "$(jq '[.rows[].dropped] | add' audit)" 0 "samples dropped"
}

test_a_recording_with_stacks_drops_nothing() {
	load kprof autostart=0
	kprof record -g -F 97 -- toil mixed 256 1 2 >/dev/null
	assert_eq "$(kprof status --json kprof.data | jq '[.rows[].dropped] | add')" 0 "samples dropped"
}
