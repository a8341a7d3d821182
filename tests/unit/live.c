// SPDX-License-Identifier: GPL-2.0
/* Naming a profile of the running kernel, with a folder standing in for its root. */
#include "unit.h"

#include <elf.h>
#include <stdio.h>

#include "capture/sysfs.h"
#include "cli/names.h"
#include "output/classic.h"
#include "format/read.h"

#define KERNEL 0x81000000
#define MODULE 0xc0000000
#define MAP "81000000 T _stext\n81000020 T alpha\n81000040 T beta\n81000080 T _etext\n"
#define KALLSYMS "85000000 T _stext\n85000020 T alpha\n85000040 T beta\n85000080 T _etext\n"
#define OTHER_MAP "81000000 T _stext\n81000020 T alpha\n81000030 T beta\n81000080 T _etext\n"
#define STUB "ffffffffffffffff B The real System.map is in the linux-image-<version>-dbg package\n"

static const char module_source[] =
	".macro function name, size\n"
	".type \\name, %function\n\\name: .skip \\size\n.size \\name, \\size\n"
	".endm\n"
	".text\n.globl setup\nfunction setup, 0x20\nfunction handler, 0x10\n.skip 0x10\n"
	"function __pfx_poll, 0x10\nfunction poll, 0x30\n"
	".section .text.unlikely, \"ax\"\nfunction cold, 0x20\n"
	".section .init.text, \"ax\"\nfunction init, 0x200\n"
	".section .modinfo, \"a\"\n.asciz \"license=GPL\"\n.asciz \"name=my_drv\"\n";

static struct profile profile;
static const char *symbols_path;
static struct name_options options = { .root = "." };
static uint32_t kernel, unknown;

static void add_sample(uint32_t image, uint64_t address, uint64_t count)
{
	uint32_t location = vec_push(
		&profile.locations,
		(struct location){ .image = image, .function = NO_INDEX, .address = address });
	uint32_t frame = vec_push(&profile.frames, location);
	struct sample sample = {
		.count = count,
		.frames = frame,
		.depth = 1,
		.context = KPROF_CONTEXT_KERNEL,
	};

	vec_push(&profile.samples, sample);
}

static void add_function(uint32_t image, const char *name, uint64_t start, uint64_t size)
{
	vec_push(&profile.functions,
		 (struct function){ image, profile_string(&profile, name), start, size });
}

static void start_snapshot(void)
{
	profile_free(&profile);
	profile_init(&profile, "device");
	profile.live = true;
	profile_add_kernel(&profile, profile_add_run(&profile), &kernel, &unknown);
	profile.runs.items[0].flags = KPROF_RUN_NAMES;
	vec_push(&profile.runs.items[0].anchors, (struct named_address){ "alpha", KERNEL + 0x20 });
}

static void start_classic(bool live)
{
	static const uint32_t words[9] = { 16, [1 + 3] = 7 };

	profile_free(&profile);
	profile_init(&profile, "classic");
	profile.live = live;
	assert_ok(classic_read(&profile, (const char *)words, sizeof(words), BYTE_ORDER_DETECT));
}

/* Names the profile, and compares "COUNT NAME," for each row before *unknown*. */
static void assert_rows(const char *expected)
{
	struct classic_style style = { .all = options.unsampled };
	char rows[512] = "", count[32], name[64];
	FILE *table = tmpfile();

	assert_ok(name_profile(&profile, &options));
	print_classic(table, &profile, &style);
	rewind(table);
	while (fscanf(table, "%31s %63s %*s", count, name) == 2 && *name != '*')
		sprintf(rows + strlen(rows), "%s %s,", count, name);
	fclose(table);
	ck_assert_str_eq(rows, expected);
}

static void build_module(const char *path, const char *build_id)
{
	write_file("module.s", module_source);
	shell("mkdir -p $(dirname %s) && cc -c module.s && ld -r --build-id=0x%s module.o -o %s",
	      path, build_id, path);
}

/* Appends a note of four bytes, in this machine's byte order as sysfs has it. */
static void add_note(const char *path, const char *owner, const char *bytes)
{
	const Elf32_Nhdr header = { .n_namesz = 4, .n_descsz = 4, .n_type = NT_GNU_BUILD_ID };
	FILE *file = fopen(path, "a");

	ck_assert_ptr_nonnull(file);
	fwrite(&header, sizeof(header), 1, file);
	fwrite(owner, header.n_namesz, 1, file);
	fwrite(bytes, header.n_descsz, 1, file);
	ck_assert_int_eq(fclose(file), 0);
}

