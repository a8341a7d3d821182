# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The limits of Documentation/format.md: past each, a refusal within 1 GiB of memory.
# shellcheck source=tests/cli/stacks.bash
. "$TOP/tests/cli/stacks.bash"

MIB=$((1 << 20))
SYMBOLS=$((1 << 22))
MEMORY='limit of 512 MiB of memory; split it'
SIZE='larger than the limit of 256 MiB; check'

# capped COMMAND...: of the plain build, since ASan cannot start under the cap.
capped() {
	(ulimit -v $((1 << 20)) && exec "$BUILD/host/$1" "${@:2}")
}

# refused WHAT REGEX COMMAND...
refused() {
	local TIMEFORMAT="figure: $1: %R s, %U user, %S system"

	time assert_fails 1 "$2" capped "${@:3}"
}

# repeat COUNT: standard input, that many times.
repeat() {
	local count=$1 unit

	unit=$(mktemp -p .)
	cat >"$unit"
	for (( ; count > 32; count /= 2)); do
		((count % 2 == 0)) || cat "$unit"
		cat "$unit" "$unit" >"$unit.twice"
		mv "$unit.twice" "$unit"
	done
	while ((count--)); do
		cat "$unit"
	done
	rm "$unit"
}

varint() {
	local value=$1

	for (( ; value >= 128; value >>= 7)); do
		int 1 $((value & 127 | 128))
	done
	int 1 "$value"
}

# field NUMBER SIZE: the start of a protobuf field that has a length.
field() {
	varint $(($1 << 3 | 2))
	varint "$2"
}

# A saved profile without its gzip and its end, which is the last field 1002.
saved_start() {
	server_dump dump
	capped kprof merge -o - dump 2>/dev/null | gunzip >whole
	head -c "$(LC_ALL=C grep -aob $'\xd2\x3e' whole | tail -n 1 | cut -d: -f1)" whole
}

# deep TYPE KERNEL_FRAMES USER_FRAMES: a sample (8) or a wait (11) of task 1, all at location 1.
deep() {
	local fixed=$(($1 == 8 ? 64 : 96))

	record "$1" $fixed $((8 * ($2 + $3)))
	int 8 1
	int 4 0
	int 1 1 0 "$2" "$3"
	int 4 0 1
	padded 32 ''
	[ "$1" = 8 ] || int 8 0 0 0 1000
	int 8 1 | repeat $(($2 + $3))
}

dump_start() {
	TASKS=0 LOCATIONS=0
	header "$STACKS_AND_WALL"
	cpu 0 1
	process server
	code entry
}

test_a_file_or_an_endless_pipe_past_the_size_limit() {
	classic 16 16 >profile
	truncate -s 100G large
	refused 'a file of 100 GiB' "$SIZE" kprof report large
	refused 'an endless profile' "$SIZE" kprof report - < <(yes)
	refused 'an endless map' "$SIZE" kprofread -p profile -m - < <(yes)
	refused 'endless rules' "$SIZE" kprof report profile --rules /dev/zero
	refused 'an endless ELF file' 'limit of 768 MiB; unpack it' kprofread -p profile -m - \
		< <(printf '\177ELF' && cat /dev/zero)
}

test_compressed_bombs() {
	local packer

	for packer in gzip xz zstd; do
		head -c 4M /dev/zero | $packer | repeat 2560 >bomb
		refused "10 GiB in $packer" "once unpacked: $SIZE" kprof report bomb
	done
	classic 16 16 >profile
	printf '\177ELF' | zstd | cat - bomb >elf
	refused 'an ELF file of 10 GiB in zstd' 'limit of 768 MiB' kprofread -p profile -m elf
}

test_a_compressor_that_asks_for_too_much_memory() {
	echo text | zstd --long=30 >packed
	refused 'a zstd window of 1 GiB' "limit of 128 MiB.*'zstd -d --long=31'" kprof report packed
	echo text | xz --lzma2=dict=192MiB,mf=hc3 >packed
	refused 'an xz dictionary of 192 MiB' "limit of 128 MiB.*'xz -d'" kprof report packed
}

