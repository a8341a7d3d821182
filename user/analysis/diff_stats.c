// SPDX-License-Identifier: GPL-2.0
/*
 * Margins of error for a difference of shares. Each textbook margin is too narrow in some
 * corner, and a long tail of rows finds that corner, so the widest one counts.
 */
#include "analysis/diff_stats.h"

#include <math.h>

#include "base/macros.h"

#define NORMAL 0 /* in place of degrees of freedom */

/* The chance of a value further from 0 than t. Student's has a finite series in the angle. */
static double tails(double t, size_t freedom)
{
	double angle, term, sum = 0;
	size_t odd = freedom % 2;

	if (freedom == NORMAL)
		return erfc(t / M_SQRT2);
	angle = atan(t / sqrt(freedom));
	term = odd ? sin(angle) * cos(angle) : sin(angle);
	for (size_t i = 2 + odd; i <= freedom; i += 2) {
		sum += term;
		term *= freedom / (freedom + t * t) * (i - 1) / i;
	}
	return 1 - (odd ? (angle + sum) * M_2_PI : sum);
}

static double critical_value(double chance, size_t freedom)
{
	double low = 1e-3, high = 1e15;

	while (high > low * (1 + 1e-9)) {
		double middle = sqrt(low * high);

		if (tails(middle, freedom) > chance)
			low = middle;
		else
			high = middle;
	}
	return high;
}

void confidence_init(struct confidence *confidence, double chance, size_t files)
{
	*confidence = (struct confidence){ .normal = critical_value(chance, NORMAL) };
	for (size_t freedom = 1; freedom < files; freedom++)
		vec_push(&confidence->student, critical_value(chance, freedom));
}

void confidence_free(struct confidence *confidence)
{
	vec_free(&confidence->student);
}

/* Between whole degrees of freedom, the value's logarithm is close to linear in their inverse. */
static double student(const struct confidence *confidence, double freedom)
{
	size_t whole = MAX(freedom, 1);
	double at = confidence->student.items[whole - 1], next = confidence->student.items[whole];

	return at * pow(next / at, (1 - whole / freedom) * (whole + 1));
}

/* Agresti and Caffo's: with one sample added inside the row and one outside, 0 has a variance. */
static double padded_variance(const struct estimate *side)
{
	double samples = side->samples + 2, share = (side->share * side->samples + 1) / samples;

	return share * (1 - share) / samples;
}

/*
 * If one side is much the smaller, the pooled variance is too low where that side has a few
 * samples too many, and the separate one where it has too few.
 */
static double sampling_margin(const struct confidence *confidence, const struct estimate *a,
			      const struct estimate *b)
{
	double share = (a->share * a->samples + b->share * b->samples) / (a->samples + b->samples);
	double steps = 1 / a->samples + 1 / b->samples;
	double variance =
		fmax(share * (1 - share) * steps, padded_variance(a) + padded_variance(b));

	/* Half a sample a side allows for counts being whole numbers. */
	return confidence->normal * sqrt(variance) + steps / 2;
}

static double welch_margin(const struct confidence *confidence, const struct estimate *a,
			   const struct estimate *b)
{
	double of_a = a->squares / (a->files - 1) / a->files;
	double of_b = b->squares / (b->files - 1) / b->files;
	double spread = of_a * of_a / (a->files - 1) + of_b * of_b / (b->files - 1);

	return spread ? student(confidence, pow(of_a + of_b, 2) / spread) * sqrt(of_a + of_b) : 0;
}

/* This covers a side with one file, or with so few that they may agree by luck. */
static double pooled_margin(const struct confidence *confidence, const struct estimate *a,
			    const struct estimate *b)
{
	size_t freedom = a->files + b->files - 2;

	return student(confidence, freedom) *
	       sqrt((a->squares + b->squares) / freedom * (1.0 / a->files + 1.0 / b->files));
}

double margin_of_error(const struct confidence *confidence, const struct estimate *a,
		       const struct estimate *b)
{
	double margin = sampling_margin(confidence, a, b);

	if (a->files > 1 || b->files > 1)
		margin = fmax(margin, pooled_margin(confidence, a, b));
	if (a->files > 1 && b->files > 1)
		margin = fmax(margin, welch_margin(confidence, a, b));
	return margin;
}
