/* SPDX-License-Identifier: GPL-2.0-only */
/* What is kept of a capture as its intervals pass: their sum, and their course. */
#ifndef BLKLAT_MODEL_CAPTURE_H
#define BLKLAT_MODEL_CAPTURE_H

#include "model/snapshot.h"
#include "model/timeline.h"
#include "report/slowdowns.h"

/**
 * struct course - one disk's course
 * @first_link: its link's label when it was first seen
 * @first_model: likewise, since another drive can come to have its name
 * @restarts: how often its counters began again, as after a reload
 * @gone: it was not there at the end
 * @timeline: empty unless the capture @keeps_timelines
 * @slowdowns: found by capture_finish()
 */
struct course {
	char name[DISK_NAME_SIZE];
	struct label first_link;
	char first_model[sizeof(((struct disk *)0)->model)];
	uint64_t restarts;
	bool gone;
	struct recent_link recent_link;
	struct lapses lapses;
	struct pace pace;
	struct timeline timeline;
	struct slowdown *slowdowns;
	size_t slowdown_count;
};

/**
 * struct capture - the caller sets the first three members, and zeroes the rest
 * @name: of the file
 * @only_disk: the name of the one disk to keep, or NULL for all
 * @cut_off: the last line was incomplete
 * @total: all intervals as one window
 * @courses: one for each of @total's disks, in the same order
 */
struct capture {
	const char *name;
	const char *only_disk;
	bool keeps_timelines;

	bool cut_off;
	uint64_t start_time_ns;
	struct snapshot total;
	struct course *courses;
	struct interval *intervals;
	size_t interval_count;
};

/* @start is a window of no length. A window's @clock_ns counts from there. */
void capture_start(struct capture *capture, const struct snapshot *start);
void capture_add(struct capture *capture, const struct snapshot *window);
void capture_finish(struct capture *capture);
void capture_free(struct capture *capture);

uint64_t capture_length_ns(const struct capture *capture);
/* @disk is one of @capture's total. */
struct course *capture_course(const struct capture *capture,
			      const struct disk *disk);
/* The one that moved most bytes, or NULL if there is no disk. */
const struct disk *capture_busiest(const struct capture *capture);
/* Its link is not at the end what it was at the start. */
bool course_link_changed(const struct course *course, const struct disk *disk);
size_t course_slow_intervals(const struct course *course);

#endif
