// SPDX-License-Identifier: GPL-2.0-only
/* Gather all that is known of one disk, and find its episodes. */
#include <stdlib.h>
#include <string.h>

#include "check/episode.h"

static bool is_arrival(const struct event *event, const struct disk *disk)
{
	return event->kind == BLKLAT_EVENT_KIND_DISK && event->present &&
	       !strcmp(event->disk, disk->name);
}

/* A drive that went away and returned keeps these, under any name. */
static bool outlasts_a_drop(const struct event *event, const struct disk *disk)
{
	return disk->trouble.drops && event->kind != BLKLAT_EVENT_KIND_SLOW &&
	       (!strcmp(event->disk, disk->name) ||
		!strcmp(event->disk, disk->former_name));
}

/* Before its latest arrival, the name may have been another disk's. */
static void gather_events(struct exam *exam)
{
	const struct snapshot *total = exam->snapshot;
	const struct event *event, *arrival = total->events;

	for_each(event, total->events, total->event_count)
		if (is_arrival(event, exam->disk))
			arrival = event;
	for_each(event, total->events, total->event_count)
		if ((event >= arrival &&
		     !strcmp(event->disk, exam->disk->name)) ||
		    outlasts_a_drop(event, exam->disk))
			*APPEND(exam->events, exam->event_count) = event;
}

/* Each is a copy that shares its tallies, on one clock for all three tracks. */
static void append_moments(struct exam *exam, const struct track *track,
			   const struct moment *nearest)
{
	uint64_t clock_ns =
		exam->moment_count ?
			exam->moments[exam->moment_count - 1].to_ns :
			track->moments->from_ns;
	const struct moment *moment;
	struct moment *copy;

	for_each_moment(moment, track) {
		copy = APPEND(exam->moments, exam->moment_count);
		*copy = *moment;
		copy->from_ns += clock_ns - track->moments->from_ns;
		copy->to_ns += clock_ns - track->moments->from_ns;
		if (nearest)
			copy->link = nearest->link;
	}
}

static void gather_moments(struct exam *exam)
{
	const struct surroundings *around =
		timeline_around(exam->timeline, exam->disk);
	const struct track *track = exam->track;
	size_t own;

	if (!track->moment_count)
		return;
	if (around && around->before.moment_count)
		append_moments(exam, &around->before, track->moments);
	own = exam->moment_count;
	append_moments(exam, track, NULL);
	if (around && around->after.moment_count)
		append_moments(exam, &around->after,
			       &track->moments[track->moment_count - 1]);
	exam->own = &exam->moments[own];
}

/* The first of the events that is later than @time_ns. */
static const struct event **event_after(const struct exam *exam,
					uint64_t time_ns)
{
	size_t low = 0, high = exam->event_count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (exam->events[middle]->time_ns > time_ns)
			high = middle;
		else
			low = middle + 1;
	}
	return exam->events + low;
}

const struct event **events_in(const struct exam *exam,
			       const struct moment *moment,
			       const struct event ***first)
{
	const struct moment *last = exam->own + exam->track->moment_count - 1;

	*first = exam->events;
	if (!exam->event_count)
		return exam->events;
	if (moment > exam->own)
		*first = event_after(exam, moment[-1].time_ns);
	return moment < last ? event_after(exam, moment->time_ns) :
			       exam->events + exam->event_count;
}

struct episode *add_episode(struct exam *exam, enum episode_kind kind,
			    const struct moment *first,
			    const struct moment *last)
{
	struct episodes *episodes = &exam->episodes[kind];
	struct episode *episode = APPEND(episodes->list, episodes->count);

	*episode = (struct episode){ kind, CERTAIN, first, last, .count = 1 };
	if (first) {
		episode->from_ns = moment_began_ns(first);
		episode->to_ns = last->time_ns;
	}
	return episode;
}

uint64_t overlap_ns(const struct episode *one, const struct episode *other)
{
	return excess(min_u64(one->to_ns, other->to_ns),
		      max_u64(one->from_ns, other->from_ns));
}

/* Most of it lies in @slowdown, or in the interval at either edge. */
static bool lies_in(const struct episode *wait, const struct episode *slowdown)
{
	if (wait->last + 1 < slowdown->first || wait->last > slowdown->last + 1)
		return false;
	return (wait->last >= slowdown->first &&
		wait->last <= slowdown->last) ||
	       wait->last->intervals == 1;
}

/* Without @stall there would have been no @slowdown. */
static bool makes_up(const struct episode *stall,
		     const struct episode *slowdown)
{
	const struct shift *shift = slowdown->shifts;
	double stalled_ns = (double)stall->longest_ns;

	if (stall->last < slowdown->first || stall->last > slowdown->last ||
	    (stall->kind == EPISODE_SLOW && !stall->outlier))
		return false;
	return !shift->lasting || stalled_ns >= shift->lost_ns / 2;
}

static void link_waits(struct exam *exam, enum episode_kind kind)
{
	struct episode *wait, *slowdown;

	for_each_episode(wait, exam, kind) {
		for_each_episode(slowdown, exam, EPISODE_SLOWDOWN) {
			if (!lies_in(wait, slowdown))
				continue;
			if (!wait->within ||
			    episode_length_ns(slowdown) <
				    episode_length_ns(wait->within))
				wait->within = slowdown;
			if (makes_up(wait, slowdown) &&
			    (!slowdown->stall ||
			     wait->longest_ns > slowdown->stall->longest_ns))
				slowdown->stall = wait;
		}
	}
}

struct exam exam_of(const struct timeline *timeline, const struct disk *disk)
{
	struct exam exam = { timeline, &timeline->total,
			     timeline_track(timeline, disk), .disk = disk };

	exam.sum = track_sum(exam.track, ANY, ANY);
	gather_events(&exam);
	gather_moments(&exam);

	add_episode(&exam, EPISODE_RUN, NULL, NULL);
	find_failures(&exam);
	find_stalls(&exam);
	find_region(&exam);
	if (!timeline->total.since_load) {
		find_holds(&exam);
		find_slowdowns(&exam);
	}
	find_wakes(&exam);
	link_waits(&exam, EPISODE_STALL);
	link_waits(&exam, EPISODE_SLOW);
	link_waits(&exam, EPISODE_OWN_STALL);
	return exam;
}

void exam_free(struct exam *exam)
{
	struct episode *episode;

	for (enum episode_kind kind = 0; kind < EPISODE_KINDS; kind++) {
		for_each_episode(episode, exam, kind)
			free(episode->shifts);
		free(exam->episodes[kind].list);
	}
	free(exam->events);
	free(exam->moments);
	moment_free(&exam->sum);
}
