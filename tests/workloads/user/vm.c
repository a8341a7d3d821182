// SPDX-License-Identifier: GPL-2.0
/* vm SECONDS: runs an x86 virtual machine that spins. Prints the nanoseconds that it ran. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <linux/kvm.h>

#include "clock.h"

#define CHECK(call) ((call) < 0 ? err(1, #call) : (void)0)

/* Where the processor starts: 16 bytes short of 4 GiB. */
#define RESET_PAGE 0xfffff000
#define RESET_OFFSET 0xff0

static unsigned char page[4096] __attribute__((aligned(4096))) = {
	[RESET_OFFSET] = 0xeb, 0xfe, /* jmp . */
};

static void ring(int signal)
{
	(void)signal;
}

int main(int argc, char **argv)
{
	struct kvm_userspace_memory_region memory = { .guest_phys_addr = RESET_PAGE,
						      .memory_size = sizeof(page),
						      .userspace_addr = (unsigned long)page };
	uint64_t start;
	int kvm, machine, cpu;

	if (argc != 2)
		return 2;
	CHECK(kvm = open("/dev/kvm", O_RDWR));
	CHECK(machine = ioctl(kvm, KVM_CREATE_VM, 0));
	CHECK(ioctl(machine, KVM_SET_USER_MEMORY_REGION, &memory));
	CHECK(cpu = ioctl(machine, KVM_CREATE_VCPU, 0));
	signal(SIGALRM, ring);
	alarm(atoi(argv[1]));
	start = now_ns();
	if (!ioctl(cpu, KVM_RUN, 0) || errno != EINTR)
		err(1, "the guest stopped");
	printf("%llu\n", (unsigned long long)(now_ns() - start));
	return 0;
}
