// SPDX-License-Identifier: GPL-2.0-only
#include <linux/pci_regs.h>

#include "link/board.h"
#include "link/transport.h"

#define WIDTH_SHIFT 4
#define PAYLOAD_SHIFT 5
/* Framing, sequence number, a header with a 64-bit address, and the CRC. */
#define PCIE_PACKET_OVERHEAD 24
/* What acknowledgements, flow control and NVMe's own queues leave. */
#define PCIE_USABLE_PERMILLE 985

static const struct {
	uint64_t mts;
	unsigned int data_bits;
	unsigned int line_bits;
} pcie_gens[PCIE_MAX_GEN + 1] = {
	[0] = { 0, 1, 1 },	   [1] = { 2500, 8, 10 },
	[2] = { 5000, 8, 10 },	   [3] = { 8000, 128, 130 },
	[4] = { 16000, 128, 130 }, [5] = { 32000, 128, 130 },
	[6] = { 64000, 242, 256 }, /* a flit, less its CRC and FEC */
};

const char *const pcie_kind_names[] = { "none", "root", "switch", "drive",
					NULL };
const char *const pcie_part_names[] = { "", "port", "switch", "drive" };
const char *const pcie_state_names[] = { "unread", "read", "asleep", "gone",
					 NULL };

static const struct link_field error_fields[] = {
	ONE(NUMBER, link_errors, corrected, NONE),
	ONE(NUMBER, link_errors, uncorrected, NONE),
	MANY(NUMBER, link_errors, kinds, NONE),
	{ NULL },
};

static const struct link_field end_fields[] = {
	ONE(TEXT, pcie_end, address, PCIE_END_ADDRESS),
	ONE(ENUM, pcie_end, kind, PCIE_END_KIND, .names = pcie_kind_names),
	ONE(ENUM, pcie_end, state, PCIE_END_STATE, .names = pcie_state_names),
	ONE(FLAG, pcie_end, external, PCIE_END_EXTERNAL),
	ONE(NUMBER, pcie_end, devctl, PCIE_END_DEVCTL),
	ONE(NUMBER, pcie_end, lnkcap, PCIE_END_LNKCAP),
	ONE(NUMBER, pcie_end, lnkctl, PCIE_END_LNKCTL),
	ONE(NUMBER, pcie_end, lnksta, PCIE_END_LNKSTA),
	ONE(NUMBER, pcie_end, lnkcap2, PCIE_END_LNKCAP2),
	ONE(NUMBER, pcie_end, lnkctl2, PCIE_END_LNKCTL2),
	ONE(NUMBER, pcie_end, lnksta2, PCIE_END_LNKSTA2),
	ONE(FLAG, pcie_end, aer, PCIE_END_AER),
	ONE(NUMBER, pcie_end, aer_cor_status, PCIE_END_AER_COR_STATUS),
	ONE(NUMBER, pcie_end, aer_uncor_status, PCIE_END_AER_UNCOR_STATUS),
	ONE(NUMBER, pcie_end, aer_root_command, PCIE_END_AER_ROOT_COMMAND),
	ONE(FLAG, pcie_end, drops_errors, PCIE_END_DROPS_ERRORS),
	{ NULL },
};

static const struct link_field pcie_hop_fields[] = {
	ONE(NEST, pcie_hop, above, PCIE_HOP_ABOVE, .members = end_fields),
	ONE(NEST, pcie_hop, below, PCIE_HOP_BELOW, .members = end_fields),
	ONE(FLAG, pcie_hop, counted, NONE),
	ONE(NEST, pcie_hop, errors, NONE, .members = error_fields),
	ONE(NEST, pcie_hop, rise, NONE, .members = error_fields),
	ONE(NUMBER, pcie_hop, best_gen, PCIE_HOP_BEST_GEN),
	ONE(NUMBER, pcie_hop, best_width, PCIE_HOP_BEST_WIDTH),
	{ NULL },
};

const struct link_field pcie_fields[] = {
	ONE(TEXT, pcie_link, dt_compatible, PCIE_DT_COMPATIBLE),
	ONE(NUMBER, pcie_link, dt_max_link_speed, PCIE_DT_MAX_LINK_SPEED),
	ONE(NUMBER, pcie_link, dt_num_lanes, PCIE_DT_NUM_LANES),
	ONE(FLAG, pcie_link, speeds_only, NONE),
	MANY(NEST, pcie_link, hops, PCIE_HOP, .members = pcie_hop_fields,
	     COUNTED_BY(pcie_link, nr_hops)),
	{ NULL },
};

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

	if (!pcie_was_read(end) || !gen_in(reg) || !defined)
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

/*
 * A port can advertise more lanes than are wired, so few are no fault in itself.
 * So can the device tree: most boards inherit their controller's full width.
 */
static const char *why_lane_lost(const struct pcie_hop *ends,
				 const struct pcie_reading *hop)
{
	if (ends->best_width > hop->now.width)
		return "the link was wider before";
	/* RxErr is the first kind. */
	if (ends->errors.kinds[0] ||
	    (pcie_latched(&ends->above) | pcie_latched(&ends->below)) & 1)
		return "the link has had receiver errors";
	return NULL;
}

