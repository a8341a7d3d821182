// SPDX-License-Identifier: GPL-2.0
/* churn COUNT AT_ONCE: starts that many short threads, so many at a time. */
#include <pthread.h>
#include <stdlib.h>

#define MOST_AT_ONCE 256

static pthread_barrier_t all_started;

static void *live(void *unused)
{
	pthread_barrier_wait(&all_started);
	return unused;
}

int main(int argc, char **argv)
{
	int at_once = argc == 3 ? atoi(argv[2]) : 0;
	pthread_t threads[MOST_AT_ONCE];

	if (at_once < 1 || at_once > MOST_AT_ONCE ||
	    pthread_barrier_init(&all_started, NULL, at_once))
		return 2;
	for (int left = atoi(argv[1]); left > 0; left -= at_once) {
		for (int i = 0; i < at_once; i++)
			if (pthread_create(&threads[i], NULL, live, NULL))
				return 1;
		for (int i = 0; i < at_once; i++)
			pthread_join(threads[i], NULL);
	}
	return 0;
}
