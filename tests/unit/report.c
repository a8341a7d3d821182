// SPDX-License-Identifier: GPL-2.0
/* Grouping, filters, subsystems and call trees, on profiles that are built by hand. */
#include <math.h>

#include "analysis/group.h"
#include "analysis/tree.h"
#include "base/alloc.h"
#include "base/text.h"
#include "symbols/object.h"
#include "unit.h"

#define TEXT 0xffffffff81000000
#define STACK(...)                    \
	(uint32_t[])                  \
	{                             \
		__VA_ARGS__, NO_INDEX \
	}

static struct profile profile;
static struct rules rules;

/* Returns the new run's kernel. */
static uint32_t add_run(uint64_t shift, uint64_t period_ns)
{
	uint32_t run, kernel, unknown;

	if (!profile.origin)
		profile_init(&profile, "test");
	run = profile_add_run(&profile);
	profile.runs.items[run].period_ns = period_ns;
	vec_push(&profile.runs.items[run].anchors,
		 (struct named_address){ profile_string(&profile, "schedule"), TEXT + shift });
	profile_add_kernel(&profile, run, &kernel, &unknown);
	return kernel;
}

static uint32_t add_image(enum image_kind kind, const char *name, const char *build, uint64_t start)
{
	uint32_t image = profile_add_image(&profile, profile.runs.count - 1, kind, name);

	profile.images.items[image].build_id = profile_string(&profile, build);
	profile.images.items[image].start = start;
	return image;
}

/* A location in a new function, or in none. */
static uint32_t add_code(uint32_t image, const char *name, uint64_t start)
{
	struct location location = { .image = image, .function = NO_INDEX, .address = start };

	if (name)
		location.function = vec_push(
			&profile.functions,
			(struct function){ image, profile_string(&profile, name), start, 8 });
	return vec_push(&profile.locations, location);
}

static uint32_t kernel_code(const char *name)
{
	return add_code(0, name, TEXT + 8 * profile.functions.count);
}

static struct sample *add_sample(uint64_t count, enum kprof_context context, const uint32_t *stack)
{
	struct sample sample = { .count = count,
				 .run = profile.runs.count - 1,
				 .frames = profile.frames.count,
				 .task = NO_INDEX,
				 .syscall = profile_string(&profile, ""),
				 .context = context };

	for (; stack && *stack != NO_INDEX; stack++, sample.depth++)
		vec_push(&profile.frames, *stack);
	vec_push(&profile.samples, sample);
	return &profile.samples.items[profile.samples.count - 1];
}

static struct sample *hit(uint64_t count, uint32_t location)
{
	return add_sample(count, KPROF_CONTEXT_KERNEL, STACK(location));
}

static void add_rules(const char *text)
{
	struct input input = { .data = xstrdup(text), .size = strlen(text) };

	assert_ok(rules_add(&rules, &input, "rules"));
	free(input.data);
}

/* expected is like "7 vmlinux alpha, 3 vmlinux beta". The conditions end with NULL. */
static void check_rows(const char *expected, const char *keys, const char *const *conditions)
{
	struct query query = {};
	struct grouping grouping;
	struct labels labels;
	char *rows = NULL;

	assert_ok(query_add_keys(&query, keys));
	for (; *conditions; conditions++)
		assert_ok(query_add_condition(&query, *conditions));
	labels_init(&labels, &profile, &rules);
	grouping_build(&grouping, &labels, &query);
	vec_for_each(group, &grouping.groups) {
		append(&rows, "%s%u", rows ? ", " : "", (unsigned int)group->amount.samples);
		for (size_t i = 0; i < query.nr_keys; i++)
			append(&rows, " %s", group_value(&grouping, group, i).text);
	}
	ck_assert_str_eq(rows ?: "", expected);
	free(rows);
	grouping_free(&grouping);
	labels_free(&labels);
	query_free(&query);
}

#define assert_rows(expected, keys, ...) \
	check_rows(expected, keys, (const char *[4]){ __VA_ARGS__ })

