// SPDX-License-Identifier: GPL-2.0
/* Disassembly of modules and user files, which a dump has no build IDs for. */
#include "unit.h"

#include <inttypes.h>
#include <stdio.h>

#include "analysis/annotation.h"
#include "base/alloc.h"
#include "base/text.h"

#ifdef HAVE_CAPSTONE

#define BUILD_ID "0123456789abcdef"
#define MODULE 0xffffffffc0000000

static const char *const triplets[] = { "x86_64-linux-gnu", "aarch64-linux-gnu" };
static const char source[] = "extern int imported(int);\n"
			     "static volatile int before[4], counter;\n"
			     "static __attribute__((noinline)) int near(int x) { return x * x; }\n"
			     "__attribute__((section(\".text.cold\"))) int work(int x) {\n"
			     "	while (counter) x += imported(near(x)) + before[1];\n"
			     "	return x; }\n";

static const char *const paths[] = { "built" };
static const struct debug_search search = { paths, 1 };
static struct profile profile;
static instruction_list list;

static void build(const char *triplet, const char *flags)
{
	write_file("a.c", source);
	shell("%s-gcc -O1 -nostdlib -Wl,--build-id=0x" BUILD_ID " %s a.c -o built", triplet, flags);
	shell("%s-objdump -dF --no-show-raw-insn --disassemble=work built >listing", triplet);
	profile_init(&profile, "test");
}

static uint64_t number_from(const char *command)
{
	FILE *output = popen(command, "r");
	uint64_t number;

	ck_assert(output && fscanf(output, "%" SCNx64, &number) == 1);
	pclose(output);
	return number;
}

static uint32_t add_work(enum image_kind kind, uint64_t start, const char *build_id)
{
	uint32_t image = profile_add_image(&profile, profile_add_run(&profile), kind, "built");
	uint64_t size =
		number_from("readelf -sW built | awk '$8 == \"work\" { printf \"%x\\n\", $3 }'");

	profile.images.items[image].build_id = profile_string(&profile, build_id);
	return vec_push(&profile.functions, (struct function){ image, "work", start, size });
}

static uint32_t add_module(uint64_t base, const char *build_id)
{
	uint32_t function = add_work(IMAGE_MODULE, base + 0x400, build_id);
	struct image *image = &profile.images.items[profile.functions.items[function].image];

	image->start = base;
	image->size = 0x1000;
	vec_push(&image->sections, (struct named_address){ ".text", base });
	vec_push(&image->sections, (struct named_address){ ".text.cold", base + 0x400 });
	return function;
}

/* Checks the boundaries against objdump's, and gives the text. The caller frees it. */
static char *disassemble_like_objdump(uint32_t function)
{
	uint64_t linked = number_from("grep ' <work> .*:$' listing");
	uint64_t start = profile.functions.items[function].start;
	char *text = NULL, *addresses = NULL;

	assert_ok(disassemble_function(&profile, function, NULL, &search, &list));
	vec_for_each(instruction, &list) {
		append(&addresses, "%" PRIx64 "\n", instruction->address - start + linked);
		append(&text, "%s\n", instruction->text);
	}
	write_file("ours", addresses);
	shell("sed -n 's/^ *\\([0-9a-f]*\\):\t.*/\\1/p' listing | diff - ours");
	free(addresses);
	vec_free(&list);
	return text;
}

TEST(a_module_shows_the_targets_of_its_relocations)
{
	for (size_t i = 0; i < ARRAY_SIZE(triplets); i++) {
		char *text;

		build(triplets[i], "-r -fno-pic -fno-section-anchors");
		text = disassemble_like_objdump(add_module(MODULE, BUILD_ID));
		assert_contains(text, "   <imported>\n");
		assert_contains(text, "   <near>\n");
		assert_contains(text, "  <counter>\n");
		assert_contains(text, "<work+0x");
		free(text);
		profile_free(&profile);
	}
}

TEST(a_user_file_is_read_by_offset_and_names_its_stubs)
{
	for (size_t i = 0; i < ARRAY_SIZE(triplets); i++) {
		uint64_t offset;
		char *text;

		build(triplets[i], "-shared -fPIC -Wl,-Ttext-segment=0x400000");
		offset = number_from("sed -n 's/.* <work> (.*0x\\(.*\\)):$/\\1/p' listing");
		text = disassemble_like_objdump(add_work(IMAGE_FILE, offset, BUILD_ID));
		assert_contains(text, "   <imported@plt>\n");
		assert_contains(text, "   <near>\n");
		free(text);
		profile_free(&profile);
	}
}

static void assert_refused(uint32_t function, const char *reason)
{
	assert_error(disassemble_function(&profile, function, NULL, &search, &list), reason);
	ck_assert_uint_eq(list.count, 0);
}

TEST(code_that_is_not_shown_to_have_run_is_refused)
{
	build(triplets[0], "-r");
	assert_refused(add_module(MODULE, "ffff"), "(build ID ffff); give that build's .ko");
	assert_refused(add_module(MODULE, ""), "no build ID");
	assert_refused(add_work(IMAGE_FILE, 0, "ffff"), "found no code of the build");
	assert_refused(add_work(IMAGE_FILE, 1 << 30, BUILD_ID), "has no code where");
	assert_refused(add_work(IMAGE_ANONYMOUS, 0, ""), "generated code");
	profile_free(&profile);
}

static void add_hit(uint32_t index, int64_t offset, uint64_t count)
{
	const struct function *function = &profile.functions.items[index];
	struct location location = { function->image, index, .address = function->start + offset };
	uint32_t frame = vec_push(&profile.locations, location);
	uint32_t frames = vec_push(&profile.frames, frame);

	vec_push(&profile.samples,
		 (struct sample){ .count = count,
				  .run = profile.images.items[function->image].run,
				  .frames = frames,
				  .depth = 1 });
}

TEST(runs_are_summed_only_if_their_build_is_the_same)
{
	struct selection selection;
	struct rules rules = {};
	annotation_list found;
	struct labels labels;

	build(triplets[0], "-r");
	add_hit(add_module(MODULE, BUILD_ID), 4, 1);
	add_hit(add_module(MODULE + 0x8000, BUILD_ID), 4, 2);
	add_hit(1, -2, 8);
	add_hit(add_module(MODULE, "ffff"), 4, 4);
	labels_init(&labels, &profile, &rules);
	selection_build(&selection, &labels, &(struct query){}, ALL_KEYS);
	annotations_build(&found, &labels, &selection, "built:work");
	ck_assert_uint_eq(found.count, 2);
	ck_assert_uint_eq(found.items[0].spots.count, 2);
	ck_assert_int_eq(found.items[0].spots.items[0].offset, -2);
	ck_assert_uint_eq(found.items[0].spots.items[1].amount.samples, 3);
	ck_assert_uint_eq(found.items[1].amount.samples, 4);
	annotations_free(&found);
	selection_free(&selection);
	labels_free(&labels);
	profile_free(&profile);
}

#else

TEST(without_capstone_the_error_says_what_to_install)
{
	instruction_list list;

	assert_error(disassemble_function(NULL, 0, NULL, NULL, &list), "libcapstone-dev");
}

#endif
