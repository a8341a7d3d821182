// SPDX-License-Identifier: GPL-2.0
/* Finds a sample's value for each key, once for each location, task or other source. */
#include "analysis/keys.h"

#include <inttypes.h>

#include "analysis/frames.h"
#include "analysis/late.h"
#include "base/alloc.h"
#include "base/text.h"
#include "profile/links.h"
#include "symbols/object.h"

/* A value as a key describes it. The strings are allocated, or NULL for "". */
struct draft {
	char *text, *which, *note;
	uint64_t identity[4]; /* what keeps it apart from others of the same text */
};

struct subject {
	const struct sample *sample;
	uint32_t location; /* or NO_INDEX */
};

/* All that a key's value depends on. */
enum source {
	FROM_RUN,
	FROM_CPU,
	FROM_CONTEXT,
	FROM_KIND,
	FROM_IRQ,
	FROM_TASK,
	FROM_LOCATION,
	FROM_SYSCALL,
	FROM_STACK,
	FROM_WORK,
	FROM_OWNER,
	FROM_LINK, /* and the state, and the lock that a wait's frames show */
};

struct irq_line {
	uint32_t run, soft, number;
};

static uint64_t string_id(struct labels *labels, const char *string)
{
	return intern_bytes(&labels->strings, string, strlen(string));
}

static void draft_host(struct labels *labels, struct subject of, struct draft *draft)
{
	draft->text = xstrdup(labels->profile->runs.items[of.sample->run].host);
}

static void draft_cpu(struct labels *labels UNUSED, struct subject of, struct draft *draft)
{
	if (of.sample->cpu != NO_INDEX)
		draft->text = xasprintf("%u", of.sample->cpu);
}

static void draft_context(struct labels *labels UNUSED, struct subject of, struct draft *draft)
{
	draft->text = xstrdup(context_name(of.sample->context));
}

static void draft_kind(struct labels *labels UNUSED, struct subject of, struct draft *draft)
{
	draft->text = xstrdup(kind_name(of.sample->kind));
}

/* The names of the line's handlers, of which a shared line has several. Initially "". */
static const char **irq_names(struct labels *labels, struct irq_line line)
{
	uint32_t index = intern_bytes(&labels->irq_lines, &line, sizeof(line));

	if (index == labels->irq_names.count)
		vec_push(&labels->irq_names, "");
	return &labels->irq_names.items[index];
}

static void index_irqs(struct labels *labels)
{
	enum {
		LONGEST_LIST = 200
	};
	struct intern seen = {};

	vec_for_each(stat, &labels->profile->irqs) {
		struct irq_line line = { stat->run, stat->type == KPROF_IRQ_SOFT, stat->irq };
		const char **names = irq_names(labels, line);
		uint64_t pair[] = { names - labels->irq_names.items, (uintptr_t)stat->name };
		size_t known = seen.keys.count;
		char *longer;

		if (intern_bytes(&seen, pair, sizeof(pair)) < known || !*stat->name ||
		    strlen(*names) > LONGEST_LIST)
			continue;
		longer = xasprintf("%s%s%s", *names, **names ? "," : "", stat->name);
		*names = intern_string(&labels->strings, longer);
		free(longer);
	}
	intern_free(&seen);
}

static struct irq_line sample_irq_line(const struct sample *sample)
{
	return (struct irq_line){ sample->run, sample->context == KPROF_CONTEXT_SOFTIRQ,
				  sample->irq - 1 };
}

char *label_irq(struct labels *labels, uint32_t run, bool soft, uint32_t number)
{
	const char *names;

	if (!labels->irq_names.count)
		index_irqs(labels);
	names = *irq_names(labels, (struct irq_line){ run, soft, number });
	if (soft)
		return *names ? xstrdup(names) : xasprintf("softirq%u", number);
	return xasprintf("%u%s%s", number, *names ? ":" : "", names);
}

static void draft_irq(struct labels *labels, struct subject of, struct draft *draft)
{
	struct irq_line line = sample_irq_line(of.sample);

	if (of.sample->irq)
		draft->text = label_irq(labels, line.run, line.soft, line.number);
}

static const struct task *task_of(const struct labels *labels, struct subject of)
{
	return of.sample->task == NO_INDEX ? NULL : &labels->profile->tasks.items[of.sample->task];
}

static void draft_process(struct labels *labels, struct subject of, struct draft *draft)
{
	const struct task *task = task_of(labels, of);

	if (task)
		draft->text = xstrdup(task->process);
}

