// SPDX-License-Identifier: GPL-2.0
/*
 * A table is believed. Any other step must land just after a call, and one by the frame pointer
 * must also pass over no return address, or a function with no frame would go missing.
 */
#include "unwind/walk.h"

#include <elf.h>

#include "base/macros.h"
#include "unwind/state.h"

/* The most bytes of a stack to look through for return addresses. */
#define MOST_SEARCHED 4096

/* Nothing is mapped below this. */
#define LOWEST_CODE 4096

#define ARM_PC 15
#define ARM64_CLONE 220
#define ARM64_CLONE3 435

struct walk {
	struct unwind_state state;
	const struct machine *machine;
	struct code_map *map;
	uint64_t floor; /* no outer frame lies below it */
	bool all_registers; /* else it follows only the stack and frame pointers, which nearly always do */
	bool is_caller; /* so the link register is not its own return address */
};

static enum cut cause_of_failure(const struct walk *walk)
{
	return walk->state.left_copy ? CUT_MEMORY : CUT_NO_RULE;
}

/* On arm64 a frame pointer does not give the caller's stack pointer, but the caller's own does. */
static bool find_cfa_by_frame(struct walk *walk, const struct frame_rule *rule, uint64_t *cfa)
{
	if (walk->machine->link == NR_REGISTERS || rule->chain != CHAIN_FRAME ||
	    rule->saved->expression || !state_register(&walk->state, walk->machine->fp, cfa))
		return false;
	*cfa -= rule->saved->offset;
	if (rule->saved->base == BASE_CFA)
		return true;
	walk->state.values[walk->machine->sp] = *cfa;
	walk->state.known |= REGISTER_BIT(walk->machine->sp);
	return state_follow(&walk->state, &rule->cfa, cfa);
}

static __attribute__((noinline)) uint64_t restore_all(struct unwind_state *state,
						      const struct frame_rule *rule)
{
	uint64_t values[NR_REGISTERS], restored = 0;

	for (unsigned int i = 0; i < rule->count; i++)
		if (state_follow(state, &rule->saved[i], &values[i]))
			restored |= REGISTER_BIT(rule->saved[i].target);
	for (unsigned int i = 0; i < rule->count; i++)
		if (restored & REGISTER_BIT(rule->saved[i].target))
			state->values[rule->saved[i].target] = values[i];
	return restored;
}

static inline bool step_by_rule(struct walk *walk, const struct frame_rule *rule)
{
	struct unwind_state *state = &walk->state;
	uint64_t cfa, pc, fp, restored = 0;

	if (!state_follow(state, &rule->cfa, &cfa) && !find_cfa_by_frame(walk, rule, &cfa))
		return false;
	state->values[BASE_CFA] = cfa;
	state->known |= REGISTER_BIT(BASE_CFA);
	if (!state_follow(state, &rule->return_address, &pc) ||
	    (cfa < walk->floor + walk->is_caller && rule->type != RULE_SIGNAL))
		return false;
	if (walk->all_registers || rule->type == RULE_SIGNAL) {
		restored = restore_all(state, rule);
	} else if (rule->saves_fp && state_follow(state, rule->saved, &fp)) {
		state->values[walk->machine->fp] = fp;
		restored = REGISTER_BIT(walk->machine->fp);
	}
	state->known = (state->known & rule->kept) | restored | REGISTER_BIT(walk->machine->sp);
	state->values[walk->machine->sp] = walk->floor = cfa;
	state->pc = pc;
	return true;
}

static enum call_type call_before(struct walk *walk, uint64_t word)
{
	word &= walk->state.copy->address_mask;
	return word < LOWEST_CODE ? CALL_NONE :
				    walk->map->call_at(walk->map, word - step_back(walk->machine));
}

/* Counts the words from the floor up to end that follow such calls, up to 2; or gives 2 if it cannot. */
static unsigned int count_returns(struct walk *walk, uint64_t end, enum call_type least,
				  uint64_t *first)
{
	unsigned int count = 0;

	if (end > walk->floor && end - walk->floor > MOST_SEARCHED)
		return 2;
	for (uint64_t at = walk->floor, word; at < end && count < 2; at += walk->state.word_size) {
		if (at + sizeof(word) < at || !state_read(&walk->state, at, &word))
			return 2;
		if (call_before(walk, word) >= least && !count++)
			*first = at;
	}
	return count;
}

/* Whether a function that is no caller has its return address in the link register, and only there. */
static bool link_is_live(struct walk *walk, uint64_t saved, enum call_type least)
{
	uint64_t link;

	return !walk->is_caller && walk->machine->link != NR_REGISTERS &&
	       state_register(&walk->state, walk->machine->link, &link) &&
	       (link ^ saved) & walk->state.copy->address_mask && call_before(walk, link) >= least;
}

