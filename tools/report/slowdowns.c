// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "report/outlier.h"
#include "report/slowdowns.h"

/* A stray request on a quiet disk is no slow interval: 1% of it must be lost. */
#define NOTICEABLE_PART 100

/* Eight bytes, since a day has 86,400 for each series. */
struct pace_sample {
	uint32_t interval;
	uint16_t mean_bucket;
	uint16_t requests_bucket;
};

/* A time's buckets hold any count to 1.6%, and a small one exactly. */
static uint16_t pack_count(uint64_t count)
{
	return blklat_bucket(count << BLKLAT_UNIT_SHIFT);
}

static uint64_t unpack_count(uint16_t bucket)
{
	return bucket_middle_ns(bucket) >> BLKLAT_UNIT_SHIFT;
}

uint64_t interval_start_ns(const struct interval *intervals, size_t index)
{
	return index ? intervals[index - 1].end_ns : 0;
}

void pace_add(struct pace *pace, size_t interval, const struct disk *window)
{
	struct pace_series *series;
	const struct hist *hist;
	unsigned int size;
	enum blklat_op op;

	for_each_op(op) {
		for (size = 0; size < op_sizes(op); size++) {
			hist = &window->ops[op].sizes[size].device;
			series = &pace->series[op][size];
			if (!hist->count)
				continue;
			*APPEND(series->samples, series->count) =
				(struct pace_sample){
					interval,
					blklat_bucket(hist_mean_ns(hist)),
					pack_count(hist->count),
				};
		}
	}
}

double slowdown_factor(const struct slowdown *slowdown)
{
	return (double)slowdown->mean_ns / (double)slowdown->usual_ns;
}

static struct norm series_norm(const struct pace_series *series)
{
	struct hist means = {};
	struct norm norm;
	size_t i;

	for (i = 0; i < series->count; i++)
		hist_add_bucket(&means, series->samples[i].mean_bucket, 1);
	norm = norm_of(&means);
	hist_free(&means);
	return norm;
}

struct search {
	const struct interval *intervals;
	struct slowdown *found;
	size_t count;
};

static void search_series(struct search *search, const struct pace *pace,
			  enum blklat_op op, unsigned int size)
{
	const struct pace_series *series = &pace->series[op][size];
	struct norm norm = series_norm(series);
	uint64_t mean_ns, length_ns, requests;
	size_t i, at;

	for (i = 0; i < series->count; i++) {
		at = series->samples[i].interval;
		mean_ns = bucket_middle_ns(series->samples[i].mean_bucket);
		length_ns = search->intervals[at].end_ns -
			    interval_start_ns(search->intervals, at);
		requests = unpack_count(series->samples[i].requests_bucket);
		if (mean_ns < norm.limit_ns ||
		    (double)(mean_ns - norm.usual_ns) * (double)requests <
			    (double)length_ns / NOTICEABLE_PART)
			continue;
		*APPEND(search->found, search->count) = (struct slowdown){
			at, at, op, size, mean_ns, norm.usual_ns,
		};
	}
}

static int compare_first(const void *a, const void *b)
{
	const struct slowdown *one = a, *other = b;

	return (one->first > other->first) - (one->first < other->first);
}

/* Returns how many are left once those that touch are one. */
static size_t join_neighbours(struct slowdown *found, size_t count)
{
	struct slowdown *joined = found, *next;

	if (!count)
		return 0;
	qsort(found, count, sizeof(*found), compare_first);
	for (next = found + 1; next < found + count; next++) {
		if (next->first > joined->last + 1) {
			*++joined = *next;
			continue;
		}
		next->first = joined->first;
		joined->last = max_u64(joined->last, next->last);
		next->last = joined->last;
		if (slowdown_factor(next) > slowdown_factor(joined))
			*joined = *next;
	}
	return joined + 1 - found;
}

size_t pace_find_slowdowns(const struct pace *pace,
			   const struct interval *intervals,
			   struct slowdown **found)
{
	struct search search = { .intervals = intervals };
	unsigned int size;
	enum blklat_op op;

	for_each_op(op) {
		for (size = 0; size < op_sizes(op); size++) {
			search_series(&search, pace, op, size);
			search.count =
				join_neighbours(search.found, search.count);
		}
	}
	*found = search.found;
	return search.count;
}

void pace_free(struct pace *pace)
{
	unsigned int size;
	enum blklat_op op;

	for_each_op(op)
		for (size = 0; size < BLKLAT_SIZES; size++)
			free(pace->series[op][size].samples);
	*pace = (struct pace){};
}
