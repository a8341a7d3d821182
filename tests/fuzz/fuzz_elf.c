// SPDX-License-Identifier: GPL-2.0
/* ELF files, as programs (symbols, PLT stubs and .eh_frame), as a vmlinux and as modules. */
#include <fcntl.h>

#include "fuzz.h"
#include "symbols/binary.h"
#include "symbols/elf.h"
#include "symbols/object.h"
#include "symbols/relocations.h"

#define STRIDE 24

/* A saved profile can hold no other. */
static void check_function(const struct function *function, uint64_t offset)
{
	require(*function->name);
	require(function->start <= offset && offset < function->start + function->size);
}

static void read_as_program(const char *path, size_t size)
{
	static const struct debug_search nowhere;
	struct function function;
	struct object *object;
	struct error *err = object_open(&object, open(path, O_RDONLY), path, &nowhere);

	error_free(err);
	if (!object)
		return;
	for (size_t offset = 0; offset < size; offset += STRIDE)
		if (object_find(object, offset, &function))
			check_function(&function, offset);
	fputs(object_note(object), sink);
	object_close(object);
}

static void read_relocations(const char *path)
{
	struct binary module;

	if (!binary_open(&module, path))
		return;
	for (size_t section = 0; section < MIN(module.sections.count, 4); section++) {
		free(name_in_section(&module, section, 4));
		free(relocation_target(&module, section, 0, 16));
	}
	binary_close(&module);
}

static void read_as_kernel_code(const struct input *file)
{
	struct named_address text = { ".text", 0x1000 };
	const struct image image = { .start = 0x1000, .size = 0x1000, .sections = { &text, 1, 1 } };
	struct symtab kernel = {}, module = {};

	if (accepted(elf_add_kernel(&kernel, file)))
		symtab_finish(&kernel);
	if (accepted(elf_add_module(&module, file, &image)))
		symtab_finish(&module);
	free(elf_module_name(file));
	symtab_free(&kernel);
	symtab_free(&module);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct input file = { .data = memcpy(xmalloc(size), data, size), .size = size };
	const char *path = as_file(data, size);

	read_as_program(path, size);
	read_relocations(path);
	read_as_kernel_code(&file);
	free(file.data);
	return 0;
}
