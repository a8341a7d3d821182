# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Writers of small maps, classic profiles and snapshots, for the command-line tests.

TEXT=0xffffffff81000000
ORDER=little
NATIVE_ORDER=${NATIVE_ORDER:-little} # of the commands, which may be emulated
WORD_SIZE=8
LOCATIONS=0
GROWTH=0 # bytes that a later module might add to the header and to each fixed part

# need_data PATH: sets DATA to that path among the real files, which are not part of the tree.
need_data() {
	DATA=${KPROF_TEST_DATA:-$TOP/../shared}/$1
	[ -e "$DATA" ] || skip "there is no $DATA; KPROF_TEST_DATA names the folder of real files"
}

# int BYTES VALUE...
int() {
	local size=$1 value i byte bytes=
	shift

	for value; do
		for ((i = 0; i < size; i++)); do
			byte=$i
			[ "$ORDER" = little ] || byte=$((size - 1 - i))
			printf -v byte '\\x%02x' $((value >> 8 * byte & 255))
			bytes+=$byte
		done
	done
	printf '%b' "$bytes"
}

# padded SIZE TEXT
padded() {
	local LC_ALL=C

	printf '%s' "$2"
	head -c $(($1 - ${#2})) /dev/zero
}

# map_lines 'OFFSET TYPE NAME'...: offsets are in hex, from $TEXT.
map_lines() {
	local line

	for line; do
		printf '%0*x %s\n' $((2 * WORD_SIZE)) $((TEXT + 0x${line%% *})) "${line#* }"
	done
}

# small_map [LINE...]: 0x100 bytes of text, with those lines too.
small_map() {
	map_lines '0 T _stext' '20 T alpha' '40 T beta' '80 T gamma' '100 T _etext' "$@" | sort -s -k1,1
}

# classic STEP COUNTERS INDEX=COUNT...
classic() {
	local counters=() i

	for ((i = 0; i < $2; i++)); do
		counters[i]=0
	done
	for i in "${@:3}"; do
		counters[${i%=*}]=${i#*=}
	done
	int 4 "$1" "${counters[@]}"
}

# record TYPE FIXED_SIZE TAIL_SIZE: a record's header.
record() {
	int 2 "$1" $(($2 + GROWTH))
	int 4 $(($2 + GROWTH + $3))
}

grow() {
	padded "$GROWTH" ''
}

# named TYPE FIXED_SIZE NAME, with the fields on standard input.
named() {
	local LC_ALL=C size

	size=$(((${#3} + 8) / 8 * 8))
	record "$1" "$2" "$size"
	cat
	grow
	padded "$size" "$3"
}

# header [RUN_FLAGS [SOURCE]]: the header and the run record; by default running, with names and IRQs.
header() {
	printf '\x89KPROF\r\n'
	int 4 0x01020304 1 $((256 + GROWTH)) "$WORD_SIZE"
	padded 16 "${RUN_ID:-id}"
	padded 72 "${ARCH_NAME:-x86_64}"
	padded 72 6.1.0-test
	padded 72 "${HOST_NAME:-box}"
	grow
	record 2 80 0
	int 4 "${1:-7}" "${2:-0}" 997 "${EVENT:-0}"
	int 8 0 "${EVENT_PERIOD:-0}" "${PERIOD_NS:-1003009}" 0 2500000000 0 0
	grow
}

# cpu NUMBER RECORDED [DROPPED [MISSED]]
cpu() {
	record 3 184 0
	int 4 "$1"
	int 2 "${CPU_SOURCE:-0}" "${CPU_FLAGS:-1}"
	int 8 2500000000 $(($2 + ${3:-0} + ${4:-0})) $(($2 + ${3:-0})) "$2"
	int 8 0 "${3:-0}" 0 0 0 0 0 0 "${4:-0}" 0 0 0 0 0 0 0 0
	grow
}

# anchor NAME ADDRESS
anchor() {
	int 8 "$2" | named 4 16 "$1"
}

# image NAME START SIZE [FLAGS]
image() {
	{ int 8 "$2" "$3" && int 4 "${4:-0}" 0; } | named 5 32 "$1"
}

# symbol NAME START SIZE [IMAGE]
symbol() {
	{ int 8 "$2" && int 4 "$3" "${4:-0}"; } | named 6 24 "$1"
}

# sample COUNT CPU CONTEXT [LOCATION]
sample() {
	local -A contexts=([user]=0 [kernel]=1 [softirq]=2 [hardirq]=3 [idle]=4)

	record 8 64 $((8 * ($# - 3)))
	int 8 "$1"
	int 4 "$2"
	int 1 "${contexts[$3]}" "${KIND:-0}"
	int 1 $(($# - 3)) 0
	int 4 "${IRQ:-0}" 0
	padded 32 ''
	grow
	int 8 "${@:4}"
}

# hit COUNT ADDRESS IMAGE SYMBOL [CPU [CONTEXT]]: a new location, and a sample there.
hit() {
	record 7 24 0
	int 8 "$2"
	int 4 "$3" "$4"
	grow
	sample "$1" "${5:-0}" "${6:-kernel}" $((++LOCATIONS))
}

# irq CPU LINE NAME HANDLER COUNT TOTAL_NS MAX_NS FIRST_BUCKET BUCKET...
irq() {
	record 9 96 $((8 * ($# - 8)))
	int 4 "$1" "$2"
	int 2 "${IRQ_TYPE:-0}" "$8"
	int 4 "$4"
	int 8 "$5" "$6" "$7"
	padded 48 "$3"
	grow
	int 8 "${@:9}"
}

# finish FILE: appends the end record.
finish() {
	local size

	size=$(wc -c <"$1")
	{ record 1 16 0 && int 8 $((size + 16 + GROWTH)) && grow; } >>"$1"
	LOCATIONS=0
}

# assert_rows 'COUNT NAME,...' ARGUMENT...: all rows but the total and an empty *unknown*.
# Leaves the output in out and err.
assert_rows() {
	local expected=$1
	shift

	kprofread "$@" >out 2>err || fail "kprofread $* failed: $(cat err)"
	assert_eq "$(awk '$2 != "total" && ($1 || $2 != "*unknown*") { print $1, $2 }' out |
		paste -sd,)" "$expected" "rows of kprofread $*"
}

# build_vmlinux FILE [AS_FLAG LD_FLAG]: what small_map describes, with alpha static.
build_vmlinux() {
	cat >kernel.s <<-'EOF'
		.macro function name, size
		.type \name, %function
		\name: .skip \size
		.size \name, \size
		.endm
		.text
		.globl _stext, beta, gamma, _etext
		_stext: .skip 0x20
		function alpha, 0x1c
		.skip 4
		function beta, 0x40
		function gamma, 0x80
		_etext:
	EOF
	as ${2:+"$2"} kernel.s -o kernel.o
	ld ${3:+"$3"} -e 0 -Ttext="$TEXT" kernel.o -o "$1"
}
