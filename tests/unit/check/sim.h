/* SPDX-License-Identifier: GPL-2.0-only */
/* A seeded simulation of a disk that serves one request at a time, in order. */
#ifndef TESTS_SIM_H
#define TESTS_SIM_H

#include "check/patient.h"

/**
 * struct job - a program; all times are in seconds
 * @depth: its requests at once; by default 1
 * @iops: its pace, or 0 for as fast as it can
 * @to: by default the run's end
 * @every: it works for the first @burst of each such period
 * @range: in bytes from 1 GiB on, read over and over; by default 64 GiB
 * @apart: it is served at once, as if it came first for the scheduler
 */
struct job {
	enum blklat_op op;
	uint32_t bytes;
	unsigned int depth;
	bool random, apart;
	double iops, from, to, every, burst;
	uint64_t range;
};

/*
 * Requests take @factor times as long in these seconds, or in these bytes. The
 * rate falls to that evenly, over the first @slide seconds.
 */
struct drag {
	double factor, from, to, every;
	uint64_t from_byte, to_byte;
	double slide;
};

/* After @from, a @share of the time is @factor times as slow, @seconds at a go. */
struct moods {
	double factor, share, seconds, from;
};

/* The disk does nothing for @seconds: @at that time, and @every so often after. */
struct freeze {
	double seconds, at, every;
};

/**
 * struct sim - a request takes @base_ms, by default 1, and its bytes at 100 MB/s
 * @device_depth: how many the device holds; the rest wait in the queue
 * @tags: how many the queue holds; the wait of the rest is in no figure
 * @noise: the deviation of the host's speed, on a log scale, second by second
 * @warming_c: how much the drive warms over the run
 * @also: a second drag
 * @gap: seconds in which nothing is recorded
 * @slow_ms: the threshold; by default 50
 * @wake: seconds that the first request after a pause takes longer
 * @phase: how much shorter the first interval is
 * @recorded: it is also written as a capture, for replayed()
 * @dress: may change each window before the timeline takes it
 */
struct sim {
	double seconds, interval, base_ms, noise, warming_c;
	unsigned int device_depth, tags, seed;
	struct job jobs[5];
	struct drag drag, also;
	struct moods moods;
	double phase;
	bool recorded;
	double gap[2];
	double slow_ms, wake;
	struct freeze freeze;
	void (*dress)(struct snapshot *window);
};

/* Each lasts until the next simulate(). */
extern struct timeline simulated;

/* The ids of the findings that account for slowdowns, joined by spaces. */
const char *simulate(struct sim sim);
/* The first of them. */
const struct finding *simulated_cause(void);
/* The run from its capture: all of it, or if @to is not 0 a slice, in seconds. */
const struct timeline *replayed(double from, double to);
/* As simulate(), of any timeline. */
const char *causes_of(const struct timeline *timeline);
void expect_causes(struct sim sim, const char *wanted);
/* In the text or the advice of simulated_cause(). */
void expect_words(const char *part);

#define READER { READ, 4 * KIB, .random = true }
#define EACH(value, ...)                                                   \
	for (const double value##s[] = { __VA_ARGS__ }, *value = value##s; \
	     value < value##s + ARRAY_SIZE(value##s); value++)

#endif
