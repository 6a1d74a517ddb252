// SPDX-License-Identifier: GPL-2.0-only
/*
 * Stalls and slow requests. Their number and length come from the counters, so
 * that root and a user get the same exit status. The log only tells them apart.
 */
#include <string.h>

#include "check/facts.h"

/* The log and the counters time one stall alike, to within a tenth. */
#define ABOUT(ns) ((ns) - (ns) / 10)
/* A request stands out if it takes so many times the median of its like. */
#define OUTLIER_FACTOR 100
/* The slope of a filling queue shows within this factor of its longest time. */
#define SLOPE 16

static bool is_stall(const struct event *event)
{
	return event->kind == BLKLAT_EVENT_KIND_SLOW && !event->own &&
	       !op_is_bulk(event->op) && !event->brief &&
	       event->silent_ns != UNKNOWN && event->device_ns != UNKNOWN;
}

static uint64_t silence_ns(const struct event *event)
{
	return min_u64(event->silent_ns, event->device_ns);
}

/* On a quiet system most writes follow a pause, and a card stalls on those. */
static uint64_t logged_idle_ns(const struct exam *exam,
			       const struct event *event)
{
	if (event_others_completed(event) ||
	    (exam->disk->link.type == LINK_MMC && event->op != BLKLAT_OP_READ &&
	     event_pattern(event) != SLOW_AFTER_IDLE))
		return 0;
	return event->idle_ns;
}

/* Requests that waited in one stall all began before the first of them ended. */
static bool stalled_after(const struct event *event, uint64_t end_ns)
{
	uint64_t issued_ns = excess(event->time_ns, event->device_ns);

	return issued_ns + silence_ns(event) / 2 >= end_ns;
}

/*
 * A moment ends a little after its counters are read, so a stall can be logged in
 * one and counted in the next. Each knows the end of the last that it counted.
 */
static bool is_counted_in(const struct event *event,
			  const struct moment *moment, bool logged_before)
{
	uint64_t last_ns = moment->trouble.last_stall_ns;

	if (!last_ns)
		return !logged_before;
	return !stalled_after(event, last_ns) &&
	       (!logged_before ||
		stalled_after(event, moment[-1].trouble.last_stall_ns));
}

static void add_logged(struct exam *exam, const struct moment *moment,
		       uint64_t most)
{
	const struct event **first, **event, **end;
	struct episodes *stalls = &exam->episodes[EPISODE_STALL];
	struct episode *stall = NULL;
	size_t before = stalls->count;
	uint64_t first_end_ns = 0;

	end = events_in(exam, moment, &first);
	events_in(exam, moment > exam->own ? moment - 1 : moment, &event);
	for (; event < end; event++) {
		if (!is_stall(*event) ||
		    !is_counted_in(*event, moment, event < first))
			continue;
		if (!stall || stalled_after(*event, first_end_ns)) {
			/* The first moment's log may reach back before it. */
			if (stalls->count - before == most)
				memmove(stalls->list + before,
					stalls->list + before + 1,
					(--stalls->count - before) *
						sizeof(*stall));
			stall = add_episode(exam, EPISODE_STALL, moment,
					    moment);
			stall->to_ns = first_end_ns = (*event)->time_ns;
			stall->from_ns =
				excess(stall->to_ns, (*event)->device_ns);
			stall->idle_ns = logged_idle_ns(exam, *event);
		}
		if (silence_ns(*event) > stall->longest_ns) {
			stall->longest_ns = silence_ns(*event);
			stall->event = *event;
		}
	}
}

static struct episode *add_counted(struct exam *exam,
				   const struct moment *moment, uint64_t count,
				   uint64_t longest_ns)
{
	struct episode *stall =
		add_episode(exam, EPISODE_STALL, moment, moment);

	stall->count = count;
	stall->longest_ns = longest_ns;
	stall->to_ns = moment->trouble.last_stall_ns ?: moment->time_ns;
	stall->from_ns = excess(stall->to_ns, longest_ns);
	return stall;
}

/* The counters tell a hard disk's spin-ups from its other stalls. */
static void add_spin_ups(struct exam *exam, const struct moment *moment,
			 uint64_t count, uint64_t longest_ns)
{
	uint64_t wakes = min_u64(moment->trouble.wakes, count);
	uint64_t awake_ns = moment->trouble.last_long_awake_ns;
	struct episode *others;

	add_counted(exam, moment, wakes, longest_ns)->idle_ns = ASLEEP_NS;
	if (wakes == count)
		return;
	others = add_counted(exam, moment, count - wakes, longest_ns);
	if (awake_ns >
	    (exam->snapshot->since_load ? 0 : moment_began_ns(moment)))
		others->to_ns = min_u64(others->to_ns, awake_ns);
	else
		others->longest_ns =
			min_u64(longest_ns, long_stall_ns(exam->disk) - 1);
	others->from_ns = excess(others->to_ns, others->longest_ns);
}

