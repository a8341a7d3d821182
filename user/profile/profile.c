// SPDX-License-Identifier: GPL-2.0
/* Creates and frees the in-memory profile, and names its enums. */
#include "profile/profile.h"

#include "base/macros.h"

void profile_init(struct profile *profile, const char *origin)
{
	*profile = (struct profile){ .step = 1 };
	profile->origin = profile_string(profile, origin);
}

void profile_free(struct profile *profile)
{
	vec_for_each(run, &profile->runs) {
		vec_free(&run->cpus);
		vec_free(&run->anchors);
	}
	vec_for_each(image, &profile->images)
		vec_free(&image->sections);
	vec_free(&profile->runs);
	vec_free(&profile->images);
	vec_free(&profile->functions);
	vec_free(&profile->locations);
	vec_free(&profile->frames);
	vec_free(&profile->samples);
	intern_free(&profile->strings);
}

const char *profile_string(struct profile *profile, const char *string)
{
	return intern_string(&profile->strings, string);
}

uint32_t profile_add_run(struct profile *profile)
{
	const char *empty = profile_string(profile, "");
	struct run run = { .host = empty, .release = empty, .arch = empty };

	return vec_push(&profile->runs, run);
}

uint32_t profile_add_image(struct profile *profile, uint32_t run, enum image_kind kind,
			   const char *name)
{
	struct image image = {
		.kind = kind,
		.run = run,
		.name = profile_string(profile, name),
		.build_id = profile_string(profile, ""),
	};

	return vec_push(&profile->images, image);
}

void profile_add_kernel(struct profile *profile, uint32_t run, uint32_t *kernel, uint32_t *unknown)
{
	*kernel = profile_add_image(profile, run, IMAGE_KERNEL, "vmlinux");
	*unknown = profile_add_image(profile, run, IMAGE_UNKNOWN, "unknown");
	profile->images.items[*kernel].flags = KPROF_IMAGE_LOADED;
}

uint32_t profile_kernel(const struct profile *profile, uint32_t run)
{
	vec_for_each(image, &profile->images)
		if (image->kind == IMAGE_KERNEL && image->run == run)
			return image - profile->images.items;
	return NO_INDEX;
}

const char *source_name(enum kprof_source source)
{
	static const char *const names[] = {
		[KPROF_SOURCE_TIMER] = "timer",
	};

	_Static_assert(ARRAY_SIZE(names) == KPROF_NR_SOURCES, "a source has no name");
	return names[source];
}

const char *context_name(enum kprof_context context)
{
	static const char *const names[] = {
		[KPROF_CONTEXT_USER] = "user",	     [KPROF_CONTEXT_KERNEL] = "kernel",
		[KPROF_CONTEXT_SOFTIRQ] = "softirq", [KPROF_CONTEXT_HARDIRQ] = "hardirq",
		[KPROF_CONTEXT_IDLE] = "idle",
	};

	_Static_assert(ARRAY_SIZE(names) == KPROF_NR_CONTEXTS, "a context has no name");
	return names[context];
}
