// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "model/track.h"
#include "model/work.h"

/* Past this many speeds, the last entry stands for all the rest. */
#define MAX_LINKS 8
/* A class that takes so many times its median is slow in that moment. */
#define SLOW_FACTOR 1.5
/* Unless that costs less than this share of the moment. */
#define SLIGHT_LOSS 0.01
/* A turn to slow, however slight, counts for more than any change of load. */
#define SLOWNESS_WEIGHT 1000

static unsigned int link_index(struct track *track, const struct link *link)
{
	unsigned int i;

	for (i = 0; i < track->link_count; i++)
		if (link_same_speed(&track->links[i], link) ||
		    !link_was_seen(&track->links[i]))
			return i;
	if (i < MAX_LINKS)
		APPEND(track->links, track->link_count);
	return track->link_count - 1;
}

static bool is_telling(const struct verdict *verdict, const struct link *recent,
		       const struct disk *window)
{
	if (verdict->cause == CAUSE_ERRORS)
		return recent->window_ns >= RECENT_LINK_SECONDS * NS_PER_S;
	if (verdict->verdict >= VERDICT_UNSTABLE)
		return true;
	/* Some links slow down to save power, while there is nothing to carry. */
	return verdict->verdict != VERDICT_OK &&
	       verdict->verdict != VERDICT_UNKNOWN && disk_requests(window);
}

void track_follow_link(struct track *track, const struct disk *window,
		       const struct disk *sum, uint64_t time_ns)
{
	unsigned int link = link_index(track, &sum->link);
	struct verdict now;

	track->link_moves += link != track->link;
	track->link = link;
	track->links[link] = sum->link;

	recent_link_add(&track->link_halves, &window->link,
			&track->recent_link);
	now = link_judge(&track->recent_link);
	if (!is_telling(&now, &track->recent_link, window) ||
	    (track->worst_link_ns &&
	     now.verdict < link_judge(&track->worst_link).verdict))
		return;
	track->worst_link = track->recent_link;
	track->worst_link_ns = time_ns;
}

/* Raise each moment's @slowness to that of @class, on a log scale. */
static void note_slowness(const struct track *track, struct class class,
			  double *slowness)
{
	SCOPED(hist, levels) = {};
	const struct moment *at;
	double median_ns, ns;
	struct work work;

	for_each_moment(at, track) {
		work = work_in(at, at, class);
		if (work.count)
			hist_add_bucket(&levels,
					blklat_bucket((uint64_t)fmin(
						work_latency_ns(work), 0x1p63)),
					at->intervals);
	}
	hist_settle(&levels);
	if (!levels.count)
		return;
	median_ns = fmax((double)hist_percentile_ns(&levels, P50), 1);
	for_each_moment(at, track) {
		work = work_in(at, at, class);
		ns = work_latency_ns(work);
		if (ns >= SLOW_FACTOR * median_ns &&
		    (ns - median_ns) * work.count >= SLIGHT_LOSS * work.ns)
			*slowness = fmax(*slowness, log(ns / median_ns));
		slowness++;
	}
}

/*
 * On a bursty disk the moments that are most alike are those of a slowdown, so
 * its edges must cost more than the bursts' do. Each cost is weighed as in Ward's
 * clustering, so that one odd second stays apart from a steady hour.
 */
static void weigh_pairs(const struct track *track, merge_cost_fn cost,
			const struct timeline *timeline, double *costs)
{
	double *slowness = alloc_zeroed(track->moment_count, sizeof(*slowness));
	const struct moment *at = track->moments;
	struct class class;

	for_each_class(class)
		note_slowness(track, class, slowness);
	for (size_t i = 0; i + 1 < track->moment_count; i++, at++) {
		costs[i] = cost ? cost(at, at + 1, timeline) :
				  moment_merge_cost(at, at + 1);
		costs[i] +=
			SLOWNESS_WEIGHT * pow(slowness[i] - slowness[i + 1], 2);
		costs[i] /= 1 / (double)at[0].intervals +
			    1 / (double)at[1].intervals;
	}
	free(slowness);
}

