/* SPDX-License-Identifier: GPL-2.0 */
/* How to get from the registers at one instruction to those of the function's caller. */
#ifndef KPROF_UNWIND_RULE_H
#define KPROF_UNWIND_RULE_H

#include <elfutils/libdw.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/intern.h"

/* Registers have their DWARF numbers. The CFA is the stack pointer as it was before the call. */
#define NR_REGISTERS 32
#define BASE_CFA NR_REGISTERS

#define REGISTER_BIT(number) (1ULL << (number))

/* A zeroed array of them ends with an atom of 0. */
struct operation {
	uint64_t atom, number, number2;
};

/* A value is base + offset, or the expression's; with load, it is the word at that address. */
struct recipe {
	const struct operation *expression; /* or NULL */
	int32_t offset;
	uint8_t base;
	bool load;
	uint16_t target; /* the register that it gives */
};

enum frame_type {
	RULE_TABLE, /* from the file's call frame information */
	RULE_SIGNAL, /* the caller was interrupted, and made no call */
	RULE_ROOT, /* there is no caller */
	RULE_DERIVED, /* from the code up to a return */
	RULE_GO, /* it has a frame pointer */
	RULE_GENERATED, /* a JIT's code, which may have one */
	RULE_MISSING,
};

/* How a chain of frame pointers gets to the return address. */
enum chain {
	CHAIN_NONE,
	CHAIN_FRAME, /* it is in the frame */
	CHAIN_LINK, /* it is in the link register, or on top of the stack; the frame is the caller's */
};

/* Rules are compared whole, so zero one first. */
struct frame_rule {
	uint8_t type, chain;
	uint8_t count; /* of saved */
	bool saves_fp; /* it is then the first of those */

	/*
	 * In a plain rule, the CFA is the stack or frame pointer plus a number, and the return address
	 * and the frame pointer, unless that is kept, lie within so many bytes below it. Else it is 0.
	 */
	bool plain_from_fp;
	uint16_t plain_bytes;

	uint64_t kept; /* a bit for each register that the caller has as it is now */
	struct recipe cfa, return_address;
	struct recipe saved[NR_REGISTERS];
};

struct machine {
	uint16_t number; /* EM_* */
	uint8_t word_size, sp, fp;
	uint8_t link; /* the link register, or NR_REGISTERS */
	uint8_t thumb_bit; /* 1 if an odd address is of Thumb code */
	uint64_t callee_saved;
};

/* A caller's address is this far before its return address: in the call, and with the same Thumb bit. */
static inline unsigned int step_back(const struct machine *machine)
{
	return 1 + machine->thumb_bit;
}

/* NULL for one that is not known. */
const struct machine *machine_of(uint16_t number);

void rule_save(struct frame_rule *rule, const struct machine *machine, struct recipe recipe);

/* The one copy of it, which lasts as long as the pool, and has only count saved registers. */
const struct frame_rule *rule_keep(struct intern *pool, const struct frame_rule *rule);

/* One that has a type and nothing else. It is static. */
const struct frame_rule *rule_of_type(enum frame_type type);

/* For the code that a signal handler returns to. is_rt: the frame has a siginfo_t. */
void rule_for_signal(struct frame_rule *rule, const struct machine *machine, bool is_rt);

/* Works out chain and the plain fields from the rest. */
void rule_summarise(struct frame_rule *rule, const struct machine *machine);

#endif
