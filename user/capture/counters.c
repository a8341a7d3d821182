// SPDX-License-Identifier: GPL-2.0
/* They are read at each drain, so the files stay open, and are parsed in place. */
#include "capture/counters.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/macros.h"

#define SECTOR_BYTES 512
#define READ_BYTES 16384

/* With a NUL after it; empty after an error. */
static char *read_text(struct counters *counters, int fd)
{
	ssize_t got = 0;

	counters->text.count = 0;
	do {
		counters->text.count += got;
		vec_reserve(&counters->text, counters->text.count + READ_BYTES + 1);
		got = pread(fd, counters->text.items + counters->text.count, READ_BYTES,
			    counters->text.count);
	} while (got > 0);
	counters->text.items[got ? 0 : counters->text.count] = '\0';
	return counters->text.items;
}

static char *skip_spaces(char *at)
{
	while (*at == ' ')
		at++;
	return at;
}

/* Those that the line lacks are 0. Returns where they end. */
static char *read_numbers(char *at, uint64_t *numbers, size_t count)
{
	for (size_t i = 0; i < count; i++)
		for (numbers[i] = 0, at = skip_spaces(at); *at >= '0' && *at <= '9'; at++)
			numbers[i] = 10 * numbers[i] + *at - '0';
	return at;
}

static void note(struct counters *counters, enum counter_type type, const char *name, size_t length,
		 uint64_t value)
{
	struct reading reading = { type, .value = value };

	memcpy(reading.name, name, MIN(length, sizeof(reading.name) - 1));
	if (value)
		vec_push(&counters->now, reading);
}

/* "  eth0: " and then bytes, packets and six more, of reception and then of transmission. */
static void read_nic(struct counters *counters, char *line, char *end)
{
	char *name = skip_spaces(line), *colon = memchr(name, ':', end - name);
	uint64_t numbers[10];

	if (!colon)
		return;
	read_numbers(colon + 1, numbers, ARRAY_SIZE(numbers));

	/* The loopback receives each packet that it sends. */
	if (!strncmp(name, "lo:", 3))
		numbers[0] = numbers[1] = 0;
	note(counters, COUNTER_PACKETS, name, colon - name, numbers[1] + numbers[9]);
	note(counters, COUNTER_BYTES, name, colon - name, numbers[0] + numbers[8]);
}

/* Two numbers, the name, and then I/Os, merges, sectors and time, of reads and then of writes. */
static void read_disk(struct counters *counters, char *line, UNUSED char *end)
{
	uint64_t numbers[7];
	char *name = skip_spaces(read_numbers(line, numbers, 2));
	size_t length = strcspn(name, " \n");

	read_numbers(name + length, numbers, ARRAY_SIZE(numbers));
	note(counters, COUNTER_IOS, name, length, numbers[0] + numbers[4]);
	note(counters, COUNTER_BYTES, name, length, (numbers[2] + numbers[6]) * SECTOR_BYTES);
}

static void read_stat(struct counters *counters, char *line, UNUSED char *end)
{
	uint64_t switches;

	if (strncmp(line, "ctxt ", 5))
		return;
	read_numbers(line + 5, &switches, 1);
	note(counters, COUNTER_SWITCHES, "", 0, switches);
}

static const struct {
	const char *path;
	void (*read)(struct counters *counters, char *line, char *end);
} files[NR_COUNTER_FILES] = {
	[FILE_NICS] = { "/proc/net/dev", read_nic },
	[FILE_DISKS] = { "/proc/diskstats", read_disk },
	[FILE_STAT] = { "/proc/stat", read_stat },
};

static void take_readings(struct counters *counters)
{
	__typeof__(counters->last) spare = counters->last;

	counters->last = counters->now;
	counters->now = spare;
	counters->now.count = 0;
	for (enum counter_file file = 0; file < NR_COUNTER_FILES; file++)
		for (char *line = read_text(counters, counters->fds[file]), *end;
		     (end = strchr(line, '\n')); line = end + 1)
			files[file].read(counters, line, end);
}

void counters_open(struct counters *counters, const char *root)
{
	*counters = (struct counters){ .begun = true };
	for (enum counter_file file = 0; file < NR_COUNTER_FILES; file++) {
		char *path = xasprintf("%s%s", root, files[file].path);

		counters->fds[file] = open(path, O_RDONLY | O_CLOEXEC);
		free(path);
	}
	take_readings(counters);
}

void counters_close(struct counters *counters)
{
	for (enum counter_file file = 0; counters->begun && file < NR_COUNTER_FILES; file++)
		close(counters->fds[file]);
	vec_free(&counters->text);
	vec_free(&counters->last);
	vec_free(&counters->now);
}

/* 0 for a new device. They nearly always come in the same order. */
static uint64_t last_value(struct counters *counters, const struct reading *now)
{
	for (size_t tried = 0; tried < counters->last.count; tried++) {
		const struct reading *last =
			&counters->last.items[counters->next++ % counters->last.count];

		if (!memcmp(last, now, offsetof(struct reading, value)))
			return last->value;
	}
	return 0;
}

/* One that has gone down was reset, or wrapped on a 32-bit machine. */
void counters_read(struct counters *counters, struct builder *builder)
{
	take_readings(counters);
	counters->next = 0;
	vec_for_each(now, &counters->now) {
		uint64_t last = last_value(counters, now);

		if (now->value != last)
			builder_counter(
				builder,
				&(struct counter){ 0, now->type, now->name,
						   now->value - (last < now->value ? last : 0) });
	}
}
