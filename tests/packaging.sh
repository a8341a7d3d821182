# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What make install puts down: the files, the completions and the man pages.

install_here() {
	build host DESTDIR="$PWD/a root" PREFIX=/opt/k "$@" >make.log
}

subcommands() {
	kprof --help | sed -nE 's/^ ([a-z]+)  +[A-Z].*/\1/p'
}

test_uninstall_removes_all_that_install_put_down() {
	install_here install-tools install-dkms
	assert_eq "$('a root/opt/k/bin/kprof' --version)" "$(kprof --version)"
	assert_has 'a root/opt/k/lib/systemd/system/kprof-record.service' '^ExecStart=/opt/k/bin/kprof '
	diff -r -x '*.o' -x '.*' "$TOP/module" 'a root'/usr/src/kprof-*/module
	install_here uninstall
	assert_eq "$(find 'a root' ! -type d)" '' "files left"
}

test_the_versions_agree() {
	assert_eq "$(sed -nE '1s/(.*) \((.*)\).*/\1 \2/p' "$TOP/debian/changelog")" "$(kprof --version)"
	assert_eq "$(sed -n 's/^Version: */kprof /p' "$TOP/dist/kprof.spec")" "$(kprof --version)"
}

test_dkms_builds_only_for_kernels_that_are_new_enough() {
	assert_eq "$(printf '%s\n' 4.19.0-27-amd64 5.4.0-1 5.9.16 5.10.0-30 5.14.0-427.el9 6.1.0 7.3.0 10.0.1 |
		grep -E "$(sed -n 's/^BUILD_EXCLUSIVE_KERNEL="\(.*\)"/\1/p' "$TOP/dkms.conf")" | paste -s -d ' ')" \
		'5.10.0-30 5.14.0-427.el9 6.1.0 7.3.0 10.0.1'
}

test_another_system_is_told_its_own_packages() {
	local system

	for system in 'ID=rocky ID_LIKE="rhel centos fedora">dnf install .*binutils-devel' 'ID=alpine>apk add .*elfutils-dev' \
		'ID=opensuse-leap ID_LIKE="suse opensuse">zypper install' 'ID=arch>pacman' 'ID=other>what Debian calls: gcc .*libdw-dev'; do
		echo "${system%>*}" >os-release
		OS_RELEASE=$PWD/os-release assert_fails 1 "${system#*>}" "$TOP/scripts/install-deps" build
	done
}

test_the_small_kprofread_needs_no_library_and_reads_alike() {
	local dump=$TOP/tests/fixtures/version-1.dump

	build host small
	assert_eq "$(readelf -d "$BUILD/host/small/kprofread" | grep NEEDED | grep -cv 'lib[cm]\.so' || :)" 0 libraries
	"$BUILD/host/small/kprofread" -p "$dump" 2>&1 | diff - <(kprofread -p "$dump" 2>&1)
	gunzip <"$TOP/tests/fixtures/version-1.data" >plain
	assert_fails 1 'cannot read saved profiles; copy' "$BUILD/host/small/kprofread" -p plain
}

test_the_man_pages_have_every_subcommand_and_flag() {
	local name flag

	for name in kprof kprofread; do
		sed 's/\\-/-/g' "$TOP/Documentation/man/$name.8" >$name.txt
	done
	for name in $(subcommands); do
		assert_has kprof.txt "^\.BR? (.* )?$name\b"
		for flag in $(kprof "$name" --help | sed -nE 's/^ (-., |    )(--[a-z-]+).*/\2/p'); do
			assert_has kprof.txt "$flag\b"
		done
	done
	for flag in $(kprofread --help | sed -nE 's/^ (-., |    )(--[a-z-]+).*/\2/p'); do
		assert_has kprofread.txt "$flag\b"
	done
}

# completes SHELL-COMMAND: types at that shell in a terminal, and checks what Tab makes of it.
completes() {
	local pair terminal=(tmux -S "$PWD/socket" -f /dev/null)

	touch some.data
	"${terminal[@]}" new-session -d -x 200 "$1"
	for pair in 'kprof anno>kprof annotate' 'kprof record --nm>--nmi-sender' 'kprofread --hist>--histbin' \
		'kprof start --source n>--source nmi' 'kprof report --by pid,subs>pid,subsystem' \
		'kprof diff --where im>--where image=' 'kprof report som>report some.data'; do
		"${terminal[@]}" send-keys C-u "${pair%>*}" Tab
		for _ in {1..100}; do
			"${terminal[@]}" capture-pane -p >screen
			! grep -qFe "${pair#*>}" screen || break
			sleep 0.1
		done
		grep -qFe "${pair#*>}" screen || break
	done
	"${terminal[@]}" kill-server
	assert_has screen "${pair#*>}"
}

test_bash_completes_subcommands_flags_and_values() {
	completes "bash --rcfile '$TOP/dist/completion.bash'"
}

test_zsh_completes_subcommands_flags_and_values() {
	cp "$TOP/dist/completion.zsh" _kprof
	echo "fpath=('$PWD' \$fpath); autoload compinit; compinit -u; bindkey -e" >.zshrc
	completes "ZDOTDIR='$PWD' zsh -d"
}

test_the_completions_know_every_key() {
	local keys

	keys=$(kprof report --help | sed -n '/--by/{N;s/.*KEY,... *//;s/\n */ /;p}')
	assert_has "$TOP/dist/completion.bash" "echo $keys ;;"
	assert_has "$TOP/dist/completion.zsh" "keys=\($keys\)"
}
