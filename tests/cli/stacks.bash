# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Writers of recordings with tasks, stacks and waits, for the tests of exports.

# shellcheck source=tests/cli/helpers.bash
. "$TOP/tests/cli/helpers.bash"

STACKS_AND_WALL=$((7 | 1 << 5 | 1 << 6 | 1 << 8))
NIC=0xffffffffc0000000

# Each fits a command name. Beside each is how it reads once it is safe to print.
HOSTILE=('</script><b>' '<!--<script>' ']]>&amp;"'\' 'a;b 12' '=1+1' $'\e[2J\n\xff' $'\xef\xbf\xbf' '@DATA@')
SHOWN=("${HOSTILE[@]}")
# shellcheck disable=SC2034 # the tests use it
SHOWN[5]='\x1b[2J\x0a\xff'

# process NAME [FLAGS]
process() {
	record 10 64 0
	int 4 $((++TASKS)) "$TASKS"
	int 4 0 0 0 "${2:-0}"
	padded 16 "$1"
	padded 16 "$1"
}

# code NAME [IMAGE START]: a function and a location in it, which have the same number.
code() {
	local address=$((${3:-TEXT} + 32 * ++LOCATIONS))

	symbol "$1" "$address" 32 "${2:-0}"
	record 7 24 0
	int 8 "$address"
	int 4 "${2:-0}" "$LOCATIONS"
}

# counts COUNT CONTEXT KIND DEPTH TASK: the fields that samples and waits share.
counts() {
	int 8 "$1"
	int 4 0
	int 1 "$2" "$3" "$4" 0
	int 4 0 "$5"
	padded 24 ''
	int 4 "${TRUNCATED:-0}" 0
}

# stack COUNT TASK CONTEXT_NUMBER LOCATION...: innermost first.
stack() {
	record 8 64 $((8 * ($# - 3)))
	counts "$1" "$3" 0 $(($# - 3)) "$2"
	int 8 "${@:4}"
}

# slept NANOSECONDS TASK LOCATION...
slept() {
	record 11 96 $((8 * ($# - 2)))
	counts 1 1 1 $(($# - 2)) "$2"
	int 8 0 0 0 "$1" "${@:3}"
}

# server_dump FILE [LEAF [IDLE]]: 100 busy samples, 20 of them in LEAF, and 100 idle ones.
server_dump() {
	{
		header $STACKS_AND_WALL
		cpu 0 $((100 + ${3:-100})) 0 50
		image nic $NIC 4096
		process server
		process swapper/0 1
		process kworker 1
		code entry
		code send
		code copy
		code handle_softirqs
		code poll 1 $NIC
		code halt
		code "${2:-checksum}"
		stack 40 1 1 3 2 1
		stack 10 1 1 2 1
		stack 20 1 1 7 1
		stack 15 1 2 5 4 2 1
		TRUNCATED=1 stack 9 1 1 3 3
		stack 6 2 3 5
		stack "${3:-100}" 2 4 6
		slept 1500000000 1 2 1
		slept 500000000 3 1
		irq 0 24 eth0 5 1000 2000000 9000 0 1000
	} >"$1"
	finish "$1"
	TASKS=0
}

# Each hostile name is a process, with one sample in a function of that name.
hostile_dump() {
	local name

	{
		HOST_NAME='<img src=x>' header $STACKS_AND_WALL
		cpu 0 ${#HOSTILE[@]}
		for name in "${HOSTILE[@]}"; do
			process "$name"
			code "$name"
			stack 1 "$TASKS" 1 "$LOCATIONS"
			slept 1000 "$TASKS" "$LOCATIONS"
			irq 0 "$TASKS" "$name" "$LOCATIONS" 1 10 10 0 1
		done
	} >"$1"
	finish "$1"
}
