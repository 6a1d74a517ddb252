// SPDX-License-Identifier: GPL-2.0-only
/* Drives against the limits for their kind, their setup, and retries. */
#include "check/patient.h"

enum kind {
	NVME,
	SSD,
	USB_SSD,
	USB_STICK,
	EMMC,
	CARD,
	HARD_DISK
};

static void set(enum queue_setting setting, uint64_t value)
{
	COPY_TEXT(disk->queue.scheduler, "none");
	disk->queue.known[setting] = true;
	disk->queue.values[setting] = value;
}

static void start_as(enum kind kind)
{
	start_over();
	disk->shows_retries = true;
	if (kind == NVME)
		return;
	disk->link = (struct link){};
	if (kind == EMMC || kind == CARD) {
		COPY_TEXT(disk->name, "mmcblk0");
		disk->link =
			(struct link){ LINK_MMC, .mmc.emmc = kind == EMMC };
		return;
	}
	COPY_TEXT(disk->name, "sda");
	if (kind == USB_SSD || kind == USB_STICK)
		disk->link.type = LINK_USB;
	set(QUEUE_ROTATIONAL, kind == USB_STICK || kind == HARD_DISK);
}

/* A minute of such requests, one at a time. */
static bool is_too_slow(enum kind kind, enum blklat_op op, uint32_t bytes,
			double ms)
{
	start_as(kind);
	disk->window_ns = 60 * S;
	add(op, (uint64_t)(60000 / ms), bytes, (uint64_t)(ms * MS));
	findings();
	return found("slow-drive");
}

#define AT_MB_S(rate) MIB, (1048.576 / (rate))

/* The slowest of each kind in published benchmarks, as docs/causes.md credits them. */
TEST(the_slowest_healthy_drives_pass)
{
	static const struct {
		enum kind kind;
		double read_ms, writes_a_second, read_mb_s, write_mb_s;
	} slowest[] = {
		{ NVME, 0.277, 177, 192, 98 },
		{ SSD, 0.168, 20807, 472, 60 },
		{ USB_SSD, 0.879, 1040, 30.7, 29.8 },
		{ USB_STICK, 0.99, 141, 13, 1.2 },
		{ EMMC, 0.452, 555, 88, 10.7 },
		{ CARD, 2.59, 2, 9.8, 5.1 },
		{ HARD_DISK, 17.6, 50, 123, 126 },
	}, *drive;

	for_each(drive, slowest, ARRAY_SIZE(slowest)) {
		assert_false(is_too_slow(drive->kind, READ, 4 * KIB,
					 drive->read_ms));
		assert_false(is_too_slow(drive->kind, WRITE, 4 * KIB,
					 1000 / drive->writes_a_second));
		assert_false(is_too_slow(drive->kind, READ,
					 AT_MB_S(drive->read_mb_s)));
		assert_false(is_too_slow(drive->kind, WRITE,
					 AT_MB_S(drive->write_mb_s)));
	}
	assert_false(is_too_slow(CARD, WRITE, 4 * KIB, 1.64));
}

TEST(each_kind_has_its_own_limit)
{
	assert_true(is_too_slow(NVME, READ, 4 * KIB, 5));
	assert_true(is_too_slow(NVME, WRITE, AT_MB_S(8)));
	assert_true(is_too_slow(SSD, READ, AT_MB_S(5)));
	assert_true(is_too_slow(EMMC, WRITE, 4 * KIB, 40));
	assert_false(is_too_slow(CARD, READ, 4 * KIB, 5));
	assert_true(is_too_slow(CARD, READ, 4 * KIB, 15));
	assert_false(is_too_slow(USB_STICK, READ, 4 * KIB, 40));
	assert_true(is_too_slow(HARD_DISK, WRITE, 4 * KIB, 250));
	expect_advice(0, "SMR");
}

TEST(idle_time_clears_a_drive_only_if_most_requests_may_have_woken_it)
{
	start_as(HARD_DISK);
	disk->window_ns = 60 * S;
	add(READ, 200, 4 * KIB, 120 * MS);
	findings();
	assert_non_null(found("slow-drive"));
	disk->window_ns = 600 * S;
	findings();
	assert_null(found("slow-drive"));
}

TEST(a_cloud_volume_has_no_limit)
{
	start_as(NVME);
	COPY_TEXT(disk->model, "Amazon Elastic Block Store");
	disk->window_ns = 60 * S;
	add(READ, 1500, 4 * KIB, 40 * MS);
	expect_standing("speed for its kind", "it is of no known kind");
}

TEST(a_missing_host_memory_buffer_is_named_only_beside_slow_reads)
{
	start_as(NVME);
	set(QUEUE_HMB, 0);
	add(READ, 10000, 4 * KIB, 90 * US);
	expect("");
	start_as(NVME);
	set(QUEUE_HMB, 0);
	add(READ, 10000, 4 * KIB, 900 * US);
	expect("info:queue-settings");
	expect_advice(0, "nvme.max_host_mem_size_mb");
	set(QUEUE_HMB, 1);
	expect("");
}

TEST(a_cards_long_recovery_is_told_as_a_retry)
{
	struct event *retry;

	start_as(CARD);
	add(WRITE, 20000, 64 * KIB, 2 * MS);
	add_stall(60 * S, 10 * S, 0);
	expect("warning:stalls");

	retry = add_event(BLKLAT_EVENT_KIND_RETRY, 60 * S);
	retry->device_ns = disk->trouble.retried_ns = 10 * S;
	disk->trouble.last_retry_ns = retry->time_ns;
	disk->ops[READ].counts[OP_RETRIES] = 1;
	expect("warning:retries warning:stalls<retries");
	assert_null(
		strstr(words_text(&checkup.findings->plain.advice), "room"));
	assert_non_null(why_not_to_write(&checkup));
}

TEST(where_retries_leave_no_trace_the_check_is_skipped)
{
	start_in_use();
	assert_string_not_equal(standing("retries"), "well");
	disk->shows_retries = true;
	expect_standing("retries", "well");
	assert_null(why_not_to_write(&checkup));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_slowest_healthy_drives_pass),
		cmocka_unit_test(each_kind_has_its_own_limit),
		cmocka_unit_test(
			idle_time_clears_a_drive_only_if_most_requests_may_have_woken_it),
		cmocka_unit_test(a_cloud_volume_has_no_limit),
		cmocka_unit_test(
			a_missing_host_memory_buffer_is_named_only_beside_slow_reads),
		cmocka_unit_test(a_cards_long_recovery_is_told_as_a_retry),
		cmocka_unit_test(
			where_retries_leave_no_trace_the_check_is_skipped),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
