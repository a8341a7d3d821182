// SPDX-License-Identifier: GPL-2.0
/* /dev/kprof: checks the caller and its arguments, and moves bytes to and from user space. */
#include <linux/capability.h>
#include <linux/compat.h>
#include <linux/fs.h>
#include <linux/ktime.h>
#include <linux/miscdevice.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/poll.h>
#include <linux/security.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "core/control.h"
#include "core/device.h"
#include "sample/copy.h"
#include "sample/rings.h"

struct client {
	struct mutex lock; /* over the rest; taken before kprof_lock */
	struct output snapshot; /* what read() gives; taken by the first read if there is none */
	loff_t position;
	struct rings *rings; /* set once; mmap() and poll() read it with no lock */
};

/* The kernel's limit on an extensible struct, as in clone3() and openat2(). */
#define MAX_ARGUMENT_SIZE PAGE_SIZE

static int argument_size(const void __user *arg, size_t least, u32 *size)
{
	if (get_user(*size, (const u32 __user *)arg))
		return -EFAULT;
	if (*size > MAX_ARGUMENT_SIZE)
		return -E2BIG;
	return *size < least ? -EINVAL : 0;
}

static int copy_in(void *to, size_t size, const void __user *arg)
{
	u32 user_size;

	return argument_size(arg, size, &user_size) ?:
						      copy_struct_from_user(to, size, arg, user_size);
}

/* least is the size of the struct's first release. */
static int copy_out(void __user *arg, void *from, size_t size, size_t least)
{
	u32 user_size;
	int err = argument_size(arg, least, &user_size);

	if (err)
		return err;
	size = min_t(size_t, size, user_size);
	*(u32 *)from = size;
	if (copy_to_user(arg, from, size) ||
	    clear_user((char __user *)arg + size, user_size - size))
		return -EFAULT;
	return 0;
}

static void replace_snapshot(struct client *client, struct output snapshot)
{
	kvfree(client->snapshot.data);
	client->snapshot = snapshot;
	client->position = 0;
}

static int get_state(void __user *arg)
{
	struct kprof_state state = {};

	control_get_state(&state);
	state.now_ns = ktime_get_ns();
	return copy_out(arg, &state, sizeof(state), offsetofend(struct kprof_state, refusal));
}

static int exchange_config(struct client *client, unsigned int command, void __user *arg)
{
	struct kprof_config *config = kzalloc(sizeof(*config), GFP_KERNEL);
	int err;

	if (!config)
		return -ENOMEM;
	if (command == KPROF_IOC_GET_CONFIG) {
		control_get_config(config);
		err = copy_out(arg, config, sizeof(*config), sizeof(*config));
	} else {
		err = copy_in(config, sizeof(*config), arg);
	}
	if (!err && command == KPROF_IOC_SET_CONFIG)
		err = control_set_config(config);
	if (!err && command == KPROF_IOC_RECORD)
		err = control_record(client, config, client->rings);
	kfree(config);
	return err;
}

static int take_snapshot(struct client *client, bool writable, const void __user *arg)
{
	struct kprof_snapshot_request request;
	struct output snapshot;
	int err = copy_in(&request, sizeof(request), arg);

	if (err)
		return err;
	if (request.flags & ~KPROF_SNAPSHOT_RESET)
		return -EINVAL;
	if (request.flags & KPROF_SNAPSHOT_RESET && !writable)
		return -EBADF;
	err = control_snapshot(client, &snapshot, request.flags & KPROF_SNAPSHOT_RESET);
	if (!err)
		replace_snapshot(client, snapshot);
	return err;
}

static int make_rings(struct client *client, const void __user *arg)
{
	struct kprof_rings request;
	struct rings *rings;
	int err = copy_in(&request, sizeof(request), arg);

	if (err || client->rings)
		return err ?: -EEXIST;
	rings = rings_create(&request);
	if (IS_ERR(rings))
		return PTR_ERR(rings);
	smp_store_release(&client->rings, rings); /* pairs with the acquire in rings_of() */
	return 0;
}

static int read_sleeper(const struct client *client, const void __user *arg)
{
	struct kprof_sleeper request;

	if (!client->rings || !control_is_holder(client) || !capable(CAP_SYS_PTRACE))
		return -EPERM;
	return copy_in(&request, sizeof(request), arg) ?: copy_sleeper(&request);
}

