/* SPDX-License-Identifier: GPL-2.0 */
/* Builds a profile of one run from parts, keeping one copy of each. */
#ifndef KPROF_CAPTURE_BUILDER_H
#define KPROF_CAPTURE_BUILDER_H

#include "profile/profile.h"

/* Each set numbers its part as the profile does. */
struct builder {
	struct profile profile;
	struct intern images, functions, locations, tasks, samples, waits, irqs;
	uint32_t first_moment;
};

void builder_init(struct builder *builder);
void builder_free(struct builder *builder);

/* These return an index. They copy the strings that they are given. */

/* identity tells apart images of one kind and name. A new one has only its kind and name set. */
uint32_t builder_image(struct builder *builder, enum image_kind kind, const char *name,
		       uint64_t identity, bool *is_new);
uint32_t builder_function(struct builder *builder, const struct function *function);
uint32_t builder_location(struct builder *builder, uint32_t image, uint32_t function,
			  uint64_t address, bool *is_new);
uint32_t builder_task(struct builder *builder, const struct task *task);

/* A sample or a wait. Adds to the count of an equal one, if there is one. Its syscall must be the profile's string. */
void builder_sample(struct builder *builder, const struct sample *sample, const uint32_t *frames);
void builder_irq(struct builder *builder, const struct irq_stat *irq);

/* Extends the run by a later stretch of itself. */
void builder_run(struct builder *builder, const struct run *more);

#endif
