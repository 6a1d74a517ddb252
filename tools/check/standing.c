// SPDX-License-Identifier: GPL-2.0-only
/* Whether a shift is worth telling, or is chance, the load, or how the disk is. */
#include <math.h>
#include <stdlib.h>

#include "check/search.h"

/* Noise passes this many standard errors once in 30,000 tries. */
#define SIGNIFICANT 4
/* A cause that comes at the same time is evidence too, so it needs fewer. */
#define SUGGESTIVE 1
/* So many intervals on end are no blip, however short each is. */
#define MANY_INTERVALS 5
/* In long intervals, only the time that was lost shows that a shift lasted. */
#define LASTING_LOSS_NS 5e9
/* A blip counts on its own once it costs as much as a stall that is a warning. */
#define BLIP_LOSS_NS (BLKLAT_LONG_PCIE_MS * 1e6)
/* A few requests that cost less than one slow request are no blip at all. */
#define LEAST_LOSS_NS 50e6
/* Blips that follow each other by chance make a chain no longer than this. */
#define CHAIN_NS 30e9
/* With this many shifts, in this share of the time, they are how the disk is. */
#define UNEVEN_SHIFTS 4
#define UNEVEN_SHARE (1.0 / 3)
/* Those that last longer than this, on average, are each a slowdown all the same. */
#define MAX_MOOD_NS 25e9
/* A disk is uneven too if it loses this share of its time, against its median. */
#define COMMON_LOSS 0.25
/* A level that keeps coming back is a habit if it has this share of the time. */
#define HABIT_SHARE 0.05
/* Of those, one is an exception if it is so many times as long as the others. */
#define EXCEPTIONAL 10
/* An uneven disk swings at least so often, and once in so many intervals. */
#define MIN_SWINGS 3
#define INTERVALS_PER_SWING 100

/* Seconds that are close together are alike, so they count as one try. */
static double tries_in(double ns)
{
	return fmax(ns / LASTING_NS, 1);
}

static bool has_long_stall(const struct shift *shift)
{
	return (double)shift->worst->trouble.longest_stall_ns >= BLIP_LOSS_NS;
}

/* How many standard errors it lies above the baseline. */
static double significance(const struct search *search,
			   const struct shift *shift, struct samples stretch)
{
	double tries = fmin(tries_in(samples_ns(stretch)),
			    (double)intervals_in(stretch));
	double error = search->scatter *
		       sqrt(1 / tries + 1 / tries_in(search->baseline.held_ns));

	/* A long stall is no chance, however much the rest scatters. */
	if (!error || (has_long_stall(shift) && shift->factor >= FAR))
		return INFINITY;
	return log(shift->factor) / error;
}

/* Larger requests take longer, and say nothing of the disk. */
static bool kept_its_size(const struct shift *shift)
{
	return work_size(shift->during) <= 2 * work_size(shift->usual);
}

/* The times that some samples were on one side of a level, of @all_ns. */
struct visits {
	double count, ns, longest_ns, all_ns;
};

static void count_visits(struct visits *visits, struct samples samples,
			 double level_ns, bool above)
{
	const struct sample *at;
	double stay_ns = 0;

	for_each_sample(at, samples) {
		visits->all_ns += sample_ns(at);
		if ((at->level_ns >= level_ns) != above) {
			stay_ns = 0;
			continue;
		}
		visits->count += !stay_ns;
		visits->ns += sample_ns(at);
		stay_ns += sample_ns(at);
		visits->longest_ns = fmax(visits->longest_ns, stay_ns);
	}
}

/* They are many, and a stay of @ns on their side would not stand out among them. */
static bool are_habit(struct visits visits, double ns)
{
	return visits.count >= UNEVEN_SHIFTS - 1 &&
	       visits.ns >= HABIT_SHARE * visits.all_ns &&

	       ns < EXCEPTIONAL * visits.ns / visits.count;
}

/*
 * The work may go back and forth all through: be often as slow outside the
 * @stretch, or often as quick within it. Returns whether it is so slow for so
 * much of the time that this is how the disk is.
 */
static bool weigh_habit(const struct search *search, struct shift *shift,
			struct samples stretch)
{
	struct samples before = { stretch.first, stretch.first },
		       after = { stretch.end, stretch.end };
	double between_ns = shift->baseline_ns * sqrt(shift->factor);
	double own_ns = samples_ns(stretch), mean_quick_ns;
	struct visits slow = {}, quick = {}, lulls = {};

