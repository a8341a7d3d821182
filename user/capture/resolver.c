// SPDX-License-Identifier: GPL-2.0
/* Gives each user address its file, and carries the kernel's names over. */
#include "capture/resolver.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/text.h"
#include "capture/procfs.h"
#include "capture/syscalls.h"
#include "capture/sysfs.h"
#include "capture/waiter.h"

#define DELETED " (deleted)"
#define NR_RECENT 127

/* One snapshot on its way in. The arrays give the profile's index for each of its own. */
struct batch {
	struct resolver *resolver;
	struct builder *builder;
	const struct profile *snapshot;
	uint32_t *images, *functions, *tasks;
	uint32_t *locations; /* of the kernel and its modules alone */

	/* Neighbouring frames are mostly in one mapping. */
	const struct mapping *last_mapping;
	uint32_t last_image;

	/* A few callers are in most stacks. */
	struct recent_location {
		const struct mapping *mapping;
		uint64_t address;
		uint32_t task, location;
	} recent[NR_RECENT];
};

void resolver_init(struct resolver *resolver, struct history *history)
{
	*resolver = (struct resolver){ .history = history };
	builder_init(&resolver->builder);
}

static void close_jit_map(struct resolver *resolver, struct image_source *source)
{
	if (source->jit_map < 0)
		return;
	close(source->jit_map);
	source->jit_map = -1;
	resolver->history->files.spare_fds++;
}

void resolver_free(struct resolver *resolver)
{
	vec_for_each(source, &resolver->sources) {
		close_jit_map(resolver, source);
		object_close(source->jit_names);
	}
	vec_free(&resolver->sources);
	vec_free(&resolver->syscall_names);
	intern_free(&resolver->syscalls);
	builder_free(&resolver->builder);
}

static struct image_source *source_of(struct resolver *resolver, uint32_t image)
{
	while (resolver->sources.count <= image)
		vec_push(&resolver->sources,
			 (struct image_source){ .file = NO_INDEX, .jit_map = -1 });
	return &resolver->sources.items[image];
}

/* sysfs is read only for an image that is new, and only while it is still loaded. */
static void add_kernel_images(struct batch *batch, struct profile *snapshot)
{
	struct profile *profile = &batch->builder->profile;
	size_t known = *profile->images.items[0].build_id ? profile->images.count : 0;
	bool is_new;

	for (size_t i = 0; i < snapshot->images.count; i++) {
		struct image *from = &snapshot->images.items[i], *to;

		if (from->kind == IMAGE_UNMAPPED)
			continue;
		batch->images[i] =
			builder_image(batch->builder, from->kind, from->name, from->load, &is_new);
		if (!is_new && (known || from->kind != IMAGE_KERNEL))
			continue;
		to = &profile->images.items[batch->images[i]];
		to->flags = from->flags;
		to->start = from->start;
		to->size = from->size;
		sysfs_describe_image(profile, to, "");
	}
}

static uint32_t kernel_function(struct batch *batch, uint32_t index)
{
	if (index != NO_INDEX && batch->functions[index] == NO_INDEX) {
		struct function copy = batch->snapshot->functions.items[index];

		copy.image = batch->images[copy.image];
		batch->functions[index] = builder_function(batch->builder, &copy);
	}
	return index == NO_INDEX ? NO_INDEX : batch->functions[index];
}

static uint32_t kernel_location(struct batch *batch, uint32_t index)
{
	const struct location *from = &batch->snapshot->locations.items[index];

	return builder_location(batch->builder, batch->images[from->image],
				kernel_function(batch, from->function), from->address,
				&(bool){ false });
}

static uint32_t generated_location(struct batch *batch, uint32_t index,
				   const struct raw_sample *when)
{
	uint64_t address = batch->snapshot->locations.items[index].address;
	const struct mapping *code;
	struct function function;
	bool is_new;

	if (history_lookup(batch->resolver->history, 0, NULL, when, address, &code) != LOOKUP_FOUND)
		return kernel_location(batch, index);
	function = (struct function){ builder_image(batch->builder, IMAGE_UNKNOWN, "[generated]", 0,
						    &is_new),
				      code->name, code->start, code->size };
	return builder_location(batch->builder, function.image,
				builder_function(batch->builder, &function), address, &is_new);
}

