// SPDX-License-Identifier: GPL-2.0-only
/* Ceilings, --expect, windows of errors, and links read from outside. */
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include "capture/link.h"
#include "link_samples.h"
#include "source/decode.h"
#include "source/netlink.h"
#include "view/events.h"
#include "view/links.h"

#include <cmocka.h>

#define MB(bytes) (((bytes) + 500000) / 1000000)
#define HEALTHY(speed, ...) \
	PCIE(HOP(speed, ROOT, speed, 0, DRIVE, speed, __VA_ARGS__))

static uint64_t usb_wire_mb(uint32_t mbps)
{
	const struct link link = { USB(0, "uas", USB_HOP(mbps, 0)) };

	return MB(link_judge(&link).wire_bytes_per_s);
}

static void wire_rates_are_the_standards(void **state)
{
	static const unsigned int lane_mb[] = { 0,    250,  500, 985,
						1969, 3938, 7563 };
	const struct link sd = { MMC(SDR104, 4, 208000000, 0, 0, SD_CARD) };

	(void)state;
	for (unsigned int gen = 0; gen < ARRAY_SIZE(lane_mb); gen++)
		assert_int_equal(MB(pcie_rate((struct pcie_speed){ gen, 1 })),
				 lane_mb[gen]);
	assert_int_equal(MB(pcie_rate((struct pcie_speed){ 3, 16 })), 15754);
	assert_int_equal(link_judge(&sd).wire_bytes_per_s, 104000000);
	assert_int_equal(usb_wire_mb(480), 60);
	assert_int_equal(usb_wire_mb(5000), 500);
	assert_int_equal(usb_wire_mb(10000), 1212);
}

/* Owners measure 449 and about 875 MB/s, which a ceiling must just clear. */
static void a_pi5s_ceilings_are_just_above_what_it_reads(void **state)
{
	(void)state;
	assert_in_range(
		MB(pcie_data_rate(pcie_rate((struct pcie_speed){ 2, 1 }), 256)),
		449, 458);
	assert_in_range(
		MB(pcie_data_rate(pcie_rate((struct pcie_speed){ 3, 1 }), 256)),
		875, 892);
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
	static const char *const met[] = { "gen3",    "GEN2",	"x2",
					   "X1",      "Gen3x2", "8gt/s",
					   "2.5GT/s", "Gen 3",	"PCIe Gen-3 x2",
					   "8.0 GT/s" };
	/* Gen1 x4 carries less than this link does, and is still not met. */
	static const char *const unmet[] = { "gen4",	"x4",	 "gen1x4",
					     "16GT/s",	"usb3",	 "sdr104",
					     "USB 3.0", "5 Gbps" };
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
					     "x3",    "gen3.",	"3",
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
		"{\"type\": \"pcie\", \"pcie\": {\"hops\": [{}, {}, {}, {}, {}, {}, {}, {}, {}]}}",
		"{\"type\": \"pcie\", \"pcie\": {\"hops\": {}}}",
		"{\"type\": \"pcie\", \"pcie\": {\"hops\": [7]}}",
		"{\"type\": \"mmc\", \"mmc\": {\"width\": 4294967296}}",
		"{\"type\": \"mmc\", \"mmc\": {\"emmc\": \"yes\"}}",
		"{\"type\": \"usb\", \"usb\": {\"driver\": null}}",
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
	struct disk disk;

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

	decode_link(&disk, reply);
	nlmsg_free(reply);
	assert_int_equal(disk.link.pcie.nr_hops, BLKLAT_LINK_MAX_HOPS);
	assert_string_equal(disk.link.pcie.hops[0].below.address,
			    "10000:e1:00.0");
	assert_int_equal(link_judge(&disk.link).verdict, VERDICT_UNKNOWN);
}

static void a_later_modules_type_of_link_is_none(void **state)
{
	struct nl_msg *reply = nlmsg_alloc(), *news = nlmsg_alloc();
	struct event event;
	struct disk disk;
	bool known;
	WORDS(words);

	(void)state;
	genlmsg_put(reply, 0, 0, NLMSG_MIN_TYPE, 0, 0, 0, 1);
	nla_put_u32(reply, BLKLAT_A_LINK_TYPE, LINK_TYPES);
	decode_link(&disk, reply);
	nlmsg_free(reply);
	assert_int_equal(disk.link.type, LINK_NONE);

	genlmsg_put(news, 0, 0, NLMSG_MIN_TYPE, 0, 0, 0, 1);
	nla_put_u32(news, BLKLAT_A_EVENT_KIND, BLKLAT_EVENT_KIND_LINK);
	nla_put_u32(news, BLKLAT_A_EVENT_LINK_TYPE, LINK_TYPES);
	nla_put_string(news, BLKLAT_A_EVENT_WHERE, "ata1");
	nla_put_u32(news, BLKLAT_A_EVENT_FROM_RATE_KTS, 6000000);
	nla_put_u32(news, BLKLAT_A_EVENT_FROM_WIDTH, 1);
	decode_event(&event, &known, news);
	nlmsg_free(news);
	assert_string_equal(link_type_name(event.link_type), "none");
	assert_string_equal(event_describe(&words, &event, SIZE_MAX),
			    "ata1 went from 6000 MT/s x1 to no answer");
}

/* A key is its member's name, so this is what stops a member being renamed. */
static void a_captures_keys_stay_as_they_are(void **state)
{
	static const char *const links[] = {
		"{'type':'pcie','window_ns':1,'changes':1,'change_ages_ns':[1],'pcie':{'dt_compatible':'a','dt_max_link_speed':1,'hops':[{'above':{'address':'a','kind':'root','state':'read','external':true,'devctl':1,'lnkcap':1,'lnkctl':1,'lnksta':1,'lnkcap2':1,'lnkctl2':1,'lnksta2':1,'aer':true,'aer_cor_status':1,'aer_uncor_status':1,'aer_root_command':1},'below':{'kind':'drive'},'counted':true,'errors':{'corrected':1,'kinds':[1,0,0,0,0,0,0,0]},'rise':{'uncorrected':1}}]}}",
		"{'type':'mmc','mmc':{'host':'a','emmc':true,'asleep':true,'mode':'hs400','width':1,'signal_mv':1,'clock_hz':1,'actual_clock_hz':1,'host_modes':1,'host_width':1,'card_modes':1,'card_width':1,'card_may_hide_modes':true,'command_queue':true}}",
		"{'type':'usb','usb':{'host':'a','host_max_kbps':1,'host_lacks_uas':true,'driver':'a','offers_uas':true,'gone':true,'hops':[{'address':'a','vendor':1,'product':1,'kbps':1,'max_kbps':1}]}}",
	};
	char text[1024], back[sizeof(text)] = "", *quote;
	struct link link;
	json_t *json;

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(links); i++) {
		COPY_TEXT(text, links[i]);
		while ((quote = strchr(text, '\'')))
			*quote = '"';
		assert_true(parse(&link, text));
		json = link_facts_json(&link);
		back[json_dumpb(json, back, sizeof(back), JSON_COMPACT)] = '\0';
		json_decref(json);
		assert_string_equal(back, text);
	}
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
		cmocka_unit_test(a_later_modules_type_of_link_is_none),
		cmocka_unit_test(a_captures_keys_stay_as_they_are),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
