/* SPDX-License-Identifier: GPL-2.0-only */
/* One disk's part of a timeline: all that the sum of its windows would hide. */
#ifndef BLKLAT_MODEL_TRACK_H
#define BLKLAT_MODEL_TRACK_H

#include "base/slice.h"
#include "model/moment.h"

struct timeline;
typedef double (*merge_cost_fn)(const struct moment *a, const struct moment *b,
				const struct timeline *timeline);

/**
 * struct track - it outlives the disk, and goes on if another gets its name
 * @first_model: of the drive that had the name first
 * @restarts: how often its counters began again, as after a reload
 * @gone: the latest window lacked it
 * @lost_ns: when it last went away, since 1970, or 0 for never
 * @links: its link at each speed that it has had, in the order first seen
 * @link: the index of the present one
 * @link_moves: how often that changed
 * @link_halves: what @recent_link is made of
 * @recent_link: its link over the last few seconds
 * @worst_link: the latest of its worst few seconds, if any was not well
 * @worst_link_ns: when that was, since 1970, or 0
 * @moments: oldest first
 * @thinned_to: how many of them the latest track_thin() left
 */
struct track {
	char first_model[sizeof(((struct disk *)0)->model)];
	uint64_t restarts;
	bool gone;
	uint64_t lost_ns;

	struct link *links;
	size_t link_count;
	unsigned int link;
	uint64_t link_moves;
	struct recent_link link_halves;
	struct link recent_link;
	struct link worst_link;
	uint64_t worst_link_ns;

	struct moment *moments;
	size_t moment_count;
	size_t thinned_to;
};

#define for_each_moment(moment, track) \
	for_each(moment, (track)->moments, (track)->moment_count)

/* Follow the link into @window, with which the disk's @sum now ends. */
void track_follow_link(struct track *track, const struct disk *window,
		       const struct disk *sum, uint64_t time_ns);
/*
 * Merge some of the neighbours that @cost least, by default those most alike,
 * and none that cost INFINITY.
 */
void track_thin(struct track *track, merge_cost_fn cost,
		const struct timeline *timeline);
void track_copy(struct track *copy, const struct track *track);
void track_free(struct track *track);

#define ANY (-1)
/* The sum of the moments of that load @phase and on that @link. Free it. */
struct moment track_sum(const struct track *track, int phase, int link);
/* The processes and cgroups that did most. Free its list. */
struct owners track_owners(const struct track *track);
/* The next time after moment *@at in which the disk was not watched, or zeros. */
struct period track_next_gap(const struct track *track, size_t *at);
bool track_has_load(const struct track *track);
/* That load went through a scratch file. */
bool track_has_writes(const struct track *track);
/* The index of the link on which the disk worked longest. */
unsigned int track_main_link(const struct track *track);
/* The link had a fault for a time that its @sum does not show. */
bool track_link_lapsed(const struct track *track, const struct disk *sum);

#endif
