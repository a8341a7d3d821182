// SPDX-License-Identifier: GPL-2.0
/* Names an address from symbols, else PLT stubs, else the bounds in the unwind table. */
#include "symbols/object.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/auxv.h>

#include "base/alloc.h"
#include "base/demangle.h"
#include "symbols/dwarf_files.h"
#include "symbols/dwarf_lines.h"
#include "symbols/eh_frame.h"
#include "symbols/elf_data.h"
#include "symbols/functions.h"
#include "symbols/go.h"
#include "symbols/jit_map.h"
#include "symbols/locate.h"
#include "symbols/plt.h"
#include "symbols/segments.h"

/* The value of a range whose name is now the one to show. Ranks of aliases are lower. */
#define SHOWN UINT64_MAX

struct object {
	const struct debug_search *search;
	struct binary file; /* closed for a JIT's map */
	struct binary debug; /* a debug file or MiniDebugInfo, or closed */
	struct ranges segments;
	struct ranges symbols, stubs, frames;
	struct intern names;
	bool loaded;
	bool changed; /* the file did, so nothing read from it is used */
	bool missed; /* a lookup found no real name */
	bool ambiguous; /* because a JIT reused the address */
	bool unplaced; /* because the offset is in no known segment */
	bool has_symtab;
	const char *fault; /* why a symbol table was not used, or NULL */
};

static struct object *new_object(struct binary *file, const struct debug_search *search)
{
	struct object *object = xcalloc(1, sizeof(*object));

	object->search = search;
	object->file = *file;
	*file = (struct binary){};
	segments_read(&object->segments, &object->file);
	return object;
}

struct error *object_open(struct object **object, int fd, const char *path,
			  const struct debug_search *search)
{
	struct binary file;

	*object = NULL;
	if (!binary_open_fd(&file, fd, path))
		return error_new("%s is not an ELF file, so it has no symbols to read", path);
	*object = new_object(&file, search);
	return NULL;
}

struct error *object_open_vdso(struct object **object, const struct debug_search *search)
{
	struct binary file;

	*object = NULL;
	if (!getauxval(AT_SYSINFO_EHDR))
		return error_new(
			"this process has no vDSO to take names from; boot without vdso=0");
	if (!binary_open_vdso(&file))
		return error_new("the vDSO has no section headers, so it has no symbols to read");
	*object = new_object(&file, search);
	return NULL;
}

struct error *object_open_jit_map(struct object **object, int fd)
{
	struct error *err;

	*object = xcalloc(1, sizeof(**object));
	err = jit_map_read(&(*object)->symbols, &(*object)->names, fd);
	if (err) {
		object_close(*object);
		*object = NULL;
	}
	return err;
}

void object_close(struct object *object)
{
	if (!object)
		return;
	binary_close(&object->file);
	binary_close(&object->debug);
	ranges_free(&object->segments);
	ranges_free(&object->symbols);
	ranges_free(&object->stubs);
	ranges_free(&object->frames);
	intern_free(&object->names);
	free(object);
}

const char *object_build_id(const struct object *object)
{
	return object->file.build_id ?: "";
}

static void read_symbols(struct object *object, const struct binary *from)
{
	uint64_t shift;

	if (!binary_shift(&object->file, from, &shift))
		object->fault =
			"its debug file has code of another size, so it was changed after the two were split; give the debug file of what ran with --symbols";
	else if (!functions_read(&object->symbols, from, &object->file, shift))
		object->fault =
			"its symbol table is compressed in a way that libelf cannot undo; " UNPACK_SECTIONS;
}

static void load_functions(struct object *object)
{
	const struct binary *file = &object->file;

	object->loaded = true;
	if (locate_debug_file(&object->debug, file, NEED_SYMBOLS, object->search)) {
		object->has_symtab = true;
	} else {
		object->has_symtab = binary_nr_symbols(file);
		open_mini_debug_info(&object->debug, file);
	}
	read_symbols(object, file);
	read_symbols(object, &object->debug);
	if (!object->has_symtab)
		go_read(&object->symbols, file);
	functions_finish(&object->symbols);
	plt_read(&object->stubs, file, &object->symbols);
	ranges_finish(&object->stubs, NULL);
	eh_frame_read(&object->frames, file);
	ranges_finish(&object->frames, NULL);
	/* Last, so that it covers a write in the middle of the reading. */
	object->changed = binary_changed(file) || binary_changed(&object->debug);
}

void object_load(struct object *object)
{
	load_functions(object);
	binary_close_fd(&object->file);
	binary_close_fd(&object->debug);
}

struct object *object_of_image(struct binary *file, const struct profile *profile, uint32_t image,
			       const struct debug_search *search)
{
	struct object *object = new_object(file, search);

	if (!binary_has_code(&object->file)) {
		load_functions(object);
		segments_infer(&object->segments, &object->file, &object->symbols, profile, image);
	}
	return object;
}