/* .text is not at the base, and the freed init text lies elsewhere. */
static void load_module(void)
{
	build_module("loaded.ko", "0123abcd");
	write_file("sys/module/my_drv/notes/.note.gnu.build-id", "");
	add_note("sys/module/my_drv/notes/.note.gnu.build-id", "GNU", "\x01\x23\xab\xcd");
	write_file("sys/module/my_drv/sections/.text.unlikely", "0x00000000c0000000\n");
	write_file("sys/module/my_drv/sections/.text", "0x00000000c0000100\n");
	write_file("sys/module/my_drv/sections/.init.text", "0x00000000c0008000\n");
}

static uint32_t profile_module(uint32_t flags, const char *symbols)
{
	uint32_t index;

	start_snapshot();
	index = profile_add_image(&profile, 0, IMAGE_MODULE, "my_drv");
	profile.images.items[index].start = MODULE;
	profile.images.items[index].size = 0x1000;
	profile.images.items[index].flags = flags;
	add_sample(index, MODULE + 0x4, 1);
	add_sample(index, MODULE + 0x124, 2);
	add_sample(index, MODULE + 0x134, 3);
	add_sample(index, MODULE + 0x144, 4);
	sysfs_describe_images(&profile, ".");
	symbols_path = symbols;
	options.search = (struct debug_search){ &symbols_path, 1 };
	return index;
}

#define NAMED "1 my_drv:cold,2 my_drv:handler,3 my_drv:unknown+0x134,4 my_drv:poll,"
#define UNNAMED \
	"1 my_drv:unknown+0x4,2 my_drv:unknown+0x124,3 my_drv:unknown+0x134,4 my_drv:unknown+0x144,"

TEST(a_module_file_is_placed_by_section_and_bounded_by_size)
{
	load_module();
	profile_module(KPROF_IMAGE_LOADED, "loaded.ko");
	assert_rows(NAMED);
	ck_assert_str_eq(logged(), "");
}

TEST(a_packed_module_file_with_a_dash_is_found_in_a_subfolder)
{
	static const char *const packers[] = { "gzip", "xz", "zstd -q --rm" };

	load_module();
	for (size_t i = 0; i < ARRAY_SIZE(packers); i++) {
		shell("rm -rf lib && mkdir -p lib/a/b && cp loaded.ko lib/a/b/my-drv.ko && %s lib/a/b/my-drv.ko",
		      packers[i]);
		profile_module(KPROF_IMAGE_LOADED, "lib");
		assert_rows(NAMED);
	}
}

TEST(another_build_of_a_module_gives_a_warning_and_no_names)
{
	load_module();
	build_module("lib/a/my_drv.ko", "0123abce");
	profile_module(KPROF_IMAGE_LOADED, "lib");
	assert_rows(UNNAMED);
	assert_contains(logged(),
			"build ID mismatch: it has 0123abce; give the file with build ID 0123abcd");
}

TEST(the_fullest_file_of_the_right_build_is_chosen)
{
	load_module();
	build_module("lib/a/my_drv.ko", "0123abce");
	shell("strip -x loaded.ko -o lib/my-drv.ko && objcopy --only-keep-debug loaded.ko lib/my_drv.ko.debug");
	profile_module(KPROF_IMAGE_LOADED, "lib");
	assert_rows(NAMED);
	ck_assert_str_eq(logged(), "");
}

TEST(a_stripped_module_file_gives_no_false_name)
{
	load_module();
	shell("strip -x loaded.ko");
	profile_module(KPROF_IMAGE_LOADED, "loaded.ko");
	assert_rows(UNNAMED);
}

TEST(a_stripped_module_file_takes_no_name_away)
{
	load_module();
	shell("strip -x loaded.ko");
	add_function(profile_module(KPROF_IMAGE_LOADED, "loaded.ko"), "handler", MODULE + 0x120,
		     0x10);
	assert_rows(
		"1 my_drv:unknown+0x4,2 my_drv:handler,3 my_drv:unknown+0x134,4 my_drv:unknown+0x144,");
}

TEST(sysfs_does_not_speak_for_an_earlier_load)
{
	load_module();
	profile_module(0, "loaded.ko");
	assert_rows(UNNAMED);
	assert_contains(logged(), "no build ID");
}

