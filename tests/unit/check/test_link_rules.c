// SPDX-License-Identifier: GPL-2.0-only
/* A link's errors over a run, and the answer to a Pi's owner. */
#include "check/patient.h"
#include "link/board.h"

#define BAD_TLP 0x40
#define COMPLETION_TIMEOUT 0x4000

static struct timeline timeline;
static struct pcie_hop *hop;

/* Both ends latch errors and report none, as on a real one. */
static void start_a_pi(const char *model)
{
	start_in_use();
	snapshot.since_load = false;
	disk->window_ns = disk->link.window_ns = S;
	disk->phase = LOAD_SEQUENTIAL;
	disk->link.board = board_by_model(model);
	COPY_TEXT(disk->link.pcie.dt_compatible, "brcm,bcm2712-pcie");
	hop = disk->link.pcie.hops;
	hop->above.aer = hop->below.aer = hop->counted = true;
	COPY_TEXT(hop->above.address, "0001:00:00.0");
	COPY_TEXT(hop->below.address, "0001:01:00.0;reboot");
	timeline_free(&timeline);
}

static const char *after_a_second(void)
{
	snapshot.time_ns += S;
	snapshot.clock_ns += S;
	timeline_add(&timeline, &snapshot);
	checkup_free(&checkup);
	checkup = checkup_disk(&timeline, timeline.total.disks);
	return checkup.safe;
}

/* Why "link errors", the subject after "link", was not checked; NULL if well. */
static const char *unchecked_why(void)
{
	assert_string_equal(checkup.subjects[1].name, "link errors");
	return checkup.subjects[1].unchecked_why;
}

#define expect_within(text, part) assert_non_null(strstr(text, part))

TEST(clear_before_and_after_is_a_pass)
{
	start_a_pi("Raspberry Pi 5 Model B Rev 1.0");
	hop->above.aer_cor_status = 0x2000; /* from probing an empty slot */
	after_a_second();
	assert_string_equal(after_a_second(), "yes");
	assert_null(unchecked_why());

	snapshot.host.supply = SENSOR_READ;
	snapshot.host.undervoltage = true;
	assert_string_equal(after_a_second(), "unknown");
}

TEST(a_new_bit_is_a_warning_even_if_it_is_cleared_again)
{
	start_a_pi("Raspberry Pi 5 Model B Rev 1.0");
	hop->above.aer_cor_status = 1;
	after_a_second();
	hop->below.aer_cor_status = BAD_TLP;
	after_a_second();
	hop->below.aer_cor_status = 0;
	assert_string_equal(after_a_second(), "no");
	assert_int_equal(found("link-errors")->severity, SEVERITY_WARNING);
	expect_within(found("link-errors")->plain.text.buffer,
		      "run: BadTLP at the drive.");
	expect_within(found("link-errors")->plain.advice.buffer, "flat cable");
	expect_within(checkup.subjects[0].unchecked_why, "made errors");
}

TEST(a_pi_500_has_the_setting_and_no_cable)
{
	start_a_pi("Raspberry Pi 500 Rev 1.0");
	after_a_second();
	hop->above.aer_uncor_status = COMPLETION_TIMEOUT;
	assert_string_equal(after_a_second(), "no");
	expect_within(found("link-errors")->plain.advice.buffer,
		      "pciex1_gen=2");
	assert_null(strstr(found("link-errors")->plain.advice.buffer, "cable"));
	assert_null(strstr(disk->link.board->no_link, "HAT"));
}

TEST(old_bits_prove_nothing)
{
	start_a_pi("Raspberry Pi 5 Model B Rev 1.0");
	hop->above.aer_uncor_status = COMPLETION_TIMEOUT;
	hop->below.aer_cor_status = BAD_TLP;
	after_a_second();
	assert_string_equal(after_a_second(), "unknown");
	assert_null(found("link-errors"));
	expect_within(
		unchecked_why(),
		"\"sudo setpci -s 0001:00:00.0 ECAP_AER+4.l=4000\", \"sudo setpci -s 0001:01:00.0 ECAP_AER+10.l=40\"");
}

TEST(what_could_not_show_an_error_is_not_well)
{
	start_a_pi("Some Other Board");
	hop->above.aer = hop->below.aer = false;
	after_a_second();
	assert_null(after_a_second());
	expect_within(unchecked_why(), "no error bits");

	start_a_pi("Raspberry Pi 5");
	hop->above.lnksta = hop->below.lnksta = 0x12;
	hop->above.lnkctl2 = 2;
	assert_string_equal(after_a_second(), "unknown");
	expect_within(checkup.safety.buffer, "Not tested");

	/* Asked for, but never tried. */
	disk->link.pcie.dt_max_link_speed = 3;
	assert_string_equal(after_a_second(), "unknown");
	assert_non_null(found("link-degraded"));
}

TEST(a_run_remembers_a_faster_and_a_wider_link)
{
	start_a_pi("");
	hop->above.lnkcap = hop->below.lnkcap = 0x45;
	hop->above.lnksta = hop->below.lnksta = 0x45;
	after_a_second();
	hop->above.lnksta = hop->below.lnksta = 0x21;
	hop->above.lnkctl2 = 1;
	after_a_second();
	expect_within(found("link-degraded")->plain.advice.buffer,
		      "fell from Gen5");
	expect_within(found("link-degraded")->plain.advice.buffer,
		      "wider before");
}

TEST(a_dead_link_explains_what_failed)
{
	start_in_use();
	disk->link.pcie.hops[0].below.state = BLKLAT_PCIE_STATE_GONE;
	disk->ops[READ].counts[OP_ERRORS] = 1;
	disk->trouble.last_error_ns = NOW - S;
	expect("error:link-down error:io-errors<link-down");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(clear_before_and_after_is_a_pass),
		cmocka_unit_test(
			a_new_bit_is_a_warning_even_if_it_is_cleared_again),
		cmocka_unit_test(a_pi_500_has_the_setting_and_no_cable),
		cmocka_unit_test(old_bits_prove_nothing),
		cmocka_unit_test(what_could_not_show_an_error_is_not_well),
		cmocka_unit_test(a_run_remembers_a_faster_and_a_wider_link),
		cmocka_unit_test(a_dead_link_explains_what_failed),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
