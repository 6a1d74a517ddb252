/* SPDX-License-Identifier: GPL-2.0-only */
/* What PCIe registers mean. A number is 0 where they do not say. */
#ifndef BLKLAT_LINK_PCIE_H
#define BLKLAT_LINK_PCIE_H

#include "link/link.h"

struct words;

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
 * @asked: the least of @able, @target and @dt_gen
 * @tunnelled: its figures are nominal
 */
struct pcie_reading {
	struct pcie_speed now;
	struct pcie_speed above;
	struct pcie_speed below;
	struct pcie_speed able;
	unsigned int target;
	unsigned int dt_gen;
	unsigned int asked;
	bool tunnelled;
};

/* A bit of an AER status register, by the kernel's name for it. */
struct aer_bit {
	const char *name;
	unsigned int bit;
};

/* In the order of link_errors.kinds. */
extern const struct aer_bit aer_corrected[LINK_ERROR_KINDS];

struct pcie_reading pcie_read_hop(const struct pcie_link *pcie,
				  unsigned int index);
uint64_t pcie_rate(struct pcie_speed speed);
/* It trained below what both ends allow and what was asked for. */
bool pcie_undertrained(const struct pcie_reading *hop);
/* The path's wire rate if settings allowed up to @gen. */
uint64_t pcie_lifted_rate(const struct pcie_link *pcie, unsigned int gen);

unsigned int pcie_payload_bytes(const struct pcie_link *pcie);
/* "L1", "L0s" or "L0s L1"; NULL if it is off or was not read. */
const char *pcie_hop_aspm(const struct pcie_hop *hop);
bool pcie_hop_equalized(const struct pcie_hop *hop);
bool pcie_reports_errors(const struct pcie_link *pcie);

#define PCIE_MAX_LATCHED 32
/* Names the error bits that are set at an end. Returns how many. */
unsigned int pcie_latched(const struct pcie_end *end,
			  const char *names[PCIE_MAX_LATCHED]);
/* " (BadTLP 12, Timeout 3)", or nothing. */
void pcie_add_error_kinds(struct words *words,
			  const struct link_errors *errors);

void pcie_judge(const struct link *link, struct verdict *verdict);

#endif
