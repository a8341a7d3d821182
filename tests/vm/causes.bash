# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Records a load with a planted cause, and checks what kprof explain makes of it.

RUN=/sys/module/planted/parameters/run

# record_side FILE 'PARAMETERS' 'CPUS': one runner on each. It leaves the module's figures in FILE.ns.
record_side() {
	local cpu command=''

	for cpu in $3; do
		command+="taskset -c $cpu sh -c 'echo 1200 >$RUN' & "
	done
	# shellcheck disable=SC2086
	load planted $2
	echo 1 >$RUN
	undisturbed kprof record --work --locks -o "$1" -- sh -c "$command wait" 2>/dev/null
	timings planted >"$1.ns"
	rmmod planted
}

# assert_first CAUSE WHAT NANOSECONDS: the first row of why.json, and its cause's total.
assert_first() {
	assert_eq "$(jq -r '.rows[0] | "\(.cause) \(.significant)"' why.json)" "$1 true" "$(jq -c '.rows[:3]' why.json)"
	[[ $(jq -r '.rows[0].what' why.json) == *$2* ]] || fail "it is $(jq -r '.rows[0].what' why.json)"
	assert_near "$(percent "$(jq "[.rows[] | select(.cause == \"$1\" and .delta_ns > 0).delta_ns] | add" why.json)" "$3")" 100 15 \
		"$1, of its own timing"
	assert_near "$(jq '([.rows[].delta_ns] | add) - .meta.delta_ns | fabs' why.json)" 0 0.1 "the sum of the causes, less the change"
}

# check_planted CAUSE WHAT FIGURE: compares the files a and b.
check_planted() {
	local a b

	read -ra a <a.ns
	read -ra b <b.ns
	kprof explain a b --per "${a[0]},${b[0]}" --json >why.json 2>/dev/null
	assert_first "$1" "$2" "${b[$3]} / ${b[0]} - ${a[$3]} / ${a[0]}"
}

# findings [ARGUMENT...]: their kinds. It leaves the text in the file "said".
findings() {
	kprof explain "$@" >said 2>/dev/null
	kprof explain --json "$@" 2>/dev/null | jq -r '[.meta.findings[].kind] | unique | join(" ")'
}
