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

# build FLAVOUR MAKE-ARGUMENTS...: user-space targets, in build/FLAVOUR.
build() {
	local flavour=$1
	shift
	env -u MAKEFLAGS -u MAKELEVEL make -s -C "$TOP" -j"$(nproc)" V=1 OUT="$BUILD/$flavour" "$@"
}

# cross_build ARCH TRIPLET MAKE-ARGUMENTS...: the same, in build/ARCH, against fetch-root's libraries.
cross_build() {
	local arch=$1 triplet=$2 root
	shift 2

	root=$("$TOP/scripts/fetch-root" "$arch") || return
	PKG_CONFIG_SYSROOT_DIR=$root PKG_CONFIG_LIBDIR=$root/usr/lib/$triplet/pkgconfig \
		build "$arch" "CROSS_COMPILE=$triplet-" "CPPFLAGS=--sysroot=$root" \
		"LDFLAGS=--sysroot=$root" "$@"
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
