# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# kprof annotate on the running kernel and its modules, with no file of either.

# listing ARGUMENT...: the addresses of the sampled instructions, and the mnemonics of the hot ones.
# A function's entry and return differ from the file's, since the kernel patches them.
listing() {
	kprof annotate --json "$@" 2>/dev/null |
		jq -c '[.rows[] | select(.samples > 0) | [.type, .address, (select(.samples > 20).instruction | split(" ")[0])]]'
}

record_planted() {
	need_config PROC_KCORE
	load kprof
	load planted
	kprof record "$@" -- sh -c 'echo 300 >/sys/module/planted/parameters/run; dd if=/dev/zero of=/dev/null bs=1 count=100000' 2>/dev/null
}

test_a_modules_code_is_that_of_its_file() {
	record_planted
	listing planted_work >running
	assert_has running instruction
	assert_lacks running stray
	assert_eq "$(<running)" "$(listing planted_work --symbols /modules)"
	rmmod planted
	assert_fails 1 'found no code of the build of planted.*record with --kcore' kprof annotate planted_work
}

test_saved_code_outlives_its_module_and_names_what_it_calls() {
	record_planted --kcore
	listing planted_work --symbols /modules >loaded
	rmmod planted
	kprof merge -o merged kprof.data 2>/dev/null
	assert_eq "$(listing planted_work merged)" "$(<loaded)"
	kprof annotate vfs_read >out
	assert_has out '(callq?|bl) +<(rw_verify_area|security_file_permission)>'
	assert_lacks out 'no instruction'
}

test_a_module_is_found_through_links_to_folders() {
	local installed
	installed=/lib/modules/$(uname -r)

	record_planted
	rmmod planted
	mkdir -p "$installed"
	ln -s /modules "$installed/extra"
	listing planted_work >found
	rm "$installed/extra"
	assert_has found instruction
}
