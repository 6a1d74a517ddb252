// SPDX-License-Identifier: GPL-2.0-only
/*
 * A shift is a stretch of samples above a baseline, far enough and for long
 * enough that chance is ruled out. The baseline is the median level. Where that
 * is itself the slow one, it is the level that the work began at.
 */
#include <math.h>
#include <stdlib.h>

#include "check/baseline.h"
#include "model/outlier.h"

/* A shift begins below MUCH, so that noise and a gradual fall do not cut it up. */
#define RAISED 1.3
/* Up to this factor a sample is at the baseline: half of RAISED, on a log scale. */
#define AT_BASELINE 1.15
/* A stray request on a quiet disk is no shift: this much of the time is lost. */
#define NOTICEABLE 0.01
/* A shift is slow for three quarters of its time, and has no longer lull. */
#define LULL_WEIGHT 3
#define MAX_LULL_NS 10e9
/* It outlasts idle time of about its length, or of a few of its class's pauses. */
#define MAX_IDLE_NS 60e9
#define USUAL_PAUSES 3
/* The level of its slowest part, which no single stall can set. */
#define PEAK 8500
/* Noise passes this many standard errors once in 30,000 tries. */
#define SIGNIFICANT 4
/* So many intervals on end are no blip, however short each is. */
#define LASTING_INTERVALS 3
#define MANY_INTERVALS 5
/* In long intervals, only the time that was lost shows that a shift lasted. */
#define LASTING_LOSS_NS 5e9
/* A blip counts on its own once it costs as much as a stall that is a warning. */
#define BLIP_LOSS_NS (BLKLAT_LONG_PCIE_MS * 1e6)
/* A few requests that cost less than one slow request are no blip at all. */
#define LEAST_LOSS_NS 50e6
/* Blips that follow each other by chance make a chain no longer than this. */
#define CHAIN_NS 30e9
/* A class that has less of all the waiting than this says little of the disk. */
#define MINOR_SHARE 0.1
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
/* A program that waits for half of the time goes at the disk's pace. */
#define DEMANDING_DEPTH 0.5

/**
 * struct search - of one class, by one gauge
 * @moments: the first of the whole run
 * @pause_ns: the usual time from one of its samples to the next
 * @restless: if it is uneven, it is so all through, with no long calm
 * @common_ns: up to this level it goes again and again, for much of the time; or 0
 * @scope: the samples that are being searched; the rest is of those
 * @at_best: the most that a shift found against @baseline can be
 */
struct search {
	struct shifts *shifts;
	struct class class;
	enum gauge gauge;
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

static double level_of(struct work work, enum gauge gauge)
{
	return fmax(gauge == BY_TIME ? work_latency_ns(work) :
				       work.ns / work.count,
		    1);
}

bool is_calm(const struct shift *shift, const struct moment *moment)
{
	struct work work = work_in(moment, moment, shift->class);

	return work.count &&
	       level_of(work, shift->gauge) <
		       shift->baseline_ns * fmin(sqrt(shift->factor), FAR);
}

bool only_deepened(const struct shift *shift)
{
	struct work all = work_amid(shift->first, shift->last, all_classes);

	return work_depth(shift->during) >
		       MUCH * fmax(work_depth(shift->usual), 1) &&
	       (work_iops(all) * MUCH > work_iops(shift->usual) ||
		work_rate(all) * MUCH > work_rate(shift->usual));
}

static bool is_usual(const struct search *search, const struct sample *at)
{
	return at->level_ns < AT_BASELINE * search->baseline.level_ns;
}

static bool follows_pause(const struct search *search, const struct sample *at)
{
	return paused_between(at[-1].moment, at->moment, search->class.op);
}

/* Work begins and ends within a sample, so those in the middle tell its rate. */
static void sum_usual(struct search *search)
{
	struct samples scope = search->scope;
	struct work inner = {}, all = {};
	const struct sample *at;

	for_each_sample(at, scope) {
		if (!is_usual(search, at) ||
		    at->level_ns * MUCH < search->baseline.level_ns)
			continue;
		work_add(&all, work_in(at->moment, at->moment, search->class));
		if (at->moment->intervals > 1 ||
		    (at > scope.first && at + 1 < scope.end &&
		     is_usual(search, at - 1) && is_usual(search, at + 1) &&
		     !follows_pause(search, at)))
			work_add(&inner, at->work);
	}
	search->usual = inner.count ? inner : all;
}

/* The wait in the queue may be other sizes' alone, unless the pace fell too. */
static bool waited_itself(const struct search *search, const struct sample *at,
			  double bar_ns)
{
	struct tally queue =
		moment_tally(at->moment, search->class.op, SERIES_QUEUE);
	double count = at->work.count;
	double others_ns =
		fmax((double)queue.count - count, 0) * (double)queue.max_ns;
	double least_ns = fmax((double)queue.min_ns,
			       ((double)queue.sum_ns - others_ns) / count);

	return work_iops(at->work) * RAISED < work_iops(search->usual) ||
	       least_ns + at->level_ns >= bar_ns + (double)tally_mean_ns(queue);
}

static double excess_ns(const struct search *search, const struct sample *at)
{
	return (at->level_ns - search->baseline.level_ns) * at->work.count;
}

static bool is_above(const struct search *search, const struct sample *at,
		     double bar_ns)
{
	return at->level_ns >= bar_ns &&
	       excess_ns(search, at) >= NOTICEABLE * sample_ns(at) &&
	       (search->gauge == BY_PACE || waited_itself(search, at, bar_ns));
}

static bool is_cut_off(const struct search *search, const struct sample *first,
		       const struct sample *at)
{
	double length_ns =
		(double)(at[-1].moment->to_ns - first->moment->from_ns);
	double idle_ns = (double)(at->moment->from_ns - at[-1].moment->to_ns);

	return follows_pause(search, at) &&
	       idle_ns > fmin(MUCH * length_ns, MAX_IDLE_NS) &&
	       idle_ns > USUAL_PAUSES * search->pause_ns;
}

/* The next stretch above @bar_ns among @rest; an empty one if there is none. */
static struct samples next_stretch(const struct search *search,
				   struct samples rest, double bar_ns)
{
	double score = 0, best = 0, lull_ns = 0;
	struct samples stretch;
	const struct sample *at;

