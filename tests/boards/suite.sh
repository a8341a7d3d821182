# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Guests of other architectures, which share no folder with the host. It is part of tests/suite.sh.

board_arch() {
	cat "$("$TOP/scripts/fetch-kernel" "$1")/arch"
}

# libraries_of ARCH FILE: the paths of all that it needs, some more than once.
libraries_of() {
	local name path

	for name in $(readelf -d "$2" | sed -n 's/.*NEEDED.*\[\(.*\)\]/\1/p'); do
		path=$CACHE/roots/$1/usr/lib/${TRIPLETS[$1]}/$name
		echo "$path"
		libraries_of "$1" "$path"
	done
}

# Debian 13's static libelf lacks some of its own functions, so riscv64 gets shared libraries.
prepare_board() {
	local arch static=1

	[ "$1" != riscv64 ] || static=0
	arch=$(board_arch "$1") &&
		"$TOP/scripts/install-deps" "$([ "$1" = armv7 ] && echo armv7 || echo boards)" &&
		"$TOP/scripts/build-modules" "$1" &&
		FLAVOUR=static cross_build "$arch" STATIC=$static CAPSTONE=0 NCURSES=0 commands "$BUILD/$arch-static/workloads/paths-static"
}

# on_board BOARD [GUEST OPTION...]: a capture there, and the tests of it here.
on_board() {
	local logs=$BUILD/logs/board-$1 programs file files=() ms=(4500 2000)

	# QEMU's i.MX6 has a timer that runs slower than its kernel is told, and so takes fewer samples.
	# Its delay also passes for masked time, by 2.4 points. In 30 s, chance adds a standard deviation of 0.5.
	[ "$1" != armv7 ] || ms=(11000 30000)
	programs=$BUILD/$(board_arch "$1")-static
	rm -rf "$logs"
	mkdir -p "$logs/capture"
	cp "$programs/workloads/paths-static" "$logs/paths"
	for file in "$BUILD/kernel/$1"/{kprof,split,masked,edu}.ko "$programs"/{kprof,kprofread} "$logs/paths" "$TOP/tests/boards/capture" \
		$(libraries_of "$(board_arch "$1")" "$programs/kprof" | sort -u); do
		files+=(-b "$file")
	done
	if "$TOP/scripts/guest" -k "$1" -m 512 "${@:2}" -o "$logs" "${files[@]}" capture "${ms[@]}" | tar -xm -C "$logs/capture"; then
		BOARD=$1 CAPTURE=$logs/capture PATH=$BUILD/host:$PATH run_tests "$TOP/tests/boards/board.sh"
	else
		echo "FAIL the guest failed; its logs are in $logs"
	fi 2>&1 | sed -Eu "s/^(PASS|FAIL|SKIP) /&[$*] /"
}
