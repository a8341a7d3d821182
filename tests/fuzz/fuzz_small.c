// SPDX-License-Identifier: GPL-2.0
/* The parsers of a line or a few bytes. The first byte of the input picks one. */
#include "base/cpulist.h"
#include "base/text.h"
#include "capture/procfs.h"
#include "capture/sysfs.h"
#include "fuzz.h"
#include "output/table.h"
#include "symbols/x86_length.h"

static void parse_cpus(char *text, UNUSED size_t size)
{
	struct cpulist cpus, again;
	char *printed;

	if (!accepted(cpulist_parse(&cpus, text)))
		return;
	printed = cpulist_format(&cpus);
	must_succeed(cpulist_parse(&again, printed));
	require(!memcmp(&cpus, &again, sizeof(cpus)));
	free(printed);
}

static void parse_query(char *text, UNUSED size_t size)
{
	struct query query = {};

	accepted(query_add_keys(&query, text));
	accepted(query_add_condition(&query, text));
	require(query.nr_keys <= NR_KEYS);
	query_free(&query);
}

static void take_mapping(UNUSED void *context, const struct event *event)
{
	require(!strchr(event->name, '\n'));
	require(event->start + event->size >= event->start);
}

static void parse_process(char *text, size_t size)
{
	FILE *file = fmemopen(text, size, "r");
	struct process_status status;

	require(file);
	procfs_parse_maps(file, 1, 1, 0, take_mapping, NULL);
	rewind(file);
	procfs_parse_status(file, 1, &status);
	require(memchr(status.name, '\0', sizeof(status.name)));
	fclose(file);
}

static void parse_notes(char *bytes, size_t size)
{
	free(sysfs_build_id_in(&(struct input){ .data = bytes, .size = size }));
}

static void parse_instruction(char *bytes, size_t size)
{
	require(x86_extension_length((uint8_t *)bytes, size) <= MIN(size, 15));
}

/* What has been made safe stays as it is, and is the valid UTF-8 that JSON needs. */
static void escape_name(char *text, UNUSED size_t size)
{
	char *safe = safe_word(text), *again = safe_text(safe);
	json_t *json = json_text(text);

	require(json && !strcmp(safe, again) && !strpbrk(safe, " \t\n\033"));
	json_decref(json);
	free(again);
	free(safe);
}

static void (*const parsers[])(char *text, size_t size) = {
	parse_cpus, parse_query, parse_process, parse_notes, parse_instruction, escape_name,
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text;

	if (!size)
		return 0;
	text = as_string(data + 1, size - 1);
	parsers[data[0] % ARRAY_SIZE(parsers)](text, size - 1);
	free(text);
	return 0;
}