TEST(one_function_is_one_row_wherever_it_was_loaded)
{
	for (uint64_t shift = 0; shift <= 0x200000; shift += 0x200000) {
		uint32_t kernel = add_run(shift, 1000);
		uint32_t module = add_image(IMAGE_MODULE, "nic", shift ? "ab" : "", shift + 0x1000);

		hit(5, add_code(kernel, "show", TEXT + shift + 0x10));
		hit(3, add_code(kernel, "show", TEXT + shift + 0x90));
		hit(1, add_code(module, "poll", shift + 0x1040));
	}
	assert_rows("10 show, 6 show, 2 poll", "symbol", NULL);
	assert_rows("16 vmlinux, 2 nic", "image", NULL);
}

TEST(two_builds_of_a_file_are_two_rows)
{
	static const char *const builds[] = { "aa", "bb", "aa" };

	add_run(0, 1000);
	for (size_t i = 0; i < ARRAY_SIZE(builds); i++)
		hit(1 + i, add_code(add_image(IMAGE_FILE, "libz.so", builds[i], 0), "crc", 64));
	assert_rows("4 libz.so, 2 libz.so", "image", NULL);
	assert_rows("4 crc, 2 crc", "symbol", NULL);
}

TEST(a_function_of_a_stripped_file_has_the_files_note)
{
	struct labels labels;
	uint32_t image, value;

	add_run(0, 1000);
	image = add_image(IMAGE_FILE, "libz.so", "aa", 0);
	profile.images.items[image].note = "install zlib1g-dbgsym";
	hit(1, add_code(image, UNNAMED_PREFIX "40", 64));
	hit(1, add_code(image, "inflate", 128));
	labels_init(&labels, &profile, &rules);
	value = label_sample(&labels, KEY_SYMBOL, &profile.samples.items[0]);
	assert_contains(label_value(&labels, KEY_SYMBOL, value).note, "libz.so: install zlib1g");
	value = label_sample(&labels, KEY_SYMBOL, &profile.samples.items[1]);
	ck_assert_str_eq(label_value(&labels, KEY_SYMBOL, value).note, "");
	labels_free(&labels);
}

TEST(conditions_on_one_key_are_alternatives)
{
	add_run(0, 1000);
	hit(4, kernel_code("tcp_a"))->cpu = 1;
	hit(3, kernel_code("tcp_b"));
	hit(2, kernel_code("udp_a"));
	hit(1, add_code(add_image(IMAGE_FILE, "s", "", 0), "main", 0));
	add_sample(9, KPROF_CONTEXT_USER, NULL);
	assert_rows("4 tcp_a, 3 tcp_b, 2 udp_a", "symbol", "symbol=tcp_*", "symbol=udp_?");
	assert_rows("3 tcp_b", "symbol", "symbol!=*_a", "symbol=???_*");
	assert_rows("4 tcp_a", "symbol", "symbol=tcp_*", "cpu=[1-3]");
	assert_rows("9 [user]", "image", "image=[user]");
	assert_rows("", "image", "process=?*");
}

TEST(a_charged_sample_has_an_irq_and_no_line)
{
	struct sample *charged;
	uint32_t code;

	add_run(0, 1000);
	code = kernel_code("handler");
	vec_push(&profile.lines, (struct source_line){ "inner", "a.h", 7 });
	vec_push(&profile.lines, (struct source_line){ "handler", "a.c", 90 });
	profile.locations.items[code].nr_lines = 2;
	vec_push(&profile.irqs, (struct irq_stat){ .irq = 3, .name = "ttyS1" });
	vec_push(&profile.irqs, (struct irq_stat){ .irq = 3, .name = "eth0" });
	vec_push(&profile.irqs,
		 (struct irq_stat){ .type = KPROF_IRQ_SOFT, .irq = 3, .name = "NET_RX" });
	add_sample(2, KPROF_CONTEXT_SOFTIRQ, STACK(code))->irq = 4;
	charged = add_sample(5, KPROF_CONTEXT_HARDIRQ, STACK(code));
	charged->irq = 4;
	charged->kind = KPROF_KIND_CHARGED;
	assert_rows("5 3:ttyS1,eth0 , 2 NET_RX a.h:7 (inner)", "irq,line", NULL);
}

