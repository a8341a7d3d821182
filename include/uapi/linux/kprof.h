/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * The interface of /dev/kprof: its ioctls, and the snapshot that read() gives.
 * Every struct has one layout for 32- and 64-bit callers. Documentation/abi.md
 * has the rules for reading and extending it.
 */
#ifndef _UAPI_LINUX_KPROF_H
#define _UAPI_LINUX_KPROF_H

#include <linux/ioctl.h>
#include <linux/types.h>

#define KPROF_MAX_CPUS 8192
#define KPROF_MAX_HZ 20000
#define KPROF_COMM_SIZE 16
#define KPROF_MAX_DEPTH 127 /* of the kernel part of a stack, and of the user part */

enum kprof_source {
	KPROF_SOURCE_TIMER,
	KPROF_SOURCE_PMU,
	KPROF_SOURCE_NMI,
	KPROF_NR_SOURCES
};

#define KPROF_SOURCE_NAMES            \
	{                             \
		"timer", "pmu", "nmi" \
	}

/* What the CPU was doing when the sample fell due. */
enum kprof_context {
	KPROF_CONTEXT_USER,
	KPROF_CONTEXT_KERNEL,
	KPROF_CONTEXT_SOFTIRQ,
	KPROF_CONTEXT_HARDIRQ,
	KPROF_CONTEXT_IDLE,
	KPROF_NR_CONTEXTS
};

/* How far to trust a sample's program counter. */
enum kprof_kind {
	KPROF_KIND_EXACT,
	KPROF_KIND_CHARGED, /* fell due in a handler, or in a lock's slow path; the address is its entry */
	KPROF_KIND_LATE, /* held off; the address is where that ended */
	KPROF_NR_KINDS
};

/* Why a sample that was taken is not in the snapshot. */
enum kprof_drop {
	KPROF_DROP_NO_REGS,
	KPROF_DROP_TABLE_FULL,
	KPROF_DROP_STORE_FULL,
	KPROF_NR_DROPS
};

/* Why a period passed with no sample. */
enum kprof_miss {
	KPROF_MISS_STALLED, /* a hypervisor, firmware or an untraced interrupt had the CPU */
	KPROF_MISS_SENDER, /* the NMI's sender was held off */
	KPROF_MISS_UNANSWERED, /* the last NMI had not arrived yet */
	KPROF_MISS_THROTTLED, /* times that the kernel stopped the counter: at least one each */
	KPROF_MISS_DEAD, /* the counter went on without interrupting */
	KPROF_MISS_RESTED, /* the timer was taking most of the CPU, and backed off */
	KPROF_NR_MISSES
};

#define KPROF_MAX_CAUSES 8

enum kprof_irq_type {
	KPROF_IRQ_HARD,
	KPROF_IRQ_SOFT,
	KPROF_IRQ_THREAD,
	KPROF_NR_IRQ_TYPES
};

/* Deferred work. Those from KPROF_WORK_RESCHEDULE on are kinds of IPI, and have no callback. */
enum kprof_work {
	KPROF_WORK_NONE,
	KPROF_WORK_TASKLET,
	KPROF_WORK_TIMER,
	KPROF_WORK_HRTIMER,
	KPROF_WORK_NAPI,
	KPROF_WORK_WORKQUEUE,
	KPROF_WORK_IRQ_WORK,
	KPROF_WORK_IPI, /* a callback that another CPU asked for */
	KPROF_WORK_RESCHEDULE,
	KPROF_WORK_CALL_FUNCTION,
	KPROF_WORK_CALL_FUNCTION_SINGLE,
	KPROF_WORK_IRQ_WORK_IPI,
	KPROF_WORK_TIMER_BROADCAST,
	KPROF_WORK_OTHER_IPI,
	KPROF_WORK_WAKE_UPS, /* sched_ttwu_pending(), on a kernel that does not give its address */
	KPROF_NR_WORK_TYPES
};

