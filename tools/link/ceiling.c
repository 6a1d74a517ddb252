// SPDX-License-Identifier: GPL-2.0-only
#include "link/ceiling.h"

/* Framing, sequence number, a header with a 64-bit address, and the CRC. */
#define PCIE_PACKET_OVERHEAD 24
/* What acknowledgements, flow control and NVMe's own queues leave. */
#define PCIE_USABLE_PERMILLE 985
#define MMC_USABLE_PERCENT 94
#define USB3_USABLE_PERCENT 90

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

double pcie_gts(unsigned int gen)
{
	return gen > PCIE_MAX_GEN ? 0 : (double)pcie_gens[gen].mts / 1000;
}

uint64_t pcie_wire_rate(unsigned int gen, unsigned int width)
{
	if (gen > PCIE_MAX_GEN)
		return 0;
	return pcie_gens[gen].mts * 1000000 / 8 * pcie_gens[gen].data_bits /
	       pcie_gens[gen].line_bits * width;
}

uint64_t pcie_data_rate(uint64_t wire, unsigned int payload_bytes)
{
	return wire * payload_bytes / (payload_bytes + PCIE_PACKET_OVERHEAD) *
	       PCIE_USABLE_PERMILLE / 1000;
}

uint64_t mmc_wire_rate(uint64_t transfers_per_s, unsigned int width)
{
	return transfers_per_s * width / 8;
}

uint64_t mmc_data_rate(uint64_t wire)
{
	return wire * MMC_USABLE_PERCENT / 100;
}

uint64_t usb_wire_rate(uint32_t kbps)
{
	uint64_t line = kbps * 1000ULL / 8;

	if (kbps >= 10000000)
		return line * 128 / 132;
	if (kbps >= 5000000)
		return line * 8 / 10;
	return line;
}

uint64_t usb_data_rate(uint32_t kbps)
{
	if (kbps >= 5000000)
		return usb_wire_rate(kbps) * USB3_USABLE_PERCENT / 100;
	/* USB 2 is half duplex, and its host polls for every packet. */
	return usb_wire_rate(kbps) * 2 / 3;
}
