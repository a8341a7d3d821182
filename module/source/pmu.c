// SPDX-License-Identifier: GPL-2.0
/*
 * The pmu source: a hardware counter on each CPU. A counter can open without error
 * and never fire, so each is made to fire before it is trusted, and watched afterwards.
 */
#include <linux/cpufreq.h>
#include <linux/delay.h>
#include <linux/perf_event.h>
#include <linux/random.h>
#include <linux/smp.h>

#include "sample/sample.h"
#include "source/source.h"

/* For events that are not a measure of time. Prime, like the default rate. */
#define DEFAULT_EVENT_PERIOD 10007

#define PROOF_PERIOD 100
#define PROOF_TRIES 20
/* A hypervisor may be slow to pass on an overflow that has happened. */
#define PATIENT_TRIES 400
/* A stride that ends after a burst gives the burst's last events to other code, so grow it slowly. */
#define QUICK_OVERFLOWS 32

#define CALIBRATIONS 4
#define BUSY_NS (250 * NSEC_PER_USEC)

/* How many periods a counter may run past its last interrupt before it is called dead. */
#define SILENT_PERIODS 8

/* What the perf core puts in hw.interrupts when it throttles an event. */
#define THROTTLED (~0ULL)

struct counter {
	struct perf_event *event;
	u64 period;
	u64 random;
	s64 drift; /* in events: what the random periods add up to, less their mean */
	atomic64_t due_at; /* the count at which the next overflow should come */
	u64 at_poll;

	/* How many periods the hardware is counting now, and how many it will count next. */
	u32 stride, next_stride;
	u32 quick; /* overflows in a row that came too close */
	u64 last_ns; /* of the last overflow */
	u64 shortest_ns; /* overflows that come closer than this lengthen the stride */
};

/* The PMU of the first CPU to start, or -1. */
static int first_pmu_type;

static DEFINE_PER_CPU(struct counter, kprof_counter);

static const u64 hardware_events[] = {
	[KPROF_EVENT_CYCLES] = PERF_COUNT_HW_CPU_CYCLES,
	[KPROF_EVENT_INSTRUCTIONS] = PERF_COUNT_HW_INSTRUCTIONS,
	[KPROF_EVENT_CACHE_MISSES] = PERF_COUNT_HW_CACHE_MISSES,
	[KPROF_EVENT_BRANCH_MISSES] = PERF_COUNT_HW_BRANCH_MISSES,
};

/* Any running code moves these. */
static bool always_counts(enum kprof_event event)
{
	return event == KPROF_EVENT_CYCLES || event == KPROF_EVENT_INSTRUCTIONS;
}

/*
 * A fixed period: one that follows a frequency oversamples the code that runs on waking.
 * Some PMUs cannot count in guests, and others cannot leave them out.
 */
static struct perf_event *open_counter(struct source_setup *setup, u32 type, u64 config,
				       unsigned int cpu, u64 period,
				       perf_overflow_handler_t handler, void *context)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = type,
		.config = config,
		.sample_period = period,
		.pinned = 1,
	};
	struct perf_event *event =
		perf_event_create_kernel_counter(&attr, cpu, NULL, handler, context);

	if (event == ERR_PTR(-EOPNOTSUPP)) {
		attr.exclude_guest = 1;
		event = perf_event_create_kernel_counter(&attr, cpu, NULL, handler, context);
		if (IS_ERR(event))
			return ERR_PTR(-EOPNOTSUPP);
		WRITE_ONCE(setup->run_flags, setup->run_flags | KPROF_RUN_NO_GUESTS);
	}
	if (!IS_ERR(event) && READ_ONCE(event->state) != PERF_EVENT_STATE_ACTIVE) {
		perf_event_release_kernel(event);
		return ERR_PTR(-EBUSY);
	}
	return event;
}

