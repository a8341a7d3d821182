// SPDX-License-Identifier: GPL-2.0
/* Runs the unwinding instructions of ARM's exception handling ABI, which libdw does not know. */
#include "unwind/exidx.h"

#include "unwind/bits.h"

#define ENTRY_BYTES 8
#define CANNOT_UNWIND 1
#define FINISH 0xb0

#define SP 13
#define LR 14
#define PC 15

/* Each word gives its bytes from the top down. */
struct program {
	const uint8_t *words;
	uint32_t next, size;
};

struct unwinding {
	struct recipe sp;
	struct recipe places[PC + 1]; /* of the registers that were popped */
};

struct exidx exidx_of(const struct binary *file)
{
	const struct binary_section *extra = binary_section(file, ".ARM.extab");
	struct exidx tables = {};
	GElf_Phdr segment;
	Elf_Data *data;

	for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++) {
		if (segment.p_type != PT_ARM_EXIDX || tables.index.bytes)
			continue;
		data = elf_getdata_rawchunk(file->elf, segment.p_offset, segment.p_filesz,
					    ELF_T_BYTE);
		if (data)
			tables.index =
				(struct exidx_part){ data->d_buf, segment.p_vaddr, data->d_size };
	}
	data = extra ? section_data(extra) : NULL;
	if (data && data->d_buf)
		tables.extra =
			(struct exidx_part){ data->d_buf, extra->header.sh_addr, data->d_size };
	return tables;
}

/* The address that a word of the index gives, relative to itself. */
static uint32_t target_of(const struct exidx_part *index, uint32_t at)
{
	return index->address + at + signed_field(word_at(index->bytes + at), 0, 31);
}

/* The compact models 0 to 2, and the one that GCC's personality routines have after their address. */
static bool read_program(struct program *program, const uint8_t *words, uint32_t room)
{
	uint8_t model = words[3];

	if (model == 0x80)
		*program = (struct program){ words, 1, 4 };
	else if (model == 0x81 || model == 0x82)
		*program = (struct program){ words, 2, 4 + 4 * words[2] };
	else if (model < 0x80 && room >= 8)
		*program = (struct program){ words, 5, 8 + 4 * words[7] };
	else
		return false;
	return program->size <= room;
}

static bool find_program(struct program *program, const struct exidx *tables, uint32_t address)
{
	const struct exidx_part *index = &tables->index, *extra = &tables->extra;
	uint32_t low = 0, high = index->size / ENTRY_BYTES, at, word;

	while (low < high) {
		uint32_t middle = low + (high - low) / 2;

		if (target_of(index, middle * ENTRY_BYTES) <= address)
			low = middle + 1;
		else
			high = middle;
	}
	if (!low)
		return false;
	at = low * ENTRY_BYTES - sizeof(word);
	word = word_at(index->bytes + at);
	if (word >> 31)
		return read_program(program, index->bytes + at, sizeof(word));
	at = target_of(index, at) - extra->address;
	return word != CANNOT_UNWIND && at < extra->size && extra->size - at >= sizeof(word) &&
	       read_program(program, extra->bytes + at, extra->size - at);
}

static unsigned int next_byte(struct program *program)
{
	return program->next < program->size ? program->words[program->next++ ^ 3] : FINISH;
}

/* Only a signal's frame restores sp, and that is known by its code. */
static bool pop(struct unwinding *state, uint32_t list)
{
	for (unsigned int i = 0; i <= PC; i++) {
		if (!field(list, i, 1))
			continue;
		state->places[i] =
			(struct recipe){ NULL, state->sp.offset, state->sp.base, true, i };
		state->sp.offset += 4;
	}
	return list && !field(list, SP, 1);
}

/* Three bytes of ULEB128 reach 8 MiB, and no program has enough of them to overflow. */
static bool skip_large_frame(struct unwinding *state, struct program *program)
{
	state->sp.offset += 0x204;
	for (unsigned int shift = 2; shift <= 16; shift += 7) {
		unsigned int byte = next_byte(program);

		state->sp.offset += field(byte, 0, 7) << shift;
		if (byte < 0x80)
			return state->sp.offset < 1 << 30;
	}
	return false;
}

static bool run(struct unwinding *state, struct program *program, unsigned int op)
{
	switch (op) {
	case 0x00 ... 0x7f:
		state->sp.offset += (op < 0x40 ? 4 : -4) * (int)(field(op, 0, 6) + 1);
		return true;
	case 0x80 ... 0x8f:
		return pop(state, field(op, 0, 4) << 12 | next_byte(program) << 4);
	case 0x90 ... 0x9c:
		state->sp = (struct recipe){ .base = field(op, 0, 4) };
		return !state->places[state->sp.base].load;
	case 0xa0 ... 0xaf:
		return pop(state, ((2U << field(op, 0, 3)) - 1) << 4 | field(op, 3, 1) << LR);
	case 0xb1:
		op = next_byte(program);
		return op < 0x10 && pop(state, op);
	case 0xb2:
		return skip_large_frame(state, program);

	/* Floating-point registers. Those saved by FSTMFDX have a word more. */
	case 0xb3:
	case 0xc8:
	case 0xc9:
		state->sp.offset += 8 * (field(next_byte(program), 0, 4) + 1) + 4 * (op == 0xb3);
		return true;
	case 0xb8 ... 0xbf:
	case 0xd0 ... 0xd7:
		state->sp.offset += 8 * (field(op, 0, 3) + 1) + 4 * (op < 0xd0);
		return true;
	}
	return false;
}

bool exidx_rule(struct frame_rule *rule, const struct exidx *tables, uint32_t address)
{
	const struct machine *machine = machine_of(EM_ARM);
	struct unwinding state = { .sp.base = SP };
	struct program program;

	if (!find_program(&program, tables, address))
		return false;
	for (unsigned int op; (op = next_byte(&program)) != FINISH;)
		if (!run(&state, &program, op))
			return false;
	rule->type = RULE_TABLE;
	rule->cfa = state.sp;
	rule->return_address = state.places[PC].load ? state.places[PC] :
			       state.places[LR].load ? state.places[LR] :
						       (struct recipe){ .base = LR };
	rule->return_address.target = 0;
	for (unsigned int i = 0; i < SP; i++) {
		if (!(machine->callee_saved & REGISTER_BIT(i)))
			continue;
		if (state.places[i].load)
			rule_save(rule, machine, state.places[i]);
		else
			rule->kept |= REGISTER_BIT(i);
	}
	return true;
}
