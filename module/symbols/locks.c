// SPDX-License-Identifier: GPL-2.0
/*
 * A lock does not say what it is part of. The task's own are known by address, and an inode or a
 * socket by the pointers that it has to itself. No pointer that is found near a lock is followed.
 */
#include <linux/fdtable.h>
#include <linux/fs.h>
#include <linux/mm.h>
#include <linux/sched/signal.h>
#include <linux/uaccess.h>
#include <net/sock.h>

#include "compat.h"
#include "symbols/locks.h"

static const char *const class_names[NR_LOCK_CLASSES] = {
	[CLASS_NONE] = "",
	[CLASS_MMAP_LOCK] = "mmap_lock",
	[CLASS_PAGE_TABLE_LOCK] = "page_table_lock",
	[CLASS_FILE_LOCK] = "file_lock",
	[CLASS_SIGLOCK] = "siglock",
	[CLASS_SK_LOCK] = "sk_lock",
	[CLASS_I_RWSEM] = "i_rwsem",
	[CLASS_I_LOCK] = "i_lock",
	[CLASS_I_MMAP_RWSEM] = "i_mmap_rwsem",
	[CLASS_I_PAGES] = "i_pages",
};

/* NULL if it cannot be read. */
static const void *peek(const void *field)
{
	const void *value;

	return copy_from_kernel_nofault(&value, field, sizeof(value)) ? NULL : value;
}

#define AS_PART_OF(type, member, lock) ((const type *)((const u8 *)(lock)-offsetof(type, member)))

/* The object may be NULL. */
#define AS_FIELD(object, member) ((const u8 *)(object) + offsetof(typeof(*(object)), member))

static bool is_inode(const struct inode *inode)
{
	return peek(&inode->i_data.host) == inode;
}

static bool is_empty_queue(const struct sk_buff_head *queue)
{
	return peek(&queue->next) == queue && peek(&queue->prev) == queue;
}

/* Its error queue is all but always empty. A protocol such as TLS replaces sk_prot. */
static bool is_socket(const struct sock *sk)
{
	const void *protocol =
		is_empty_queue(&sk->sk_error_queue) ? peek(&sk->sk_prot_creator) : NULL;

	return protocol &&
	       (peek(&sk->sk_prot) == protocol || is_empty_queue(&sk->sk_write_queue)) &&
	       peek(&sk->sk_lock.wq.head.next) && peek(&sk->sk_state_change);
}

static enum lock_class_id class_of_rwsem(const void *lock)
{
	if (lock == AS_FIELD(current->mm, mmap_lock))
		return CLASS_MMAP_LOCK;
	if (is_inode(AS_PART_OF(struct inode, i_rwsem, lock)))
		return CLASS_I_RWSEM;
	if (is_inode(AS_PART_OF(struct inode, i_data.i_mmap_rwsem, lock)))
		return CLASS_I_MMAP_RWSEM;
	return CLASS_NONE;
}

static enum lock_class_id class_of_spinlock(const void *lock)
{
	if (lock == AS_FIELD(current->mm, page_table_lock))
		return CLASS_PAGE_TABLE_LOCK;
	if (lock == AS_FIELD(current->files, file_lock))
		return CLASS_FILE_LOCK;
	if (lock == AS_FIELD(rcu_access_pointer(current->sighand), siglock))
		return CLASS_SIGLOCK;
	if (is_socket(AS_PART_OF(struct sock, sk_lock.slock, lock)))
		return CLASS_SK_LOCK;
	if (is_inode(AS_PART_OF(struct inode, i_lock, lock)))
		return CLASS_I_LOCK;
	if (is_inode(AS_PART_OF(struct inode, i_data.i_pages.xa_lock, lock)))
		return CLASS_I_PAGES;
	return CLASS_NONE;
}

enum lock_class_id lock_class_of(const void *lock, enum kprof_lock type)
{
	switch (type) {
	case KPROF_LOCK_SPINLOCK:
	case KPROF_LOCK_RT_SPINLOCK:
		return class_of_spinlock(lock);
	case KPROF_LOCK_RWSEM:
	case KPROF_LOCK_RT_RWLOCK:
		return class_of_rwsem(lock);
	case KPROF_LOCK_RT_MUTEX:
		return class_of_rwsem((const u8 *)lock - COMPAT_RWSEM_MUTEX_OFFSET);
	case KPROF_LOCK_SOCKET:
		return CLASS_SK_LOCK;
	default:
		return CLASS_NONE;
	}
}

/* On some machines, memory that the kernel's image has given back keeps its address. */
static bool is_allocated(unsigned long address)
{
	return virt_addr_valid((void *)address) && !PageReserved(virt_to_page((void *)address));
}

bool lock_name(char name[LOCK_NAME_SIZE], unsigned long lock, enum lock_class_id class,
	       struct function_name *symbol)
{
	const struct module_text *text;
	int length;

	strscpy(name, class_names[class], LOCK_NAME_SIZE);
	if (!lock || is_allocated(lock))
		return false;
	text = modules_find_data(lock);
	if (text && !modules_find_function(text, lock, symbol)) {
		symbol->name[0] = '\0';
		symbol->start = lock;
	} else if (!text && !names_find(lock, symbol)) {
		return false;
	}
	length = scnprintf(name, LOCK_NAME_SIZE, "%s%s%s", text ? text->mod->name : "",
			   text ? ":" : "", symbol->name);
	if (lock != symbol->start)
		scnprintf(name + length, LOCK_NAME_SIZE - length, "+%#lx", lock - symbol->start);
	return true;
}