	while (before.first > search->all.first &&
	       !follows_pause(search, before.first))
		before.first--;
	while (after.end < search->all.end && !follows_pause(search, after.end))
		after.end++;
	count_visits(&slow, before, between_ns, true);
	count_visits(&slow, after, between_ns, true);
	count_visits(&quick, before, between_ns, false);
	count_visits(&quick, after, between_ns, false);
	count_visits(&lulls, stretch, between_ns, false);
	mean_quick_ns = quick.ns / fmax(quick.count, 1);
	shift->habitual = are_habit(slow, own_ns) &&
			  fmin(slow.ns / slow.count, mean_quick_ns) <
				  MAX_MOOD_NS;
	return search->restless &&
	       (are_habit(lulls, mean_quick_ns) ||
		(shift->habitual &&
		 slow.ns + own_ns >= UNEVEN_SHARE * (slow.all_ns + own_ns)));
}

static bool is_minor(const struct shift *shift)
{
	struct work own = work_in(shift->first, shift->last, shift->class);
	struct work all = work_in(shift->first, shift->last, all_classes);

	return own.waited_ns < MINOR_SHARE * all.waited_ns &&
	       own.count < MIN_LEVEL_REQUESTS;
}

/* It is brief, and less than twice as far out as a level that is often reached. */
static bool is_common(const struct search *search, const struct shift *shift)
{
	return (double)shift_length_ns(shift) < BRIEF_NS &&
	       shift->factor * shift->baseline_ns < search->common_ns;
}

static enum standing standing_of(const struct search *search,
				 struct shift *shift, struct samples stretch)
{
	bool slow_start = stretch.first == search->scope.first;

	if (slow_start &&
	    !(stretch.first == search->all.first && shift->lasting &&
	      shift->factor >= FAR && !only_deepened(shift)))
		return IF_CAUSED;
	if (is_minor(shift))
		return IF_CAUSED;
	/* A queue that was deep already is a job that asked for more. */
	if (only_deepened(shift) && work_depth(shift->usual) > MUCH)
		return IF_CAUSED;
	if (!shift->lasting && shift->during.count < MIN_LEVEL_REQUESTS &&
	    shift->lost_ns < LEAST_LOSS_NS)
		return IF_CAUSED;
	if (is_common(search, shift) ||
	    (only_deepened(shift) && !shift->lasting && !has_long_stall(shift)))
		return IF_REGULAR;
	if (shift->lasting && weigh_habit(search, shift, stretch))
		return IF_REGULAR;
	if (shift->lasting || intervals_in(stretch) >= MANY_INTERVALS ||
	    (shift->worst_ns >= FAR * shift->baseline_ns &&
	     shift->lost_ns >= BLIP_LOSS_NS))
		return CERTAIN;
	return IF_REPEATED;
}

bool weigh_shift(const struct search *search, struct shift *shift,
		 struct samples stretch)
{
	double errors = significance(search, shift, stretch);

	if (shift->factor < MUCH || errors < SUGGESTIVE ||
	    !kept_its_size(shift))
		return false;
	shift->lasting = (intervals_in(stretch) >= LASTING_INTERVALS &&
			  shift_length_ns(shift) >= LASTING_NS) ||
			 shift->lost_ns >= LASTING_LOSS_NS;
	shift->standing = IF_CAUSED;
	if (errors >= SIGNIFICANT && search->at_best > IF_CAUSED)
		shift->standing = standing_of(search, shift, stretch);
	return true;
}

/* A disk that is slow so much of the time, and so often, is just uneven. */
static void excuse_unevenness(const struct search *search, size_t from)
{
	struct shift *found = search->shifts->found, *shift;
	size_t count = search->shifts->count - from;
	double slow_ns = 0, ns;

	if (count < UNEVEN_SHIFTS || !search->restless)
		return;
	for_each(shift, found + from, count)
		slow_ns += (double)shift_length_ns(shift);
	if (slow_ns / (double)count >= MAX_MOOD_NS ||
	    slow_ns < UNEVEN_SHARE *
			      (double)(search->scope.end[-1].moment->to_ns -
				       search->scope.first->moment->from_ns))
		return;
	for_each(shift, found + from, count) {
		ns = (double)shift_length_ns(shift);
		if (shift->standing > IF_REGULAR &&
		    ns < EXCEPTIONAL * (slow_ns - ns) / (double)(count - 1))
			shift->standing = IF_REGULAR;
	}
}

