// SPDX-License-Identifier: GPL-2.0-only
/* The rules and the words that every type of link shares. */
#include <string.h>

#include "link/transport.h"
#include "uapi/blklat.h"

#define UNSTABLE_CHANGES 3
#define UNSTABLE_CHANGES_NS (600 * NS_PER_S)

static const struct transport no_transport = {
	.name = "none",
	.long_stall_ms = BLKLAT_LONG_MS,
	.modes = { "" },
	.state = "%g MT/s x%u",
	.state_kts = 1e3,
};

const struct transport *const transports[LINK_TYPES] = {
	[LINK_NONE] = &no_transport,   [LINK_PCIE] = &pcie_transport,
	[LINK_MMC] = &mmc_transport,   [LINK_USB] = &usb_transport,
	[LINK_SATA] = &sata_transport,
};

const struct link_field link_fields[] = {
	ONE(FLAG, link, sysfs_only, NONE),
	ONE(NUMBER, link, window_ns, NONE),
	ONE(NUMBER, link, changes, LINK_CHANGES),
	MANY(NUMBER, link, change_ages_ns, LINK_CHANGE_AGE_NS,
	     COUNTED_BY(link, nr_change_ages)),
	{ NULL },
};

static const char *const verdict_names[] = {
	[VERDICT_OK] = "ok",
	[VERDICT_LIMITED] = "limited",
	[VERDICT_UNKNOWN] = "unknown",
	[VERDICT_DEGRADED] = "degraded",
	[VERDICT_UNSTABLE] = "unstable",
	[VERDICT_DOWN] = "down",
};

/* In an answer, the phrase follows the verdict's name. %s is a transport's hub. */
static const struct {
	enum link_verdict verdict;
	const char *name;
	const char *phrase;
} causes[] = {
	[CAUSE_DRIVE] = { VERDICT_OK, "drive", ": the drive's best" },
	[CAUSE_PORT] = { VERDICT_OK, "port", ": the port's best" },
	[CAUSE_SWITCH] = { VERDICT_OK, "switch", ": the %s's best" },
	[CAUSE_CONFIG] = { VERDICT_LIMITED, "config", " by configuration" },
	[CAUSE_TUNNEL] = { VERDICT_UNKNOWN, "tunnel", ": behind a tunnel" },
	[CAUSE_ASLEEP] = { VERDICT_UNKNOWN, "asleep", ": asleep" },
	[CAUSE_NO_LINK_INFO] = { VERDICT_UNKNOWN, "no_link_info",
				 ": too few facts" },
	[CAUSE_TRAINING] = { VERDICT_DEGRADED, "training",
			     ": below what both ends allow" },
	[CAUSE_NOT_APPLIED] = { VERDICT_DEGRADED, "not_applied",
				": the setting was not applied" },
	[CAUSE_ERRORS] = { VERDICT_UNSTABLE, "errors", ": errors are rising" },
	[CAUSE_RETRAINS] = { VERDICT_UNSTABLE, "retrains",
			     ": it keeps changing" },
	[CAUSE_UNREACHABLE] = { VERDICT_DOWN, "unreachable", ": no answer" },
	[CAUSE_NARROW] = { VERDICT_LIMITED, "narrow",
			   ": fewer lanes than both ends have" },
};

const char *link_type_name(enum link_type type)
{
	return transports[type]->name;
}

enum link_type link_type_named(const char *name)
{
	enum link_type type = LINK_TYPES - 1;

	while (type && strcmp(name, link_type_name(type)) != 0)
		type--;
	return type;
}

enum link_type link_type_numbered(uint64_t number)
{
	return number < LINK_TYPES && transports[number]->facts->attr ?
		       (enum link_type)number :
		       LINK_NONE;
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

void verdict_set(struct verdict *verdict, enum link_cause cause, int hop)
{
	verdict->verdict = causes[cause].verdict;
	verdict->cause = cause;
	verdict->cause_hop = hop;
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

	verdict_set(&verdict, CAUSE_NO_LINK_INFO, -1);
	if (link->type == LINK_NONE)
		return verdict;
	transports[link->type]->judge(link, &verdict);
	if (verdict.verdict < VERDICT_UNSTABLE && keeps_changing(link))
		verdict_set(&verdict, CAUSE_RETRAINS, -1);
	return verdict;
}

struct label link_label(const struct link *link)
{
	WORDS(words);
	const struct sheet sheet = { link, link_judge(link), .words = &words };

	if (link->type == LINK_NONE)
		return label("-");
	transports[link->type]->label(&sheet, false);
	return label("%s", words_text(&words));
}

const char *link_mode(const struct link *link)
{
	return transports[link->type]->modes[link_judge(link).mode_on];
}

bool link_same_mode(const struct link *a, const struct link *b)
{
	return a->type == b->type &&
	       link_judge(a).mode_on == link_judge(b).mode_on;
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

	return a->type == b->type && one.variant == other.variant &&
	       one.signalling == other.signalling && one.width == other.width;
}

const char *link_answer(struct words *words, const struct link *link,
			const char *separator)
{
	const struct transport *transport = transports[link->type];
	struct verdict verdict = link_judge(link);
	const struct sheet sheet = { link, verdict, .words = words };

	if (link->type == LINK_NONE) {
		put(&sheet, "no " LINK_KINDS " link of its own");
		return words_text(words);
	}
	transport->label(&sheet, true);
	put(&sheet, "%s%s", separator, verdict_name(verdict.verdict));
	put(&sheet, causes[verdict.cause].phrase, transport->hub);
	return words_text(words);
}

const char *link_remedy(struct words *words, const struct link *link)
{
	struct verdict verdict = link_judge(link);
	const struct sheet sheet = { link, verdict, .words = words };

	if (link->type == LINK_NONE)
		return words_text(words);
	if (verdict.cause == CAUSE_RETRAINS)
		tell(&sheet,
		     "The link has changed %d times or more in ten minutes; \"sudo blklat events\" shows when.",
		     UNSTABLE_CHANGES);
	else if (verdict.cause == CAUSE_TRAINING && link->nr_change_ages)
		tell(&sheet,
		     "The link changed %s ago; \"sudo blklat events\" shows from what.",
		     duration(link->change_ages_ns[0]).text);
	transports[link->type]->remedy(&sheet);
	return words_text(words);
}

const char *link_steadying(struct words *words, const struct link *link,
			   int hop)
{
	struct sheet sheet = { link, link_judge(link), .words = words };

	verdict_set(&sheet.verdict, CAUSE_RETRAINS, hop);
	transports[link->type]->remedy(&sheet);
	return words_text(words);
}

struct experiment link_experiment(const struct link *link,
				  const struct complaint *complaint)
{
	const struct transport *transport = transports[link->type];
	struct experiment experiment = {};

	if (transport->find_experiment)
		transport->find_experiment(link, complaint, &experiment);
	return experiment;
}

void experiment_free(struct experiment *experiment)
{
	words_clear(&experiment->what);
	words_clear(&experiment->command);
	words_clear(&experiment->more);
}
