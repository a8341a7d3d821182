// SPDX-License-Identifier: GPL-2.0
/* Takes a rule from .eh_frame, or else from the code itself. */
#include "unwind/table.h"

#include <string.h>
#include <unistd.h>

#include "base/alloc.h"
#include "symbols/segments.h"
#include "unwind/cfi.h"
#include "unwind/derive.h"

struct unwind_table {
	struct binary file;
	struct ranges segments;
	Dwarf_CFI *cfi; /* or NULL */
	const struct machine *machine;
	const struct decoder_ops *decoder; /* NULL for 32-bit code */
	bool is_go;
	struct intern *pool;

	struct intern offsets;
	VEC(const struct frame_rule *) rules; /* by the number of the offset */
	struct intern instructions;
	VEC(struct effect) effects; /* likewise */
};

struct reading {
	struct unwind_table *table;
	int fd;
};

struct unwind_table *unwind_table_open(struct binary *file, struct intern *pool)
{
	struct unwind_table *table = xmalloc(sizeof(*table));

	*table = (struct unwind_table){ .file = *file, .pool = pool };
	*file = (struct binary){};
	file = &table->file;
	if (file->header.e_ident[EI_DATA] == ELFDATA2LSB)
		table->machine = machine_of(file->header.e_machine);
	if (table->machine) {
		if (file->header.e_ident[EI_CLASS] == ELFCLASS64)
			table->decoder =
				table->machine->number == EM_X86_64 ? &x86_decoder : &arm64_decoder;
		table->is_go =
			binary_section(file, ".go.buildinfo") || binary_section(file, ".gopclntab");
		table->cfi = dwarf_getcfi_elf(file->elf);
		segments_read(&table->segments, file);
	}
	binary_close_fd(file);
	return table;
}

void unwind_table_close(struct unwind_table *table)
{
	if (!table)
		return;
	dwarf_cfi_end(table->cfi);
	binary_close(&table->file);
	ranges_free(&table->segments);
	intern_free(&table->offsets);
	intern_free(&table->instructions);
	vec_free(&table->rules);
	vec_free(&table->effects);
	free(table);
}

/* Returns how many bytes there were. The rest are zero. */
static size_t read_code(const struct unwind_table *table, int fd, uint64_t offset,
			uint8_t code[LONGEST_INSTRUCTION])
{
	const struct input *memory = &table->file.memory;
	ssize_t size = 0;

	memset(code, 0, LONGEST_INSTRUCTION);
	if (!memory->data) {
		size = pread(fd, code, LONGEST_INSTRUCTION, offset);
	} else if (offset < memory->size) {
		size = MIN(memory->size - offset, LONGEST_INSTRUCTION);
		memcpy(code, memory->data + offset, size);
	}
	return MAX(size, 0);
}

static struct effect effect_at(void *context, uint64_t offset)
{
	const struct reading *reading = context;
	struct unwind_table *table = reading->table;
	uint32_t index = intern_bytes(&table->instructions, &offset, sizeof(offset));
	uint8_t code[LONGEST_INSTRUCTION];

	if (index == table->effects.count) {
		size_t size = ranges_find(&table->segments, offset) ?
				      read_code(table, reading->fd, offset, code) :
				      0;

		vec_push(&table->effects,
			 size ? table->decoder->decode(code, size) : (struct effect){});
	}
	return table->effects.items[index];
}

static bool is_sigreturn(const struct unwind_table *table, int fd, uint64_t offset)
{
	uint8_t code[LONGEST_INSTRUCTION];

	read_code(table, fd, offset, code);
	return table->decoder->is_sigreturn(code);
}

/* In the system call, the thread is past the start of that code, by these many bytes. */
static bool is_in_sigreturn(const struct unwind_table *table, int fd, uint64_t offset,
			    bool is_caller)
{
	static const uint8_t lengths[] = { 0, 4, 8, 5, 7, 9 };

	if (is_caller)
		return is_sigreturn(table, fd, offset + 1);
	for (size_t i = 0; i < ARRAY_SIZE(lengths); i++)
		if (is_sigreturn(table, fd, offset - lengths[i]))
			return true;
	return false;
}

static const struct frame_rule *keep(struct unwind_table *table, struct frame_rule *rule)
{
	rule_summarise(rule, table->machine);
	return rule_keep(table->pool, rule);
}

static const struct frame_rule *find_rule(struct unwind_table *table, int fd, uint64_t offset,
					  bool is_caller)
{
	struct frame_rule rule = {};
	uint64_t address;
	bool found;

	if (!table->machine || !ranges_translate(&table->segments, offset, &address))
		return rule_of_type(RULE_MISSING);
	found = table->cfi && cfi_rule(&rule, table->cfi, address, table->machine, table->pool);
	if (found && (rule.type != RULE_SIGNAL || !table->decoder))
		return keep(table, &rule);
	if (!table->decoder)
		return rule_of_type(table->is_go ? RULE_GO : RULE_MISSING);

	/* arm64's vDSO has no table for this, or one that leaves the interrupted function out. */
	if (is_in_sigreturn(table, fd, offset, is_caller)) {
		memset(&rule, 0, sizeof(rule));
		rule_for_signal(&rule, table->machine);
	} else if (!found) {
		memset(&rule, 0, sizeof(rule));
		if (table->is_go && is_caller)
			return rule_of_type(RULE_GO);
		if (!derive_rule(&rule, table->machine, offset + is_caller, is_caller, effect_at,
				 &(struct reading){ table, fd }))
			return rule_of_type(RULE_MISSING);
	}
	return keep(table, &rule);
}

const struct frame_rule *unwind_table_rule(struct unwind_table *table, int fd, uint64_t offset,
					   bool is_caller)
{
	uint64_t key = offset << 1 | is_caller;
	uint32_t index = intern_bytes(&table->offsets, &key, sizeof(key));

	if (index == table->rules.count)
		vec_push(&table->rules, find_rule(table, fd, offset, is_caller));
	return table->rules.items[index];
}

enum call_type unwind_table_call(const struct unwind_table *table, int fd, uint64_t offset)
{
	uint8_t code[LONGEST_INSTRUCTION];

	if (!table->decoder || offset < 7 || read_code(table, fd, offset - 7, code) < 8)
		return CALL_NONE;
	return table->decoder->call_before(code);
}
