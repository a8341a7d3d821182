/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The in-memory profile: what every reader fills in and every analysis reads.
 * Parts refer to each other by index. Strings belong to the profile, are never
 * NULL, and are interned, so equal strings are the same pointer.
 */
#ifndef KPROF_PROFILE_PROFILE_H
#define KPROF_PROFILE_PROFILE_H

#include <stdbool.h>
#include <stdint.h>

#include <linux/kprof.h>

#include "base/intern.h"
#include "base/vec.h"

#define NO_INDEX UINT32_MAX

enum profile_format {
	FORMAT_SNAPSHOT,
	FORMAT_CLASSIC,
	FORMAT_SAVED,
};

struct cpu_audit {
	uint32_t cpu;
	enum kprof_source source;
	uint32_t flags; /* KPROF_CPU_* */
	uint64_t active_ns;
	uint64_t expected;
	uint64_t taken;
	uint64_t recorded;
	uint64_t dropped[KPROF_MAX_CAUSES];
	uint64_t missed[KPROF_MAX_CAUSES];
	uint64_t irqs_dropped, irqs_untraced, work_dropped, latencies_dropped;
	uint64_t steal_ns, paused, stall_squares; /* as in struct kprof_cpu_record */
	uint64_t exact_busy; /* the exact samples that are not idle, of every process */
};

/* An anchor or a module's section, at its run-time address. */
struct named_address {
	const char *name;
	uint64_t address;
};

#define TIMELINE_BINS 128

/* The samples that one CPU took in one bin of time, of every process. */
struct timeline_cell {
	uint32_t cpu;
	uint32_t bin; /* from the start of the run; below TIMELINE_BINS; in a snapshot, a moment */
	uint64_t counts[KPROF_NR_CONTEXTS];
};

/* Beside KPROF_RUN_*. */
#define RUN_NARROWED (1U << 31) /* the samples of other processes were left out */
#define RUN_CHECKPOINT (1U << 30) /* the recording went on after this was written */
#define RUN_SHRUNK (1U << 29) /* see profile/shrink.h */

/* With any of these, samples have their kernel stacks. */
#define RUN_KERNEL_STACKS (KPROF_RUN_STACKS | KPROF_RUN_WORK | KPROF_RUN_LOCKS)

struct run_id {
	uint8_t id[16];
	uint64_t unix_ns;
};

/* The tables that have gains; see profile/slices.h. Saved profiles have these numbers. */
enum gain_table {
	GAINS_SAMPLES, /* these three are as in enum series_id */
	GAINS_WAITS,
	GAINS_LOCKS,
	GAINS_IRQS, /* these two are in the order of enum timings_id */
	GAINS_WORK,
	GAINS_SENDERS,
	GAINS_LATENCIES,
	GAINS_COUNTERS,
	GAINS_CPUS, /* the run's audits; the row is the CPU's number */
	GAINS_RUN,
	GAINS_OFFSETS, /* only while it is recorded */
	NR_GAIN_TABLES
};

#define series_gains(id) ((enum gain_table)(id))

struct gain {
	uint64_t value;
	uint32_t row;
	uint16_t table, figure;
};

typedef VEC(struct gain) gains;

struct slice {
	uint64_t from_ns, to_ns; /* from the start of the run */
	gains gains;
};

/* From the start of a profile's first run. */
struct stretch {
	uint64_t from_ns, to_ns;
};

/* One stretch of sampling on one machine. */
struct run {
	const char *host;
	const char *release;
	const char *arch;
	const char *command; /* that recorded it, or "" */
	uint8_t id[16];
	uint32_t word_size;
	uint32_t flags; /* KPROF_RUN_* */
	enum kprof_source source;
	uint32_t hz;
	enum kprof_event event; /* event, raw_event and event_period are for the PMU */
	uint64_t raw_event;
	uint64_t event_period;
	uint64_t period_ns; /* 0 if a sample does not stand for time */
	uint64_t unix_ns;
	uint64_t duration_ns;
	uint64_t threads_dropped, waits_dropped; /* as in struct kprof_run_record */
	uint64_t locks_dropped; /* likewise, with the two masks */
	uint32_t locks_unseen, locks_half_seen;
	uint64_t hotplugs; /* likewise; only in a snapshot */
	uint64_t bin_ns; /* 0 if there is no timeline, or only a snapshot's moments */
	VEC(struct timeline_cell) timeline; /* in no order; a cell with no samples is left out */
	VEC(struct slice) slices; /* in order; none outside a finished recording */
	uint64_t mark_ns; /* only while it is recorded: no slices are joined across it */
	VEC(struct cpu_audit) cpus;
	VEC(struct named_address) anchors;
	VEC(const char *) warnings; /* the recorder's, for the audit to repeat */
	VEC(struct run_id) parts; /* the later runs that were joined to it */
};

