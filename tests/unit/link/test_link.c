// SPDX-License-Identifier: GPL-2.0-only
/* Ceilings, --expect, windows of errors, and links read from outside. */
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include "link/ceiling.h"
#include "link/expect.h"
#include "link_samples.h"
#include "source/link.h"
#include "source/netlink.h"

#include <cmocka.h>

#define MB(bytes) (((bytes) + 500000) / 1000000)
#define HEALTHY(speed, ...) \
	PCIE(HOP(speed, ROOT, speed, 0, DRIVE, speed, __VA_ARGS__))

static void wire_rates_are_the_standards(void **state)
{
	static const unsigned int lane_mb[] = { 0,    250,  500,  985,
						1969, 3938, 7563, 0 };

	(void)state;
	for (unsigned int gen = 0; gen < ARRAY_SIZE(lane_mb); gen++)
		assert_int_equal(MB(pcie_wire_rate(gen, 1)), lane_mb[gen]);
	assert_int_equal(MB(pcie_wire_rate(3, 16)), 15754);
	assert_int_equal(mmc_wire_rate(208000000, 4), 104000000);
	assert_int_equal(MB(usb_wire_rate(480000)), 60);
	assert_int_equal(MB(usb_wire_rate(5000000)), 500);
	assert_int_equal(MB(usb_wire_rate(10000000)), 1212);
}

/* Owners measure 449 and about 875 MB/s, which a ceiling must just clear. */
static void a_pi5s_ceilings_are_just_above_what_it_reads(void **state)
{
	(void)state;
	assert_in_range(MB(pcie_data_rate(pcie_wire_rate(2, 1), 256)), 449,
			458);
	assert_in_range(MB(pcie_data_rate(pcie_wire_rate(3, 1), 256)), 875,
			892);
}

static void the_drives_payload_sets_the_data_rate(void **state)
{
	const struct link small = { HEALTHY(GEN(2, 1)) };
	const struct link large = { HEALTHY(GEN(2, 1),
					    .below.devctl = 2 << 5) };

	(void)state;
	assert_int_equal(MB(link_judge(&small).data_bytes_per_s), 415);
	assert_int_equal(MB(link_judge(&large).data_bytes_per_s), 470);
}

static enum expect_result check(const char *word, const struct link *link)
{
	struct expectation expect;

	assert_true(expect_parse(&expect, word));
	return expect_judge(&expect, link);
}

static void speed_and_width_are_compared_apart(void **state)
{
	static const char *const met[] = { "gen3",   "GEN2",  "x2",	"X1",
					   "Gen3x2", "8gt/s", "2.5GT/s" };
	/* Gen1 x4 carries less than this link does, and is still not met. */
	static const char *const unmet[] = { "gen4",   "x4",   "gen1x4",
					     "16GT/s", "usb3", "sdr104" };
	const struct link link = { HEALTHY(GEN(3, 2)) };

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(met); i++)
		assert_int_equal(check(met[i], &link), EXPECT_MET);
	for (size_t i = 0; i < ARRAY_SIZE(unmet); i++)
		assert_int_equal(check(unmet[i], &link), EXPECT_UNMET);
}

static void cards_and_usb_disks_have_their_own_words(void **state)
{
	const struct link sd = { MMC(DDR50, 4, 50000000, MODE(DDR50),
				     MODE(DDR50), SD_CARD) };
	const struct link emmc = { MMC(HS400, 8, 200000000, MODE(HS400),
				       MODE(HS400), EMMC_CHIP) };
	const struct link usb2 = { USB(5000, "uas", USB_HOP(480, 0)) };
	const struct link usb3 = { USB(10000, "uas", USB_HOP(10000, 10000)) };

	(void)state;
	assert_int_equal(check("sdr50", &sd), EXPECT_MET);
	assert_int_equal(check("SDR104", &sd), EXPECT_UNMET);
	assert_int_equal(check("hs400", &emmc), EXPECT_MET);
	assert_int_equal(check("HS200", &emmc), EXPECT_MET);
	assert_int_equal(check("sdr104", &emmc), EXPECT_UNMET);
	assert_int_equal(check("usb3", &usb2), EXPECT_UNMET);
	assert_int_equal(check("USB3", &usb3), EXPECT_MET);
}

static void other_words_are_refused(void **state)
{
	static const char *const words[] = { "",      "gen",	"gen0",
					     "gen7",  "gen3x",	"x0",
					     "x3",    "gen3 ",	"3",
					     "9GT/s", "usb3x1", "hs" };
	struct expectation expect;

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		if (expect_parse(&expect, words[i]))
			fail_msg("took '%s'", words[i]);
}

static void one_miss_outranks_an_unknown_link(void **state)
{
	static struct disk disks[] = {
		{ .link = { HEALTHY(GEN(3, 4)) } },
		{ .link = { HEALTHY(0) } },
		{ .link = { HEALTHY(GEN(3, 4)), .nr_change_ages = 3 } },
		{ .link = { HEALTHY(0) } },
	};
	static const enum expect_result results[] = {
		EXPECT_UNMET, EXPECT_MET,   EXPECT_UNKNOWN,
		EXPECT_UNMET, EXPECT_UNMET,
	};
	struct snapshot snapshot = { .disks = disks };
	struct expectation expect;

	(void)state;
	assert_true(expect_parse(&expect, "gen3"));
	for (; snapshot.disk_count <= ARRAY_SIZE(disks); snapshot.disk_count++)
		assert_int_equal(expect_judge_all(&expect, &snapshot),
				 results[snapshot.disk_count]);
}

