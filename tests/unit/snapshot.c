// SPDX-License-Identifier: GPL-2.0
/* The snapshot reader, on input that is cut or damaged. */
#include "unit.h"

#include <stddef.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"
#include "cli/load.h"
#include "cli/names.h"
#include "output/classic.h"

#define RECORD(type, fixed, tail)                                                        \
	{                                                                                \
		KPROF_RECORD_##type, sizeof(struct fixed), sizeof(struct fixed) + (tail) \
	}

/* One record of each type. */
static const struct dump {
	struct kprof_header header;
	struct kprof_run_record run;
	struct kprof_cpu_record cpu;
	struct kprof_anchor_record anchor;
	char anchor_name[8];
	struct kprof_image_record image;
	char image_name[8];
	struct kprof_symbol_record symbol;
	char symbol_name[8];
	struct kprof_location_record location;
	struct kprof_sample_record sample;
	uint64_t frame;
	struct kprof_task_record task;
	struct kprof_wait_record wait;
	uint64_t user_frame;
	struct kprof_irq_record irq;
	uint64_t bucket;
	struct kprof_moment_record moment;
	uint64_t counts[KPROF_NR_CONTEXTS];
	struct kprof_end_record end;
} good = {
	.header = { KPROF_MAGIC, KPROF_BYTE_ORDER, KPROF_SNAPSHOT_VERSION,
		    sizeof(struct kprof_header), 8, .arch = "x86_64", .release = "6.1.0",
		    .host = "box" },
	.run = { RECORD(RUN, kprof_run_record, 0), .flags = KPROF_RUN_NAMES, .hz = 997 },
	.cpu = { RECORD(CPU, kprof_cpu_record, 0), .cpu = 3, .taken = 5, .recorded = 5 },
	.anchor = { RECORD(ANCHOR, kprof_anchor_record, 8), 0x1000 },
	.anchor_name = "kfree",
	.image = { RECORD(IMAGE, kprof_image_record, 8), .start = 0x9000, .size = 0x1000 },
	.image_name = "nvme",
	.symbol = { RECORD(SYMBOL, kprof_symbol_record, 8), 0x9100, 0x20, 1 },
	.symbol_name = "irq",
	.location = { RECORD(LOCATION, kprof_location_record, 0), 0x9104, 1, 1 },
	.sample = { RECORD(SAMPLE, kprof_sample_record, 8), 5, 3, KPROF_CONTEXT_HARDIRQ,
		    KPROF_KIND_LATE, 1 },
	.frame = 1,
	.task = { RECORD(TASK, kprof_task_record, 0), 7, 7, .process = "app", .thread = "app" },
	.wait = { { RECORD(WAIT, kprof_wait_record, 8), .user_depth = 1, .task = 1 },
		  .blocked_ns = 1000 },
	.user_frame = 0x400000,
	.irq = { RECORD(IRQ, kprof_irq_record, 8), 3, 24, .handler = 1, .count = 1,
		 .name = "nvme0" },
	.bucket = 1,
	.moment = { RECORD(MOMENT, kprof_moment_record, 8 * KPROF_NR_CONTEXTS), 3, 0 },
	.counts = { 5 },
	.end = { RECORD(END, kprof_end_record, 0), sizeof(struct dump) },
};

/* Takes the input as far as the printed table, from a block of just its size for ASan to guard. */
static struct error *read_and_print(const void *dump, size_t size)
{
	struct classic_style style = { .all = true, .counters = true };
	struct name_options names = { .root = "" };
	char *copy = memcpy(xmalloc(size), dump, size);
	struct profile profile;
	struct error *err;

	profile_init(&profile, "dump");
	err = profile_read(&profile, copy, size, BYTE_ORDER_DETECT);
	free(copy);
	err = err ?: name_profile(&profile, &names);
	if (!err) {
		log_audit(&profile, IN_FULL);
		print_classic(stderr, &profile, &style);
	}
	profile_free(&profile);
	return err;
}

TEST(every_record_reaches_the_profile)
{
	struct profile profile;

	profile_init(&profile, "dump");
	assert_ok(snapshot_read(&profile, (const char *)&good, sizeof(good)));
	ck_assert_str_eq(profile.runs.items[0].host, "box");
	ck_assert_uint_eq(profile.runs.items[0].cpus.items[0].cpu, 3);
	ck_assert_str_eq(profile.runs.items[0].anchors.items[0].name, "kfree");
	ck_assert_str_eq(profile.images.items[profile.locations.items[0].image].name, "nvme");
	ck_assert_str_eq(profile.functions.items[profile.locations.items[0].function].name, "irq");
	ck_assert_uint_eq(profile.samples.items[0].kind, KPROF_KIND_LATE);
	profile_free(&profile);
}

