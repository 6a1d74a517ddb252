// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>

#include "model/hist.h"
#include "unit.h"

#define SAMPLES 20000

static void add(struct hist *hist, uint64_t ns, uint64_t count)
{
	hist->min_ns = hist->count ? min_u64(hist->min_ns, ns) : ns;
	hist->max_ns = max_u64(hist->max_ns, ns);
	hist->sum_ns += ns * count;
	hist_add_bucket(hist, blklat_bucket(ns), count);
}

TEST(buckets_tile_the_range)
{
	uint64_t from, below;

	assert_int_equal(blklat_bucket_from_ns(0), 0);
	for (unsigned int bucket = 0; bucket < BLKLAT_BUCKETS - 1; bucket++) {
		from = blklat_bucket_from_ns(bucket);
		below = bucket_below_ns(bucket);
		assert_int_equal(blklat_bucket(from), bucket);
		assert_int_equal(blklat_bucket(below - 1), bucket);
		assert_in_range(below - from, 8, max_u64(8, from / 32));
	}
}

TEST(the_last_bucket_is_open)
{
	assert_int_equal(blklat_bucket_from_ns(991), 270582939648);
	assert_int_equal(blklat_bucket(270582939648), 991);
	assert_int_equal(blklat_bucket(1ULL << 38), 991);
	assert_int_equal(blklat_bucket(UINT64_MAX), 991);
	assert_int_equal(bucket_below_ns(991), UNKNOWN);
}

TEST(a_size_includes_its_limit)
{
	static const uint32_t limits[] = { 4096, 32768, 262144 };

	for (unsigned int size = 0; size < ARRAY_SIZE(limits); size++) {
		assert_int_equal(blklat_size(limits[size]), size);
		assert_int_equal(blklat_size(limits[size] + 1), size + 1);
	}
	assert_int_equal(blklat_size(0), 0);
	assert_int_equal(blklat_size(UINT32_MAX), 3);
}

static int compare(const void *a, const void *b)
{
	uint64_t left = *(const uint64_t *)a, right = *(const uint64_t *)b;

	return (left > right) - (left < right);
}

TEST(percentiles_are_within_a_64th_of_the_sorted_samples)
{
	static uint64_t samples[SAMPLES];
	unsigned short seed[3] = { 1, 2, 3 };
	struct hist hist = {};
	uint64_t exact;

	for (int i = 0; i < SAMPLES; i++) {
		samples[i] = (uint64_t)pow(10, 3 + 8 * erand48(seed));
		add(&hist, samples[i], 1);
	}
	qsort(samples, SAMPLES, sizeof(*samples), compare);
	for (unsigned int share = 1; share < P100; share++) {
		exact = samples[SAMPLES / P100 * share - 1];
		assert_in_range(hist_percentile_ns(&hist, share),
				exact - exact / 64, exact + exact / 64);
	}
	hist_free(&hist);
}

TEST(a_percentile_takes_the_nearest_rank)
{
	struct hist hist = {};

	add(&hist, 1000, 99);
	add(&hist, 2 * NS_PER_S, 1);
	assert_int_equal(hist_percentile_ns(&hist, P99), 1000);
	add(&hist, 2 * NS_PER_S, 1);
	assert_in_range(hist_percentile_ns(&hist, P99), 1970000000, 2000000000);
	hist_free(&hist);
}

TEST(a_percentile_needs_enough_requests)
{
	static const uint64_t least[SHOWN_PERCENTILES] = { 2, 10, 100, 1000,
							   10000 };
	struct hist hist = {};
	unsigned int share;

	for (int i = 0; i < SHOWN_PERCENTILES; i++) {
		share = shown_percentiles[i].percentile;
		add(&hist, 12345, least[i] - 1);
		assert_int_equal(hist_percentile_ns(&hist, share), UNKNOWN);
		add(&hist, 12345, 1);
		assert_int_equal(hist_percentile_ns(&hist, share), 12345);
		hist_free(&hist);
	}
}

TEST(an_empty_histogram_knows_nothing)
{
	struct hist hist = {};

	assert_int_equal(hist_min_ns(&hist), UNKNOWN);
	assert_int_equal(hist_mean_ns(&hist), UNKNOWN);
	assert_int_equal(hist_max_ns(&hist), UNKNOWN);
	assert_int_equal(hist_percentile_ns(&hist, P50), UNKNOWN);
}

TEST(a_window_has_exact_extremes_only_where_it_set_a_record)
{
	struct hist before = {}, now = {};

	add(&before, 100, 5);
	hist_merge(&now, &before);
	add(&now, 1030, 1);
	add(&now, 7000001, 1);
	hist_subtract(&now, &before);

	assert_int_equal(now.count, 2);
	assert_int_equal(now.sum_ns, 7001031);
	assert_int_equal(now.min_ns, 1024);
	assert_int_equal(now.max_ns, 7000001);
	hist_free(&before);
	hist_free(&now);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(buckets_tile_the_range),
		cmocka_unit_test(the_last_bucket_is_open),
		cmocka_unit_test(a_size_includes_its_limit),
		cmocka_unit_test(
			percentiles_are_within_a_64th_of_the_sorted_samples),
		cmocka_unit_test(a_percentile_takes_the_nearest_rank),
		cmocka_unit_test(a_percentile_needs_enough_requests),
		cmocka_unit_test(an_empty_histogram_knows_nothing),
		cmocka_unit_test(
			a_window_has_exact_extremes_only_where_it_set_a_record),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
