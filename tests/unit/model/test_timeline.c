// SPDX-License-Identifier: GPL-2.0-only
/* Faults that the sum of a run would hide: live, and the same from its capture. */
#include <string.h>

#include "capture/tape.h"
#include "check/checkup.h"
#include "link/link_samples.h"
#include "report/comparison.h"

static struct link link_at(unsigned int gen)
{
	return (struct link){ PCIE(HOP(GEN(gen, 1), ROOT, GEN(3, 1), 3, DRIVE,
				       GEN(3, 1), REPORTING)) };
}

static struct disk *start_at_gen3(struct tape *tape)
{
	tape->now.instance = 7;
	add_disk(tape, "nvme0n1")->link = link_at(3);
	return start(tape);
}

/* At 400 MB/s and eight deep: under half of Gen3, and near all of Gen2. */
static void read_for(struct tape *tape, int seconds)
{
	while (seconds--) {
		serve(tape->now.disks, BLKLAT_OP_READ, 1000000, 400,
		      20 * NS_PER_MS);
		tape->now.disks->busy_ns += NS_PER_S;
		tick(tape);
	}
}

static void assert_findings(const struct timeline *timeline,
			    const char *expected)
{
	SCOPED(checkup, checkup) =
		checkup_disk(timeline, timeline->total.disks);
	const struct finding *finding;
	WORDS(found);

	for_each_finding(finding, &checkup)
		words_say(&found, "%s:%s", severity_name(finding->severity),
			  finding->id);
	assert_string_equal(words_text(&found), expected);
}

static void end_with(struct tape *tape, const char *expected)
{
	assert_findings(&tape->live, expected);
	assert_findings(play(tape), expected);
	discard(tape);
}

TEST(a_disk_that_fails_and_vanishes)
{
	struct tape tape = {};
	struct disk *disk = start_at_gen3(&tape);

	disk->ops[BLKLAT_OP_READ].counts[OP_ERRORS] = 3;
	tick(&tape);
	tape.now.disk_count = 0;
	tick(&tape);
	end_with(&tape, "error:io-errors warning:disk-lost");
}

TEST(a_reload_loses_no_disk_but_a_return_does)
{
	struct tape reloaded = {}, returned = {};

	start_at_gen3(&reloaded)->id--;
	reloaded.now.instance++;
	tick(&reloaded);
	end_with(&reloaded, "");
	start_at_gen3(&returned)->id--;
	tick(&returned);
	end_with(&returned, "warning:disk-lost");
}

TEST(a_burst_of_link_errors)
{
	struct tape tape = {};
	struct disk *disk = start_at_gen3(&tape);

	read_for(&tape, 12);
	disk->link.pcie.hops[0].errors.corrected = 15;
	read_for(&tape, 18);
	end_with(&tape, "error:link-lapsed info:drive-bound info:link-errors");
}

TEST(a_temperature_peak_in_the_middle)
{
	struct tape tape = {};
	struct disk *disk = start_at_gen3(&tape);
	const int32_t readings[] = { 40000, 75000, 45000 };

	for (size_t i = 0; i < ARRAY_SIZE(readings); i++) {
		disk->temperature =
			(struct temperature){ SENSOR_READ, readings[i],
					      readings[i], readings[i],
					      70000,	   85000 };
		tick(&tape);
	}
	end_with(&tape, "warning:temperature");
}

TEST(a_fall_in_the_last_second_leaves_the_drive_the_limit)
{
	struct tape tape = {};
	struct disk *disk = start_at_gen3(&tape);

	read_for(&tape, 9);
	disk->link = link_at(2);
	read_for(&tape, 1);
	end_with(&tape, "warning:link-degraded info:drive-bound");
}

/* Compares a steady run with @tape, which it ends. */
static void assert_compares(struct tape *tape, const char *link,
			    const char *verdict, bool differs)
{
	struct comparison comparison;
	struct timeline captures[2];
	struct tape steady = {};

	start_at_gen3(&steady);
	read_for(&steady, 10);
	captures[0] = *play(&steady);
	captures[1] = *play(tape);
	compare(&comparison, captures, 2);
	assert_string_equal(words_text(&comparison.runs[1].facts[FACT_LINK]),
			    link);
	assert_string_equal(words_text(&comparison.runs[1].facts[FACT_VERDICT]),
			    verdict);
	assert_int_equal(fact_differs(&comparison, FACT_LINK), differs);
	assert_false(fact_differs(&comparison, FACT_MODE));
	comparison_free(&comparison);
	discard(&steady);
	discard(tape);
}

