// SPDX-License-Identifier: GPL-2.0
/* Reads a module's RELA sections: in the file, each reference out of a section is zero. */
#include "symbols/relocations.h"

#include <inttypes.h>

#include "base/alloc.h"
#include "base/text.h"

char *name_with_offset(const char *name, int64_t offset)
{
	if (!offset)
		return xstrdup(name);
	return xasprintf("%s%c%#" PRIx64, name, offset < 0 ? '-' : '+',
			 offset < 0 ? -(uint64_t)offset : (uint64_t)offset);
}

static const char *symbol_name(const struct binary *module, const struct binary_section *table,
			       const GElf_Sym *symbol)
{
	return elf_strptr(module->elf, table->header.sh_link, symbol->st_name) ?: "";
}

char *name_in_section(const struct binary *module, size_t section, uint64_t offset)
{
	const struct binary_section *table = binary_section(module, ".symtab");
	Elf_Data *data = section_data(table);
	GElf_Sym symbol;

	for (int i = 1; gelf_getsym(data, i, &symbol); i++)
		if (symbol.st_shndx == section && offset - symbol.st_value < symbol.st_size)
			return name_with_offset(symbol_name(module, table, &symbol),
						offset - symbol.st_value);
	return name_with_offset(module->sections.items[section].name, offset);
}

/* x86 counts from the end of the instruction, and the addend makes up for that. */
static bool counts_from_end(const struct binary *module, const GElf_Rela *relocation)
{
	unsigned int type = GELF_R_TYPE(relocation->r_info);

	return module->header.e_machine == EM_X86_64 &&
	       (type == R_X86_64_PC32 || type == R_X86_64_PLT32 || type == R_X86_64_GOTPCREL);
}

static char *name_target(const struct binary *module, const GElf_Rela *relocation, uint64_t end)
{
	const struct binary_section *table = binary_section(module, ".symtab");
	uint64_t addend = relocation->r_addend;
	GElf_Sym symbol;

	if (!gelf_getsym(section_data(table), GELF_R_SYM(relocation->r_info), &symbol))
		return xstrdup("unknown");
	if (counts_from_end(module, relocation))
		addend += end - relocation->r_offset;
	if (GELF_ST_TYPE(symbol.st_info) == STT_SECTION && symbol.st_shndx < module->sections.count)
		return name_in_section(module, symbol.st_shndx, addend);
	return name_with_offset(symbol_name(module, table, &symbol), addend);
}

char *relocation_target(const struct binary *module, size_t section, uint64_t offset, size_t size)
{
	char *names = NULL;

	vec_for_each(list, &module->sections) {
		GElf_Rela relocation;
		Elf_Data *data;

		if (list->header.sh_type != SHT_RELA || list->header.sh_info != section)
			continue;
		data = section_data(list);
		/* An x86 store of an address to a variable has two. */
		for (int i = 0; gelf_getrela(data, i, &relocation); i++) {
			char *name;

			if (relocation.r_offset - offset >= size)
				continue;
			name = name_target(module, &relocation, offset + size);
			append(&names, "%s%s", names ? ", " : "", name);
			free(name);
		}
	}
	return names;
}
