// SPDX-License-Identifier: GPL-2.0-only
/* The rules and the words that every type of link shares. */
#include <string.h>

#include "base/units.h"
#include "link/transport.h"

#define UNSTABLE_CHANGES 3
#define UNSTABLE_CHANGES_NS (600 * NS_PER_S)
#define UNSTABLE_ERRORS_SECONDS 2

static void judge_nothing(const struct link *link, struct verdict *verdict)
{
	(void)link;
	(void)verdict;
}

static const struct link_transport no_transport = {
	.name = "none",
	.judge = judge_nothing,
};

static const struct link_transport *const transports[] = {
	[LINK_NONE] = &no_transport,
	[LINK_PCIE] = &pcie_transport,
	[LINK_MMC] = &mmc_transport,
	[LINK_USB] = &usb_transport,
};

static const char *const verdict_names[] = {
	[VERDICT_OK] = "ok",
	[VERDICT_LIMITED] = "limited",
	[VERDICT_UNKNOWN] = "unknown",
	[VERDICT_DEGRADED] = "degraded",
	[VERDICT_UNSTABLE] = "unstable",
	[VERDICT_DOWN] = "down",
};

/* In an answer, the phrase follows the verdict's name. */
static const struct {
	const char *name;
	const char *phrase;
} causes[] = {
	[CAUSE_DRIVE] = { "drive", ": the drive's best" },
	[CAUSE_PORT] = { "port", ": the port's best" },
	[CAUSE_SWITCH] = { "switch", NULL },
	[CAUSE_CONFIG] = { "config", " by configuration" },
	[CAUSE_TUNNEL] = { "tunnel", ": behind a tunnel" },
	[CAUSE_ASLEEP] = { "asleep", ": asleep" },
	[CAUSE_NO_LINK_INFO] = { "no_link_info", ": too few facts" },
	[CAUSE_TRAINING] = { "training", ": below what both ends allow" },
	[CAUSE_NOT_APPLIED] = { "not_applied",
				": the setting was not applied" },
	[CAUSE_ERRORS] = { "errors", ": errors are rising" },
	[CAUSE_RETRAINS] = { "retrains", ": it keeps changing" },
	[CAUSE_UNREACHABLE] = { "unreachable", ": no answer" },
};

const char *link_type_name(enum link_type type)
{
	return transports[type]->name;
}

const char *verdict_name(enum link_verdict verdict)
{
	return verdict_names[verdict];
}

const char *cause_name(enum link_cause cause)
{
	return causes[cause].name;
}

bool verdict_is_fault(enum link_verdict verdict)
{
	return verdict >= VERDICT_DEGRADED;
}

/* A shorter window must hold as many errors as would fill two seconds. */
static bool errors_are_rising(const struct link *link)
{
	uint64_t seconds = link->window_ns / NS_PER_S;
	struct link_errors rise;

	link_errors_rise(link, &rise);
	return rise.uncorrected || (rise.corrected >= seconds &&
				    rise.corrected >= UNSTABLE_ERRORS_SECONDS);
}

static int noisiest_hop(const struct pcie_link *pcie)
{
	unsigned int worst = 0;

	for (unsigned int i = 0; i < pcie->nr_hops; i++) {
		if (pcie->hops[i].rise.uncorrected)
			return (int)i;
		if (pcie->hops[i].rise.corrected >
		    pcie->hops[worst].rise.corrected)
			worst = i;
	}
	return (int)worst;
}

static bool keeps_changing(const struct link *link)
{
	return link->nr_change_ages >= UNSTABLE_CHANGES &&
	       link->change_ages_ns[UNSTABLE_CHANGES - 1] <=
		       UNSTABLE_CHANGES_NS;
}

struct verdict link_judge(const struct link *link)
{
	struct verdict verdict = { .hop = -1 };

	verdict_set(&verdict, VERDICT_UNKNOWN, CAUSE_NO_LINK_INFO, -1);
	transports[link->type]->judge(link, &verdict);
	if (link->type == LINK_NONE || verdict.verdict == VERDICT_DOWN)
		return verdict;

	if (errors_are_rising(link))
		verdict_set(&verdict, VERDICT_UNSTABLE, CAUSE_ERRORS,
			    noisiest_hop(&link->pcie));
	else if (keeps_changing(link))
		verdict_set(&verdict, VERDICT_UNSTABLE, CAUSE_RETRAINS, -1);
	return verdict;
}

struct label link_label(const struct link *link)
{
	struct verdict verdict = link_judge(link);
	WORDS(words);

	if (link->type == LINK_NONE)
		return label("-");
	transports[link->type]->label(&words, link, &verdict);
	return label("%s", words_text(&words));
}

const char *link_mode(const struct link *link)
{
	if (link->type == LINK_PCIE)
		return link_aspm_on(link) ? "ASPM on" : "ASPM off";
	if (link->type == LINK_MMC)
		return link->mmc.command_queue ? "command queueing on" :
						 "command queueing off";
	return link->usb.driver;
}

bool link_same_mode(const struct link *a, const struct link *b)
{
	return a->type == b->type && link_aspm_on(a) == link_aspm_on(b) &&
	       a->mmc.command_queue == b->mmc.command_queue &&
	       !strcmp(a->usb.driver, b->usb.driver);
}

bool link_was_seen(const struct link *link)
{
	struct verdict verdict = link_judge(link);

	return verdict.hop >= 0 || verdict.verdict == VERDICT_DOWN ||
	       link->type == LINK_NONE;
}

bool link_same_speed(const struct link *a, const struct link *b)
{
	struct verdict one = link_judge(a), other = link_judge(b);

	return a->type == b->type && one.gen == other.gen &&
	       one.width == other.width && a->mmc.emmc == b->mmc.emmc &&
	       a->mmc.mode == b->mmc.mode &&
	       (a->type != LINK_USB ||
		one.wire_bytes_per_s == other.wire_bytes_per_s);
}

const char *link_answer(struct words *words, const struct link *link,
			const char *separator)
{
	const struct link_transport *transport = transports[link->type];
	struct verdict verdict = link_judge(link);

	if (link->type == LINK_NONE) {
		words_add(words, "no PCIe, mmc or USB link of its own");
		return words_text(words);
	}
	transport->label(words, link, &verdict);
	transport->detail(words, link, &verdict);
	words_add(words, "%s%s", separator, verdict_name(verdict.verdict));
	if (verdict.cause == CAUSE_SWITCH)
		words_add(words, ": the %s's best", transport->hub);
	else
		words_add(words, "%s", causes[verdict.cause].phrase);
	return words_text(words);
}

const char *link_remedy(struct words *words, const struct link *link)
{
	struct verdict verdict = link_judge(link);

	if (link->type == LINK_NONE)
		return words_text(words);
	if (verdict.cause == CAUSE_RETRAINS)
		words_say(
			words,
			"The link has changed %d times or more in ten minutes; \"sudo blklat events\" shows when.",
			UNSTABLE_CHANGES);
	else if (verdict.cause == CAUSE_TRAINING && link->nr_change_ages)
		words_say(
			words,
			"The link changed %s ago; \"sudo blklat events\" shows from what.",
			duration(link->change_ages_ns[0]).text);
	transports[link->type]->remedy(words, link, &verdict);
	return words_text(words);
}
