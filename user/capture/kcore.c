// SPDX-License-Identifier: GPL-2.0
/* Code is taken only if the build that ran is loaded now, and has the function at the same address. */
#include "capture/kcore.h"

#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <stdio.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/text.h"
#include "capture/sysfs.h"
#include "symbols/relocations.h"

#define LARGEST_FUNCTION (1 << 20)

static void read_segments(struct kcore *kcore)
{
	GElf_Phdr segment;
	Elf *elf;

	elf_version(EV_CURRENT);
	elf = elf_begin(kcore->fd, ELF_C_READ, NULL);
	for (int i = 0; elf && gelf_getphdr(elf, i, &segment); i++)
		if (segment.p_type == PT_LOAD)
			ranges_add(&kcore->segments, segment.p_vaddr, segment.p_filesz, NULL,
				   segment.p_offset);
	ranges_finish(&kcore->segments, NULL);
	elf_end(elf);
}

/* Unlike a map, it takes the modules' too, and so has no end of text. */
static void read_symbols(struct symtab *symbols)
{
	FILE *in = fopen("/proc/kallsyms", "re");
	unsigned long long address;
	char type, name[1024];

	while (in && fscanf(in, "%llx %c %1023s%*[^\n]", &address, &type, name) == 3)
		if (address && strchr("tTwW", type) && strcmp(name, "_stext") &&
		    strcmp(name, "_etext"))
			symtab_add(symbols, name, address, 0,
				   type == 'T' ? SYMBOL_GLOBAL :
				   type == 't' ? SYMBOL_LOCAL :
						 SYMBOL_WEAK);
	if (in)
		fclose(in);
	symtab_finish(symbols);
}

struct error *kcore_open(struct kcore *kcore)
{
	*kcore = (struct kcore){ .fd = open("/proc/kcore", O_RDONLY | O_CLOEXEC) };
	if (kcore->fd < 0)
		return error_new(
			"cannot read /proc/kcore (%s); that takes root, CONFIG_PROC_KCORE and no lockdown=confidentiality",
			strerror(errno));
	read_segments(kcore);
	read_symbols(&kcore->symbols);
	if (kcore->symbols.functions.count)
		return NULL;
	kcore_close(kcore);
	return error_new(
		"/proc/kallsyms has no addresses to check /proc/kcore by; set the sysctl kernel.kptr_restrict below 2");
}

void kcore_close(struct kcore *kcore)
{
	close(kcore->fd);
	ranges_free(&kcore->segments);
	symtab_free(&kcore->symbols);
}

static bool is_loaded(struct profile *profile, const struct image *image)
{
	struct image now = { image->kind,    .flags = KPROF_IMAGE_LOADED, .name = image->name,
			     .build_id = "", .start = image->start,	  .size = image->size };

	if (strchr(image->name, '/'))
		return false;
	sysfs_describe_image(profile, &now, "");
	image_free(&now);
	return *now.build_id && !strcmp(now.build_id, image->build_id);
}

static void name_targets(const struct kcore *kcore, struct profile *profile, uint32_t function)
{
	struct image *image = &profile->images.items[profile->functions.items[function].image];
	instruction_list code;

	/* A build with no disassembler saves only the bytes. */
	error_free(disassemble_function(profile, function, NULL, NULL, &code));
	vec_for_each(instruction, &code) {
		const struct symbol *symbol =
			instruction->target ? symtab_lookup(&kcore->symbols, instruction->target) :
					      NULL;
		char *name;

		/* A symbol runs up to the next, over any trampoline or BPF program that has none. */
		if (!symbol || (instruction->target != symbol->address &&
				instruction->target - image->start >= image->size))
			continue;
		name = name_with_offset(symbol->name, instruction->target - symbol->address);
		vec_push(&image->targets, (struct named_address){ profile_string(profile, name),
								  instruction->target });
		free(name);
	}
	vec_free(&code);
}

/* Its image must be loaded. */
static bool copy_function(const struct kcore *kcore, struct profile *profile, uint32_t index)
{
	const struct function *function = &profile->functions.items[index];
	size_t size = MIN(function->size, LARGEST_FUNCTION);
	uint8_t *bytes = xmalloc(size);
	uint64_t offset;
	bool copied = size && symtab_has(&kcore->symbols, function->name, function->start) &&
		      ranges_translate(&kcore->segments, function->start, &offset) &&
		      pread(kcore->fd, bytes, size, offset) == (ssize_t)size;

	if (copied) {
		image_add_text(&profile->images.items[function->image], function->start, bytes,
			       size);
		name_targets(kcore, profile, index);
	}
	free(bytes);
	return copied;
}

static bool is_kernel_code(const struct image *image)
{
	return image->kind == IMAGE_KERNEL || image->kind == IMAGE_MODULE;
}

size_t kcore_copy_sampled(const struct kcore *kcore, struct profile *profile)
{
	bool *seen = xcalloc(profile->functions.count, sizeof(*seen));
	bool *loaded = xcalloc(profile->images.count, sizeof(*loaded));
	size_t missing = 0;

	for (size_t i = 0; i < profile->images.count; i++)
		loaded[i] = is_loaded(profile, &profile->images.items[i]);
	vec_for_each(sample, &profile->samples) {
		const struct location *leaf =
			sample->depth ?
				&profile->locations.items[profile->frames.items[sample->frames]] :
				NULL;

		if (!leaf || leaf->function == NO_INDEX || seen[leaf->function] ||
		    !is_kernel_code(&profile->images.items[leaf->image]))
			continue;
		seen[leaf->function] = true;
		missing += !loaded[leaf->image] || !copy_function(kcore, profile, leaf->function);
	}
	free(loaded);
	free(seen);
	return missing;
}

struct error *disassemble_running(struct profile *profile, uint32_t function, const char *map,
				  const struct debug_search *search, instruction_list *out)
{
	const struct image *image =
		&profile->images.items[profile->functions.items[function].image];
	struct error *err = disassemble_function(profile, function, map, search, out),
		     *other = NULL, *both;
	struct kcore kcore;
	bool copied = false;

	if (!err || !is_kernel_code(image))
		return err;
	if (is_loaded(profile, image) && !(other = kcore_open(&kcore))) {
		copied = copy_function(&kcore, profile, function);
		kcore_close(&kcore);
	}
	both = copied ? disassemble_function(profile, function, map, search, out) :
			error_new("%s%s%s", err->message, other ? "; " : ", or record with --kcore",
				  other ? other->message : "");
	error_free(other);
	error_free(err);
	return both;
}