TEST(sysfs_does_not_speak_for_a_module_that_has_moved)
{
	load_module();
	shell("cd sys/module/my_drv/sections && sed -i s/c000/d000/ .text .text.unlikely");
	profile_module(KPROF_IMAGE_LOADED, "loaded.ko");
	assert_rows(UNNAMED);
	assert_contains(logged(), "no build ID");
}

TEST(hidden_section_addresses_are_reported)
{
	load_module();
	shell("for file in sys/module/my_drv/sections/.[a-z]*; do echo 0x0 >$file; done");
	profile_module(KPROF_IMAGE_LOADED, "loaded.ko");
	assert_rows(UNNAMED);
	assert_contains(logged(), "kptr_restrict");
}

TEST(a_cut_module_file_gives_a_warning_and_no_names)
{
	load_module();
	shell("mkdir lib && head -c 900 loaded.ko >lib/my_drv.ko");
	profile_module(KPROF_IMAGE_LOADED, "lib");
	assert_rows(UNNAMED);
	assert_contains(logged(), "cut short");
}

TEST(a_vmlinux_is_checked_by_build_id)
{
	write_file(
		"kernel.s",
		".text\n_stext: .skip 0x20\n.type alpha, %function\nalpha: .skip 0x20\n_etext:\n");
	shell("cc -c kernel.s && for id in aa bb; do ld -e 0 -Ttext=%#x --build-id=0x${id}000000 kernel.o -o $id; done",
	      KERNEL);
	/* The kernel has other notes before its build ID. */
	write_file("sys/kernel/notes", "");
	add_note("sys/kernel/notes", "Xen", "zzzz");
	add_note("sys/kernel/notes", "GNU", "\xaa\0\0\0");
	start_snapshot();
	add_sample(kernel, KERNEL + 0x24, 5);
	sysfs_describe_images(&profile, ".");

	options.map = "bb";
	assert_error(name_profile(&profile, &options), "give the one with build ID aa000000");
	options.map = "aa";
	assert_rows("5 alpha,");
}

TEST(a_live_snapshot_lists_all_functions_from_kallsyms)
{
	write_file("proc/kallsyms", KALLSYMS);
	start_snapshot();
	add_sample(kernel, KERNEL + 0x44, 5);
	options.unsampled = true;
	assert_rows("0 _stext,0 alpha,5 beta,");
}

TEST(kallsyms_names_a_classic_profile_only_if_it_is_live)
{
	write_file("proc/kallsyms", KALLSYMS);
	start_classic(false);
	assert_error(name_profile(&profile, &options), "-m");
	start_classic(true);
	assert_rows("7 alpha,");
	assert_contains(logged(), "note: the kernel's names are from ./proc/kallsyms");
}

TEST(both_maps_in_boot_are_defaults)
{
	write_file("boot/System.map", MAP);
	start_classic(false);
	assert_rows("7 alpha,");
	shell("mv boot/System.map boot/System.map-$(uname -r)");
	start_classic(false);
	assert_rows("7 alpha,");
}

TEST(the_stub_gives_way_to_kallsyms_only_for_the_running_kernel)
{
	write_file("proc/kallsyms", KALLSYMS);
	write_file("boot/System.map", STUB);
	for (int given = 0; given < 2; given++) {
		options.map = given ? "boot/System.map" : NULL;
		start_classic(false);
		assert_error(name_profile(&profile, &options), "-dbg");
		start_classic(true);
		assert_rows("7 alpha,");
		assert_contains(logged(), "-dbg");
	}
}

TEST(a_map_of_the_right_size_is_checked_against_kallsyms)
{
	write_file("proc/kallsyms", KALLSYMS);
	write_file("right", MAP);
	write_file("wrong", OTHER_MAP);
	start_classic(true);
	options.map = "wrong";
	assert_error(name_profile(&profile, &options), "another kernel: beta");
	options.map = "right";
	assert_rows("7 alpha,");
}

TEST(hidden_kallsyms_do_not_stop_a_map)
{
	write_file("proc/kallsyms", "00000000 T _stext\n00000000 T alpha\n00000000 T _etext\n");
	write_file("map", MAP);
	start_classic(true);
	assert_error(name_profile(&profile, &options), "kptr_restrict");
	options.map = "map";
	assert_rows("7 alpha,");
}