/* On PREEMPT_RT, spinlocks and mutexes are RT locks, and rwlocks and rwsems share one type. */
enum kprof_lock {
	KPROF_LOCK_NONE,
	KPROF_LOCK_SPINLOCK,
	KPROF_LOCK_RWLOCK,
	KPROF_LOCK_MUTEX,
	KPROF_LOCK_RWSEM,
	KPROF_LOCK_RT_SPINLOCK,
	KPROF_LOCK_RT_MUTEX,
	KPROF_LOCK_RT_RWLOCK,
	KPROF_LOCK_PERCPU_RWSEM,
	KPROF_LOCK_SEMAPHORE,
	KPROF_LOCK_SOCKET, /* a socket that another thread has locked */
	KPROF_NR_LOCK_TYPES
};

/* What a sample was doing about its lock. */
enum kprof_role {
	KPROF_ROLE_NONE,
	KPROF_ROLE_SPINNING,
	KPROF_ROLE_HOLDING, /* while another waited for it */
	KPROF_NR_ROLES
};

/* Who ended a wait, or who held a lock. */
enum kprof_party {
	KPROF_PARTY_UNKNOWN,
	KPROF_PARTY_THREAD,
	KPROF_PARTY_IRQ,
	KPROF_PARTY_SOFTIRQ, /* that no one thread or IRQ raised */
	KPROF_PARTY_TIMER,
	KPROF_PARTY_INTERRUPT, /* an IPI, or another with no handler */
	KPROF_PARTY_READERS,
	KPROF_NR_PARTIES
};

enum kprof_latency {
	KPROF_LATENCY_IRQS_OFF,
	KPROF_LATENCY_HARDIRQ,
	KPROF_LATENCY_SOFTIRQ,
	KPROF_LATENCY_WAKEUP,
	KPROF_LATENCY_PAUSE, /* the CPU was stopped; with a site, it may have been */
	KPROF_NR_LATENCY_TYPES
};

#define KPROF_LEAST_LATENCY_NS 100000 /* nothing shorter is counted as one */

enum kprof_event {
	KPROF_EVENT_CYCLES,
	KPROF_EVENT_INSTRUCTIONS,
	KPROF_EVENT_CACHE_MISSES,
	KPROF_EVENT_BRANCH_MISSES,
	KPROF_EVENT_RAW,
	KPROF_NR_EVENTS
};

#define KPROF_EVENT_NAMES                                                        \
	{                                                                        \
		"cycles", "instructions", "cache-misses", "branch-misses", "raw" \
	}
#define KPROF_MIN_EVENT_PERIOD 100

/* Ioctls. Each argument opens with its own size in bytes, so that it can grow. */

#define KPROF_CONFIG_SENDER (1U << 0) /* nmi_sender is set */
#define KPROF_CONFIG_START (1U << 1) /* start too, or change nothing; never read back */

/* For KPROF_IOC_RECORD only. */
#define KPROF_CONFIG_STACKS (1U << 2)
#define KPROF_CONFIG_WALL (1U << 3)
#define KPROF_CONFIG_IDS (1U << 4) /* snapshots carry only what is new; see KPROF_RUN_CONTINUED */
#define KPROF_CONFIG_WORK (1U << 5) /* it also gives samples their kernel stacks */
#define KPROF_CONFIG_LOCKS (1U << 6) /* likewise; it needs KPROF_CONFIG_IDS */
#define KPROF_CONFIG_COPIES (1U << 7) /* it needs STACKS, IDS and KPROF_IOC_RINGS */
#define KPROF_CONFIG_SYSCALLS (1U << 8)
#define KPROF_CONFIG_KERNEL_STACKS (KPROF_CONFIG_STACKS | KPROF_CONFIG_WORK | KPROF_CONFIG_LOCKS)