TEST(a_slow_runs_samples_weigh_more)
{
	hit(20, add_code(add_run(0, 1000), "often", TEXT));
	hit(10, add_code(add_run(0, 6000), "seldom", TEXT + 8));
	assert_rows("10 seldom, 20 often", "symbol", NULL);
	profile.runs.items[1].period_ns = 0;
	profile.runs.items[1].event_period = 6000;
	assert_rows("20 often, 10 seldom", "symbol", NULL);
}

TEST(a_helper_counts_for_its_nearest_classified_caller)
{
	uint32_t lock, tcp, odd;

	add_run(0, 1000);
	assert_ok(rules_add_defaults(&rules));
	lock = kernel_code("_raw_spin_lock");
	tcp = kernel_code("__tcp_transmit_skb.isra.0");
	odd = kernel_code("frobnicate");
	add_sample(32, KPROF_CONTEXT_KERNEL, STACK(lock, odd, tcp, kernel_code("vfs_write")));
	add_sample(16, KPROF_CONTEXT_KERNEL, STACK(kernel_code("rep_movs_alternative"), tcp));
	add_sample(8, KPROF_CONTEXT_KERNEL, STACK(lock, odd));
	add_sample(4, KPROF_CONTEXT_IDLE, STACK(tcp));
	hit(2, odd);
	assert_rows("32 tcp, 16 copy, 8 locking, 4 idle, 2 other", "subsystem", NULL);
}

TEST(an_interrupt_never_counts_for_what_it_interrupted)
{
	uint32_t lock, tcp, entry;

	add_run(0, 1000);
	add_rules("helper mine do_softirq");
	assert_ok(rules_add_defaults(&rules));
	lock = kernel_code("_raw_spin_lock");
	tcp = kernel_code("tcp_sendmsg");
	entry = kernel_code("asm_common_interrupt");
	add_sample(1, KPROF_CONTEXT_HARDIRQ, STACK(lock, entry, tcp));
	add_sample(2, KPROF_CONTEXT_SOFTIRQ, STACK(lock, kernel_code("__do_softirq"), tcp));
	add_sample(4, KPROF_CONTEXT_HARDIRQ, STACK(lock, kernel_code(NULL), tcp));
	assert_rows("6 locking, 1 irq", "subsystem", NULL);
}

TEST(a_driver_has_its_own_row_and_a_filesystem_does_not)
{
	add_run(0, 1000);
	add_rules("queues nvme-core:nvme_q*");
	assert_ok(rules_add_defaults(&rules));
	hit(4, add_code(add_image(IMAGE_MODULE, "cxgb4", "", 0), "tcp_offload", 0));
	hit(3, add_code(add_image(IMAGE_MODULE, "xfs", "", 0), NULL, 0));
	hit(2, add_code(add_image(IMAGE_MODULE, "nvme_core", "", 0), "nvme_queue", 0));
	assert_rows("4 cxgb4, 3 fs, 2 queues", "subsystem", NULL);
}

static void describe_calls(char **text, const struct tree *tree, const struct tree_calls *calls,
			   char arrow)
{
	vec_for_each(call, &calls->all)
		append(text, " %c%s=%u", arrow,
		       label_value(tree->labels, KEY_SYMBOL, call->other).text,
		       (unsigned int)call->amount.samples);
}

/* expected is like "2/5 <caller=5 >callee=3", with self and total. */
static void assert_function(const char *condition, const char *expected)
{
	const struct tree_function *function;
	struct query query = {};
	struct labels labels;
	struct tree tree;
	char *text;

	assert_ok(query_add_condition(&query, condition));
	labels_init(&labels, &profile, &rules);
	tree_build(&tree, &labels, &query);
	ck_assert_uint_eq(tree.shown.count, 1);
	function = &tree.functions.items[tree.shown.items[0]];
	text = xasprintf("%u/%u", (unsigned int)function->self.samples,
			 (unsigned int)function->total.samples);
	describe_calls(&text, &tree, &function->callers, '<');
	describe_calls(&text, &tree, &function->callees, '>');
	ck_assert_str_eq(text, expected);
	free(text);
	tree_free(&tree);
	labels_free(&labels);
	query_free(&query);
}

