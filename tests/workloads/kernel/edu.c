// SPDX-License-Identifier: GPL-2.0
/*
 * A driver for QEMU's edu device, which interrupts when told to. Its handler, its
 * handler thread and its tasklet each work for a chosen time, and time themselves.
 */
#include <linux/delay.h>
#include <linux/interrupt.h>
#include <linux/pci.h>

#include "workload.h"

#define EDU_RAISE 0x60
#define EDU_ACKNOWLEDGE 0x64

static unsigned int handler_us = 100, thread_us, tasklet_us, gap_us = 400, burst, chain = 1;
module_param(handler_us, uint, 0);
module_param(thread_us, uint, 0);
module_param(tasklet_us, uint, 0);
module_param(gap_us, uint, 0);
module_param(chain, uint, 0); /* the thread interrupts itself, to run this many times in a row */
module_param(burst, uint, 0644); /* if set, a run is this many interrupts and nothing else */

enum {
	HANDLER_NS,
	THREAD_NS,
	TASKLET_NS,
	RUN_NS,
	INTERRUPTS,
	THREAD_RUNS,
	NR_FIGURES
};

static u64 figures[NR_FIGURES];
static void __iomem *registers;
static unsigned long microsecond;

static workload_function void edu_tasklet(struct tasklet_struct *unused)
{
	TIMED(figures[TASKLET_NS], burn(tasklet_us * microsecond));
}

static DECLARE_TASKLET(tasklet, edu_tasklet);

static workload_function irqreturn_t edu_thread(int irq, void *device)
{
	if ((u32)figures[THREAD_RUNS] % chain != chain - 1)
		writel(1, registers + EDU_RAISE);
	TIMED(figures[THREAD_NS], burn(thread_us * microsecond));
	figures[THREAD_RUNS]++;
	return IRQ_HANDLED;
}

static workload_function irqreturn_t edu_interrupt(int irq, void *device)
{
	u64 start = ktime_get_ns();

	writel(1, registers + EDU_ACKNOWLEDGE);
	burn(handler_us * microsecond);
	if (tasklet_us)
		tasklet_schedule(&tasklet);
	WRITE_ONCE(figures[INTERRUPTS], figures[INTERRUPTS] + 1);
	figures[HANDLER_NS] += ktime_get_ns() - start;
	return thread_us ? IRQ_WAKE_THREAD : IRQ_HANDLED;
}

static void interrupt_once(void)
{
	u64 seen = READ_ONCE(figures[INTERRUPTS]);

	writel(1, registers + EDU_RAISE);
	while (READ_ONCE(figures[INTERRUPTS]) == seen)
		barrier();
}

static void run(u64 end)
{
	u64 start = ktime_get_ns();
	unsigned int i;

	for (i = 0; i < burst; i++) {
		interrupt_once();
		cond_resched();
	}
	while (ktime_get_ns() < end) {
		interrupt_once();
		burn(gap_us * microsecond);
		cond_resched();
	}
	figures[RUN_NS] += ktime_get_ns() - start;
}

static int raise_once(const char *text, const struct kernel_param *param)
{
	writel(1, registers + EDU_RAISE);
	return 0;
}

/* A write raises one interrupt, and does not wait for it. */
static const struct kernel_param_ops raise_ops = { .set = raise_once };
module_param_cb(raise, &raise_ops, NULL, 0200);

static int edu_probe(struct pci_dev *device, const struct pci_device_id *id)
{
	int err = pcim_enable_device(device);

	if (err)
		return err;
	registers = pcim_iomap(device, 0, 0);
	if (!registers)
		return -ENOMEM;
	pci_set_master(device);
	microsecond = loops_per_us();
	err = pci_alloc_irq_vectors(device, 1, 1, PCI_IRQ_ALL_TYPES);
	if (err < 0)
		return err;
	return request_threaded_irq(pci_irq_vector(device, 0), edu_interrupt,
				    thread_us ? edu_thread : NULL, IRQF_SHARED, "edu", device);
}

static void edu_remove(struct pci_dev *device)
{
	free_irq(pci_irq_vector(device, 0), device);
	tasklet_kill(&tasklet);
}

static const struct pci_device_id edu_ids[] = { { PCI_DEVICE(0x1234, 0x11e8) }, {} };

static struct pci_driver edu_driver = {
	.name = "edu",
	.id_table = edu_ids,
	.probe = edu_probe,
	.remove = edu_remove,
};

module_pci_driver(edu_driver);
WORKLOAD(run, figures);
