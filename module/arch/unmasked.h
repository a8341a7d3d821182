/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Whether the kernel had just turned interrupts on. A tick's delay does not show that it was held
 * off: hypervisors, firmware and other timers delay ticks too, and by more than most masked sections
 * last. But a held-off interrupt arrives just after the instruction that unmasks it.
 */
#ifndef KPROF_ARCH_UNMASKED_H
#define KPROF_ARCH_UNMASKED_H

enum unmasked {
	UNMASKED_NO,
	UNMASKED_MAYBE, /* the code does not settle it, so go by the delay */
	UNMASKED_YES,
};

#endif
