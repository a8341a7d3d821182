// SPDX-License-Identifier: GPL-2.0
/* The file of a recording that is still going on. */
#include <inttypes.h>
#include <unistd.h>

#include "base/input.h"
#include "base/macros.h"
#include "format/checkpoint.h"
#include "format/read.h"
#include "made_up.h"
#include "profile/merge.h"
#include "profile/offsets.h"
#include "profile/shrink.h"
#include "tally.h"
#include "unit.h"

static struct builder builder;
static struct checkpoint checkpoint;
static uint64_t state;

static off_t write_checkpoint(void)
{
	assert_ok(checkpoint_write(&checkpoint, &builder, "file"));
	return checkpoint.file.st_size;
}

static off_t begin(uint32_t samples)
{
	const struct shape shape = { .cpus = 2,
				     .functions = 64,
				     .tasks = 8,
				     .samples = samples,
				     .waits = samples / 10,
				     .depth = 12,
				     .irqs = 2,
				     .hosts = 1 };
	struct profile profile;

	profile_init(&profile, "made up");
	add_made_up_run(&profile, &shape, 1);
	profile_shrink(&profile, UINT64_MAX, &builder);
	builder.profile.runs.items[0].flags |= RUN_CHECKPOINT;
	return write_checkpoint();
}

static void end(void)
{
	checkpoint_reset(&checkpoint);
	builder_free(&builder);
}

static void count_instructions(struct attributes entry)
{
	entry.flags |= SAMPLE_BY_OFFSET;
	for (int i = 0; i < 3; i++) {
		uint32_t index = builder_entry(&builder, &entry);

		builder_count(&builder, SERIES_SAMPLES, index, 2);
		builder_count_offset(&builder, index, pick_below(&state, 4), 2);
	}
}

static uint64_t counted(void)
{
	struct profile copy;
	uint64_t sum;

	profile_init(&copy, "copy");
	profile_append(&copy, &builder.profile);
	profile_apply_offsets(&copy);
	sum = tally(&copy, TALLY_ALL);
	profile_free(&copy);
	return sum;
}

/* Old entries grow, and as many are new, with a new task and a new location. */
static void record_more(void)
{
	struct profile *profile = &builder.profile;
	struct task task = profile->tasks.items[0];
	uint32_t location =
		builder_location(&builder, profile_kernel(profile, 0), NO_INDEX,
				 0xffffffff90000000 + profile->locations.count, &(bool){ false });

	task.tid = 1000 + profile->tasks.count;
	for (int i = 0; i < 20; i++) {
		enum series_id id = i % NR_SERIES;
		uint32_t index = pick_below(&state, MIN(8, profile->series[id].count));
		struct attributes entry = profile->series[id].items[index].attributes;

		builder_count(&builder, id, index, 1 + i);
		if (id == SERIES_SAMPLES)
			count_instructions(entry);
		else
			builder_lengths(
				&builder, id, index,
				&(struct lengths){
					1, .buckets = { &(struct length_bucket){ i, 1 }, 1, 1 } });
		entry.task = builder_task(&builder, &task);
		entry.depth = id != SERIES_SAMPLES || i % 4;
		entry.frames = builder_stack(&builder, &location, entry.depth);
		builder_count(&builder, id, builder_entry(&builder, &entry), 1);
	}
}

static struct error *read_file(struct profile *profile)
{
	struct input input;
	struct error *err = input_read(&input, "file");

	profile_init(profile, "file");
	if (err)
		return err;
	err = profile_read(profile, input.data, input.size, BYTE_ORDER_DETECT);
	input_free(&input);
	return err;
}

static void assert_file_tallies(uint64_t expected)
{
	struct profile profile;

	assert_ok(read_file(&profile));
	ck_assert_uint_eq(tally(&profile, TALLY_ALL), expected);
	ck_assert_uint_eq(profile.runs.count, 1);
	ck_assert_uint_eq(profile.irqs.count, builder.profile.irqs.count);
	ck_assert_uint_eq(profile_timed_rows(&profile), profile_timed_rows(&builder.profile));
	ck_assert(profile.runs.items[0].flags & RUN_CHECKPOINT);
	profile_free(&profile);
}

