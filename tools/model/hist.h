/* SPDX-License-Identifier: GPL-2.0-only */
/* A histogram of times. Zeroed, it is empty. */
#ifndef BLKLAT_MODEL_HIST_H
#define BLKLAT_MODEL_HIST_H

#include "base/base.h"
#include "buckets.h"

/* @buckets is NULL while @count is 0, and else has BLKLAT_BUCKETS entries. */
struct hist {
	uint64_t count;
	uint64_t sum_ns;
	uint64_t min_ns;
	uint64_t max_ns;
	uint64_t *buckets;
};

/* A percentile, as how many in 10,000 requests are at or below it. */
enum percentile {
	P10 = 1000,
	P25 = 2500,
	P50 = 5000,
	P75 = 7500,
	P90 = 9000,
	P99 = 9900,
	P99_9 = 9990,
	P99_99 = 9999,
	P100 = 10000,
};

#define SHOWN_PERCENTILES 5
extern const struct shown_percentile {
	const char *name;
	enum percentile percentile;
} shown_percentiles[SHOWN_PERCENTILES];

/* Those of a settled histogram that may be in use. */
#define for_each_bucket(bucket, hist)                                      \
	for ((bucket) = blklat_bucket((hist)->min_ns);                     \
	     (hist)->buckets && (bucket) <= blklat_bucket((hist)->max_ns); \
	     (bucket)++)

/* UNKNOWN for the last bucket, which has no end. */
uint64_t bucket_below_ns(unsigned int bucket);

/* A source adds the buckets, sets the sum and extremes, then settles. */
void hist_add_bucket(struct hist *hist, unsigned int bucket, uint64_t count);
void hist_settle(struct hist *hist);

/* @part must be settled. */
void hist_merge(struct hist *total, const struct hist *part);
void hist_subtract(struct hist *now, const struct hist *before);
void hist_free(struct hist *hist);

/* Each is UNKNOWN where there are too few requests to tell. */
uint64_t hist_min_ns(const struct hist *hist);
uint64_t hist_max_ns(const struct hist *hist);
uint64_t hist_mean_ns(const struct hist *hist);
uint64_t hist_percentile_ns(const struct hist *hist, unsigned int per_10000);

/* The requests in buckets @first up to, but not including, @end. */
uint64_t hist_count_in(const struct hist *hist, unsigned int first,
		       unsigned int end);

#endif
