/* SPDX-License-Identifier: GPL-2.0-only */
/* What happened to a disk, and when. All of it is found before any cause is asked. */
#ifndef BLKLAT_CHECK_EPISODE_H
#define BLKLAT_CHECK_EPISODE_H

#include "check/checkup.h"
#include "check/shifts.h"

/* In the order in which they are judged: an earlier kind can bring on a later. */
enum episode_kind {
	EPISODE_RUN, /* all of it, for what is so throughout */
	EPISODE_TIMEOUT,
	EPISODE_RESET,
	EPISODE_RETRY,
	EPISODE_ERROR,
	EPISODE_STUCK,
	EPISODE_HOLD, /* programs met a limit above the disk */
	EPISODE_SLOWDOWN,
	EPISODE_STALL,
	EPISODE_SLOW, /* slow requests, with no stall */
	EPISODE_OWN_STALL, /* blklat's own command to the drive caused it */
	EPISODE_KINDS
};

/**
 * struct episode - of the moments from @first to @last
 * @from_ns: since 1970, as is @to_ns; of the latest, if @count is not 1
 * @count: how many timeouts, stalls and so on the log does not tell apart
 * @event: the log's entry for it, or NULL
 * @longest_ns: of the stalls or slow requests
 * @idle_ns: how long the disk had been idle before a stall; UNKNOWN if it had
 *	done nothing since it was first watched
 * @outlier: the times of the like of a slow request that stands far out, or NULL
 * @limit: the one that a hold was at
 * @shifts: a slowdown, as each class met it; the first did most harm
 * @within: the slowdown that a stall or slow requests were a part of, or NULL
 * @stall: the stall that is all there was to a slowdown, or NULL
 */
struct episode {
	enum episode_kind kind;
	enum standing standing;
	const struct moment *first, *last;
	uint64_t from_ns, to_ns;
	uint64_t count;
	const struct event *event;
	uint64_t longest_ns;
	uint64_t idle_ns;
	const struct hist *outlier;
	enum blklat_op outlier_op;
	const struct owner *limit;
	struct shift *shifts;
	size_t shift_count;
	const struct episode *within;
	const struct episode *stall;
};

struct episodes {
	struct episode *list;
	size_t count;
};

/**
 * struct region - sectors from @start up to @end, that were slow again and again
 * @event: one of the @count slow requests there; NULL if there is no region
 * @first_sector: of all the slow requests near it, as is @last_sector
 */
struct region {
	const struct event *event;
	uint64_t start, end;
	uint64_t first_sector, last_sector;
	uint64_t count, mean_ns, others_ns;
};

/**
 * struct wakes - the first requests after pauses, as the histograms show them
 * @pauses: how many there surely were
 * @slow: after how many of them a request took about @typical_ns; 0 unless
 *	that sets them apart from the rest
 */
struct wakes {
	uint64_t pauses, slow;
	uint64_t typical_ns;
};

/**
 * struct exam - all that a cause may read
 * @snapshot: the sum of @timeline, as @disk and @sum are of @track
 * @moments: those of @track, from @own on, among those around a slice
 * @events: the disk's own, oldest first
 * @episodes: by kind, and oldest first
 * @saw_levels: a slowdown would have shown
 */
struct exam {
	const struct timeline *timeline;
	const struct snapshot *snapshot;
	const struct track *track;
	const struct disk *disk;
	struct moment sum;
	struct moment *moments;
	size_t moment_count;
	const struct moment *own;
	const struct event **events;
	size_t event_count;
	struct episodes episodes[EPISODE_KINDS];
	bool saw_levels;
	struct region region;
	struct wakes wakes;
};

#define for_each_episode(episode, exam, kind)          \
	for_each(episode, (exam)->episodes[kind].list, \
		 (exam)->episodes[kind].count)
/* @event points to a pointer. */
#define for_each_event(event, exam, its_kind)                \
	for_each(event, (exam)->events, (exam)->event_count) \
		if ((*(event))->kind == (its_kind))
/* Leaves out those around a slice. */
#define for_each_own_moment(moment, exam) \
	for_each(moment, (exam)->own, (exam)->track->moment_count)

/* exam.c */
struct exam exam_of(const struct timeline *timeline, const struct disk *disk);
void exam_free(struct exam *exam);
/* It is of these moments, from end to end, until the caller knows better. */
struct episode *add_episode(struct exam *exam, enum episode_kind kind,
			    const struct moment *first,
			    const struct moment *last);
/* The time that both cover. */
uint64_t overlap_ns(const struct episode *one, const struct episode *other);

static inline uint64_t episode_length_ns(const struct episode *episode)
{
	return excess(episode->to_ns, episode->from_ns);
}

/* These make up exam_of(), and each is in the file of its name. */
void find_failures(struct exam *exam);
void find_stalls(struct exam *exam);
void find_holds(struct exam *exam);
void find_slowdowns(struct exam *exam);
void find_region(struct exam *exam);
void find_wakes(struct exam *exam);

/* The events of @moment are those from *@first up to the one returned. */
const struct event **events_in(const struct exam *exam,
			       const struct moment *moment,
			       const struct event ***first);

#endif
