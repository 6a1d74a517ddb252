// SPDX-License-Identifier: GPL-2.0-only
/* Owners, limits, settings and the drive's log, where a guest cannot vary them. */
#include "check/cause.h"
#include "check/patient.h"

static void set(enum queue_setting setting, uint64_t value)
{
	COPY_TEXT(disk->queue.scheduler, "none");
	disk->queue.known[setting] = true;
	disk->queue.values[setting] = value;
}

/* A run in which the log's @figure went from @first to @last. */
static void log_went(enum log_figure figure, uint64_t first, uint64_t last)
{
	start_in_use();
	disk->log.readings = 2;
	disk->log.first[figure] = first;
	disk->log.last[figure] = last;
}

#define expect_in_text(part) \
	assert_non_null(     \
		strstr(words_text(&checkup.findings[0].plain.text), part))

TEST(critical_warnings_media_errors_and_wear)
{
	log_went(LOG_CRITICAL_WARNING, 0, 0);
	expect_standing("the drive's log", "well");
	log_went(LOG_CRITICAL_WARNING, 0, 2);
	expect("warning:drive-health");
	expect_advice(0, "heat sink");
	log_went(LOG_CRITICAL_WARNING, 8, 8);
	expect("warning:drive-health");
	expect_advice(0, "replace");

	log_went(LOG_MEDIA_ERRORS, 7, 7);
	expect("info:drive-health");
	expect_in_text("7 media errors in its life");
	log_went(LOG_MEDIA_ERRORS, 7, 9);
	expect("warning:drive-health");
	expect_in_text("9 media errors (2 in this run)");

	log_went(LOG_USED_PERCENT, 89, 89);
	expect("");
	log_went(LOG_USED_PERCENT, 104, 104);
	expect("info:drive-health");
	expect_in_text("104% of its rated life");

	log_went(LOG_PRE_EOL, 1, 1);
	expect("");
	log_went(LOG_PRE_EOL, 3, 3);
	expect("warning:drive-health");
}

TEST(throttling_is_claimed_only_from_the_counters)
{
	log_went(LOG_THROTTLED_S, 0, 0);
	assert_int_equal(disk_throttled_s(disk), UNKNOWN);

	log_went(LOG_THROTTLED_S, 40, 40);
	assert_int_equal(disk_throttled_s(disk), 0);
	expect("info:drive-health");
	expect_in_text("none in this run");
	disk->log.readings = 1;
	expect("info:drive-health");
	expect_in_text("in its life.");

	log_went(LOG_THROTTLED_S, 40, 52);
	assert_int_equal(disk_throttled_s(disk), 12);
	expect("info:drive-health");
	expect_in_text("of throttling for heat in this run");
	expect_advice(0, "heat sink");
}

static void add_pieces(uint32_t kib, uint64_t at_once)
{
	start_over();
	disk->link.type = LINK_NONE;
	add(READ, 5000, kib * KIB, at_once * 200 * US);
	disk->busy_ns /= at_once;
	set(QUEUE_MAX_HW_SECTORS_KB, 2048);
	set(QUEUE_MAX_SECTORS_KB, 1280);
}

TEST(requests_cut_by_a_setting)
{
	uint32_t kib;

	for (kib = 4; kib <= 128; kib *= 2) {
		add_pieces(kib, 8);
		expect("");
		set(QUEUE_MAX_SECTORS_KB, kib);
		expect("info:queue-settings");
		expect_advice(0, "echo 1280 ");
		set(QUEUE_MAX_HW_SECTORS_KB, kib);
		expect("");

		add_pieces(kib, 1);
		set(QUEUE_MAX_SECTORS_KB, kib);
		expect("");

		add_pieces(kib, 8);
		set(QUEUE_MAX_SEGMENTS, kib / 4);
		expect("info:queue-settings");
		expect_in_text("max_segments");
	}
}

/* Each of 100 reads waits 30 ms, takes 2 ms, and leaves @gap_ns of busy time. */
static void wait_in_bfq(uint64_t gap_ns)
{
	start_over();
	disk->link.type = LINK_NONE;
	add_queued(disk, READ, 100, 4 * KIB, 2 * MS, 30 * MS);
	disk->busy_ns += 100 * gap_ns;
	COPY_TEXT(disk->queue.scheduler, "bfq");
}

TEST(bfq_is_blamed_only_for_what_it_can_have_done)
{
	wait_in_bfq(8 * MS);
	expect("info:queue-settings info:queued<queue-settings");
	expect_advice(0, "mq-deadline");

	/* One request has been in the disk for 3 s, under the threshold. */
	wait_in_bfq(30 * MS);
	expect("info:queued");

	wait_in_bfq(8 * MS);
	disk->queue.known[QUEUE_DEPTH] = true;
	disk->queue.values[QUEUE_DEPTH] = 1;
	expect("info:queue-settings info:queued<queue-settings");
	expect_advice(0, "queue_depth");
}

/* bfq serves one program for seconds, and the others' waits all end after that. */
TEST(bfq_is_named_though_the_waits_end_later)
{
	SCOPED(timeline, run) = {};

	for (int second = 0; second < 4; second++) {
		start_over();
		snapshot.since_load = false;
		snapshot.clock_ns = (second + 1) * S;
		add_queued(disk, READ, 250, 4 * KIB, MS,
			   second < 3 ? US : 20 * MS);
		disk->window_ns = disk->busy_ns = S;
		COPY_TEXT(disk->queue.scheduler, "bfq");
		timeline_add(&run, &snapshot);
	}
	checkup_free(&checkup);
	checkup = checkup_disk(&run, run.total.disks);
	assert_non_null(found("queue-settings"));
}

/* Of 64 MiB that were read in a second, programs asked for 4. */
static void waste_read_ahead(uint64_t kb, bool rotational)
{
	start_over();
	snapshot.since_load = false;
	disk->link.type = LINK_NONE;
	add(READ, 64, MIB, 15 * MS);
	set(QUEUE_READ_AHEAD_KB, kb);
	set(QUEUE_ROTATIONAL, rotational);
	owners_add(&disk->owners,
		   &(struct owner){ LIMIT_READ_AHEAD, .amounts = { 60 * MIB } },
		   1);
}

TEST(a_hard_disks_default_read_ahead_is_no_fault)
{
	waste_read_ahead(1024, true);
	expect("");
	waste_read_ahead(2048, true);
	expect("");
	waste_read_ahead(16384, true);
	expect("info:queue-settings");
	waste_read_ahead(2048, false);
	expect("info:queue-settings");
	expect_advice(0, "/sys/block/nvme0n1/queue/read_ahead_kb");
}

TEST(read_ahead_is_set_on_the_top_device)
{
	waste_read_ahead(16384, false);
	COPY_TEXT(disk->queue.read_ahead_device, "dm-2");
	expect("info:queue-settings");
	expect_advice(0, "/sys/block/dm-2/queue/read_ahead_kb");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(critical_warnings_media_errors_and_wear),
		cmocka_unit_test(throttling_is_claimed_only_from_the_counters),
		cmocka_unit_test(requests_cut_by_a_setting),
		cmocka_unit_test(bfq_is_blamed_only_for_what_it_can_have_done),
		cmocka_unit_test(bfq_is_named_though_the_waits_end_later),
		cmocka_unit_test(a_hard_disks_default_read_ahead_is_no_fault),
		cmocka_unit_test(read_ahead_is_set_on_the_top_device),
	};
	int failed = cmocka_run_group_tests(tests, NULL, NULL);

	snapshot_free(&snapshot);
	return failed;
}
