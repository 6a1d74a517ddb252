/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The times in which one class of requests did much worse than its baseline.
 * Only one operation and size is compared, so a turn from small reads to large
 * writes is no shift.
 */
#ifndef BLKLAT_CHECK_SHIFTS_H
#define BLKLAT_CHECK_SHIFTS_H

#include "model/work.h"

/* The loss of a PCIe generation is a change by more; a busy host's is by less. */
#define MUCH 1.5
/* A change that no healthy drive's scatter comes near. */
#define FAR 3
/* Three intervals of a second, which a timer may cut a little short. */
#define LASTING_NS (2900 * NS_PER_MS)

/* So many blips are a habit, whether or not they keep to a period. */
#define MANY_BLIPS 8

/* A level is the mean total time, or the time from one completion to the next. */
enum gauge {
	BY_TIME,
	BY_PACE
};

/* What it takes for something that was seen to be worth telling. */
enum standing {
	IF_CAUSED, /* it may be the load's own doing */
	IF_REGULAR, /* the disk is uneven, so only a period sets it apart */
	IF_REPEATED, /* it is brief and slight */
	CERTAIN
};

/**
 * struct shift - of the moments from @first to @last; levels are by @gauge
 * @since: the first of the moments that its baseline is of
 * @factor: its median level, over @baseline_ns
 * @worst_ns: the level of its worst moment, which is @worst
 * @lost_ns: the time that it cost a program that waited throughout
 * @usual: the work in the moments at the baseline
 * @during: the work in the shift, without its edges
 * @lasting: it is no blip, nor a single stall
 * @habitual: the disk is often as slow, for about as long
 */
struct shift {
	const struct moment *first, *last, *worst, *since;
	struct class class;
	enum gauge gauge;
	enum standing standing;
	double baseline_ns, factor, worst_ns, lost_ns;
	struct work usual, during;
	bool lasting, habitual;
};

/**
 * struct shifts - of all classes; they may overlap
 * @judged: some class had enough requests, for long enough, to show one
 * @swings: how often the disk was much quicker than its baseline for a moment,
 *	if that went on all through; @swing is by what factor
 */
struct shifts {
	struct shift *found;
	size_t count;
	bool judged;
	size_t swings;
	double swing;
};

struct shifts shifts_in(const struct moment *moments, size_t count);
void shifts_free(struct shifts *shifts);

/* @work must have a request. */
double level_of(struct work work, enum gauge gauge);
/* In @moment, the class of @shift was at work and did well. */
bool is_calm(const struct shift *shift, const struct moment *moment);
/* More was in flight, and the disk did about as much as ever. */
bool only_deepened(const struct shift *shift);

static inline uint64_t shift_length_ns(const struct shift *shift)
{
	return shift->last->to_ns - shift->first->from_ns;
}

#endif
