// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "unit.h"
#include "view/prometheus.h"

/* Frees the disk. Free the text. */
static char *metrics_of(struct disk *disk)
{
	struct snapshot reading = { .disks = disk, .disk_count = 1 };
	size_t size;
	char *text;
	FILE *to = open_memstream(&text, &size);

	COPY_TEXT(disk->name, "sda");
	disk_sum_sizes(disk);
	prometheus_write(to, &reading, true);
	fclose(to);
	disk_free(disk);
	return text;
}

static void expect_in(const char *text, const char *part)
{
	if (!strstr(text, part))
		fail_msg("no %s in:\n%s", part, text);
}

TEST(bounds_cut_exactly_at_bucket_edges)
{
	static const uint64_t times_ns[] = { 0,	    8191,  8192,
					     12287, 12288, 1ULL << 33 };
	struct disk disk = {};
	struct hist *hist = &disk.ops[BLKLAT_OP_READ].sizes[1].device;
	char *text;

	for (size_t i = 0; i < ARRAY_SIZE(times_ns); i++) {
		hist_add_bucket(hist, blklat_bucket(times_ns[i]), 1);
		hist->sum_ns += times_ns[i];
	}
	hist_settle(hist);
	text = metrics_of(&disk);
	expect_in(text, "\"read\",le=\"0.000008192\"} 2\n");
	expect_in(text, "\"read\",le=\"0.000012288\"} 4\n");
	expect_in(text, "\"read\",le=\"0.000016384\"} 5\n");
	expect_in(text, "\"read\",le=\"8.589934592\"} 5\n");
	expect_in(text, "\"read\",le=\"+Inf\"} 6\n");
	expect_in(text, "_sum{device=\"sda\",op=\"read\"} 8.58997555\n");
	free(text);
}

TEST(seconds_keep_every_digit)
{
	struct disk disk = { .window_ns = 31536000000000001,
			     .slow_ns = 10 * NS_PER_S };
	char *text = metrics_of(&disk);

	expect_in(text,
		  "watched_seconds_total{device=\"sda\"} 31536000.000000001\n");
	expect_in(text, "threshold_seconds{device=\"sda\"} 10\n");
	expect_in(text, "busy_seconds_total{device=\"sda\"} 0\n");
	free(text);
}

TEST(a_model_stays_text)
{
	struct disk disk = { .model = "a\"} 1\nevil{b=\"\\\033\xff" };
	char *text = metrics_of(&disk);

	expect_in(
		text,
		"model=\"a\\\"} 1\\\\x0aevil{b=\\\"\\\\\\\\x1b\\\\xff\",firmware=\"\"} 1\n");
	free(text);
}

TEST(the_unknown_has_no_series)
{
	struct disk disk = { .busy_ns = UNKNOWN };
	char *text = metrics_of(&disk);

	assert_null(strstr(text, "blklat_busy"));
	assert_null(strstr(text, "blklat_stuck"));
	assert_null(strstr(text, "blklat_link"));
	free(text);
}

TEST(a_disk_with_everything_has_at_most_400_series)
{
	const struct pcie_end gen3 = { .kind = BLKLAT_PCIE_KIND_ROOT,
				       .state = BLKLAT_PCIE_STATE_READ,
				       .lnkcap = 0x13,
				       .lnksta = 0x13 };
	struct disk disk = { .enabled = true, .link.type = LINK_PCIE };
	struct pcie_link *pcie = &disk.link.pcie;
	unsigned int series = 0, op, bucket;
	char *text, *next;

	while (pcie->nr_hops < BLKLAT_LINK_MAX_HOPS)
		pcie->hops[pcie->nr_hops++] =
			(struct pcie_hop){ gen3, gen3, .errors.corrected = 1 };
	for_each_op(op)
		for (bucket = 0; bucket < BLKLAT_BUCKETS; bucket++)
			hist_add_bucket(&disk.ops[op].sizes[0].device, bucket,
					1);
	text = metrics_of(&disk);
	expect_in(text, "link_generation{device=\"sda\"} 3\n");
	expect_in(text, "kind=\"corrected\"} 8\n");
	assert_null(strstr(text, "uncorrected\"}"));
	expect_in(text, "errors_counted{device=\"sda\"} 0\n");
	for (next = text; (next = strstr(next, "{device=")); next++)
		series++;
	assert_in_range(series, 300, 400);
	free(text);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(bounds_cut_exactly_at_bucket_edges),
		cmocka_unit_test(seconds_keep_every_digit),
		cmocka_unit_test(a_model_stays_text),
		cmocka_unit_test(the_unknown_has_no_series),
		cmocka_unit_test(a_disk_with_everything_has_at_most_400_series),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
