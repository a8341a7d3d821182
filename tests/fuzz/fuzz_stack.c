// SPDX-License-Identifier: GPL-2.0
/* Bad stacks under bad tables. An input is an ELF file, and then STACK_BYTES of registers and stack. */
#include "fuzz.h"
#include "unwind/chain.h"
#include "unwind/table.h"

#define STACK_BYTES 1024
#define FILE_AT 0x10000 /* generated code lies above it, and the stack above that */
#define GENERATED_AT 0x20000
#define STACK_AT 0x30000
#define STRIDE 5

static struct code_map map;
static struct unwind_table *table;

static const struct frame_rule *find_rule(struct code_map *unused, uint64_t address, bool is_caller)
{
	(void)unused;
	if (address < FILE_AT || address >= STACK_AT)
		return NULL;
	return address < GENERATED_AT ? unwind_table_rule(table, -1, address - FILE_AT, is_caller) :
					rule_of_type(RULE_GENERATED);
}

static enum call_type call_at(struct code_map *unused, uint64_t address)
{
	(void)unused;
	return address >= FILE_AT && address < GENERATED_AT ?
		       unwind_table_call(table, -1, address - FILE_AT) :
		       CALL_NONE;
}

/* Two bytes make a word that is likely to lead somewhere. */
static uint64_t widen(const uint8_t *pair, size_t file_size)
{
	uint64_t number = pair[0] | (pair[1] & 0x1f) << 8;

	switch (pair[1] >> 5) {
	case 0:
		return number;
	case 1:
		return -number;
	case 2:
		return GENERATED_AT + number;
	case 3:
	case 4:
		return STACK_AT + number % (STACK_BYTES / 2) * 8;
	}
	return FILE_AT + number % file_size;
}

/* The stack is in two pieces. The caller frees it. */
static struct kprof_copy *make_copy(const uint8_t *bytes, size_t file_size, uint16_t machine)
{
	size_t words = STACK_BYTES / 2 - NR_REGISTERS - 2, first = bytes[0];
	size_t size = sizeof(struct kprof_copy) + 2 * sizeof(struct kprof_piece) + 8 * words;
	struct kprof_copy *copy = xcalloc(1, size);
	uint64_t *at = (uint64_t *)(copy + 1);

	*copy = (struct kprof_copy){ size, sizeof(*copy), machine,
				     .stack_end = widen(bytes + 2, file_size),
				     .address_mask = bytes[1] & 1 ? UINT32_MAX : UINT64_MAX };
	for (size_t i = 0; i < NR_REGISTERS; i++)
		copy->registers[i] = widen(bytes + 4 + 2 * i, file_size);
	for (size_t i = 0; i < words; i++) {
		for (int piece = 0; piece < 2; piece++) {
			if (i != piece * first)
				continue;
			*at++ = STACK_AT + 8 * i + piece * (bytes[1] & 0x1e);
			*at++ = 8 * (piece ? words - first : first) +
				(bytes[1] >> 5 == 7 ? bytes[0] : 0);
		}
		*at++ = widen(bytes + 4 + 2 * (NR_REGISTERS + i), file_size);
	}
	return copy;
}

static void check(const struct user_stack *stack, uint64_t pc)
{
	require(stack->depth >= 1 && stack->depth <= KPROF_MAX_DEPTH && stack->cut < NR_CUTS);
	require(stack->frames[0] == pc);
	for (size_t i = 1; i < stack->depth; i++)
		require(stack->frames[i] >= FILE_AT && stack->frames[i] <= STACK_AT);
}

static void unwind_from_everywhere(const uint8_t *bytes, size_t file_size, uint16_t machine)
{
	struct kprof_copy *copy = make_copy(bytes, file_size, machine);
	uint64_t chain[KPROF_MAX_DEPTH];
	struct user_stack stack;

	for (size_t i = 0; i < ARRAY_SIZE(chain); i++)
		chain[i] = widen(bytes + 2 * i, file_size) | (i == 1 ? KPROF_FRAME_LINK : 0);
	for (size_t offset = bytes[2] % STRIDE; offset < file_size; offset += STRIDE) {
		chain[0] = copy->pc = FILE_AT + offset;
		walk_stack(&stack, copy, &map);
		check(&stack, copy->pc);
		judge_chain(&stack, chain, 1 + bytes[3] % ARRAY_SIZE(chain), &map);
		check(&stack, copy->pc);
	}
	free(copy);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct intern pool = {};
	struct binary file;
	struct input bytes;
	uint16_t machine;

	if (size <= STACK_BYTES || size > GENERATED_AT - FILE_AT)
		return 0;
	size -= STACK_BYTES;
	bytes = (struct input){ .data = memcpy(xmalloc(size), data, size), .size = size };
	if (binary_open_memory(&file, &bytes, "input")) {
		machine = file.header.e_machine;
		table = unwind_table_open(&file, &pool);
		map.find_rule = find_rule;
		map.call_at = call_at;
		map.tag++;
		unwind_from_everywhere(data + size, size, machine);
		unwind_table_close(table);
		intern_free(&pool);
	}
	return 0;
}
