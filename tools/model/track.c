// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>

#include "model/track.h"

/* Past this many speeds, the last entry stands for all the rest. */
#define MAX_LINKS 8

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

void track_thin(struct track *track, merge_cost_fn cost,
		const struct timeline *timeline)
{
	size_t pairs = track->moment_count - 1, kept = 0, i;
	double *costs = alloc_zeroed(2 * pairs, sizeof(*costs)), bar;
	struct moment *moments = track->moments;

	for (i = 0; i < pairs; i++) {
		costs[i] =
			cost ? cost(&moments[i], &moments[i + 1], timeline) :
			       moment_merge_cost(&moments[i], &moments[i + 1]);
		costs[pairs + i] = costs[i];
	}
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
			if (owner->kind <= OWNER_CGROUP)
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