/* A JIT's frames are many, and full of stale words. A file enters its code only by an indirect call. */
static bool passes_a_frame(struct walk *walk, enum frame_type type, uint64_t fp, uint64_t pc)
{
	enum call_type least = type == RULE_GENERATED ? CALL_INDIRECT : CALL_DIRECT;

	if (type == RULE_GO || (type == RULE_GENERATED && !call_before(walk, pc)))
		return false;
	if (!(walk->state.known & REGISTER_BIT(walk->machine->sp)))
		return type != RULE_GENERATED;
	return link_is_live(walk, pc, least) || count_returns(walk, fp, least, &(uint64_t){ 0 });
}

static bool step_by_frame(struct walk *walk, enum frame_type type)
{
	const struct machine *machine = walk->machine;
	struct unwind_state *state = &walk->state;
	uint64_t fp, outer, pc;

	/* ARM has several layouts of frame. Go on arm64 keeps the outer one just below its stack pointer. */
	if (machine->number == EM_ARM || !state_register(state, machine->fp, &fp) || fp % 8 ||
	    fp + 16 <= walk->floor)
		return false;
	if (!state_read(state, fp, &outer) || !state_read(state, fp + 8, &pc)) {
		state->left_copy = type == RULE_GO;
		return false;
	}
	if (passes_a_frame(walk, type, fp, pc))
		return false;
	state->pc = pc;
	state->values[machine->fp] = outer;
	state->values[machine->sp] = walk->floor = fp + 16;
	state->known = REGISTER_BIT(machine->fp) |
		       (machine->link == NR_REGISTERS ? REGISTER_BIT(machine->sp) : 0);
	return true;
}

/* As count_returns(), up to the end of the stack. */
static unsigned int returns_to_end(struct walk *walk, uint64_t *first)
{
	uint64_t end = walk->state.copy->stack_end;

	if (!end || walk->floor > end + 16 || link_is_live(walk, 0, CALL_DIRECT))
		return 2;
	return count_returns(walk, end & ~7ULL, CALL_DIRECT, first);
}

/*
 * The code that starts a program or a thread never returns, and may have no table. But it is near
 * the end of the stack: with no return address above it, it is the root, and with one, that is its own.
 */
static bool step_near_end(struct walk *walk, bool *is_root)
{
	struct unwind_state *state = &walk->state;
	uint64_t at = 0;
	unsigned int count = returns_to_end(walk, &at);

	*is_root = !count;

	/* With no padding between functions, a pointer to one may seem to follow a call. */
	if (count != 1 || walk->machine->number == EM_ARM || !state_read(state, at, &state->pc))
		return false;
	walk->floor = at + 8;
	state->known = 0;
	return true;
}

/*
 * A new thread starts in the code with which its parent returns from clone(), but with no caller.
 * On x86-64, rcx shows that a call has just returned, and the stack may be one that nothing has touched.
 */
static bool is_new_thread(struct walk *walk)
{
	const struct kprof_copy *copy = walk->state.copy;
	const __u64 *registers = copy->registers;

	if (!registers[0] && copy->machine == EM_X86_64 && copy->pc - registers[2] < 16 &&
	    copy->stack_end - walk->floor <= MOST_SEARCHED &&
	    !state_read(&walk->state, walk->floor, &(uint64_t){ 0 }))
		return true;
	return !returns_to_end(walk, &(uint64_t){ 0 });
}

/* It has its parent's link register, which leads nowhere, and still the number of the system call. */
static bool is_new_arm64_thread(const struct kprof_copy *copy)
{
	const __u64 *x = copy->registers;

	return copy->machine == EM_AARCH64 && !x[0] &&
	       (x[8] == ARM64_CLONE3 ||
		(x[8] == ARM64_CLONE && x[1] == x[machine_of(EM_AARCH64)->sp]));
}

/* Returns false at the end, and then sets the cause. */
static bool step_with_no_table(struct walk *walk, const struct frame_rule *rule, enum cut *cut)
{
	uint64_t fp;
	bool is_root = rule->type == RULE_ROOT ||
		       (rule->type == RULE_GO &&
			state_register(&walk->state, walk->machine->fp, &fp) && !fp);

	if (!is_root && rule->type == RULE_MISSING && step_near_end(walk, &is_root))
		return true;
	if (rule->type == RULE_DERIVED && !walk->is_caller)
		is_root = is_new_thread(walk);
	if (!is_root && (rule->type == RULE_DERIVED ? step_by_rule(walk, rule) :
						      step_by_frame(walk, rule->type)))
		return true;
	*cut = is_root ? CUT_NONE : cause_of_failure(walk);
	return false;
}

static bool can_be_caller(struct walk *walk, const struct frame_rule *rule)
{
	return rule->type == RULE_SIGNAL || rule->type == RULE_GO || rule->type == RULE_GENERATED ||
	       call_before(walk, walk->state.pc);
}

/*
 * What step_by_rule() would do, for as long as rules are plain and frames lie in the present piece,
 * as nearly all do. Returns the rule for the frame that it stopped at.
 */