static void add_unlogged(struct exam *exam, const struct moment *moment,
			 uint64_t count, uint64_t longest_ns)
{
	struct episode *stall;

	if (moment->trouble.wakes &&
	    is_spin_up(exam->disk, ASLEEP_NS, longest_ns)) {
		add_spin_ups(exam, moment, count, longest_ns);
		return;
	}
	stall = add_counted(exam, moment, count, longest_ns);
	if (!exam->snapshot->since_load && count == 1 &&
	    exam->disk->link.type != LINK_MMC)
		stall->idle_ns = idle_before(exam, stall);
}

static void add_stalls(struct exam *exam, const struct moment *moment)
{
	struct episodes *stalls = &exam->episodes[EPISODE_STALL];
	const struct trouble *trouble = &moment->trouble;
	uint64_t count = excess(trouble->stalls, trouble->own_stalls);
	uint64_t longest_ns = trouble->longest_stall_ns, left;
	size_t before = stalls->count, logged, i;
	struct episode *longest = NULL;

	if (!count)
		return;
	/* Then all that is known of the others is that they passed the threshold. */
	if (trouble->longest_own_stall_ns >= ABOUT(longest_ns))
		longest_ns = min_u64(longest_ns, exam->disk->slow_ns);
	add_logged(exam, moment, count);
	logged = stalls->count - before;
	left = count - logged;
	for (i = before; i < stalls->count; i++)
		if (!longest ||
		    stalls->list[i].longest_ns >= longest->longest_ns)
			longest = &stalls->list[i];
	if (!longest || (left && longest->longest_ns < ABOUT(longest_ns))) {
		add_unlogged(exam, moment, left, longest_ns);
		return;
	}
	longest->longest_ns = max_u64(longest->longest_ns, longest_ns);
	/* Those that were logged stand for the rest. */
	for (i = 0; i < logged; i++)
		stalls->list[before + i].count +=
			left / logged + (i < left % logged);
}

static void add_own_stalls(struct exam *exam, const struct moment *moment)
{
	struct episode *stall =
		add_episode(exam, EPISODE_OWN_STALL, moment, moment);

	stall->count = moment->trouble.own_stalls;
	stall->longest_ns = moment->trouble.longest_own_stall_ns;
}

/*
 * A queue that fills leaves a slope of times that lead up to its longest, and a
 * request that joins a full one waits as long as the crowd of other sizes does.
 */
static bool max_stands_alone(const struct disk *disk, const struct hist *hist)
{
	SCOPED(hist, all) = disk_device_hist(disk);
	uint64_t ns = hist->max_ns;

	return ns / OUTLIER_FACTOR >= hist_percentile_ns(hist, P50) &&
	       count_from(hist, ns / SLOPE) <
		       CROWD + count_from(hist, ns / 2) &&
	       count_from(&all, ns / FAR) < CROWD + count_from(hist, ns / FAR);
}

/* The times of the class whose longest stands out most, or NULL. */
static const struct hist *worst_outlier(const struct disk *disk,
					struct class *its_class)
{
	const struct hist *hist, *worst = NULL;
	struct class class;

	for_each_class(class) {
		hist = &disk->ops[class.op].sizes[class.size].device;
		if (op_is_bulk(class.op) || hist->max_ns < ALARMING_NS ||
		    hist->max_ns / 2 <= disk->trouble.longest_stall_ns ||
		    (worst && hist->max_ns <= worst->max_ns) ||
		    !max_stands_alone(disk, hist))
			continue;
		worst = hist;
		*its_class = class;
	}
	return worst;
}

static struct episode *add_slow(struct exam *exam, const struct moment *moment)
{
	struct episode *slow = add_episode(exam, EPISODE_SLOW, moment, moment);

	slow->count = moment->trouble.slow;
	slow->longest_ns =
		max_u64(moment_tally(moment, ALL_OPS, SERIES_TOTAL).max_ns,
			moment_tally(moment, ALL_OPS, SERIES_DEVICE).max_ns);
	slow->to_ns = moment->trouble.last_slow_ns ?: moment->time_ns;
	slow->from_ns = excess(slow->to_ns, slow->longest_ns);
	return slow;
}

static void add_outlier(struct exam *exam, const struct moment *moment,
			const struct hist *outlier, enum blklat_op op)
{
	struct episode *slow = add_slow(exam, moment);

	slow->outlier = outlier;
	slow->outlier_op = op;
	slow->longest_ns = outlier->max_ns;
	slow->to_ns =
		min_u64(slow->to_ns, moment->trouble.last_long_ns ?: UNKNOWN);
	slow->from_ns = excess(slow->to_ns, slow->longest_ns);
}

void find_stalls(struct exam *exam)
{
	struct class class = {};
	const struct hist *outlier = worst_outlier(exam->disk, &class);
	const struct moment *at;

	for_each_own_moment(at, exam) {
		add_stalls(exam, at);
		if (at->trouble.own_stalls)
			add_own_stalls(exam, at);
		if (!at->trouble.slow)
			continue;
		if (outlier &&
		    moment_tally(at, class.op, class.size).max_ns ==
			    outlier->max_ns &&
		    !bulk_ahead_ns(exam, at->trouble.last_long_ns,
				   outlier->max_ns))
			add_outlier(exam, at, outlier, class.op);
		/* Our own load makes requests wait in line on purpose. */
		else if (!at->trouble.stalls && !phase_is_deep(at->phase))
			add_slow(exam, at);
	}
}
