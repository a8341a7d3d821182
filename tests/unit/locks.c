// SPDX-License-Identifier: GPL-2.0
/* The names of locks, and of their holders. */
#include "analysis/locks.h"
#include "base/macros.h"
#include "profile/builder.h"
#include "symbols/variables.h"
#include "unit.h"

#define TEXT UINT64_C(0xffffffff81000000)
#define SHIFT 0x200000
#define HEAP UINT64_C(0xffff888000001000)

static struct builder builder;

static struct profile *begin(void)
{
	struct profile *profile = &builder.profile;

	builder_init(&builder, "made up");
	profile_add_kernel(profile, profile_add_run(profile), &(uint32_t){ 0 }, &(uint32_t){ 0 });
	vec_push(&profile->runs.items[0].anchors,
		 (struct named_address){ profile_string(profile, "panic"), TEXT + SHIFT + 0x10 });
	return profile;
}

static uint32_t link_to(uint64_t lock, enum kprof_role role)
{
	return 1 + builder_link(&builder,
				&(struct link){ lock, "", "", .lock_type = KPROF_LOCK_SPINLOCK,
						.role = role });
}

/* The stack's functions, the innermost first. With no role, it is so many waits. */
static struct sample add(uint64_t lock, enum kprof_role role, uint64_t count,
			 const char *const *stack)
{
	struct attributes entry = { .syscall = profile_string(&builder.profile, ""),
				    .task = NO_INDEX,
				    .context = KPROF_CONTEXT_KERNEL,
				    .wait = role ? WAIT_NONE : WAIT_LOCK,
				    .link = link_to(lock, role) };
	uint32_t frames[8], index;

	for (; stack[entry.depth]; entry.depth++) {
		uint32_t function = builder_function(
			&builder, &(struct function){ .name = stack[entry.depth] });

		frames[entry.depth] =
			builder_location(&builder, 0, function, function, &(bool){ false });
	}
	entry.frames = builder_stack(&builder, frames, entry.depth);
	index = builder_entry(&builder, &entry);
	builder_count(&builder, series_of(&entry), index, count);
	if (!role)
		builder_lengths(&builder, SERIES_LOCKS, index, &(struct lengths){ .count = count });
	return builder.profile.series[series_of(&entry)].items[index];
}

#define STACK(...) ((const char *const[]){ __VA_ARGS__, NULL })
#define WAITS(lock, count, ...)           \
	add(lock, KPROF_ROLE_NONE, count, \
	    STACK("queued_spin_lock_slowpath", "_raw_spin_lock", __VA_ARGS__))

TEST(an_allocated_lock_is_named_for_its_chief_taker_and_a_run_queue_for_itself)
{
	struct lock_index index = { .profile = begin() };
	struct sample wait = WAITS(HEAP, 2, "rarely", "main");
	struct sample queue =
		WAITS(HEAP + 64, 1, "raw_spin_rq_lock_nested", "try_to_wake_up", "main");

	WAITS(HEAP, 3, "often", "main");
	ck_assert_str_eq(lock_facts(&index, &wait)->name, "0xffff888000001000 (often)");
	ck_assert_str_eq(lock_facts(&index, &wait)->class, "(often)");
	ck_assert_str_eq(lock_facts(&index, &wait)->holders, "");
	ck_assert_str_eq(lock_facts(&index, &queue)->name, "rq_lock");
	lock_index_free(&index);
	builder_free(&builder);
}

TEST(a_holder_is_a_known_site_or_else_where_it_ran_and_takes_three_samples)
{
	struct lock_index index = { .profile = begin() };
	struct sample wait = WAITS(HEAP, 1, "taker", "main");

	add(HEAP, KPROF_ROLE_HOLDING, 9, STACK("memcpy", "taker", "main"));
	add(HEAP, KPROF_ROLE_HOLDING, 3, STACK("stranger", "main"));
	add(HEAP, KPROF_ROLE_HOLDING, 2, STACK("fluke", "main"));
	ck_assert_str_eq(lock_facts(&index, &wait)->holders, "taker, in stranger");
	ck_assert_str_eq(lock_facts(&index, &wait)->holder_ran, "memcpy");
	lock_index_free(&index);
	builder_free(&builder);
}

TEST(a_map_names_a_lock_that_is_in_a_variable_and_no_other)
{
	static const struct {
		uint64_t lock;
		const char *name;
	} cases[] = {
		{ TEXT + SHIFT + 0x1000, "tasklist_lock" },
		{ TEXT + SHIFT + 0x1048, "rcu_state+0x8" },
		{ TEXT + SHIFT + 0x2008, "" },
		{ TEXT + SHIFT + 0x3008, "" },
		{ HEAP, "" },
	};
	struct profile *profile = begin();

	write_file("map", "0000000000000000 D fixed_percpu_data\n"
			  "ffffffff81000000 T _stext\nffffffff81000010 T panic\n"
			  "ffffffff81000100 T _etext\nffffffff81001000 D tasklist_lock\n"
			  "ffffffff81001040 d rcu_state\nffffffff81002000 D __start_ro_after_init\n"
			  "ffffffff81003000 B _end\n");
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		link_to(cases[i].lock, KPROF_ROLE_NONE);
	name_static_locks(profile, "map", &(struct debug_search){});
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		ck_assert_str_eq(profile->links.items[i].lock_name, cases[i].name);
	builder_free(&builder);
}