struct kprof_config {
	__u32 size;
	__u32 flags;
	__u32 source;
	__u32 hz;
	__u32 nmi_sender;
	__u32 event; /* event, raw_event and event_period are for the PMU */
	__u64 raw_event;
	__u64 event_period; /* 0: for cycles and instructions, what gives hz on a busy CPU */
	__u8 cpus[KPROF_MAX_CPUS / 8]; /* CPU n is bit n % 8 of byte n / 8 */
};

#define KPROF_STATE_RUNNING (1U << 0) /* the load-time run is sampling */
#define KPROF_STATE_HELD (1U << 1) /* a recording has the sampler */

struct kprof_state {
	__u32 size;
	__u32 flags;
	__u32 base_hz; /* the hz parameter */
	__u32 holder_pid; /* 0 if it is outside the caller's PID namespace */
	char holder[KPROF_COMM_SIZE];
	char refusal[192]; /* why a source last refused to start, and what to do */
	__u64 now_ns; /* the clock of the snapshots: CLOCK_MONOTONIC outside any time namespace */
};

#define KPROF_SNAPSHOT_RESET (1U << 0) /* the next snapshot starts where this one ends */

struct kprof_snapshot_request {
	__u32 size;
	__u32 flags;
};

/*
 * With KPROF_CONFIG_COPIES, user stacks are copied into rings, one for each CPU while they last.
 * mmap() gives a struct kprof_ring for each, and then, from the next page on, the bytes of each.
 * poll() tells when one is a quarter full.
 */
#define KPROF_MAX_STACK_BYTES (128U << 10)
#define KPROF_MAX_COPY_BYTES (KPROF_MAX_STACK_BYTES + 4096)
#define KPROF_MIN_RING_BYTES (512U << 10)
#define KPROF_MAX_RING_BYTES (64U << 20)

struct kprof_rings {
	__u32 size;
	__u32 count;
	__u32 ring_bytes; /* a power of two */
	__u32 flags;
};

/* Each counts bytes, and wraps. The module releases head, and the reader releases tail. */
struct kprof_ring {
	__u32 head;
	__u32 reserved[15];
	__u32 tail;
	__u32 reserved_too[15];
};

/*
 * In a snapshot with KPROF_RUN_IDS, the second address of a user stack is one of these two.
 * A ticket stands for all of the callers. With no other bit, no copy was taken.
 */
#define KPROF_FRAME_TICKET (1ULL << 63)
#define KPROF_FRAME_LINK (1ULL << 62) /* with the link register or the word at the stack pointer */
#define KPROF_TICKET_SLEEPER (1ULL << 61) /* for KPROF_IOC_SLEEPER */
#define KPROF_TICKET_RING_SHIFT 32 /* the bits below count the ring's copies, from 1 */

/* A thread's user registers, and then pieces of its stack. One that does not fit starts the ring anew. */
struct kprof_copy {
	__u32 size; /* with the pieces; 0 if the ring has no more before its end */
	__u16 header_size;
	__u16 machine; /* EM_X86_64, EM_AARCH64 or EM_ARM */
	__u64 ticket;
	__u64 time_ns;
	__u64 start_ns; /* start_ns, exec_id and pid are as in struct kprof_task_record */
	__u32 exec_id;
	__u32 pid;
	__u64 stack_end; /* no frame lies at or above it; 0 if that is not known */
	__u64 address_mask; /* takes the signature off a return address */
	__u64 pc;
	__u64 registers[32]; /* by their DWARF numbers; ARM's r15 has bit 0 set in Thumb code */
};

/* Its bytes follow. */
struct kprof_piece {
	__u64 address;
	__u64 size; /* a multiple of 8 */
};

/* Copies the stack of a thread that has been off the CPU since it got the ticket. */
struct kprof_sleeper {
	__u32 size;
	__u32 tid;
	__u64 ticket;
	__u64 copy; /* the address of KPROF_MAX_COPY_BYTES, for a struct kprof_copy */
};