void track_thin(struct track *track, merge_cost_fn cost,
		const struct timeline *timeline)
{
	size_t pairs = track->moment_count - 1, kept = 0, i;
	double *costs = alloc_zeroed(2 * pairs, sizeof(*costs)), bar;
	struct moment *moments = track->moments;

	weigh_pairs(track, cost, timeline, costs);
	memcpy(costs + pairs, costs, pairs * sizeof(*costs));
	bar = nth_least(costs + pairs, pairs, pairs / 4);
	for (i = 0; i <= pairs; i++, kept++) {
		moments[kept] = moments[i];
		if (i == pairs || costs[i] > bar || isinf(costs[i]))
			continue;
		moment_add(&moments[kept], &moments[++i]);
		moment_free(&moments[i]);
	}
	track->moment_count = kept;
	track->thinned_to = kept;
	free(costs);
}

void track_copy(struct track *copy, const struct track *track)
{
	const struct moment *moment;
	const struct link *link;

	*copy = *track;
	copy->links = NULL;
	copy->link_count = 0;
	copy->moments = NULL;
	copy->moment_count = 0;
	for_each(link, track->links, track->link_count)
		*APPEND(copy->links, copy->link_count) = *link;
	for_each_moment(moment, track)
		moment_add(APPEND(copy->moments, copy->moment_count), moment);
}

void track_free(struct track *track)
{
	while (track->moment_count)
		moment_free(&track->moments[--track->moment_count]);
	free(track->moments);
	free(track->links);
}

struct moment track_sum(const struct track *track, int phase, int link)
{
	const struct moment *moment;
	struct moment sum = {};

	for_each_moment(moment, track)
		if ((phase == ANY || phase == (int)moment->phase) &&
		    (link == ANY || link == (int)moment->link))
			moment_add(&sum, moment);
	return sum;
}

/* All in one go, or one that does a little all the time would never get in. */
struct owners track_owners(const struct track *track)
{
	struct owners all = {}, sum = {};
	const struct moment *moment;
	const struct owner *owner;

	for_each_moment(moment, track)
		for_each_owner(owner, &moment->owners)
			if (!owner_is_limit(owner))
				*APPEND(all.list, all.count) = *owner;
	owners_add(&sum, all.list, all.count);
	free(all.list);
	return sum;
}

struct period track_next_gap(const struct track *track, size_t *at)
{
	const struct moment *moments = track->moments;
	struct period gap = {};

	while (++*at < track->moment_count &&
	       !(gap.to_ns && moments[*at].watched_ns))
		if (!moments[*at].watched_ns)
			gap = (struct period){ gap.from_ns ?:
						       moments[*at - 1].time_ns,
					       moments[*at].time_ns };
	return gap;
}

bool track_has_load(const struct track *track)
{
	const struct moment *moment;

	for_each_moment(moment, track)
		if (moment->phase)
			return true;
	return false;
}

bool track_has_writes(const struct track *track)
{
	const struct moment *moment;

	for_each_moment(moment, track)
		if (phase_op(moment->phase) == BLKLAT_OP_WRITE ||
		    moment->phase == LOAD_VERIFY)
			return true;
	return false;
}

unsigned int track_main_link(const struct track *track)
{
	uint64_t worked_ns[MAX_LINKS] = {};
	unsigned int most = track->link, i;
	const struct moment *moment;

	for_each_moment(moment, track)
		if (moment->tally_count)
			worked_ns[moment->link] +=
				min_u64(moment->busy_ns, moment->watched_ns);
	for (i = 0; i < track->link_count; i++)
		if (worked_ns[i] > worked_ns[most])
			most = i;
	return most;
}

bool track_link_lapsed(const struct track *track, const struct disk *sum)
{
	enum link_verdict worst = link_judge(&track->worst_link).verdict;

	return verdict_is_fault(worst) &&
	       worst > link_judge(&sum->link).verdict;
}
