// SPDX-License-Identifier: GPL-2.0-only
/* A link's error counters, and their rise over a window. */
#include <string.h>

#include "base/base.h"
#include "link/link.h"
#include "link/pcie.h"

/* A counter that fell has started again: its device was found anew. */
static uint64_t rise_of(uint64_t now, uint64_t before)
{
	return now >= before ? now - before : now;
}

static void add_errors(struct link_errors *sum, const struct link_errors *more)
{
	sum->corrected += more->corrected;
	sum->uncorrected += more->uncorrected;
	for (int i = 0; i < LINK_ERROR_KINDS; i++)
		sum->kinds[i] += more->kinds[i];
}

static bool same_path(const struct pcie_link *a, const struct pcie_link *b)
{
	if (a->nr_hops != b->nr_hops)
		return false;
	for (unsigned int i = 0; i < a->nr_hops; i++)
		if (a->hops[i].counted != b->hops[i].counted ||
		    strcmp(a->hops[i].below.address,
			   b->hops[i].below.address) != 0)
			return false;
	return true;
}

void link_subtract(struct link *now, const struct link *before,
		   uint64_t elapsed_ns)
{
	if (now->type != LINK_PCIE || !same_path(&now->pcie, &before->pcie))
		return;

	now->window_ns = elapsed_ns;
	for (unsigned int i = 0; i < now->pcie.nr_hops; i++) {
		const struct link_errors *old = &before->pcie.hops[i].errors;
		struct pcie_hop *hop = &now->pcie.hops[i];

		hop->rise.corrected =
			rise_of(hop->errors.corrected, old->corrected);
		hop->rise.uncorrected =
			rise_of(hop->errors.uncorrected, old->uncorrected);
		for (int kind = 0; kind < LINK_ERROR_KINDS; kind++)
			hop->rise.kinds[kind] = rise_of(hop->errors.kinds[kind],
							old->kinds[kind]);
	}
}

static void add_rises(struct link *total, const struct link *next)
{
	struct link sum = *next;

	if (same_path(&total->pcie, &next->pcie)) {
		sum.window_ns += total->window_ns;
		for (unsigned int i = 0; i < sum.pcie.nr_hops; i++)
			add_errors(&sum.pcie.hops[i].rise,
				   &total->pcie.hops[i].rise);
	}
	*total = sum;
}

void link_accumulate(struct link *total, const struct link *next)
{
	struct link news = *next;

	if (total->type == next->type && same_path(&total->pcie, &next->pcie) &&
	    !link_was_seen(next) && link_was_seen(total)) {
		news.mmc = total->mmc;
		for (unsigned int i = 0; i < news.pcie.nr_hops; i++) {
			news.pcie.hops[i].above = total->pcie.hops[i].above;
			news.pcie.hops[i].below = total->pcie.hops[i].below;
		}
	}
	add_rises(total, &news);
}

void recent_link_add(struct recent_link *recent, const struct link *next,
		     struct link *sum)
{
	if (recent->later.window_ns >= RECENT_LINK_SECONDS * NS_PER_S) {
		recent->earlier = recent->later;
		recent->later = (struct link){};
	}
	add_rises(&recent->later, next);
	*sum = recent->earlier;
	add_rises(sum, &recent->later);
}

bool link_errors_total(const struct link *link, struct link_errors *total)
{
	bool counted = false;

	*total = (struct link_errors){ 0 };
	if (link->type != LINK_PCIE)
		return false;
	for (unsigned int i = 0; i < link->pcie.nr_hops; i++) {
		counted |= link->pcie.hops[i].counted;
		add_errors(total, &link->pcie.hops[i].errors);
	}
	return total->corrected || total->uncorrected ||
	       (counted && pcie_reports_errors(&link->pcie));
}

bool link_errors_rise(const struct link *link, struct link_errors *rise)
{
	bool known = link_errors_total(link, rise) && link->window_ns;

	*rise = (struct link_errors){ 0 };
	if (link->type != LINK_PCIE || !link->window_ns)
		return false;
	for (unsigned int i = 0; i < link->pcie.nr_hops; i++)
		add_errors(rise, &link->pcie.hops[i].rise);
	return known;
}

bool link_aspm_on(const struct link *link)
{
	if (link->type != LINK_PCIE)
		return false;
	for (unsigned int i = 0; i < link->pcie.nr_hops; i++)
		if (pcie_hop_aspm(&link->pcie.hops[i]))
			return true;
	return false;
}