# bomb WHAT MIB BYTES [FIELD]: after a sound start, so much of those bytes, alone or in a field.
bomb() {
	{
		{ cat start && { [ $# = 3 ] || field "$4" $(($2 * MIB)); }; } | gzip
		printf '%b' "$3" | repeat $((MIB / $(printf '%b' "$3" | wc -c))) | gzip | repeat "$2"
	} >bomb
	assert_that "$(wc -c <bomb) < $MIB" 'the size of the file'
	refused "$1" "$MEMORY" kprof report bomb
}

test_a_small_saved_profile_that_would_decode_to_gigabytes() {
	saved_start >start
	bomb 'a run of empty audits' 250 '\x7a\x00' 1004
	bomb 'a run of fewer empty audits' 7 '\x7a\x00' 1004
	bomb 'empty strings' 250 '\x32\x00'
	bomb 'small tasks' 250 '\xea\x3e\x05\x08\x01\x10\x81\x01'
}

test_a_dump_that_would_take_too_much_memory() {
	{ dump_start && deep 8 0 254 | repeat 100000; } >dump
	refused 'a dump of 25 million user frames' "$MEMORY" kprof report dump
}

test_the_depth_of_a_stack() {
	local type

	for type in 8 11; do
		{ dump_start && deep $type 128 128; } >dump
		finish dump
		kprof merge -o saved dump
		kprof report --tree saved >out
		assert_has out entry
		{ dump_start && deep $type 129 128; } >dump
		finish dump
		refused "257 frames in record $type" 'limit of 256 frames' kprof merge -o saved dump
	done
	{ saved_start && field 2 268 && printf '\x12\x03\0\0\0\xc0\x3e\x01'; } >saved
	{ field 1 257 && int 1 1 | repeat 257; } >>saved
	refused '257 frames in a saved profile' 'limit of 256 frames' kprof report saved
}

test_merge_keeps_the_old_file_if_the_new_one_would_not_open() {
	local id

	irq 0 24 eth0 0 1 1 1 0 1 | repeat 65536 |
		perl -0777 -pe 'for my $n (0 .. 65535) { substr($_, $n * length() / 65536 + 12, 4) = pack("L", $n) }' >irqs
	for id in a b c; do
		RUN_ID=$id HOST_NAME=$id header | cat - irqs >"run-$id"
		finish "run-$id"
	done
	capped kprof merge -o saved run-[ab]
	refused 'a merge of too many handlers' 'limit of 131072 handlers' kprof merge -o saved run-*
	capped kprof irq saved >out
	assert_eq "$(grep -c ' eth0 ' out)" 131072 handlers
	{ header && cat irqs irqs irqs; } >dump
	refused 'a dump of too many handlers' 'limit of 131072 handlers' kprof irq dump
}

test_the_number_of_symbols() {
	classic 16 16 2=1 >profile
	TEXT=0 small_map '200 t a' | cut -c 13- >map
	echo '200 t a' | repeat $((SYMBOLS - 6)) >>map
	capped kprofread -p profile -m map >out
	assert_has out '^ +1 alpha '
	echo '200 d a' >>map
	refused 'one symbol too many' "limit of $SYMBOLS symbols; check" kprofread -p profile -m map
	echo '1 t a' | repeat 40000000 | zstd >map
	refused '40 million symbols' "limit of $SYMBOLS symbols" kprofread -p profile -m map
}

test_an_elf_file_whose_symbols_share_a_long_name() {
	local objects

	classic 16 16 >profile
	{ printf '.type f, %%function\nf: nop\n' && printf n | repeat 65536 && echo ': nop'; } | as -o a.o
	ld -r -o many.o a.o a.o a.o a.o a.o a.o a.o a.o a.o a.o a.o a.o a.o a.o a.o a.o
	mapfile -t objects < <(echo many.o | repeat 260)
	ld -e 0 -o vmlinux "${objects[@]}"
	refused '260 MiB of names' 'names take more than the limit of 256 MiB' \
		kprofread -p profile -m vmlinux
}

test_a_fleet_of_modules_fits() {
	local i

	{
		header
		for ((i = 1; i <= 200; i++)); do
			image nic "$NIC" 4096
			symbol poll "$NIC" 32 $i
		done
		hit 1 "$NIC" 1 1
	} >dump
	finish dump
	for ((i = 100; i < 200; i++)); do
		{ head -c 24 dump && printf %s $i && tail -c +28 dump; } >"host-$i"
	done
	capped kprof merge -o fleet host-*
	capped kprof report fleet >out
	assert_has out '^ +100 .* poll'
}

test_the_number_of_counters_and_of_rules() {
	{ int 4 4 && int 4 1 | repeat $((SYMBOLS + 1)); } >profile
	refused 'one counter too many' 'limit of 4194304 counters' kprofread -p profile
	echo 'row pattern' | repeat 100001 >rules
	refused 'one pattern too many' 'over 100000 patterns; use' kprof report --rules rules profile
}