static uint32_t unmapped_location(struct builder *builder, enum lookup_result why)
{
	static const char *const notes[] = {
		[LOOKUP_NOTHING] =
			"its mapping was not seen: the process was in another PID namespace, or gone before /proc was read; record from the host, on a kernel with perf events",
		[LOOKUP_AMBIGUOUS] =
			"two files were mapped at that address in turn, between one page fault and the next; record a stretch with just one",
		[LOOKUP_DOUBTFUL] =
			"the kernel's records of mappings were lost then; record with fewer processes starting, and no CPU hotplug",
	};
	bool is_new;
	uint32_t image = builder_image(builder, IMAGE_UNMAPPED, "[unmapped]", why, &is_new);

	if (is_new)
		builder->profile.images.items[image].note =
			profile_string(&builder->profile, notes[why]);
	return builder_location(builder, image, NO_INDEX, 0, &is_new);
}

static uint32_t file_image(struct resolver *resolver, const struct mapping *mapping, uint32_t tid)
{
	struct profile *profile = &resolver->builder.profile;
	struct files *files = &resolver->history->files;
	char *path = xstrdup(mapping->name);
	uint32_t image;
	bool is_new;

	if (ends_with(path, DELETED))
		path[strlen(path) - strlen(DELETED)] = '\0';
	files_load(files, mapping->file, (struct file_place){ tid, mapping->start, mapping->size });
	image = builder_image(&resolver->builder, IMAGE_FILE, basename(path),
			      files->entries.items[mapping->file].content, &is_new);
	if (is_new) {
		profile->images.items[image].path = profile_string(profile, path);
		source_of(resolver, image)->file = mapping->file;
	}
	free(path);
	return image;
}

static uint32_t anonymous_image(struct batch *batch, uint32_t task)
{
	const struct raw_task *raw = &batch->snapshot->raw_tasks.items[task];
	uint32_t pid = batch->snapshot->tasks.items[task].pid;
	uint32_t image = builder_image(batch->builder, IMAGE_ANONYMOUS, "[anonymous]",
				       (raw->start_ns + raw->exec_id) ^ (uint64_t)pid << 40,
				       &(bool){ false });
	struct image_source *source = source_of(batch->resolver, image);

	source->pid = pid;
	source->start_ns = raw->start_ns;
	return image;
}

static uint32_t mapped_location(struct batch *batch, uint32_t task, const struct mapping *mapping,
				uint64_t address)
{
	if (mapping != batch->last_mapping)
		batch->last_image = mapping->file == NO_INDEX ?
					    anonymous_image(batch, task) :
					    file_image(batch->resolver, mapping,
						       batch->snapshot->tasks.items[task].tid);
	batch->last_mapping = mapping;
	if (mapping->file != NO_INDEX)
		address += mapping->offset - mapping->start;
	return builder_location(batch->builder, batch->last_image, NO_INDEX, address,
				&(bool){ false });
}

/* NO_INDEX for a caller that is in no code: what passed for a frame pointer was not one. */
static uint32_t user_location(struct batch *batch, uint32_t task, const struct raw_sample *when,
			      uint64_t address, bool is_caller)
{
	struct recent_location *recent;
	const struct mapping *mapping;
	enum lookup_result result =
		history_lookup(batch->resolver->history, batch->snapshot->tasks.items[task].pid,
			       &batch->snapshot->raw_tasks.items[task], when, address, &mapping);

	if (result != LOOKUP_FOUND)
		return is_caller ? NO_INDEX : unmapped_location(batch->builder, result);
	recent = &batch->recent[(uint32_t)address % NR_RECENT];
	if (recent->mapping != mapping || recent->address != address || recent->task != task)
		*recent =
			(struct recent_location){ mapping, address, task,
						  mapped_location(batch, task, mapping, address) };
	return recent->location;
}