/*
 * Among many blips, a chain of them is nothing new. Among a few, one that is less
 * than half as far out as most is not one of them.
 */
static void compare_blips(const struct search *search, size_t from)
{
	struct shift *found = search->shifts->found, *shift;
	size_t count = search->shifts->count - from, blips = 0;
	double *factors = NULL, typical;

	for_each(shift, found + from, count)
		if (!shift->lasting && shift->standing > IF_CAUSED)
			*APPEND(factors, blips) =
				shift->worst_ns / shift->baseline_ns;
	typical = blips ? nth_least(factors, blips, blips / 2) : 0;
	free(factors);
	for_each(shift, found + from, count) {
		if (shift->standing == IF_REPEATED && blips >= UNEVEN_SHIFTS &&
		    shift->worst_ns / shift->baseline_ns < sqrt(typical))
			shift->standing = IF_CAUSED;
		else if (shift->standing == CERTAIN && shift->lasting &&
			 blips >= MANY_BLIPS &&
			 shift->factor < RAISED * typical &&
			 (double)shift_length_ns(shift) < CHAIN_NS)
			shift->standing = IF_REPEATED;
	}
}

void weigh_together(const struct search *search, size_t from)
{
	if (search->shifts->count == from)
		return;
	compare_blips(search, from);
	excuse_unevenness(search, from);
}

/*
 * A level that is reached again and again is common if it has a quarter of the
 * time. Where it takes that to complete anything, it shows in fewer samples.
 */
static double common_level(struct samples all)
{
	double median_ns = level_at(all, P50), lost_ns = 0, upper_ns,
	       between_ns;
	const struct sample *at;
	size_t rises = 0;

	for_each_sample(at, all)
		lost_ns +=
			sample_ns(at) * fmax(1 - median_ns / at->level_ns, 0);
	upper_ns = level_at(
		all, lost_ns >= COMMON_LOSS * samples_ns(all) ? P90 : P75);
	between_ns = sqrt(median_ns * upper_ns);
	for (at = all.first + 1; at < all.end; at++)
		rises += at[-1].level_ns < between_ns &&
			 at->level_ns >= between_ns;
	return rises >= MANY_BLIPS ? upper_ns * upper_ns / median_ns : 0;
}

static bool has_long_calm(struct samples all)
{
	double low_ns = level_at(all, P10), high_ns = level_at(all, P90);
	struct visits quick = {};

	count_visits(&quick, all, sqrt(low_ns * high_ns), false);
	return high_ns >= MUCH * low_ns && quick.count > 1 &&
	       quick.longest_ns >= MAX_MOOD_NS &&
	       quick.longest_ns >= EXCEPTIONAL * (quick.ns - quick.longest_ns) /
					   (quick.count - 1);
}

void note_unevenness(struct search *search)
{
	search->restless = !has_long_calm(search->all);
	search->common_ns = search->restless ? common_level(search->all) : 0;
}

void note_swings(const struct search *search, double level_ns)
{
	struct shifts *shifts = search->shifts;
	double *swings = NULL, swing = 0, quick_ns = 0;
	const struct sample *at;
	size_t count = 0;

	for_each_sample(at, search->all) {
		if (at->level_ns * MUCH <= level_ns &&
		    (level_ns - at->level_ns) * at->work.count >=
			    NOTICEABLE * sample_ns(at)) {
			swing = fmax(swing, level_ns / at->level_ns);
			quick_ns += sample_ns(at);
			continue;
		}
		if (swing && quick_ns <= BRIEF_NS)
			*APPEND(swings, count) = swing;
		swing = quick_ns = 0;
	}
	if (count >= MIN_SWINGS && count > shifts->swings &&
	    count >= (size_t)(search->all.end - search->all.first) /
			     INTERVALS_PER_SWING) {
		shifts->swings = count;
		shifts->swing = nth_least(swings, count, count / 2);
	}
	free(swings);
}
