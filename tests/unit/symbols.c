// SPDX-License-Identifier: GPL-2.0
/* Names and lines for user files and saved profiles. binutils says where things really are. */
#include "unit.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/audit.h>
#include <stdio.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "base/alloc.h"
#include "cli/names.h"
#include "profile/syscalls.h"
#include "symbols/lines.h"
#include "symbols/symtab.h"

#define LIBRARY "-O1 -g -fPIC -shared -nostdlib -Wl,--build-id"
#define KERNEL 0x1000000

static const char source[] = "extern int imported(int), taken(int);\n"
			     "volatile int sink;\n"
			     "static inline __attribute__((always_inline)) void inner(void) {\n"
			     "	__asm__ volatile(\".globl spot\\nspot: nop\");\n"
			     "}\n"
			     "static __attribute__((noinline)) void hidden(void) {\n"
			     "	inner();\n"
			     "	sink++; }\n"
			     "static __attribute__((noinline)) void other(void) { sink--; }\n"
			     "int shown(int x) { hidden(); other(); return imported(x) + 1; }\n"
			     "long both(int x) { return taken(x) + (long)taken; }\n";

static const char *paths[1];
static struct debug_search search = { paths, 0 };
static struct name_options options = { .root = "." };
static struct object *object;
static struct function found;
static struct profile profile;

static void need(const char *command, const char *package)
{
	char *probe = xasprintf("(%s) >/dev/null 2>&1", command);

	if (system(probe))
		skip("needs %s", package);
	free(probe);
}

#define need_x86() need("cc -dumpmachine | grep x86_64", "an x86-64 compiler")
#define need_llvm() need("clang --version && ld.lld --version", "clang and lld")

static uint64_t read_number(void)
{
	FILE *file = fopen("number", "r");
	uint64_t number;

	ck_assert(file && fscanf(file, "%" SCNx64, &number) == 1);
	fclose(file);
	return number;
}

static uint64_t address_of(const char *file, const char *symbol)
{
	shell("readelf -sW %s 2>/dev/null | awk '$8 == \"%s\" { print $2 }' >number", file, symbol);
	return read_number();
}

/* By section headers, where the code under test goes by program headers. */
static uint64_t offset_at(const char *file, uint64_t address)
{
	shell("readelf -SW %s | sed 's/.*\\]//' | while read n t a o s e f r; do case $f in *AX*) "
	      "i=$((%" PRIu64 " - 0x$a)); [ $i -lt 0 ] || [ $i -ge $((0x$s)) ] || "
	      "printf '%%x\\n' $((0x$o + i));; esac; done >number",
	      file, address);
	return read_number();
}

static uint64_t offset_of(const char *file, const char *symbol)
{
	return offset_at(file, address_of(file, symbol));
}

static void build(const char *compiler, const char *flags)
{
	write_file("a.c", source);
	shell("%s %s a.c -o full", compiler, flags);
}

/* Makes full, stripped and away/debug. */
static void build_split(const char *flags)
{
	build("cc " LIBRARY, flags);
	shell("mkdir away && objcopy --only-keep-debug full away/debug && strip full -o stripped");
}

static void open_object(const char *path)
{
	object_close(object);
	assert_ok(object_open(&object, open(path, O_RDONLY), path, &search));
}

static const char *name_at(uint64_t offset)
{
	return object_find(object, offset, &found) ? found.name : "";
}

static void assert_name(const char *symbol, const char *name)
{
	uint64_t offset = offset_of("full", symbol);

	ck_assert_str_eq(name_at(offset + 1), name);
	ck_assert_uint_eq(found.start, offset);
}

static void assert_unnamed(const char *symbol)
{
	char name[32];

	snprintf(name, sizeof(name), "unknown+%#" PRIx64, address_of("full", symbol));
	assert_name(symbol, name);
}

static void check_layout(const char *compiler, const char *flags)
{
	build(compiler, flags);
	shell("strip full -o stripped");
	open_object("full");
	assert_name("hidden", "hidden");
	assert_name("shown", "shown");
	ck_assert_str_eq(object_note(object), "");
	open_object("stripped");
	assert_unnamed("hidden");
	assert_unnamed("other");
}

TEST(libraries_and_programs_are_named_at_any_address)
{
	check_layout("cc", LIBRARY);
	build("cc -O1 -nostdlib -fno-pie -no-pie",
	      "-Wl,-e,shown,--unresolved-symbols=ignore-all -static");
	open_object("full");
	assert_name("hidden", "hidden");
}

