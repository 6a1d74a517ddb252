// SPDX-License-Identifier: GPL-2.0-only
#include "top/lens.h"
#include "unit.h"

static const struct lens reads = { BLKLAT_OP_READ, BLKLAT_TIME_DEVICE, 0 };

/* One disk's readings, with a timeline that takes them as top does. */
struct bench {
	struct timeline timeline;
	struct disk disk;
	struct snapshot latest;
};

static struct snapshot reading_at(struct bench *bench, uint64_t second)
{
	struct snapshot reading = { .clock_ns = second * NS_PER_S,
				    .instance = 1 };

	bench->disk.window_ns = reading.clock_ns;
	disk_sum_sizes(&bench->disk);
	disk_accumulate(APPEND(reading.disks, reading.disk_count),
			&bench->disk);
	return reading;
}

static void start(struct bench *bench)
{
	*bench = (struct bench){ .timeline = lens_timeline(NS_PER_S, false),
				 .disk = { .name = "sda", .enabled = true } };
	bench->latest = reading_at(bench, 0);
	timeline_start(&bench->timeline, &bench->latest);
}

static void read_at(struct bench *bench, uint64_t second)
{
	struct snapshot now = reading_at(bench, second), window;

	snapshot_between(&window, &bench->latest, &now);
	timeline_add(&bench->timeline, &window);
	snapshot_free(&window);
	snapshot_free(&bench->latest);
	bench->latest = now;
}

static void complete(struct bench *bench, enum blklat_op op, uint64_t ns,
		     uint64_t count)
{
	struct size_stats *size = &bench->disk.ops[op].sizes[0];

	hist_add_bucket(&size->device, blklat_bucket(ns), count);
	size->device.max_ns = max_u64(size->device.max_ns, ns);
	size->bytes += 4096 * count;
}

static void finish(struct bench *bench)
{
	timeline_free(&bench->timeline);
	snapshot_free(&bench->latest);
	disk_free(&bench->disk);
}

static void expect_span(const struct timeline *timeline, struct lens lens,
			unsigned int age, unsigned int steps, uint64_t seconds,
			uint64_t requests)
{
	SCOPED(moment, sum) =
		lens_steps(timeline, timeline->total.disks, &lens, age, steps);
	SCOPED(hist, times) = lens_hist(&lens, &sum);

	assert_int_equal(sum.watched_ns, seconds * NS_PER_S);
	assert_int_equal(moment_requests(&sum, lens.op), requests);
	assert_int_equal(times.count, requests);
	assert_int_equal(moment_bytes(&sum, lens.op), 4096 * requests);
}

TEST(each_zoom_keeps_its_own_stretch)
{
	struct lens lens = reads;
	struct bench bench;

	start(&bench);
	for (uint64_t second = 1; second <= 305; second++) {
		complete(&bench, BLKLAT_OP_READ, NS_PER_MS, second);
		read_at(&bench, second);
	}
	expect_span(&bench.timeline, lens, 0, 1, 1, 305);
	expect_span(&bench.timeline, lens, 255, 9, 1, 50);
	lens.zoom = 1;
	expect_span(&bench.timeline, lens, 0, 1, 5, 5 * 303);
	expect_span(&bench.timeline, lens, 30, 9, 10, 55);
	lens.zoom = 2;
	expect_span(&bench.timeline, lens, 0, 72, 305, 305 * 306 / 2);
	finish(&bench);
}

TEST(hours_of_steps_stay_exact_in_bounded_memory)
{
	const uint64_t end = 18000, steps[] = { 1, 10, 60 };
	struct lens lens = reads;
	struct bench bench;

	start(&bench);
	for (uint64_t second = 1; second <= end; second++) {
		complete(&bench, BLKLAT_OP_READ, NS_PER_MS, 1 + second % 2);
		read_at(&bench, second);
	}
	assert_in_range(bench.timeline.tracks->moment_count, 700, 2048);
	for (lens.zoom = 1; lens.zoom < LENS_ZOOMS; lens.zoom++)
		for (unsigned int age = 0; age < LENS_STEPS; age++)
			expect_span(&bench.timeline, lens, age, 1,
				    steps[lens.zoom], steps[lens.zoom] * 3 / 2);
	expect_span(&bench.timeline, reads, LENS_STEPS - 1, 1, 1, 2);
	finish(&bench);
}