/* A task's number means nothing on another host. */
static void tie_to_host(struct labels *labels, const struct task *task, struct draft *draft)
{
	draft->which = xstrdup(labels->profile->runs.items[task->run].host);
	draft->identity[0] = string_id(labels, draft->which);
}

static void draft_pid(struct labels *labels, struct subject of, struct draft *draft)
{
	const struct task *task = task_of(labels, of);

	if (!task || task->flags & TASK_JOINED)
		return;
	draft->text = xasprintf("%u", task->pid);
	tie_to_host(labels, task, draft);
}

static void draft_thread(struct labels *labels, struct subject of, struct draft *draft)
{
	const struct task *task = task_of(labels, of);

	if (!task)
		return;
	draft->text = task->flags & TASK_JOINED ? xstrdup(task->thread) :
						  xasprintf("%s/%u", task->thread, task->tid);
	tie_to_host(labels, task, draft);
}

static const struct image *image_at(const struct profile *profile, uint32_t location)
{
	return &profile->images.items[profile->locations.items[location].image];
}

/* Only a file's build ID counts: a module that was unloaded has none to compare. */
static uint64_t image_identity(struct labels *labels, const struct image *image)
{
	const char *build = image->kind != IMAGE_FILE ? "" :
			    *image->build_id	      ? image->build_id :
							image->path;
	uint64_t parts[] = { image->kind, string_id(labels, image->name),
			     string_id(labels, build) };

	return intern_bytes(&labels->strings, parts, sizeof(parts));
}

static char *why_unnamed(const struct image *image)
{
	static const char *const reasons[] = {
		[IMAGE_KERNEL] = "no symbol covers this code; give -m with the kernel's System.map "
				 "or vmlinux",
		[IMAGE_MODULE] = "the module is stripped; give --symbols with a folder that has "
				 "its unstripped .ko",
		[IMAGE_UNKNOWN] = "generated code, such as a BPF program or a trampoline; set the "
				  "sysctl net.core.bpf_jit_kallsyms=1 to name BPF programs",
		[IMAGE_FILE] = "no symbol covers this code; install the file's debug symbols, and "
			       "record again",
		[IMAGE_ANONYMOUS] = "generated code; have the runtime write /tmp/perf-PID.map, and "
				    "record again",
		[IMAGE_UNMAPPED] = "the mapping that held this code is not known; start the "
				   "program under kprof record",
	};

	return xasprintf("%s: %s", image->name, *image->note ? image->note : reasons[image->kind]);
}

static void draft_nowhere(struct subject of, struct draft *draft, const char *text)
{
	draft->text = xstrdup(text);
	if (sample_stand_in(of.sample) == STAND_IN_GUEST)
		draft->note = xstrdup("[guest]: this ran inside a virtual machine; profile in the "
				      "guest to see what");
	else if (sample_stand_in(of.sample) == STAND_IN_USER)
		draft->note = xstrdup("[user]: user mode was counted as a whole; use kprof record "
				      "to see programs and libraries");
	else
		draft->note = xstrdup("unknown: these samples have no address; use kprof record");
}

static void draft_image(struct labels *labels, struct subject of, struct draft *draft)
{
	const struct image *image;

	if (of.location == NO_INDEX) {
		enum stand_in stand_in = sample_stand_in(of.sample);

		draft_nowhere(of, draft, stand_in ? stand_in_name(stand_in) : "unknown");
		return;
	}
	image = image_at(labels->profile, of.location);
	draft->text = xstrdup(image->name);
	draft->identity[0] = 1 + image_identity(labels, image);
	if (image->kind == IMAGE_FILE)
		draft->which = xasprintf("%.12s%s%s", image->build_id, *image->build_id ? " " : "",
					 image->path);
	if (image->kind == IMAGE_UNKNOWN || image->kind == IMAGE_UNMAPPED)
		draft->note = why_unnamed(image);
}

/* What stays the same when the code is loaded elsewhere. */
static uint64_t position(const struct profile *profile, const struct image *image, uint64_t start)
{
	const struct run *run = &profile->runs.items[image->run];

	if (image->kind == IMAGE_KERNEL && run->anchors.count)
		return start - run->anchors.items[0].address;
	if (image->kind == IMAGE_KERNEL || image->kind == IMAGE_MODULE)
		return start - image->start;
	return start;
}

