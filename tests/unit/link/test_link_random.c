// SPDX-License-Identifier: GPL-2.0-only
/* What holds for any link, nonsense included. The seeds are fixed. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "capture/link.h"
#include "link/board.h"
#include "link/pcie.h"
#include "link_samples.h"
#include "view/link.h"

#include <cmocka.h>

#define ROUNDS 10000

/* Each cause belongs to one verdict. */
static const enum link_verdict verdict_of[] = {
	[CAUSE_DRIVE] = VERDICT_OK,
	[CAUSE_PORT] = VERDICT_OK,
	[CAUSE_SWITCH] = VERDICT_OK,
	[CAUSE_CONFIG] = VERDICT_LIMITED,
	[CAUSE_TUNNEL] = VERDICT_UNKNOWN,
	[CAUSE_ASLEEP] = VERDICT_UNKNOWN,
	[CAUSE_NO_LINK_INFO] = VERDICT_UNKNOWN,
	[CAUSE_TRAINING] = VERDICT_DEGRADED,
	[CAUSE_NOT_APPLIED] = VERDICT_DEGRADED,
	[CAUSE_ERRORS] = VERDICT_UNSTABLE,
	[CAUSE_RETRAINS] = VERDICT_UNSTABLE,
	[CAUSE_UNREACHABLE] = VERDICT_DOWN,
	[CAUSE_NARROW] = VERDICT_LIMITED,
};

static void any_facts_give_a_verdict(void **state)
{
	unsigned int seed = 1, reached[ARRAY_SIZE(verdict_of)] = {};
	struct verdict verdict;
	struct link link;

	(void)state;
	for (int i = 0; i < 5 * ROUNDS; i++) {
		sample_random_link(&link, &seed);
		verdict = link_judge(&link);
		assert_int_equal(verdict.verdict, verdict_of[verdict.cause]);
		assert_true(verdict.gen <= 6 && verdict.width <= 32);
		assert_true(verdict.data_bytes_per_s <=
			    verdict.wire_bytes_per_s);
		if (verdict.verdict == VERDICT_DOWN)
			assert_false(verdict.gen || verdict.wire_bytes_per_s);
		reached[verdict.cause]++;
	}
	for (size_t cause = 0; cause < ARRAY_SIZE(reached); cause++)
		if (!reached[cause])
			fail_msg("no link had the cause %s", cause_name(cause));
}

static void any_facts_give_whole_sentences_that_fit(void **state)
{
	unsigned int seed = 2;
	struct link link;
	char *text;

	(void)state;
	for (int i = 0; i < ROUNDS; i++) {
		const char *remedy;
		WORDS(words);

		sample_random_link(&link, &seed);
		remedy = link_remedy(&words, &link);
		assert_in_range(strlen(remedy), link.type != LINK_NONE, 639);
		assert_in_range(strlen(link_label(&link).text), 1, 16);
		if (strstr(remedy, "Gen0") || strstr(remedy, " inf ") ||
		    strstr(remedy, "nan "))
			fail_msg("%s", remedy);

		text = sample_link_text(&link);
		for (char *line = text; *line; line = strchr(line, '\n') + 1)
			assert_in_range(strcspn(line, "\n"), 1, 80);
		free(text);
	}
}

static void a_pis_advice_is_for_a_pi_alone(void **state)
{
	const char *remedy;
	unsigned int seed = 3;
	struct link link;

	(void)state;
	for (int i = 0; i < ROUNDS; i++) {
		WORDS(words);

		sample_random_link(&link, &seed);
		COPY_TEXT(link.pcie.dt_compatible, "brcm,bcm2711-pcie");
		remedy = link_remedy(&words, &link);
		if (strstr(remedy, "dtparam") || strstr(remedy, "flat cable"))
			fail_msg("%s", remedy);
	}
}

#define NEEDS(words, fact)                            \
	do {                                          \
		if (strstr(remedy, words) && !(fact)) \
			fail_msg("%s", remedy);       \
	} while (0)

