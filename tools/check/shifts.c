// SPDX-License-Identifier: GPL-2.0-only
/*
 * A shift is a stretch of samples above a baseline, far enough and for long
 * enough that chance is ruled out. The baseline is the median level. Where that
 * is itself the slow one, it is the level that the work began at.
 */
#include <math.h>
#include <stdlib.h>

#include "check/search.h"
#include "model/outlier.h"

/* Up to this factor a sample is at the baseline: half of RAISED, on a log scale. */
#define AT_BASELINE 1.15
/* A shift is slow for three quarters of its time. */
#define LULL_WEIGHT 3
/* It outlasts idle time of about its length, or of a few of its class's pauses. */
#define MAX_IDLE_NS 60e9
#define USUAL_PAUSES 3
/* The level of its slowest part, which no single stall can set. */
#define PEAK 8500
/* A program that waits for half of the time goes at the disk's pace. */
#define DEMANDING_DEPTH 0.5

double level_of(struct work work, enum gauge gauge)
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
		if (score < 0 || lull_ns > BRIEF_NS)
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

static void add_shift(const struct search *search, struct samples stretch)
{
	struct shift shift = shift_over(search, stretch);

	if (weigh_shift(search, &shift, stretch))
		*APPEND(search->shifts->found, search->shifts->count) = shift;
}

static void take_baseline(struct search *search, struct baseline baseline,
			  enum standing at_best)
{
	search->baseline = baseline;
	search->at_best = search->gauge == search->main_gauge ? at_best :
								IF_CAUSED;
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
	weigh_together(search, from);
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

/* No shift must hide a worse one, least of all one that the load made. */
static void search_within(struct search *search, size_t from)
{
	for (size_t end = search->shifts->count; from < end; from++) {
		struct shift *shift = &search->shifts->found[from];
		size_t before = search->shifts->count;
		bool deepened;

		if (!shift->lasting)
			continue;
		deepened = only_deepened(shift);
		if (!shows_a_level(samples_of(search, shift)))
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

static void search_class(struct search *search, bool is_major)
{
	size_t from = search->shifts->count;
	struct baseline best;
	double least_ns;

	note_unevenness(search);
	least_ns = search_scope(search, search->all);

	if (search->gauge != search->main_gauge)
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
	/* Our own load never lets up, and a file system may vary its depth. */
	search.main_gauge = moments->phase ? BY_PACE : BY_TIME;
	samples = alloc_zeroed(count, sizeof(*samples));
	pauses = alloc_zeroed(count, sizeof(*pauses));
	all = work_in(moments, moments + count - 1, all_classes);
	for_each_class(search.class) {
		own = work_in(moments, moments + count - 1, search.class);
		if (moments->phase && own.waited_ns < all.waited_ns / 2)
			continue;
		/* Only other work can slow a class's pace and not its requests. */
		for (search.gauge = search.main_gauge;
		     own.count && search.gauge <= (own.count < all.count ?
							   BY_PACE :
							   search.main_gauge);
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