TEST(a_span_has_the_percentiles_of_its_requests)
{
	struct lens all = { .op = ALL_OPS };
	struct bench bench;
	SCOPED(moment, sum) = {};
	SCOPED(hist, times) = {};

	start(&bench);
	complete(&bench, BLKLAT_OP_READ, 100 * NS_PER_US, 5000000000);
	read_at(&bench, 1);
	complete(&bench, BLKLAT_OP_WRITE, 7654321, 100000000);
	read_at(&bench, 2);

	expect_span(&bench.timeline, reads, 0, 2, 2, 5000000000);
	sum = lens_steps(&bench.timeline, bench.timeline.total.disks, &all, 0,
			 2);
	times = lens_hist(&all, &sum);
	assert_in_range(hist_percentile_ns(&times, P50), 98400, 101600);
	assert_in_range(hist_percentile_ns(&times, P99), 7530000, 7654321);
	assert_int_equal(hist_max_ns(&times), 7654321);
	finish(&bench);
}

TEST(a_discard_is_a_request_but_no_throughput)
{
	struct lens all = { .op = ALL_OPS };
	struct bench bench;
	SCOPED(moment, sum) = {};

	start(&bench);
	complete(&bench, BLKLAT_OP_READ, NS_PER_MS, 1);
	complete(&bench, BLKLAT_OP_DISCARD, NS_PER_MS, 9);
	read_at(&bench, 1);

	sum = lens_steps(&bench.timeline, bench.timeline.total.disks, &all, 0,
			 1);
	assert_int_equal(moment_requests(&sum, all.op), 10);
	assert_int_equal(moment_bytes(&sum, all.op), 4096);
	finish(&bench);
}

TEST(a_gap_is_unwatched_and_leaves_nothing_stale)
{
	struct bench bench;

	start(&bench);
	complete(&bench, BLKLAT_OP_READ, NS_PER_MS, 7);
	read_at(&bench, 1);
	complete(&bench, BLKLAT_OP_READ, NS_PER_MS, 3);
	read_at(&bench, 11);
	expect_span(&bench.timeline, reads, 0, 1, 10, 3);
	expect_span(&bench.timeline, reads, 1, 9, 0, 0);
	expect_span(&bench.timeline, reads, 10, 1, 1, 7);

	read_at(&bench, 1000011);
	expect_span(&bench.timeline, reads, 0, LENS_STEPS, 1000000, 0);
	finish(&bench);
}

TEST(a_copy_stands_still)
{
	struct lens lens = { .zoom = 1 };
	struct timeline copy;
	struct bench bench;

	start(&bench);
	complete(&bench, BLKLAT_OP_READ, NS_PER_MS, 7);
	read_at(&bench, 1);
	timeline_copy(&copy, &bench.timeline);
	complete(&bench, BLKLAT_OP_READ, NS_PER_MS, 3);
	read_at(&bench, 2);
	expect_span(&bench.timeline, lens, 0, 1, 2, 10);
	finish(&bench);
	expect_span(&copy, lens, 0, 1, 1, 7);
	timeline_free(&copy);
}

TEST(one_link_error_a_second_is_unstable_until_it_stops)
{
	const struct pcie_end end = { .kind = BLKLAT_PCIE_KIND_ROOT,
				      .state = BLKLAT_PCIE_STATE_READ };
	const struct link *shown;
	struct pcie_hop *hop;
	struct bench bench;

	start(&bench);
	shown = &bench.timeline.tracks->recent_link;
	bench.disk.link = (struct link){ .type = LINK_PCIE, .pcie.nr_hops = 1 };
	hop = bench.disk.link.pcie.hops;
	*hop = (struct pcie_hop){ end, end, .counted = true };
	for (uint64_t second = 1; second <= 30; second++) {
		hop->errors.corrected += second <= 20;
		read_at(&bench, second);
		if (second >= 3 && second <= 20)
			assert_int_equal(link_judge(shown).verdict,
					 VERDICT_UNSTABLE);
	}
	assert_int_not_equal(link_judge(shown).verdict, VERDICT_UNSTABLE);
	finish(&bench);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_zoom_keeps_its_own_stretch),
		cmocka_unit_test(hours_of_steps_stay_exact_in_bounded_memory),
		cmocka_unit_test(a_span_has_the_percentiles_of_its_requests),
		cmocka_unit_test(a_discard_is_a_request_but_no_throughput),
		cmocka_unit_test(a_gap_is_unwatched_and_leaves_nothing_stale),
		cmocka_unit_test(a_copy_stands_still),
		cmocka_unit_test(
			one_link_error_a_second_is_unstable_until_it_stops),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
