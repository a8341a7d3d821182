// SPDX-License-Identifier: GPL-2.0
/* Containers, scanning, CPU lists and safe text. */
#include "unit.h"

#include <ctype.h>

#include "base/cpulist.h"
#include "base/intern.h"
#include "base/scan.h"
#include "base/text.h"

TEST(intern_numbers_densely_and_never_moves_a_key)
{
	struct intern set = {};
	const char *first = intern_string(&set, "first");

	for (int pass = 0; pass < 2; pass++) {
		uint64_t wrong = 0;

		for (uint64_t i = 1; i <= 1000000; i++) {
			uint64_t key[] = { 0xffffffff81000000, i << 12 };

			wrong += intern_bytes(&set, key, sizeof(key)) != i;
		}
		ck_assert_uint_eq(wrong, 0);
	}
	ck_assert_ptr_eq(intern_string(&set, "first"), first);
	ck_assert_str_eq(first, "first");
	intern_free(&set);
}

TEST(intern_tells_keys_apart_by_length)
{
	static const char zeros[100000];
	struct intern set = {};

	for (uint32_t size = 0; size < 20; size++)
		ck_assert_uint_eq(intern_bytes(&set, zeros, size), size);
	ck_assert_uint_eq(intern_bytes(&set, zeros, sizeof(zeros)), 20);
	ck_assert_uint_eq((uintptr_t)intern_string(&set, "odd") % 8, 0);
	intern_free(&set);
}

TEST(scans_agree_with_ctype_for_every_byte_at_every_place)
{
	for (int place = 0; place < 16; place++) {
		for (int byte = 0; byte < 256; byte++) {
			char text[] = "0123abCDef456789", digits[17] = "";
			const char *limit = text + 16, *end;
			uint64_t value;

			text[place] = byte;
			end = scan_hex(text, limit, &value);
			ck_assert_int_eq(end - text, isxdigit(byte) ? 16 : place);
			memcpy(digits, text, end - text);
			ck_assert_uint_eq(value, strtoull(digits, NULL, 16));
			ck_assert_int_eq(scan_word(text, limit) - text, isgraph(byte) ? 16 : place);
			ck_assert_int_eq(scan_word(text, text + place) - text, place);
		}
	}
}

static void assert_text(char *got, const char *expected)
{
	ck_assert_str_eq(got, expected);
	free(got);
}

TEST(cpu_lists_are_parsed_and_printed)
{
	struct cpulist cpus;

	assert_ok(cpulist_parse(&cpus, "8191,3-5, 0,4,6\n"));
	assert_text(cpulist_format(&cpus), "0,3-6,8191");
}

TEST(bad_cpu_lists_are_refused)
{
	static const char *const bad[] = { "",
					   "1,",
					   ",1",
					   "-1",
					   "1-",
					   "3-1",
					   "8192",
					   "1 2",
					   "x",
					   "4294967296",
					   "0-99999999999999999999" };
	struct cpulist cpus;

	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		assert_error(cpulist_parse(&cpus, bad[i]), "not a CPU list");
}

TEST(unsafe_text_is_escaped)
{
	assert_text(safe_text("a b\033[2J\n\177"), "a b\\x1b[2J\\x0a\\x7f");
	assert_text(safe_word("a b\xc2\xa0"), "a\\x20b\\xc2\\xa0");
	assert_text(safe_text("\x9b \xc2\x9b"), "\\x9b \\xc2\\x9b");
	assert_text(safe_text("\xc0\xaf \xed\xa0\x80 \xe2\x82"),
		    "\\xc0\\xaf \\xed\\xa0\\x80 \\xe2\\x82");
	assert_text(safe_word("caf\xc3\xa9\xf0\x9f\x90\xa7"), "caf\xc3\xa9\xf0\x9f\x90\xa7");
}