/* Then a counter that is not listed stayed at 0. They came with the command. */
static inline bool run_has_counters(const struct run *run)
{
	return *run->command;
}

enum image_kind {
	IMAGE_KERNEL,
	IMAGE_MODULE,
	IMAGE_UNKNOWN, /* kernel-mode code in neither, such as a BPF program */
	IMAGE_FILE, /* an executable, a library or the vDSO; addresses are offsets in the file */
	IMAGE_ANONYMOUS, /* one process's code that is in no file, as a JIT makes */
	IMAGE_UNMAPPED, /* user code whose mapping is not known */
};

/* A function's bytes as the kernel ran them, with its patches. */
struct kernel_text {
	uint64_t start;
	size_t size;
	uint8_t *bytes;
};

/* In one run: the kernel, one range of text of one load of a module, or user code. */
struct image {
	enum image_kind kind;
	uint32_t run;
	uint32_t flags; /* KPROF_IMAGE_* */
	uint32_t load; /* as in struct kprof_image_record; only in a snapshot */
	const char *name;
	const char *path; /* where a file was, as its process saw it, or "" */
	const char *note; /* why some of it has no names, and what to do; or "" */
	const char *build_id; /* lower-case hex, or "" */
	uint64_t start;
	uint64_t size;
	VEC(struct named_address) sections;
	VEC(struct kernel_text) texts;
	VEC(struct named_address) targets; /* of the branches out of those */
};

/* Static functions that share a name are separate entries. */
struct function {
	uint32_t image;
	const char *name;
	uint64_t start;
	uint64_t size;
};

struct source_line {
	const char *function;
	const char *file;
	uint32_t line;
};

/*
 * The address may lie in padding that comes before the function's start. That of a
 * caller is one before the return address, so that it is inside the call.
 */
struct location {
	uint32_t image;
	uint32_t function; /* or NO_INDEX */
	uint64_t address;
	uint32_t lines; /* the first of nr_lines entries of profile.lines: inlined ones first */
	uint32_t nr_lines;
};

/* A thread, for as long as it keeps its names, its program and its cgroup. */
struct task {
	uint32_t run;
	uint32_t pid;
	uint32_t tid;
	const char *process; /* the command names of its process and of itself */
	const char *thread;
	uint32_t flags; /* KPROF_TASK_* */
	const char *cgroup; /* its v2 path, or "" */
};

/* It stands for many threads, and has no numbers. */
#define TASK_JOINED (1U << 31)
#define TASK_RECORDER (1U << 30) /* of the kprof that made this recording */

#define SAMPLE_TRUNCATED KPROF_SAMPLE_TRUNCATED
#define SAMPLE_GUEST KPROF_SAMPLE_GUEST
#define SAMPLE_COARSE KPROF_SAMPLE_COARSE
#define SAMPLE_ENTRY KPROF_SAMPLE_ENTRY
#define SAMPLE_SHORTENED (1U << 8) /* it lost frames or its instruction, to bound the profile */
#define SAMPLE_BY_OFFSET (1U << 9) /* see profile/offsets.h */
#define SAMPLE_THROTTLED (1U << 10) /* of WAIT_RUNNABLE: its cgroup had used up its quota */

#define SAMPLE_LOCK_SHIFT 12 /* only in analysis: the enum kprof_lock that a wait's frames show */

/* As in struct kprof_link_record. It has no padding, so that the whole can be a key. */
struct link {
	uint64_t lock; /* 0 if there is none, or if it stands for many */
	const char *lock_name, *thread;
	uint32_t run;
	uint32_t number; /* for a timer, 1 + a location */
	uint8_t lock_type, role, party, flags;
	uint32_t unused;
};