#define KPROF_IOC_TYPE 0xB9
#define KPROF_IOC_GET_STATE _IO(KPROF_IOC_TYPE, 0x40) /* struct kprof_state */
#define KPROF_IOC_GET_CONFIG _IO(KPROF_IOC_TYPE, 0x41) /* struct kprof_config */
#define KPROF_IOC_SET_CONFIG _IO(KPROF_IOC_TYPE, 0x42) /* struct kprof_config; also resets */
#define KPROF_IOC_START _IO(KPROF_IOC_TYPE, 0x43)
#define KPROF_IOC_STOP _IO(KPROF_IOC_TYPE, 0x44)
#define KPROF_IOC_RESET _IO(KPROF_IOC_TYPE, 0x45)
#define KPROF_IOC_SNAPSHOT _IO(KPROF_IOC_TYPE, 0x46) /* struct kprof_snapshot_request */
#define KPROF_IOC_RECORD _IO(KPROF_IOC_TYPE, 0x47) /* struct kprof_config */
#define KPROF_IOC_RINGS _IO(KPROF_IOC_TYPE, 0x48) /* struct kprof_rings; once for a descriptor */
#define KPROF_IOC_SLEEPER _IO(KPROF_IOC_TYPE, 0x49) /* struct kprof_sleeper */

/* A snapshot is a header and then records, in the kernel's byte order. */

#define KPROF_MAGIC "\x89KPROF\r\n"
#define KPROF_BYTE_ORDER 0x01020304
#define KPROF_SNAPSHOT_VERSION 1

struct kprof_header {
	__u8 magic[8];
	__u32 byte_order;
	__u32 version;
	__u32 size; /* of this header */
	__u32 word_size; /* in bytes */
	__u8 run_id[16]; /* random; changes at each reset */
	char arch[72]; /* arch, release and host are as uname(2) gives them */
	char release[72];
	char host[72];
};

enum kprof_record_type {
	KPROF_RECORD_END = 1,
	KPROF_RECORD_RUN,
	KPROF_RECORD_CPU,
	KPROF_RECORD_ANCHOR,
	KPROF_RECORD_IMAGE,
	KPROF_RECORD_SYMBOL,
	KPROF_RECORD_LOCATION,
	KPROF_RECORD_SAMPLE,
	KPROF_RECORD_IRQ,
	KPROF_RECORD_TASK,
	KPROF_RECORD_WAIT,
	KPROF_RECORD_MOMENT,
	KPROF_RECORD_STACK,
	KPROF_RECORD_KEY,
	KPROF_RECORD_TICKS,
	KPROF_RECORD_TIMES,
	KPROF_RECORD_WORK,
	KPROF_RECORD_SENDER,
	KPROF_RECORD_LINK,
	KPROF_RECORD_LOCK_WAITS,
	KPROF_RECORD_LENGTHS,
	KPROF_RECORD_LATENCY,
	KPROF_RECORD_MOVE,
};

/*
 * A record is a fixed part, which may grow, and a tail. Fields that an older module's
 * fixed part lacks read as zero. Both are multiples of
 * 8 bytes. A name in a tail ends with a NUL. Images, symbols, locations, tasks, stacks, links
 * and keys are each numbered from 1 in the order of their records, and come before their uses.
 */
struct kprof_record {
	__u16 type;
	__u16 tail; /* offset of the tail from the start of the record */
	__u32 size; /* of the whole record */
};

struct kprof_end_record {
	struct kprof_record record;
	__u64 size; /* of the whole snapshot, this record included */
};

