// SPDX-License-Identifier: GPL-2.0
/* Reads .opd, and the relocations that fill it in a module or a relocatable kernel. */
#include "symbols/opd.h"

#include <endian.h>
#include <string.h>

#include "symbols/ranges.h"

static Elf_Scn *find_opd(Elf *elf, GElf_Shdr *header)
{
	size_t names;

	if (elf_getshdrstrndx(elf, &names))
		return NULL;
	for (Elf_Scn *scn = NULL; (scn = elf_nextscn(elf, scn)) && gelf_getshdr(scn, header);)
		if (header->sh_type == SHT_PROGBITS &&
		    !strcmp(elf_strptr(elf, names, header->sh_name) ?: "", ".opd"))
			return scn;
	return NULL;
}

static struct code_place *word_at(const struct opd *opd, uint64_t address)
{
	uint64_t offset = address - opd->address;

	return offset % 8 || offset / 8 >= opd->words.count ? NULL : &opd->words.items[offset / 8];
}

static void relocate(struct opd *opd, Elf *elf, Elf_Scn *scn, const GElf_Shdr *header, bool linked)
{
	Elf_Data *data = elf_getdata(scn, NULL);
	Elf_Data *symbols = elf_getdata(elf_getscn(elf, header->sh_link), NULL);
	GElf_Rela rela;
	GElf_Sym symbol;

	for (int i = 0; gelf_getrela(data, i, &rela); i++) {
		struct code_place *word = word_at(opd, rela.r_offset);

		if (word && linked && GELF_R_TYPE(rela.r_info) == R_PPC64_RELATIVE)
			word->value = rela.r_addend;
		else if (word && !linked && GELF_R_TYPE(rela.r_info) == R_PPC64_ADDR64 &&
			 gelf_getsym(symbols, GELF_R_SYM(rela.r_info), &symbol))
			*word = (struct code_place){ symbol.st_value + rela.r_addend,
						     symbol.st_shndx };
	}
}

static void place_words(struct opd *opd, Elf *elf, bool linked)
{
	struct ranges code = {};
	GElf_Shdr header;

	for (Elf_Scn *scn = NULL; (scn = elf_nextscn(elf, scn)) && gelf_getshdr(scn, &header);) {
		if (header.sh_type == SHT_RELA && (linked || header.sh_info == opd->section))
			relocate(opd, elf, scn, &header, linked);
		if (linked && header.sh_flags & SHF_EXECINSTR)
			ranges_add(&code, header.sh_addr, header.sh_size, NULL, elf_ndxscn(scn));
	}
	ranges_finish(&code, NULL);
	vec_for_each(word, &opd->words) {
		const struct range *section = ranges_find(&code, word->value);

		if (section)
			word->section = section->value;
	}
	ranges_free(&code);
}

void opd_read(struct opd *opd, Elf *elf)
{
	GElf_Ehdr file;
	GElf_Shdr header;
	Elf_Scn *scn = gelf_getehdr(elf, &file) && file.e_machine == EM_PPC64 ?
			       find_opd(elf, &header) :
			       NULL;
	const Elf_Data *data = elf_getdata(scn, NULL);

	*opd = (struct opd){};
	if (!data || !data->d_buf)
		return;
	opd->section = elf_ndxscn(scn);
	opd->address = header.sh_addr;
	for (size_t at = 0; data->d_size - at >= 8; at += 8) {
		uint64_t word;

		memcpy(&word, (const char *)data->d_buf + at, sizeof(word));
		word = file.e_ident[EI_DATA] == ELFDATA2MSB ? be64toh(word) : le64toh(word);
		vec_push(&opd->words, (struct code_place){ word, 0 });
	}
	place_words(opd, elf, file.e_type != ET_REL);
}

void opd_free(struct opd *opd)
{
	vec_free(&opd->words);
}

void opd_follow(const struct opd *opd, GElf_Sym *symbol, size_t *section)
{
	const struct code_place *code =
		*section == opd->section ? word_at(opd, symbol->st_value) : NULL;

	if (code && code->section && GELF_ST_TYPE(symbol->st_info) == STT_FUNC) {
		symbol->st_value = code->value;
		*section = code->section;
	}
}