static void windows_of_errors_subtract_and_add_up(void **state)
{
	struct link first = { HEALTHY(GEN(3, 4), REPORTING,
				      .errors = BAD_TLPS(100)) };
	struct link second = first, third = first, total = {};
	struct link_errors rise;

	(void)state;
	assert_false(link_errors_rise(&first, &rise));
	second.pcie.hops[0].errors.corrected = 104;
	third.pcie.hops[0].errors.corrected = 105;
	link_subtract(&third, &second, 8 * NS_PER_S);
	link_subtract(&second, &first, 2 * NS_PER_S);
	assert_int_equal(link_judge(&second).cause, CAUSE_ERRORS);

	link_accumulate(&total, &second);
	link_accumulate(&total, &third);
	assert_true(link_errors_rise(&total, &rise));
	assert_int_equal(rise.corrected, 5);
	assert_int_equal(total.window_ns, 10 * NS_PER_S);
	assert_int_equal(link_judge(&total).verdict, VERDICT_OK);
}

static bool parse(struct link *link, const char *text)
{
	json_t *json = json_loads(text, JSON_DECODE_ANY, NULL);
	bool good;

	assert_non_null(json);
	good = link_from_json(link, json);
	json_decref(json);
	return good;
}

static void malformed_json_is_refused(void **state)
{
	static const char *const documents[] = {
		"null",
		"[]",
		"{\"facts\": 1}",
		"{\"type\": 1}",
		"{\"type\": \"pcie\", \"changes\": -1}",
		"{\"changes\": 1.5}",
		"{\"change_ages_ns\": [1, 2, 3, 4]}",
		"{\"pcie\": {\"hops\": [{}, {}, {}, {}, {}, {}, {}, {}, {}]}}",
		"{\"pcie\": {\"hops\": {}}}",
		"{\"pcie\": {\"hops\": [7]}}",
		"{\"mmc\": {\"width\": 4294967296}}",
		"{\"mmc\": {\"emmc\": \"yes\"}}",
		"{\"usb\": {\"driver\": null}}",
	};
	struct link link;

	(void)state;
	assert_false(link_from_json(&link, NULL));
	for (size_t i = 0; i < ARRAY_SIZE(documents); i++) {
		if (parse(&link, documents[i]))
			fail_msg("took %s", documents[i]);
		assert_int_equal(link.type, LINK_NONE);
	}
}

static void json_from_a_later_version_is_read_safely(void **state)
{
	struct link link;

	(void)state;
	assert_true(parse(
		&link,
		"{\"type\": \"mmc\", \"new\": 1, \"mmc\": {\"mode\": \"uhs9\", \"host\": \"\\u001b[2Jand then far more than fits\"}}"));
	assert_int_equal(link.mmc.mode, BLKLAT_MMC_MODE_UNKNOWN);
	assert_string_equal(link.mmc.host, "?[2Jand then far more t");
}

static void a_later_modules_reply_is_read_safely(void **state)
{
	struct nl_msg *reply = nlmsg_alloc();
	struct nlattr *pcie, *hop, *end;
	struct link link;

	(void)state;
	genlmsg_put(reply, 0, 0, NLMSG_MIN_TYPE, 0, 0, 0, 1);
	nla_put_u32(reply, BLKLAT_A_LINK_MAX + 1, 1);
	nla_put_u32(reply, BLKLAT_A_LINK_TYPE, LINK_PCIE);
	pcie = nla_nest_start(reply, BLKLAT_A_LINK_PCIE);
	for (int i = 0; i <= BLKLAT_LINK_MAX_HOPS; i++) {
		hop = nla_nest_start(reply, BLKLAT_A_PCIE_HOP);
		end = nla_nest_start(reply, BLKLAT_A_PCIE_HOP_BELOW);
		nla_put_string(reply, BLKLAT_A_PCIE_END_ADDRESS,
			       "10000:e1:00.0");
		nla_put_u32(reply, BLKLAT_A_PCIE_END_STATE, 99);
		nla_nest_end(reply, end);
		nla_nest_end(reply, hop);
	}
	nla_nest_end(reply, pcie);

	link_decode(&link, reply);
	nlmsg_free(reply);
	assert_int_equal(link.pcie.nr_hops, BLKLAT_LINK_MAX_HOPS);
	assert_string_equal(link.pcie.hops[0].below.address, "10000:e1:00.0");
	assert_int_equal(link_judge(&link).verdict, VERDICT_UNKNOWN);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(wire_rates_are_the_standards),
		cmocka_unit_test(a_pi5s_ceilings_are_just_above_what_it_reads),
		cmocka_unit_test(the_drives_payload_sets_the_data_rate),
		cmocka_unit_test(speed_and_width_are_compared_apart),
		cmocka_unit_test(cards_and_usb_disks_have_their_own_words),
		cmocka_unit_test(other_words_are_refused),
		cmocka_unit_test(one_miss_outranks_an_unknown_link),
		cmocka_unit_test(windows_of_errors_subtract_and_add_up),
		cmocka_unit_test(malformed_json_is_refused),
		cmocka_unit_test(json_from_a_later_version_is_read_safely),
		cmocka_unit_test(a_later_modules_reply_is_read_safely),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
