/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * How fast a disk was in each interval, and the stretches that were much slower
 * than the rest. Only requests of one operation and size are compared, so a
 * turn from small reads to large writes is no slowdown. Zeroed, it is empty.
 */
#ifndef BLKLAT_REPORT_SLOWDOWNS_H
#define BLKLAT_REPORT_SLOWDOWNS_H

#include "model/disk.h"

/* @end_ns counts from the capture's start, on a clock that is never set. */
struct interval {
	uint64_t end_ns;
	uint64_t time_ns;
};

struct pace {
	struct pace_series {
		struct pace_sample *samples;
		size_t count;
	} series[OPS][BLKLAT_SIZES];
};

/**
 * struct slowdown - slow intervals in a row, told by the worst of them
 * @first: an index of an interval, as is @last
 * @size: of the requests, as an index of op_stats.sizes
 * @mean_ns: their mean device time in that interval, to a bucket's precision
 * @usual_ns: the median of that over all intervals
 */
struct slowdown {
	size_t first;
	size_t last;
	enum blklat_op op;
	unsigned int size;
	uint64_t mean_ns;
	uint64_t usual_ns;
};

uint64_t interval_start_ns(const struct interval *intervals, size_t index);

void pace_add(struct pace *pace, size_t interval, const struct disk *window);
/* Returns how many there are, in the order of time. Free @found. */
size_t pace_find_slowdowns(const struct pace *pace,
			   const struct interval *intervals,
			   struct slowdown **found);
void pace_free(struct pace *pace);

double slowdown_factor(const struct slowdown *slowdown);

#endif
