// SPDX-License-Identifier: GPL-2.0-only
/* Under steady demand, the whole disk's rate fell: at once or by degrees. */
#include <math.h>

#include "check/cause.h"

/* A fall that ends must last this long, less what its edges can hide. */
#define LONG_FALL_NS 9.5e9
/* A short one may be the host's noise, unless it is this flat or this deep. */
#define FLAT (8.0 / 7)
#define DEEP 2.5
/* A rate that rises again by less than this factor has stayed down. */
#define RECOVERED 1.2
/* A drive that warms by this much may have begun to throttle. */
#define WARMER_MC 5000

/**
 * struct fall - a shift, within the moments of its job
 * @start: the job's first; it works with no pause up to @end, its last
 * @before: the class's work between @start and the fall
 */
struct fall {
	const struct shift *shift;
	const struct moment *start, *end;
	struct work before;
};

static bool has_work(const struct moment *moment, struct class class)
{
	return moment_tally(moment, class.op, class.size).count;
}

/* The last moment that @class reaches from @from, by @step, with no pause. */
static const struct moment *reach(const struct exam *exam,
				  const struct moment *from, struct class class,
				  int step)
{
	const struct moment *edge =
		exam->moments + (step > 0 ? exam->moment_count - 1 : 0);
	const struct moment *at = from;

	while (at != edge) {
		at += step;
		if (!has_work(at, class))
			continue;
		if (step > 0 ? paused_between(from, at, class.op) :
			       paused_between(at, from, class.op))
			break;
		from = at;
	}
	return from;
}

static struct fall fall_of(const struct exam *exam, const struct shift *shift)
{
	struct fall fall = { shift, reach(exam, shift->first, shift->class, -1),
			     .end = reach(exam, shift->last, shift->class, 1) };

	/* The job may have had a lighter load before it, without a pause. */
	if (fall.start < shift->since)
		fall.start = shift->since;
	if (fall.start < shift->first)
		fall.before =
			work_in(fall.start, shift->first - 1, shift->class);
	return fall;
}

static bool stayed_down(const struct fall *fall)
{
	const struct shift *shift = fall->shift;

	return work_rate(work_in(shift->last + 1, fall->end, shift->class)) <
	       RECOVERED * work_rate(shift->during);
}

/* How long the rate was low, wherever in an interval it fell and rose. */
static double length_ns(const struct shift *shift)
{
	double high = work_rate(shift->usual), ns = 0;
	const struct moment *at;
	struct work work;
	/* With no interval that lies wholly within it, it may have been lower. */
	double low = shift->last - shift->first > 1 ||
				     shift->worst->intervals > 1 ?
			     work_rate(shift->during) :
			     0;

	for (at = shift->first; at <= shift->last; at++) {
		work = work_in(at, at, shift->class);
		if (at > shift->first && at < shift->last)
			ns += work.ns;
		else
			ns += work.ns * fmin(fmax(high - work_rate(work), 0) /
						     (high - low),
					     1);
	}
	return ns;
}

static bool fell_far_enough(const struct fall *fall)
{
	const struct shift *shift = fall->shift;
	double factor = work_rate(shift->usual) / work_rate(shift->during);

	if (factor < MUCH)
		return false;
	if (length_ns(shift) >= LONG_FALL_NS)
		return true;
	return stayed_down(fall) && length_ns(shift) >= LASTING_NS &&
	       (factor >= DEEP ||
		shift->worst_ns < FLAT * level_of(shift->during, shift->gauge));
}

/* Its class was much of the work, went on asking, and no other took its place. */
static bool is_fall(const struct fall *fall)
{
	const struct shift *shift = fall->shift;
	double high = work_rate(shift->usual), all_before;

	if (work_rate(fall->before) < sqrt(MUCH) * work_rate(shift->during))
		return false;
	all_before =
		work_rate(work_in(fall->start, shift->first - 1, all_classes));
	return all_before < FAR * high &&
	       work_rate(work_amid(shift->first, shift->last, all_classes)) *
			       MUCH <=
		       fmax(all_before, high) &&
	       work_depth(shift->during) >=
		       fmax(work_depth(shift->usual), 1) / 2 &&
	       fell_far_enough(fall);
}

/* The step falls somewhere within the two moments around the shift's start. */
static uint64_t bytes_before(const struct fall *fall)
{
	const struct shift *shift = fall->shift;
	const struct moment *edge =
		shift->first - (shift->first - 1 > fall->start);
	struct class op = { shift->class.op, SERIES_DEVICE };
	struct work work = work_in(edge, shift->first, op);
	double low = work_rate(shift->during), high = work_rate(shift->usual);
	double fast = (work_rate(work) - low) / (high - low) * high * work.ns /
		      NS_PER_S;
	double earlier = edge > fall->start ?
				 work_in(fall->start, edge - 1, op).bytes :
				 0;

	return (uint64_t)fmin(earlier + fmin(fmax(fast, 0), work.bytes),
			      0x1p63);
}

