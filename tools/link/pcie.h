/* SPDX-License-Identifier: GPL-2.0-only */
/* The facts of a PCIe path, and what they mean. A number is 0 if not known. */
#ifndef BLKLAT_LINK_PCIE_H
#define BLKLAT_LINK_PCIE_H

#include "base/words.h"
#include "link/fields.h"

#define PCIE_MAX_GEN 6
#define LINK_ERROR_KINDS 8

struct link_errors {
	uint64_t corrected;
	uint64_t uncorrected;
	uint64_t kinds[LINK_ERROR_KINDS]; /* of corrected ones */
};

struct pcie_end {
	char address[LINK_NAME_SIZE];
	enum blklat_pcie_kind kind;
	enum blklat_pcie_state state;
	bool external;
	bool aer;
	bool drops_errors;
	uint32_t devctl;
	uint32_t lnkcap;
	uint32_t lnkctl;
	uint32_t lnksta;
	uint32_t lnkcap2;
	uint32_t lnkctl2;
	uint32_t lnksta2;
	uint32_t aer_cor_status;
	uint32_t aer_uncor_status;
	uint32_t aer_root_command;
	uint32_t newly_latched; /* in a sum of windows; as pcie_latched() */
};

struct pcie_hop {
	struct pcie_end above;
	struct pcie_end below;
	bool counted; /* the kernel keeps counters for an end */
	struct link_errors errors; /* of both ends, since boot */
	struct link_errors rise; /* over the link's window */
	uint32_t best_gen;
	uint32_t best_width;
};

struct pcie_link {
	char dt_compatible[64];
	uint32_t dt_max_link_speed;
	uint32_t dt_num_lanes;
	bool speeds_only; /* of the registers, only LnkCap and LnkSta in part */
	uint32_t nr_hops;
	struct pcie_hop hops[BLKLAT_LINK_MAX_HOPS];
};

struct pcie_speed {
	unsigned int gen;
	unsigned int width;
};

/**
 * struct pcie_reading - a hop, decoded
 * @now: what trained
 * @above: the best that the port can do
 * @below: the best that the switch or drive can do
 * @able: the lesser of those two, or the one that is known
 * @target: the generation that the port aims for
 * @dt_gen: what the device tree asks, on the root's hop
 * @dt_width: the lanes that it gives that hop
 * @asked: the least of @able, @target and @dt_gen
 * @compared: it is a real link, and @now, @above and @below are all known
 * @fell: it is slower than it was seen to be, and than it could be
 * @lowered: it fell to a target above Gen1, which retraining never sets
 * @narrow: it lacks lanes that would help
 * @tunnelled: its figures are nominal
 * @lane_lost: why @narrow is a fault, as a clause; NULL if nothing says so
 */
struct pcie_reading {
	struct pcie_speed now;
	struct pcie_speed above;
	struct pcie_speed below;
	struct pcie_speed able;
	unsigned int target;
	unsigned int dt_gen;
	unsigned int dt_width;
	unsigned int asked;
	bool compared;
	bool fell;
	bool lowered;
	bool narrow;
	bool tunnelled;
	const char *lane_lost;
};

/* A bit of an AER status register, by the kernel's name for it. */
struct aer_bit {
	const char *name;
	unsigned int bit;
};

/* The corrected kinds, in the order of link_errors.kinds, and then the others. */
#define AER_BITS 20
extern const struct aer_bit aer_bits[AER_BITS];

static inline bool pcie_was_read(const struct pcie_end *end)
{
	return end->state == BLKLAT_PCIE_STATE_READ;
}

struct pcie_reading pcie_read_hop(const struct pcie_link *pcie,
				  unsigned int index);
double pcie_gts(unsigned int gen);
/* In bytes a second. docs/links.md has the arithmetic. */
uint64_t pcie_rate(struct pcie_speed speed);
uint64_t pcie_data_rate(uint64_t wire, unsigned int payload_bytes);
/* The path's wire rate if settings allowed up to @gen. */
uint64_t pcie_lifted_rate(const struct pcie_link *pcie, unsigned int gen);

unsigned int pcie_payload_bytes(const struct pcie_link *pcie);
/* The states that are in effect, as in LnkCtl. */
uint32_t pcie_hop_aspm_bits(const struct pcie_hop *hop);
bool pcie_reports_errors(const struct pcie_link *pcie);

/* The errors that are latched at an end, as a set of indexes in aer_bits. */
uint32_t pcie_latched(const struct pcie_end *end);
void link_errors_add(struct link_errors *sum, const struct link_errors *more);
/* " (BadTLP 12, Timeout 3)", or nothing. */
void pcie_add_error_kinds(struct words *words,
			  const struct link_errors *errors);

extern const struct link_field pcie_fields[];
extern const char *const pcie_kind_names[], *const pcie_state_names[];
extern const char *const pcie_part_names[]; /* each kind, for people */

#endif
