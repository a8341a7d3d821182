/* SPDX-License-Identifier: GPL-2.0 */
/* /dev/kprof. Register it after control_init(), and remove it before control_exit(). */
#ifndef KPROF_CORE_DEVICE_H
#define KPROF_CORE_DEVICE_H

int kprof_device_register(void);
void kprof_device_unregister(void);

#endif