TEST(a_32_bit_file_is_named)
{
	need_x86();
	check_layout("cc -m32", LIBRARY);
}

TEST(lld_puts_code_at_an_address_that_is_not_its_offset)
{
	need_llvm();
	check_layout("clang -fuse-ld=lld", LIBRARY);
	ck_assert_uint_ne(offset_of("full", "shown"), address_of("full", "shown"));
}

TEST(each_executable_segment_has_its_own_shift)
{
	write_file("far.c", "__attribute__((section(\".far\"))) int far(int x) { return x * 3; }");
	build("cc " LIBRARY, "far.c -Wl,--section-start=.far=0x900000");
	open_object("full");
	assert_name("far", "far");
	assert_name("shown", "shown");
	ck_assert_str_eq(name_at(0x900000), "");
}

TEST(a_function_ends_at_its_size)
{
	write_file("a.s", ".text\n.type f, %function\nf: .skip 8\n.size f, 8\nlabel: .skip 8\n");
	shell("cc -shared -nostdlib a.s -o full");
	open_object("full");
	ck_assert_str_eq(name_at(offset_of("full", "f") + 7), "f");
	ck_assert_str_eq(name_at(offset_of("full", "label")), "");
	assert_contains(object_note(object), ".size");
}

TEST(a_stripped_file_says_what_to_install)
{
	build_split("");
	open_object("stripped");
	assert_name("shown", "shown");
	ck_assert_str_eq(object_note(object), "");
	assert_unnamed("hidden");
	assert_contains(object_note(object), "-dbgsym");
}

static void check_debug_link(const char *flags)
{
	build_split(flags);
	shell("mv away .debug && objcopy --add-gnu-debuglink=.debug/debug stripped");
	open_object("stripped");
	assert_name("hidden", "hidden");
	shell("cc " LIBRARY " %s -Dhidden=wrong a.c -o .debug/debug", flags);
	open_object("stripped");
	assert_unnamed("hidden");
}

TEST(a_debug_link_is_checked_by_build_id)
{
	check_debug_link("");
}

TEST(a_debug_link_is_checked_by_crc)
{
	check_debug_link("-Wl,--build-id=none");
}

TEST(search_paths_are_searched_by_build_id)
{
	build_split("");
	paths[search.nr_paths++] = "away";
	open_object("stripped");
	assert_name("hidden", "hidden");
}

#define LIBC "$(cc -print-file-name=libc.so.6)"
#define LIBC_DEBUG                                    \
	"/usr/lib/debug/.build-id/$(readelf -n " LIBC \
	" | sed -n 's|.*Build ID: ..|&/|p' | cut -d: -f2 | tr -d ' ').debug"

TEST(an_installed_debug_package_is_used)
{
	need("test -e " LIBC_DEBUG, "libc6-dbg");
	shell("ln -s %s full && ln -s %s debug", LIBC, LIBC_DEBUG);
	open_object("full");
	ck_assert_str_eq(name_at(offset_at("full", address_of("debug", "_int_malloc"))),
			 "_int_malloc");
	ck_assert_str_eq(name_at(offset_at("full", address_of("debug", "__libc_malloc"))),
			 "malloc");
}

TEST(mini_debug_info_is_merged_with_dynsym)
{
	build_split("");
	shell("objcopy -S -K hidden away/debug mini && xz mini && "
	      "objcopy --add-section .gnu_debugdata=mini.xz stripped");
	open_object("stripped");
	assert_name("hidden", "hidden");
	assert_name("shown", "shown");
	assert_unnamed("other");
}

TEST(debuginfod_is_asked_once_it_is_set_up)
{
	char *here = get_current_dir_name(), *url = xasprintf("file://%s", here);

	setenv("DEBUGINFOD_CACHE_PATH", "cache", 1);
	if (!dlopen("libdebuginfod.so.1", RTLD_NOW))
		skip("needs libdebuginfod1");
	build_split("-Wl,--build-id=0xabcd0123");
	shell("mkdir -p buildid/abcd0123 && mv away/debug buildid/abcd0123/debuginfo");
	open_object("stripped");
	assert_unnamed("hidden");
	setenv("DEBUGINFOD_URLS", url, 1);
	open_object("stripped");
	assert_name("hidden", "hidden");
	free(url);
	free(here);
}

