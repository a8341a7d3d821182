# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# seed_NAME fills the current folder with first inputs for fuzz_NAME. PROGRAMS is the build.

# shellcheck source=tests/cli/work.bash
. "$TOP/tests/cli/work.bash"

TASKS=0

# A load-time run with every kind of sample and a timeline.
load_time_dump() {
	{
		header 7 "${2:-0}"
		cpu 0 60 5 40
		cpu 1 40
		anchor alpha $((TEXT + 0x20))
		anchor beta $((TEXT + 0x40))
		image nic "$NIC" 4096 1
		symbol __pfx_beta $((TEXT + 0x30)) 0x10
		symbol beta $((TEXT + 0x40)) 0x30
		hit 10 $((TEXT + 0x3b)) 0 1
		KIND=2 hit 50 $((TEXT + 0x40)) 0 2
		KIND=1 IRQ=24 hit 30 $((NIC + 4)) 1 0 1 hardirq
		sample 10 1 user
		irq 1 24 eth0 3 1000 2000000 9000 4 900 100
		record 12 16 40
		int 4 0 3
		int 8 1 2 3 4 5
	} >"$1"
	finish "$1"
}

seed_snapshot() {
	load_time_dump timer
	PERIOD_NS=0 EVENT_PERIOD=100000 load_time_dump pmu 1
	ORDER=big WORD_SIZE=4 load_time_dump big-endian
	server_dump server
	work_dump work
	hostile_dump hostile
}

seed_classic() {
	classic 16 16 2=1 3=2 15=4 >little-endian
	ORDER=big classic 4 80 0=1 70=0xffffffff >big-endian
}

seed_saved() {
	local dump seed

	seed_snapshot
	for dump in *; do
		"$PROGRAMS/kprof" merge -o - "$dump" 2>/dev/null | gunzip >"$dump.saved"
		rm "$dump"
	done
	for seed in 1 2 3 4 5 6; do
		"$PROGRAMS/random-saved" "$seed" $((1 + seed / 5)) >"random-$seed"
	done
	gunzip <"$TOP/tests/fixtures/version-2.data" >checkpoint
	gunzip <"$TOP/tests/fixtures/locks.data" >locks
	gunzip <"$TOP/tests/fixtures/slices.data" >slices
}

# other_forms FILE: as editors, terminals and compressors leave it.
other_forms() {
	iconv -t UTF-16 "$1" >"$1.utf16"
	tr '\n' '\r' <"$1" >"$1.cr"
	sed 's/a$/\x1b[01;31m&\x1b[m\r/; s/ /\xc2\xa0/; 1s/^/\xef\xbb\xbf\x1b]0;title\x07/' "$1" >"$1.tty"
}

seed_map() {
	# shellcheck disable=SC2016
	small_map '30 t __cfi_beta' '38 T __pfx_beta' '40 W weak' '40 T __sched_text_start' '60 t $x' \
		'70 T .dotted' '90 r table' '98 t .Ltmp' $'a0 t poll\t[nic]' '200 T _einittext' >map
	other_forms map
	gzip -k map
	xz -0 -k map
	zstd -q map
}

seed_rules() {
	grep -v '^#' "$TOP/user/analysis/subsystems.rules" | split -l 8
	other_forms xaa
}

seed_jit() {
	printf '%s\n' '7f0000001000 40 first' '7f0000001040 0x20 LazyCompile:*f a.js:1' \
		$'7f0000001000 10 reused\r' >map
}

# Small files from each linker, since they lay PLTs out in different ways.
seed_elf() {
	local target link=(-shared -nostdlib -s '-Wl,--build-id,-z,max-page-size=16')

	cat >code.c <<-'EOF'
		void outside(void), other(void);
		static __attribute__((noinline)) void inner(void) { outside(); other(); }
		static void *pick(void) { return inner; }
		void picked(void) __attribute__((ifunc("pick")));
		void _ZN1a1bEv(void) { inner(); picked(); }
		const char name[] __attribute__((section(".modinfo"))) = "name=nic";
	EOF
	for target in x86_64 i386 aarch64 aarch64_be; do
		clang -target "$target-linux-gnu" -O1 -fPIC -funwind-tables -c code.c -o "$target.o"
		clang -target "$target-linux-gnu" -fuse-ld=lld "${link[@]}" "$target.o" -o "$target.so"
	done
	clang -O1 -fPIC -funwind-tables "${link[@]}" code.c -o native.so
	clang -target x86_64-linux-gnu -fuse-ld=lld -shared -nostdlib -Wl,-z,force-ibt x86_64.o \
		-o ibt.so 2>/dev/null
	xz -0 <x86_64.o >mini
	objcopy --add-section .gnu_debugdata=mini --add-gnu-debuglink=x86_64.o native.so mini.so
	clang -target powerpc64-linux-gnu -mabi=elfv1 -O1 -fPIC -c code.c -o opd.o
	powerpc64-linux-gnu-ld -shared -z max-page-size=16 opd.o -o opd.so
	{
		printf '\xf0\xff\xff\xff\0\0\1\x8' && printf '%b\0\0\0\0\0\0\0' '\1' '\0' '\x10' '\x48' '\0' '\0' '\0' '\x50'
		printf 'main.f\0\0' && printf '%b\0\0\0' '\0' '\xc' '\x40' '\0' '\0'
	} >table
	objcopy --add-section .gopclntab=table native.so go.so
	rm code.c mini table
}

# With tables and without, for each machine. The last function realigns its stack, which takes expressions.
seed_stack() {
	local target tables

	cat >code.c <<-'EOF'
		void outside(void *), other(void);
		static __attribute__((noinline)) int leaf(int n) { while (n > 9) n /= 3; return n; }
		void plain(int n) { if (leaf(n)) other(); outside(&n); }
		void varying(int n) { _Alignas(64) char aligned[64]; outside(aligned); outside(__builtin_alloca(n)); }
	EOF
	for target in x86_64 i386 aarch64; do
		for tables in -f{,no-}asynchronous-unwind-tables; do
			clang -target "$target-linux-gnu" -O1 -fPIC "$tables" -fuse-ld=lld -shared -nostdlib -s \
				-Wl,-z,max-page-size=16,--eh-frame-hdr code.c -o "$target$tables"
		done
	done
	gcc -O2 -fPIC -shared -nostdlib -s -Wl,-z,max-page-size=16,-z,noseparate-code,--eh-frame-hdr code.c -o gcc
	rm code.c
	for target in *; do
		head -c 1024 /dev/urandom >>"$target"
	done
}

seed_small() {
	printf '\0%s' 0,2-5,8191 >cpus
	printf '\1%s' image,symbol >keys
	printf '\1%s' 'context!=id*' >condition
	{ printf '\2' && grep -m 2 ' r-xp ' /proc/self/maps; } >maps
	{ printf '\2' && head -n 16 /proc/self/status; } >status
	{ printf '\3' && int 4 4 4 3 && printf 'GNU\0\1\2\3\4'; } >notes
	printf '\4\x62\xf1\x7d\x48\x6f\x44\x24\x01' >instruction
	printf '\5a b\xe2\x80\xae\xf0\x9f\x90\xa7\xff' >name
}