	while (rest.first < rest.end && !is_above(search, rest.first, bar_ns))
		rest.first++;
	stretch = (struct samples){ rest.first, rest.first };
	for_each_sample(at, rest) {
		if (at > rest.first && is_cut_off(search, rest.first, at))
			break;
		if (is_above(search, at, bar_ns)) {
			score += sample_ns(at);
			lull_ns = 0;
		} else {
			score -= LULL_WEIGHT * sample_ns(at);
			lull_ns += sample_ns(at);
		}
		if (score < 0 || lull_ns > MAX_LULL_NS)
			break;
		if (score > best) {
			best = score;
			stretch.end = at + 1;
		}
	}
	return stretch;
}

#define for_each_stretch(stretch, search, among, bar_ns)                     \
	for ((stretch) = next_stretch(search, among, bar_ns);                \
	     (stretch).first < (stretch).end;                                \
	     (stretch) = next_stretch(                                       \
		     search, (struct samples){ (stretch).end, (among).end }, \
		     bar_ns))

/* A request that is starved shows only at its end. */
static const struct moment *began_in(const struct search *search,
				     const struct sample *first)
{
	const struct moment *start = first->moment;
	const struct moment *earliest = first > search->all.first ?
						first[-1].moment + 1 :
						search->moments;

	while (start > earliest && (double)(first->moment->to_ns -
					    start[-1].to_ns) < first->level_ns)
		start--;
	return start;
}

static struct shift shift_over(const struct search *search,
			       struct samples stretch)
{
	const struct sample *at, *worst = stretch.first;
	struct shift shift = {
		.first = began_in(search, stretch.first),
		.last = stretch.end[-1].moment,
		.since = search->scope.first->moment,
		.class = search->class,
		.gauge = search->gauge,
		.baseline_ns = search->baseline.level_ns,
		.factor = level_at(stretch, P50) / search->baseline.level_ns,
		.usual = search->usual,
	};

