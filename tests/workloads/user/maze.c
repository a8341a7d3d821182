// SPDX-License-Identifier: GPL-2.0
/* maze: calls itself by a new path each time, so that no two stacks are the same. It never ends. */
#include <stdlib.h>

#include "clock.h"

#define DEPTH 100

static volatile unsigned int turns[2];

static __attribute__((noipa)) void descend(int depth)
{
	if (!depth) {
		burn(2000);
	} else if (random() % 2) {
		descend(depth - 1);
		turns[0]++;
	} else {
		descend(depth - 1);
		turns[1] += 2;
	}
}

int main(void)
{
	srandom(now_ns());
	for (;;)
		descend(DEPTH);
}
