// SPDX-License-Identifier: GPL-2.0
/* From the addresses of a snapshot to the frames of a profile. */
#include <linux/audit.h>

#include "base/buffer.h"
#include "base/macros.h"
#include "capture/resolver.h"
#include "unit.h"

#define PID 4000001
#define USER_CODE 0x10000
#define GENERATED_CODE 0xffffffffa0000000

/* The snapshot's locations. */
enum {
	IN_VFS_READ,
	IN_GENERATED,
};

static struct profile snapshot;
static struct history history;
static struct resolver resolver;
static struct attributes entry;

static void begin(void)
{
	uint32_t kernel, unknown;

	profile_init(&snapshot, "snapshot");
	profile_add_kernel(&snapshot, profile_add_run(&snapshot), &kernel, &unknown);
	snapshot.runs.items[0].word_size = 8;
	vec_push(&snapshot.functions, (struct function){ kernel, "vfs_read", 0x100, 0x40 });
	vec_push(&snapshot.locations, (struct location){ kernel, 0, .address = 0x108 });
	vec_push(&snapshot.locations,
		 (struct location){ unknown, NO_INDEX, .address = GENERATED_CODE + 8 });
	vec_push(&snapshot.tasks, (struct task){ 0, PID, PID, "server", "worker", 0, "/" });
	vec_push(&snapshot.raw_tasks, (struct raw_task){});
	resolver_init(&resolver, &history, &snapshot);
	resolver_begin(&resolver);
}

static void end(void)
{
	resolver_free(&resolver);
	history_free(&history);
	profile_free(&snapshot);
}

static void happen(enum event_type type, uint64_t time, uint64_t start, const char *name)
{
	history_note(&history, &(struct event){ type, time, type == EVENT_MAP ? PID : 0,
						.start = start, .size = 0x1000, .name = name });
	history_advance(&history, UINT64_MAX);
}

/* For each frame, its function, or else its image. Valid until the next call. */
static const char *frames_at(uint64_t time, const struct raw_stack *stack)
{
	const struct profile *profile = &resolver.builder.profile;
	static char text[256];

	entry = (struct attributes){};
	resolve(&resolver, &entry, 0, stack,
		&(struct raw_sample){ time, time, AUDIT_ARCH_X86_64, 0 });
	*text = '\0';
	for (size_t i = 0; i < entry.depth; i++) {
		const struct location *at =
			&profile->locations.items[profile->frames.items[entry.frames + i]];

		strcat(strcat(text, i ? " " : ""),
		       at->function == NO_INDEX ? profile->images.items[at->image].name :
						  profile->functions.items[at->function].name);
	}
	return text;
}

TEST(a_stack_has_its_kernel_frames_and_then_its_user_frames)
{
	const struct raw_stack stack = { (uint32_t[]){ IN_VFS_READ }, (uint64_t[]){ USER_CODE + 8 },
					 1, 1, CUT_NONE };

	begin();
	happen(EVENT_MAP, 10, USER_CODE, "//anon");
	ck_assert_str_eq(frames_at(20, &stack), "vfs_read [anonymous]");
	ck_assert_str_eq(entry.syscall, "read");
	ck_assert_str_eq(resolver.builder.profile.tasks.items[entry.task].thread, "worker");
	ck_assert_uint_eq(entry.flags, 0);
	ck_assert_str_eq(frames_at(5, &stack), "vfs_read [unmapped]");
	end();
}

TEST(a_caller_that_is_in_no_code_ends_the_stack_and_marks_it)
{
	const uint64_t user[] = { USER_CODE + 8, 0x1234, USER_CODE + 16 };

	begin();
	happen(EVENT_MAP, 10, USER_CODE, "//anon");
	ck_assert_str_eq(frames_at(20, &(struct raw_stack){ NULL, user, 0, 3, CUT_NONE }),
			 "[anonymous]");
	ck_assert_uint_eq(entry.flags, SAMPLE_TRUNCATED | CUT_UNMAPPED << SAMPLE_CUT_SHIFT);
	end();
}

TEST(one_address_in_generated_code_has_the_name_of_each_time)
{
	const struct raw_stack stack = { (uint32_t[]){ IN_GENERATED, IN_VFS_READ }, NULL, 2, 0,
					 CUT_NONE };

	begin();
	happen(EVENT_CODE_ADDED, 10, GENERATED_CODE, "bpf_first");
	happen(EVENT_CODE_REMOVED, 20, GENERATED_CODE, "bpf_first");
	happen(EVENT_CODE_ADDED, 30, GENERATED_CODE, "bpf_second");
	ck_assert_str_eq(frames_at(15, &stack), "bpf_first vfs_read");
	ck_assert_str_eq(frames_at(25, &stack), "unknown vfs_read");
	ck_assert_str_eq(frames_at(35, &stack), "bpf_second vfs_read");
	end();
}

TEST(numbers_that_start_afresh_do_not_keep_their_old_names)
{
	const struct raw_stack stack = { (uint32_t[]){ IN_VFS_READ }, NULL, 1, 0, CUT_NONE };

	begin();
	ck_assert_str_eq(frames_at(10, &stack), "vfs_read");
	snapshot.functions.items[0] = (struct function){ 0, "vfs_write", 0x200, 0x40 };
	snapshot.locations.items[IN_VFS_READ].address = 0x208;
	resolver_forget_snapshot(&resolver);
	resolver_begin(&resolver);
	ck_assert_str_eq(frames_at(20, &stack), "vfs_write");
	end();
}

TEST(resolving_goes_on_into_the_same_entries_after_the_profile_was_shrunk)
{
	const struct raw_stack stack = { (uint32_t[]){ IN_VFS_READ }, (uint64_t[]){ USER_CODE + 8 },
					 1, 1, CUT_NONE };
	struct builder *builder = &resolver.builder;

	begin();
	happen(EVENT_MAP, 10, USER_CODE, "//anon");
	for (int round = 0; round < 2; round++) {
		ck_assert_str_eq(frames_at(20, &stack), "vfs_read [anonymous]");
		builder_count(builder, SERIES_SAMPLES, builder_entry(builder, &entry), 3);
		resolver_shrink(&resolver, MIB);
		resolver_begin(&resolver);
	}
	ck_assert_uint_eq(builder->profile.samples.count, 1);
	ck_assert_uint_eq(builder->profile.samples.items[0].count, 6);
	end();
}
