// SPDX-License-Identifier: GPL-2.0
/*
 * Serialises all that can happen to a run: requests from the device, banks that
 * fill up, modules that come and go, and suspend.
 *
 * Lock order: the notifier chains, control_lock, the CPU hotplug lock. User memory
 * is never touched under control_lock, since every module load waits for it.
 */
#include <linux/mutex.h>
#include <linux/suspend.h>
#include <linux/workqueue.h>

#include "control.h"
#include "modules.h"

static DEFINE_MUTEX(control_lock);
static struct run *load_time_run;
static struct run_limits limits;
static u32 base_hz;
static bool started; /* what the user asked for */
static bool suspended;
static char refusal[sizeof_field(struct kprof_state, refusal)];

static struct workqueue_struct *fold_queue;

/* Makes the sampler match the state above. */
static int apply(void)
{
	int err;

	if (!started || suspended) {
		run_stop(load_time_run);
		return 0;
	}
	err = run_start(load_time_run);
	if (err)
		strscpy_pad(refusal, load_time_run->setup.refusal, sizeof(refusal));
	return err;
}

static void fold_now(struct work_struct *work)
{
	mutex_lock(&control_lock);
	run_fold(load_time_run);
	mutex_unlock(&control_lock);
}

static DECLARE_WORK(fold_work, fold_now);

static void request_fold(struct irq_work *work)
{
	queue_work(fold_queue, &fold_work);
}

/*
 * Text changes hands only after one of these notifications, so a fold here names
 * each sample by the code that was there when it was taken.
 */
static int module_changed(struct notifier_block *block, unsigned long state, void *mod)
{
	mutex_lock(&control_lock);
	run_fold(load_time_run);
	modules_update(mod, state);
	mutex_unlock(&control_lock);
	return NOTIFY_OK;
}

static struct notifier_block module_notifier = { .notifier_call = module_changed };

static int power_changed(struct notifier_block *block, unsigned long event, void *unused)
{
	int err;

	mutex_lock(&control_lock);
	suspended = event == PM_SUSPEND_PREPARE || event == PM_HIBERNATION_PREPARE ||
		    event == PM_RESTORE_PREPARE;
	err = apply();
	if (err)
		pr_notice("cannot sample after the resume (error %d); 'kprof start' retries\n",
			  err);
	mutex_unlock(&control_lock);
	return NOTIFY_OK;
}

static struct notifier_block power_notifier = { .notifier_call = power_changed };

int control_init(const struct kprof_config *config, const struct run_limits *run_limits, bool start)
{
	int err;

	limits = *run_limits;
	base_hz = config->hz;
	names_init();
	sample_init(request_fold);

	err = run_init();
	if (err)
		return err;
	fold_queue = alloc_workqueue("kprof", WQ_UNBOUND | WQ_HIGHPRI, 1);
	if (!fold_queue) {
		err = -ENOMEM;
		goto exit_run;
	}
	load_time_run = run_create(config, &limits);
	if (IS_ERR(load_time_run)) {
		err = PTR_ERR(load_time_run);
		goto destroy_queue;
	}

	/* These fail only for a block that is registered already. */
	register_module_notifier(&module_notifier);
	register_pm_notifier(&power_notifier);

	mutex_lock(&control_lock);
	err = modules_scan();
	mutex_unlock(&control_lock);
	if (!err && start)
		err = control_start();
	if (err && *refusal)
		pr_err("cannot sample: %s\n", refusal);
	if (err)
		control_exit();
	return err;

destroy_queue:
	destroy_workqueue(fold_queue);
exit_run:
	run_exit();
	return err;
}

void control_exit(void)
{
	/* Stop first: the last fold needs the module list, and that needs the notifier. */
	control_stop();
	unregister_pm_notifier(&power_notifier);
	unregister_module_notifier(&module_notifier);
	sample_exit();
	destroy_workqueue(fold_queue);
	run_destroy(load_time_run);
	run_exit();
	modules_exit();
}

void control_get_state(struct kprof_state *state)
{
	mutex_lock(&control_lock);
	state->flags = run_is_running(load_time_run) ? KPROF_STATE_RUNNING : 0;
	state->base_hz = base_hz;
	memcpy(state->refusal, refusal, sizeof(refusal));
	mutex_unlock(&control_lock);
}

void control_get_config(struct kprof_config *config)
{
	mutex_lock(&control_lock);
	*config = load_time_run->setup.config;
	mutex_unlock(&control_lock);
}

int control_set_config(const struct kprof_config *config)
{
	struct run *other = run_create(config, &limits);
	bool was_started;
	int err;

	if (IS_ERR(other))
		return PTR_ERR(other);

	mutex_lock(&control_lock);
	run_stop(load_time_run);
	swap(load_time_run, other);
	was_started = started;
	if (config->flags & KPROF_CONFIG_START)
		started = true;
	err = apply();
	if (err) {
		started = was_started;
		swap(load_time_run, other);
		apply();
	}
	run_destroy(other);
	mutex_unlock(&control_lock);
	return err;
}

static int set_started(bool start)
{
	int err;

	mutex_lock(&control_lock);
	started = start;
	err = apply();
	if (err)
		started = false;
	mutex_unlock(&control_lock);
	return err;
}

int control_start(void)
{
	return set_started(true);
}

int control_stop(void)
{
	return set_started(false);
}

int control_reset(void)
{
	mutex_lock(&control_lock);
	run_fold(load_time_run);
	run_clear(load_time_run);
	mutex_unlock(&control_lock);
	return 0;
}

int control_snapshot(struct snapshot *snapshot, bool reset)
{
	int err;

	mutex_lock(&control_lock);
	run_fold(load_time_run);
	err = snapshot_create(snapshot, load_time_run);
	if (!err && reset)
		run_clear(load_time_run);
	mutex_unlock(&control_lock);
	return err;
}