	for_each_sample(at, stretch) {
		worst = at->level_ns > worst->level_ns ? at : worst;
		shift.lost_ns +=
			excess_ns(search, at) / fmax(work_depth(at->work), 1);
	}
	shift.worst = worst->moment;
	shift.worst_ns = worst->level_ns;
	shift.during = work_amid(shift.first, shift.last, shift.class);
	if (!shift.during.count ||
	    (shift.last == shift.first + 1 && worst->moment->intervals == 1))
		shift.during = worst->work;
	return shift;
}

static uint64_t intervals_in(struct samples samples)
{
	const struct sample *at;
	uint64_t intervals = 0;

	for_each_sample(at, samples)
		intervals += at->moment->intervals;
	return intervals;
}

/* Seconds that are close together are alike, so they count as one try. */
static double tries_in(double ns)
{
	return fmax(ns / LASTING_NS, 1);
}

static bool has_long_stall(const struct shift *shift)
{
	return (double)shift->worst->trouble.longest_stall_ns >= BLIP_LOSS_NS;
}

static bool is_significant(const struct search *search,
			   const struct shift *shift, struct samples stretch)
{
	double tries = fmin(tries_in(samples_ns(stretch)),
			    (double)intervals_in(stretch));
	double error = search->scatter *
		       sqrt(1 / tries + 1 / tries_in(search->baseline.held_ns));

	/* A long stall is no chance, however much the rest scatters. */
	if (has_long_stall(shift) && shift->factor >= FAR)
		return true;
	return shift->factor >= MUCH &&
	       log(shift->factor) >= SIGNIFICANT * error;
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
	return (double)shift_length_ns(shift) < MAX_LULL_NS &&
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

static void add_shift(const struct search *search, struct samples stretch)
{
	struct shift shift = shift_over(search, stretch);

	if (!is_significant(search, &shift, stretch) || !kept_its_size(&shift))
		return;
	shift.lasting = (intervals_in(stretch) >= LASTING_INTERVALS &&
			 shift_length_ns(&shift) >= LASTING_NS) ||
			shift.lost_ns >= LASTING_LOSS_NS;
	if (search->at_best > IF_CAUSED)
		shift.standing = standing_of(search, &shift, stretch);
	*APPEND(search->shifts->found, search->shifts->count) = shift;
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

static void take_baseline(struct search *search, struct baseline baseline,
			  enum standing at_best)
{
	search->baseline = baseline;
	search->at_best = search->gauge == BY_TIME ? at_best : IF_CAUSED;
	sum_usual(search);
}

/* What lies around a deep shift, and is nearer to the baseline, is no part of it. */
static void search_against(struct search *search, struct baseline baseline,
			   enum standing at_best)
{
	double level_ns = baseline.level_ns, raised_ns = RAISED * level_ns,
	       bar_ns;
	size_t from = search->shifts->count;
	struct samples rough, stretch;

	take_baseline(search, baseline, at_best);
	for_each_stretch(rough, search, search->scope, raised_ns) {
		bar_ns = sqrt(level_ns * level_at(rough, PEAK));
		bar_ns = fmin(fmax(bar_ns, raised_ns), FAR * level_ns);
		for_each_stretch(stretch, search, rough, bar_ns)
			add_shift(search, stretch);
	}
	if (search->shifts->count == from)
		return;
	compare_blips(search, from);
	excuse_unevenness(search, from);
}

static bool shows_a_level(struct samples samples)
{
	const struct sample *at;
	double count = 0;

	for_each_sample(at, samples)
		count += at->work.count;
	return count >= MIN_LEVEL_REQUESTS &&
	       intervals_in(samples) >= LASTING_INTERVALS;
}

/*
 * One quick second sets the mean of a long interval. How much of the disk's time
 * went to requests that were quicker than @slow_ns shows how long it really was.
 */
static bool opened_briefly(const struct search *search, struct baseline opening,
			   double slow_ns)
{
	const struct sample *first = search->scope.first;
	const struct moment *moment = first->moment;
	SCOPED(hist, times) = {};
	double quick_ns = 0, factor;
	unsigned int bucket;

	if (opening.held_ns > sample_ns(first))
		return false;
	times = moment_hist(moment, search->class.op, search->class.size);
	factor = sqrt(slow_ns / opening.level_ns);
	for_each_bucket(bucket, &times)
		if ((double)bucket_middle_ns(bucket) <
		    factor * (double)hist_mean_ns(&times))
			quick_ns += (double)times.buckets[bucket] *
				    (double)bucket_middle_ns(bucket);
	return quick_ns / (double)times.sum_ns *
			       (double)min_u64(moment->busy_ns,
					       moment->watched_ns) <
		       least_held_ns(search->scope) &&
	       quick_ns < (double)times.sum_ns / 2;
}

/* Returns the lower of the baselines that it used. */
static double search_scope(struct search *search, struct samples scope)
{
	struct baseline median = median_level(scope), opening;

	search->scope = scope;
	search->scatter = scatter_of(scope, median.level_ns);
	opening = opening_level(scope, search->scatter);
	if (opening.level_ns &&
	    AT_BASELINE * opening.level_ns < median.level_ns &&
	    !opened_briefly(search, opening, median.level_ns))
		search_against(search, opening, CERTAIN);
	else
		opening = median;
	search_against(search, median, CERTAIN);
	return opening.level_ns;
}

/* Count the times that it was briefly much quicker than @level_ns. */
static void note_swings(const struct search *search, double level_ns)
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
		if (swing && quick_ns <= MAX_LULL_NS)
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

static struct samples samples_of(const struct search *search,
				 const struct shift *shift)
{
	struct samples some = search->all;

	while (some.first->moment < shift->first)
		some.first++;
	while (some.end[-1].moment > shift->last)
		some.end--;
	return some;
}

/* A slight shift, or one that the load made, must not hide a worse one. */
static void search_within(struct search *search, size_t from)
{
	for (size_t end = search->shifts->count; from < end; from++) {
		struct shift *shift = &search->shifts->found[from];
		size_t before = search->shifts->count;
		bool deepened;

		if (!shift->lasting)
			continue;
		deepened = only_deepened(shift);
		if ((!deepened && shift->factor >= FAR) ||
		    !shows_a_level(samples_of(search, shift)))
			continue;
		search_scope(search, samples_of(search, shift));
		for (; deepened && before < search->shifts->count; before++)
			if (search->shifts->found[before].standing == CERTAIN)
				search->shifts->found[from].standing =
					IF_CAUSED;
	}
}

static bool is_demanding(const struct sample *at)
{
	return work_depth(work_in(at->moment, at->moment, all_classes)) >=
	       DEMANDING_DEPTH;
}

/* A job has a baseline of its own, whatever the disk did in the hours around it. */
static void search_jobs(struct search *search)
{
	struct samples all = search->all, job = { all.first, all.first };

	for (; job.first < all.end; job.first = job.end) {
		while (job.first < all.end && !is_demanding(job.first))
			job.first++;
		if (job.first == all.end)
			return;
		for (job.end = job.first + 1; job.end < all.end &&
					      is_demanding(job.end) &&
					      !follows_pause(search, job.end);)
			job.end++;
		/* Its first and last intervals are only partly filled. */
		if (job.end - job.first + 2 < all.end - all.first &&
		    samples_ns(job) >= 2 * LASTING_NS && shows_a_level(job))
			search_scope(search, job);
	}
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

static void search_class(struct search *search, bool is_major)
{
	size_t from = search->shifts->count;
	struct baseline best;
	double least_ns;

	search->restless = !has_long_calm(search->all);
	search->common_ns = search->restless ? common_level(search->all) : 0;
	least_ns = search_scope(search, search->all);

	if (search->gauge == BY_PACE)
		return;
	search->shifts->judged = true;
	if (is_major)
		note_swings(search, search->baseline.level_ns);
	best = best_level(search->all);
	if (best.level_ns && MUCH * best.level_ns <= least_ns)
		search_against(search, best, IF_CAUSED);
	search_within(search, from);
	search_jobs(search);
}

static void take_samples(struct search *search, size_t moment_count,
			 struct sample *samples, double *pauses)
{
	const struct moment *at;
	size_t count = 0;

	for_each(at, search->moments, moment_count) {
		struct work work = work_in(at, at, search->class);

		if (!work.count || work.ns < NS_PER_MS)
			continue;
		pauses[count] =
			count ? (double)(at->from_ns -
					 samples[count - 1].moment->to_ns) :
				0;
		work.ns += pauses[count];
		samples[count++] =
			(struct sample){ at, work,
					 level_of(work, search->gauge) };
	}
	search->all = (struct samples){ samples, samples + count };
	search->pause_ns = count ? nth_least(pauses, count, count / 2) : 0;
}

struct shifts shifts_in(const struct moment *moments, size_t count)
{
	struct shifts shifts = {};
	struct search search = { &shifts, .moments = moments };
	struct sample *samples;
	struct work all, own;
	double *pauses;

	if (!count)
		return shifts;
	samples = alloc_zeroed(count, sizeof(*samples));
	pauses = alloc_zeroed(count, sizeof(*pauses));
	all = work_in(moments, moments + count - 1, all_classes);
	for_each_class(search.class) {
		own = work_in(moments, moments + count - 1, search.class);
		/* Only other work can slow a class's pace and not its requests. */
		for (search.gauge = BY_TIME;
		     own.count &&
		     search.gauge <=
			     (own.count < all.count ? BY_PACE : BY_TIME);
		     search.gauge++) {
			take_samples(&search, count, samples, pauses);
			if (shows_a_level(search.all))
				search_class(&search,
					     own.waited_ns >=
						     MINOR_SHARE *
							     all.waited_ns);
		}
	}
	free(pauses);
	free(samples);
	return shifts;
}

void shifts_free(struct shifts *shifts)
{
	free(shifts->found);
}