TEST(a_replaced_file_keeps_its_names)
{
	build("cc", LIBRARY);
	shell("cp full used");
	open_object("used");
	shell("rm used && cc " LIBRARY " -Dhidden=wrong a.c -o used");
	assert_name("hidden", "hidden");
}

TEST(a_rewritten_file_gives_no_names)
{
	static const char *const changes[] = {
		"truncate -s 100 used",
		"touch -d 2001-01-01 used",
		"cat twin >used && touch -r full used",
	};

	build("cc " LIBRARY, "-Wl,--build-id=0xaaaaaaaa");
	shell("cc " LIBRARY " -Wl,--build-id=0xbbbbbbbb a.c -o twin");
	for (size_t i = 0; i < ARRAY_SIZE(changes); i++) {
		shell("cp -p full used");
		open_object("used");
		shell("%s", changes[i]);
		ck_assert_str_eq(name_at(offset_of("full", "shown")), "");
		assert_contains(object_note(object), "rewritten");
	}
}

TEST(the_vdso_is_named)
{
	bool named = false;

	if (!getauxval(AT_SYSINFO_EHDR))
		skip("this process has no vDSO");
	assert_ok(object_open_vdso(&object, &search));
	for (uint64_t offset = 0; offset < 0x4000; offset++)
		named |= !!strstr(name_at(offset), "clock_gettime");
	ck_assert(named);
}

static void check_stub(const char *objdump, const char *stub)
{
	uint64_t offset;

	shell("%s -d full | grep '^[0-9a-f]* <%s>:' >number", objdump, stub);
	offset = offset_at("full", read_number());
	open_object("full");
	ck_assert_str_eq(name_at(offset + 7), stub);
	ck_assert_uint_eq(found.start, offset);
}

TEST(x86_plt_stubs_are_named)
{
	static const char *const compilers[] = {
		"cc", "cc -m32", "cc -Wl,-z,now", "cc -Wl,-z,ibtplt", "cc -m32 -Wl,-z,ibtplt",
	};

	need_x86();
	for (size_t i = 0; i < ARRAY_SIZE(compilers); i++) {
		build(compilers[i], LIBRARY);
		check_stub("objdump", "imported@plt");
		check_stub("objdump", "taken@plt");
	}
}

TEST(arm64_plt_stubs_are_named)
{
	need("aarch64-linux-gnu-gcc --version", "gcc-aarch64-linux-gnu");
	build("aarch64-linux-gnu-gcc", LIBRARY);
	check_stub("aarch64-linux-gnu-objdump", "imported@plt");
	check_stub("aarch64-linux-gnu-objdump", "taken@plt");
}

TEST(the_thumb_bit_is_not_part_of_an_address)
{
	uint64_t address;

	need_llvm();
	build("clang --target=armv7-linux-gnueabi -mthumb -fuse-ld=lld", LIBRARY);
	address = address_of("full", "shown");
	ck_assert(address & 1);
	open_object("full");
	ck_assert_str_eq(name_at(offset_at("full", address - 1)), "shown");
}

TEST(names_are_demangled_and_public_aliases_win)
{
	static const char *const names[][2] = {
		{ "_ZN2ns3addEii", "ns::add(int, int)" },
		{ "_ZN4core3fmt5write17h0123456789abcdefE", "core::fmt::write" },
		{ "_RNvCs1234_5crate4work", "crate::work" },
		{ "__libc_read", "read" },
	};

	write_file("b.c", "int _ZN2ns3addEii(int x) { return x + 1; }\n"
			  "int _ZN4core3fmt5write17h0123456789abcdefE(int x) { return x + 2; }\n"
			  "int _RNvCs1234_5crate4work(int x) { return x + 3; }\n"
			  "int __libc_read(int x) { return x + 4; }\n"
			  "int read(int) __attribute__((weak, alias(\"__libc_read\")));\n"
			  "static int r(int) __attribute__((used, alias(\"__libc_read\")));\n");
	shell("cc " LIBRARY " b.c -o full");
	open_object("full");
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		assert_name(names[i][0], names[i][1]);
}

TEST(a_stripped_go_program_has_its_names)
{
	static const char *const flags[] = { "", "-buildmode=pie",
					     "-buildmode=pie -ldflags=-linkmode=external" };

	need("go version", "golang-go");
	write_file("a.go", "package main\n//go:noinline\nfunc work() { println() }\n"
			   "func main() { work() }\n");
	for (size_t i = 0; i < ARRAY_SIZE(flags); i++) {
		shell("GOCACHE=/tmp/kprof-go-$(id -u) go build %s -o full a.go && strip full -o stripped",
		      flags[i]);
		open_object("stripped");
		assert_name("main.work", "main.work");
		assert_name("runtime.mallocgc", "runtime.mallocgc");
	}
}

