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

/* Requests take @factor times as long in these seconds, or in these bytes. */
struct drag {
	double factor, from, to, every;
	uint64_t from_byte, to_byte;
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
 * @gap: seconds in which nothing is recorded
 * @slow_ms: the threshold; by default 50
 * @wake: seconds that the first request after a pause takes longer
 * @dress: may change each window before the timeline takes it
 */
struct sim {
	double seconds, interval, base_ms, noise, warming_c;
	unsigned int device_depth, tags, seed;
	struct job jobs[4];
	struct drag drag;
	double gap[2];
	double slow_ms, wake;
	struct freeze freeze;
	void (*dress)(struct snapshot *window);
};

/* Each lasts until the next simulate(). */
extern struct timeline simulated;

/* The ids of the causes found, and of "unexplained", joined by spaces. */
const char *simulate(struct sim sim);
/* The first of them. */
const struct finding *simulated_cause(void);

#endif