TEST(recursion_counts_once_and_a_cut_stack_is_marked)
{
	uint32_t top, walk, leaf;

	add_run(0, 1000);
	top = kernel_code("top");
	walk = kernel_code("walk");
	leaf = kernel_code("leaf");
	add_sample(4, KPROF_CONTEXT_KERNEL, STACK(leaf, walk, walk, walk, top));
	add_sample(2, KPROF_CONTEXT_KERNEL, STACK(walk, walk, top));
	add_sample(1, KPROF_CONTEXT_KERNEL, STACK(leaf, walk))->flags = SAMPLE_TRUNCATED;
	assert_function("symbol=walk", "2/7 <top=6 <[truncated]=1 >leaf=5");
	assert_function("symbol=top", "0/6 >walk=6");
}

static uint64_t add_random_run(unsigned int *seed)
{
	static const char *const names[] = { "tcp_a", "memcpy", "kfree", "odd", "odd", NULL };
	uint32_t first = add_run(rand_r(seed) % 2 << 21, 1000 + rand_r(seed) % 2 * 500);
	uint32_t base = profile.locations.count, run = profile.runs.count - 1;
	uint64_t total = 0;

	add_image(IMAGE_MODULE, "nic", "", 0);
	add_image(IMAGE_FILE, "app", "cc", 0);
	vec_push(&profile.tasks, (struct task){ .run = run,
						.tid = 8 + run,
						.process = "app",
						.thread = "io",
						.cgroup = "" });
	for (size_t i = 0; i < 24; i++)
		add_code(first + i % 4, names[i / 4], 8 * i);
	for (int i = 0; i < 200; i++) {
		uint32_t stack[5] = {};
		struct sample *sample;

		for (size_t frame = 0; frame < ARRAY_SIZE(stack); frame++)
			stack[frame] = base + rand_r(seed) % 24;
		stack[rand_r(seed) % 5] = NO_INDEX;
		sample = add_sample(1 + rand_r(seed) % 99, rand_r(seed) % KPROF_NR_CONTEXTS, stack);
		sample->cpu = rand_r(seed) % 3 * 2;
		sample->kind = rand_r(seed) % KPROF_NR_KINDS;
		sample->irq = rand_r(seed) % 3;
		sample->task = rand_r(seed) % 2 ? run : NO_INDEX;
		total += sample->count;
	}
	return total;
}

/* Adds the rows' samples and shares to the sums. */
static void sum_rows(struct labels *labels, const struct query *query, uint64_t *sum, double *share)
{
	struct grouping grouping;

	grouping_build(&grouping, labels, query);
	vec_for_each(group, &grouping.groups) {
		ck_assert(group->per_cpu[0] + group->per_cpu[1] + group->per_cpu[2] ==
			  group->amount.samples);
		*sum += group->amount.samples;
		*share += selection_share(&grouping.selection, group->amount);
	}
	grouping_free(&grouping);
}

TEST(any_grouping_of_a_filter_and_its_opposite_keeps_the_total)
{
	unsigned int seed = 1;
	uint64_t total = 0;
	struct labels labels;

	for (int run = 0; run < 3; run++)
		total += add_random_run(&seed);
	assert_ok(rules_add_defaults(&rules));
	labels_init(&labels, &profile, &rules);
	for (int round = 0; round < 100; round++) {
		struct condition condition = { rand_r(&seed) % NR_KEYS, false, "*[ce2]*" };
		struct query query = { .conditions = { &condition, 1, 1 }, .per_cpu = true };
		uint64_t sum = 0;
		double share = 0;

		for (enum key key = 0; key < NR_KEYS; key++)
			if (rand_r(&seed) % 4 == 0)
				query.keys[query.nr_keys++] = key;
		sum_rows(&labels, &query, &sum, &share);
		condition.negated = true;
		sum_rows(&labels, &query, &sum, &share);
		ck_assert_uint_eq(sum, total);
		ck_assert(fabs(share - 100) < 1e-6);
	}
	labels_free(&labels);
}
