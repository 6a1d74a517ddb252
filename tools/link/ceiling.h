/* SPDX-License-Identifier: GPL-2.0-only */
/* What a link can carry, in bytes a second. docs/links.md has the arithmetic. */
#ifndef BLKLAT_LINK_CEILING_H
#define BLKLAT_LINK_CEILING_H

#include <stdint.h>

#define PCIE_MAX_GEN 6

/* Both give 0 for a generation that is not known. */
double pcie_gts(unsigned int gen);
uint64_t pcie_wire_rate(unsigned int gen, unsigned int width);
uint64_t pcie_data_rate(uint64_t wire, unsigned int payload_bytes);

uint64_t mmc_wire_rate(uint64_t transfers_per_s, unsigned int width);
uint64_t mmc_data_rate(uint64_t wire);

uint64_t usb_wire_rate(uint32_t kbps);
uint64_t usb_data_rate(uint32_t kbps);

#endif
