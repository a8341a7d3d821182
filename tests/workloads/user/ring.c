// SPDX-License-Identifier: GPL-2.0
/* ring PROCESSES ROUNDS: each process wakes the next, so that no two switches in a round are alike. */
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	int first[2], next[2], from;
	char ball = 0;

	if (argc != 3 || pipe(first))
		return 2;
	from = first[0];
	for (int i = 1; i < atoi(argv[1]); i++) {
		if (pipe(next))
			return 1;
		if (!fork()) {
			close(first[1]);
			while (read(from, &ball, 1) == 1 && write(next[1], &ball, 1) == 1)
				;
			return 0;
		}
		close(from);
		close(next[1]);
		from = next[0];
	}
	for (int i = atoi(argv[2]); i; i--)
		if (write(first[1], &ball, 1) != 1 || read(from, &ball, 1) != 1)
			return 1;
	return 0;
}
