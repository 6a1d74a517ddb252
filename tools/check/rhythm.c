// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>

#include "check/facts.h"
#include "check/rhythm.h"

/* A timer under load, or a drive's own, keeps to its period within a fifth. */
#define JITTER 0.2
/* Of the beats that are due, so many come; and of those that come, so many are due. */
#define STEADY_SHARE 0.75
/* A period of fewer intervals than this must be kept exactly. */
#define MIN_INTERVALS 3.5
/* This part of the gaps, at either end, is left out of their range. */
#define EXTREME_PART 10

/* It may have been @slack_ns from @from_ns. It stands for @untimed more before it. */
struct beat {
	uint64_t from_ns, to_ns;
	double length_ns, slack_ns;
	uint64_t untimed;
};

static struct beat beat_of(const struct episode *episode)
{
	struct beat beat = { episode->from_ns, episode->to_ns,
			     .length_ns = (double)episode_length_ns(episode) };
	const struct shift *shift = episode->shifts;
	const struct moment *at;

	if (!shift) {
		if (!episode->event || episode->last->intervals > 1)
			beat.untimed = excess(episode->count, 1);
		return beat;
	}
	at = shift->lasting ? shift->first : shift->worst;
	beat.from_ns = moment_began_ns(at);
	beat.slack_ns = (double)at->watched_ns / (double)at->intervals;
	if (!shift->lasting)
		beat.length_ns = shift->lost_ns;
	return beat;
}

static int earliest_first(const void *one, const void *other)
{
	const struct beat *a = one, *b = other;

	return (a->from_ns > b->from_ns) - (a->from_ns < b->from_ns);
}

/* Sorts @beats, and returns how many are left. */
static size_t join_overlaps(struct beat *beats, size_t count)
{
	size_t kept = 0;

	qsort(beats, count, sizeof(*beats), earliest_first);
	for (size_t i = 0; i < count; i++) {
		if (kept && beats[i].from_ns < beats[kept - 1].to_ns)
			beats[kept - 1].to_ns =
				max_u64(beats[kept - 1].to_ns, beats[i].to_ns);
		else
			beats[kept++] = beats[i];
	}
	return kept;
}

/* Something else may come between two beats, and then is no gap's end. */
static bool keeps_to(const struct beat *beats, size_t count, double period_ns,
		     double slack_ns)
{
	double steady = 0, missed = 0, late_ns;
	const struct beat *beat, *last = beats;

	for_each(beat, beats + 1, count - 1) {
		late_ns = (double)(beat->from_ns - last->from_ns) - period_ns;
		if (late_ns < -slack_ns)
			continue;
		*(late_ns <= slack_ns ? &steady : &missed) += 1;
		last = beat;
	}
	return steady + 1 >= MIN_RECURRENCES &&
	       steady >= STEADY_SHARE * (steady + missed) &&
	       steady + missed >= STEADY_SHARE * (double)(count - 1);
}

static void measure_gaps(struct rhythm *rhythm, const struct beat *beats,
			 size_t beat_count, double *gaps, double slack_ns)
{
	size_t count = beat_count - 1;
	double period_ns;

	for (size_t i = 0; i < count; i++)
		gaps[i] = (double)(beats[i + 1].from_ns - beats[i].from_ns);
	period_ns = nth_least(gaps, count, count / 2);
	rhythm->period_ns = (uint64_t)period_ns;
	rhythm->shortest_ns = (uint64_t)gaps[count / EXTREME_PART];
	rhythm->longest_ns = (uint64_t)gaps[count - 1 - count / EXTREME_PART];
	/* Intervals blur a period, but they must not make one. */
	if (slack_ns > period_ns / MIN_INTERVALS)
		slack_ns = 0;
	rhythm->even = (double)(rhythm->longest_ns - rhythm->shortest_ns) <=
		       JITTER * period_ns;
	/* Back to back, they are just a slow disk. */
	rhythm->regular =
		rhythm->period_ns / 2 >= rhythm->length_ns &&
		keeps_to(beats, beat_count, period_ns,
			 fmax(JITTER * period_ns, (1 + JITTER) * slack_ns));
}

struct rhythm rhythm_of(const struct group *group)
{
	struct beat *beats = alloc_zeroed(group->count, sizeof(*beats));
	double *values = alloc_zeroed(group->count, sizeof(*values));
	struct rhythm rhythm = {};
	double slack_ns = 0;
	size_t i, timed, untimed = 0;

	for (i = 0; i < group->count; i++)
		beats[i] = beat_of(group->list[i]);
	rhythm.count = join_overlaps(beats, group->count);
	for (i = 0; i < rhythm.count; i++) {
		values[i] = fmin(fmax(beats[i].length_ns, 0), 0x1p63);
		slack_ns = fmax(slack_ns, beats[i].slack_ns);
		untimed += beats[i].untimed;
	}
	if (rhythm.count)
		rhythm.length_ns = (uint64_t)nth_least(values, rhythm.count,
						       rhythm.count / 2);
	/* Of a long run, the log has only the latest. */
	for (timed = 0;
	     timed < rhythm.count && !beats[rhythm.count - 1 - timed].untimed;)
		timed++;
	if (timed < MANY_BLIPS)
		timed = rhythm.count;
	if (timed > 1)
		measure_gaps(&rhythm, beats + rhythm.count - timed, timed,
			     values, slack_ns);
	rhythm.count += untimed;
	free(values);
	free(beats);
	return rhythm;
}

void group_add(struct group *group, const struct episode *episode)
{
	*APPEND(group->list, group->count) = episode;
}

void group_free(struct group *group)
{
	free(group->list);
}
