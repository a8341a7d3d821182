// SPDX-License-Identifier: GPL-2.0
/* random-saved SEED RUNS: writes a random saved profile, without its gzip and its end. */
#include <stdio.h>

#include "../unit/saved_random.h"
#include "format/saved_format.h"

int main(int argc, char **argv)
{
	Pb__Profile *decoded;
	struct profile profile;
	struct bytes file = {};

	if (argc != 3)
		return EXIT_FAILURE;
	random_profile(&profile, atol(argv[1]), atoi(argv[2]));
	if (saved_encode(&profile, &file))
		return EXIT_FAILURE;
	decoded = pb__profile__unpack(NULL, file.all.count, file.all.items);
	fwrite(file.all.items, 1, decoded->end->offset, stdout);
	pb__profile__free_unpacked(decoded, NULL);
	vec_free(&file.all);
	profile_free(&profile);
	return fclose(stdout) ? EXIT_FAILURE : EXIT_SUCCESS;
}