TEST(after_each_write_the_file_has_all_that_was_counted)
{
	uint64_t total = 0;

	begin(1000);
	for (int i = 0; i < 5; i++) {
		record_more();
		write_checkpoint();
		assert_file_tallies(counted());
	}
	vec_for_each(sample, &builder.profile.samples)
		total += sample->count;
	shell("go tool pprof -symbolize=none -sample_index=samples -nodefraction=0 -top file | "
	      "grep -a '100%% of %" PRIu64 " total' >/dev/null",
	      total);
	end();
}

TEST(an_offset_gives_its_instruction_the_count)
{
	struct attributes entry;
	struct profile profile;
	const struct sample *last;
	uint32_t index;

	begin(100);
	entry = builder.profile.samples.items[0].attributes;
	entry.flags |= SAMPLE_BY_OFFSET;
	index = builder_entry(&builder, &entry);
	builder_count(&builder, SERIES_SAMPLES, index, 7);
	builder_count_offset(&builder, index, 5, 7);
	write_checkpoint();
	assert_ok(read_file(&profile));
	last = &profile.samples.items[profile.samples.count - 1];
	ck_assert_uint_eq(profile.samples.count, index + 1);
	ck_assert_uint_eq(last->count, 7);
	ck_assert_uint_eq(
		profile.locations.items[profile.frames.items[last->frames]].address,
		profile.locations.items[builder.profile.frames.items[entry.frames]].address + 5);
	profile_free(&profile);
	end();
}

TEST(a_write_does_not_grow_with_what_was_written_before)
{
	off_t added[2];

	for (int large = 0; large < 2; large++) {
		off_t first = begin(large ? 100000 : 100);

		record_more();
		added[large] = write_checkpoint() - first;
		end();
	}
	ck_assert_int_lt(added[1], added[0] * 5 / 4);
}

TEST(a_name_and_a_note_that_come_later_reach_what_was_written_before)
{
	struct profile *ours = &builder.profile, read;
	struct location *location;

	begin(100);
	location = &ours->locations.items[ours->frames.items[ours->samples.items[0].frames]];
	location->function =
		builder_function(&builder, &(struct function){ location->image, "found_later",
							       location->address, 1 });
	checkpoint_amend_symbol(&checkpoint, location - ours->locations.items);
	ours->images.items[location->image].note = profile_string(ours, "a later note");
	checkpoint_amend_note(&checkpoint, location->image);
	write_checkpoint();
	assert_file_tallies(tally(ours, TALLY_ALL));
	assert_ok(read_file(&read));
	ck_assert_str_eq(read.images.items[location->image].note, "a later note");
	profile_free(&read);
	end();
}

TEST(a_write_that_was_cut_at_any_byte_leaves_the_checkpoint_before_it)
{
	off_t first = begin(100), size;
	uint64_t before = counted();
	struct profile profile;

	record_more();
	for (size = write_checkpoint() - 1; size >= first; size--) {
		ck_assert_int_eq(truncate("file", size), 0);
		assert_file_tallies(before);
	}
	ck_assert_int_eq(truncate("file", size), 0);
	assert_error(read_file(&profile), "cut");
	profile_free(&profile);
	end();
}

TEST(a_file_that_was_moved_or_changed_is_written_again_whole)
{
	const char *const meddling[] = { "mv file moved", ": >file",
					 "cp file copy && mv copy file" };

	begin(100);
	for (int i = 0; i < 3; i++) {
		shell("%s", meddling[i]);
		record_more();
		write_checkpoint();
		assert_file_tallies(counted());
	}
	end();
}

TEST(a_steady_load_leaves_a_file_of_bounded_size)
{
	off_t first = begin(20000), largest = 0, written = 0, size = first;

	while (written < 64 << 20) {
		off_t before = size;

		for (size_t i = 0; i < builder.profile.samples.count; i++)
			builder_count(&builder, SERIES_SAMPLES, i, 1);
		size = write_checkpoint();
		written += size > before ? size - before : size;
		largest = MAX(largest, size);
	}
	ck_assert_int_le(largest, 3 * first + 16 * MIB);
	assert_file_tallies(counted());
	end();
}
