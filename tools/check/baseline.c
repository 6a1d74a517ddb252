// SPDX-License-Identifier: GPL-2.0-only
/* Samples count by their time, so that merging moments moves no level. */
#include <math.h>

#include "check/baseline.h"

/*
 * Any cache makes a second or two quick, so a level must be held for longer; or
 * in a short run, for this share of it.
 */
#define HELD_NS 2.5e9
#define HELD_SHARE 0.125
/* Of normal noise: a standard deviation, over the median deviation. */
#define PER_DEVIATION 1.48
/* The same over the median step, where each second is half like the last. */
#define PER_STEP 1.48
/* So few samples may by chance show only half of the scatter. */
#define FEW_SAMPLES 6
/* Beyond so many intervals, what is left of their scatter is drift. */
#define MOST_SMOOTHED 8
/* A short opening must beat a longer one by so many standard errors. */
#define OPENING_ERRORS 2
/* A histogram holds whole numbers, so a log ratio is kept in millionths. */
#define MILLIONTHS 1e6
#define LARGEST_LEVEL 1e18

static void add_value(struct hist *values, double value, double for_ns)
{
	hist_add_bucket(values,
			blklat_bucket((uint64_t)fmin(value, LARGEST_LEVEL)),
			(uint64_t)(for_ns / NS_PER_US));
}

static double value_at(struct hist *values, unsigned int percentile)
{
	hist_settle(values);
	return values->count ? (double)hist_percentile_ns(values, percentile) :
			       0;
}

uint64_t intervals_in(struct samples samples)
{
	const struct sample *at;
	uint64_t intervals = 0;

	for_each_sample(at, samples)
		intervals += at->moment->intervals;
	return intervals;
}

double samples_ns(struct samples samples)
{
	const struct sample *at;
	double ns = 0;

	for_each_sample(at, samples)
		ns += sample_ns(at);
	return ns;
}

double level_at(struct samples samples, enum percentile percentile)
{
	SCOPED(hist, levels) = {};
	const struct sample *at;

	if (samples.first + 1 == samples.end)
		return samples.first->level_ns;
	for_each_sample(at, samples)
		add_value(&levels, at->level_ns, sample_ns(at));
	/* Between two levels that each had half of the time, it is the slower. */
	return value_at(&levels, percentile + 1);
}

static double distance(double one_ns, double other_ns)
{
	return fabs(log(one_ns / other_ns)) * MILLIONTHS;
}

/* Intervals that have merged scatter less than each of them did. */
static double smoothing_of(const struct sample *sample)
{
	return sqrt((double)min_u64(sample->moment->intervals, MOST_SMOOTHED));
}

/*
 * A trend widens the deviations from a level, and frequent blips the steps from
 * one sample to the next. Noise widens both.
 */
double scatter_of(struct samples samples, double level_ns)
{
	SCOPED(hist, deviations) = {};
	SCOPED(hist, steps) = {};
	const struct sample *at;

	for_each_sample(at, samples) {
		if (at->level_ns < FAR * level_ns)
			add_value(&deviations,
				  distance(at->level_ns, level_ns) *
					  smoothing_of(at),
				  sample_ns(at));
		if (at > samples.first)
			add_value(&steps,
				  distance(at->level_ns, at[-1].level_ns),
				  fmin(sample_ns(at), sample_ns(at - 1)));
	}
	return fmin(PER_DEVIATION * value_at(&deviations, P50),
		    PER_STEP * value_at(&steps, P50)) /
	       MILLIONTHS *
	       (1 + FEW_SAMPLES / (double)(samples.end - samples.first));
}

struct baseline median_level(struct samples samples)
{
	return (struct baseline){ level_at(samples, P50), samples_ns(samples) };
}

/* The fewest from @first on that last @ns and show a level; or else all. */
static struct samples lasting(const struct sample *first,
			      const struct sample *end, double ns)
{
	struct samples some = { first, first };
	double count = 0;

	for (; some.end < end && (ns > 0 || count < MIN_LEVEL_REQUESTS);
	     some.end++) {
		ns -= sample_ns(some.end);
		count += some.end->work.count;
	}
	return some;
}

double least_held_ns(struct samples samples)
{
	return fmin(HELD_NS, HELD_SHARE * samples_ns(samples));
}

/* Of openings that each are twice as long as the last, the surely quickest. */
struct baseline opening_level(struct samples samples, double scatter)
{
	double least_bound = INFINITY, ns = 2 * least_held_ns(samples), bound;
	struct baseline best = {}, level;
	struct samples opening;

	while ((opening = lasting(samples.first, samples.end, ns)).end <
	       samples.end) {
		level = median_level(opening);
		bound = log(level.level_ns) +
			OPENING_ERRORS * scatter *
				sqrt(LASTING_NS / level.held_ns);
		if (bound < least_bound) {
			least_bound = bound;
			best = level;
		}
		ns = 2 * level.held_ns;
	}
	if (level_at(samples, P75) < MUCH * best.level_ns)
		return (struct baseline){};
	return best;
}

struct baseline best_level(struct samples samples)
{
	double held_ns = least_held_ns(samples);
	struct samples some = { .end = samples.first };
	struct baseline best = {};
	const struct sample *at;

	while (some.end < samples.end) {
		double most_ns = 0, count = 0;

		some = lasting(some.end, samples.end, held_ns);
		for_each_sample(at, some) {
			most_ns = fmax(most_ns, at->level_ns);
			count += at->work.count;
		}
		if (count >= MIN_LEVEL_REQUESTS &&
		    samples_ns(some) >= held_ns &&
		    (!best.level_ns || most_ns < best.level_ns))
			best = (struct baseline){ most_ns, samples_ns(some) };
	}
	return best;
}
