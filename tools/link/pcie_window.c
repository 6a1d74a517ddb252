// SPDX-License-Identifier: GPL-2.0-only
/* How a PCIe link's errors rise, and what is kept of it from window to window. */
#include <string.h>

#include "link/transport.h"

static bool same_path(const struct link *a, const struct link *b)
{
	if (a->pcie.nr_hops != b->pcie.nr_hops)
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

bool pcie_subtract(struct link *now, const struct link *before)
{
	if (!same_path(now, before))
		return false;

	for (unsigned int i = 0; i < now->pcie.nr_hops; i++) {
		const struct link_errors *old = &before->pcie.hops[i].errors;
		struct link_errors *rise = &now->pcie.hops[i].rise;

		*rise = now->pcie.hops[i].errors;
		take_off(&rise->corrected, old->corrected);
		take_off(&rise->uncorrected, old->uncorrected);
		for (int kind = 0; kind < LINK_ERROR_KINDS; kind++)
			take_off(&rise->kinds[kind], old->kinds[kind]);
	}
	return true;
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

bool pcie_carry(struct link *total, const struct link *earlier, bool unseen)
{
	if (!same_path(total, earlier))
		return false;

	for (unsigned int i = 0; i < total->pcie.nr_hops; i++) {
		const struct pcie_hop *old = &earlier->pcie.hops[i];
		struct pcie_hop *hop = &total->pcie.hops[i];
		struct pcie_speed was = pcie_read_hop(&earlier->pcie, i).now;

		link_errors_add(&hop->rise, &old->rise);
		hop->best_gen =
			max_u64(hop->best_gen, max_u64(old->best_gen, was.gen));
		hop->best_width = max_u64(hop->best_width,
					  max_u64(old->best_width, was.width));
		carry_end(&hop->above, &old->above, unseen);
		carry_end(&hop->below, &old->below, unseen);
	}
	return true;
}
