// SPDX-License-Identifier: GPL-2.0
/*
 * paths MILLISECONDS MODE...: spends that long in each of some known call paths. It is built
 * without frame pointers, and also with them, statically, and against musl.
 */
#include <dlfcn.h>
#include <err.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <unistd.h>

#include "clock.h"

#define step static __attribute__((noipa))
#define WITH_FRAME __attribute__((optimize("no-omit-frame-pointer")))
#define PAGE 4096

static uint64_t end;
static volatile size_t sink;

#define until_the_end while (now_ns() < end)

step void leaf(void)
{
	burn(20000);
}

step void on_signal(int number)
{
	for (int i = 0; i < number / 2; i++)
		leaf();
}

step int compare(const void *a, const void *b)
{
	burn(2000);
	return *(const int *)a - *(const int *)b;
}

/* The timer's signal comes anywhere in the sort. */
step void sort(int flags)
{
	static char other_stack[1 << 16];
	int numbers[64];

	sigaltstack(&(stack_t){ .ss_sp = other_stack, .ss_size = sizeof(other_stack) }, NULL);
	sigaction(SIGALRM, &(struct sigaction){ .sa_handler = on_signal, .sa_flags = flags }, NULL);
	setitimer(ITIMER_REAL, &(struct itimerval){ { 0, 9300 }, { 0, 9300 } }, NULL);
	until_the_end
	{
		for (int i = 0; i < 64; i++)
			numbers[i] = i * 37 % 64;
		qsort(numbers, 64, sizeof(*numbers), compare);
	}
	setitimer(ITIMER_REAL, &(struct itimerval){}, NULL);
}

step void signals(void)
{
	sort(0);
}

step void altstack(void)
{
	sort(SA_ONSTACK);
}

step void *in_thread(void *unused)
{
	until_the_end leaf();
	return unused;
}

step void thread(void)
{
	pthread_t other;

	pthread_create(&other, NULL, in_thread, NULL);
	pthread_join(other, NULL);
}

step void *at_once(void *unused)
{
	return unused;
}

/* Each has a stack that nothing has touched. */
step void newborn(void)
{
	const size_t size = 256 * PAGE;

	until_the_end
	{
		void *stack = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
				   -1, 0);
		pthread_attr_t attributes;
		pthread_t other;

		pthread_attr_init(&attributes);
		pthread_attr_setstack(&attributes, stack, size);
		if (pthread_create(&other, &attributes, at_once, NULL))
			errx(1, "cannot make a thread");
		pthread_join(other, NULL);
		munmap(stack, size);
	}
}

step void vdso(void)
{
	until_the_end;
}

/* Much of its time goes in stubs, prologues and epilogues. */
step void brief(const char *text)
{
	sink = strlen(text) + strlen(text + 1);
}

step void stubs(void)
{
	until_the_end for (int i = 0; i < 2000; i++) brief("ab");
}

step void touch(volatile char *page)
{
	*page = 1;
}

step void faults(void)
{
	char *page = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	until_the_end
	{
		touch(page);
		madvise(page, PAGE, MADV_DONTNEED);
	}
}

step void long_nap(void)
{
	usleep(3000);
}

step void short_nap(void)
{
	usleep(1000);
}

/* Prints the nanoseconds off the CPU in each kind. A nap lasts longer than it asks for. */
step void naps(void)
{
	uint64_t long_ns = 0, short_ns = 0;

	until_the_end
	{
		uint64_t first = now_ns() - cpu_ns(), second;

		long_nap();
		second = now_ns() - cpu_ns();
		short_nap();
		long_ns += second - first;
		short_ns += now_ns() - cpu_ns() - second;
	}
	printf("%llu %llu\n", (unsigned long long)long_ns, (unsigned long long)short_ns);
}

step void forever(void)
{
	pause();
}

