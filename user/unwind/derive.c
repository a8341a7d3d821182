// SPDX-License-Identifier: GPL-2.0
/*
 * Follows the code forward to a return, keeping each register as a sum or a load of the first
 * ones. Every path that returns undoes the same frame, so one path is enough. A call that never
 * returns may be followed by other code, so paths with no calls are tried first.
 */
#include "unwind/derive.h"

#include "base/vec.h"

#define MOST_STEPS 4096
#define MOST_STORES 24
#define UNKNOWN UINT8_MAX

/* What base + offset was at the start; or the word that was there. */
struct value {
	uint8_t base;
	bool loaded;
	int32_t offset;
};

struct path {
	uint64_t place;
	struct value registers[NR_REGISTERS];
	struct {
		struct value address, value;
	} stores[MOST_STORES];
	unsigned int nr_stores;
	struct value sp_at_call; /* the highest */
};

struct search {
	const struct machine *machine;
	effect_reader *read;
	void *context;
	uint64_t goal; /* a place, or 0 for a return */
	struct intern visited;
	VEC(struct path) paths, after_calls;
};

static const struct value unknown = { .base = UNKNOWN };

static bool is_address(struct value value)
{
	return value.base != UNKNOWN && !value.loaded;
}

static struct value sum(struct value value, int32_t offset)
{
	if (offset &&
	    (!is_address(value) || __builtin_add_overflow(value.offset, offset, &value.offset)))
		return unknown;
	return value;
}

static unsigned int find_store(const struct path *path, struct value address)
{
	unsigned int i = 0;

	while (i < path->nr_stores && (path->stores[i].address.base != address.base ||
				       path->stores[i].address.offset != address.offset))
		i++;
	return i;
}

static struct value load(const struct path *path, struct value address)
{
	unsigned int i = find_store(path, address);

	if (!is_address(address))
		return unknown;
	address.loaded = true;
	return i < path->nr_stores ? path->stores[i].value : address;
}

/* Only a register's first value is ever restored. Returns false if there is no room. */
static bool store(struct path *path, const struct machine *machine, struct value address,
		  struct value value)
{
	unsigned int i = find_store(path, address);
	bool is_saved = value.base != UNKNOWN && (value.loaded || value.base == machine->link ||
						  machine->callee_saved & REGISTER_BIT(value.base));

	if (!is_address(address) || (address.base != machine->sp && address.base != machine->fp) ||
	    (i == path->nr_stores && !is_saved))
		return true;
	if (i == MOST_STORES)
		return false;
	path->stores[i].address = address;
	path->stores[i].value = value;
	path->nr_stores += i == path->nr_stores;
	return true;
}

static void clobber(struct path *path, uint32_t registers)
{
	for (; registers; registers &= registers - 1)
		path->registers[__builtin_ctz(registers)] = unknown;
}

static bool transfer(struct path *path, const struct machine *machine, bool is_load,
		     unsigned int target, struct value address)
{
	if (is_load)
		path->registers[target] = load(path, address);
	return is_load || store(path, machine, address, path->registers[target]);
}

static bool apply(struct path *path, const struct machine *machine, const struct effect *effect)
{
	for (const struct move *move = effect->moves; move < effect->moves + effect->nr_moves;
	     move++) {
		struct value address = sum(path->registers[move->base], move->offset);
		bool is_load = move->type == MOVE_LOAD || move->type == MOVE_LOAD_LIST;
		uint64_t targets =
			move->type >= MOVE_LOAD_LIST ? effect->list : REGISTER_BIT(move->target);

		if (move->type == MOVE_SUM) {
			path->registers[move->target] = address;
			continue;
		}
		for (; targets; targets &= targets - 1, address = sum(address, machine->word_size))
			if (!transfer(path, machine, is_load, __builtin_ctzll(targets), address))
				return false;
	}
	clobber(path, effect->clobbered);
	return true;
}

static void return_from_call(struct path *path, const struct machine *machine)
{
	struct value sp = path->registers[machine->sp];

	clobber(path, ~(machine->callee_saved | REGISTER_BIT(machine->sp)));
	if (is_address(sp) &&
	    (sp.base != path->sp_at_call.base || sp.offset > path->sp_at_call.offset))
		path->sp_at_call = sp;
}

static struct recipe recipe_of(struct value value, unsigned int target)
{
	return (struct recipe){ NULL, value.offset, value.base, value.loaded, target };
}

