# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The key cgroup, record --cgroup, and time that cpu.max takes away.

CGROUPS=/sys/fs/cgroup

mount_cgroups() {
	need_config CFS_BANDWIDTH
	mountpoint -q $CGROUPS || mount -t cgroup2 none $CGROUPS
	echo +cpu >$CGROUPS/cgroup.subtree_control
	load kprof
}

# start_in PATH COMMAND...: in the background.
start_in() {
	(echo $BASHPID >"$CGROUPS$1/cgroup.procs" && exec "${@:2}") &
}

in_cgroup() {
	start_in "$@"
	wait $!
}

end_spinners() {
	pkill -x spin
	wait 2>/dev/null
}

# cpu_stat PATH FIELD
cpu_stat() {
	awk -v field="$2" '$1 == field { print $2 }' "$CGROUPS$1/cpu.stat"
}

# while_recording 'ARGUMENT...' COMMAND...
while_recording() {
	local recorder

	# shellcheck disable=SC2086
	kprof record $1 2>/dev/null &
	recorder=$!
	wait_for is_paused
	"${@:2}"
	kill -TERM $recorder
	wait $recorder
}

# One process, which is moved halfway. Both cgroups are gone before anything is flushed.
spin_in_two() {
	mkdir -p $CGROUPS/shop/'till one' $CGROUPS/depot
	start_in '/shop/till one' spin
	sleep 1.5
	echo $! >$CGROUPS/depot/cgroup.procs
	sleep 0.5
	kill $!
	wait $! || :
	first=$(cpu_stat '/shop/till one' usage_usec) second=$(cpu_stat /depot usage_usec)
	rmdir $CGROUPS/shop/'till one' $CGROUPS/shop $CGROUPS/depot
}

# Each period has one sample, so a steady spinner's count is off by no more than one at each switch.
test_a_program_in_two_cgroups_is_split_as_cpu_stat_splits_it() {
	local first second

	mount_cgroups
	while_recording --wall spin_in_two
	assert_eq "$(values cgroup --where process=spin)" '/shop/till one /depot'
	assert_near "$(percent "$(samples --where 'cgroup=/shop/*')" "$(samples --where 'cgroup=/?*')")" \
		"$(percent "$first" "$first + $second")" 3 "the first cgroup's share"
	assert_eq "$(kprof wall --json --by cgroup --where process=spin 2>/dev/null | jq -c '[.rows[].cgroup] | unique')" \
		'["/depot","/shop/till one"]'
}

spin_in_each() {
	local path

	for path in /kept /kept/inner /kept2; do
		mkdir -p $CGROUPS$path
		in_cgroup $path timeout 0.1 spin || :
	done
	rmdir $CGROUPS/kept/inner $CGROUPS/kept $CGROUPS/kept2
	mkdir $CGROUPS/kept
	in_cgroup /kept timeout 0.1 toil spin 1 0 1 || :
}

test_a_recording_can_be_narrowed_to_a_cgroup() {
	mount_cgroups
	assert_fails 1 "no cgroup '/kept'" kprof record --cgroup /kept -- true
	mkdir $CGROUPS/kept
	while_recording "--cgroup $CGROUPS/kept/" spin_in_each
	assert_eq "$(values cgroup)" '/kept /kept/inner'
	assert_eq "$(values cgroup --where process=toil)" /kept "the cgroup that was made again"
	wait_for rmdir $CGROUPS/kept
}

test_paths_follow_the_recorders_namespace_and_a_long_one_is_cut() {
	local long

	long=$(printf '/%0200d' 1 2 3 4 5 6)
	mount_cgroups
	mkdir -p "$CGROUPS/box$long"
	start_in "/box$long" spin
	mkdir $CGROUPS/outside
	start_in /outside toil pipe 1 0 900
	in_cgroup /box unshare --cgroup kprof record -- dd if=/dev/zero of=/dev/null count=5000 2>/dev/null
	pkill -x toil
	end_spinners
	assert_eq "$(values cgroup --where process=spin)" "${long%/*}/..."
	assert_eq "$(values cgroup --where process=dd)" /
	assert_eq "$(values cgroup --where process=toil)" /../outside
	wait_for find $CGROUPS/{box,outside} -depth -type d -delete
}

# state_share STATE: of the spinners' lives.
state_share() {
	kprof wall --json --where process=spin 2>/dev/null | jq "[.rows[] | select(.state == \"$1\").percent] | add // 0"
}

# The limit is on the parent. For 30% of the time one of three threads runs and two are runnable.
test_time_that_the_quota_takes_is_throttled_and_not_runnable() {
	mount_cgroups
	mkdir -p $CGROUPS/limited/inner
	echo +cpu >$CGROUPS/limited/cgroup.subtree_control
	echo '30000 100000' >$CGROUPS/limited/cpu.max
	for _ in 1 2 3; do
		start_in /limited/inner taskset -c 0 spin
	done
	sleep 0.5
	# While the recorder has the CPU, all three are runnable. Over this long, that is under a point.
	kprof record --wall -d 8 2>/dev/null
	end_spinners
	rmdir $CGROUPS/limited/inner $CGROUPS/limited
	assert_near "$(state_share throttled)" 70 3 "throttled"
	assert_near "$(state_share runnable)" 20 3 "runnable"
}
