// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "model/hist.h"

const struct shown_percentile shown_percentiles[SHOWN_PERCENTILES] = {
	{ "50", P50 },	   { "90", P90 },	{ "99", P99 },
	{ "99.9", P99_9 }, { "99.99", P99_99 },
};

uint64_t bucket_below_ns(unsigned int bucket)
{
	if (bucket >= BLKLAT_BUCKETS - 1)
		return UNKNOWN;
	return blklat_bucket_from_ns(bucket + 1);
}

void hist_add_bucket(struct hist *hist, unsigned int bucket, uint64_t count)
{
	if (!count)
		return;
	if (!hist->buckets)
		hist->buckets = alloc_zeroed(BLKLAT_BUCKETS, sizeof(uint64_t));
	hist->buckets[bucket] += count;
	hist->count += count;
}

/*
 * Make the extremes agree with the buckets. One that lies outside its bucket
 * belongs to another window, or was read while a request completed; then the
 * bucket's edge is all that is known.
 */
void hist_settle(struct hist *hist)
{
	unsigned int first = blklat_bucket(hist->min_ns);
	unsigned int last = blklat_bucket(hist->max_ns);

	if (!hist->count) {
		hist_free(hist);
		return;
	}
	/* Nearly always all lie between them, and the rest need no search. */
	if (hist_count_in(hist, first, last + 1) != hist->count) {
		first = 0;
		last = BLKLAT_BUCKETS - 1;
	}
	while (!hist->buckets[first])
		first++;
	while (!hist->buckets[last])
		last--;

	if (blklat_bucket(hist->min_ns) != first)
		hist->min_ns = blklat_bucket_from_ns(first);
	if (blklat_bucket(hist->max_ns) != last)
		hist->max_ns = blklat_bucket_from_ns(last + 1) - 1;
	hist->max_ns = max_u64(hist->max_ns, hist->min_ns);
}

void hist_merge(struct hist *total, const struct hist *part)
{
	unsigned int bucket;

	if (!part->count)
		return;
	if (!total->count || part->min_ns < total->min_ns)
		total->min_ns = part->min_ns;
	total->max_ns = max_u64(total->max_ns, part->max_ns);
	total->sum_ns += part->sum_ns;
	total->count += part->count;
	if (!total->buckets)
		total->buckets = alloc_zeroed(BLKLAT_BUCKETS, sizeof(uint64_t));
	for_each_bucket(bucket, part)
		total->buckets[bucket] += part->buckets[bucket];
}

void hist_subtract(struct hist *now, const struct hist *before)
{
	if (!now->count || !before->count)
		return;
	for (size_t i = 0; i < BLKLAT_BUCKETS; i++) {
		uint64_t old = min_u64(before->buckets[i], now->buckets[i]);

		now->buckets[i] -= old;
		now->count -= old;
	}
	now->sum_ns -= before->sum_ns;
	hist_settle(now);
}

void hist_free(struct hist *hist)
{
	free(hist->buckets);
	*hist = (struct hist){};
}

static uint64_t within_extremes(const struct hist *hist, uint64_t ns)
{
	return min_u64(max_u64(ns, hist->min_ns), hist->max_ns);
}

uint64_t hist_min_ns(const struct hist *hist)
{
	return hist->count ? hist->min_ns : UNKNOWN;
}

uint64_t hist_max_ns(const struct hist *hist)
{
	return hist->count ? hist->max_ns : UNKNOWN;
}

uint64_t hist_mean_ns(const struct hist *hist)
{
	if (!hist->count)
		return UNKNOWN;
	/* The sum and the buckets may be a request apart on a busy disk. */
	return within_extremes(hist, hist->sum_ns / hist->count);
}

uint64_t hist_percentile_ns(const struct hist *hist, unsigned int per_10000)
{
	uint64_t above = P100 - per_10000, seen = 0, beyond, from, below;
	unsigned int bucket;

	/* The requests past the nearest rank, without overflow. */
	beyond = hist->count / P100 * above + hist->count % P100 * above / P100;
	if (!beyond)
		return UNKNOWN;

	for (bucket = blklat_bucket(hist->min_ns); bucket < BLKLAT_BUCKETS - 1;
	     bucket++) {
		seen += hist->buckets[bucket];
		if (seen >= hist->count - beyond)
			break;
	}
	from = blklat_bucket_from_ns(bucket);
	below = blklat_bucket_from_ns(bucket + 1);
	return within_extremes(hist, (from + below) / 2);
}

uint64_t hist_count_in(const struct hist *hist, unsigned int first,
		       unsigned int end)
{
	uint64_t count = 0;

	for (; hist->count && first < end && first < BLKLAT_BUCKETS; first++)
		count += hist->buckets[first];
	return count;
}
