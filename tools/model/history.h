/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Each disk's recent past, in steps of time. It is kept at a few zooms, so an
 * hour is at hand in bounded memory.
 */
#ifndef BLKLAT_MODEL_HISTORY_H
#define BLKLAT_MODEL_HISTORY_H

#include "model/snapshot.h"

#define HISTORY_STEPS 256
#define HISTORY_ZOOMS 3
#define HISTORY_EVENTS 8

#define TIMES (BLKLAT_TIME_TOTAL + 1)
#define ALL_OPS OPS

/* What to look at. @op is an enum blklat_op, or ALL_OPS. */
struct lens {
	unsigned int op;
	enum blklat_time time;
	unsigned int zoom;
};

/* Some steps through a lens. @window_ns is 0 if the disk was not watched. */
struct span {
	uint64_t window_ns;
	uint64_t requests;
	uint64_t bytes;
	struct hist hist;
};

/* @ops is NULL in a step without requests. */
struct step {
	uint64_t window_ns;
	struct packed_op *ops;
};

/**
 * struct track - one disk's part of the history, which outlives the disk
 * @disk: its latest reading, with the link judged over the last few seconds
 * @present: the history's latest reading had it
 * @events: the latest, newest first
 * @steps: a ring for each zoom
 */
struct track {
	struct disk disk;
	bool present;
	struct recent_link recent_link;
	struct event events[HISTORY_EVENTS];
	size_t event_count;
	struct step steps[HISTORY_ZOOMS][HISTORY_STEPS];
};

/**
 * struct history - zeroed but for @interval_ns and @named, it is empty
 * @named: dormant disks get a track too
 * @start_ns: the first reading's time on the monotonic clock
 * @ticks: intervals since then
 * @time_ns: the latest reading's, since 1970
 * @has_module: the module answered it
 * @has_events: it could read the log
 * @tracks: in the order in which they came
 */
struct history {
	uint64_t interval_ns;
	bool named;
	uint64_t start_ns;
	uint64_t ticks;
	uint64_t time_ns;
	bool has_module;
	bool has_events;
	struct track *tracks;
	size_t track_count;
};

void history_start(struct history *history, const struct snapshot *reading);
/* @window ends with @reading. All of it counts in the step where it ends. */
void history_add(struct history *history, const struct snapshot *reading,
		 const struct snapshot *window);
void history_copy(struct history *copy, const struct history *history);
void history_free(struct history *history);

uint64_t history_step_ns(const struct history *history, unsigned int zoom);
/* The sum of @count steps, the newest of them @age steps ago. Free its hist. */
struct span history_span(const struct history *history,
			 const struct track *track, const struct lens *lens,
			 unsigned int age, unsigned int count);

#endif
