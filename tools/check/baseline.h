/* SPDX-License-Identifier: GPL-2.0-only */
/* A class's levels over time, and those that could be called its baseline. */
#ifndef BLKLAT_CHECK_BASELINE_H
#define BLKLAT_CHECK_BASELINE_H

#include "check/shifts.h"

/* Fewer requests than this show no level. */
#define MIN_LEVEL_REQUESTS 20

/* A moment with completions. Its work's time runs from the sample before it. */
struct sample {
	const struct moment *moment;
	struct work work;
	double level_ns;
};

/* Neighbouring samples, up to but not including @end. */
struct samples {
	const struct sample *first, *end;
};

#define for_each_sample(sample, samples) \
	for ((sample) = (samples).first; (sample) < (samples).end; (sample)++)

/* @level_ns, which is 0 if there is none, was seen for @held_ns. */
struct baseline {
	double level_ns;
	double held_ns;
};

static inline double sample_ns(const struct sample *sample)
{
	return (double)sample->moment->watched_ns;
}

uint64_t intervals_in(struct samples samples);
double samples_ns(struct samples samples);
/* The level that they stayed below for this share of their time. */
double level_at(struct samples samples, enum percentile percentile);
/* How far they stray by chance from @level_ns: a deviation, on a log scale. */
double scatter_of(struct samples samples, double level_ns);

/* How long a level must be held among them to be a baseline. */
double least_held_ns(struct samples samples);
struct baseline median_level(struct samples samples);
/* The level that they began at, if they later did much worse. */
struct baseline opening_level(struct samples samples, double scatter);
/* The best that was held at any time. */
struct baseline best_level(struct samples samples);

#endif
