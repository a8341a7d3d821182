// SPDX-License-Identifier: GPL-2.0
/* libdw splits .eh_frame into entries; this decodes the addresses in them. */
#include "symbols/eh_frame.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

#define FORMAT_MASK 0x0f

struct reader {
	const unsigned char *ident;
	Elf_Data *data;
	uint64_t address; /* of the section */
	Dwarf_Off cie; /* the last one used, and its encoding */
	uint8_t encoding;
};

/* 0 for a format of no fixed width, which no linker gives to an address. */
static size_t width_of(const struct reader *reader, uint8_t encoding)
{
	switch (encoding & FORMAT_MASK & ~DW_EH_PE_signed) {
	case DW_EH_PE_absptr:
		return reader->ident[EI_CLASS] == ELFCLASS64 ? 8 : 4;
	case DW_EH_PE_udata2:
		return 2;
	case DW_EH_PE_udata4:
		return 4;
	case DW_EH_PE_udata8:
		return 8;
	default:
		return 0;
	}
}

static uint64_t read_value(const struct reader *reader, const uint8_t *at, size_t width)
{
	bool big = reader->ident[EI_DATA] == ELFDATA2MSB;
	uint64_t value = 0, sign = 1ULL << (8 * width - 1);

	for (size_t i = 0; i < width; i++)
		value = value << 8 | at[big ? i : width - 1 - i];
	return reader->encoding & DW_EH_PE_signed ? (value ^ sign) - sign : value;
}

static uint8_t encoding_of(const struct reader *reader, const Dwarf_CIE *cie)
{
	size_t at = 0;

	if (cie->augmentation[0] != 'z')
		return cie->augmentation[0] ? DW_EH_PE_omit : DW_EH_PE_absptr;
	for (const char *letter = cie->augmentation + 1; *letter; letter++) {
		if (*letter == 'S' || *letter == 'B' || *letter == 'G')
			continue;
		if (at >= cie->augmentation_data_size)
			return DW_EH_PE_omit;
		if (*letter == 'R')
			return cie->augmentation_data[at];
		if (*letter == 'P' && width_of(reader, cie->augmentation_data[at]))
			at += width_of(reader, cie->augmentation_data[at]);
		else if (*letter != 'L')
			return DW_EH_PE_omit;
		at++;
	}
	return DW_EH_PE_absptr;
}

static void use_cie(struct reader *reader, Dwarf_Off offset)
{
	Dwarf_CFI_Entry entry;
	Dwarf_Off next;

	if (offset == reader->cie)
		return;
	reader->cie = offset;
	reader->encoding = DW_EH_PE_omit;
	if (offset < reader->data->d_size &&
	    !dwarf_next_cfi(reader->ident, reader->data, true, offset, &next, &entry) &&
	    dwarf_cfi_cie_p(&entry))
		reader->encoding = encoding_of(reader, &entry.cie);
}

static void add_frame(struct ranges *frames, struct reader *reader, const Dwarf_FDE *fde)
{
	uint64_t start, size;
	size_t width;

	use_cie(reader, fde->CIE_pointer);
	width = width_of(reader, reader->encoding);
	if (!width || fde->end - fde->start < (ptrdiff_t)(2 * width))
		return;
	start = read_value(reader, fde->start, width);
	size = read_value(reader, fde->start + width, width);
	if ((reader->encoding & ~FORMAT_MASK) == DW_EH_PE_pcrel)
		start += reader->address + (fde->start - (const uint8_t *)reader->data->d_buf);
	else if (reader->encoding & ~FORMAT_MASK)
		return;
	if (reader->ident[EI_CLASS] == ELFCLASS32)
		start &= UINT32_MAX;
	/* A linker may leave the entry of a function that it dropped, at address 0. */
	if (start)
		ranges_add(frames, start, size, NULL, 0);
}

void eh_frame_read(struct ranges *frames, const struct binary *binary)
{
	const struct binary_section *section = binary_section(binary, ".eh_frame");
	struct reader reader = { binary->header.e_ident, section_data(section), .cie = -1,
				 .encoding = DW_EH_PE_omit };
	Dwarf_CFI_Entry entry;
	Dwarf_Off next;

	if (!reader.data)
		return;
	reader.address = section->header.sh_addr;
	for (Dwarf_Off at = 0; !dwarf_next_cfi(reader.ident, reader.data, true, at, &next, &entry);
	     at = next)
		if (!dwarf_cfi_cie_p(&entry))
			add_frame(frames, &reader, &entry.fde);
}