#define KPROF_RUN_RUNNING (1U << 0)
#define KPROF_RUN_NAMES (1U << 1) /* the kernel has kallsyms */
#define KPROF_RUN_IRQS (1U << 2) /* it has tracepoints, so handlers are timed and charged */
#define KPROF_RUN_LOW_RES (1U << 3) /* it has no high-resolution timers, so hz is at most HZ */
#define KPROF_RUN_NMI_POSSIBLE (1U << 4) /* the nmi source would work on this machine */
#define KPROF_RUN_RECORDING (1U << 5) /* samples have tasks and user addresses */
#define KPROF_RUN_STACKS (1U << 6)
#define KPROF_RUN_PAUSED (1U << 7) /* by a recording */
#define KPROF_RUN_WALL (1U << 8)
#define KPROF_RUN_STALLS (1U << 9) /* CPU records have steal_ns, paused and stall_squares */
#define KPROF_RUN_NO_GUESTS (1U << 10) /* the PMU does not count in virtual machines */
#define KPROF_RUN_HYBRID (1U << 11) /* the sampled CPUs have different PMUs */
#define KPROF_RUN_IDS \
	(1U << 12) /* KEY, TICKS and TIMES take the place of SAMPLE, MOMENT and WAIT */
#define KPROF_RUN_CONTINUED (1U << 13) /* its numbers go on from the last snapshot that reset */
#define KPROF_RUN_CGROUPS (1U << 14) /* tasks have their cgroups, and waits their throttled_ns */
#define KPROF_RUN_WORK (1U << 15)

/* With KPROF_RUN_WORK: what this kernel does not tell. */
#define KPROF_RUN_NO_TASKLETS (1U << 16)
#define KPROF_RUN_NO_IPIS (1U << 17)
#define KPROF_RUN_NO_IPI_CALLBACKS (1U << 18)
#define KPROF_RUN_FEW_IPI_CALLBACKS (1U << 19) /* only one that has its IPI to itself is named */
#define KPROF_RUN_NO_IRQ_WORK (1U << 20)
#define KPROF_RUN_NO_SENDERS (1U << 21)

#define KPROF_RUN_HOLDERS (1U << 22) /* a late sample in an unlock function went to its caller */
#define KPROF_RUN_LATENCY (1U << 23)
#define KPROF_RUN_LOCKS (1U << 24)
#define KPROF_RUN_WAKERS (1U << 25) /* waits have their wakers, counts and lengths */
#define KPROF_RUN_COPIES (1U << 26)
#define KPROF_RUN_SYSCALLS (1U << 27)
#define KPROF_RUN_NO_LATE \
	(1U << 28) /* on this architecture, masked code cannot be told from other code */

struct kprof_run_record {
	struct kprof_record record;
	__u32 flags;
	__u32 source;
	__u32 hz;
	__u32 event;
	__u64 raw_event;
	__u64 event_period; /* 0 unless a sample stands for events */
	__u64 period_ns; /* 0 unless it stands for time */
	__u64 unix_ns; /* of the last reset */
	__u64 duration_ns; /* time spent sampling since then */
	__u64 threads_dropped; /* that found no slot, so some of their time is in no wait record */
	__u64 waits_dropped; /* that found no room in a table */
	__u64 hotplugs; /* goes up whenever a CPU comes online; never 0 */

	/* With KPROF_RUN_LOCKS. The masks have a bit for each enum kprof_lock. */
	__u64 locks_dropped; /* waits that no record counts */
	__u32 locks_unseen; /* this kernel has them, and does not show their waits */
	__u32 locks_half_seen; /* it shows only the waits of those that queue or sleep */
};

#define KPROF_CPU_SAMPLING (1U << 0)
#define KPROF_CPU_NMI (1U << 1) /* its ticks are NMIs */
#define KPROF_CPU_SENDER (1U << 2) /* it sends the NMIs of the nmi source */
#define KPROF_CPU_DEAD (1U << 3) /* its counter stopped working */
#define KPROF_CPU_ISOLATED (1U << 4) /* by isolcpus= or nohz_full= */
#define KPROF_CPU_NO_MEMORY (1U << 5) /* it came online, and its tables could not be allocated */

