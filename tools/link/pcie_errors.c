// SPDX-License-Identifier: GPL-2.0-only
/* A PCIe link's error counters, and the latched bits that no other link has. */
#include <inttypes.h>
#include <linux/pci_regs.h>
#include <string.h>

#include "link/transport.h"

const struct aer_bit aer_bits[AER_BITS] = {
	{ "RxErr", 0 },	      { "BadTLP", 6 },	      { "BadDLLP", 7 },
	{ "Rollover", 8 },    { "Timeout", 12 },      { "NonFatalErr", 13 },
	{ "CorrIntErr", 14 }, { "HeaderOF", 15 },     { "DLP", 4 },
	{ "SDES", 5 },	      { "TLP", 12 },	      { "FCP", 13 },
	{ "CmpltTO", 14 },    { "CmpltAbrt", 15 },    { "UnxCmplt", 16 },
	{ "RxOF", 17 },	      { "MalfTLP", 18 },      { "ECRC", 19 },
	{ "ACSViol", 21 },    { "UncorrIntErr", 22 },
};

void link_errors_add(struct link_errors *sum, const struct link_errors *more)
{
	sum->corrected += more->corrected;
	sum->uncorrected += more->uncorrected;
	for (int i = 0; i < LINK_ERROR_KINDS; i++)
		sum->kinds[i] += more->kinds[i];
}

bool pcie_count_errors(const struct link *link, struct link_errors *total,
		       struct link_errors *rise)
{
	const struct pcie_hop *hop;
	bool counted = false;

	for_each(hop, link->pcie.hops, link->pcie.nr_hops) {
		link_errors_add(total, &hop->errors);
		link_errors_add(rise, &hop->rise);
		counted |= hop->counted;
	}
	return counted && pcie_reports_errors(&link->pcie);
}

static bool withholds_errors(const struct pcie_end *end)
{
	return end->drops_errors ||
	       (end->aer && !(end->devctl & PCI_EXP_DEVCTL_CERE));
}

/* An end must send an error, each bridge pass it on, and the root interrupt. */
bool pcie_reports_errors(const struct pcie_link *pcie)
{
	const struct pcie_end *root = &pcie->hops[0].above;

	for (unsigned int i = 0; i < pcie->nr_hops; i++)
		if (withholds_errors(&pcie->hops[i].above) ||
		    withholds_errors(&pcie->hops[i].below))
			return false;
	return pcie->nr_hops && pcie_was_read(root) && root->aer &&
	       (root->aer_root_command & PCI_ERR_ROOT_CMD_COR_EN);
}

/*
 * Probing for devices that are not there sets UnsupReq and NonFatalErr on a
 * healthy link, so both are left out.
 */
uint32_t pcie_latched(const struct pcie_end *end)
{
	uint32_t corrected = end->aer_cor_status & ~PCI_ERR_COR_ADV_NFAT;
	uint32_t set = 0;

	for (int i = 0; i < AER_BITS; i++) {
		uint32_t status = i < LINK_ERROR_KINDS ? corrected :
							 end->aer_uncor_status;

		set |= (status >> aer_bits[i].bit & 1) << i;
	}
	return pcie_was_read(end) && end->aer ? set : 0;
}

/* Writing a 1 clears a bit. A capture's address must not extend the command. */
static void add_clearing(struct words *clearing, const struct pcie_end *end,
			 int offset, uint32_t status)
{
	words_list(clearing, "\"sudo setpci -s %.*s ECAP_AER+%x.l=%x\"",
		   (int)strspn(end->address, "0123456789abcdef:."),
		   end->address, offset, status);
}

static void list_latched(struct words *kinds, struct words *clearing,
			 const struct pcie_end *end, bool fresh)
{
	uint32_t all = pcie_latched(end);

	for (uint32_t set = fresh ? end->newly_latched : all; set;
	     set &= set - 1)
		words_list(kinds, "%s at the %s",
			   aer_bits[ffs((int)set) - 1].name,
			   pcie_part_names[end->kind]);
	if (all % (1U << LINK_ERROR_KINDS))
		add_clearing(clearing, end, PCI_ERR_COR_STATUS,
			     end->aer_cor_status);
	if (all >> LINK_ERROR_KINDS)
		add_clearing(clearing, end, PCI_ERR_UNCOR_STATUS,
			     end->aer_uncor_status);
}

struct latches link_latches(const struct link *link, struct words *kinds,
			    struct words *clearing)
{
	struct latches latches = { .kept = link->pcie.nr_hops };
	const struct pcie_hop *hop;

	for_each(hop, link->pcie.hops, link->pcie.nr_hops) {
		int fresh = __builtin_popcount(hop->above.newly_latched) +
			    __builtin_popcount(hop->below.newly_latched);

		latches.kept &= pcie_was_read(&hop->below) &&
				(hop->above.aer || hop->below.aer);
		latches.one_end |= hop->above.aer != hop->below.aer;
		latches.set += __builtin_popcount(pcie_latched(&hop->above)) +
			       __builtin_popcount(pcie_latched(&hop->below));
		latches.fresh += fresh;
		if (fresh)
			latches.hop = (int)(hop - link->pcie.hops);
	}
	for_each(hop, link->pcie.hops, kinds ? link->pcie.nr_hops : 0) {
		list_latched(kinds, clearing, &hop->above, latches.fresh);
		list_latched(kinds, clearing, &hop->below, latches.fresh);
	}
	return latches;
}

void pcie_add_error_kinds(struct words *words, const struct link_errors *errors)
{
	WORDS(kinds);

	for (int i = 0; i < LINK_ERROR_KINDS; i++)
		if (errors->kinds[i])
			words_list(&kinds, "%s %" PRIu64, aer_bits[i].name,
				   errors->kinds[i]);
	if (kinds.length)
		words_add(words, " (%s)", words_text(&kinds));
}