static bool finish(struct frame_rule *rule, const struct path *path, const struct machine *machine)
{
	struct value sp = path->registers[machine->sp];
	bool pushed = machine->link == NR_REGISTERS;
	struct value link = pushed ? load(path, sp) : path->registers[machine->link];
	struct value cfa = sum(sp, pushed ? 8 : 0);

	/* A function that calls has a frame. With none, the path has fallen into the next function. */
	if (!is_address(cfa) || link.base == UNKNOWN ||
	    (sp.base == path->sp_at_call.base && sp.offset <= path->sp_at_call.offset))
		return false;
	rule->type = RULE_DERIVED;
	rule->cfa = recipe_of(cfa, 0);
	rule->return_address = recipe_of(link, 0);
	for (uint64_t left = machine->callee_saved; left; left &= left - 1) {
		unsigned int number = __builtin_ctzll(left);
		struct value value = path->registers[number];

		if (value.base == number && !value.loaded && !value.offset)
			rule->kept |= REGISTER_BIT(number);
		else if (value.base != UNKNOWN)
			rule_save(rule, machine, recipe_of(value, number));
	}
	return true;
}

/* The path began at the function's start, so its stores are where the caller's registers went. */
static bool finish_at_goal(struct frame_rule *rule, const struct path *path,
			   const struct machine *machine)
{
	unsigned int base = is_address(path->registers[machine->sp]) ? machine->sp : machine->fp;
	struct value now = path->registers[base];
	uint64_t wanted = machine->callee_saved | REGISTER_BIT(machine->link);

	if (now.base != machine->sp || now.loaded || now.offset == INT32_MIN)
		return false;
	memset(rule, 0, sizeof(*rule));
	rule->type = RULE_DERIVED;
	rule->cfa = (struct recipe){ .base = base, .offset = -now.offset };
	for (unsigned int i = 0; i < path->nr_stores; i++) {
		struct value address = path->stores[i].address, value = path->stores[i].value;
		struct recipe recipe = { NULL, address.offset, BASE_CFA, true, value.base };

		if (address.base != machine->sp || !is_address(value) || value.offset ||
		    !(wanted & REGISTER_BIT(value.base)))
			continue;
		wanted &= ~REGISTER_BIT(value.base);
		if (value.base == machine->link)
			rule->return_address = recipe;
		else
			rule_save(rule, machine, recipe);
	}
	return rule->return_address.load;
}

/* Returns whether the path reaches the goal. It leaves the paths that fork off it for later. */
static bool follow(struct search *search, struct path *path)
{
	for (;;) {
		size_t steps = search->visited.keys.count;
		struct effect effect;
		uint64_t target;

		if (search->goal && path->place == search->goal)
			return true;
		if (steps == MOST_STEPS ||
		    intern_bytes(&search->visited, &path->place, sizeof(path->place)) < steps)
			return false;
		effect = search->read(search->context, path->place);
		if (effect.flow == FLOW_STOP || !apply(path, search->machine, &effect))
			return false;
		if (effect.flow == FLOW_RETURN)
			return !search->goal;
		target = path->place + effect.distance;
		path->place = effect.flow == FLOW_JUMP ? target : path->place + effect.size;
		if (effect.flow == FLOW_BRANCH) {
			size_t fork = vec_push(&search->paths, *path);

			search->paths.items[fork].place = target;
		} else if (effect.flow == FLOW_CALL) {
			return_from_call(path, search->machine);
			vec_push(&search->after_calls, *path);
			return false;
		}
	}
}

static bool search_from(struct frame_rule *rule, struct search search, uint64_t place,
			bool after_call)
{
	struct path path = { .place = place, .sp_at_call = unknown };
	size_t resumed = 0;
	bool found;

	for (unsigned int i = 0; i < NR_REGISTERS; i++)
		path.registers[i].base = i;
	if (after_call)
		return_from_call(&path, search.machine);
	while (!(found = follow(&search, &path) &&
			 (search.goal ? finish_at_goal : finish)(rule, &path, search.machine))) {
		if (search.paths.count)
			path = search.paths.items[--search.paths.count];
		else if (resumed < search.after_calls.count)
			path = search.after_calls.items[resumed++];
		else
			break;
	}
	intern_free(&search.visited);
	vec_free(&search.paths);
	vec_free(&search.after_calls);
	return found;
}

bool derive_rule(struct frame_rule *rule, const struct machine *machine, uint64_t place,
		 bool after_call, effect_reader *read, void *context)
{
	return search_from(rule,
			   (struct search){ .machine = machine, .read = read, .context = context },
			   place, after_call);
}

bool derive_rule_from_prologue(struct frame_rule *rule, const struct machine *machine,
			       uint64_t prologue, uint64_t place, effect_reader *read,
			       void *context)
{
	return search_from(
		rule,
		(struct search){
			.machine = machine, .read = read, .context = context, .goal = place },
		prologue, false);
}
