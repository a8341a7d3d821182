// SPDX-License-Identifier: GPL-2.0
/* What the scale benchmark cannot do in shell: make up profiles, unpack one, and measure. */
#include <err.h>
#include <fcntl.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../unit/made_up.h"
#include "base/input.h"
#include "formats.h"
#include "format/saved.h"
#include "format/saved_format.h"

static const char usage[] = "usage: scale-tool saved|dump|classic|map [FIELD=NUMBER]... >FILE\n"
			    "       scale-tool unpack FILE\n"
			    "       scale-tool measure COMMAND...";

static void check(struct error *error)
{
	if (error)
		errx(EXIT_FAILURE, "%s", error->message);
}

static void write_saved(FILE *out, const struct profile *profile)
{
	check(saved_write(profile, fileno(out), "standard output"));
}

static void make_up(struct profile *profile, char **settings)
{
	struct shape shape = { .cpus = 1, .functions = 1, .tasks = 1, .depth = 1, .hosts = 1 };
	uint32_t seed = 0, runs = 1, distinct = 0, awkward = 0, one_boot = 0;
	const struct {
		const char *name;
		uint32_t *value;
	} fields[] = {
		{ "cpus=", &shape.cpus },   { "functions=", &shape.functions },
		{ "tasks=", &shape.tasks }, { "samples=", &shape.samples },
		{ "waits=", &shape.waits }, { "depth=", &shape.depth },
		{ "irqs=", &shape.irqs },   { "hosts=", &shape.hosts },
		{ "distinct=", &distinct }, { "awkward=", &awkward },
		{ "seed=", &seed },	    { "runs=", &runs },
		{ "one_boot=", &one_boot },
	};

	for (; *settings; settings++) {
		size_t i = 0, length = strcspn(*settings, "=") + 1;

		while (strncmp(*settings, fields[i].name, length))
			if (++i == ARRAY_SIZE(fields))
				errx(EXIT_FAILURE, "'%s' sets no field of struct shape", *settings);
		*fields[i].value = strtoul(*settings + length, NULL, 10);
	}
	shape.distinct = distinct;
	shape.awkward = awkward;
	shape.one_boot = one_boot;
	profile_init(profile, "made up");
	for (uint32_t run = 0; run < runs; run++)
		add_made_up_run(profile, &shape, (uint64_t)seed << 32 | run);
}

static void *from_arena(void *arena, size_t size)
{
	return arena_alloc(arena, size);
}

static void keep(void *arena UNUSED, void *memory UNUSED)
{
}

/* The least that a reader built on protobuf-c must do: with an arena, and nothing freed. */
static int unpack(const char *path)
{
	struct arena arena = {};
	ProtobufCAllocator allocator = { from_arena, keep, &arena };
	struct input input;

	check(input_read(&input, path));
	if (!pb__profile__unpack(&allocator, input.size, (const uint8_t *)input.data))
		errx(EXIT_FAILURE, "cannot unpack %s", path);
	return EXIT_SUCCESS;
}

/* Prints the command's CPU seconds and peak MiB, in place of its own output. */
static int measure(char **command)
{
	pid_t child = fork();
	struct rusage used;
	int status;

	if (!child) {
		dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
		execvp(command[0], command);
		err(EXIT_FAILURE, "%s", command[0]);
	}
	if (child < 0 || wait4(child, &status, 0, &used) < 0 || status)
		errx(EXIT_FAILURE, "%s failed", command[0]);
	printf("%.4f %.1f\n",
	       used.ru_utime.tv_sec + used.ru_stime.tv_sec +
		       (used.ru_utime.tv_usec + used.ru_stime.tv_usec) / 1e6,
	       used.ru_maxrss / 1024.0);
	return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*write)(FILE *out, const struct profile *profile);
	} formats[] = {
		{ "saved", write_saved },
		{ "dump", write_dump },
		{ "classic", write_classic },
		{ "map", write_map },
	};
	struct profile profile;

	if (argc == 3 && !strcmp(argv[1], "unpack"))
		return unpack(argv[2]);
	if (argc >= 3 && !strcmp(argv[1], "measure"))
		return measure(argv + 2);
	for (size_t i = 0; argc >= 2 && i < ARRAY_SIZE(formats); i++) {
		if (strcmp(argv[1], formats[i].name))
			continue;
		make_up(&profile, argv + 2);
		formats[i].write(stdout, &profile);
		profile_free(&profile);
		if (ferror(stdout) || fclose(stdout))
			err(EXIT_FAILURE, "standard output");
		return EXIT_SUCCESS;
	}
	errx(EXIT_FAILURE, "%s", usage);
}
