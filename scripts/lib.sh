# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What the host-side scripts share: the tree, the cache and error exits.

TOP=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
CACHE=${KPROF_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/kprof}
BUILD=${KPROF_BUILD:-$TOP/build}
PATH=$PATH:/usr/sbin:/sbin
LIBRARY_PACKAGES='libelf-dev zlib1g-dev liblzma-dev libzstd-dev libjansson-dev libdw-dev
	libiberty-dev libprotobuf-c-dev libseccomp-dev libcapstone-dev libncurses-dev libbz2-dev'
export TOP CACHE BUILD PATH LIBRARY_PACKAGES

# By Debian's name for an architecture: its compiler's prefix, and the kernel's name for it.
# shellcheck disable=SC2034
declare -gA TRIPLETS=([arm64]=aarch64-linux-gnu [armhf]=arm-linux-gnueabihf [i386]=i686-linux-gnu
	[ppc64el]=powerpc64le-linux-gnu [riscv64]=riscv64-linux-gnu [s390x]=s390x-linux-gnu)
# shellcheck disable=SC2034
declare -gA KERNEL_ARCHES=([arm64]=arm64 [armhf]=arm [i386]=i386 [ppc64el]=powerpc [riscv64]=riscv [s390x]=s390)

say() {
	printf '%s\n' "$*" >&2
}

die() {
	say "${0##*/}: $*"
	exit 1
}

# apt_in SUITE ARCH TOOL ARGS...: apt-get or apt-cache on private package
# lists, so that other suites and architectures never reach the host's apt.
apt_in() {
	local suite=$1 arch=$2 tool=$3 dir=$CACHE/apt/$1-$2
	shift 3
	local options=(
		-o "Dir::State::Lists=$dir/lists" -o "Dir::State::status=/dev/null"
		-o "Dir::Cache=$dir/cache" -o "Dir::Etc::SourceList=$dir/sources.list"
		-o "Dir::Etc::SourceParts=/dev/null" -o "APT::Architecture=$arch"
		-o "APT::Architectures=$arch" -o "APT::Sandbox::User=$(id -un)"
		-o Acquire::Languages=none -o Acquire::Retries=3 -o Debug::NoLocking=1
	)

	# Kernel packages rotate out of the archive, so old lists name files that are gone.
	if [ -z "$(find "$dir/stamp" -mmin -720 2>/dev/null)" ]; then
		mkdir -p "$dir/lists/partial" "$dir/cache/archives/partial"
		apt_sources "$suite" >"$dir/sources.list"
		apt-get "${options[@]}" -qq update >&2 || die "cannot fetch the package lists of $suite"
		touch "$dir/stamp"
	fi
	"$tool" "${options[@]}" "$@"
}

apt_sources() {
	local mirror=${DEBIAN_MIRROR:-http://deb.debian.org}
	local key='[signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]'

	echo "deb $key $mirror/debian $1 main"
	[[ $1 == *-backports ]] || echo "deb $key $mirror/debian-security $1-security main"
}

# unpack_debs SUITE ARCH DIR PACKAGE...: the packages' files under DIR, not installed.
unpack_debs() {
	local suite=$1 arch=$2 dir=$3 debs deb
	shift 3

	mkdir -p "$dir"
	debs=$(mktemp -d "$dir/debs.XXXXXX")
	(cd "$debs" && apt_in "$suite" "$arch" apt-get -qq download "$@") ||
		die "cannot download $*"
	for deb in "$debs"/*.deb; do
		dpkg-deb --fsys-tarfile "$deb" | tar -x --keep-directory-symlink -C "$dir"
	done
	rm -r "$debs"
}

# build FLAVOUR MAKE-ARGUMENTS...: user-space targets, in build/FLAVOUR. INSIDE may name a root to do it in.
build() {
	local flavour=$1
	shift
	env -u MAKEFLAGS -u MAKELEVEL ${INSIDE:+"$TOP/scripts/in-root" "$INSIDE"} make -s -C "$TOP" -j"$(nproc)" V=1 OUT="$BUILD/$flavour" "$@"
}

# cross_build ARCH MAKE-ARGUMENTS...: the same, in build/ARCH[-FLAVOUR], against fetch-root's libraries.
cross_build() {
	local arch=$1 triplet=${TRIPLETS[$1]} root libraries INSIDE=
	shift

	# Debian 12's linker cannot take the libraries of Debian 13, the first to have riscv64.
	[ "$arch" != riscv64 ] || INSIDE=$("$TOP/scripts/fetch-compilers") || return
	root=$("$TOP/scripts/fetch-root" "$arch") || return
	libraries=$root/usr/lib/${triplet/i686/i386}

	# Without -B, the compiler takes crt1.o from its own C library if that is installed, and libc.a from the root.
	PKG_CONFIG_SYSROOT_DIR=$root PKG_CONFIG_LIBDIR=$libraries/pkgconfig \
		build "$arch${FLAVOUR:+-$FLAVOUR}" "CROSS_COMPILE=$triplet-" "CPPFLAGS=--sysroot=$root" \
		"LDFLAGS=--sysroot=$root -B$libraries" "$@"
}

# unpack_root SUITE ARCH DIR PACKAGE...: a new root with those packages and all that they need.
unpack_root() {
	local suite=$1 arch=$2 dir=$3 all
	shift 3

	rm -rf "$dir"
	mkdir -p "$dir"/usr/{bin,sbin,lib,lib64}
	ln -s usr/{bin,sbin,lib,lib64} "$dir"
	mapfile -t all < <(apt_in "$suite" "$arch" apt-get -s --no-install-recommends install "$@" |
		awk '$1 == "Inst" { print $2 }')
	unpack_debs "$suite" "$arch" "$dir" "${all[@]}"
	ln -s mawk "$dir/usr/bin/awk"
}
