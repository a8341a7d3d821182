// SPDX-License-Identifier: GPL-2.0
/* Reading symbols is slow, so it waits for a checkpoint, or until a file is about to be lost. */
#include "capture/user_code.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/text.h"

#define DELETED " (deleted)"
#define NOT_YET \
	"its names had not been read when this checkpoint was written; give it with --symbols"

static struct image new_image(enum image_kind kind, const char *name, const char *note)
{
	return (struct image){
		.kind = kind, .name = name, .path = "", .note = note, .build_id = ""
	};
}

static struct code_source *source_of(struct user_code *code, uint32_t image)
{
	while (code->source_of.count <= image)
		vec_push(&code->source_of, NO_INDEX);
	if (code->source_of.items[image] == NO_INDEX)
		code->source_of.items[image] = vec_push(
			&code->sources, (struct code_source){ .image = image, .jit_map = -1 });
	return &code->sources.items[code->source_of.items[image]];
}

uint32_t user_code_unmapped(struct user_code *code, enum lookup_result why)
{
	static const char *const notes[] = {
		[LOOKUP_NOTHING] =
			"its mapping was not seen: the process was in another PID namespace, or gone before /proc was read; record from the host, on a kernel with perf events",
		[LOOKUP_AMBIGUOUS] =
			"two files were mapped at that address in turn, while one count was gathered; record a stretch with just one",
		[LOOKUP_DOUBTFUL] =
			"the kernel's records of mappings were lost then; record with fewer processes starting, and no CPU hotplug",
	};
	const struct image image = new_image(IMAGE_UNMAPPED, "[unmapped]", notes[why]);
	bool is_new;

	return builder_location(code->builder, builder_image(code->builder, &image, why, &is_new),
				NO_INDEX, 0, &is_new);
}

static void set_note(struct user_code *code, uint32_t index, const char *note)
{
	struct image *image = &code->builder->profile.images.items[index];

	if (!strcmp(image->note, note))
		return;
	image->note = profile_string(&code->builder->profile, note);
	checkpoint_amend_note(code->checkpoint, index);
}

static void name_locations(struct user_code *code, struct code_source *source,
			   struct object *object)
{
	vec_for_each(index, &source->locations) {
		struct location *location = &code->builder->profile.locations.items[*index];
		struct function function = { .image = source->image };
		uint32_t found = object_find(object, location->address, &function) ?
					 builder_function(code->builder, &function) :
					 NO_INDEX;

		if (found != location->function)
			checkpoint_amend_symbol(code->checkpoint, *index);
		location->function = found;
	}
	set_note(code, source->image, object_note(object));
}

static void name_file(struct user_code *code, struct code_source *source, struct file_place place)
{
	struct object *object;

	if (!source->locations.count)
		return;
	object = files_symbols(code->files, source->file, place);
	if (object)
		name_locations(code, source, object);
	else
		set_note(code, source->image, source->file->failure);
	source->locations.count = 0;
}

/* Copies of one build under one path are one image. The file remembers which. */
static struct code_source *file_source(struct user_code *code, struct mapped_file *file)
{
	struct image image = new_image(IMAGE_FILE, "", NOT_YET);
	struct code_source *source;
	char *path;

	if (file->source < code->sources.count && code->sources.items[file->source].file == file)
		return &code->sources.items[file->source];
	path = xstrdup(file->path);
	if (ends_with(path, DELETED))
		path[strlen(path) - strlen(DELETED)] = '\0';
	image.name = last_component(path);
	image.path = path;
	image.build_id = file->build_id;
	source = source_of(code,
			   builder_image(code->builder, &image, *file->build_id ? 0 : file->serial,
					 &(bool){ false }));
	free(path);
	if (source->file)
		name_file(code, source, source->file->witness);
	source->file = file;
	file->source = source - code->sources.items;
	return source;
}

