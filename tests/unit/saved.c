// SPDX-License-Identifier: GPL-2.0
/* Saved profiles and merging, on random profiles from fixed seeds. */
#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/input.h"
#include "profile/lengths.h"
#include "profile/merge.h"
#include "format/read.h"
#include "format/saved.h"
#include "format/saved_format.h"
#include "saved_random.h"
#include "unit.h"

/* Plain tests, since each of Check's assertions costs a write even when it passes. */
#define SAME(member)                                         \
	do {                                                 \
		if (a->member != b->member)                  \
			ck_abort_msg("%s differs", #member); \
	} while (0)

#define SAME_BYTES(member)                                           \
	do {                                                         \
		if (memcmp(a->member, b->member, sizeof(a->member))) \
			ck_abort_msg("%s differs", #member);         \
	} while (0)

#define SAME_TEXT(member)                                    \
	do {                                                 \
		if (strcmp(a->member, b->member))            \
			ck_abort_msg("%s differs", #member); \
	} while (0)

#define SAME_LIST(list, same)                                       \
	do {                                                        \
		SAME(list.count);                                   \
		for (size_t i = 0; i < a->list.count; i++)          \
			same(&a->list.items[i], &b->list.items[i]); \
	} while (0)

static void same_address(const struct named_address *a, const struct named_address *b)
{
	SAME_TEXT(name);
	SAME(address);
}

static void same_audit(const struct cpu_audit *a, const struct cpu_audit *b)
{
	SAME(cpu);
	SAME(source);
	SAME(flags);
	SAME(active_ns);
	SAME(expected);
	SAME(taken);
	SAME(recorded);
	SAME_BYTES(dropped);
	SAME_BYTES(missed);
	SAME(irqs_dropped);
	SAME(latencies_dropped);
}

static void same_cell(const struct timeline_cell *a, const struct timeline_cell *b)
{
	SAME(cpu);
	SAME(bin);
	SAME_BYTES(counts);
}

static void same_gain(const struct gain *a, const struct gain *b)
{
	SAME(value);
	SAME(row);
	SAME(table);
	SAME(figure);
}

static void same_slice(const struct slice *a, const struct slice *b)
{
	SAME(from_ns);
	SAME(to_ns);
	SAME_LIST(gains, same_gain);
}

static void same_counter(const struct counter *a, const struct counter *b)
{
	SAME(run);
	SAME(type);
	SAME_TEXT(device);
	SAME(count);
}

static void same_kernel_text(const struct kernel_text *a, const struct kernel_text *b)
{
	SAME(start);
	SAME(size);
	ck_assert_mem_eq(a->bytes, b->bytes, a->size);
}

static void same_run(const struct run *a, const struct run *b)
{
	SAME_TEXT(host);
	SAME_TEXT(release);
	SAME_TEXT(arch);
	SAME_TEXT(command);
	SAME_LIST(slices, same_slice);
	SAME_BYTES(id);
	SAME(word_size);
	SAME(flags);
	SAME(source);
	SAME(hz);
	SAME(event);
	SAME(raw_event);
	SAME(event_period);
	SAME(period_ns);
	SAME(unix_ns);
	SAME(duration_ns);
	SAME(threads_dropped);
	SAME(waits_dropped);
	SAME(locks_dropped);
	SAME(locks_unseen);
	SAME(locks_half_seen);
	SAME(bin_ns);
	SAME_LIST(timeline, same_cell);
	SAME_LIST(cpus, same_audit);
	SAME_LIST(anchors, same_address);
	SAME(warnings.count);
	for (size_t i = 0; i < a->warnings.count; i++)
		SAME_TEXT(warnings.items[i]);
}

static void same_image(const struct image *a, const struct image *b)
{
	SAME(kind);
	SAME(run);
	SAME(flags);
	SAME_TEXT(name);
	SAME_TEXT(path);
	SAME_TEXT(note);
	SAME_TEXT(build_id);
	SAME(start);
	SAME(size);
	SAME_LIST(sections, same_address);
	SAME_LIST(texts, same_kernel_text);
	SAME_LIST(targets, same_address);
}

static void same_function(const struct function *a, const struct function *b)
{
	SAME(image);
	SAME_TEXT(name);
	SAME(start);
	SAME(size);
}

static void same_line(const struct source_line *a, const struct source_line *b)
{
	SAME_TEXT(function);
	SAME_TEXT(file);
	SAME(line);
}

static void same_location(const struct location *a, const struct location *b)
{
	SAME(image);
	SAME(function);
	SAME(address);
	SAME(nr_lines);
	if (a->nr_lines)
		SAME(lines);
}

static void same_task(const struct task *a, const struct task *b)
{
	SAME(run);
	SAME(pid);
	SAME(tid);
	SAME(flags);
	SAME_TEXT(process);
	SAME_TEXT(thread);
	SAME_TEXT(cgroup);
}

static void same_sample(const struct sample *a, const struct sample *b)
{
	SAME(count);
	SAME(run);
	SAME(cpu);
	SAME(wait);
	SAME(task);
	SAME_TEXT(syscall);
	SAME(irq);
	SAME(flags);
	SAME(depth);
	SAME(context);
	SAME(kind);
	SAME(work);
	SAME(callback);
	SAME(link);
}

static void same_link(const struct link *a, const struct link *b)
{
	SAME(run);
	SAME(lock);
	SAME_TEXT(lock_name);
	SAME_TEXT(thread);
	SAME(number);
	SAME(lock_type);
	SAME(role);
	SAME(party);
	SAME(flags);
}

static void same_bucket(const struct length_bucket *a, const struct length_bucket *b)
{
	SAME(bucket);
	SAME(count);
}

static void same_lengths(const struct lengths *a, const struct lengths *b)
{
	SAME(count);
	SAME(max_ns);
	SAME_LIST(buckets, same_bucket);
}

static void same_latency(const struct latency *a, const struct latency *b)
{
	SAME(run);
	SAME(cpu);
	SAME(type);
	SAME(irq);
	SAME(site);
	SAME_TEXT(thread);
	SAME(count);
	SAME(total_ns);
	SAME(max_ns);
	SAME(at_ns);
	SAME(depth);
	SAME(flags);
}

static void same_irq(const struct irq_stat *a, const struct irq_stat *b)
{
	SAME(run);
	SAME(cpu);
	SAME(type);
	SAME(irq);
	SAME(handler);
	SAME_TEXT(name);
	SAME(count);
	SAME(total_ns);
	SAME(max_ns);
	SAME_BYTES(buckets);
}

static void same_sender(const struct ipi_sender *a, const struct ipi_sender *b)
{
	SAME(run);
	SAME(cpu);
	SAME(work);
	SAME(callback);
	SAME(serving);
	SAME_TEXT(name);
	SAME(count);
}

/* A file has all samples before all waits, so a stack may move among the frames. */
static void same_stacks(const struct profile *a, const struct series *in_a, const struct profile *b,
			const struct series *in_b)
{
	for (size_t i = 0; i < in_a->count; i++)
		if (memcmp(a->frames.items + in_a->items[i].frames,
			   b->frames.items + in_b->items[i].frames,
			   in_a->items[i].depth * sizeof(uint32_t)))
			ck_abort_msg("stack %zu differs", i);
	for (size_t i = 0; i < in_a->count; i++)
		same_lengths(lengths_of(a, &in_a->items[i]), lengths_of(b, &in_b->items[i]));
}

static void same_profile(const struct profile *a, const struct profile *b)
{
	SAME_LIST(runs, same_run);
	SAME_LIST(images, same_image);
	SAME_LIST(functions, same_function);
	SAME_LIST(lines, same_line);
	SAME_LIST(locations, same_location);
	SAME_LIST(tasks, same_task);
	SAME_LIST(samples, same_sample);
	SAME_LIST(waits, same_sample);
	SAME_LIST(locks, same_sample);
	SAME_LIST(links, same_link);
	SAME_LIST(latencies, same_latency);
	SAME_LIST(irqs, same_irq);
	SAME_LIST(work, same_irq);
	SAME_LIST(senders, same_sender);
	SAME_LIST(counters, same_counter);
	SAME(frames.count);
	same_stacks(a, &a->samples, b, &b->samples);
	same_stacks(a, &a->waits, b, &b->waits);
	same_stacks(a, &a->locks, b, &b->locks);
}

static void assert_file_holds(const char *path, const struct profile *expected)
{
	struct profile profile;
	struct input input;

	profile_init(&profile, path);
	assert_ok(input_read(&input, path));
	assert_ok(profile_read(&profile, input.data, input.size, BYTE_ORDER_DETECT));
	input_free(&input);
	ck_assert_int_eq(profile.format, FORMAT_SAVED);
	same_profile(&profile, expected);
	profile_free(&profile);
}

/* From a copy of just that size, for the sanitizer to guard. What is read must save again. */
static struct error *try_bytes(const uint8_t *bytes, size_t size)
{
	char *copy = memcpy(xmalloc(size), bytes, size);
	struct bytes again = {};
	struct profile profile;
	struct error *err;

	profile_init(&profile, "file");
	err = profile_read(&profile, copy, size, BYTE_ORDER_DETECT);
	if (!err)
		assert_ok(saved_encode(&profile, &again));
	vec_free(&again.all);
	profile_free(&profile);
	free(copy);
	return err;
}

static struct bytes encoded(long seed, int runs)
{
	struct profile profile;
	struct bytes file = {};

	random_profile(&profile, seed, runs);
	assert_ok(saved_encode(&profile, &file));
	profile_free(&profile);
	return file;
}

TEST(every_field_survives_a_round_trip)
{
	for (int seed = 0; seed < 60; seed++) {
		struct profile profile;

		random_profile(&profile, seed, 1 + seed % 4);
		assert_ok(saved_write_path(&profile, "saved"));
		assert_file_holds("saved", &profile);
		profile_free(&profile);
	}
}

TEST(a_merge_in_any_order_is_the_runs_in_that_order)
{
	for (int seed = 0; seed < 60; seed++) {
		struct profile merged, expected, part;

		profile_init(&merged, "merged");
		profile_init(&expected, "expected");
		for (int i = 0; i < 3; i++) {
			/* Six seeds in a row give the six orders of the same three parts. */
			int which = (seed + (seed % 2 ? i : 3 - i)) % 3;

			random_profile(&part, seed / 6 * 3 + which, 1 + which);
			assert_ok(profile_merge(&merged, &part));
			assert_error(profile_merge(&merged, &part), "would count twice");
			profile_free(&part);
			add_random_runs(&expected, seed / 6 * 3 + which, 1 + which);
		}
		same_profile(&merged, &expected);
		profile_free(&merged);
		profile_free(&expected);
	}
}

TEST(a_cut_at_any_byte_is_called_a_cut)
{
	struct bytes file = encoded(1, 1);

	for (size_t size = 1; size < file.all.count; size++)
		assert_error(try_bytes(file.all.items, size), "cut short");
	vec_free(&file.all);
}

TEST(a_cut_at_any_byte_of_the_gzip_is_called_a_cut)
{
	struct profile profile;
	struct input input;
	int fd = open("saved", O_CREAT | O_WRONLY, 0600);

	random_profile(&profile, 1, 1);
	assert_ok(saved_write(&profile, fd, "saved"));
	for (off_t size = lseek(fd, 0, SEEK_END) - 1; size >= 2; size--) {
		ck_assert(!ftruncate(fd, size));
		assert_error(input_read(&input, "saved"), "cut short");
	}
	assert_error(try_bytes((const uint8_t *)"\x1f", 1), "cut short");
	close(fd);
	profile_free(&profile);
}

TEST(a_changed_byte_gives_an_error_or_a_sound_profile)
{
	struct bytes file = encoded(2, 2);
	size_t refused = 0;

	for (size_t i = 0; i < file.all.count; i++) {
		uint8_t change = 1 << lrand48() % 8;
		struct error *err;

		file.all.items[i] ^= change;
		err = try_bytes(file.all.items, file.all.count);
		file.all.items[i] ^= change;
		refused += !!err;
		error_free(err);
	}
	ck_assert_uint_gt(refused, file.all.count / 4);
	vec_free(&file.all);
}

#define assert_refused(change, part)                                           \
	do {                                                                   \
		struct profile profile;                                        \
		struct bytes file = {};                                        \
                                                                               \
		random_profile(&profile, 3, 2);                                \
		profile.change;                                                \
		assert_ok(saved_encode(&profile, &file));                      \
		assert_error(try_bytes(file.all.items, file.all.count), part); \
		vec_free(&file.all);                                           \
		profile_free(&profile);                                        \
	} while (0)

TEST(each_index_and_enum_is_checked)
{
	assert_refused(frames.items[0] = 9999, "not listed");
	assert_refused(locations.items[0].function = 9999, "not listed");
	assert_refused(functions.items[0].image = 9999, "not listed");
	assert_refused(irqs.items[0].handler = 9999, "not listed");
	assert_refused(images.items[2].run = 2, "not listed");
	assert_refused(tasks.items[0].run = 1, "a task of another run");
	assert_refused(frames.items[0] = profile.locations.count - 1, "an address of another run");
	assert_refused(functions.items[0].image = 11, "a function of another image");
	assert_refused(images.items[0].kind = IMAGE_FILE, "a run with no kernel");
	assert_refused(images.items[0].kind = IMAGE_UNMAPPED + 1, "unknown kind of image");
	assert_refused(samples.items[0].kind = KPROF_NR_KINDS, "unknown kind of sample");
	assert_refused(samples.items[0].cpu = KPROF_MAX_CPUS, "too high");
	assert_refused(runs.items[0].source = KPROF_NR_SOURCES, "unknown source");
	assert_refused(runs.items[0].event = KPROF_NR_EVENTS, "unknown event");
	assert_refused(irqs.items[0].type = KPROF_NR_IRQ_TYPES, "unknown type of handler");
	assert_refused(work.items[0].work = KPROF_NR_WORK_TYPES, "unknown type of work");
	assert_refused(senders.items[0].serving = 9999, "not listed");
}

TEST(a_wrong_total_a_newer_version_and_trailing_data_each_have_their_error)
{
	struct bytes file = encoded(4, 1);

	file.all.items[file.all.count - 1] ^= 1;
	assert_error(try_bytes(file.all.items, file.all.count), "do not add up");
	file.all.items[file.all.count - 1] ^= 1;
	vec_push(&file.all, 0);
	assert_error(try_bytes(file.all.items, file.all.count), "other data follows");
	file.all.items[SAVED_MAGIC_SIZE + 2] = CHECKPOINT_VERSION + 1;
	assert_error(try_bytes(file.all.items, file.all.count), "use a newer kprof");
	vec_free(&file.all);
}

TEST(no_classic_profile_is_taken_for_a_saved_one)
{
	/* In one byte order or the other, each power of two; then what could be an empty string. */
	for (int bit = 0; bit < 32; bit++) {
		char classic[8] = { [4] = 0x32, [6] = 0x32 };

		classic[bit / 8] = 1 << bit % 8;
		ck_assert(!looks_like_saved(classic, sizeof(classic)));
		ck_assert(!looks_like_pprof(classic, sizeof(classic)));
	}
}

TEST(a_failed_write_leaves_the_old_file_and_no_other)
{
	struct profile small, large;
	struct rlimit old, limit;
	struct error *err;

	random_profile(&small, 5, 1);
	random_profile(&large, 6, 100);
	shell("mkdir folder");
	assert_ok(saved_write_path(&small, "folder/saved"));
	ck_assert(!getrlimit(RLIMIT_FSIZE, &old));
	limit = (struct rlimit){ 4096, old.rlim_max };
	ck_assert(!setrlimit(RLIMIT_FSIZE, &limit));
	err = saved_write_path(&large, "folder/saved");
	setrlimit(RLIMIT_FSIZE, &old);
	assert_error(err, "File too large; raise the limit");
	shell("test \"$(ls -A folder)\" = saved");
	assert_file_holds("folder/saved", &small);
	assert_error(saved_write_path(&small, "/dev/full"), "No space left on device; make room");
	profile_free(&small);
	profile_free(&large);
}

TEST(a_file_that_would_not_open_again_is_not_written)
{
	struct profile profile;

	random_profile(&profile, 5, 1);
	profile.waits.items[0].count = UINT64_MAX;
	assert_error(saved_write_path(&profile, "saved"), "would not open again");
	profile.waits.items[0].depth = PROFILE_MAX_DEPTH + 1;
	assert_error(saved_write_path(&profile, "saved"), "limit of 256 frames");
	ck_assert(access("saved", F_OK));
	profile_free(&profile);
}

TEST(a_full_timeline_of_the_most_cpus_opens_again)
{
	struct profile profile;
	struct run *run;

	random_profile(&profile, 5, 1);
	run = &profile.runs.items[0];
	run->timeline.count = 0;
	for (uint32_t cpu = 0; cpu < KPROF_MAX_CPUS; cpu++)
		for (uint32_t bin = 0; bin < TIMELINE_BINS; bin++)
			vec_push(&run->timeline,
				 (struct timeline_cell){ cpu, bin, { 1, 2, 3, 4, 5 } });
	assert_ok(saved_write_path(&profile, "saved"));
	assert_file_holds("saved", &profile);
	profile_free(&profile);
}

TEST(links_are_followed_and_stay_links)
{
	struct profile profile;

	random_profile(&profile, 7, 1);
	shell("mkdir a b && ln -s a/second first && ln -s ../b/saved a/second && ln -s loop loop");
	for (int i = 0; i < 2; i++)
		assert_ok(saved_write_path(&profile, "first"));
	shell("test -L first && test -L a/second && test $(stat -c %%a b/saved) = 600");
	assert_file_holds("b/saved", &profile);
	assert_error(saved_write_path(&profile, "loop"), "symbolic links");
	profile_free(&profile);
}

TEST(a_path_is_checked_without_a_change)
{
	int terminal = posix_openpt(O_RDWR | O_NOCTTY);

	shell("mkdir folder && mkfifo pipe");
	assert_ok(saved_check_path("folder/new"));
	assert_ok(saved_check_path("pipe"));
	assert_error(saved_check_path("folder"), "name a file");
	assert_error(saved_check_path("missing/new"), "check the path");
	ck_assert(terminal >= 0 && !unlockpt(terminal));
	assert_error(saved_check_path(ptsname(terminal)), "is a terminal");
	shell("rmdir folder");
	ck_assert(saved_can_replace("new"));
	ck_assert(!saved_can_replace("pipe") && !saved_can_replace("-"));
	ck_assert(!saved_can_replace("/dev/null") && !saved_can_replace("/dev/stderr"));
	close(terminal);
}

TEST(pprof_opens_any_profile_and_counts_every_sample)
{
	struct profile profile;
	unsigned long long total = 0;

	random_profile(&profile, 8, 5);
	vec_for_each(sample, &profile.samples)
		total += sample->count;
	assert_ok(saved_write_path(&profile, "saved"));
	shell("go tool pprof -symbolize=none -sample_index=samples -nodefraction=0 -top saved | "
	      "grep -a 'accounting for %llu, 100%% of %llu total' >/dev/null",
	      total, total);
	profile_free(&profile);
}
