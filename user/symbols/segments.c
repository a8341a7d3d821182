// SPDX-License-Identifier: GPL-2.0
/* Reads program headers. objcopy --only-keep-debug does not keep their offsets. */
#include "symbols/segments.h"

#include "base/text.h"
#include "profile/unnamed.h"

static bool is_code(const GElf_Phdr *segment)
{
	return segment->p_type == PT_LOAD && segment->p_flags & PF_X;
}

static bool is_lost(const struct binary *binary, const GElf_Phdr *segment)
{
	return segment->p_filesz != segment->p_memsz && !binary_has_code(binary);
}

void segments_read(struct ranges *segments, const struct binary *binary)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(binary->elf, i, &segment); i++)
		if (is_code(&segment) && !is_lost(binary, &segment))
			ranges_add(segments, segment.p_offset, segment.p_filesz, NULL,
				   segment.p_vaddr);
	ranges_finish(segments, NULL);
}

/* From its name if that is an address, or else from the one symbol of its name. */
static bool address_of(const struct function *function, const struct ranges *symbols,
		       uint64_t *address)
{
	const struct range *found = NULL;

	if (is_unnamed(function->name)) {
		/* prelink may have moved the file that gave the name. */
		*address = strtoull(function->name + strlen(UNNAMED_PREFIX), NULL, 16);
		found = ranges_at(symbols, *address);
		return found && found->size == function->size;
	}
	vec_for_each(symbol, &symbols->all) {
		if (symbol->size != function->size || strcmp(symbol->name, function->name))
			continue;
		if (found && found->start != symbol->start)
			return false;
		found = symbol;
	}
	if (found)
		*address = found->start;
	return found;
}

static void infer_segment(struct ranges *segments, const GElf_Phdr *segment,
			  const struct ranges *symbols, const struct profile *profile,
			  uint32_t image)
{
	vec_for_each(function, &profile->functions) {
		uint64_t address, into;

		if (function->image != image || !address_of(function, symbols, &address))
			continue;
		into = address - segment->p_vaddr;
		/* A segment moves by whole pages. */
		if (into >= segment->p_memsz || into > function->start ||
		    (address - function->start) % 4096)
			continue;
		ranges_add(segments, function->start - into, segment->p_memsz, NULL,
			   segment->p_vaddr);
		return;
	}
}

void segments_infer(struct ranges *segments, const struct binary *binary,
		    const struct ranges *symbols, const struct profile *profile, uint32_t image)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(binary->elf, i, &segment); i++)
		if (is_code(&segment) && is_lost(binary, &segment))
			infer_segment(segments, &segment, symbols, profile, image);
	ranges_finish(segments, NULL);
}
