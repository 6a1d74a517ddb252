/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A run, live or from a capture: the sum of its windows, and each disk's track
 * through them. Every rule reads this and nothing else. Its memory is bounded,
 * since the moments that are most alike merge as it grows.
 */
#ifndef BLKLAT_MODEL_TIMELINE_H
#define BLKLAT_MODEL_TIMELINE_H

#include "base/slice.h"
#include "model/snapshot.h"
#include "model/track.h"

/* A slice is judged against what the disk did in this time on either side. */
#define AROUND_NS (6 * (3600 * NS_PER_S))

/* A disk's moments around a slice, on a clock of their own. */
struct surroundings {
	char disk[DISK_NAME_SIZE];
	struct track before, after;
};

/**
 * struct timeline - the caller may set the first seven members, and zeroes the rest
 * @name: of the file that it came from
 * @only_disk: the name of the one disk to keep, or NULL for all
 * @named: the disks were chosen, so even those that are switched off are shown
 * @interval_ns: how long the windows are meant to be, or 0
 * @merge_cost: in the place of moment_merge_cost()
 * @slice: the part of a capture to keep
 * @dated: it is a slice or the history, so people know it by the clock
 * @cut_off: the file's last line was incomplete
 * @start_time_ns: since 1970
 * @start_clock_ns: on the windows' own clock
 * @total: all windows as one
 * @tracks: one for each of @total's disks, in the same order
 * @around: of a slice, for each disk that was seen around it
 * @events_kept: how many the latest timeline_finish() left
 */
struct timeline {
	const char *name;
	const char *only_disk;
	uint64_t interval_ns;
	merge_cost_fn merge_cost;
	struct slice slice;
	bool named;
	bool dated;

	bool cut_off;
	uint64_t start_time_ns;
	uint64_t start_clock_ns;
	uint64_t interval_count;
	struct snapshot total;
	struct track *tracks;
	struct surroundings *around;
	size_t around_count;
	size_t events_kept;
};

/* Begin, or go on after a gap, with what is known by then. It is no interval. */
void timeline_start(struct timeline *timeline, const struct snapshot *start);
void timeline_add(struct timeline *timeline, const struct snapshot *window);
/* Take a window of @length_ns that lies outside the slice, if it is near. */
void timeline_add_around(struct timeline *timeline,
			 const struct snapshot *window, uint64_t length_ns);
/* A timeline of one window, from the module's load to @reading. */
struct timeline timeline_of(const struct snapshot *reading, bool named);
/* Keep of each disk no more events than the module's log would. */
void timeline_finish(struct timeline *timeline);
void timeline_copy(struct timeline *copy, const struct timeline *timeline);
void timeline_free(struct timeline *timeline);

uint64_t timeline_length_ns(const struct timeline *timeline);
/* A time from its start, for people: "1:05", or "03:00:15" if it is dated. */
struct label timeline_when(const struct timeline *timeline, uint64_t ns);
/* The same for a time that is also known as @time_ns, since 1970. */
struct label timeline_when_at(const struct timeline *timeline, uint64_t ns,
			      uint64_t time_ns);
/* In these, @disk is one of @timeline's total. */
struct track *timeline_track(const struct timeline *timeline,
			     const struct disk *disk);
/* NULL if there are none. */
const struct surroundings *timeline_around(const struct timeline *timeline,
					   const struct disk *disk);
bool timeline_shows(const struct timeline *timeline, const struct disk *disk);
/* The one that moved most bytes, or NULL if none is shown. */
const struct disk *timeline_busiest(const struct timeline *timeline);

#endif
