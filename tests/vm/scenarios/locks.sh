# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Contended locks, against a module that times its own waiting.

# contend TYPE [RECORD FLAG...]: on every CPU. It leaves the table in locks.json.
contend() {
	need_cpus 2
	[ -e /sys/module/kprof ] || load kprof
	[ ! -e /sys/module/contend ] || rmmod contend
	load contend "type=$1" "threads=$(nproc)"
	kprof record --locks "${@:2}" -- bash -c 'echo 1200 >/sys/module/contend/parameters/run' 2>warnings
	kprof locks --json --symbols /modules >locks.json 2>/dev/null
}

# victims FIELD...: of the first row whose site is the victims'.
victims() {
	jq -r "[.rows[] | select(.site == \"contend_victim\")][0] | [$(printf '.%s,' "$@") empty] | join(\" \")" locks.json
}

assert_timed_alike() {
	local spent
	read -ra spent <<<"$(timings contend)"

	assert_near "$(percent "$(victims wait_ns)" "${spent[1]}")" 100 10 "$1: the victims' waiting, of their own timing"
	assert_that "$(victims p99_ns) <= $(victims max_ns) && $(victims count) * $(victims max_ns) >= $(victims wait_ns)" \
		"$1: count, p99 and max"
}

# On PREEMPT_RT each of these is an RT lock, and a thread holds it.
type_of() {
	if ! has_config PREEMPT_RT; then
		echo "$1"
	elif [[ $1 == rw* ]]; then
		echo rt_rwlock
	else
		echo "rt_$1"
	fi
}

