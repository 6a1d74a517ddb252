/* SPDX-License-Identifier: GPL-2.0-only */
/* What each type of link gives verdict.c, and what they share. */
#ifndef BLKLAT_LINK_TRANSPORT_H
#define BLKLAT_LINK_TRANSPORT_H

#include "link/link.h"

typedef void link_words_fn(struct words *words, const struct link *link,
			   const struct verdict *verdict);

/**
 * struct link_transport - the rules and the words for one type of link
 * @name: for JSON
 * @judge: fills in a verdict that starts as unknown; verdict.c adds unstable
 * @label: at most 16 columns
 * @detail: what follows the label in the answer
 * @remedy: why, and what to try
 * @hub: what a switch is called
 */
struct link_transport {
	const char *name;
	void (*judge)(const struct link *link, struct verdict *verdict);
	link_words_fn *label;
	link_words_fn *detail;
	link_words_fn *remedy;
	const char *hub;
};

extern const struct link_transport pcie_transport;
extern const struct link_transport mmc_transport;
extern const struct link_transport usb_transport;

static inline void verdict_set(struct verdict *verdict, enum link_verdict value,
			       enum link_cause cause, int hop)
{
	verdict->verdict = value;
	verdict->cause = cause;
	verdict->cause_hop = hop;
}

/* The lesser of two values, or the one that is not 0. */
static inline unsigned int least_known(unsigned int a, unsigned int b)
{
	return !a || (b && b < a) ? b : a;
}

#endif