static void draft_symbol(struct labels *labels, struct subject of, struct draft *draft)
{
	const struct profile *profile = labels->profile;
	const struct function *function;
	const struct image *image;
	uint32_t index;

	if (of.location == NO_INDEX) {
		draft_nowhere(of, draft, "unknown");
		draft->identity[1] = sample_stand_in(of.sample);
		return;
	}
	image = image_at(profile, of.location);
	index = profile->locations.items[of.location].function;
	draft->text = location_symbol(profile, of.location);
	draft->identity[0] = 1 + image_identity(labels, image);
	draft->identity[1] = image->flags & KPROF_IMAGE_INIT;
	if (index == NO_INDEX) {
		draft->which = xstrdup(image->name);
		draft->note = why_unnamed(image);
		return;
	}
	function = &profile->functions.items[index];
	draft->identity[2] = position(profile, image, function->start);
	draft->which = xasprintf("%s %#" PRIx64 "%s%.12s", image->name,
				 image->kind == IMAGE_KERNEL ? function->start : draft->identity[2],
				 *image->build_id ? " " : "", image->build_id);
	/* A stripped file's functions have bounds, and names that are made from those. */
	if (starts_with(function->name, UNNAMED_PREFIX))
		draft->note = why_unnamed(image);
}

static void draft_site(struct labels *labels, struct subject of, struct draft *draft)
{
	draft_symbol(labels, of, draft);
	if (of.location == NO_INDEX)
		return;
	free(draft->text);
	draft->text = location_name(labels->profile, of.location);
}

static void draft_line(struct labels *labels, struct subject of, struct draft *draft)
{
	const struct profile *profile = labels->profile;
	const struct location *location;
	const struct source_line *line;

	if (of.location == NO_INDEX || !profile->locations.items[of.location].nr_lines) {
		draft->note = xstrdup("a charged sample has no line, nor has code without DWARF; "
				      "install debug symbols, or give them with -m or --symbols");
		return;
	}
	location = &profile->locations.items[of.location];
	line = &profile->lines.items[location->lines];
	draft->text = xasprintf("%s:%u", line->file, line->line);
	if (location->nr_lines > 1 && *line->function)
		append(&draft->text, " (%s)", line->function);
}

static void draft_syscall(struct labels *labels UNUSED, struct subject of, struct draft *draft)
{
	draft->text = xstrdup(of.sample->syscall);
}

static void draft_subsystem(struct labels *labels, struct subject of, struct draft *draft)
{
	draft->text = xstrdup(classify_sample(&labels->classifier, of.sample));
}

static void draft_work(struct labels *labels, struct subject of, struct draft *draft)
{
	const struct sample *sample = of.sample;
	char *function;

	if (!sample->work) {
		draft->text = sample->context == KPROF_CONTEXT_HARDIRQ ? xstrdup("hardirq") : NULL;
		return;
	}
	function = work_function(labels->profile, sample->work, sample->callback - 1);
	draft->text = xasprintf("%s:%s", work_type_name(sample->work), function);
	draft->which = xstrdup(owner_of_work(&labels->owners, sample->work, sample->callback - 1));
	draft->identity[0] = string_id(labels, draft->which);
	free(function);
}

static void draft_owner(struct labels *labels, struct subject of, struct draft *draft)
{
	struct owner owner = owner_of_sample(&labels->owners, of.sample);

	draft->text = xstrdup(owner.name);
	draft->which = owner.is_process ? xstrdup("process") : NULL;
	draft->identity[0] = owner.is_process;
}

static void draft_cgroup(struct labels *labels, struct subject of, struct draft *draft)
{
	const struct task *task = task_of(labels, of);

	if (task)
		draft->text = xstrdup(task->cgroup);
}

static void draft_state(struct labels *labels, struct subject of, struct draft *draft)
{
	draft->text = xstrdup(state_name(labels->profile, of.sample));
}

static void draft_party(struct labels *labels, const struct link *link, struct draft *draft)
{
	bool soft = link->party == KPROF_PARTY_SOFTIRQ;
	char *irq;

	if (link->party != KPROF_PARTY_IRQ && !soft) {
		draft->text = link_party(labels->profile, link);
		return;
	}
	irq = label_irq(labels, link->run, soft, link->number);
	draft->text = xasprintf("%s:%s", soft ? "softirq" : "irq", irq);
	free(irq);
}

static void draft_waker(struct labels *labels, struct subject of, struct draft *draft)
{
	if (series_of(&of.sample->attributes) == SERIES_WAITS)
		draft_party(labels, link_of(labels->profile, of.sample), draft);
}