/* taken = recorded + the sum of dropped[]; expected is close to taken + the sum of missed[]. */
struct kprof_cpu_record {
	struct kprof_record record;
	__u32 cpu;
	__u16 source;
	__u16 flags;
	__u64 active_ns;
	__u64 expected;
	__u64 taken;
	__u64 recorded;
	__u64 dropped[KPROF_MAX_CAUSES];
	__u64 missed[KPROF_MAX_CAUSES];
	__u64 irqs_dropped; /* runs of handlers that no IRQ record counts */
	__u64 irqs_untraced; /* device interrupts that passed no tracepoint, as on Hyper-V */
	__u64 steal_ns; /* as the hypervisor told the kernel */
	__u64 paused; /* those of the stalled periods that were in stalls of over 100 ms */
	__u64 stall_squares; /* the sum of the squares of the other stalls' lengths, in periods */
	__u64 work_dropped; /* runs of deferred work, and IPIs sent, that no record counts */
	__u64 latencies_dropped;
	__u64 syscalls; /* with KPROF_RUN_SYSCALLS */
};

/* Tail: the name of the exported function at this address. */
struct kprof_anchor_record {
	struct kprof_record record;
	__u64 address;
};

#define KPROF_IMAGE_LOADED (1U << 0) /* still there when the snapshot was taken */
#define KPROF_IMAGE_INIT (1U << 1) /* the module's init text */

/* One range of text of one load of a module. Tail: the module's name. */
struct kprof_image_record {
	struct kprof_record record;
	__u64 start;
	__u64 size;
	__u32 flags;
	__u32 load; /* differs for each image since kprof.ko was loaded */
};

/* Tail: the function's name. */
struct kprof_symbol_record {
	struct kprof_record record;
	__u64 start;
	__u32 size;
	__u32 image; /* 0: the kernel itself */
};

struct kprof_location_record {
	struct kprof_record record;
	__u64 address;
	__u32 image; /* 0: in no module */
	__u32 symbol; /* 0: in no known function */
};

#define KPROF_CGROUP_SIZE 1024

/*
 * A thread, for as long as it keeps its names, its program and its cgroup. Tail: the path of that
 * v2 cgroup in the recorder's cgroup namespace; empty if it is not known.
 */
struct kprof_task_record {
	struct kprof_record record;
	__u32 pid; /* pid and tid are in the recorder's PID namespace, or 0 */
	__u32 tid;
	__u64 start_ns; /* of the process */
	__u32 exec_id; /* changes at each exec */
	__u32 flags;
	char process[KPROF_COMM_SIZE];
	char thread[KPROF_COMM_SIZE];
};

#define KPROF_TASK_KERNEL (1U << 0) /* it has no user mode */

#define KPROF_SAMPLE_TRUNCATED (1U << 0) /* the stack went on, but could not be followed */
#define KPROF_SAMPLE_GUEST (1U << 1) /* in a virtual machine; user context, with no address */
#define KPROF_SAMPLE_COARSE (1U << 2) /* the innermost address is its function's */
#define KPROF_SAMPLE_ENTRY (1U << 3) /* likewise, and no tick has the offset */
#define KPROF_SAMPLE_WORK_SHIFT 24 /* in a sample record, the bits from here on are its work */

/*
 * Tail: kernel_depth location numbers and then user_depth addresses, as __u64, innermost
 * first. A caller's is one before its return address. Times are CLOCK_MONOTONIC.
 * Only a recording has user addresses, tasks, system calls or stacks. This struct is part of
 * the wait record, so its size is fixed.
 */
struct kprof_sample_record {
	struct kprof_record record;
	__u64 count;
	__u32 cpu;
	__u8 context;
	__u8 kind;
	__u8 kernel_depth;
	__u8 user_depth;
	__u32 irq; /* 0, or 1 + the number of the line or softirq being served */
	__u32 task;
	__u64 first_ns;
	__u64 last_ns;
	__u32 syscall_arch; /* an AUDIT_ARCH_ value; 0 outside a system call */
	__u32 syscall;
	__u32 flags;
	union {
		__u32 callback; /* of its work: a location number, or 0 */
		__u32 reserved; /* without KPROF_RUN_WORK */
	};
};

