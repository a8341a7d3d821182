// SPDX-License-Identifier: GPL-2.0
/* Takes a rule from .eh_frame or .ARM.exidx, or else from the code itself. */
#include "unwind/table.h"

#include <string.h>
#include <unistd.h>

#include "base/alloc.h"
#include "symbols/segments.h"
#include "unwind/cfi.h"
#include "unwind/derive.h"
#include "unwind/exidx.h"

/* The code that starts a program on ARM makes its one call within so many bytes. */
#define ENTRY_CODE_BYTES 96

#define FARTHEST_PROLOGUE 4096

struct unwind_table {
	struct binary file;
	struct ranges segments;
	Dwarf_CFI *cfi; /* or NULL */
	const struct machine *machine;
	struct exidx exidx;
	const struct decoder_ops *decoder; /* NULL for 32-bit x86 code */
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
		if (table->machine->number == EM_ARM) {
			table->decoder = &a32_decoder;
			table->exidx = exidx_of(file);
		}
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

/* Takes any Thumb bit off the offset. */
static const struct decoder_ops *decoder_at(const struct unwind_table *table, uint64_t *offset)
{
	bool is_thumb = *offset & table->machine->thumb_bit;

	*offset -= is_thumb;
	return is_thumb ? &thumb_decoder : table->decoder;
}

static struct effect effect_at(void *context, uint64_t offset)
{
	const struct reading *reading = context;
	struct unwind_table *table = reading->table;
	uint32_t index = intern_bytes(&table->instructions, &offset, sizeof(offset));
	uint8_t code[LONGEST_INSTRUCTION];

	if (index == table->effects.count) {
		const struct decoder_ops *decoder = decoder_at(table, &offset);
		size_t size = ranges_find(&table->segments, offset) ?
				      read_code(table, reading->fd, offset, code) :
				      0;

		vec_push(&table->effects, size ? decoder->decode(code, size) : (struct effect){});
	}
	return table->effects.items[index];
}

static enum last_call last_call_at(const struct unwind_table *table, int fd, uint64_t offset)
{
	const struct decoder_ops *decoder = decoder_at(table, &offset);
	uint8_t code[LONGEST_INSTRUCTION];

	read_code(table, fd, offset, code);
	return decoder->last_call(code);
}

/* In the system call, the thread is past the start of that code, by these many bytes. */
static enum last_call last_call_around(const struct unwind_table *table, int fd, uint64_t offset,
				       bool is_caller)
{
	static const uint8_t x86_lengths[] = { 0, 5, 7, 9 }, arm_lengths[] = { 0, 4, 6, 8 };
	const uint8_t *lengths = table->decoder == &x86_decoder ? x86_lengths : arm_lengths;
	enum last_call call = LAST_NONE;

	if (is_caller)
		return last_call_at(table, fd, offset + step_back(table->machine));
	for (size_t i = 0; i < ARRAY_SIZE(x86_lengths) && !call; i++)
		call = last_call_at(table, fd, offset - lengths[i]);
	return call;
}

static const struct frame_rule *keep(struct unwind_table *table, struct frame_rule *rule)
{
	rule_summarise(rule, table->machine);
	return rule_keep(table->pool, rule);
}

static bool derive(struct frame_rule *rule, struct unwind_table *table, int fd, uint64_t offset,
		   bool is_caller)
{
	return derive_rule(rule, table->machine, offset + is_caller * step_back(table->machine),
			   is_caller, effect_at, &(struct reading){ table, fd });
}

static bool pushes(const struct effect *effect, unsigned int registers)
{
	return effect->nr_moves == 2 && effect->moves[1].type == MOVE_STORE_LIST &&
	       effect->list & registers;
}

/* From the nearest push of the link register, unless one of arguments comes just before that. */
static bool derive_backwards(struct frame_rule *rule, struct unwind_table *table, int fd,
			     uint64_t place)
{
	const unsigned int step = place & 1 ? 2 : 4;
	struct reading reading = { table, fd };

	for (uint64_t at = place - step; place - at <= MIN(place, FARTHEST_PROLOGUE); at -= step) {
		struct effect effect = effect_at(&reading, at);

		if (!pushes(&effect, REGISTER_BIT(table->machine->link)))
			continue;
		effect = effect_at(&reading, at - step);
		return !pushes(&effect, UINT16_MAX) &&
		       derive_rule_from_prologue(rule, table->machine, at, place, effect_at,
						 &reading);
	}
	return false;
}

/* ARM's tables say nothing of a prologue or an epilogue, where any function but a caller may be. */
static const struct frame_rule *find_arm_rule(struct unwind_table *table, int fd, uint64_t offset,
					      uint64_t address, bool is_caller)
{
	struct frame_rule listed = {}, derived = {};
	bool is_listed = exidx_rule(&listed, &table->exidx, address & ~1ULL);
	uint64_t entry = table->file.header.e_entry;

	if (!(is_listed && is_caller) && derive(&derived, table, fd, offset, is_caller))
		return keep(table, &derived);
	if (!is_listed && entry && address - entry < ENTRY_CODE_BYTES)
		return rule_of_type(RULE_ROOT);
	if (!is_listed)
		return derive_backwards(&derived, table, fd,
					offset + is_caller * step_back(table->machine)) ?
			       keep(table, &derived) :
			       rule_of_type(RULE_MISSING);
	listed.type = is_caller ? RULE_TABLE : RULE_DERIVED;
	return keep(table, &listed);
}

static const struct frame_rule *find_rule(struct unwind_table *table, int fd, uint64_t offset,
					  bool is_caller)
{
	struct frame_rule rule = {};
	enum last_call call;
	uint64_t address;
	bool found;

	if (!table->machine || !ranges_translate(&table->segments, offset, &address))
		return rule_of_type(RULE_MISSING);
	found = table->cfi && cfi_rule(&rule, table->cfi, address, table->machine, table->pool);
	if (found && (rule.type != RULE_SIGNAL || !table->decoder))
		return keep(table, &rule);
	if (!table->decoder)
		return rule_of_type(table->is_go ? RULE_GO : RULE_MISSING);

	/* arm64's vDSO has no table for a signal's return, or one that leaves the interrupted function out. */
	call = last_call_around(table, fd, offset, is_caller);
	if (call == LAST_EXIT && is_caller)
		return rule_of_type(RULE_ROOT);
	if (call == LAST_SIGRETURN || call == LAST_RT_SIGRETURN) {
		memset(&rule, 0, sizeof(rule));
		rule_for_signal(&rule, table->machine, call == LAST_RT_SIGRETURN);
	} else if (!found) {
		memset(&rule, 0, sizeof(rule));
		if (table->machine->number == EM_ARM)
			return find_arm_rule(table, fd, offset, address, is_caller);
		if (table->is_go && is_caller)
			return rule_of_type(RULE_GO);
		if (!derive(&rule, table, fd, offset, is_caller))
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
	const struct decoder_ops *decoder = table->decoder ? decoder_at(table, &offset) : NULL;
	uint8_t code[LONGEST_INSTRUCTION];

	if (!decoder || offset < 7 ||
	    read_code(table, fd, offset + step_back(table->machine) - 8, code) < 8)
		return CALL_NONE;
	return decoder->call_before(code);
}
