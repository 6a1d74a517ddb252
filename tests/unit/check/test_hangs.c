// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>

#include "check/patient.h"

#define HOUR (3600 * S)

TEST(a_slow_disk_does_not_excuse_a_wait_outside_the_driver)
{
	start_over();
	add(READ, 100, MIB, 4 * S);
	disk->trouble.stuck = 2;
	disk->trouble.oldest_stuck_ns = 2 * S;
	disk->trouble.stuck_place = BLKLAT_PLACE_BLOCKED;
	expect("error:stuck info:slow-requests");
	expect_text(
		0,
		"2 requests are stuck, the oldest on a blocked queue for at least 2 s.");

	/* As from a later module, or a damaged capture. */
	disk->trouble.stuck_place = 1000;
	expect("error:stuck info:slow-requests");
	expect_text(
		0,
		"2 requests are stuck, the oldest outside the driver for at least 2 s.");
}

TEST(stalls_are_not_well_while_a_request_is_stuck)
{
	start_in_use();
	expect_standing("stalls", "well");
	disk->trouble.stuck = 1;
	disk->trouble.oldest_stuck_ns = 20 * S;
	expect("error:stuck");
	expect_standing("stalls", "a wait counts only once it has ended");
}

TEST(drops)
{
	start_in_use();
	disk->trouble.drops = 1;
	disk->trouble.last_drop_ns = NOW - 5 * S;
	expect("info:disk-lost");
	disk->trouble.unclean_drop_ns = NOW - 5 * S;
	expect("warning:disk-lost");
	expect_text(0, "The disk went away 5 s ago, while in use.");

	/* A backup disk, pulled out too soon once and unplugged each day since. */
	disk->trouble.drops = 30;
	disk->trouble.unclean_drop_ns = NOW - 29 * DAY;
	disk->trouble.previous_drop_ns = NOW - 23 * HOUR;
	expect("info:disk-lost");

	disk->trouble.previous_drop_ns = NOW - HOUR;
	COPY_TEXT(disk->former_name, "nvme1n1");
	expect("warning:disk-lost");
	expect_text(
		0,
		"The disk went away 30 times, the latest 5 s ago. It was then called nvme1n1.");
	snapshot.time_ns += 2 * DAY;
	expect("info:disk-lost");
}

TEST(a_drop_explains_only_its_own_errors)
{
	start_in_use();
	disk->ops[READ].counts[OP_ERRORS] = 2;
	disk->trouble.drops = 1;
	disk->trouble.last_drop_ns = disk->trouble.unclean_drop_ns = NOW - S;
	disk->trouble.last_error_ns = NOW - 2 * S;
	expect("error:disk-lost error:io-errors<disk-lost");
	add_event(BLKLAT_EVENT_KIND_ERROR, HOUR)->error = EIO;
	expect("error:disk-lost error:io-errors error:io-errors<disk-lost");
	add_event(BLKLAT_EVENT_KIND_DISK, HOUR - S);
	expect("error:disk-lost error:io-errors<disk-lost");
	add_event(BLKLAT_EVENT_KIND_ERROR, 2 * S)->error = ENODATA;
	expect("error:disk-lost error:io-errors error:io-errors<disk-lost");
	expect_advice(1, "Back up");
}

TEST(nothing_is_well_on_a_disk_that_has_gone)
{
	start_in_use();
	disk->trouble.drops = disk->trouble.away = 1;
	disk->trouble.last_drop_ns = disk->trouble.unclean_drop_ns = NOW;
	expect("warning:disk-lost");
	expect_standing("stuck requests", "the disk has gone");
}

TEST(resets)
{
	start_in_use();
	disk->trouble.resets = 1;
	disk->trouble.last_reset_ns = NOW - 20 * S;
	expect("info:resets");
	disk->trouble.resetting_ns = 20 * S;
	expect("error:resets");
	expect_text(0,
		    "The controller was reset 20 s ago, and is not back yet.");

	disk->trouble.stuck = 1;
	disk->trouble.oldest_stuck_ns = 19 * S;
	disk->trouble.stuck_place = BLKLAT_PLACE_RESET;
	expect("error:resets error:stuck<resets");

	disk->trouble.stuck = disk->trouble.resetting_ns = 0;
	disk->trouble.resets = 3;
	disk->trouble.longest_reset_ns = 2 * S;
	expect("warning:resets");
	expect_text(
		0,
		"The controller was reset 3 times, the latest 20 s ago; the longest took at least 2 s.");
	snapshot.time_ns += 2 * DAY;
	expect("info:resets");
}

TEST(a_timeout_explains_only_its_own_reset)
{
	start_in_use();
	disk->ops[READ].counts[OP_TIMEOUTS] = disk->trouble.resets = 1;
	disk->trouble.last_timeout_ns = disk->trouble.last_reset_ns =
		NOW - HOUR;
	expect("error:timeouts info:resets<timeouts");
	disk->trouble.last_reset_ns = NOW;
	expect("error:timeouts info:resets");
}

static struct disk drive(const char *name, uint64_t first_id, uint64_t drops,
			 uint64_t errors)
{
	struct disk made = { .id = first_id + drops,
			     .first_id = first_id,
			     .enabled = true,
			     .trouble.drops = drops };

	COPY_TEXT(made.name, name);
	made.ops[READ].counts[OP_ERRORS] = errors;
	return made;
}

TEST(each_error_of_a_drive_that_comes_and_goes_counts_once)
{
	struct disk first[] = { drive("sda", 10, 1, 2),
				drive("sdb", 20, 0, 0) };
	struct disk gone = drive("sda", 10, 2, 5);
	struct disk last[] = { first[1], drive("sdc", 10, 3, 9) };
	const struct snapshot readings[] = {
		{ .disks = first, .disk_count = 2 },
		{ .disks = last,
		  .disk_count = 1,
		  .gone = &gone,
		  .gone_count = 1 },
		{ .disks = last,
		  .disk_count = 1,
		  .gone = &gone,
		  .gone_count = 1 },
		{ .disks = last, .disk_count = 2 },
	};
	const uint64_t errors[] = { 3, 3, 7 };
	SCOPED(timeline, run) = {};
	const struct disk *sum = NULL;
	size_t i;

	gone.trouble.away = 1;
	for (i = 0; i < ARRAY_SIZE(errors); i++) {
		SCOPED(snapshot, window) = {};

		snapshot_between(&window, &readings[i], &readings[i + 1]);
		timeline_add(&run, &window);
		sum = snapshot_find_drive(&run.total, &gone);
		assert_int_equal(disk_count(sum, OP_ERRORS), errors[i]);
		assert_int_equal(timeline_track(&run, sum)->gone, i < 2);
		assert_int_equal(run.total.disk_count, 2);
	}
	assert_string_equal(sum->name, "sdc");
	assert_int_equal(sum->trouble.drops, 2);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(
			a_slow_disk_does_not_excuse_a_wait_outside_the_driver),
		cmocka_unit_test(stalls_are_not_well_while_a_request_is_stuck),
		cmocka_unit_test(drops),
		cmocka_unit_test(a_drop_explains_only_its_own_errors),
		cmocka_unit_test(nothing_is_well_on_a_disk_that_has_gone),
		cmocka_unit_test(resets),
		cmocka_unit_test(a_timeout_explains_only_its_own_reset),
		cmocka_unit_test(
			each_error_of_a_drive_that_comes_and_goes_counts_once),
	};
	int failed = cmocka_run_group_tests(tests, NULL, NULL);

	snapshot_free(&snapshot);
	return failed;
}