/* On a hybrid CPU, PERF_TYPE_RAW is the big cores' PMU. The one that counts cycles is this CPU's. */
static u32 raw_type(struct source_setup *setup, unsigned int cpu)
{
	struct perf_event *cycles = open_counter(setup, PERF_TYPE_HARDWARE,
						 PERF_COUNT_HW_CPU_CYCLES, cpu, 0, NULL, NULL);
	u32 type;

	if (IS_ERR(cycles))
		return PERF_TYPE_RAW;
	type = cycles->pmu->type;
	perf_event_release_kernel(cycles);
	return type;
}

static struct perf_event *open_event(struct source_setup *setup, enum kprof_event which,
				     unsigned int cpu, u64 period, perf_overflow_handler_t handler,
				     void *context)
{
	if (which == KPROF_EVENT_RAW)
		return open_counter(setup, raw_type(setup, cpu), setup->config.raw_event, cpu,
				    period, handler, context);
	return open_counter(setup, PERF_TYPE_HARDWARE, hardware_events[which], cpu, period, handler,
			    context);
}

static u64 read_event(struct perf_event *event)
{
	u64 enabled, running;

	return perf_event_read_value(event, &enabled, &running);
}

static int refuse_open(struct source_setup *setup, unsigned int cpu, int err)
{
	const char *reason = "the kernel refused the event";

	if (err == -ENOENT || err == -ENODEV)
		reason = "there is no PMU, or it lacks that event";
	else if (err == -EOPNOTSUPP)
		reason = "the PMU cannot interrupt";
	else if (err == -EBUSY)
		reason = "all of the PMU's counters are taken";
	return source_refuse(setup, err == -ENOENT ? -ENODEV : err, "on CPU %u %s (error %d)", cpu,
			     reason, err);
}

struct proof {
	u64 events;
	bool fired, in_nmi;
};

static void proof_overflow(struct perf_event *event, struct perf_sample_data *data,
			   struct pt_regs *regs)
{
	struct proof *proof = event->overflow_handler_context;

	event->hw.sample_period = S32_MAX;
	proof->in_nmi = in_nmi();
	/* Pairs with the acquire in try_event(). */
	smp_store_release(&proof->fired, true);
}

/* Silence on an idle CPU would prove nothing. */
static void keep_busy(void *unused)
{
	u64 end = ktime_get_ns() + BUSY_NS;
	int i;

	while (ktime_get_ns() < end)
		for (i = 0; i < 1000; i++)
			barrier();
}

/* A GIC may take IPIs before the PMU's interrupt, so that a stream of them keeps it out. */
static void let_overflow_in(void)
{
	usleep_range(100, 200);
}

static int try_event(struct source_setup *setup, enum kprof_event which, unsigned int cpu,
		     struct proof *proof)
{
	struct perf_event *event;
	int i;

	*proof = (struct proof){};
	event = open_event(setup, which, cpu, PROOF_PERIOD, proof_overflow, proof);
	if (IS_ERR(event))
		return refuse_open(setup, cpu, PTR_ERR(event));

	for (i = 0; i < (proof->events < 2 * PROOF_PERIOD ? PROOF_TRIES : PATIENT_TRIES); i++) {
		smp_call_function_single(cpu, keep_busy, NULL, true);
		proof->events = read_event(event);

		/* Pairs with the release in proof_overflow(). */
		if (smp_load_acquire(&proof->fired))
			break;
		let_overflow_in();
	}
	perf_event_release_kernel(event);
	return 0;
}

static int prove(struct source_setup *setup, unsigned int cpu)
{
	struct proof proof;
	int err = try_event(setup, setup->config.event, cpu, &proof);

	/* A busy loop does not cause every event. Cycles then stand in, to prove the interrupt. */
	if (!err && !proof.fired && proof.events < 2 * PROOF_PERIOD &&
	    !always_counts(setup->config.event))
		err = try_event(setup, KPROF_EVENT_CYCLES, cpu, &proof);
	if (err)
		return err;
	if (!proof.fired)
		return source_refuse(
			setup, -EIO, "on CPU %u the counter %s", cpu,
			proof.events ? "counts but never interrupts, as with a wrong IRQ line" :
				       "does not count");
	per_cpu(kprof_sampler, cpu).flags = proof.in_nmi ? KPROF_CPU_NMI : 0;
	return 0;
}

