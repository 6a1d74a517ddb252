// SPDX-License-Identifier: GPL-2.0-only
/*
 * Under steady work, a drive is beyond the limit for its kind. This rests on
 * nothing that only root can see.
 */
#include <math.h>

#include "check/cause.h"

/* With more in flight than this, a time includes the wait behind others. */
#define SHALLOW 1.5
/* A class is alone if it has these shares of the requests, and of their time. */
#define ALONE_BY_COUNT 0.9
#define ALONE_BY_TIME 0.8
/* A drive may have a bad second. */
#define MIN_STEADY_NS (2 * NS_PER_S)
/* No hard disk parks its heads after less idle time. */
#define PARKING_NS NS_PER_S
/* With this share of the link's ceiling, the link is as much of a limit. */
#define NEAR_CEILING 0.5

static bool is_large(struct class class)
{
	return class.size == BLKLAT_SIZES - 1;
}

/* The most that a request of @bytes may take, or 0 if there is no limit. */
static double limit_ns(const struct medium *medium, struct class class,
		       double bytes)
{
	double small_ns = medium->small_ms[class.op] * NS_PER_MS;
	double rate = medium->large_mb_s[class.op] * 1e6;
	double transfer_ns = rate ? bytes / rate * NS_PER_S : 0;

	if (!class.size)
		return small_ns;
	if (is_large(class))
		return transfer_ns;
	return small_ns && rate ? small_ns + transfer_ns : 0;
}

/* It had the disk to itself, and too little of the time was idle for most to wake it. */
static bool is_steady(const struct disk *disk, const struct moment *moment,
		      struct class class)
{
	struct tally own = moment_tally(moment, class.op, class.size);
	struct tally all = moment_tally(moment, ALL_OPS, SERIES_DEVICE);
	double busy_ns = working_ns(moment);
	double pauses = ((double)moment->watched_ns - busy_ns) /
			(is_hard_disk(disk) ? PARKING_NS : IDLE_ENOUGH_NS);

	return (double)own.count >= ALONE_BY_COUNT * (double)all.count &&
	       (double)own.sum_ns >= ALONE_BY_TIME * (double)all.sum_ns &&
	       (is_large(class) || (double)all.sum_ns <= SHALLOW * busy_ns) &&
	       2 * pauses < (double)own.count &&
	       !failures_took_the_time(moment);
}

/* That has a cause of its own. */
static bool is_in_a_slowdown(const struct exam *exam, const struct moment *at)
{
	const struct episode *slowdown;

	for_each_episode(slowdown, exam, EPISODE_SLOWDOWN)
		if (slowdown->standing == CERTAIN && at >= slowdown->first &&
		    at <= slowdown->last)
			return true;
	return false;
}

static struct moment steady_part(const struct exam *exam, struct class class)
{
	struct moment sum = {};
	const struct moment *at;

	for_each_own_moment(at, exam)
		if (is_steady(exam->disk, at, class) &&
		    !is_in_a_slowdown(exam, at))
			moment_add(&sum, at);
	return sum;
}

static void advise_on_drive(const struct exam *exam, struct class class,
			    struct evidence *evidence)
{
	uint64_t throttled_s = disk_throttled_s(exam->disk);

	if (throttled_s && throttled_s != UNKNOWN)
		suggest(evidence,
			"SMART shows throttling for heat in this run: cool it, and repeat.");
	else if (class.op == BLKLAT_OP_WRITE && may_be_hard_disk(exam->disk))
		suspect_smr(exam, &evidence->suggestion);
	else
		suggest(evidence,
			"Back up what is on it. If it is as slow after a rest, and on another port or machine, replace it.");
}

static void tell_drive(const struct exam *exam, const struct moment *steady,
		       struct class class, struct evidence *evidence)
{
	const struct medium *medium = medium_of(exam->disk);
	struct work work = work_in(steady, steady, class);
	double bytes = work_size(work);

	cite(evidence, "Under steady work, %s ",
	     class_name(class.op, work).text);
	if (is_large(class))
		cite(evidence, "moved %s. For %s, under %s is not healthy.",
		     throughput(bytes / service_ns(steady, class) * NS_PER_S)
			     .text,
		     medium->name,
		     ceiling_rate(
			     (uint64_t)(medium->large_mb_s[class.op] * 1e6))
			     .text);
	else
		cite(evidence,
		     "took %s each (the median), with no queue. For %s, over %s is not healthy.",
		     duration(median_ns(steady, class)).text, medium->name,
		     duration((uint64_t)limit_ns(medium, class, bytes)).text);
	advise_on_drive(exam, class, evidence);
}

static enum answer judge_class(const struct exam *exam, struct class class,
			       struct evidence *evidence)
{
	const struct medium *medium = medium_of(exam->disk);
	struct work work = work_in(&exam->sum, &exam->sum, class);
	double most_ns = limit_ns(medium, class, work_size(work)), ns;
	SCOPED(moment, steady) = {};

	if (work.count < MIN_FOR_AVERAGE || !most_ns)
		return CANNOT_TELL;
	/* Most were quick enough, whatever else was going on. */
	if ((double)median_ns(&exam->sum, class) <= most_ns)
		return NO;

	steady = steady_part(exam, class);
	work = work_in(&steady, &steady, class);
	if (work.count < MIN_FOR_AVERAGE || working_ns(&steady) < MIN_STEADY_NS)
		return CANNOT_TELL;
	ns = service_ns(&steady, class);
	if (ns <= limit_ns(medium, class, work_size(work)) ||
	    ceiling_share(&exam->disk->link, work_size(work) / ns * NS_PER_S) >=
		    NEAR_CEILING)
		return NO;
	tell_drive(exam, &steady, class, evidence);
	return SURE;
}

enum answer judge_drive(const struct exam *exam,
			const struct episode *run __maybe_unused,
			struct evidence *evidence)
{
	bool judged = false, doubted = false;
	struct class class;
	enum answer answer;

	if (!medium_of(exam->disk))
		return cannot_tell(evidence, "it is of no known kind");
	if (exam->sum.busy_ns == UNKNOWN)
		return cannot_tell(evidence, iostats_is_off);
	for_each_class(class) {
		if (!op_moves_data(class.op))
			continue;
		answer = judge_class(exam, class, evidence);
		if (answer == SURE)
			return SURE;
		judged |= answer == NO;
		doubted |=
			answer == CANNOT_TELL &&
			(double)moment_tally(&exam->sum, class.op, class.size)
					.sum_ns >
				(double)moment_tally(&exam->sum, ALL_OPS,
						     SERIES_DEVICE)
						.sum_ns /
					2;
	}
	if (judged && !doubted)
		return NO;
	return cannot_tell(
		evidence,
		"it needs steady requests of a kind that has a limit, with no queue");
}
