// SPDX-License-Identifier: GPL-2.0-only
/*
 * The median and the median deviation from it, which the outliers themselves
 * cannot move while they are fewer than half. Both are taken over buckets, so
 * the deviation is a factor: the more the times scatter, the more it takes.
 */
#include "model/outlier.h"

#define MIN_TIMES 3
#define DEVIATIONS 5

uint64_t bucket_middle_ns(unsigned int bucket)
{
	return (blklat_bucket_from_ns(bucket) +
		blklat_bucket_from_ns(bucket + 1)) /
	       2;
}

struct norm norm_of(const struct hist *times)
{
	unsigned int median = 0, deviation = 0, far;
	uint64_t half = (times->count + 1) / 2, usual_ns;

	if (times->count < MIN_TIMES)
		return (struct norm){ UNKNOWN, UNKNOWN };

	while (hist_count_in(times, 0, median + 1) < half)
		median++;
	while (hist_count_in(times, median - min_u64(deviation, median),
			     median + deviation + 1) < half)
		deviation++;

	usual_ns = bucket_middle_ns(median);
	far = min_u64(median + DEVIATIONS * deviation, BLKLAT_BUCKETS);
	/* Half as slow again, so that the loss of a PCIe generation counts. */
	return (struct norm){ usual_ns, max_u64(usual_ns * 3 / 2,
						blklat_bucket_from_ns(far)) };
}