TEST(a_spell_at_gen1_shows_in_a_comparison)
{
	struct tape tape = {};
	struct disk *disk = start_at_gen3(&tape);

	read_for(&tape, 2);
	disk->link = link_at(1);
	read_for(&tape, 6);
	disk->link = link_at(3);
	read_for(&tape, 2);
	assert_findings(&tape.live, "warning:link-lapsed");
	assert_compares(&tape, "PCIe Gen3 x1 for 4 s, PCIe Gen1 x1 for 6 s",
			"degraded", true);
}

TEST(a_drive_that_ends_asleep_keeps_its_link)
{
	struct tape tape = {};
	struct pcie_hop *hop = start_at_gen3(&tape)->link.pcie.hops;

	read_for(&tape, 5);
	hop->errors.corrected = 2;
	read_for(&tape, 5);
	hop->above.state = hop->below.state = BLKLAT_PCIE_STATE_ASLEEP;
	hop->above.lnksta = hop->below.lnksta = 0;
	tick(&tape);
	assert_findings(&tape.live, "info:link-errors info:drive-bound");
	assert_compares(&tape, "PCIe Gen3 x1", "ok", false);
}

static bool has_fault(const struct timeline *timeline)
{
	SCOPED(judgement, judgement) = judge(timeline);

	return judgement_has_fault(&judgement);
}

TEST(a_disk_that_is_not_shown_fails_no_check)
{
	struct tape tape = {};
	struct disk *disk = add_disk(&tape, "nvme0n1");

	disk->link = link_at(1);
	disk->enabled = false;
	start(&tape);
	tick(&tape);
	assert_false(has_fault(&tape.live));
	tape.live.named = true;
	assert_true(has_fault(&tape.live));
	play(&tape);
	discard(&tape);
}

static void assert_drive(const struct timeline *timeline, const char *name,
			 uint64_t first_id, uint64_t reads, size_t errors)
{
	const struct disk *disk = snapshot_find(&timeline->total, name);
	const struct event *event;

	assert_int_equal(disk->first_id, first_id);
	assert_int_equal(disk_requests(disk), reads);
	for_each(event, timeline->total.events, timeline->total.event_count)
		errors -= !strcmp(event->disk, name);
	assert_int_equal(errors, 0);
}

TEST(two_drives_that_swap_names_stay_apart)
{
	struct tape tape = { .now.instance = 7 };
	struct disk *disks;

	add_disk(&tape, "sda")->first_id = 1;
	add_disk(&tape, "sdb")->first_id = 2;
	disks = start(&tape);
	serve(&disks[0], BLKLAT_OP_READ, 4096, 10, NS_PER_MS);
	serve(&disks[1], BLKLAT_OP_READ, 4096, 200, NS_PER_MS);
	COPY_TEXT(log_event(&tape, BLKLAT_EVENT_KIND_ERROR)->disk, "sda");
	tick(&tape);

	/* The first fails once more, just before both go and return. */
	COPY_TEXT(log_event(&tape, BLKLAT_EVENT_KIND_ERROR)->disk, "sda");
	for (int i = 0; i < 2; i++) {
		disk_free(&disks[i]);
		memset(disks[i].ops, 0, sizeof(disks[i].ops));
		disks[i].id = 10 + i;
		disks[i].first_id = 2 - i;
		COPY_TEXT(disks[i].former_name, disks[!i].name);
		disks[i].trouble.drops = 1;
		disks[i].trouble.last_drop_ns = tape.now.time_ns + NS_PER_MS;
	}
	serve(&disks[1], BLKLAT_OP_READ, 4096, 3, NS_PER_MS);
	tick(&tape);
	assert_drive(&tape.live, "sda", 2, 200, 0);
	assert_drive(&tape.live, "sdb", 1, 13, 2);
	assert_drive(play(&tape), "sdb", 1, 13, 2);
	discard(&tape);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_disk_that_fails_and_vanishes),
		cmocka_unit_test(a_reload_loses_no_disk_but_a_return_does),
		cmocka_unit_test(two_drives_that_swap_names_stay_apart),
		cmocka_unit_test(a_burst_of_link_errors),
		cmocka_unit_test(a_temperature_peak_in_the_middle),
		cmocka_unit_test(
			a_fall_in_the_last_second_leaves_the_drive_the_limit),
		cmocka_unit_test(a_spell_at_gen1_shows_in_a_comparison),
		cmocka_unit_test(a_drive_that_ends_asleep_keeps_its_link),
		cmocka_unit_test(a_disk_that_is_not_shown_fails_no_check),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