TEST(a_ppc64_library_is_named_by_its_descriptors)
{
	need("clang --version && powerpc64-linux-gnu-ld --version", "binutils-powerpc64-linux-gnu");
	build("clang --target=powerpc64-linux-gnu -mabi=elfv1 -O1 -fPIC", "-c");
	shell("mv full a.o && powerpc64-linux-gnu-ld -shared --build-id a.o -o full && mkdir away && "
	      "powerpc64-linux-gnu-objcopy --only-keep-debug full away/debug && "
	      "powerpc64-linux-gnu-strip full -o stripped");
	open_object("full");
	ck_assert_str_eq(name_at(offset_of("full", "spot")), "hidden");
	paths[search.nr_paths++] = "away";
	open_object("stripped");
	ck_assert_str_eq(name_at(offset_of("full", "spot")), "hidden");
}

TEST(a_compressed_symbol_table_is_read)
{
	need("eu-elfcompress --version", "elfutils");
	build_split("");
	shell("eu-elfcompress -q --force -t zlib -n .symtab -n .strtab away/debug");
	paths[search.nr_paths++] = "away";
	open_object("stripped");
	assert_name("hidden", "hidden");
}

TEST(a_function_that_starts_before_its_file_gives_no_name)
{
	write_file("a.s", ".text\nspot: nop\n.type early, %function\n"
			  ".set early, spot - 0x80000\n.size early, 0x90000\n");
	shell("as a.s -o a.o && ld -e 0 -Ttext=0x800000 a.o -o full");
	open_object("full");
	ck_assert_str_eq(name_at(offset_of("full", "spot")), "");
}

TEST(a_jit_address_with_two_names_is_unknown)
{
	write_file("map", "1000 100 JS:old a.js\nnonsense\n0x1080 0x100 new\n"
			  "2000 10 same\n2000 10 same\n3000 10 cut sho");
	assert_ok(object_open_jit_map(&object, open("map", O_RDONLY)));
	ck_assert_str_eq(name_at(0x107f), "JS:old a.js");
	ck_assert_str_eq(name_at(0x1100), "new");
	ck_assert_str_eq(name_at(0x2000), "same");
	ck_assert_str_eq(name_at(0x1080), "");
	assert_contains(object_note(object), "one address");
	ck_assert_str_eq(name_at(0x1180), "");
	ck_assert_str_eq(name_at(0x3000), "");
}

TEST(a_jit_map_with_too_many_symbols_is_refused)
{
	shell("yes '1 1 f' | head -n %d >map", SYMBOLS_MAX_COUNT + 1);
	assert_error(object_open_jit_map(&object, open("map", O_RDONLY)), "4194304 symbols");
}

static struct image *add_image(enum image_kind kind, uint64_t address, const char *build_id)
{
	uint32_t run, index;

	if (!profile.origin)
		profile_init(&profile, "saved");
	profile.format = FORMAT_SAVED;
	run = profile_add_run(&profile);
	index = profile_add_image(&profile, run, kind, "a");
	profile.images.items[index].build_id = profile_string(&profile, build_id);
	vec_push(&profile.locations,
		 (struct location){ .image = index, .function = NO_INDEX, .address = address });
	return &profile.images.items[index];
}

/* One sample at spot, as the recorder would save it from that file. */
static void record(const char *path)
{
	uint64_t offset = offset_of("full", "spot");
	struct image *image;

	open_object(path);
	image = add_image(IMAGE_FILE, offset, object_build_id(object));
	ck_assert(object_find(object, offset, &found));
	found.image = image - profile.images.items;
	found.name = profile_string(&profile, found.name);
	image->path = profile_string(&profile, path);
	image->note = profile_string(&profile, object_note(object));
	profile.locations.items[found.image].function = vec_push(&profile.functions, found);
}

static const char *saved_name(uint32_t location)
{
	uint32_t function = profile.locations.items[location].function;

	return function == NO_INDEX ? "" : profile.functions.items[function].name;
}