static enum kprof_lock lock_type_of(const struct labels *labels, const struct sample *sample)
{
	return link_of(labels->profile, sample)->lock_type ?:
		       sample->wait ? (sample->flags >> SAMPLE_LOCK_SHIFT) % KPROF_NR_LOCK_TYPES :
				      KPROF_LOCK_NONE;
}

static void draft_type(struct labels *labels, struct subject of, struct draft *draft)
{
	draft->text = xstrdup(lock_type_name(lock_type_of(labels, of.sample)));
}

/* Returns NULL, and drafts what there is to say, if it has no lock or only the frames of one. */
static const struct lock_facts *known_lock(struct labels *labels, struct subject of,
					   struct draft *draft)
{
	if (link_of(labels->profile, of.sample)->lock_type)
		return lock_facts(&labels->locks, of.sample);
	if (lock_type_of(labels, of.sample)) {
		draft->text = xasprintf("[%s]", lock_type_name(lock_type_of(labels, of.sample)));
		if (!(labels->profile->runs.items[of.sample->run].flags & KPROF_RUN_LOCKS))
			draft->note = xstrdup("only the types of locks are known; to name them, "
					      "use kprof record --wall --locks");
	}
	return NULL;
}

static void draft_lock(struct labels *labels, struct subject of, struct draft *draft)
{
	const struct link *link = link_of(labels->profile, of.sample);
	const struct lock_facts *facts = known_lock(labels, of, draft);

	if (!facts)
		return;
	draft->text = xstrdup(facts->name);
	draft->which = link->lock ? xasprintf("%#" PRIx64, link->lock) : NULL;
	if (ends_with(link->lock_name, ":"))
		draft->note = xasprintf(
			"%s this kernel does not name the module's variables; give --symbols with a folder that has its .ko",
			link->lock_name);
	draft->identity[0] = 1 + lock_number(&labels->locks, of.sample);
}

static void draft_class(struct labels *labels, struct subject of, struct draft *draft)
{
	const struct lock_facts *facts = known_lock(labels, of, draft);

	if (facts)
		draft->text = xstrdup(facts->class);
}

static void draft_holder(struct labels *labels, struct subject of, struct draft *draft)
{
	const struct link *link = link_of(labels->profile, of.sample);
	const char *holders;

	if (of.sample->wait != WAIT_LOCK)
		return;
	if (link->party) {
		draft_party(labels, link, draft);
		return;
	}

	/* A sleeping lock may have the address of its inner spinlock, whose holders are not its own. */
	holders = lock_spins(link->lock_type) ? lock_facts(&labels->locks, of.sample)->holders : "";
	draft->text = xstrdup(*holders ? holders : "unknown");
}

static void draft_frame(struct labels *labels, struct subject of, struct draft *draft)
{
	if (of.location != NO_INDEX)
		draft->text = location_label(labels->profile, of.location);
}

static const struct key_type {
	const char *name, *heading;
	enum source source;
	void (*draft)(struct labels *labels, struct subject of, struct draft *draft);
} key_types[NR_KEYS] = {
	[KEY_HOST] = { "host", "HOST", FROM_RUN, draft_host },
	[KEY_CPU] = { "cpu", "CPU", FROM_CPU, draft_cpu },
	[KEY_CONTEXT] = { "context", "CONTEXT", FROM_CONTEXT, draft_context },
	[KEY_KIND] = { "kind", "KIND", FROM_KIND, draft_kind },
	[KEY_IRQ] = { "irq", "IRQ", FROM_IRQ, draft_irq },
	[KEY_PROCESS] = { "process", "PROCESS", FROM_TASK, draft_process },
	[KEY_PID] = { "pid", "PID", FROM_TASK, draft_pid },
	[KEY_THREAD] = { "thread", "THREAD", FROM_TASK, draft_thread },
	[KEY_IMAGE] = { "image", "IMAGE", FROM_LOCATION, draft_image },
	[KEY_SYMBOL] = { "symbol", "SYMBOL", FROM_LOCATION, draft_symbol },
	[KEY_LINE] = { "line", "LINE", FROM_LOCATION, draft_line },
	[KEY_SYSCALL] = { "syscall", "SYSCALL", FROM_SYSCALL, draft_syscall },
	[KEY_SUBSYSTEM] = { "subsystem", "SUBSYSTEM", FROM_STACK, draft_subsystem },
	[KEY_WORK] = { "work", "WORK", FROM_WORK, draft_work },
	[KEY_OWNER] = { "owner", "OWNER", FROM_OWNER, draft_owner },
	[KEY_CGROUP] = { "cgroup", "CGROUP", FROM_TASK, draft_cgroup },
	[KEY_STATE] = { "state", "STATE", FROM_LINK, draft_state },
	[KEY_WAKER] = { "waker", "WAKER", FROM_LINK, draft_waker },
	[KEY_LOCK] = { "lock", "LOCK", FROM_LINK, draft_lock },
	[KEY_CLASS] = { "class", "CLASS", FROM_LINK, draft_class },
	[KEY_TYPE] = { "type", "TYPE", FROM_LINK, draft_type },
	[KEY_SITE] = { "site", "SITE", FROM_LOCATION, draft_site },
	[KEY_HOLDER] = { "holder", "HOLDER", FROM_LINK, draft_holder },
	[KEY_STACK] = { "stack", "STACK", FROM_LOCATION, draft_frame },
};

