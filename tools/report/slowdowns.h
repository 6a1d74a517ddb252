/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The stretches of a run that were much slower than the rest. Only requests of
 * one operation and size are compared, so a turn from small reads to large
 * writes is no slowdown.
 */
#ifndef BLKLAT_REPORT_SLOWDOWNS_H
#define BLKLAT_REPORT_SLOWDOWNS_H

#include "model/track.h"

/**
 * struct slowdown - slow moments in a row, told by the worst of them
 * @first: of the track's moments, as is @last
 * @size: of the requests, as an index of op_stats.sizes
 * @mean_ns: their mean device time in that moment, to a bucket's precision
 * @usual_ns: the median of that over all intervals
 */
struct slowdown {
	const struct moment *first;
	const struct moment *last;
	enum blklat_op op;
	unsigned int size;
	uint64_t mean_ns;
	uint64_t usual_ns;
};

/* In the order of time. */
struct slowdowns {
	struct slowdown *found;
	size_t count;
	uint64_t intervals;
};

#define SLOWDOWNS(name, track) SCOPED(slowdowns, name) = slowdowns_of(track)

struct slowdowns slowdowns_of(const struct track *track);
void slowdowns_free(struct slowdowns *slowdowns);
double slowdown_factor(const struct slowdown *slowdown);

#endif
