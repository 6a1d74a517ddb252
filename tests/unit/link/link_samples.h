/* SPDX-License-Identifier: GPL-2.0-only */
/* Links for tests: written out, or made at random. */
#ifndef TESTS_LINK_SAMPLES_H
#define TESTS_LINK_SAMPLES_H

#include "base/base.h"
#include "link/link.h"

/* Speed and width as LnkCap and LnkSta hold them. */
#define GEN(gen, width) ((gen) | (width) << 4)

#define END(side, what, now, best)                                            \
	.side.address = "0000:00:00.0", .side.kind = BLKLAT_PCIE_KIND_##what, \
	.side.state = BLKLAT_PCIE_STATE_READ, .side.lnksta = (now),           \
	.side.lnkcap = (best)

/* What trained; the port, its best and its target; the far end and its best. */
#define HOP(now, port, port_best, target, device, device_best, ...)        \
	{ END(above, port, now, port_best),                                \
	  END(below, device, now, device_best), .above.lnkctl2 = (target), \
	  __VA_ARGS__ }

#define REPORTING                                                          \
	.above.aer = true, .above.devctl = 1, .above.aer_root_command = 7, \
	.counted = true
#define BAD_TLPS(count)                                          \
	{                                                        \
		.corrected = (count), .kinds = { [1] = (count) } \
	}

#define PCIE(...)                                                    \
	.type = LINK_PCIE, .pcie.hops = { __VA_ARGS__ },             \
	.pcie.nr_hops = sizeof((struct pcie_hop[]){ __VA_ARGS__ }) / \
			sizeof(struct pcie_hop)
#define PI5(gen)                                   \
	.pcie.dt_compatible = "brcm,bcm2712-pcie", \
	.pcie.dt_max_link_speed = (gen)

#define MODE(name) (1U << BLKLAT_MMC_MODE_##name)
#define MMC(timing, lines, hz, host, card, ...)                      \
	.type = LINK_MMC, .mmc = { .mode = BLKLAT_MMC_MODE_##timing, \
				   .width = (lines),                 \
				   .actual_clock_hz = (hz),          \
				   .host_modes = (host),             \
				   .card_modes = (card),             \
				   __VA_ARGS__ }
#define SD_CARD .host_width = 4, .card_width = 4
#define EMMC_CHIP .emmc = true, .host_width = 8, .card_width = 8

/* Speeds are in Mb/s. */
#define USB_HOP(now, best) { .kbps = (now) * 1000, .max_kbps = (best) * 1000 }
#define USB(host_best, name, ...)                                  \
	.type = LINK_USB, .usb.host_max_kbps = (host_best) * 1000, \
	.usb.driver = name, .usb.hops = { __VA_ARGS__ },           \
	.usb.nr_hops = sizeof((struct usb_hop[]){ __VA_ARGS__ }) / \
		       sizeof(struct usb_hop)

/* Speeds are generations, 1 to 3. */
#define SATA(now, best, ...)                   \
	.type = LINK_SATA, .sysfs_only = true, \
	.sata = { .address = "link1",          \
		  .host = "host0",             \
		  .gen = (now),                \
		  .drive_gen = (best),         \
		  .counted = true,             \
		  __VA_ARGS__ }

/* Each call moves @seed on. Half of the links are nonsense throughout. */
void sample_random_link(struct link *link, unsigned int *seed);
/* What "blklat link" prints of it, to free. */
char *sample_link_text(const struct link *link);

#endif
