// SPDX-License-Identifier: GPL-2.0
/* Decodes which GOT slot each stub jumps through, as linkers order stubs in many ways. */
#include "symbols/plt.h"

#include <endian.h>

#include "base/text.h"

/* musl lacks it. */
#ifndef R_AARCH64_IRELATIVE
#define R_AARCH64_IRELATIVE 1032
#endif

#define ARM64_BTI_C 0xd503245f
#define ARM64_BR_X17 0xd61f0220
#define ARM64_LONGEST_STUB 24

struct plt {
	const struct binary *binary;
	const struct ranges *symbols;
	struct ranges slots;
	struct ranges *stubs;
};

static bool is_irelative(const struct binary *binary, uint32_t type)
{
	return (binary->header.e_machine == EM_X86_64 && type == R_X86_64_IRELATIVE) ||
	       (binary->header.e_machine == EM_AARCH64 && type == R_AARCH64_IRELATIVE);
}

static const char *target_of(const struct plt *plt, const struct binary_section *relocations,
			     const GElf_Rela *relocation)
{
	const struct binary *binary = plt->binary;
	const struct binary_section *table;
	GElf_Sym symbol;

	if (is_irelative(binary, GELF_R_TYPE(relocation->r_info))) {
		const struct range *resolver = ranges_at(plt->symbols, relocation->r_addend);

		return resolver ? resolver->name : NULL;
	}
	if (!GELF_R_SYM(relocation->r_info) ||
	    relocations->header.sh_link >= binary->sections.count)
		return NULL;
	table = &binary->sections.items[relocations->header.sh_link];
	if (!gelf_getsym(section_data(table), GELF_R_SYM(relocation->r_info), &symbol))
		return NULL;
	return elf_strptr(binary->elf, table->header.sh_link, symbol.st_name);
}

static bool get_relocation(Elf_Data *data, int index, GElf_Rela *relocation)
{
	GElf_Rel plain;

	if (data->d_type == ELF_T_RELA)
		return gelf_getrela(data, index, relocation);
	if (!gelf_getrel(data, index, &plain))
		return false;
	*relocation = (GElf_Rela){ plain.r_offset, plain.r_info, 0 };
	return true;
}

static void read_slots(struct plt *plt, const struct binary_section *section)
{
	Elf_Data *data = section_data(section);
	GElf_Rela relocation;

	for (int i = 0; data && get_relocation(data, i, &relocation); i++) {
		const char *name = target_of(plt, section, &relocation);

		if (name && *name)
			ranges_add(&plt->slots, relocation.r_offset, 0, name, 0);
	}
}

static void add_stub(struct plt *plt, uint64_t start, uint64_t size, uint64_t slot)
{
	const struct range *target = ranges_at(&plt->slots, slot);

	if (target)
		ranges_add(plt->stubs, start, size, target->name, 0);
}

static uint32_t load32(const uint8_t *at)
{
	uint32_t value;

	memcpy(&value, at, sizeof(value));
	return le32toh(value);
}

/* Gives the size of the entry. */
static size_t read_x86_stub(struct plt *plt, const uint8_t *code, size_t left, uint64_t address)
{
	bool endbr = left >= 16 && (load32(code) | 1 << 24) == 0xfb1e0ff3;
	bool is_32_bit = plt->binary->header.e_machine == EM_386;
	const uint8_t *jump = code + (endbr ? 4 : 0);
	const struct binary_section *got;
	int32_t operand;
	size_t size;

	jump += *jump == 0xf2; /* bnd */
	if (jump[0] != 0xff)
		return 16;
	operand = load32(jump + 2);
	/* A stub that is never bound lazily has only a nop after its jump. */
	size = !endbr && code[7] == 0x90 && (jump > code || code[6] == 0x66) ? 8 : 16;

	if (jump[1] == 0x25) {
		add_stub(plt, address, size,
			 is_32_bit ? (uint32_t)operand : address + (jump + 6 - code) + operand);
	} else if (jump[1] == 0xa3 && is_32_bit) { /* relative to %ebx */
		got = binary_section(plt->binary, ".got.plt") ?:
								binary_section(plt->binary, ".got");
		if (got)
			add_stub(plt, address, size, (uint32_t)(got->header.sh_addr + operand));
	}
	return size;
}

/* [bti c;] adrp x16, PAGE; ldr x17, [x16, OFFSET]; ...; br x17. Gives how far to go on. */
static size_t read_arm64_stub(struct plt *plt, const uint8_t *code, size_t left, uint64_t address)
{
	size_t first = load32(code) == ARM64_BTI_C ? 4 : 0;
	uint32_t adrp, ldr;
	int64_t pages;

	if (left < first + 16)
		return 4;
	adrp = load32(code + first);
	ldr = load32(code + first + 4);
	if ((adrp & 0x9f00001f) != 0x90000010 || (ldr & 0xffc003ff) != 0xf9400211)
		return 4;
	pages = (adrp >> 5 & 0x7ffff) << 2 | (adrp >> 29 & 3);
	pages = (pages ^ 1 << 20) - (1 << 20);

	for (size_t size = first + 16; size <= MIN(left, ARM64_LONGEST_STUB); size += 4) {
		if (load32(code + size - 4) != ARM64_BR_X17)
			continue;
		add_stub(plt, address, size,
			 ((address + first) & ~0xfffULL) + pages * 4096 + (ldr >> 10 & 0xfff) * 8);
		return size;
	}
	return 4;
}

static void read_stubs(struct plt *plt, const struct binary_section *section)
{
	bool arm64 = plt->binary->header.e_machine == EM_AARCH64;
	const Elf_Data *data = section_data(section);

	for (size_t at = 0; data && at + 8 <= data->d_size;)
		at += (arm64 ? read_arm64_stub : read_x86_stub)(plt, (uint8_t *)data->d_buf + at,
								data->d_size - at,
								section->header.sh_addr + at);
}

void plt_read(struct ranges *stubs, const struct binary *binary, const struct ranges *symbols)
{
	static const char *const names[] = { ".plt", ".plt.sec", ".plt.got", ".iplt" };
	struct plt plt = { .binary = binary, .symbols = symbols, .stubs = stubs };
	unsigned int machine = binary->header.e_machine;

	if (machine != EM_X86_64 && machine != EM_386 && machine != EM_AARCH64)
		return;
	vec_for_each(section, &binary->sections)
		if (section->header.sh_flags & SHF_ALLOC &&
		    (section->header.sh_type == SHT_RELA || section->header.sh_type == SHT_REL))
			read_slots(&plt, section);
	ranges_finish(&plt.slots, NULL);
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		read_stubs(&plt, binary_section(binary, names[i]));
	ranges_free(&plt.slots);
}
