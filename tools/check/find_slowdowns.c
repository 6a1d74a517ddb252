// SPDX-License-Identifier: GPL-2.0-only
/* The shifts of several classes at one time are one slowdown. */
#include <math.h>
#include <stdlib.h>

#include "check/episode.h"

/* In an uneven disk, slow blips are at most so many times as many as quick ones. */
#define BLIPS_PER_SWING 3
/* A doubtful shift that has this share of itself in others adds nothing to them. */
#define COVERED 0.1
/* The fringe of a slowdown is this part of its length, up to a minute. */
#define FRINGE_PART 4
#define MAX_FRINGE_NS (60 * NS_PER_S)

/*
 * A drive that is as often much quicker as much slower, as when its cache drains
 * and fills, is uneven. A blip must then be twice as far out as its swings.
 */
static void excuse_swings(struct shifts *shifts)
{
	struct shift *shift;
	size_t blips = 0;

	for_each(shift, shifts->found, shifts->count)
		blips += shift->standing > IF_CAUSED && !shift->lasting;
	for_each(shift, shifts->found, shifts->swings ? shifts->count : 0) {
		if (shift->lasting ?
			    shift->factor < fmin(shifts->swing, FAR) :
			    shift->factor < pow(shifts->swing, 2) &&
				    blips <= BLIPS_PER_SWING * shifts->swings)
			shift->standing = IF_CAUSED;
	}
}

static int compare(double one, double other)
{
	return (one > other) - (one < other);
}

static int surest_and_longest_first(const void *one, const void *other)
{
	const struct shift *a = one, *b = other;

	return compare(b->standing, a->standing)   ?:
		       compare(a->gauge, b->gauge) ?:
		       compare((double)shift_length_ns(b), (double)shift_length_ns(a)) ?:
		       compare(b->during.waited_ns, a->during.waited_ns);
}

static int oldest_first(const void *one, const void *other)
{
	const struct episode *a = one, *b = other;

	return (int)(a->first - b->first) ?: (int)(b->last - a->last);
}

static double shared_ns(const struct shift *one, const struct shift *other)
{
	return (double)excess(min_u64(one->last->to_ns, other->last->to_ns),
			      max_u64(one->first->from_ns,
				      other->first->from_ns));
}

/*
 * A slowdown must not hide a far worse one that lies within it. But a deep one
 * has its ups and downs, so within that it takes a cause.
 */
static bool stands_apart(struct shift *inner, const struct shift *outer)
{
	if (!inner->lasting || inner->factor < FAR)
		return false;
	if (outer->factor >= FAR)
		inner->standing = IF_CAUSED;
	return outer->factor < FAR ||
	       (same_class(inner->class, outer->class) &&
		inner->factor * inner->baseline_ns >=
			FAR * outer->factor * outer->baseline_ns);
}

/* As a long slowdown comes and goes, the level crosses any line many times. */
static bool is_fringe(const struct shift *shift, const struct shift *outer)
{
	uint64_t reach_ns =
		min_u64(shift_length_ns(outer) / FRINGE_PART, MAX_FRINGE_NS);

	return shift->factor < outer->factor &&
	       shift_length_ns(shift) < reach_ns &&
	       shift->first->from_ns < outer->last->to_ns + reach_ns &&
	       shift->last->to_ns + reach_ns > outer->first->from_ns;
}

/* Returns whether @shift is a slowdown of its own. If not, it may have joined one. */
static bool place_shift(struct exam *exam, struct shift *shift)
{
	double length_ns = (double)shift_length_ns(shift), covered_ns = 0, ns;
	struct episode *episode;
	bool hidden = false;

	for_each_episode(episode, exam, EPISODE_SLOWDOWN) {
		hidden |= is_fringe(shift, episode->shifts);
		if (shift->last < episode->first ||
		    shift->first > episode->last)
			continue;
		ns = shared_ns(shift, episode->shifts);
		if (ns >= length_ns / 2 &&
		    ns >= (double)shift_length_ns(episode->shifts) / 2) {
			*APPEND(episode->shifts, episode->shift_count) = *shift;
			return false;
		}
		if (ns < length_ns / 2)
			covered_ns += ns;
		else
			hidden |= !stands_apart(shift, episode->shifts);
	}
	return !hidden && (shift->standing > IF_CAUSED ||
			   covered_ns < COVERED * length_ns);
}

static bool touches_own(const struct exam *exam, const struct shift *shift)
{
	return shift->last >= exam->own &&
	       shift->first < exam->own + exam->track->moment_count;
}

/* Our own load changes on purpose, so look only in a phase that --for lengthened. */
static struct shifts shifts_in_load(const struct exam *exam)
{
	const struct moment *end = exam->moments + exam->moment_count;
	const struct moment *first, *last;

	for (first = exam->moments; first < end; first = last + 1) {
		last = first;
		while (last + 1 < end && last[1].phase == first->phase)
			last++;
		if (first->phase && first->phase != LOAD_VERIFY &&
		    last->from_ns - first->from_ns > LOAD_PHASE_NS + NS_PER_S)
			return shifts_in(first, last - first + 1);
	}
	return (struct shifts){};
}

void find_slowdowns(struct exam *exam)
{
	struct episodes *slowdowns = &exam->episodes[EPISODE_SLOWDOWN];
	SCOPED(shifts, shifts) = {};
	struct episode *episode;
	struct shift *shift;

	shifts = track_has_load(exam->track) ?
			 shifts_in_load(exam) :
			 shifts_in(exam->moments, exam->moment_count);
	exam->saw_levels = shifts.judged;
	if (!shifts.count)
		return;
	excuse_swings(&shifts);
	qsort(shifts.found, shifts.count, sizeof(*shift),
	      surest_and_longest_first);
	for_each(shift, shifts.found, shifts.count) {
		if (!touches_own(exam, shift) || !place_shift(exam, shift))
			continue;
		episode = add_episode(exam, EPISODE_SLOWDOWN, shift->first,
				      shift->last);
		episode->standing = shift->standing;
		*APPEND(episode->shifts, episode->shift_count) = *shift;
	}
	if (slowdowns->count)
		qsort(slowdowns->list, slowdowns->count, sizeof(*episode),
		      oldest_first);
}