struct length_bucket {
	uint64_t bucket, count;
};

/* How long the waits of an entry took, one by one. */
struct lengths {
	uint64_t count; /* of those that have ended */
	uint64_t max_ns;
	uint64_t earlier_ns; /* only while it is recorded; see profile/settle.h */
	VEC(struct length_bucket) buckets; /* in order; only those in use */
};

/* What an entry of profile.waits counts. From WAIT_RUNNABLE on, the thread is off the CPU. */
enum wait_state {
	WAIT_NONE, /* a sample */
	WAIT_RUNNING,
	WAIT_STALLED, /* the part of running in periods that were missed */
	WAIT_RUNNABLE,
	WAIT_SLEEP,
	WAIT_UNINTERRUPTIBLE,
	WAIT_IO,
	WAIT_LOCK, /* an entry of profile.locks, on the CPU or off it */
	NR_WAIT_STATES
};

/*
 * All that tells one entry from another. A stack has its kernel frames first; with no stacks, there
 * is just the sampled address. There is no padding, so that the whole can be a key.
 */
#define SAMPLE_ATTRIBUTES                                                                    \
	const char *syscall; /* the one that the task was in, or "" */                       \
	uint32_t run;                                                                        \
	uint32_t cpu; /* NO_INDEX in a classic profile; 0 for a wait */                      \
	uint32_t frames; /* the first of depth entries of profile.frames, innermost first */ \
	uint32_t task; /* NO_INDEX outside a recording */                                    \
	uint32_t irq; /* as in struct kprof_sample_record */                                 \
	uint32_t callback; /* of its work: 1 + a location, or 0 */                           \
	uint16_t flags; /* SAMPLE_* */                                                       \
	uint16_t depth; /* 0 for user mode in the load-time run */                           \
	uint8_t context; /* enum kprof_context */                                            \
	uint8_t kind; /* enum kprof_kind */                                                  \
	uint8_t wait; /* enum wait_state */                                                  \
	uint8_t work; /* enum kprof_work */                                                  \
	uint32_t link; /* 1 + its index, or 0 */                                             \
	uint32_t lengths; /* likewise. It alone is no part of the key, and so comes last */

struct attributes {
	SAMPLE_ATTRIBUTES
};

/* An entry of a series. Its attributes can be named one by one, or taken as a whole. */
struct sample {
	uint64_t count;
	union {
		struct {
			SAMPLE_ATTRIBUTES
		};
		struct attributes attributes;
	};
};

enum series_unit {
	UNIT_SAMPLES,
	UNIT_NANOSECONDS,
	UNIT_MICROSECONDS,
};

/* Entries whose counts have one unit. The vec_ macros work on it. */
struct series {
	struct sample *items;
	size_t count, capacity;
	enum series_unit unit;
};

enum series_id {
	SERIES_SAMPLES,
	SERIES_WAITS, /* each thread's time in each state */
	SERIES_LOCKS, /* the time that it took to get contended locks */
	NR_SERIES
};

static inline enum series_id series_of(const struct attributes *entry)
{
	return !entry->wait		? SERIES_SAMPLES :
	       entry->wait == WAIT_LOCK ? SERIES_LOCKS :
					  SERIES_WAITS;
}

/* False if its address is only the start of a function, and not where the time went. */
static inline bool sample_has_instruction(const struct sample *sample)
{
	return sample->kind != KPROF_KIND_CHARGED &&
	       !(sample->flags & (SAMPLE_COARSE | SAMPLE_ENTRY));
}

/* What takes the place of the address of a sample that has none. */
enum stand_in {
	STAND_IN_UNKNOWN,
	STAND_IN_USER,
	STAND_IN_GUEST,
	NR_STAND_INS
};

static inline enum stand_in sample_stand_in(const struct sample *sample)
{
	if (sample->flags & SAMPLE_GUEST)
		return STAND_IN_GUEST;
	return sample->context == KPROF_CONTEXT_USER ? STAND_IN_USER : STAND_IN_UNKNOWN;
}

