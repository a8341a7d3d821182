// SPDX-License-Identifier: GPL-2.0
/* Reads the pclntab of Go 1.2 and later, in the file's own byte order and word size. */
#include "symbols/go.h"

#include <string.h>

#define GO_1_2 0xfffffffb
#define GO_1_16 0xfffffffa
#define GO_1_18 0xfffffff0
#define GO_1_20 0xfffffff1

#define FIXED_HEADER 8 /* the magic, two zeros, the size of an instruction and of a word */

struct table {
	const uint8_t *data;
	uint64_t size, address;
	bool big_endian;
	unsigned int word;

	uint64_t count;
	uint64_t names, index, functions; /* offsets of the parts */
	unsigned int
		field; /* the size of an address in the index, and of a function's first field */
	uint64_t text; /* what such an address counts from */
};

/* 0 past the end. */
static uint64_t number_at(const struct table *table, uint64_t offset, unsigned int width)
{
	uint64_t value = 0;

	if (offset > table->size || table->size - offset < width)
		return 0;
	for (unsigned int i = 0; i < width; i++)
		value = value << 8 | table->data[offset + (table->big_endian ? i : width - 1 - i)];
	return value;
}

static uint64_t header_word(const struct table *table, unsigned int index)
{
	return number_at(table, FIXED_HEADER + index * table->word, table->word);
}

static uint64_t entry_of(const struct table *table, uint64_t function)
{
	return table->text +
	       number_at(table, table->index + 2 * function * table->field, table->field);
}

/* lld leaves a relocated word as zero. */
static uint64_t addend_at(const struct binary *binary, uint64_t address)
{
	Elf_Data *data = section_data(binary_section(binary, ".rela.dyn") ?:
					      binary_section(binary, ".rela"));
	GElf_Rela rela;

	for (int i = 0; gelf_getrela(data, i, &rela); i++)
		if (rela.r_offset == address && !GELF_R_SYM(rela.r_info))
			return rela.r_addend;
	return 0;
}

/* Where the header does not say, .text will do if that makes a function start at the entry point. */
static bool find_text(struct table *table, const struct binary *binary)
{
	const struct binary_section *text = binary_section(binary, ".text");

	table->text = header_word(table, 2) ?:
			      addend_at(binary, table->address + FIXED_HEADER + 2 * table->word);
	if (table->text || !text)
		return table->text;
	table->text = text->header.sh_addr;
	for (uint64_t i = 1; i < table->count; i++)
		if (entry_of(table, i) == binary->header.e_entry)
			return true;
	return false;
}

static bool read_header(struct table *table)
{
	uint32_t magic = number_at(table, 0, 4);

	if (number_at(table, 4, 2) || number_at(table, 7, 1) != table->word)
		return false;
	table->count = header_word(table, 0);
	table->field = table->word;
	table->text = table->names = table->functions = 0;
	if (magic == GO_1_2) {
		table->index = FIXED_HEADER + table->word;
	} else if (magic == GO_1_16) {
		table->names = header_word(table, 2);
		table->index = table->functions = header_word(table, 6);
	} else if (magic == GO_1_18 || magic == GO_1_20) {
		table->names = header_word(table, 3);
		table->index = table->functions = header_word(table, 7);
		table->field = 4;
	} else {
		return false;
	}
	return table->index < table->size && table->count &&
	       table->count < (table->size - table->index) / (2 * table->field);
}

/* NULL unless the function agrees with the index. */
static const char *name_of(const struct table *table, uint64_t i)
{
	uint64_t function =
		table->functions +
		number_at(table, table->index + (2 * i + 1) * table->field, table->field);
	uint64_t name = table->names + number_at(table, function + table->field, 4);

	if (table->text + number_at(table, function, table->field) != entry_of(table, i) ||
	    name >= table->size || !table->data[name] ||
	    !memchr(table->data + name, '\0', MIN(table->size - name, 4096)))
		return NULL;
	return (const char *)table->data + name;
}

static bool read_table(struct ranges *symbols, struct table *table, const struct binary *binary)
{
	uint32_t magic = number_at(table, 0, 4);

	if (!read_header(table) || !name_of(table, 0) ||
	    ((magic == GO_1_18 || magic == GO_1_20) && !find_text(table, binary)))
		return false;
	for (uint64_t i = 0; i < table->count; i++) {
		uint64_t start = entry_of(table, i), end = entry_of(table, i + 1);

		if (name_of(table, i) && end > start)
			ranges_add(symbols, start, end - start, name_of(table, i), 0);
	}
	return true;
}

void go_read(struct ranges *symbols, const struct binary *binary)
{
	const struct binary_section *section =
		binary_section(binary, ".gopclntab") ?:
			binary_section(binary, ".data.rel.ro.gopclntab");
	struct table table = { .big_endian = binary->header.e_ident[EI_DATA] == ELFDATA2MSB,
			       .word = binary->header.e_ident[EI_CLASS] == ELFCLASS64 ? 8 : 4 };
	const Elf_Data *data;

	/* The system's linker merges the table into other data. */
	if (!section && binary_section(binary, ".go.buildinfo"))
		section = binary_section(binary, ".data.rel.ro");
	data = section_data(section);
	for (uint64_t at = 0; data && at < data->d_size; at += table.word) {
		table.data = (const uint8_t *)data->d_buf + at;
		table.size = data->d_size - at;
		table.address = section->header.sh_addr + at;
		if (number_at(&table, 0, 4) >= GO_1_18 && read_table(symbols, &table, binary))
			return;
	}
}
