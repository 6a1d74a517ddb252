/* SPDX-License-Identifier: GPL-2.0-only */
/* The search for shifts: shifts.c finds them, and standing.c weighs them. */
#ifndef BLKLAT_CHECK_SEARCH_H
#define BLKLAT_CHECK_SEARCH_H

#include "check/baseline.h"

/* A shift begins below MUCH, so that noise and a gradual fall do not cut it up. */
#define RAISED 1.3
/* A stray request on a quiet disk is no shift: this much of the time is lost. */
#define NOTICEABLE 0.01
/* Up to this long, a return to the baseline is a lull, and a rise from it brief. */
#define BRIEF_NS 10e9
/* A class that has less of all the waiting than this says little of the disk. */
#define MINOR_SHARE 0.1
/* So many intervals on end are no blip, if they last. */
#define LASTING_INTERVALS 3

/**
 * struct search - of one class, by one gauge
 * @main_gauge: by any other, a shift counts only if it has a cause
 * @moments: the first of the whole run
 * @pause_ns: the usual time from one of its samples to the next
 * @restless: if it is uneven, it is so all through, with no long calm
 * @common_ns: up to this level it goes again and again, for much of the time; or 0
 * @scope: the samples that are being searched; what follows is of those
 * @at_best: the most that a shift found against @baseline can be
 */
struct search {
	struct shifts *shifts;
	struct class class;
	enum gauge gauge, main_gauge;
	const struct moment *moments;
	struct samples all;
	double pause_ns;
	bool restless;
	double common_ns;

	struct samples scope;
	struct baseline baseline;
	enum standing at_best;
	double scatter;
	struct work usual;
};

static inline bool follows_pause(const struct search *search,
				 const struct sample *at)
{
	return paused_between(at[-1].moment, at->moment, search->class.op);
}

/* Before the search: what is so of all the samples. */
void note_unevenness(struct search *search);
/* Count the times that they were briefly much quicker than @level_ns. */
void note_swings(const struct search *search, double level_ns);
/* Set the standing of @shift. False if it is chance, or only larger requests. */
bool weigh_shift(const struct search *search, struct shift *shift,
		 struct samples stretch);
/* Lower that of the shifts from index @from on, where they are only a few of many. */
void weigh_together(const struct search *search, size_t from);

#endif
