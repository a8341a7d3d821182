# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Installing from nothing: the packages in a guest, and the README in a new root.

# new_root PACKAGES [MMDEBSTRAP OPTION...]: makes ./root.
new_root() {
	local packages=$1
	shift

	apt_sources bookworm | mmdebstrap --quiet --variant=apt "--include=$packages" "$@" bookworm root -
}

test_the_packages_pass_lintian_and_work_in_a_guest_with_no_checkout() {
	git clone -q "$TOP" kprof
	(cd kprof && dpkg-buildpackage -us -uc >../build.log)
	lintian --allow-root --fail-on error,warning ./*.changes

	# The guest has no network, so it gets what the packages depend on beforehand.
	new_root "systemd-sysv,udev,kmod,dkms,linux-image-amd64,linux-headers-amd64,jq,$(
		dpkg-deb -f kprof-tools_*.deb Depends | sed 's/ *([^)]*)//g; s/ //g')"
	cp kprof-{tools,dkms}_*.deb "$TOP/tests/install/in-guest" root/root
	mke2fs -q -t ext4 -d root disk 4G
	timeout 1800 "$("$TOP/scripts/fetch-qemu")" -M q35 -accel "${KPROF_ACCEL:-tcg,thread=multi}" \
		-smp 2 -m 2048 -nodefaults -nic none -display none -no-reboot -serial file:console.log \
		-serial file:output -drive file=disk,format=raw,if=virtio -kernel root/vmlinuz -initrd root/initrd.img \
		-append 'root=/dev/vda rw console=ttyS0 tsc=reliable panic=-1 oops=panic systemd.run=/root/in-guest systemd.run_success_action=reboot-immediate systemd.run_failure_action=reboot-immediate systemd.wants=basic.target'
	tr -d '\r' <output
	assert_has output '^all done'
	assert_lacks console.log 'WARNING:|BUG:|Oops'
}

# follow_readme USER HOME: in a root that has only git, make and sudo.
# mmdebstrap's /proc is read-only, as no real machine's is, and user namespaces cannot be set up through it.
follow_readme() {
	git clone -q --bare "$TOP" kprof.git
	# shellcheck disable=SC2016
	new_root git,make,sudo,passwd --customize-hook='chroot "$1" useradd -m user' \
		--customize-hook='echo "user ALL=NOPASSWD: ALL" >"$1/etc/sudoers.d/user"' \
		--customize-hook="cp -a kprof.git \"\$1/srv\" && chroot \"\$1\" chown -R $1 /srv/kprof.git" \
		--customize-hook='mount --rbind "$1" "$1" && unshare --mount sh -ec "cd \"$1\"; mount -t proc proc proc; pivot_root . mnt
			exec setpriv --reuid='"$1"' --regid='"$1"' --init-groups env -i HOME='"$2"' PATH=/usr/bin:/usr/sbin sh -ec \"cd
			git clone -q file:///srv/kprof.git; cd kprof; make demo; make check\"" >log 2>&1; status=$?; umount -l "$1"; exit $status' ||
		fail "$(grep -A 12 ^FAIL log || :; tail -n 20 log)"
	assert_has log 'nvme:nvme_irq'
	assert_has log '^[0-9]+ passed, 0 failed'
	echo "figure: $(tail -n 1 log)"
}

test_the_readme_is_enough_for_root() {
	follow_readme root /root
}

test_the_readme_is_enough_for_a_user_with_sudo() {
	follow_readme user /home/user
}
