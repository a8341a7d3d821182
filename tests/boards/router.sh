# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The main job with 64 MiB, busybox and the small kprofread, on a kernel with nothing that kprof can do without.

# shellcheck source=tests/vm/rows.sh
. "$TOP/tests/vm/rows.sh"

# Debian's musl for arm64 is only a folder of headers and libraries.
build_small() {
	local musl=$CACHE/roots/musl-arm64

	[ -d "$musl" ] || unpack_debs bookworm arm64 "$musl" musl-dev
	sed "s# /usr/# $musl/usr/#g; s#-L/usr/#-L$musl/usr/#; s#: */usr/#: $musl/usr/#g; s#^/usr/#$musl/usr/#; s#;:/usr/#;:$musl/usr/#" \
		"$musl/usr/lib/aarch64-linux-musl/musl-gcc.specs" >specs
	build router "CC=aarch64-linux-gnu-gcc -specs $PWD/specs" STATIC=1 \
		'CPPFLAGS=-idirafter /usr/aarch64-linux-gnu/include' small
}

test_the_main_job_runs_and_says_what_it_cannot_see() {
	local small=$BUILD/router/small/kprofread

	build_small
	assert_that "$(stat -c %s "$small") <= 500 * 1024" "the size of kprofread"
	echo "figure: kprofread takes $(($(stat -c %s "$small") / 1024)) KiB"
	"$TOP/scripts/guest" -k bare -c 1 -m 64 -i 3 -b "$small" -b "$BUILD/kernel/bare/kprof.ko" -b "$BUILD/kernel/bare/split.ko" \
		-b "$CACHE/kernels/bare/build/System.map" sh -ec '
		cd /tmp
		insmod /modules/split.ko
		insmod /modules/kprof.ko
		echo 3000 >/sys/module/split/parameters/run
		dd if=/dev/urandom of=/dev/null bs=64k count=100 2>/dev/null
		kprofread -m /modules/System.map >rows 2>notes
		tr , + </sys/module/split/parameters/ns >ns
		cat /dev/kprof >dump
		gzip <dump | kprofread -p - 2>packed || :
		kprofread -m /modules/split.ko 2>elf || :
		tar -c rows notes ns dump packed elf' | tar -xm
	assert_near "$(percent "$(ticks rows 'split:unknown.*') * 1e9 / 250" "$(<ns)")" 100 5 "the module, sampled time as a percentage of timed"
	assert_has rows ' chacha'
	assert_has notes 'no names for split .*no kallsyms'
	assert_has notes 'no high-resolution timers'
	assert_has notes 'no tracepoints, so handlers are not timed'
	assert_lacks notes 'interrupts off.*split'
	assert_has packed 'small kprofread cannot read compressed files'
	assert_has elf 'small kprofread cannot read ELF files'
	kprofread -p dump -m "$CACHE/kernels/bare/build/System.map" >here 2>/dev/null
	assert_has here ' chacha'
}
