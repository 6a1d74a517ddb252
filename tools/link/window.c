// SPDX-License-Identifier: GPL-2.0-only
/* A link over time: two readings give a window, and windows add up. */
#include <string.h>

#include "link/link.h"

void link_age(struct link *link, uint64_t elapsed_ns)
{
	for (uint32_t i = 0; i < link->nr_change_ages; i++)
		link->change_ages_ns[i] += elapsed_ns;
}

static bool same_pcie_path(const struct link *a, const struct link *b)
{
	if (a->type != LINK_PCIE || b->type != LINK_PCIE ||
	    a->pcie.nr_hops != b->pcie.nr_hops)
		return false;
	for (unsigned int i = 0; i < a->pcie.nr_hops; i++)
		if (a->pcie.hops[i].counted != b->pcie.hops[i].counted ||
		    strcmp(a->pcie.hops[i].below.address,
			   b->pcie.hops[i].below.address) != 0)
			return false;
	return true;
}

/* A counter that fell has started again: its device was found anew. */
static void take_off(uint64_t *count, uint64_t before)
{
	if (*count >= before)
		*count -= before;
}

void link_subtract(struct link *now, const struct link *before,
		   uint64_t elapsed_ns)
{
	if (!same_pcie_path(now, before))
		return;

	now->window_ns = elapsed_ns;
	for (unsigned int i = 0; i < now->pcie.nr_hops; i++) {
		const struct link_errors *old = &before->pcie.hops[i].errors;
		struct link_errors *rise = &now->pcie.hops[i].rise;

		*rise = now->pcie.hops[i].errors;
		take_off(&rise->corrected, old->corrected);
		take_off(&rise->uncorrected, old->uncorrected);
		for (int kind = 0; kind < LINK_ERROR_KINDS; kind++)
			take_off(&rise->kinds[kind], old->kinds[kind]);
	}
}

static void carry_end(struct pcie_end *end, const struct pcie_end *earlier,
		      bool unseen)
{
	end->newly_latched |= earlier->newly_latched;
	if (unseen)
		*end = *earlier;
	else if (pcie_was_read(earlier))
		end->newly_latched |= pcie_latched(end) &
				      ~pcie_latched(earlier);
}

/* @total becomes @next with both's rises, but keeps its state if @unseen. */
static void carry(struct link *total, const struct link *next, bool unseen)
{
	const struct link earlier = *total;

	if (!unseen || next->type == LINK_PCIE || next->type != total->type)
		*total = *next;
	if (!same_pcie_path(total, &earlier))
		return;
	total->window_ns += earlier.window_ns;
	for (unsigned int i = 0; i < total->pcie.nr_hops; i++) {
		const struct pcie_hop *old = &earlier.pcie.hops[i];
		struct pcie_hop *hop = &total->pcie.hops[i];
		struct pcie_speed was = pcie_read_hop(&earlier.pcie, i).now;

		link_errors_add(&hop->rise, &old->rise);
		hop->best_gen =
			max_u64(hop->best_gen, max_u64(old->best_gen, was.gen));
		hop->best_width = max_u64(hop->best_width,
					  max_u64(old->best_width, was.width));
		carry_end(&hop->above, &old->above, unseen);
		carry_end(&hop->below, &old->below, unseen);
	}
}

void link_accumulate(struct link *total, const struct link *next)
{
	carry(total, next, !link_was_seen(next) && link_was_seen(total));
}

void recent_link_add(struct recent_link *recent, const struct link *next,
		     struct link *sum)
{
	if (recent->later.window_ns >= RECENT_LINK_SECONDS * NS_PER_S) {
		recent->earlier = recent->later;
		recent->later = (struct link){};
	}
	carry(&recent->later, next, false);
	*sum = recent->earlier;
	carry(sum, &recent->later, false);
}