static int dispatch(struct client *client, bool writable, unsigned int command, void __user *arg)
{
	switch (command) {
	case KPROF_IOC_GET_STATE:
		return get_state(arg);
	case KPROF_IOC_GET_CONFIG:
		return exchange_config(client, command, arg);
	case KPROF_IOC_SNAPSHOT:
		return take_snapshot(client, writable, arg);
	case KPROF_IOC_SET_CONFIG:
	case KPROF_IOC_RECORD:
		return writable ? exchange_config(client, command, arg) : -EBADF;
	case KPROF_IOC_RINGS:
		return writable ? make_rings(client, arg) : -EBADF;
	case KPROF_IOC_SLEEPER:
		return read_sleeper(client, arg);
	case KPROF_IOC_START:
		return writable ? control_start(client) : -EBADF;
	case KPROF_IOC_STOP:
		return writable ? control_stop(client) : -EBADF;
	case KPROF_IOC_RESET:
		return writable ? control_reset(client) : -EBADF;
	}
	return -ENOTTY;
}

/* Lockdown can be raised while a descriptor is open, so each call asks again. */
static int enter(struct client *client)
{
	return security_locked_down(LOCKDOWN_PERF) ?: mutex_lock_killable(&client->lock);
}

static long kprof_ioctl(struct file *file, unsigned int command, unsigned long arg)
{
	struct client *client = file->private_data;
	int err = enter(client);

	if (err)
		return err;
	err = dispatch(client, file->f_mode & FMODE_WRITE, command, (void __user *)arg);
	mutex_unlock(&client->lock);
	return err;
}

static ssize_t kprof_read(struct file *file, char __user *buffer, size_t size, loff_t *unused)
{
	struct client *client = file->private_data;
	ssize_t result = enter(client);

	if (result)
		return result;
	if (!client->snapshot.data)
		result = control_snapshot(client, &client->snapshot, false);
	if (!result)
		result = simple_read_from_buffer(buffer, size, &client->position,
						 client->snapshot.data, client->snapshot.size);
	mutex_unlock(&client->lock);
	return result;
}

static ssize_t kprof_write(struct file *file, const char __user *buffer, size_t size,
			   loff_t *unused)
{
	struct client *client = file->private_data;
	int err = size ? enter(client) : 0;

	if (err || !size)
		return err;
	err = control_reset(client);
	mutex_unlock(&client->lock);
	return err ? err : (ssize_t)size;
}

/* The client's lock is held while user memory is touched, so it cannot be taken inside mmap_lock. */
static struct rings *rings_of(const struct file *file)
{
	return smp_load_acquire(&((struct client *)file->private_data)->rings);
}

static int kprof_mmap(struct file *file, struct vm_area_struct *vma)
{
	struct rings *rings = rings_of(file);

	return security_locked_down(LOCKDOWN_PERF) ?: rings ? rings_map(rings, vma) : -ENODEV;
}

static __poll_t kprof_poll(struct file *file, poll_table *table)
{
	struct rings *rings = rings_of(file);

	if (!rings)
		return DEFAULT_POLLMASK;
	poll_wait(file, &rings->readers, table);
	return rings_want_reading(rings) ? EPOLLIN | EPOLLRDNORM : 0;
}

static int kprof_open(struct inode *inode, struct file *file)
{
	struct client *client;
	int err;

	/* In the first user namespace: a snapshot shows kernel addresses and every task. */
	if (!capable(CAP_SYS_ADMIN))
		return -EACCES;
	err = security_locked_down(LOCKDOWN_PERF);
	if (err)
		return err;

	client = kzalloc(sizeof(*client), GFP_KERNEL);
	if (!client)
		return -ENOMEM;
	mutex_init(&client->lock);
	file->private_data = client;
	return stream_open(inode, file);
}

static int kprof_release(struct inode *inode, struct file *file)
{
	struct client *client = file->private_data;

	control_release(client);
	rings_destroy(client->rings);
	kvfree(client->snapshot.data);
	mutex_destroy(&client->lock);
	kfree(client);
	return 0;
}

static const struct file_operations kprof_fops = {
	.owner = THIS_MODULE,
	.open = kprof_open,
	.release = kprof_release,
	.read = kprof_read,
	.write = kprof_write,
	.mmap = kprof_mmap,
	.poll = kprof_poll,
	.unlocked_ioctl = kprof_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
};

static struct miscdevice kprof_device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "kprof",
	.fops = &kprof_fops,
	.mode = 0600,
};

int kprof_device_register(void)
{
	return misc_register(&kprof_device);
}

void kprof_device_unregister(void)
{
	misc_deregister(&kprof_device);
}