/* Demangling is slow, so it waits until a function is found. Drops a symbol's @VERSION. */
static void show_name(struct object *object, struct range *range, const char *symbol,
		      const char *suffix)
{
	char *bare, *plain, *name;

	if (range->value == SHOWN)
		return;
	bare = xasprintf("%.*s", (int)strcspn(symbol, "@"), symbol);
	plain = demangle(bare);
	name = xasprintf("%s%s", plain, suffix);
	range->name = intern_string(&object->names, name);
	range->value = SHOWN;
	free(name);
	free(plain);
	free(bare);
}

static void name_frame(struct object *object, struct range *frame)
{
	const struct range *symbol = ranges_at(&object->symbols, frame->start);
	char name[sizeof(UNNAMED_PREFIX) + 16];

	/* Assembly may leave a function's size out. One with a size has said where it ends. */
	if (symbol && !symbol->size) {
		show_name(object, frame, symbol->name, "");
		return;
	}
	snprintf(name, sizeof(name), UNNAMED_PREFIX "%" PRIx64, frame->start);
	show_name(object, frame, name, "");
}

static const struct range *find_code(struct object *object, uint64_t address)
{
	struct range *found = ranges_find(&object->symbols, address);

	if (found) {
		show_name(object, found, found->name, "");
		return found;
	}
	found = ranges_find(&object->stubs, address);
	if (found) {
		show_name(object, found, found->name, "@plt");
		return found;
	}
	found = ranges_find(&object->frames, address);
	if (found && found->value != SHOWN)
		name_frame(object, found);
	return found;
}

static const struct range *find_in_file(struct object *object, uint64_t offset, uint64_t *address)
{
	if (!object->loaded)
		load_functions(object);
	if (object->changed)
		return NULL;
	if (ranges_translate(&object->segments, offset, address))
		return find_code(object, *address);
	object->unplaced = true;
	return NULL;
}

static const struct range *find_in_map(struct object *object, uint64_t address)
{
	const struct range *found = ranges_find(&object->symbols, address);

	if (!found || !jit_map_is_ambiguous(&object->symbols, found, address))
		return found;
	object->ambiguous = true;
	return NULL;
}

/* Whether both of its ends can be given as offsets in the file. */
static bool has_offsets(const struct range *found, uint64_t address, uint64_t offset)
{
	uint64_t before = address - found->start;

	return before <= offset && found->size <= UINT64_MAX - (offset - before);
}

bool object_find(struct object *object, uint64_t offset, struct function *function)
{
	uint64_t address = offset;
	const struct range *found = object->file.elf ? find_in_file(object, offset, &address) :
						       find_in_map(object, address);

	if (found && !has_offsets(found, address, offset))
		found = NULL;
	object->missed |= !found || is_unnamed(found->name);
	if (!found)
		return false;
	function->name = found->name;
	function->start = offset - (address - found->start);
	function->size = found->size;
	return true;
}

const char *object_note(const struct object *object)
{
	if (!object->missed)
		return "";
	if (object->ambiguous)
		return "the JIT put different functions at one address, and its map does not say when; turn off its reuse of code memory";
	if (!object->file.elf)
		return "the JIT's map leaves out some of its code; have the runtime write the map from its start";
	if (object->changed)
		return "the file was rewritten while it was in use; give a copy of the build that ran with --symbols";
	if (object->unplaced && !binary_has_code(&object->file))
		return "the debug file does not say where the code was; give the stripped file too with --symbols";
	if (object->fault)
		return object->fault;
	if (object->has_symtab)
		return "some of its code has no symbol with a size; link it without -x, and give assembly functions a .size";
	if (!strcmp(object->file.path, VDSO_NAME))
		return "the vDSO names only its entry points; install the kernel's debug package";
	if (!object->file.build_id)
		return "the file is stripped and has no build ID; build it again without stripping";
	return "the file is stripped; install its debug package (-dbgsym, -dbg or -debuginfo), set DEBUGINFOD_URLS, or give its debug file with --symbols";
}

static void add_lines_from(const struct object *object, const struct binary *source,
			   struct profile *profile, uint32_t image)
{
	/* This reads every section that libdw will use. */
	Dwarf *dwarf = dwarf_begin_elf(source->elf, DWARF_C_READ, NULL);
	struct dwarf_supplement supplement;
	struct ranges layout = {};
	uint64_t shift;

	if (dwarf_complete(&supplement, dwarf, source, object->search) &&
	    binary_shift(&object->file, source, &shift) && !binary_changed(source)) {
		vec_for_each(segment, &object->segments.all)
			ranges_add(&layout, segment->start, segment->size, NULL,
				   segment->value - shift);
		ranges_finish(&layout, NULL);
		dwarf_add_lines(dwarf, &layout, profile, image);
	}
	ranges_free(&layout);
	dwarf_end(dwarf);
	dwarf_supplement_close(&supplement);
}

void object_add_lines(struct object *object, struct profile *profile, uint32_t image)
{
	struct binary debug = {};

	if (!object->file.elf || object->changed)
		return;
	if (binary_has_dwarf(&object->file))
		add_lines_from(object, &object->file, profile, image);
	else if (locate_debug_file(&debug, &object->file, NEED_DWARF, object->search))
		add_lines_from(object, &debug, profile, image);
	binary_close(&debug);
}