TEST(a_cut_at_any_byte_is_an_error)
{
	assert_error(read_and_print(&good, 0), "empty");
	for (size_t size = 1; size < sizeof(good); size++)
		assert_error(read_and_print(&good, size), "cut short");
}

static struct error *load(const char *path)
{
	struct profile profile;
	struct error *err = load_profile(&profile, path, BYTE_ORDER_DETECT);

	profile_free(&profile);
	return err;
}

/* In two streams, so that one cut leaves sound compression around half a dump. */
TEST(a_cut_at_any_byte_of_a_compressed_dump_is_an_error)
{
	static const char *const packers[] = { "gzip", "xz", "zstd" };
	FILE *file = fopen("dump", "w");
	struct stat st;

	ck_assert(file && fwrite(&good, sizeof(good), 1, file) && !fclose(file));
	for (size_t i = 0; i < ARRAY_SIZE(packers); i++) {
		shell("(head -c 500 dump | %s && tail -c +501 dump | %s) >packed", packers[i],
		      packers[i]);
		assert_ok(load("packed"));
		ck_assert(!stat("packed", &st));
		while (--st.st_size) {
			ck_assert(!truncate("packed", st.st_size));
			assert_error(load("packed"), "cut short");
		}
	}
}

TEST(no_flipped_bit_leads_outside_the_data)
{
	size_t refused = 0;

	for (size_t bit = 0; bit < 8 * sizeof(good); bit++) {
		struct dump dump = good;
		struct error *err;

		((char *)&dump)[bit / 8] ^= 1 << bit % 8;
		err = read_and_print(&dump, sizeof(dump));
		refused += !!err;
		error_free(err);
	}
	ck_assert_uint_gt(refused, 500);
}

#define assert_refused(field, value, message)                               \
	do {                                                                \
		struct dump dump = good;                                    \
		dump.field = (value);                                       \
		assert_error(read_and_print(&dump, sizeof(dump)), message); \
	} while (0)

TEST(bad_indices_are_refused)
{
	assert_refused(symbol.image, 2, "not listed");
	assert_refused(location.image, 2, "not listed");
	assert_refused(location.symbol, 2, "not listed");
	assert_refused(frame, 0, "not listed");
	assert_refused(frame, 0x100000001, "not listed");
	assert_refused(location.image, 0, "outside its function");
	assert_refused(location.address, 0x9120, "outside its function");
	assert_refused(location.address, 0xa000, "outside its module");
	assert_refused(cpu.cpu, KPROF_MAX_CPUS, "CPU number");
	assert_refused(sample.cpu, KPROF_MAX_CPUS, "CPU number");
}

TEST(unknown_enums_are_refused)
{
	assert_refused(header.version, KPROF_SNAPSHOT_VERSION + 1, "unknown version");
	assert_refused(header.byte_order, 0x02010403, "byte order");
	assert_refused(header.word_size, 2, "word size");
	assert_refused(run.source, KPROF_NR_SOURCES, "unknown source");
	assert_refused(cpu.source, KPROF_NR_SOURCES, "unknown source");
	assert_refused(sample.context, KPROF_NR_CONTEXTS, "unknown context");
	assert_refused(sample.kind, KPROF_NR_KINDS, "unknown kind");
}

TEST(a_wait_that_no_saved_profile_can_hold_is_refused)
{
	assert_refused(wait.running_ns, 1ULL << 63, "impossible wait");
	assert_refused(wait.stalled_ns, 1ULL << 63, "impossible wait");
	assert_refused(wait.runnable_ns, 1ULL << 63, "impossible wait");
	assert_refused(wait.blocked_ns, 1ULL << 63, "impossible wait");
}

TEST(bad_lengths_are_refused)
{
	assert_refused(header.size, 8, "impossible size");
	assert_refused(run.record.size, 0, "impossible type or size");
	assert_refused(run.record.tail, 8, "impossible layout");
	assert_refused(anchor.record.tail, 32, "impossible layout");
	assert_refused(anchor.record.tail, 24, "has no end");
	assert_refused(symbol.size, 0, "impossible size");
	assert_refused(image.size, UINT64_MAX, "end of memory");
	assert_refused(sample.kernel_depth, 2, "longer than its record");
	assert_refused(end.size, 8, "lost or added");
	assert_refused(run.record.type, 999, "no run record");
}
