// SPDX-License-Identifier: GPL-2.0
/*
 * Serialises all that can happen to a run: requests from the device, banks that
 * fill up, modules that come and go, and suspend.
 *
 * Lock order: the notifier chains, kprof_lock, the CPU hotplug lock. User memory
 * is never touched under kprof_lock, since every module load waits for it.
 */
#include <linux/mutex.h>
#include <linux/suspend.h>
#include <linux/workqueue.h>

#include "arch/arch.h"
#include "core/control.h"
#include "symbols/modules.h"

DEFINE_MUTEX(kprof_lock);
static struct run_limits limits;
static u32 base_hz;
static bool suspended;
static char refusal[sizeof_field(struct kprof_state, refusal)];

struct place {
	struct run *run;
	bool started; /* what its user asked for */
};

static struct place load_time, recording;

static struct {
	const void *client;
	struct pid *pid;
	char comm[KPROF_COMM_SIZE];
} holder;

static struct workqueue_struct *work_queue;

/* The place that has the sampler. */
static struct place *active(void)
{
	return recording.run ? &recording : &load_time;
}

/* Makes the sampler match the state above. */
static int apply(void)
{
	struct place *place = active();
	int err;

	load_time.run->paused = place != &load_time;
	if (load_time.run->paused)
		run_stop(load_time.run);
	if (!place->started || suspended) {
		run_stop(place->run);
		return 0;
	}
	err = run_start(place->run);
	if (err)
		strscpy_pad(refusal, place->run->setup.refusal, sizeof(refusal));
	return err;
}

/* For when there is no caller to give an error to. */
static void apply_or_complain(void)
{
	int err = apply();

	if (err)
		pr_notice("cannot resume sampling (error %d); 'kprof start' retries\n", err);
}

static void flush_now(struct work_struct *work)
{
	mutex_lock(&kprof_lock);
	run_flush(active()->run);
	mutex_unlock(&kprof_lock);
}

static DECLARE_WORK(flusher, flush_now);

static void request_flush(struct irq_work *work)
{
	queue_work(work_queue, &flusher);
}

/*
 * Text changes hands only after one of these notifications, so a flush here names
 * each sample by the code that was there when it was taken.
 */
static int module_changed(struct notifier_block *block, unsigned long state, void *mod)
{
	mutex_lock(&kprof_lock);
	run_flush_for_module(active()->run);
	modules_update(mod, state);
	arch_text_changed();
	mutex_unlock(&kprof_lock);
	return NOTIFY_OK;
}

static struct notifier_block module_notifier = { .notifier_call = module_changed };

static int power_changed(struct notifier_block *block, unsigned long event, void *unused)
{
	mutex_lock(&kprof_lock);
	suspended = event == PM_SUSPEND_PREPARE || event == PM_HIBERNATION_PREPARE ||
		    event == PM_RESTORE_PREPARE;
	apply_or_complain();
	mutex_unlock(&kprof_lock);
	return NOTIFY_OK;
}

static struct notifier_block power_notifier = { .notifier_call = power_changed };

int control_init(const struct kprof_config *config, const struct run_limits *run_limits, bool start)
{
	int err;

	limits = *run_limits;
	base_hz = config->hz;
	names_init();
	sample_init(request_flush);

	err = hotplug_init();
	if (err)
		return err;
	work_queue = alloc_workqueue("kprof", WQ_UNBOUND | WQ_HIGHPRI, 1);
	if (!work_queue) {
		err = -ENOMEM;
		goto exit_hotplug;
	}
	load_time.run = run_create(config, &limits, false);
	if (IS_ERR(load_time.run)) {
		err = PTR_ERR(load_time.run);
		goto destroy_queue;
	}

	/* These fail only for a block that is registered already. */
	register_module_notifier(&module_notifier);
	register_pm_notifier(&power_notifier);

	mutex_lock(&kprof_lock);
	err = modules_scan();
	mutex_unlock(&kprof_lock);
	if (!err && start)
		err = control_start(NULL);
	if (err && *refusal)
		pr_err("cannot sample: %s\n", refusal);
	if (err)
		control_exit();
	return err;

destroy_queue:
	destroy_workqueue(work_queue);
exit_hotplug:
	hotplug_exit();
	return err;
}

