// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "model/felt.h"
#include "top/lens.h"

static const unsigned int intervals_per_step[LENS_ZOOMS] = { 1, 10, 60 };

uint64_t lens_step_ns(const struct timeline *timeline, unsigned int zoom)
{
	return timeline->interval_ns * intervals_per_step[zoom];
}

static uint64_t step_at(const struct timeline *timeline, uint64_t ns,
			unsigned int zoom)
{
	return (max_u64(ns / timeline->interval_ns, 1) - 1) /
	       intervals_per_step[zoom];
}

/* All of a moment counts in the step where it ends. */
static uint64_t steps_ago(const struct timeline *timeline,
			  const struct moment *moment, unsigned int zoom)
{
	return step_at(timeline, timeline_length_ns(timeline), zoom) -
	       step_at(timeline, moment->to_ns, zoom);
}

static double merge_cost(const struct moment *a, const struct moment *b,
			 const struct timeline *timeline)
{
	for (unsigned int zoom = 0; zoom < LENS_ZOOMS; zoom++)
		if (steps_ago(timeline, b, zoom) < LENS_STEPS &&
		    steps_ago(timeline, a, zoom) !=
			    steps_ago(timeline, b, zoom))
			return INFINITY;
	return moment_merge_cost(a, b);
}

struct timeline lens_timeline(uint64_t interval_ns, bool named)
{
	return (struct timeline){ .named = named,
				  .dated = true,
				  .interval_ns = interval_ns,
				  .merge_cost = merge_cost };
}

struct moment lens_steps(const struct timeline *timeline,
			 const struct disk *disk, const struct lens *lens,
			 unsigned int age, unsigned int count)
{
	const struct track *track = timeline_track(timeline, disk);
	const struct moment *moment;
	struct moment sum = {};
	uint64_t ago;

	for_each_moment(moment, track) {
		ago = steps_ago(timeline, moment, lens->zoom);
		if (ago >= age && ago < min_u64(age + count, LENS_STEPS))
			moment_add(&sum, moment);
	}
	return sum;
}

struct hist lens_hist(const struct lens *lens, const struct moment *steps)
{
	return moment_time_hist(steps, lens->op, lens->time);
}