struct calibration {
	struct perf_event *event;
	u64 events_per_second;
};

/* Read on the CPU itself, so that neither idle time nor a neighbour's work gets in. */
static void measure_rate(void *data)
{
	struct calibration *calibration = data;
	struct perf_event *event = calibration->event;
	u64 start, before;

	event->pmu->read(event);
	before = local64_read(&event->count);
	start = ktime_get_ns();
	keep_busy(NULL);
	event->pmu->read(event);
	calibration->events_per_second =
		max(calibration->events_per_second,
		    div64_u64((local64_read(&event->count) - before) * NSEC_PER_SEC,
			      ktime_get_ns() - start));
}

/* A CPU that has been idle runs slowly at first, and a stall can spoil any one measurement. */
static int choose_period(struct source_setup *setup, unsigned int cpu)
{
	struct calibration calibration = {};
	unsigned int i;

	if (setup->config.event_period || !always_counts(setup->config.event)) {
		setup->event_period = setup->config.event_period ?: DEFAULT_EVENT_PERIOD;
		return 0;
	}
	calibration.event = open_event(setup, setup->config.event, cpu, 0, NULL, NULL);
	if (IS_ERR(calibration.event))
		return refuse_open(setup, cpu, PTR_ERR(calibration.event));
	for (i = 0; i < CALIBRATIONS; i++)
		smp_call_function_single(cpu, measure_rate, &calibration, true);
	perf_event_release_kernel(calibration.event);

	for_each_online_cpu(i)
		if (setup->config.event == KPROF_EVENT_CYCLES && config_has_cpu(&setup->config, i))
			calibration.events_per_second = max(calibration.events_per_second,
							    cpufreq_quick_get_max(i) * 1000ULL);
	setup->event_period = clamp_t(u64, div_u64(calibration.events_per_second, setup->hz),
				      DEFAULT_EVENT_PERIOD, U32_MAX);
	return 0;
}

/*
 * Events may come far faster than the period allows for, and the interrupts would then swamp the
 * CPU. So the counter takes several periods at a stride, and its sample counts for all of them.
 */
static void choose_stride(struct counter *counter, u64 now)
{
	u64 interval_ns = now - counter->last_ns;
	u32 stride = counter->next_stride;

	counter->quick = interval_ns < counter->shortest_ns ? counter->quick + 1 : 0;
	if (counter->quick >= QUICK_OVERFLOWS && counter->period * stride < S32_MAX / 4) {
		stride *= 2;
		counter->quick = 0;
	} else if (interval_ns > 4 * counter->shortest_ns && stride > 1) {
		stride /= 2;
	}
	counter->last_ns = now;
	counter->stride = counter->next_stride;
	counter->next_stride = stride;
}

/*
 * A period of random length keeps work that repeats at the sampling rate from hiding. Each one
 * also makes up a little of the sum of the differences, so that the samples do not drift from the events.
 */
static u64 dither(struct counter *counter, u64 period)
{
	s64 most = period / 4;
	u64 length;

	counter->random = counter->random * 6364136223846793005ULL + 1;
	length = period / 2 + ((counter->random >> 32) * period >> 32) -
		 clamp(counter->drift / 16, -most, most);
	counter->drift += length - period;
	return length;
}

static void overflow(struct perf_event *event, struct perf_sample_data *data, struct pt_regs *regs)
{
	struct counter *counter = this_cpu_ptr(&kprof_counter);
	u64 next = local64_read(&event->count) + local64_read(&event->hw.period_left);
	/* A driver takes a small overshoot out of the next period, and writes a large one off. */
	s64 skipped = next - atomic64_xchg(&counter->due_at, next) - event->hw.last_period;
	u64 more = skipped > 0 ? div64_u64(skipped + counter->period / 2, counter->period) : 0;
	enum kprof_context context = sample_context(regs);
	bool late = !in_nmi() && context != KPROF_CONTEXT_USER && context != KPROF_CONTEXT_IDLE &&
		    was_held_off(regs, more);
	u64 now = ktime_get_mono_fast_ns();

	if (late) {
		sample_take_late(regs, context, counter->stride + more, now, now, now);
	} else {
		sample_miss(KPROF_MISS_STALLED, more);
		sample_take(regs, context, KPROF_KIND_EXACT, counter->stride, now);
	}
	if (in_nmi())
		sample_watch_mask(regs, context, now);
	if (event->hw.interrupts == THROTTLED)
		sample_miss(KPROF_MISS_THROTTLED, 1);

	/* The driver has loaded the next period already, and takes the one after that from here. */
	choose_stride(counter, now);
	event->hw.sample_period = dither(counter, counter->period * counter->next_stride);
}