static bool suggest_cooling(const struct fall *fall, struct evidence *evidence)
{
	const struct moment *at, *first = NULL, *hottest = NULL;

	for (at = fall->start; at <= fall->shift->last; at++) {
		if (!at->has_temperature)
			continue;
		first = first ?: at;
		if (!hottest || at->peak_mc > hottest->peak_mc)
			hottest = at;
	}
	if (!first || (int64_t)hottest->peak_mc - first->peak_mc < WARMER_MC)
		return false;
	suggest(evidence,
		"It warmed from %.0f C to %.0f C, so it may be heat: cool it, and repeat.",
		first->peak_mc / 1000.0, hottest->peak_mc / 1000.0);
	return true;
}

/* They take longer than any seek, or stall for seconds. */
static bool has_collapsed(const struct exam *exam, const struct shift *shift)
{
	SCOPED(moment, during) = sum_of(shift->first, shift->last);

	return work_rate(shift->usual) >= FAR * work_rate(shift->during) &&
	       (is_beyond_seeking(NS_PER_S / work_iops(shift->during),
				  work_size(shift->during)) ||
		(during.trouble.stalls >= MIN_SMR_STALLS &&
		 during.trouble.longest_stall_ns >= long_stall_ns(exam->disk)));
}

static void advise_on_writes(const struct exam *exam, const struct fall *fall,
			     struct words *test)
{
	bool flash = is_flash(exam->disk);

	if (may_be_hard_disk(exam->disk) && has_collapsed(exam, fall->shift))
		suspect_smr(exam, test);
	else if (bytes_before(fall) < CACHE_FILLING_BYTES)
		words_say(
			test,
			"This run wrote too little before the fall to fill a cache. Look in dmesg for that time, and repeat it to see whether the drive stays slow.");
	else if (stayed_down(fall))
		words_say(
			test,
			"A full write cache %s. Let the drive rest, and repeat: if it falls after the same amount, the lower rate is its sustained speed.",
			flash ? "is the likely reason" : "can do this");
	else
		words_say(
			test,
			"%s. Let it rest, and repeat: if it falls after the same amount, the drive is the cause.",
			flash ? "Garbage collection in the flash is the likely reason" :
				"A drive that empties its write cache can do this");
}

static void advise_on_fall(const struct exam *exam, const struct fall *fall,
			   struct evidence *evidence)
{
	uint64_t throttled_s = disk_throttled_s(exam->disk);
	struct words *test = &evidence->suggestion;

	if (advise_on_link_change(exam, fall->shift, &evidence->suggestion))
		return;
	if (throttled_s && throttled_s != UNKNOWN) {
		suggest(evidence,
			"SMART shows throttling for heat in this run: cool it, and repeat.");
		return;
	}
	if (suggest_cooling(fall, evidence))
		test = &evidence->advice;
	if (fall->shift->class.op == BLKLAT_OP_READ)
		words_say(
			test,
			"Repeat it from another offset: a fall at the same place points to the data there, and a fall after the same time points to the drive.");
	else
		advise_on_writes(exam, fall, test);
}

enum answer judge_fall(const struct exam *exam, const struct episode *episode,
		       struct evidence *evidence)
{
	const struct shift *shift;
	struct fall fall, most = {};

	for_each(shift, episode->shifts,
		 episode->stall ? 0 : episode->shift_count) {
		if (shift->standing != CERTAIN || !shift->lasting ||
		    shift->habitual || !op_moves_data(shift->class.op))
			continue;
		fall = fall_of(exam, shift);
		if (is_fall(&fall) &&
		    (!most.shift ||
		     work_rate(shift->usual) > work_rate(most.shift->usual)))
			most = fall;
	}
	shift = most.shift;
	if (!shift)
		return NO;
	cite_change(exam, shift, throughput(work_rate(shift->usual)),
		    throughput(work_rate(shift->during)), evidence);
	cite(evidence,
	     ". They fell after %s and %s; their mean latency rose from %s to %s.",
	     binary_size(bytes_before(&most)).text,
	     stayed_down(&most) ? "stayed down" : "recovered later",
	     mean_time(shift->usual).text, mean_time(shift->during).text);
	advise_on_fall(exam, &most, evidence);
	evidence->variant = shift->class.op;
	return SURE;
}