#define KPROF_MOMENT_SHIFT 25 /* a moment is a time bin of 2^25 ns, about 34 ms */

/* The samples that one CPU took in one moment of a recording. Tail: a __u64 for each context. */
struct kprof_moment_record {
	struct kprof_record record;
	__u32 cpu;
	__u32 moment; /* the low bits of CLOCK_MONOTONIC >> KPROF_MOMENT_SHIFT */
};

/* Why a thread left the CPU. */
enum kprof_wait {
	KPROF_WAIT_PREEMPTED, /* or it ended, or has not left yet */
	KPROF_WAIT_SLEEP,
	KPROF_WAIT_UNINTERRUPTIBLE,
	KPROF_WAIT_IO,
	KPROF_NR_WAITS
};

/*
 * A thread's waits in one place, and its stretches on the CPU before them. In sample,
 * kind is an enum kprof_wait, count is of the waits that have ended, and cpu is 0. Without
 * stacks, the tail has the innermost few kernel frames of a thread that blocked.
 */
struct kprof_wait_record {
	struct kprof_sample_record sample;
	__u64 running_ns;
	__u64 stalled_ns; /* the part of the thread's running time in periods that were missed */
	__u64 runnable_ns;
	__u64 blocked_ns;
	__u64 throttled_ns; /* the part of runnable_ns in which its cgroup had used up its quota */
};

/* The kernel or user part of a stack. Tail: depth __u32 location numbers, or __u64 user addresses. */
struct kprof_stack_record {
	struct kprof_record record;
	__u32 depth;
	__u32 flags;
};

#define KPROF_STACK_USER (1U << 0)

/* All that is known of a sample or a wait but its CPU and time, as in struct kprof_sample_record. */
struct kprof_key_record {
	struct kprof_record record;
	__u32 task;
	__u32 kernel_stack; /* 0 if it has no such part; likewise user_stack */
	__u32 user_stack;
	__u32 irq;
	__u32 syscall_arch;
	__u32 syscall;
	__u32 flags;
	__u8 context;
	__u8 kind;
	__u16 work; /* an enum kprof_work */
	__u32 callback;
	__u32 link; /* or 0 */
};

#define KPROF_LINK_STATIC (1U << 0) /* the lock is a variable, or part of one */

/*
 * A lock, a party, or both. The party of a wait is its waker, and that of a wait for a lock is who
 * held it at first. Tail: the lock's name, as NAME or NAME+0xOFFSET, or empty; for a module's
 * variable, after MODULE:.
 */
struct kprof_link_record {
	struct kprof_record record;
	__u64 lock; /* its address, or 0 */
	__u8 lock_type; /* an enum kprof_lock */
	__u8 role; /* an enum kprof_role */
	__u8 party; /* an enum kprof_party */
	__u8 flags;
	__u32 number; /* of the thread, IRQ or softirq; a timer's function, as a location number */
	char thread[KPROF_COMM_SIZE];
};

struct kprof_tick {
	__u64 time_ns;
	__u32 key;
	__u32 count;
	__u32 offset; /* of the instruction, if the key is KPROF_SAMPLE_COARSE */
	__u32 reserved;
};

/* Samples of one CPU, in order of time. Tail: ticks, each of tick_size bytes, which may grow. */
struct kprof_ticks_record {
	struct kprof_record record;
	__u32 cpu;
	__u32 tick_size;
};

/* Waits with one key, as in struct kprof_wait_record. */
struct kprof_times_record {
	struct kprof_record record;
	__u32 key;
	__u32 reserved;
	__u64 count;
	__u64 first_ns;
	__u64 last_ns;
	__u64 running_ns;
	__u64 stalled_ns;
	__u64 runnable_ns;
	__u64 blocked_ns;
	__u64 throttled_ns; /* the part of runnable_ns in which its cgroup had used up its quota */