assert_hog_holds_spinlock() {
	if has_config PREEMPT_RT; then
		[[ $(victims holder) == hog/* ]] || fail "the holder is '$(victims holder)'"
	else
		[[ $(victims holder) == contend_hog* ]] || fail "the holder is '$(victims holder)'"
	fi
}

test_a_spinlock_has_its_name_site_holder_and_time() {
	local type

	for type in spinlock irqsave; do
		contend $type
		assert_eq "$(victims lock type module)" "contend_spinlock $(type_of spinlock) contend"
		assert_timed_alike $type
		assert_hog_holds_spinlock
		assert_lacks warnings 'types of lock: [^;]*spinlock'
	done
}

test_a_mutex_has_its_holder_and_where_that_ran() {
	contend mutex -g
	assert_eq "$(victims lock type holder_ran)" "contend_mutex $(type_of mutex) hog_works"
	assert_timed_alike mutex
	[[ $(victims holder) == hog/* ]] || fail "the holder is '$(victims holder)'"
	[[ $(victims holder_stack) == *';contend:contend_hog;contend:hog_works' ]] ||
		fail "the holder's stack is '$(victims holder_stack)'"

	kprof export --symbols /modules --locks --format folded -o stacks 2>/dev/null
	assert_has stacks '^victim;contend_mutex;.*kthread;contend:contend;contend:contend_victim;[a-z_]*mutex_(slow)?lock'
}

test_rwlocks_and_rwsems_are_timed_with_their_spinning() {
	local type

	! has_config PREEMPT_RT || skip "on PREEMPT_RT these are mostly waits for an inner mutex"
	for type in rwlock rwsem; do
		contend $type
		assert_eq "$(victims lock type holder_ran)" "contend_$type $type hog_works"
		assert_timed_alike $type
	done
}

test_a_lock_with_no_owner_has_an_unknown_holder_or_is_said_to_be_unseen() {
	contend semaphore
	if [ "$KERNEL" = 5.10 ]; then
		assert_has warnings 'shows no waits for these types of lock: percpu_rwsem, semaphore;'
	else
		assert_eq "$(victims lock type holder)" 'contend_device+0x10 semaphore unknown'
		assert_timed_alike semaphore
	fi
}

test_instances_of_an_allocated_lock_are_told_apart_and_summed() {
	need_cpus 2
	load kprof
	load contend type=allocated

	# The module frees its lock after each run. Another object then takes its place.
	kprof record --locks -- bash -c 'for _ in 1 2 3; do echo 150 >/sys/module/contend/parameters/run; done' 2>/dev/null
	kprof locks --json --by lock --where 'site=contend_*' >each.json 2>/dev/null
	kprof locks --json --by class --where 'site=contend_*' >all.json 2>/dev/null
	[[ $(jq -r '.rows[0].lock' each.json) =~ ^0x[0-9a-f]+\ \(contend_(victim|hog)\)$ ]] ||
		fail "the lock is called $(jq '.rows[0].lock' each.json)"
	assert_eq "$(jq '[.rows[].wait_ns] | add' each.json)" "$(jq '[.rows[].wait_ns] | add' all.json)"
	assert_eq "$(kprof locks --json --by lock --where "lock=$(jq -r '.rows[0].address' each.json)" 2>/dev/null |
		jq '.rows | length')" 1 "rows with that address"
}

test_samples_that_spin_and_hold_with_interrupts_off_have_their_sites() {
	! has_config PREEMPT_RT || skip "on PREEMPT_RT this lock leaves interrupts on"
	contend irqsave
	assert_eq "$(values site -n 1 --where state=spinning)" contend_victim
	assert_eq "$(values symbol -n 1 --where state=holding --symbols /modules --where lock=contend_spinlock)" contend_hog
}

test_a_wait_that_outlasts_the_recording_is_counted_so_far() {
	need_cpus 2
	load kprof
	load contend type=mutex hold_us=1500000
	kprof record --locks --wall -- sh -c 'echo 1400 >/sys/module/contend/parameters/run &
		until /busybox pidof victim; do :; done; /busybox sleep 0.3' >/dev/null 2>&1
	kprof locks --json --symbols /modules >locks.json 2>/dev/null
	assert_eq "$(jq -c '.rows[] | select(.lock == "contend_mutex") | [.count, .max_ns > 1e8]' locks.json)" '[0,true]' \
		"ended waits, and a long one"
}

test_four_writers_of_one_file_wait_for_its_inode() {
	need_config EXT4_FS
	need_config BLK_DEV_RAM
	command -v mkfs.ext4 >/dev/null || skip "this guest has no mkfs.ext4"
	need_cpus 2
	load kprof
	modprobe brd rd_nr=1 rd_size=32768
	modprobe -q crc32c_generic || :
	modprobe ext4
	mkfs.ext4 -qF /dev/ram0
	mkdir disk
	mount /dev/ram0 disk
	kprof record --all -- bash -c 'for _ in 1 2 3 4; do
		dd if=/dev/zero of=disk/file bs=1M count=8 conv=notrunc status=none & done; wait' 2>/dev/null
	umount disk

	kprof locks --json --where process=dd --where site=ext4_buffered_write_iter >locks.json 2>/dev/null
	assert_eq "$(jq -r '.rows[0].lock' locks.json)" i_rwsem
	[[ $(jq -r '.rows[0].holder' locks.json) == dd/* ]] || fail "the holder is $(jq '.rows[0].holder' locks.json)"
	assert_has <(jq -r '.rows[0].holder_stack' locks.json) ext4_buffered_write_iter
	assert_eq "$(values lock -n 1 --waits --where process=dd --where state=uninterruptible --where 'symbol=ext4_buffered*')" i_rwsem
}

test_with_kprobes_off_it_says_what_it_misses() {
	need_config DEBUG_FS
	need_cpus 2
	mountpoint -q /sys/kernel/debug || mount -t debugfs none /sys/kernel/debug
	load kprof
	echo 0 >/sys/kernel/debug/kprobes/enabled
	kprof record --locks -d 0.1 2>warnings || :
	echo 1 >/sys/kernel/debug/kprobes/enabled
	assert_has warnings 'types of lock: [^;]*spinlock'
	has_config PREEMPT_RT || assert_has warnings 'types of lock: [^;]*rwsem'
}

test_a_static_lock_of_the_kernel_has_its_name() {
	need_config KALLSYMS_ALL
	need_config NET
	contend rtnl
	assert_eq "$(jq -r '.rows[0] | "\(.lock) \(.module)"' locks.json)" 'rtnl_mutex '
}

test_slow_probes_add_nothing_to_a_lifetime() {
	load kprof
	relay sleeper 1 100000000 &
	kprof record --all -d 1 2>/dev/null
	kprof wall --json --where process=sleeper >wall.json 2>/dev/null
	assert_near "$(jq '[.rows[].seconds] | add' wall.json)" "$(jq '.meta.runs[0].seconds' wall.json)" 0.1 "its lifetime"
}