static void assert_lines_of_spot(uint32_t index)
{
	const struct location *location = &profile.locations.items[index];
	const struct source_line *lines;

	ck_assert_uint_eq(location->nr_lines, 2);
	lines = &profile.lines.items[location->lines];
	ck_assert_str_eq(lines[0].function, "inner");
	ck_assert_uint_eq(lines[0].line, 4);
	ck_assert_str_eq(lines[1].function, "hidden");
	ck_assert_uint_eq(lines[1].line, 7);
	ck_assert(ends_with(lines[0].file, "a.c") && ends_with(lines[1].file, "a.c"));
}

TEST(lines_show_inlined_functions)
{
	build("cc", LIBRARY);
	record("full");
	object_add_lines(object, &profile, 0);
	assert_lines_of_spot(0);
	need_llvm();
	build("clang -fuse-ld=lld", LIBRARY);
	record("full");
	add_source_lines(&profile, NULL, &search);
	assert_lines_of_spot(1);
}

TEST(lines_are_not_taken_from_another_build_at_the_same_path)
{
	build("cc", LIBRARY);
	record("full");
	build("cc -Dhidden=wrong", LIBRARY);
	add_source_lines(&profile, NULL, &search);
	ck_assert_uint_eq(profile.locations.items[0].nr_lines, 0);
}

TEST(a_saved_profile_is_renamed_only_from_given_files_of_its_build)
{
	build_split("-Wl,-Ttext-segment=0x70000");
	record("stripped");
	shell("cp full stripped && cc " LIBRARY " -Dhidden=wrong a.c -o wrong");
	assert_ok(name_profile(&profile, &options));
	ck_assert(is_unnamed(saved_name(0)));

	options.search = (struct debug_search){ (const char *[]){ "wrong" }, 1 };
	assert_ok(name_profile(&profile, &options));
	assert_contains(logged(), "nothing in the profile has its build ID");
	ck_assert(is_unnamed(saved_name(0)));
	assert_contains(profile.images.items[0].note, "stripped");

	options.search.paths = (const char *[]){ "away" };
	assert_ok(name_profile(&profile, &options));
	ck_assert_str_eq(logged(), "");
	ck_assert_str_eq(saved_name(0), "hidden");
	ck_assert_str_eq(profile.images.items[0].note, "");

	shell("rm stripped");
	paths[search.nr_paths++] = "away/debug";
	add_source_lines(&profile, NULL, &search);
	assert_lines_of_spot(0);
}

/* prelink moves a library and keeps its build ID. */
TEST(a_debug_file_follows_code_that_was_moved)
{
	build_split("-Wl,--build-id=0xaaaaaaaa");
	build("cc " LIBRARY, "-Wl,--build-id=0xaaaaaaaa,--section-start=.text=0x1070");
	shell("strip full -o stripped");
	ck_assert_uint_ne(address_of("full", "hidden"), address_of("away/debug", "hidden"));
	paths[search.nr_paths++] = "away";
	record("stripped");
	assert_name("hidden", "hidden");
	assert_name("other", "other");
	object_add_lines(object, &profile, 0);
	assert_lines_of_spot(0);

	build("cc " LIBRARY, "-Wl,--build-id=0xaaaaaaaa -falign-functions=64 -O2");
	shell("strip full -o stripped");
	open_object("stripped");
	assert_unnamed("other");
	assert_contains(object_note(object), "another size");
}

TEST(a_dwz_file_is_found_in_an_unpacked_package)
{
	need("dwz --version", "dwz");
	build("cc", LIBRARY);
	shell("mkdir package && cc " LIBRARY " -Dother=another a.c -o twin && "
	      "dwz -m package/common -M /nowhere/common full twin");
	record("full");
	object_add_lines(object, &profile, 0);
	assert_contains(logged(), "/nowhere/common");
	paths[search.nr_paths++] = "package";
	record("full");
	object_add_lines(object, &profile, 1);
	assert_lines_of_spot(1);
}

TEST(zstd_debug_sections_give_lines_or_the_cause)
{
	build("cc", LIBRARY);
	need("objcopy --compress-debug-sections=zstd full", "an objcopy with zstd");
	record("full");
	object_add_lines(object, &profile, 0);
	if (profile.locations.items[0].nr_lines)
		assert_lines_of_spot(0);
	else
		assert_contains(logged(), "zstd");
}