/* The most that the drive and its own port could take; 0 if it does not say. */
static uint64_t drive_best_rate(const struct pcie_link *pcie)
{
	const struct pcie_hop *last = &pcie->hops[(pcie->nr_hops ?: 1) - 1];
	struct pcie_speed best = speed_in(&last->below, last->below.lnkcap);
	struct pcie_speed port = speed_in(&last->above, last->above.lnkcap);

	if (pcie->nr_hops > 1 && best.gen) {
		best.gen = least_known(best.gen, port.gen);
		best.width = least_known(best.width, port.width);
	}
	return pcie_rate(best);
}

struct pcie_reading pcie_read_hop(const struct pcie_link *pcie,
				  unsigned int index)
{
	const struct board *board = board_by_compatible(pcie->dt_compatible);
	const struct pcie_end *above = &pcie->hops[index].above;
	const struct pcie_end *below = &pcie->hops[index].below;
	uint64_t drive_best = drive_best_rate(pcie);
	struct pcie_reading hop = { .now = speed_in(above, above->lnksta) };

	if (!hop.now.gen)
		hop.now = speed_in(below, below->lnksta);
	hop.above = ability(above, hop.now);
	hop.below = ability(below, hop.now);
	if (pcie_was_read(above))
		hop.target = gen_in(above->lnkctl2);
	if (above->kind == BLKLAT_PCIE_KIND_ROOT) {
		if (board && hop.above.gen && hop.above.gen < board->max_gen)
			hop.above.gen = board->max_gen;
		if (pcie->dt_max_link_speed <= PCIE_MAX_GEN)
			hop.dt_gen = pcie->dt_max_link_speed;
		hop.dt_width = pcie->dt_num_lanes;
		if (hop.dt_width && hop.dt_width < hop.above.width)
			hop.above.width = max_u64(hop.dt_width, hop.now.width);
	}
	hop.able.gen = least_known(hop.above.gen, hop.below.gen);
	hop.able.width = least_known(hop.above.width, hop.below.width);
	if (drive_best && pcie_rate(hop.now) >= drive_best && hop.able.width)
		hop.able.width = hop.now.width;
	hop.asked =
		least_known(hop.able.gen, least_known(hop.target, hop.dt_gen));
	/* A tunnel ends in a switch and claims Gen1; a dock's slots are real. */
	hop.tunnelled = above->external && hop.now.gen == 1 &&
			below->kind == BLKLAT_PCIE_KIND_SWITCH;
	hop.compared = hop.now.gen && hop.above.gen && hop.below.gen &&
		       !hop.tunnelled;
	if (!hop.compared)
		return hop;
	hop.fell = hop.now.gen <
		   min_u64(pcie->hops[index].best_gen, hop.able.gen);
	hop.lowered = hop.fell && hop.target > 1 && hop.target <= hop.now.gen;
	hop.narrow = hop.now.width < hop.able.width;
	if (hop.narrow)
		hop.lane_lost = why_lane_lost(&pcie->hops[index], &hop);
	return hop;
}

double pcie_gts(unsigned int gen)
{
	return (double)pcie_gens[gen].mts / 1000;
}

uint64_t pcie_rate(struct pcie_speed speed)
{
	return pcie_gens[speed.gen].mts * 1000000 / 8 *
	       pcie_gens[speed.gen].data_bits / pcie_gens[speed.gen].line_bits *
	       speed.width;
}

uint64_t pcie_data_rate(uint64_t wire, unsigned int payload_bytes)
{
	return wire * payload_bytes / (payload_bytes + PCIE_PACKET_OVERHEAD) *
	       PCIE_USABLE_PERMILLE / 1000;
}

unsigned int pcie_payload_bytes(const struct pcie_link *pcie)
{
	const struct pcie_end *drive =
		&pcie->hops[(pcie->nr_hops ?: 1) - 1].below;
	unsigned int code = (drive->devctl & PCI_EXP_DEVCTL_PAYLOAD) >>
			    PAYLOAD_SHIFT;

	if (!pcie->nr_hops || pcie->speeds_only || !pcie_was_read(drive))
		return 0;
	return code <= 5 ? 128U << code : 0;
}

uint32_t pcie_hop_aspm_bits(const struct pcie_hop *hop)
{
	uint32_t above = pcie_was_read(&hop->above) ? hop->above.lnkctl : 0;
	uint32_t below = pcie_was_read(&hop->below) ? hop->below.lnkctl : 0;
	uint32_t on = (above | below) & PCI_EXP_LNKCTL_ASPMC;

	/* L0s is each transmitter's own affair, but L1 takes both. */
	if (pcie_was_read(&hop->above) &&
	    !(above & below & PCI_EXP_LNKCTL_ASPM_L1))
		on &= ~PCI_EXP_LNKCTL_ASPM_L1;
	return on;
}