void control_exit(void)
{
	/* Stop first: the last flush needs the module list, and that needs the notifier. */
	control_stop(NULL);
	unregister_pm_notifier(&power_notifier);
	unregister_module_notifier(&module_notifier);
	sample_exit();
	destroy_workqueue(work_queue);
	mutex_lock(&kprof_lock);
	run_destroy(load_time.run);
	mutex_unlock(&kprof_lock);
	hotplug_exit();
	modules_exit();
}

void control_get_state(struct kprof_state *state)
{
	mutex_lock(&kprof_lock);
	state->flags = run_is_running(load_time.run) ? KPROF_STATE_RUNNING : 0;
	if (recording.run) {
		state->flags |= KPROF_STATE_HELD;
		state->holder_pid = pid_vnr(holder.pid);
		memcpy(state->holder, holder.comm, sizeof(state->holder));
	}
	state->base_hz = base_hz;
	memcpy(state->refusal, refusal, sizeof(refusal));
	mutex_unlock(&kprof_lock);
}

void control_get_config(struct kprof_config *config)
{
	mutex_lock(&kprof_lock);
	*config = load_time.run->setup.config;
	mutex_unlock(&kprof_lock);
}

/* Puts another run in the place, and leaves in *other the one that is not wanted. */
static int replace(struct place *place, struct place *other)
{
	int err;

	if (recording.run)
		return -EBUSY;
	run_stop(load_time.run);
	swap(*place, *other);
	err = apply();
	if (err) {
		swap(*place, *other);
		apply_or_complain();
	}
	return err;
}

/* The caller may ask for the refusal next, and must not get an older one. */
static int fail_without_refusal(int err)
{
	mutex_lock(&kprof_lock);
	memset(refusal, 0, sizeof(refusal));
	mutex_unlock(&kprof_lock);
	return err;
}

int control_set_config(const struct kprof_config *config)
{
	struct place other = { .run = run_create(config, &limits, false) };
	int err;

	if (IS_ERR(other.run))
		return fail_without_refusal(PTR_ERR(other.run));

	mutex_lock(&kprof_lock);
	other.started = load_time.started || config->flags & KPROF_CONFIG_START;
	err = replace(&load_time, &other);
	run_destroy(other.run);
	mutex_unlock(&kprof_lock);
	return err;
}

int control_record(const void *client, const struct kprof_config *config, struct rings *rings)
{
	struct place other = { .run = run_create(config, &limits, true), .started = true };
	int err;

	if (IS_ERR(other.run))
		return fail_without_refusal(PTR_ERR(other.run));
	other.run->collect.rings = rings;

	mutex_lock(&kprof_lock);
	err = replace(&recording, &other);
	if (err) {
		run_destroy(other.run);
	} else {
		holder.client = client;
		holder.pid = get_pid(task_tgid(current));
		strscpy_pad(holder.comm, current->comm, sizeof(holder.comm));
	}
	mutex_unlock(&kprof_lock);
	return err;
}

bool control_is_holder(const void *client)
{
	bool holds;

	mutex_lock(&kprof_lock);
	holds = recording.run && client == holder.client;
	mutex_unlock(&kprof_lock);
	return holds;
}

void control_release(const void *client)
{
	mutex_lock(&kprof_lock);
	if (recording.run && client == holder.client) {
		run_destroy(recording.run);
		recording.run = NULL;
		put_pid(holder.pid);
		apply_or_complain();
	}
	mutex_unlock(&kprof_lock);
}

static struct place *place_of(const void *client)
{
	return recording.run && client == holder.client ? &recording : &load_time;
}

static int set_started(const void *client, bool start)
{
	struct place *place;
	int err = -EBUSY;

	mutex_lock(&kprof_lock);
	place = place_of(client);
	if (place == active()) {
		place->started = start;
		err = apply();
		if (err)
			place->started = false;
	}
	mutex_unlock(&kprof_lock);
	return err;
}

int control_start(const void *client)
{
	return set_started(client, true);
}

int control_stop(const void *client)
{
	return set_started(client, false);
}

/* snapshot may be NULL. */
int control_snapshot(const void *client, struct output *snapshot, bool reset)
{
	struct place *place;
	int err = -EBUSY;

	mutex_lock(&kprof_lock);
	place = place_of(client);
	if (place == active() || !reset) {
		run_catch_up(place->run);
		err = snapshot ? snapshot_create(snapshot, place->run) : 0;
	}
	if (!err && reset)
		run_clear(place->run, snapshot);
	mutex_unlock(&kprof_lock);
	return err == -ENOMEM ? fail_without_refusal(err) : err;
}

int control_reset(const void *client)
{
	return control_snapshot(client, NULL, true);
}