TEST(a_module_s_debug_file_is_found_by_its_build_id)
{
	struct image *image;

	build("cc -O1 -g -ffunction-sections", "-c");
	shell("mkdir -p lib/.build-id/aa && ld -r --build-id=0xaaaaaaaa full -o a.ko && "
	      "objcopy --only-keep-debug a.ko lib/.build-id/aa/aaaaaa.debug");
	image = add_image(IMAGE_MODULE, KERNEL + 1, "aaaaaaaa");
	image->start = KERNEL;
	image->size = 0x1000;
	vec_push(&image->sections, (struct named_address){ ".text.other", KERNEL });
	options.search = (struct debug_search){ (const char *[]){ "lib" }, 1 };
	assert_ok(name_profile(&profile, &options));
	ck_assert_str_eq(saved_name(0), "other");
}

TEST(a_system_call_that_is_newer_than_libseccomp_has_its_name)
{
	static const struct {
		uint32_t arch, number;
		const char *name;
	} calls[] = {
		{ AUDIT_ARCH_X86_64, 457, "statmount" },
		{ AUDIT_ARCH_AARCH64, 462, "mseal" },
		{ AUDIT_ARCH_I386, 424, "pidfd_send_signal" },
		{ AUDIT_ARCH_X86_64, 335, "uretprobe" },
		{ AUDIT_ARCH_I386, 335, "rt_tgsigqueueinfo" },
		{ AUDIT_ARCH_X86_64, 999, "syscall_999" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(calls); i++) {
		char *name = syscall_name(calls[i].arch, calls[i].number);

		ck_assert_str_eq(name, calls[i].name);
		free(name);
	}
}

TEST(user_functions_are_not_held_to_kernel_conventions)
{
	add_image(IMAGE_ANONYMOUS, 0x1004, "");
	profile.locations.items[0].function =
		vec_push(&profile.functions,
			 (struct function){ 0, profile_string(&profile, "$x"), 0x1000, 8 });
	assert_ok(name_profile(&profile, &options));
	ck_assert_str_eq(saved_name(0), "$x");
}

static void add_kernel_run(uint64_t shift, const char *build_id)
{
	const struct image *image =
		add_image(IMAGE_KERNEL, address_of("full", "spot") + shift, build_id);

	vec_push(&profile.runs.items[image->run].anchors,
		 (struct named_address){ profile_string(&profile, "shown"),
					 address_of("full", "shown") + shift });
}

TEST(a_vmlinux_serves_each_run_that_it_fits)
{
	build("cc -O1 -g -nostdlib -static -fno-pie -no-pie",
	      "-Wl,-e,shown,--unresolved-symbols=ignore-all,--build-id=0xaaaaaaaa");
	/* As a global symbol, spot would be a function of its own. */
	shell("objcopy -N spot full vmlinux");
	add_kernel_run(KERNEL, "bbbbbbbb");
	assert_ok(name_profile(&profile, &options));
	assert_contains(logged(), "no kallsyms");
	options.map = "vmlinux";
	assert_error(name_profile(&profile, &options), "another kernel");

	add_kernel_run(2 * KERNEL, "aaaaaaaa");
	add_kernel_run(3 * KERNEL, "");
	assert_ok(name_profile(&profile, &options));
	assert_contains(logged(), "run 1,");
	add_source_lines(&profile, "vmlinux", &search);
	ck_assert_str_eq(saved_name(0), "");
	ck_assert_uint_eq(profile.locations.items[0].nr_lines, 0);
	for (int i = 1; i <= 2; i++) {
		ck_assert_str_eq(saved_name(i), "hidden");
		assert_lines_of_spot(i);
	}
}

TEST(a_module_has_lines_by_its_section_addresses)
{
	struct image *image;

	build("cc -O1 -g -ffunction-sections", "-c");
	shell("mkdir lib && ld -r --build-id=0xaaaaaaaa full -o lib/a.ko && xz lib/a.ko");
	image = add_image(IMAGE_MODULE, KERNEL + 0x800 + address_of("full", "spot"), "aaaaaaaa");
	image->start = KERNEL;
	image->size = 0x1000;
	vec_push(&image->sections, (struct named_address){ ".text.shown", KERNEL });
	vec_push(&image->sections, (struct named_address){ ".text.hidden", KERNEL + 0x800 });
	paths[search.nr_paths++] = "lib";
	add_source_lines(&profile, NULL, &search);
	assert_lines_of_spot(0);
}

/* The user's own servers must not hear of the tests' files. */
__attribute__((constructor)) static void forget_debuginfod(void)
{
	unsetenv("DEBUGINFOD_URLS");
}
