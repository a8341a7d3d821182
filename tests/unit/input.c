// SPDX-License-Identifier: GPL-2.0
/* Whole-file input, decompression and the files of /proc. */
#include "unit.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/input.h"
#include "capture/procfs.h"

static const char *const packers[] = { "gzip", "xz", "zstd" };

static void assert_same(const char *path, const char *plain_path)
{
	struct input input, plain;

	assert_ok(input_read(&input, path));
	assert_ok(input_read(&plain, plain_path));
	ck_assert_uint_eq(input.size, plain.size);
	ck_assert(!memcmp(input.data, plain.data, plain.size + 1));
	input_free(&input);
	input_free(&plain);
}

TEST(joined_streams_are_unpacked_whole)
{
	shell("seq 50000 >half && cat half half >whole");
	for (size_t i = 0; i < ARRAY_SIZE(packers); i++) {
		shell("%s <half >one && cat one one >packed", packers[i]);
		assert_same("packed", "whole");
	}
}

TEST(zstd_may_open_with_a_frame_to_skip_as_pzstd_writes)
{
	shell("seq 100 >plain && (printf 'P*M\\030\\4\\0\\0\\0size' && zstd <plain) >packed");
	assert_same("packed", "plain");
}

TEST(a_stream_cut_at_any_byte_is_an_error)
{
	for (size_t i = 0; i < ARRAY_SIZE(packers); i++) {
		struct input input;
		off_t size;

		shell("seq 100 | %s >packed && wc -c <packed >size", packers[i]);
		assert_ok(input_read(&input, "size"));
		size = atoi(input.data);
		input_free(&input);
		while (--size >= 2) {
			ck_assert_int_eq(truncate("packed", size), 0);
			assert_error(input_read(&input, "packed"), "cut short");
		}
	}
}

TEST(a_nul_follows_the_data_at_the_edge_of_a_page)
{
	for (size_t size = (1 << 20) - 1; size <= (1 << 20) + 1; size++) {
		struct input input;

		shell("yes | head -c %zu >file", size);
		assert_ok(input_read(&input, "file"));
		ck_assert_uint_eq(input.size, size);
		ck_assert_uint_eq(strlen(input.data), size);
		input_free(&input);
	}
}

TEST(only_a_plain_elf_file_may_pass_the_limit)
{
	struct input input;

	shell("truncate -s 900M big && printf '\\177ELF' >elf && truncate -s 900M elf");
	assert_error(input_read(&input, "big"), "limit of 256 MiB");
	assert_ok(input_read(&input, "elf"));
	ck_assert_uint_eq(input.mapped, 900 << 20);
	input_free(&input);
}

static void add_size(void *total, const struct event *event)
{
	*(uint64_t *)total += event->size;
}

TEST(a_mapping_that_ends_before_it_starts_is_left_out)
{
	char text[] = "3000-2000 r-xp 0 fe:00 1 /a\n4000-5000 r-xp 0 fe:00 1 /b\n";
	FILE *maps = fmemopen(text, strlen(text), "r");
	uint64_t total = 0;

	procfs_parse_maps(maps, 1, 1, 0, add_size, &total);
	fclose(maps);
	ck_assert_uint_eq(total, 0x1000);
}