const char *key_name(enum key key)
{
	return key_types[key].name;
}

const char *key_heading(enum key key)
{
	return key_types[key].heading;
}

struct error *key_parse(enum key *key, const char *name, size_t length)
{
	struct error *err;
	char *all = NULL;

	for (*key = 0; *key < NR_KEYS; ++*key)
		if (strlen(key_name(*key)) == length && !memcmp(key_name(*key), name, length))
			return NULL;
	for (enum key each = 0; each < NR_KEYS; each++)
		append(&all, " %s", key_name(each));
	err = usage_error("there is no key '%.*s'; the keys are:%s", (int)length, name, all);
	free(all);
	return err;
}

const char *key_remedy(enum key key, const struct profile *profile)
{
	enum source source = key_types[key].source;

	if (key == KEY_WORK && !profile_all_have(profile, KPROF_RUN_WORK))
		return "kprof record --work";
	if (key == KEY_WAKER && !profile_all_have(profile, KPROF_RUN_WAKERS))
		return "kprof record --wall, and kprof report --waits";
	if (source == FROM_LINK && key != KEY_WAKER &&
	    !profile_all_have(profile, KPROF_RUN_LOCKS | (key == KEY_HOLDER ? 0 : KPROF_RUN_WALL)))
		return "kprof record --locks";
	if (key == KEY_STACK && !profile_all_have(profile, RUN_KERNEL_STACKS))
		return "kprof record -g";
	if ((source == FROM_TASK || source == FROM_SYSCALL) &&
	    !profile_all_have(profile, KPROF_RUN_RECORDING))
		return "kprof record";
	if (key == KEY_CGROUP && !profile_all_have(profile, KPROF_RUN_CGROUPS))
		return "kprof record, with this command's module on a kernel that has cgroups";
	return NULL;
}

void labels_init(struct labels *labels, const struct profile *profile, const struct rules *rules)
{
	*labels = (struct labels){ .profile = profile, .series = &profile->samples };
	classifier_init(&labels->classifier, profile, rules);
	labels->locks.profile = profile;
	labels->owners.classifier = &labels->classifier;
}

void labels_free(struct labels *labels)
{
	for (enum key key = 0; key < NR_KEYS; key++) {
		vec_free(&labels->keys[key].values);
		vec_free(&labels->keys[key].cache);
		intern_free(&labels->keys[key].identities);
		intern_free(&labels->keys[key].sources);
	}
	vec_free(&labels->irq_names);
	intern_free(&labels->irq_lines);
	intern_free(&labels->strings);
	owners_free(&labels->owners);
	lock_index_free(&labels->locks);
	classifier_free(&labels->classifier);
}

static const char *keep(struct labels *labels, char *string)
{
	const char *kept = intern_string(&labels->strings, string ?: "");

	free(string);
	return kept;
}

static uint32_t add_value(struct labels *labels, enum key key, struct draft *draft)
{
	struct key_values *known = &labels->keys[key];
	struct value value = { keep(labels, draft->text), keep(labels, draft->which),
			       keep(labels, draft->note) };
	uint32_t index;

	draft->identity[ARRAY_SIZE(draft->identity) - 1] = (uintptr_t)value.text;
	index = intern_bytes(&known->identities, draft->identity, sizeof(draft->identity));
	if (index == known->values.count)
		vec_push(&known->values, value);
	return index;
}

