// SPDX-License-Identifier: GPL-2.0-only
#include "model/timeline.h"
#include "unit.h"

/* A disk that has done @reads of 4 KiB and 1 ms, one a second. */
static struct disk *add_reader(struct snapshot *snapshot, const char *name,
			       uint64_t id, uint64_t reads)
{
	struct disk *disk = APPEND(snapshot->disks, snapshot->disk_count);
	struct size_stats *small = &disk->ops[BLKLAT_OP_READ].sizes[0];

	COPY_TEXT(disk->name, name);
	disk->id = id;
	disk->enabled = true;
	disk->window_ns = reads * NS_PER_S;
	disk->busy_ns = reads * NS_PER_MS;
	small->bytes = reads * 4096;
	small->device.sum_ns = reads * NS_PER_MS;
	hist_add_bucket(&small->device, blklat_bucket(NS_PER_MS), reads);
	hist_settle(&small->device);
	disk_sum_sizes(disk);
	return disk;
}

static void assert_reads(const struct snapshot *snapshot, const char *name,
			 uint64_t reads)
{
	const struct disk *disk = snapshot_find(snapshot, name);

	assert_non_null(disk);
	assert_int_equal(disk_requests(disk), reads);
	assert_int_equal(disk->ops[BLKLAT_OP_READ].bytes, reads * 4096);
	assert_int_equal(disk->ops[BLKLAT_OP_READ].device.sum_ns,
			 reads * NS_PER_MS);
	assert_int_equal(disk->window_ns, reads * NS_PER_S);
}

/* Frees both readings. */
static struct snapshot between(struct snapshot *before, struct snapshot *now)
{
	struct snapshot window;

	snapshot_between(&window, before, now);
	snapshot_free(before);
	snapshot_free(now);
	return window;
}

TEST(no_window_subtracts_across_a_restart)
{
	struct snapshot before = {}, now = {}, window;

	add_reader(&before, "sda", 1, 10);
	add_reader(&before, "sdb", 2, 10);
	add_reader(&before, "sdc", 3, 10);
	add_reader(&now, "sda", 1, 25);
	add_reader(&now, "sdb", 4, 25);
	add_reader(&now, "sdd", 5, 3);
	window = between(&before, &now);

	assert_reads(&window, "sda", 15);
	assert_reads(&window, "sdb", 25);
	assert_null(snapshot_find(&window, "sdc"));
	assert_reads(&window, "sdd", 3);
	snapshot_free(&window);
}

TEST(busy_time_is_unknown_if_either_end_is)
{
	struct snapshot before = {}, now = {}, window;

	add_reader(&before, "sda", 1, 10)->busy_ns = UNKNOWN;
	add_reader(&before, "sdb", 2, 10);
	add_reader(&now, "sda", 1, 25);
	add_reader(&now, "sdb", 2, 25);
	window = between(&before, &now);

	assert_int_equal(window.disks[0].busy_ns, UNKNOWN);
	assert_int_equal(window.disks[1].busy_ns, 15 * NS_PER_MS);
	snapshot_free(&window);
}

TEST(time_that_is_read_before_its_count_is_not_lost)
{
	struct snapshot readings[3] = {}, window;
	struct op_stats *reads[3];

	for (size_t i = 0; i < 3; i++) {
		reads[i] = add_reader(&readings[i], "sda", 1, 10 + i / 2)->ops;
		hist_merge(&reads[i]->queue, &reads[i]->device);
		hist_merge(&reads[i]->total, &reads[i]->device);
	}
	reads[1]->sizes[0].device.sum_ns += NS_PER_MS;
	reads[1]->queue.sum_ns += NS_PER_MS;
	reads[1]->total.sum_ns += NS_PER_MS;
	disk_defer_sums(readings[1].disks, readings[0].disks);
	disk_defer_sums(readings[2].disks, readings[1].disks);
	window = between(&readings[1], &readings[2]);

	assert_reads(&window, "sda", 1);
	assert_int_equal(window.disks->ops->queue.sum_ns, NS_PER_MS);
	assert_int_equal(window.disks->ops->total.sum_ns, NS_PER_MS);
	snapshot_free(&window);
	snapshot_free(&readings[0]);
}

TEST(windows_add_up_by_name_in_natural_order)
{
	struct snapshot first = {}, second = {};
	SCOPED(timeline, timeline) = {};

	add_reader(&first, "nvme10n1", 1, 10);
	add_reader(&second, "nvme2n1", 2, 1);
	add_reader(&second, "nvme10n1", 3, 5);
	timeline_add(&timeline, &first);
	timeline_add(&timeline, &second);

	assert_string_equal(timeline.total.disks[0].name, "nvme2n1");
	assert_reads(&timeline.total, "nvme2n1", 1);
	assert_reads(&timeline.total, "nvme10n1", 15);
	snapshot_free(&first);
	snapshot_free(&second);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(no_window_subtracts_across_a_restart),
		cmocka_unit_test(busy_time_is_unknown_if_either_end_is),
		cmocka_unit_test(
			time_that_is_read_before_its_count_is_not_lost),
		cmocka_unit_test(windows_add_up_by_name_in_natural_order),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