static int pmu_cpu_start(struct source_setup *setup, unsigned int cpu)
{
	struct counter *counter = per_cpu_ptr(&kprof_counter, cpu);
	struct perf_event *event;
	int err;

	if (!cpu_is_sampled(cpu))
		return 0;
	err = prove(setup, cpu) ?: setup->event_period ? 0 : choose_period(setup, cpu);
	if (err)
		return err;

	*counter = (struct counter){
		.period = setup->event_period,
		.random = get_random_u64(),
		.stride = 1,
		.next_stride = 1,
		.shortest_ns = setup->config.event_period ? NSEC_PER_SEC / KPROF_MAX_HZ :
							    NSEC_PER_SEC / setup->hz / 2,
	};
	atomic64_set(&counter->due_at, counter->period);
	event = open_event(setup, setup->config.event, cpu, counter->period, overflow, NULL);
	if (IS_ERR(event))
		return refuse_open(setup, cpu, PTR_ERR(event));
	counter->event = event;
	if (first_pmu_type < 0)
		first_pmu_type = event->pmu->type;
	if (event->pmu->type != first_pmu_type)
		WRITE_ONCE(setup->run_flags, setup->run_flags | KPROF_RUN_HYBRID);
	return 0;
}

static int pmu_prepare(struct source_setup *setup)
{
	first_pmu_type = -1;
	return 0;
}

static void pmu_cpu_stop(struct source_setup *setup, unsigned int cpu)
{
	struct counter *counter = per_cpu_ptr(&kprof_counter, cpu);

	if (counter->event)
		perf_event_release_kernel(counter->event);
	counter->event = NULL;
}

/* Reading takes an IPI, so the CPU runs code between two reads. */
static void pmu_poll(struct source_setup *setup, unsigned int cpu)
{
	struct sampler *sampler = per_cpu_ptr(&kprof_sampler, cpu);
	struct counter *counter = per_cpu_ptr(&kprof_counter, cpu);
	struct tally *tally = &sampler->bank->tally;
	u64 first, count, due_at;
	bool throttled;

	if (!counter->event) {
		sampler->flags |= KPROF_CPU_DEAD;
		return;
	}
	throttled = READ_ONCE(counter->event->hw.interrupts) == THROTTLED;
	first = read_event(counter->event);
	count = read_event(counter->event);
	throttled |= READ_ONCE(counter->event->hw.interrupts) == THROTTLED;
	tally->events += count - counter->at_poll;
	counter->at_poll = count;

	if (READ_ONCE(counter->event->state) != PERF_EVENT_STATE_ACTIVE ||
	    (count == first && always_counts(setup->config.event) && !throttled))
		sampler->flags |= KPROF_CPU_DEAD;

	due_at = atomic64_read(&counter->due_at);
	if ((s64)(first - due_at) <=
	    (s64)(SILENT_PERIODS * counter->period * READ_ONCE(counter->stride)))
		return;
	let_overflow_in();
	if (atomic64_cmpxchg(&counter->due_at, due_at, first) == due_at) {
		tally->missed[KPROF_MISS_DEAD] += div64_u64(first - due_at, counter->period);
		sampler->flags |= KPROF_CPU_DEAD;
	}
}

const struct source pmu_source = {
	.prepare = pmu_prepare,
	.cpu_start = pmu_cpu_start,
	.cpu_stop = pmu_cpu_stop,
	.poll = pmu_poll,
};
