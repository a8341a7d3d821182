// SPDX-License-Identifier: GPL-2.0
/* scramble SEED COUNT: random requests on a few descriptors, about half of them malformed. */
#include <sys/mman.h>

#include "client.h"

#define NR_FDS 3
#define PAGE 4096

static char *pages; /* one that can be written, and then one that is not mapped */

static uint32_t below(uint32_t limit)
{
	return random() % limit;
}

static void fill_config(struct kprof_config *config)
{
	config->size = sizeof(*config);
	config->flags = below(256) & (below(2) ? ~KPROF_CONFIG_START : 3);
	config->source = below(KPROF_NR_SOURCES);
	config->hz = below(8) ? 1 + below(1000) : KPROF_MAX_HZ;
	config->nmi_sender = below(2);
	config->event = below(KPROF_NR_EVENTS);
	memset(config->cpus, below(4) ? 0xff : below(4), sizeof(config->cpus));
}

static void *argument_for(unsigned long command)
{
	static const uint32_t edges[] = { 0, 1, 4, 7, 8, 255, PAGE, PAGE + 1, 1U << 31, ~0U };
	uint32_t *words = memset(pages, 0, PAGE);

	if (command == KPROF_IOC_GET_STATE)
		words[0] = sizeof(struct kprof_state);
	else if (command == KPROF_IOC_SNAPSHOT)
		*(struct kprof_snapshot_request *)words =
			(struct kprof_snapshot_request){ 8, below(2) };
	else if (command == KPROF_IOC_RINGS)
		*(struct kprof_rings *)words = SMALL_RINGS;
	else if (command == KPROF_IOC_SLEEPER)
		*(struct kprof_sleeper *)words = (struct kprof_sleeper){
			sizeof(struct kprof_sleeper), below(getpid() + 2),
			KPROF_FRAME_TICKET | KPROF_TICKET_SLEEPER | below(8), (uintptr_t)pages
		};
	else
		fill_config((void *)words);

	switch (below(12)) {
	case 0:
		return (void *[]){ NULL, pages + PAGE, (void *)-PAGE }[below(3)];
	case 1:
		return memmove(pages + PAGE - 6, words, 6);
	case 2:
	case 3:
		words[below(12)] = edges[below(sizeof(edges) / sizeof(*edges))];
		break;
	case 4:
		words[below(12)] = random();
		break;
	}
	return words;
}

static int reopen(int fd)
{
	close(fd);
	fd = open(DEVICE, below(6) ? O_RDWR : O_RDONLY);
	REQUIRE(fd >= 0);
	return fd;
}

/* Whatever a reader leaves in a ring, the module must stay within it. */
static bool scribble(int fd)
{
	size_t bytes = PAGE + KPROF_MIN_RING_BYTES;
	struct kprof_ring *ring = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	if (ring == MAP_FAILED)
		return false;
	ring->tail = below(2) ? ring->head : random();
	ring->head = random();
	return !munmap(ring, bytes);
}

/* Returns whether it was accepted. */
static bool step(int *fd)
{
	unsigned long command = KPROF_IOC_GET_STATE + below(11);
	void *argument = argument_for(command);

	switch (below(10)) {
	case 0:
		*fd = reopen(*fd);
		return true;
	case 1:
		REQUIRE(!take_snapshot(*fd, 0, &(struct totals){}));
		return true;
	case 2:
		return (below(2) ? read(*fd, argument, below(PAGE)) :
				   write(*fd, argument, below(8))) >= 0;
	case 3:
		return scribble(*fd);
	}
	if (ioctl(*fd, command, argument))
		return false;
	if (argument == pages &&
	    (command == KPROF_IOC_GET_STATE || command == KPROF_IOC_GET_CONFIG))
		check_no_poison(pages, PAGE);
	return true;
}

int main(int argc, char **argv)
{
	int fds[NR_FDS], count, accepted = 0;

	REQUIRE(argc == 3);
	srandom(atoi(argv[1]));
	count = atoi(argv[2]);
	pages = mmap(NULL, 2 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	REQUIRE(pages != MAP_FAILED && !mprotect(pages + PAGE, PAGE, PROT_NONE));
	for (int i = 0; i < NR_FDS; i++)
		fds[i] = reopen(-1);
	for (int i = 0; i < count; i++)
		accepted += step(&fds[below(NR_FDS)]);
	printf("figure: seed %s: %d of %d requests accepted\n", argv[1], accepted, count);
	REQUIRE(accepted > count / 10 && accepted < count - count / 10);
	return 0;
}
