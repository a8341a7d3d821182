# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Builds with the compilers, C libraries and packaging tools of other systems.

STRICT='CFLAGS=-O2 -Werror'
DUMP=$TOP/tests/fixtures/version-1.dump

# in_debian_13 FLAVOUR MAKE-ARGUMENT...
in_debian_13() {
	INSIDE=$("$TOP/scripts/fetch-compilers") build "$@"
}

# assert_reads_alike FLAVOUR: its commands, run in Debian 13.
assert_reads_alike() {
	local fixture

	for fixture in "$TOP"/tests/fixtures/*.{data,dump}; do
		"$TOP/scripts/in-root" "$("$TOP/scripts/fetch-compilers")" "$BUILD/$1/kprof" report --json "$fixture" 2>/dev/null |
			diff - <(kprof report --json "$fixture" 2>/dev/null)
	done
}

test_gcc_14_builds_the_commands_with_capstone_5() {
	in_debian_13 gcc-14 "$STRICT" commands
	assert_reads_alike gcc-14
}

test_clang_19_builds_the_commands() {
	in_debian_13 clang-19 CC=clang "$STRICT" commands
	assert_reads_alike clang-19
}

# Debian has the libraries only for glibc, so the whole of kprof cannot be linked.
test_every_source_compiles_with_musl() {
	in_debian_13 musl CC=musl-gcc "$STRICT" 'CPPFLAGS=-idirafter /usr/include -idirafter /usr/include/x86_64-linux-gnu' \
		"$BUILD"/musl/{libkprof.a,user/cli/kprof.o} STATIC=1 small
	"$BUILD/musl/small/kprofread" -p "$DUMP" 2>/dev/null | diff - <(kprofread -p "$DUMP" 2>/dev/null)
}

test_libibertys_header_is_found_where_fedora_has_it() {
	mkdir include
	ln -s /usr/include/* /usr/include/libiberty/{demangle,libiberty,ansidecl}.h -f -t include
	rm include/libiberty
	gcc -fsyntax-only -Werror -nostdinc -isystem "$(gcc -print-file-name=include)" -isystem include \
		-isystem include/x86_64-linux-gnu -I"$TOP/user" "$TOP/user/base/demangle.c"
}

test_the_spec_gives_two_packages_that_hold_what_is_installed() {
	local version

	version=$(kprof --version)
	version=${version#* }
	mkdir SOURCES root
	git -C "$TOP" archive --prefix="kprof-$version/" -o "$PWD/SOURCES/kprof-$version.tar.gz" HEAD
	rpmbuild -bb --nodeps --define "_topdir $PWD" "$TOP/dist/kprof.spec" >log 2>&1 || fail "$(tail log)"
	rpm2cpio RPMS/x86_64/kprof-"$version"-*.rpm | cpio --quiet -id -D root
	rpm2cpio RPMS/noarch/kprof-dkms-*.rpm | cpio --quiet -id -D root
	root/usr/bin/kprofread -p "$DUMP" 2>/dev/null | diff - <(kprofread -p "$DUMP" 2>/dev/null)
	diff -r -x '*.o' -x '.*' "$TOP/module" root/usr/src/kprof-*/module
}
