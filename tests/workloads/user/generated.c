// SPDX-License-Identifier: GPL-2.0
/* Runs code that is in no file: a copied loop that it names in a JIT map, and a BPF program. */
#include <err.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <linux/bpf.h>

#include "clock.h"

#define CODE_BYTES 128
#define BPF_STEPS 500

static __attribute__((noipa)) void model(uint64_t loops)
{
	burn(loops);
}

static void run_jit(void)
{
	char *code = mmap(NULL, CODE_BYTES, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	char path[64];
	FILE *map;

	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());
	map = fopen(path, "w");
	if (code == MAP_FAILED || !map)
		err(1, "%s", path);
	memcpy(code, (void *)model, CODE_BYTES);
	__builtin___clear_cache(code, code + CODE_BYTES);
	fprintf(map, "%lx %x jitted loop\n", (unsigned long)code, CODE_BYTES);
	fclose(map);
	((void (*)(uint64_t))code)(30000000);
}

static void run_bpf(void)
{
	static struct bpf_insn program[BPF_STEPS] = { { .code = BPF_ALU64 | BPF_MOV | BPF_K,
							.imm = 1 } };
	static union bpf_attr load, run;
	static char packet[64];

	for (int i = 1; i < BPF_STEPS - 1; i++)
		program[i] = (struct bpf_insn){ .code = BPF_ALU64 | BPF_DIV | BPF_K, .imm = 3 };
	program[BPF_STEPS - 1].code = BPF_JMP | BPF_EXIT;
	load.prog_type = BPF_PROG_TYPE_SOCKET_FILTER;
	load.insns = (uintptr_t)program;
	load.insn_cnt = BPF_STEPS;
	load.license = (uintptr_t) "GPL";
	strcpy(load.prog_name, "divide");
	/* Older kernels count a program as locked memory. */
	setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){ RLIM_INFINITY, RLIM_INFINITY });
	run.test.prog_fd = syscall(SYS_bpf, BPF_PROG_LOAD, &load, sizeof(load));
	run.test.data_in = (uintptr_t)packet;
	run.test.data_size_in = sizeof(packet);
	run.test.repeat = 15000;
	if (syscall(SYS_bpf, BPF_PROG_TEST_RUN, &run, sizeof(run)))
		err(1, "bpf");
}

/* The frame pointers of a thread lead to a true end. Those under main() do not. */
static void *run_both(void *unused)
{
	run_jit();
	run_bpf();
	return unused;
}

int main(void)
{
	pthread_t thread;

	return pthread_create(&thread, NULL, run_both, NULL) || pthread_join(thread, NULL);
}