static const char *name_syscall(struct resolver *resolver, const struct raw_sample *raw)
{
	uint32_t key[] = { raw->syscall_arch, raw->syscall };
	uint32_t index = intern_bytes(&resolver->syscalls, key, sizeof(key));

	if (index == resolver->syscall_names.count) {
		char *name = raw->syscall_arch ? syscall_name(raw->syscall_arch, raw->syscall) :
						 xstrdup("");

		vec_push(&resolver->syscall_names,
			 profile_string(&resolver->builder.profile, name));
		free(name);
	}
	return resolver->syscall_names.items[index];
}

/* NO_INDEX where the stack cannot go on. */
static uint32_t convert_frame(struct batch *batch, uint32_t index, uint32_t task,
			      const struct raw_sample *raw, bool *in_user)
{
	const struct location *location = &batch->snapshot->locations.items[index];
	enum image_kind kind = batch->snapshot->images.items[location->image].kind;
	bool is_caller = *in_user;

	*in_user = kind == IMAGE_UNMAPPED;
	if (*in_user)
		return user_location(batch, task, raw, location->address, is_caller);
	if (kind == IMAGE_UNKNOWN)
		return generated_location(batch, index, raw);
	return batch->locations[index] = kernel_location(batch, index);
}

static void add_sample(struct batch *batch, const struct sample *from, const struct raw_sample *raw)
{
	const struct profile *snapshot = batch->snapshot;
	const uint32_t *given = snapshot->frames.items, *known = batch->locations;
	size_t depth = 0, most = MIN(from->depth, 2 * KPROF_MAX_DEPTH), first = from->frames;
	uint32_t frames[2 * KPROF_MAX_DEPTH];
	struct sample sample = *from;
	bool in_user = false;

	for (; depth < most; depth++) {
		uint32_t index = given[first + depth];

		frames[depth] = known[index];
		if (frames[depth] != NO_INDEX)
			continue;
		frames[depth] = convert_frame(batch, index, from->task, raw, &in_user);
		if (frames[depth] == NO_INDEX) {
			sample.flags |= SAMPLE_TRUNCATED;
			break;
		}
	}
	sample.depth = depth;
	if (batch->tasks[from->task] == NO_INDEX)
		batch->tasks[from->task] =
			builder_task(batch->builder, &snapshot->tasks.items[from->task]);
	sample.task = batch->tasks[from->task];
	sample.syscall = name_syscall(batch->resolver, raw);
	builder_sample(batch->builder, &sample, frames);
}

static uint32_t *unknown_indices(size_t count)
{
	return memset(xreallocarray(NULL, count + 1, sizeof(uint32_t)), 0xff,
		      count * sizeof(uint32_t));
}

void resolver_add(struct resolver *resolver, struct profile *snapshot, const bool *wanted)
{
	struct batch batch = {
		.resolver = resolver,
		.builder = &resolver->builder,
		.snapshot = snapshot,
		.images = unknown_indices(snapshot->images.count),
		.functions = unknown_indices(snapshot->functions.count),
		.locations = unknown_indices(snapshot->locations.count),
		.tasks = unknown_indices(snapshot->tasks.count),
	};

	builder_run(batch.builder, snapshot->runs.items);
	add_kernel_images(&batch, snapshot);
	for (size_t i = 0; i < snapshot->samples.count; i++)
		if (!wanted || wanted[snapshot->samples.items[i].task])
			add_sample(&batch, &snapshot->samples.items[i],
				   &snapshot->raw_samples.items[i]);
	for (size_t i = 0; i < snapshot->waits.count; i++) {
		struct sample *wait = &snapshot->waits.items[i];

		trim_to_waiter(snapshot, wait);
		if (!wanted || wanted[wait->task])
			add_sample(&batch, wait, &snapshot->raw_waits.items[i]);
	}
	vec_for_each(irq, &snapshot->irqs) {
		if (irq->handler != NO_INDEX)
			irq->handler = kernel_location(&batch, irq->handler);
		builder_irq(batch.builder, irq);
	}
	free(batch.images);
	free(batch.functions);
	free(batch.locations);
	free(batch.tasks);
}