/* One handler, or one callback of deferred work, on one CPU, as it was timed. */
struct irq_stat {
	uint32_t run;
	uint32_t cpu;
	union {
		enum kprof_irq_type type; /* in profile.irqs */
		enum kprof_work work; /* in profile.work */
	};
	uint32_t irq;
	uint32_t handler; /* a location, or NO_INDEX */
	const char *name; /* of work, the device's or "" */
	uint64_t count;
	uint64_t total_ns;
	uint64_t max_ns;
	uint64_t estimated; /* as in struct kprof_irq_record */
	uint64_t buckets[KPROF_IRQ_BUCKETS];
};

typedef VEC(struct irq_stat) irq_stats;

enum timings_id {
	TIMINGS_IRQS,
	TIMINGS_WORK,
	NR_TIMINGS
};

/* As struct kprof_sender_record. */
struct ipi_sender {
	uint32_t run;
	uint32_t cpu;
	enum kprof_work work;
	uint32_t callback, serving; /* locations, or NO_INDEX */
	const char *name;
	uint64_t count;
};

/* As in struct kprof_latency_record. */
struct latency {
	uint32_t run;
	uint32_t cpu;
	enum kprof_latency type;
	uint32_t irq;
	uint32_t site; /* a location, or NO_INDEX */
	const char *thread; /* the name of the one that was woken, or "" */
	uint64_t count;
	uint64_t total_ns;

	/* Of the worst. */
	uint64_t max_ns;
	uint64_t at_ns; /* from the start of the run */
	uint32_t frames; /* as in struct sample, with depth and flags */
	uint16_t depth, flags;
	uint32_t key; /* key and clock_ns are only in a snapshot */
	uint64_t clock_ns;
};

/* Wake-ups of every length share a row. */
static inline unsigned int latency_magnitude(const struct latency *latency)
{
	return latency->type == KPROF_LATENCY_WAKEUP ?
		       0 :
		       (63 - __builtin_clzll(latency->max_ns | 1)) / 2;
}

/* Saved profiles have these numbers. */
enum counter_type {
	COUNTER_PACKETS,
	COUNTER_BYTES,
	COUNTER_IOS,
	COUNTER_SWITCHES,
	COUNTER_SYSCALLS,
	NR_COUNTER_TYPES
};

/* How much of some work the whole machine did in a run. */
struct counter {
	uint32_t run;
	enum counter_type type;
	const char *device; /* or "" */
	uint64_t count;
};

/* What a recorder needs of a snapshot to find mappings, and a saved profile does not keep. */
struct raw_sample {
	uint64_t first_ns, last_ns;
	uint32_t syscall_arch, syscall;
};

struct raw_task {
	uint64_t start_ns;
	uint64_t exec_id;
};

/* Those of an entry's samples that were so far into its function. */
struct offset_count {
	uint32_t entry;
	uint32_t offset;
	uint64_t count;
};

struct profile {
	const char *origin; /* the path that was read */
	enum profile_format format;
	bool live; /* read from the running kernel, not from a file */
	struct stretch stretch; /* that it has been narrowed to; else zeros */
	uint32_t step; /* bytes of text that one location stands for */
	uint32_t nr_counters; /* of a classic profile, the last one included */
	struct intern strings;
	VEC(struct run) runs;
	VEC(struct image) images;
	VEC(struct function) functions;
	VEC(struct location) locations;
	VEC(struct source_line) lines;
	VEC(struct task) tasks;
	VEC(uint32_t) frames; /* indices into locations */
	union {
		struct series series[NR_SERIES];
		struct {
			struct series samples, waits, locks;
		};
	};
	union {
		irq_stats timings[NR_TIMINGS];
		struct {
			irq_stats irqs, work;
		};
	};
	VEC(struct link) links;
	VEC(struct lengths) lengths;
	VEC(struct ipi_sender) senders;
	VEC(struct latency) latencies;
	VEC(struct counter) counters;
	VEC(struct offset_count) offsets; /* only while it is recorded */

	/* Only in a recording's snapshot: one beside each sample, wait and task. */
	VEC(struct raw_sample) raw_samples, raw_waits;
	VEC(struct raw_task) raw_tasks;
};

void profile_init(struct profile *profile, const char *origin);
void profile_free(struct profile *profile);
void run_free(struct run *run);
void image_free(struct image *image);