static struct code_source *anonymous_source(struct user_code *code, uint32_t pid,
					    const struct raw_task *raw)
{
	const struct image image =
		new_image(IMAGE_ANONYMOUS, "[anonymous]",
			  "it is in no ELF file; have the JIT write /tmp/perf-PID.map");
	uint64_t identity = (raw->start_ns + raw->exec_id) ^ (uint64_t)pid << 40;
	struct code_source *source =
		source_of(code, builder_image(code->builder, &image, identity, &(bool){ false }));

	source->pid = pid;
	source->start_ns = raw->start_ns;
	return source;
}

uint32_t user_code_location(struct user_code *code, const struct mapping *mapping, uint64_t address,
			    const struct task *task, const struct raw_task *raw)
{
	struct mapped_file *file = mapping->file;
	struct code_source *source =
		file ? file_source(code, file) : anonymous_source(code, task->pid, raw);
	bool is_new;
	uint32_t location =
		builder_location(code->builder, source->image, NO_INDEX,
				 address + (file ? mapping->offset - mapping->start : 0), &is_new);

	if (!is_new)
		return location;
	vec_push(&source->locations, location);
	if (file && file->fd < 0 && file->st.st_ino)
		name_file(code, source,
			  (struct file_place){ task->tid, mapping->start, mapping->size });
	return location;
}

static void close_jit_map(struct user_code *code, struct code_source *source)
{
	if (source->jit_map < 0)
		return;
	close(source->jit_map);
	source->jit_map = -1;
	code->files->spare_fds++;
}

static void read_jit_map(struct user_code *code, struct code_source *source, int fd)
{
	struct object *object;
	struct error *err;
	struct stat st;

	if (fstat(fd, &st) ||
	    (st.st_size == source->jit_map_size && source->named == source->locations.count))
		return;
	source->jit_map_size = st.st_size;
	source->named = source->locations.count;
	lseek(fd, 0, SEEK_SET);
	err = object_open_jit_map(&object, fcntl(fd, F_DUPFD_CLOEXEC, 0));
	if (err)
		set_note(code, source->image, err->message);
	else
		name_locations(code, source, object);
	error_free(err);
	object_close(object);
}

/* A JIT goes on writing its map, so that is read again as it grows, until its process has gone. */
static void name_anonymous(struct user_code *code, struct code_source *source)
{
	struct process_life life;
	bool alive = procfs_life(source->pid, &life) && life.start_ns <= source->start_ns;
	int fd = source->jit_map >= 0 ?
			 source->jit_map :
			 jit_maps_open(&code->files->jit_maps, source->pid, source->start_ns);

	if (fd >= 0)
		read_jit_map(code, source, fd);
	if (fd >= 0 && source->jit_map < 0 && code->files->spare_fds) {
		source->jit_map = fd;
		code->files->spare_fds--;
	} else if (fd != source->jit_map) {
		close(fd);
	}
	if (!alive) {
		close_jit_map(code, source);
		source->pid = 0;
	}
}

void user_code_name(struct user_code *code, bool lines)
{
	vec_for_each(source, &code->sources) {
		if (source->pid)
			name_anonymous(code, source);
		if (source->file)
			name_file(code, source, source->file->witness);
		if (source->file && lines)
			files_add_lines(code->files, source->file, &code->builder->profile,
					source->image);
	}
}

void user_code_name_closing(struct user_code *code, bool lines)
{
	vec_for_each(source, &code->sources) {
		if (source->pid && jit_maps_is_leaving(&code->files->jit_maps, source->pid))
			name_anonymous(code, source);
		if (!source->file || !source->file->unmapped)
			continue;
		name_file(code, source, source->file->witness);
		if (lines && !files_can_reopen(code->files, source->file))
			files_add_lines(code->files, source->file, &code->builder->profile,
					source->image);
	}
}

void user_code_forget_unused(struct user_code *code)
{
	vec_for_each(source, &code->sources) {
		if (!source->file || source->file->in_use || source->file->fd >= 0)
			continue;
		name_file(code, source, source->file->witness);
		source->file = NULL;
	}
}

void user_code_clear(struct user_code *code)
{
	vec_for_each(source, &code->sources) {
		close_jit_map(code, source);
		vec_free(&source->locations);
	}
	vec_free(&code->sources);
	vec_free(&code->source_of);
}