/* A JIT goes on writing its map, so that is read afresh each time, until its process has gone. */
static void read_jit_map(struct resolver *resolver, struct image_source *source)
{
	struct files *files = &resolver->history->files;
	struct process_life life;
	bool alive = procfs_life(source->pid, &life) && life.start_ns <= source->start_ns;
	int fd = source->jit_map >= 0	     ? fcntl(source->jit_map, F_DUPFD_CLOEXEC, 0) :
		 alive || !source->jit_names ? procfs_open_jit_map(source->pid, source->start_ns) :
					       -1;
	struct error *err;

	if (fd < 0)
		return;
	if (alive && source->jit_map < 0 && files->spare_fds) {
		source->jit_map = fcntl(fd, F_DUPFD_CLOEXEC, 0);
		files->spare_fds -= source->jit_map >= 0;
	}
	lseek(fd, 0, SEEK_SET);
	object_close(source->jit_names);
	err = object_open_jit_map(&source->jit_names, fd);
	source->refusal = err ? profile_string(&resolver->builder.profile, err->message) : NULL;
	error_free(err);
	if (!alive)
		close_jit_map(resolver, source);
}

/* NULL for an image that is not user code, or has no names. */
static struct object *object_of(struct resolver *resolver, uint32_t image)
{
	const struct image_source *source = source_of(resolver, image);

	return source->file == NO_INDEX ? source->jit_names :
					  files_object(&resolver->history->files, source->file);
}

static void describe_image(struct resolver *resolver, uint32_t index)
{
	struct profile *profile = &resolver->builder.profile;
	struct image *image = &profile->images.items[index];
	const struct object *object = object_of(resolver, index);
	const char *note = source_of(resolver, index)->refusal ?:
				   "it is in no file; have the JIT write /tmp/perf-PID.map";

	if (image->kind == IMAGE_FILE) {
		const struct mapped_file *file =
			&resolver->history->files.entries.items[source_of(resolver, index)->file];

		image->build_id = profile_string(profile, file->build_id);
		note = file->failure;
	}
	image->note = profile_string(profile, object ? object_note(object) : note);
}

static void name_locations(struct resolver *resolver)
{
	struct profile *profile = &resolver->builder.profile;

	vec_for_each(location, &profile->locations) {
		struct function function = { .image = location->image };
		struct object *object = object_of(resolver, location->image);

		if (!object || (location->function != NO_INDEX &&
				profile->images.items[location->image].kind == IMAGE_FILE))
			continue;
		location->function = object_find(object, location->address, &function) ?
					     builder_function(&resolver->builder, &function) :
					     NO_INDEX;
	}
}

void resolver_save_lines(struct resolver *resolver)
{
	struct files *files = &resolver->history->files;
	bool named = false;

	for (size_t i = 0; i < resolver->sources.count; i++) {
		uint32_t file = resolver->sources.items[i].file;

		if (file == NO_INDEX || !files->entries.items[file].unmapped ||
		    files_can_reopen(files, file))
			continue;
		if (!named)
			name_locations(resolver);
		named = true;
		files_add_lines(files, file, &resolver->builder.profile, i);
	}
}

void resolver_name(struct resolver *resolver, bool lines)
{
	struct profile *profile = &resolver->builder.profile;

	for (size_t i = 0; i < profile->images.count; i++)
		if (profile->images.items[i].kind == IMAGE_ANONYMOUS)
			read_jit_map(resolver, source_of(resolver, i));
	name_locations(resolver);
	for (size_t i = 0; i < profile->images.count; i++) {
		enum image_kind kind = profile->images.items[i].kind;

		if (kind == IMAGE_FILE || kind == IMAGE_ANONYMOUS)
			describe_image(resolver, i);
		if (kind == IMAGE_FILE && lines)
			files_add_lines(&resolver->history->files, source_of(resolver, i)->file,
					profile, i);
	}
}