	/* Of these waits, from before they ended. It went into earlier records, which had no waker. */
	__u64 earlier_runnable_ns;
	__u64 earlier_blocked_ns;
};

/* The time that one CPU's waits for a lock took, under one key. It includes waits under way. */
struct kprof_lock_waits_record {
	struct kprof_record record;
	__u32 key;
	__u32 cpu;
	__u64 total_ns;
	__u64 first_ns;
	__u64 last_ns;
};

enum kprof_length {
	KPROF_LENGTH_RUNNABLE,
	KPROF_LENGTH_THROTTLED,
	KPROF_LENGTH_BLOCKED,
	KPROF_LENGTH_LOCK,
	KPROF_NR_LENGTHS
};

#define KPROF_LENGTH_BUCKETS 256

/*
 * Waits of about one length; one that is under way adds only to max_ns. They are of the times or lock waits record with
 * the same key and CPU, which comes earlier. The buckets are those below, but go on further.
 */
struct kprof_lengths_record {
	struct kprof_record record;
	__u32 key;
	__u16 cpu;
	__u8 of; /* an enum kprof_length */
	__u8 bucket;
	__u64 count;
	__u64 max_ns;
};

/*
 * Stretches of at least KPROF_LEAST_LATENCY_NS, of one type in one place on one CPU, whose lengths
 * have the same floor(log4). One with interrupts off is timed from the first tick that fell due in it.
 */
struct kprof_latency_record {
	struct kprof_record record;
	__u32 cpu;
	__u32 type; /* an enum kprof_latency */
	__u32 site; /* a location number, or 0 */
	__u32 irq; /* 0, or 1 + the number of the line or softirq */
	__u32 key; /* with KPROF_RUN_IDS, the worst one's task and stack; or 0 */
	__u32 reserved;
	__u64 count;
	__u64 total_ns;
	__u64 max_ns;
	__s64 at_ns; /* from the last reset to the start of the worst, which may be before it */
	__u64 clock_ns; /* the same moment on the snapshots' clock */
};

/* A process moved code with mremap(), which perf events do not tell. Only with KPROF_RUN_IDS. */
struct kprof_move_record {
	struct kprof_record record;
	__u64 time_ns;
	__u64 start; /* where it is now */
	__u64 size;
	__u32 pid;
	__u32 reserved;
};

/*
 * Durations are counted in buckets, eight to each doubling. Bucket n < 8 starts at
 * 32n ns, and a later one at (8 + n % 8) << (4 + n / 8) ns. The last has no end.
 */
#define KPROF_IRQ_BUCKETS 192

/*
 * One handler of one line, or one softirq, on one CPU. Tail: __u64 counts from first_bucket on.
 * A work record has this layout too. Its type is an enum kprof_work, its handler is the callback and
 * its name the device. Its estimated runs were counted, but could not be timed.
 */
struct kprof_irq_record {
	struct kprof_record record;
	__u32 cpu;
	__u32 irq;
	__u16 type;
	__u16 first_bucket;
	__u32 handler; /* a location number; 0 for a softirq */
	__u64 count;
	__u64 total_ns; /* less the handlers that interrupted it */
	__u64 max_ns;
	char name[48];
	__u64 estimated; /* runs of a thread whose start or end was not seen */
};

/* IPIs that one CPU asked for. */
struct kprof_sender_record {
	struct kprof_record record;
	__u32 cpu;
	__u32 type; /* an enum kprof_work */
	__u32 callback; /* a location number, or 0 */
	__u32 serving; /* the handler or callback that the CPU was in: a location number, or 0 */
	char name[KPROF_COMM_SIZE]; /* with none: the softirq's or the process's */
	__u64 count;
};

#endif /* _UAPI_LINUX_KPROF_H */