/* Copies the bytes. */
void image_add_text(struct image *image, uint64_t start, const void *bytes, size_t size);

/* An array of so many NO_INDEX, which the caller frees. */
uint32_t *no_indices(size_t count);

/* The profile's own copy of a string. */
const char *profile_string(struct profile *profile, const char *string);

/* These return the index of a new entry, whose other strings are empty. */
uint32_t profile_add_run(struct profile *profile);
uint32_t profile_add_image(struct profile *profile, uint32_t run, enum image_kind kind,
			   const char *name);

/* Copies whose strings are the profile's own, and whose lists are new. */
struct run profile_copy_run(struct profile *profile, const struct run *run);
struct image profile_copy_image(struct profile *profile, const struct image *image);

/* The entry's; an empty one if it has none. */
const struct link *link_of(const struct profile *profile, const struct sample *entry);

/* Adds a run's kernel and its image for unknown code, which every run has. */
void profile_add_kernel(struct profile *profile, uint32_t run, uint32_t *kernel, uint32_t *unknown);

/* The index of that run's kernel image. */
uint32_t profile_kernel(const struct profile *profile, uint32_t run);

/* Whether each run has one of those flags. */
bool profile_all_have(const struct profile *profile, uint32_t flags);

/* Whether its runs are of more than one host. */
bool profile_has_hosts(const struct profile *profile);

/* These add the figures of one to the other's. */
void cpu_audit_add(struct cpu_audit *to, const struct cpu_audit *from);
void irq_stat_add(struct irq_stat *to, const struct irq_stat *from);

/* Adds that audit to the run's for the same CPU. Flags that describe the present are replaced. */
void run_add_cpu(struct run *run, const struct cpu_audit *more);

/* Of a CPU's dropped[] or missed[]. */
uint64_t sum_causes(const uint64_t *counts);

/* The CPU's audit, or NULL. A run's audits are in order of CPU. */
const struct cpu_audit *run_find_cpu(const struct run *run, uint32_t cpu);

/* The function's name, or "unknown" and where that is. The caller frees these two. */
char *location_symbol(const struct profile *profile, uint32_t location);

/* For an output with no column of images: the symbol, after "IMAGE:" if it is no real name. */
char *frame_name(const struct image *image, const char *symbol);
char *location_name(const struct profile *profile, uint32_t location);

/* The same, and after "MODULE:" for any function of a module. */
char *location_label(const struct profile *profile, uint32_t location);

#define EVENT_NAME_SIZE sizeof("r0123456789abcdef")

/* As -e takes it. The name of a raw event is put in the buffer. */
const char *run_event_name(const struct run *run, char buffer[EVENT_NAME_SIZE]);

/* Such as "timer at 997 Hz". The caller frees it. */
char *run_describe_source(const struct run *run);

/* The times of one of the module's waits. */
enum wait_part {
	PART_RUNNING,
	PART_STALLED,
	PART_RUNNABLE, /* less the throttled time */
	PART_THROTTLED,
	PART_BLOCKED,
	NR_WAIT_PARTS
};

/* The entry for that part of the module's wait, whose kind is an enum kprof_wait. */
struct attributes wait_part(struct profile *profile, const struct attributes *wait,
			    enum wait_part part);

void slices_free(struct run *run);

/* Copies them, as if the other run began so much later. */
void slices_append(struct run *run, const struct run *other, uint64_t offset_ns);

/* Handlers, callbacks, senders and latencies, each on each CPU; and counters. */
size_t profile_timed_rows(const struct profile *profile);
uint64_t profile_timed_bytes(const struct profile *profile);
void profile_forget_timings(struct profile *profile);

/* The callback's name; with NO_INDEX, that of the kind of IPI. The caller frees it. */
char *work_function(const struct profile *profile, enum kprof_work work, uint32_t callback);

const char *work_type_name(enum kprof_work work);
const char *stand_in_name(enum stand_in stand_in);
const char *wait_name(const struct attributes *wait);
const char *lock_type_name(enum kprof_lock type);
const char *latency_type_name(enum kprof_latency type);
const char *kind_name(enum kprof_kind kind);
const char *irq_type_name(enum kprof_irq_type type);
const char *source_name(enum kprof_source source);
const char *context_name(enum kprof_context context);

#endif
