// SPDX-License-Identifier: GPL-2.0
/* Finds the file that holds a function, and the function's place in that file. */
#include "symbols/code.h"

#include "base/alloc.h"
#include "symbols/kernel.h"
#include "symbols/locate.h"
#include "symbols/relocations.h"
#include "symbols/segments.h"

static struct error *not_found(const struct image *image, const struct run *run)
{
	if (image->kind == IMAGE_KERNEL)
		return error_new(
			"found no vmlinux of the build that ran (%s, %s%s); install that kernel's debug package, or give its vmlinux with -m",
			run->release, *image->build_id ? "build ID " : "by its anchors and names",
			image->build_id);
	if (!*image->build_id)
		return error_new("the profile has no build ID to check a file of %s against; %s",
				 image->name,
				 image->kind == IMAGE_MODULE ?
					 "use kprof record while the module is loaded" :
					 "link it with --build-id, and record again");
	return error_new(
		"found no code of the build of %s that ran (build ID %s); give %s with --symbols",
		image->name, image->build_id,
		image->kind == IMAGE_MODULE ? "that build's .ko" :
					      "that file itself, and not only its debug file,");
}

static struct error *not_in_file(const struct binary *file)
{
	return error_new("%s has no code where the profile has this function; copy the file again",
			 file->path);
}

/* A size from kallsyms runs up to the next symbol, which may be past the end of the section. */
static bool copy_bytes(struct code *code, const struct binary *file, uint64_t offset, uint64_t room)
{
	const Elf_Data *data;

	code->size = MIN(code->function->size, room);
	data = code->size ? elf_getdata_rawchunk(file->elf, offset, code->size, ELF_T_BYTE) : NULL;
	if (data)
		code->bytes = memcpy(xmalloc(code->size), data->d_buf, code->size);
	return data;
}

static bool copy_from_section(struct code *code, const struct binary *file, const GElf_Shdr *header,
			      uint64_t into)
{
	return header->sh_type == SHT_PROGBITS && header->sh_flags & SHF_EXECINSTR &&
	       into < header->sh_size &&
	       copy_bytes(code, file, header->sh_offset + into, header->sh_size - into);
}

static struct error *read_kernel(struct code *code, const struct binary *file,
				 const struct profile *profile)
{
	uint64_t shift = 0;
	struct error *err =
		kernel_load_map(&code->kernel, file->path, profile, code->function->image, &shift);

	if (err)
		return err;
	code->linked = code->function->start - shift;
	vec_for_each(section, &file->sections)
		if (copy_from_section(code, file, &section->header,
				      code->linked - section->header.sh_addr))
			return NULL;
	return not_in_file(file);
}

static struct error *read_module(struct code *code, struct binary *found, const struct image *image)
{
	const struct binary *file = &code->module;

	code->module = *found;
	*found = (struct binary){};
	if (!image->sections.count)
		return error_new(
			"the section addresses of %s were hidden; record as root, with the sysctl kernel.kptr_restrict below 2",
			image->name);
	vec_for_each(placed, &image->sections) {
		const struct binary_section *section = binary_section(file, placed->name);

		/* Init text is freed, and other text may then be given its addresses. */
		if (!section || placed->address - image->start >= image->size)
			continue;
		code->linked = code->function->start - placed->address;
		code->section = section - file->sections.items;
		if (copy_from_section(code, file, &section->header, code->linked))
			return NULL;
	}
	return not_in_file(file);
}

static struct error *read_user(struct code *code, struct binary *file,
			       const struct profile *profile, const struct debug_search *search)
{
	uint64_t start = code->function->start;
	struct ranges segments = {};
	const struct range *segment;
	bool copied;

	segments_read(&segments, file);
	segment = ranges_find(&segments, start);
	copied = segment && copy_bytes(code, file, start, segment->size - (start - segment->start));
	ranges_translate(&segments, start, &code->linked);
	ranges_free(&segments);
	if (!copied)
		return not_in_file(file);
	code->user = object_of_image(file, profile, code->function->image, search);
	return NULL;
}

/* False if the profile does not have them. */
static bool take_saved_bytes(struct code *code, const struct image *image, const char *arch)
{
	code->machine = !strcmp(arch, "x86_64")	 ? EM_X86_64 :
			!strcmp(arch, "aarch64") ? EM_AARCH64 :
						   EM_NONE;
	vec_for_each(text, &image->texts) {
		if (text->start != code->function->start || code->machine == EM_NONE)
			continue;
		code->bytes = memcpy(xmalloc(text->size), text->bytes, text->size);
		code->size = text->size;
		code->linked = text->start;
		code->saved = image;
		return true;
	}
	return false;
}

struct error *code_open(struct code *code, const struct profile *profile, uint32_t index,
			const char *map, const struct debug_search *search)
{
	const struct function *function = &profile->functions.items[index];
	const struct image *image = &profile->images.items[function->image];
	struct binary file;
	struct error *err;

	*code = (struct code){ .function = function };
	if (take_saved_bytes(code, image, profile->runs.items[image->run].arch))
		return NULL;
	if (image->kind != IMAGE_KERNEL && image->kind != IMAGE_MODULE && image->kind != IMAGE_FILE)
		return error_new(
			"it is generated code, which no file holds; ask its generator for a listing, as with bpftool prog dump jited");
	if (!locate_image(&file, profile, function->image, NEED_CODE, map, search))
		return not_found(image, &profile->runs.items[image->run]);

	code->machine = file.header.e_machine;
	if (code->machine != EM_X86_64 && code->machine != EM_AARCH64)
		err = error_new("%s is neither x86-64 nor arm64 code; use kprof report --by line",
				file.path);
	else if (image->kind == IMAGE_KERNEL)
		err = read_kernel(code, &file, profile);
	else if (image->kind == IMAGE_MODULE)
		err = read_module(code, &file, image);
	else
		err = read_user(code, &file, profile, search);
	binary_close(&file);
	return err;
}

void code_close(struct code *code)
{
	free(code->bytes);
	symtab_free(&code->kernel);
	object_close(code->user);
	binary_close(&code->module);
}

char *code_name(struct code *code, uint64_t address)
{
	uint64_t into = address - code->linked, offset = code->function->start + into;
	const struct symbol *symbol;
	struct function other;

	if (into < code->size)
		return name_with_offset(code->function->name, into);
	for (size_t i = 0; code->saved && i < code->saved->targets.count; i++)
		if (code->saved->targets.items[i].address == address)
			return xstrdup(code->saved->targets.items[i].name);
	if (code->module.elf)
		return name_in_section(&code->module, code->section, address);
	if (code->user)
		return object_find(code->user, offset, &other) ?
			       name_with_offset(other.name, offset - other.start) :
			       NULL;
	symbol = symtab_lookup(&code->kernel, address);
	return symbol ? name_with_offset(symbol->name, address - symbol->address) : NULL;
}