/* A small number that is the same for two subjects only if their values are. */
static size_t cache_slot(struct labels *labels, enum key key, struct subject of)
{
	struct intern *sources = &labels->keys[key].sources;
	const struct sample *sample = of.sample;
	struct irq_line line;
	struct owner owner;
	const char *row;

	switch (key_types[key].source) {
	case FROM_RUN:
		return sample->run;
	case FROM_CPU:
		return intern_bytes(sources, &sample->cpu, sizeof(sample->cpu));
	case FROM_CONTEXT:
		return sample->context;
	case FROM_KIND:
		return sample->kind;
	case FROM_IRQ:
		line = sample_irq_line(sample);
		return intern_bytes(sources, &line, sizeof(line));
	case FROM_TASK:
		return sample->task == NO_INDEX ? 0 : sample->task + 1;
	case FROM_LOCATION:
		return of.location == NO_INDEX ? sample_stand_in(sample) :
						 NR_STAND_INS + of.location;
	case FROM_SYSCALL:
		return intern_bytes(sources, &sample->syscall, sizeof(sample->syscall));
	case FROM_WORK:
		return intern_bytes(sources,
				    (uint32_t[]){ sample->work, sample->callback, sample->context },
				    3 * sizeof(uint32_t));
	case FROM_LINK:
		return intern_bytes(sources,
				    (uint32_t[]){ sample->link, sample->wait << 16 | sample->flags,
						  sample->run },
				    3 * sizeof(uint32_t));
	case FROM_OWNER:
		owner = owner_of_sample(&labels->owners, sample);
		return 2 * intern_bytes(sources, &owner.name, sizeof(owner.name)) +
		       owner.is_process;
	default:
		row = classify_sample(&labels->classifier, sample);
		return intern_bytes(sources, &row, sizeof(row));
	}
}

/* The slot that all locations of a function share, if they have the same value. */
static size_t shared_slot(const struct labels *labels, enum key key, struct subject of, size_t slot)
{
	const struct profile *profile = labels->profile;
	uint32_t function;

	if (key_types[key].source != FROM_LOCATION || key == KEY_LINE || of.location == NO_INDEX)
		return slot;
	function = profile->locations.items[of.location].function;
	return function == NO_INDEX ? slot : NR_STAND_INS + profile->locations.count + function;
}

static uint32_t label(struct labels *labels, enum key key, struct subject of)
{
	struct key_values *known = &labels->keys[key];
	size_t slot = cache_slot(labels, key, of), shared;

	if (slot < known->cache.count && known->cache.items[slot])
		return known->cache.items[slot] - 1;

	shared = shared_slot(labels, key, of, slot);
	while (known->cache.count <= shared)
		vec_push(&known->cache, 0);
	if (!known->cache.items[shared]) {
		struct draft draft = {};

		key_types[key].draft(labels, of, &draft);
		known->cache.items[shared] = 1 + add_value(labels, key, &draft);
	}
	known->cache.items[slot] = known->cache.items[shared];
	return known->cache.items[slot] - 1;
}

uint32_t label_frame(struct labels *labels, enum key key, const struct sample *sample,
		     uint32_t frame)
{
	struct subject of = { sample, NO_INDEX };

	if (key == KEY_SYMBOL && !frame && late_name(labels->profile, sample))
		return label_marker(labels, key, late_name(labels->profile, sample));
	if (frame < sample->depth)
		of.location = labels->profile->frames.items[sample->frames + frame];
	return label(labels, key, of);
}

uint32_t label_sample(struct labels *labels, enum key key, const struct sample *sample)
{
	bool at_site = key == KEY_SITE || (sample->wait && key_types[key].source == FROM_LOCATION);

	if (key == KEY_LINE && !sample_has_instruction(sample))
		return label(labels, key, (struct subject){ sample, NO_INDEX });
	return label_frame(labels, key, sample,
			   at_site ? lock_frames(labels->profile, sample, NULL) : 0);
}

char *label_stack(struct labels *labels, const struct sample *sample)
{
	char *text =
		xstrdup(sample->depth && sample->flags & SAMPLE_TRUNCATED ? "[truncated]" : "");

	for (uint32_t i = sample->depth; i--;) {
		uint32_t value = label_frame(labels, KEY_STACK, sample, i);

		append(&text, "%s%s", *text ? ";" : "", label_value(labels, KEY_STACK, value).text);
	}
	return text;
}

uint32_t label_marker(struct labels *labels, enum key key, const char *text)
{
	return add_value(labels, key, &(struct draft){ .text = xstrdup(text) });
}