step void loaded(void)
{
#ifndef NO_DLOPEN
	void *library = dlopen(getenv("LIBRARY"), RTLD_NOW);
	void (*work)(uint64_t) = library ? dlsym(library, "shared_work") : NULL;

	if (!work)
		errx(1, "%s", dlerror());
	until_the_end work(100000);
	dlclose(library);
#endif
}

step void descend(int levels, size_t bytes)
{
	volatile char *room = __builtin_alloca(bytes);

	strcpy((char *)room, "a secret");
	if (levels)
		descend(levels - 1, bytes);
	until_the_end leaf();
	sink = room[0];
}

step void large(void)
{
	descend(2, 30000);
}

step void too_large(void)
{
	descend(2, 100000);
}

step void too_deep(void)
{
	descend(200, 16);
}

/* It refers to nothing, so a copy runs anywhere. */
step WITH_FRAME void model(void (*callback)(void))
{
	burn(20000);
	callback();
	burn(1);
}

static void *write_code(char *page, size_t offset, const char *runs_at)
{
	char path[64];
	FILE *map;

	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());
	map = fopen(path, "a");
	if (page == MAP_FAILED || runs_at == MAP_FAILED || !map)
		err(1, "%s", path);
	fprintf(map, "%zx 80 jitted\n", (size_t)runs_at + offset);
	fclose(map);
	memcpy(page + offset, (void *)model, 128);
	__builtin___clear_cache(page, page + offset + 128);
	return (void *)(runs_at + offset);
}

/* On arm64, generated code's frame does not give its caller's stack pointer, so that needs one too. */
step WITH_FRAME void run_code(void (*code)(void (*)(void)))
{
	until_the_end code(leaf);
}

static char *new_code_pages(void)
{
	return mmap(NULL, 2 * PAGE, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS,
		    -1, 0);
}

step void jit(void)
{
	char *page = new_code_pages();

	run_code(write_code(page, 0, page));
}

/* It writes through one mapping, and runs through another. */
step void memfd(void)
{
	int fd = memfd_create("code", 0);

	if (ftruncate(fd, PAGE))
		err(1, "memfd");
	run_code(write_code(mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0), 0,
			    mmap(NULL, PAGE, PROT_READ | PROT_EXEC, MAP_SHARED, fd, 0)));
}

/* The code moves to where a second mapping of this program had decoy(). */
step void decoy(void)
{
	burn(sink);
}

step void moved(void)
{
	extern const char __executable_start[];
	size_t offset = (const char *)decoy - __executable_start;
	FILE *self = fopen("/proc/self/exe", "r");
	char *old = mmap(NULL, 2 * PAGE, PROT_READ | PROT_EXEC, MAP_PRIVATE, fileno(self),
			 offset - offset % PAGE);
	char *page = new_code_pages();
	void *code = write_code(page, offset % PAGE, old);

	fclose(self);
	if (mremap(page, 2 * PAGE, 2 * PAGE, MREMAP_MAYMOVE | MREMAP_FIXED, old) == MAP_FAILED)
		err(1, "mremap");
	run_code(code);
}

#define MODE(function)              \
	{                           \
#function, function \
	}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} modes[] = { MODE(signals),
		      MODE(altstack),
		      MODE(thread),
		      MODE(vdso),
		      MODE(stubs),
		      MODE(faults),
		      MODE(naps),
		      MODE(forever),
		      MODE(loaded),
		      MODE(large),
		      MODE(too_large),
		      MODE(too_deep),
		      MODE(jit),
		      MODE(memfd),
		      MODE(moved),
		      MODE(newborn),
		      {} };

	for (int i = 2; i < argc; i++) {
		size_t mode = 0;

		while (modes[mode].name && strcmp(modes[mode].name, argv[i]))
			mode++;
		if (!modes[mode].name)
			errx(2, "there is no mode called %s", argv[i]);
		end = now_ns() + atoi(argv[1]) * UINT64_C(1000000);
		modes[mode].run();
	}
	return 0;
}
