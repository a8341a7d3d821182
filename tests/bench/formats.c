// SPDX-License-Identifier: GPL-2.0
/* A made-up profile has the kernel's code first and its modules' next, as a dump numbers them. */
#include "formats.h"

#include <inttypes.h>
#include <string.h>

#include "base/alloc.h"

#define CLASSIC_STEP 4

struct dump {
	FILE *out;
	const struct profile *profile;
	uint64_t size;
};

static void put_record(struct dump *dump, enum kprof_record_type type, void *fixed, size_t size,
		       const void *tail, size_t tail_size)
{
	static const char zeros[8];
	size_t padding = -tail_size % 8;

	*(struct kprof_record *)fixed =
		(struct kprof_record){ type, size, size + tail_size + padding };
	fwrite(fixed, 1, size, dump->out);
	fwrite(tail, 1, tail_size, dump->out);
	fwrite(zeros, 1, padding, dump->out);
	dump->size += size + tail_size + padding;
}

#define PUT(dump, type, record, tail, tail_size) \
	put_record(dump, KPROF_RECORD_##type, &(record), sizeof(record), tail, tail_size)

static void put_run(struct dump *dump, const struct run *run)
{
	struct kprof_header header = { .magic = KPROF_MAGIC,
				       .byte_order = KPROF_BYTE_ORDER,
				       .version = KPROF_SNAPSHOT_VERSION,
				       .size = sizeof(header),
				       .word_size = run->word_size };
	struct kprof_run_record record = { .flags = KPROF_RUN_NAMES | KPROF_RUN_IRQS,
					   .hz = run->hz,
					   .period_ns = run->period_ns,
					   .duration_ns = run->duration_ns };

	memcpy(header.run_id, run->id, sizeof(run->id));
	snprintf(header.arch, sizeof(header.arch), "%s", run->arch);
	snprintf(header.release, sizeof(header.release), "%s", run->release);
	snprintf(header.host, sizeof(header.host), "%s", run->host);
	dump->size += fwrite(&header, 1, sizeof(header), dump->out);
	PUT(dump, RUN, record, "", 0);
	vec_for_each(audit, &run->cpus) {
		struct kprof_cpu_record cpu = { .cpu = audit->cpu,
						.active_ns = audit->active_ns,
						.expected = audit->expected,
						.taken = audit->taken,
						.recorded = audit->recorded };

		PUT(dump, CPU, cpu, "", 0);
	}
}

static enum image_kind kind_of(const struct profile *profile, uint32_t image)
{
	return profile->images.items[image].kind;
}

static void put_code(struct dump *dump)
{
	const struct profile *profile = dump->profile;

	vec_for_each(image, &profile->images) {
		struct kprof_image_record record = { .start = image->start,
						     .size = image->size,
						     .flags = image->flags };

		if (image->kind == IMAGE_MODULE)
			PUT(dump, IMAGE, record, image->name, strlen(image->name) + 1);
	}
	vec_for_each(function, &profile->functions) {
		struct kprof_symbol_record record = { .start = function->start,
						      .size = function->size,
						      .image = function->image };

		if (kind_of(profile, function->image) != IMAGE_FILE)
			PUT(dump, SYMBOL, record, function->name, strlen(function->name) + 1);
	}
	vec_for_each(location, &profile->locations) {
		enum image_kind kind = kind_of(profile, location->image);
		struct kprof_location_record record = {
			.address = location->address,
			.image = kind == IMAGE_MODULE ? location->image : 0,
			.symbol = location->function + 1,
		};

		if (kind != IMAGE_FILE)
			PUT(dump, LOCATION, record, "", 0);
	}
}

static void put_counts(struct dump *dump)
{
	vec_for_each(sample, &dump->profile->samples) {
		uint64_t location = dump->profile->frames.items[sample->frames] + 1;
		struct kprof_sample_record record = {
			.count = sample->count,
			.cpu = sample->cpu,
			.context = sample->context,
			.kind = sample->kind,
			.kernel_depth = sample->context != KPROF_CONTEXT_USER,
			.irq = sample->irq,
		};

		PUT(dump, SAMPLE, record, &location, record.kernel_depth * sizeof(location));
	}
	vec_for_each(irq, &dump->profile->irqs) {
		struct kprof_irq_record record = { .cpu = irq->cpu,
						   .irq = irq->irq,
						   .type = irq->type,
						   .handler = irq->handler + 1,
						   .count = irq->count,
						   .total_ns = irq->total_ns,
						   .max_ns = irq->max_ns };
		size_t used = KPROF_IRQ_BUCKETS;

		while (!irq->buckets[used - 1])
			used--;
		snprintf(record.name, sizeof(record.name), "%s", irq->name);
		PUT(dump, IRQ, record, irq->buckets, used * sizeof(*irq->buckets));
	}
}

void write_dump(FILE *out, const struct profile *profile)
{
	struct dump dump = { .out = out, .profile = profile };
	struct kprof_end_record end;

	put_run(&dump, &profile->runs.items[0]);
	put_code(&dump);
	put_counts(&dump);
	end.size = dump.size + sizeof(end);
	PUT(&dump, END, end, "", 0);
}

void write_classic(FILE *out, const struct profile *profile)
{
	const struct image *kernel = &profile->images.items[0];
	size_t count = 1 + kernel->size / CLASSIC_STEP;
	uint32_t *words = xcalloc(count, sizeof(*words));

	words[0] = CLASSIC_STEP;
	vec_for_each(sample, &profile->samples) {
		const struct location *location =
			&profile->locations.items[profile->frames.items[sample->frames]];

		if (!location->image)
			words[1 + (location->address - kernel->start) / CLASSIC_STEP] +=
				sample->count;
	}
	fwrite(words, sizeof(*words), count, out);
	free(words);
}

void write_map(FILE *out, const struct profile *profile)
{
	const struct image *kernel = &profile->images.items[0];

	fprintf(out, "%016" PRIx64 " T _stext\n", kernel->start);
	vec_for_each(function, &profile->functions)
		if (!function->image)
			fprintf(out, "%016" PRIx64 " T %s\n", function->start, function->name);
	fprintf(out, "%016" PRIx64 " T _etext\n", kernel->start + kernel->size);
}