/* The table in docs/links.md, against the raw facts. */
static void check_advice(const struct link *link, const char *remedy)
{
	bool fault = verdict_is_fault(link_judge(link).verdict);
	bool aspm = false, gen1_target = false, wider = false, faster = false;
	const struct usb_link *usb = &link->usb;
	const struct pcie_hop *hop;

	for_each(hop, link->pcie.hops, link->pcie.nr_hops) {
		aspm |= (hop->above.lnkctl | hop->below.lnkctl) & 3;
		gen1_target |= (hop->above.lnkctl2 & 0xf) == 1;
		wider |= hop->best_width > 1;
		faster |= hop->best_gen > 1;
	}
	/* Its cable is the suspect for any fault. */
	if (link->type == LINK_SATA) {
		NEEDS("data cable", fault);
		return;
	}
	NEEDS("reseat the", fault);
	NEEDS("power supply", fault);
	NEEDS("flat cable", fault && link->board->flat_cable);
	NEEDS("go back to Gen2", link_judge(link).verdict == VERDICT_UNSTABLE);
	NEEDS("pcie_aspm", fault && aspm);
	NEEDS("retraining", gen1_target);
	NEEDS("wider before", wider);
	NEEDS("fell from", faster);
	NEEDS("ran faster", faster);
	NEEDS("update the kernel", link->pcie.dt_max_link_speed > 2);
	NEEDS("slot would", !link->pcie.dt_compatible[0]);
	NEEDS("reseat the card", !link->mmc.emmc);
	NEEDS("quirk", usb->offers_uas && !usb->host_lacks_uas);
	NEEDS("another port", usb->hops[usb->nr_hops - 1].max_kbps);
	NEEDS("not behind", usb->hops[usb->nr_hops - 1].max_kbps);
}

static void no_advice_lacks_its_fact(void **state)
{
	unsigned int seed = 6;
	struct link link;

	(void)state;
	for (int i = 0; i < 5 * ROUNDS; i++) {
		WORDS(words);

		sample_random_link(&link, &seed);
		link.board = board_by_model(i % 2 ? "Raspberry Pi 5" :
						    "Raspberry Pi 500");
		check_advice(&link, link_remedy(&words, &link));
	}
}

/* Retrain each hop that a setting holds back, as if that had been lifted. */
static void lift_settings(struct pcie_link *pcie)
{
	for (unsigned int i = 0; i < pcie->nr_hops; i++) {
		struct pcie_reading hop = pcie_read_hop(pcie, i);

		if (hop.now.gen >= hop.asked)
			pcie->hops[i].above.lnksta =
				GEN(hop.able.gen, hop.now.width);
	}
}

static void lifting_a_limit_raises_the_ceiling(void **state)
{
	unsigned int seed = 4, tried = 0;
	struct verdict before;
	struct link link;

	(void)state;
	for (int i = 0; i < 5 * ROUNDS; i++) {
		sample_random_link(&link, &seed);
		before = link_judge(&link);
		if (link.type != LINK_PCIE || before.cause != CAUSE_CONFIG ||
		    !before.wire_bytes_per_s)
			continue;
		lift_settings(&link.pcie);
		assert_true(link_judge(&link).wire_bytes_per_s >
			    before.wire_bytes_per_s);
		tried++;
	}
	assert_true(tried > 20);
}

static void every_fact_survives_json(void **state)
{
	struct link link, back;
	unsigned int seed = 5;
	json_t *json;
	char *text;

	(void)state;
	for (int i = 0; i < ROUNDS / 5; i++) {
		sample_random_link(&link, &seed);
		json = i % 2 ? link_json(&(struct disk){ .link = link }, NULL) :
			       link_facts_json(&link);
		text = json_dumps(json, 0);
		json_decref(json);
		json = json_loads(text, 0, NULL);
		assert_true(link_from_json(&back, json));
		assert_memory_equal(&link, &back, sizeof(link));
		json_decref(json);
		free(text);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(any_facts_give_a_verdict),
		cmocka_unit_test(any_facts_give_whole_sentences_that_fit),
		cmocka_unit_test(a_pis_advice_is_for_a_pi_alone),
		cmocka_unit_test(no_advice_lacks_its_fact),
		cmocka_unit_test(lifting_a_limit_raises_the_ceiling),
		cmocka_unit_test(every_fact_survives_json),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
