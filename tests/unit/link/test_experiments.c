// SPDX-License-Identifier: GPL-2.0-only
/* What each transport offers to try, and SATA's words for --expect. */
#include <string.h>

#include "link/experiment.h"
#include "link/transport.h"
#include "link_samples.h"
#include "view/links.h"

/* Last, since cmocka has a fail() of its own. */
#include "unit.h"

#define PI "Raspberry Pi 5 Model B Rev 1.0"
#define PC "Standard PC"
#define GEN3 HOP(GEN(3, 4), ROOT, GEN(3, 4), 3, DRIVE, GEN(3, 4))

/* With @wanted NULL, it must offer nothing. */
static void expect_offer(struct link link, struct complaint complaint,
			 const char *wanted)
{
	SCOPED(experiment, offer) = {};
	WORDS(all);

	complaint.disk = "disk";
	complaint.machine = complaint.machine ?: PC;
	offer = link_experiment(&link, &complaint);
	words_add(&all, "%s %s %s", words_text(&offer.what),
		  words_text(&offer.command), words_text(&offer.more));
	if (wanted ? !strstr(all.buffer, wanted) : offer.what.length)
		fail_msg("wanted '%s' of: %s", wanted, all.buffer);
}

#define ABOUT(what, ...) \
	((struct complaint){ .kind = COMPLAINT_##what, __VA_ARGS__ })

TEST(a_bridge_under_uas_gets_its_own_quirk)
{
	struct link uas = { USB(5000, "uas", USB_HOP(5000, 5000)) };
	struct link plain = { USB(5000, "usb-storage", USB_HOP(5000, 5000)) };

	uas.usb.hops[0].vendor = 0x152d;
	uas.usb.hops[0].product = 0x578;
	expect_offer(uas, ABOUT(HANGS), "usb-storage.quirks=152d:0578:u");
	expect_offer(uas, ABOUT(RETRIES, .machine = PI), "cmdline.txt");
	expect_offer(uas, ABOUT(STALLS), NULL);
	expect_offer(plain, ABOUT(HANGS), NULL);
}

TEST(apst_is_offered_only_while_it_is_on_whatever_aspm_does)
{
	struct link link = { PCIE(GEN3) };

	expect_offer(
		link, ABOUT(HANGS, .apst_us = 100000),
		"/sys/block/disk/device/power/pm_qos_latency_tolerance_us");
	expect_offer(link, ABOUT(HANGS, .apst_us = 100000), "writing 100000");
	expect_offer(link, ABOUT(HANGS, .apst_us = 0), NULL);
	expect_offer(link, ABOUT(LOST_INTERRUPTS), "pci=nomsi");
	expect_offer(link, ABOUT(LOST_INTERRUPTS, .machine = PI), "no-mip");
}

TEST(sata_gets_the_cable_or_after_idle_the_power_policy)
{
	struct link saving = { SATA(3, 3, .policy = "med_power_with_dipm") };
	struct link awake = { SATA(3, 3, .policy = "max_performance") };

	expect_offer(saving, ABOUT(RETRIES), "data cable");
	expect_offer(saving, ABOUT(HANGS, .after_idle = true),
		     "/sys/class/scsi_host/host0/link_power_management_policy");
	expect_offer(awake, ABOUT(HANGS, .after_idle = true), "data cable");
	expect_offer(awake, ABOUT(ERRORS), NULL);
}

TEST(only_a_pi_that_queues_commands_is_told_to_stop)
{
	struct link card = { MMC(SDR104, 4, 200000000, 0, 0, SD_CARD) };

	expect_offer(card, ABOUT(HANGS, .machine = PI), NULL);
	card.mmc.command_queue = true;
	expect_offer(card, ABOUT(HANGS, .machine = PI), "dtparam=sd_cqe=off");
	expect_offer(card, ABOUT(HANGS), NULL);
}

TEST(expect_takes_sata_by_generation_or_by_speed)
{
	static const char *const met[] = { "sata1", "sata2", "1.5Gb/s", "3Gb/s",
					   "SATA II" };
	static const char *const unmet[] = { "sata3", "6Gb/s", "SATA 6 Gb/s" };
	struct link link = { SATA(2, 3) };
	struct expectation expect;

	for (size_t i = 0; i < ARRAY_SIZE(met); i++) {
		assert_true(expect_parse(&expect, met[i]));
		assert_int_equal(expect_judge(&expect, &link), EXPECT_MET);
	}
	for (size_t i = 0; i < ARRAY_SIZE(unmet); i++) {
		assert_true(expect_parse(&expect, unmet[i]));
		assert_int_equal(expect_judge(&expect, &link), EXPECT_UNMET);
	}
	assert_false(expect_parse(&expect, "sata4"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_bridge_under_uas_gets_its_own_quirk),
		cmocka_unit_test(
			apst_is_offered_only_while_it_is_on_whatever_aspm_does),
		cmocka_unit_test(
			sata_gets_the_cable_or_after_idle_the_power_policy),
		cmocka_unit_test(
			only_a_pi_that_queues_commands_is_told_to_stop),
		cmocka_unit_test(expect_takes_sata_by_generation_or_by_speed),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
