// SPDX-License-Identifier: GPL-2.0
/* Sums a function's samples by offset, and then matches the offsets with instructions. */
#include "analysis/annotation.h"

#include "base/demangle.h"
#include "base/text.h"

#define NEAR_SPOTS 3

/* A C++ name has colons of its own, so the name is never split. */
static bool is_spelled(const char *image, const char *function, const char *name)
{
	size_t length = strlen(image);

	return !strcmp(function, name) || (starts_with(name, image) && name[length] == ':' &&
					   !strcmp(function, name + length + 1));
}

static bool is_called(const struct profile *profile, const struct function *function,
		      const char *name)
{
	const char *image = profile->images.items[function->image].name;
	char *plain = demangle(function->name);
	bool same = is_spelled(image, function->name, name) || is_spelled(image, plain, name);

	free(plain);
	return same;
}

/* Only a build ID shows that two runs had the same instructions. */
static uint32_t identify(struct intern *known, struct labels *labels, const struct sample *sample,
			 uint32_t index)
{
	const char *build_id = labels->profile->images.items[index].build_id;
	uint64_t key[] = { label_sample(labels, KEY_SYMBOL, sample), (uintptr_t)build_id,
			   *build_id ? 0 : index };

	return intern_bytes(known, key, sizeof(key));
}

static int compare_spots(const void *left, const void *right)
{
	const struct spot *a = left, *b = right;

	return COMPARE(a->type != SPOT_CHARGED, b->type != SPOT_CHARGED) ?:
		       COMPARE(a->offset, b->offset)			 ?:
									   COMPARE(a->type, b->type);
}

/* Makes one spot of those at each offset. An instruction sorts first, and so takes the samples. */
static void join_spots(struct annotation *annotation)
{
	struct spot *last = NULL;
	size_t count = 0;

	vec_sort(&annotation->spots, compare_spots);
	vec_for_each(spot, &annotation->spots) {
		if (!last || last->offset != spot->offset ||
		    (last->type == SPOT_CHARGED) != (spot->type == SPOT_CHARGED)) {
			last = &annotation->spots.items[count++];
			*last = *spot;
			continue;
		}
		amount_add(&last->amount, spot->amount);
		last->late += spot->late;
		last->location = MIN(last->location, spot->location);
	}
	annotation->spots.count = count;
}

static void add_sample(struct annotation *annotation, const struct profile *profile,
		       const struct sample *sample, struct amount amount)
{
	uint32_t index = profile->frames.items[sample->frames];
	const struct location *location = &profile->locations.items[index];
	struct spot spot = { SPOT_CHARGED, .text = "", .location = NO_INDEX, .amount = amount };

	if (sample_has_instruction(sample)) {
		spot.type = SPOT_STRAY;
		spot.offset =
			location->address - profile->functions.items[location->function].start;
		spot.location = location->nr_lines ? index : NO_INDEX;
		spot.late = sample->kind == KPROF_KIND_LATE ? sample->count : 0;
	}
	vec_push(&annotation->spots, spot);
	amount_add(&annotation->amount, amount);
}

static int compare_annotations(const void *left, const void *right)
{
	const struct annotation *a = left, *b = right;

	return COMPARE(b->amount.weight, a->amount.weight) ?: COMPARE(a->function, b->function);
}

void annotations_build(annotation_list *list, struct labels *labels,
		       const struct selection *selection, const char *name)
{
	const struct profile *profile = labels->profile;
	struct intern known = {};

	*list = (annotation_list){};
	for (size_t i = 0; i < labels->series->count; i++) {
		const struct sample *sample = &labels->series->items[i];
		const struct location *location;
		uint32_t index;

		if (!selection->chosen[i] || !sample->depth)
			continue;
		location = &profile->locations.items[profile->frames.items[sample->frames]];
		if (location->function == NO_INDEX ||
		    !is_called(profile, &profile->functions.items[location->function], name))
			continue;
		index = identify(&known, labels, sample, location->image);
		if (index == list->count)
			vec_push(list, (struct annotation){ .function = location->function });
		add_sample(&list->items[index], profile, sample, sample_amount(selection, sample));
	}
	vec_for_each(annotation, list) {
		join_spots(annotation);
		annotation->share = selection_share(selection, annotation->amount);
	}
	vec_sort(list, compare_annotations);
	intern_free(&known);
}

void annotations_free(annotation_list *list)
{
	vec_for_each(annotation, list) {
		vec_free(&annotation->spots);
		vec_free(&annotation->instructions);
	}
	vec_free(list);
}

void annotation_place(struct annotation *annotation, const struct profile *profile)
{
	uint64_t start = profile->functions.items[annotation->function].start;

	vec_for_each(instruction, &annotation->instructions)
		vec_push(&annotation->spots, (struct spot){ .type = SPOT_INSTRUCTION,
							    .offset = instruction->address - start,
							    .text = instruction->text,
							    .location = NO_INDEX });
	join_spots(annotation);
}

void annotation_mark_cold(struct annotation *annotation, double threshold)
{
	struct spot *spots = annotation->spots.items;
	size_t count = annotation->spots.count;

	vec_for_each(spot, &annotation->spots)
		spot->cold = true;
	for (size_t i = 0; i < count; i++) {
		size_t reach = spots[i].type == SPOT_CHARGED ? 0 : NEAR_SPOTS;

		if (!spots[i].amount.samples ||
		    percent(spots[i].amount.weight, annotation->amount.weight) < threshold)
			continue;
		for (size_t near = i - MIN(i, reach); near <= i + reach && near < count; near++)
			spots[near].cold = false;
	}
}
