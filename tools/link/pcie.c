// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <linux/pci_regs.h>

#include "link/board.h"
#include "link/ceiling.h"
#include "link/pcie.h"
#include "link/transport.h"

#define LNKSTA2_EQUALIZED 0x0002
#define WIDTH_SHIFT 4
#define PAYLOAD_SHIFT 5

const struct aer_bit aer_corrected[LINK_ERROR_KINDS] = {
	{ "RxErr", 0 },	      { "BadTLP", 6 },	  { "BadDLLP", 7 },
	{ "Rollover", 8 },    { "Timeout", 12 },  { "NonFatalErr", 13 },
	{ "CorrIntErr", 14 }, { "HeaderOF", 15 },
};

static const struct aer_bit aer_uncorrected[] = {
	{ "DLP", 4 },	    { "SDES", 5 },     { "TLP", 12 },
	{ "FCP", 13 },	    { "CmpltTO", 14 }, { "CmpltAbrt", 15 },
	{ "UnxCmplt", 16 }, { "RxOF", 17 },    { "MalfTLP", 18 },
	{ "ECRC", 19 },	    { "ACSViol", 21 }, { "UncorrIntErr", 22 },
};

static bool was_read(const struct pcie_end *end)
{
	return end->state == BLKLAT_PCIE_STATE_READ;
}

static unsigned int gen_in(uint32_t reg)
{
	unsigned int gen = reg & PCI_EXP_LNKCAP_SLS;

	return gen <= PCIE_MAX_GEN ? gen : 0;
}

/* LnkCap and LnkSta keep speed and width in the same bits. */
static struct pcie_speed speed_in(const struct pcie_end *end, uint32_t reg)
{
	unsigned int width = (reg & PCI_EXP_LNKCAP_MLW) >> WIDTH_SHIFT;
	bool defined = width == 12 || (width && !(width & (width - 1)));

	if (!was_read(end) || !gen_in(reg) || !defined)
		return (struct pcie_speed){ 0 };
	return (struct pcie_speed){ gen_in(reg), width };
}

/* An end can do what it is doing, whatever it advertises. */
static struct pcie_speed ability(const struct pcie_end *end,
				 struct pcie_speed now)
{
	struct pcie_speed best = speed_in(end, end->lnkcap);

	if (best.gen && best.gen < now.gen)
		best.gen = now.gen;
	if (best.width && best.width < now.width)
		best.width = now.width;
	return best;
}

struct pcie_reading pcie_read_hop(const struct pcie_link *pcie,
				  unsigned int index)
{
	const struct board *board = board_by_compatible(pcie->dt_compatible);
	const struct pcie_end *above = &pcie->hops[index].above;
	const struct pcie_end *below = &pcie->hops[index].below;
	struct pcie_reading hop = { .now = speed_in(above, above->lnksta) };

	if (!hop.now.gen)
		hop.now = speed_in(below, below->lnksta);
	hop.above = ability(above, hop.now);
	hop.below = ability(below, hop.now);
	if (was_read(above))
		hop.target = gen_in(above->lnkctl2);
	if (above->kind == BLKLAT_PCIE_KIND_ROOT) {
		if (board && hop.above.gen && hop.above.gen < board->max_gen)
			hop.above.gen = board->max_gen;
		if (pcie->dt_max_link_speed <= PCIE_MAX_GEN)
			hop.dt_gen = pcie->dt_max_link_speed;
	}
	hop.able.gen = least_known(hop.above.gen, hop.below.gen);
	hop.able.width = least_known(hop.above.width, hop.below.width);
	hop.asked =
		least_known(hop.able.gen, least_known(hop.target, hop.dt_gen));
	/* A tunnel ends in a switch and claims Gen1; a dock's slots are real. */
	hop.tunnelled = above->external && hop.now.gen == 1 &&
			below->kind == BLKLAT_PCIE_KIND_SWITCH;
	return hop;
}

uint64_t pcie_rate(struct pcie_speed speed)
{
	return pcie_wire_rate(speed.gen, speed.width);
}

unsigned int pcie_payload_bytes(const struct pcie_link *pcie)
{
	const struct pcie_end *drive;
	unsigned int code;

	if (!pcie->nr_hops)
		return 0;
	drive = &pcie->hops[pcie->nr_hops - 1].below;
	code = (drive->devctl & PCI_EXP_DEVCTL_PAYLOAD) >> PAYLOAD_SHIFT;
	return was_read(drive) && code <= 5 ? 128U << code : 0;
}

const char *pcie_hop_aspm(const struct pcie_hop *hop)
{
	static const char *const names[] = { NULL, "L0s", "L1", "L0s L1" };
	uint32_t above = was_read(&hop->above) ? hop->above.lnkctl : 0;
	uint32_t below = was_read(&hop->below) ? hop->below.lnkctl : 0;
	uint32_t on = (above | below) & PCI_EXP_LNKCTL_ASPMC;

	/* L0s is each transmitter's own affair, but L1 takes both. */
	if (was_read(&hop->above) && !(above & below & PCI_EXP_LNKCTL_ASPM_L1))
		on &= ~PCI_EXP_LNKCTL_ASPM_L1;
	return names[on];
}

bool pcie_hop_equalized(const struct pcie_hop *hop)
{
	return (hop->above.lnksta2 | hop->below.lnksta2) & LNKSTA2_EQUALIZED;
}

/* An error is counted only if its end sends it and the root interrupts. */
bool pcie_reports_errors(const struct pcie_link *pcie)
{
	const struct pcie_end *root = &pcie->hops[0].above;

	return pcie->nr_hops && was_read(root) && root->aer &&
	       (root->devctl & PCI_EXP_DEVCTL_CERE) &&
	       (root->aer_root_command & PCI_ERR_ROOT_CMD_COR_EN);
}

/*
 * Probing for devices that are not there sets UnsupReq and NonFatalErr on a
 * healthy link, so both are left out.
 */
unsigned int pcie_latched(const struct pcie_end *end,
			  const char *names[PCIE_MAX_LATCHED])
{
	uint32_t corrected = end->aer_cor_status & ~PCI_ERR_COR_ADV_NFAT;
	unsigned int count = 0;

	if (!was_read(end) || !end->aer)
		return 0;
	for (size_t i = 0; i < LINK_ERROR_KINDS; i++)
		if (corrected >> aer_corrected[i].bit & 1)
			names[count++] = aer_corrected[i].name;
	for (size_t i = 0; i < sizeof(aer_uncorrected) / sizeof(struct aer_bit);
	     i++)
		if (end->aer_uncor_status >> aer_uncorrected[i].bit & 1)
			names[count++] = aer_uncorrected[i].name;
	return count;
}

void pcie_add_error_kinds(struct words *words, const struct link_errors *errors)
{
	bool any = false;

	for (int i = 0; i < LINK_ERROR_KINDS; i++) {
		if (!errors->kinds[i])
			continue;
		words_add(words, "%s%s %" PRIu64, any ? ", " : " (",
			  aer_corrected[i].name, errors->kinds[i]);
		any = true;
	}
	if (any)
		words_add(words, ")");
}