static __attribute__((noinline)) const struct frame_rule *
follow_plain_frames(struct walk *walk, struct user_stack *stack, const struct frame_rule *rule)
{
	const uint64_t both = REGISTER_BIT(walk->machine->sp) | REGISTER_BIT(walk->machine->fp);
	struct unwind_state *state = &walk->state;
	uint64_t sp = state->values[walk->machine->sp], fp = state->values[walk->machine->fp];
	uint64_t *frame = stack->frames + stack->depth, known = state->known, end;
	const uint64_t mask = state->copy->address_mask;
	struct code_map *map = walk->map;
	uintptr_t bytes;

	if ((known & both) != both || sp < walk->floor || !state_read(state, sp, &end))
		return rule;
	bytes = (uintptr_t)state->bytes - state->address;
	end = state->address + state->reach + sizeof(uint64_t) - 1;
	while (rule->plain_bytes && frame < stack->frames + KPROF_MAX_DEPTH) {
		uint64_t cfa = (rule->plain_from_fp ? fp : sp) + rule->cfa.offset, pc;
		const struct frame_rule *next;

		if (cfa > end || cfa < sp + rule->plain_bytes)
			break;
		memcpy(&pc, (const void *)(uintptr_t)(bytes + cfa + rule->return_address.offset),
		       sizeof(pc));
		*frame = (pc & mask) - 1;
		next = rule_at(map, *frame, true);
		if (!next || next->type == RULE_SIGNAL)
			break;
		if (rule->saves_fp)
			memcpy(&fp, (const void *)(uintptr_t)(bytes + cfa + rule->saved->offset),
			       sizeof(fp));
		known &= rule->kept;
		sp = cfa;
		rule = next;
		frame++;
	}
	if (frame > stack->frames + stack->depth) {
		stack->depth = frame - stack->frames;
		state->pc = frame[-1] + 1;
		state->known = known | both;
		state->values[walk->machine->sp] = walk->floor = sp;
		state->values[walk->machine->fp] = fp;
		walk->is_caller = true;
	}
	return rule;
}

static enum cut follow_frames(struct walk *walk, struct user_stack *stack)
{
	const struct frame_rule *rule = rule_at(walk->map, walk->state.pc, false);
	struct unwind_state *state = &walk->state;
	const unsigned int back = step_back(walk->machine);
	enum cut cut = CUT_UNMAPPED;

	while (rule) {
		bool believed;

		if (rule->plain_bytes && !walk->all_registers)
			rule = follow_plain_frames(walk, stack, rule);
		believed = rule->type <= RULE_SIGNAL;
		state->left_copy = false;
		if (believed && !step_by_rule(walk, rule))
			return cause_of_failure(walk);
		if (!believed && !step_with_no_table(walk, rule, &cut))
			return cut;
		walk->is_caller = rule->type != RULE_SIGNAL;
		state->pc &= state->copy->address_mask;
		if (believed && !state->pc && !returns_to_end(walk, &(uint64_t){ 0 }))
			return CUT_NONE;
		rule = rule_at(walk->map, state->pc - walk->is_caller * back, walk->is_caller);
		if (!believed && (!rule || !can_be_caller(walk, rule)))
			return CUT_NO_RULE;
		if (rule && stack->depth == KPROF_MAX_DEPTH)
			return CUT_DEEP;

		/* No call leads to the code that returns from a signal, so it starts at the address. */
		if (rule)
			stack->frames[stack->depth++] =
				state->pc - (walk->is_caller && rule->type != RULE_SIGNAL) * back;
	}
	return cut;
}

void walk_stack(struct user_stack *stack, const struct kprof_copy *copy, struct code_map *map)
{
	struct walk walk;

	walk.machine = machine_of(copy->machine);
	walk.map = map;
	walk.state.copy = copy;
	stack->frames[0] = copy->pc;
	stack->depth = 1;
	stack->cut = CUT_NO_RULE;
	for (int pass = 0; walk.machine && copy->machine != EM_386 && pass < 2; pass++) {
		walk.all_registers = pass;
		walk.is_caller = walk.state.lacked_register = false;
		walk.floor = copy->registers[walk.machine->sp];
		walk.state.word_size = walk.machine->word_size;
		walk.state.pc = copy->pc | (copy->registers[ARM_PC] & walk.machine->thumb_bit);
		walk.state.address = walk.state.reach = 0;
		walk.state.known =
			REGISTER_BIT(walk.machine->link == NR_REGISTERS ? 16 : NR_REGISTERS) - 1;
		memcpy(walk.state.values, copy->registers, sizeof(copy->registers));
		stack->depth = 1;
		stack->cut = follow_frames(&walk, stack);
		if (!stack->cut || !walk.state.lacked_register)
			break;
	}
	if (stack->cut && is_new_arm64_thread(copy)) {
		stack->depth = 1;
		stack->cut = CUT_NONE;
	}
}
