// SPDX-License-Identifier: GPL-2.0-only
/* Links, each with its verdict and what must and must not be said of it. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "capture/link.h"
#include "link/board.h"
#include "link_samples.h"
#include "view/link.h"

#include <cmocka.h>

/* @speed is the path's, as GEN() gives it. The verdicts are model-labelled. */
struct example {
	const char *name;
	struct link link;
	const char *verdict;
	const char *cause;
	unsigned int speed;
	const char *says[4];
	const char *never[3];
	const char *model;
};

#define GEN3_LINE "pciex1_gen=3"
#define EQUALIZED .above.lnksta2 = 2
#define UNREPORTED .above.aer = true, .below.aer = true, .counted = true
#define RX_ERR 1
#define SYSFS .sysfs_only = true, .pcie.speeds_only = true
#define TWO_SECONDS .window_ns = (2 * NS_PER_S)
#define SD_HS (MODE(LEGACY) | MODE(HS))
#define SD_UHS (SD_HS | MODE(SDR50) | MODE(DDR50) | MODE(SDR104))
#define EMMC_HS200 (MODE(HS) | MODE(DDR52) | MODE(HS200))

#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
/* clang-format off */
/* States that owners have reported, or that follow from the drivers' source. */
static const struct example reported[] = {
	{ "a Pi 5 as it comes",
	  { PI5(2), PCIE(HOP(GEN(2, 1), ROOT, GEN(2, 1), 2, DRIVE, GEN(3, 4), .below.lnkctl2 = 3)) },
	  "limited", "config", GEN(2, 1),
	  { "about double the ceiling", "dtparam=pciex1_gen=3 under [all] in /boot/firmware/config.txt and reboot", "certifies only Gen2" },
	  { "best this port", "asked for" } },
	{ "a Pi 5 at Gen3, whose older driver advertises Gen2",
	  { PI5(3), PCIE(HOP(GEN(3, 1), ROOT, GEN(2, 1), 3, DRIVE, GEN(3, 4), EQUALIZED)) },
	  "ok", "port", GEN(3, 1),
	  { "Gen3 x1 trained, and is the best this port can do", "normal for lspci to call it \"downgraded\" and \"overdriven\"" },
	  { "degraded", "no answer", "impossible" } },
	{ "a Pi 5 at Gen3 with the newer driver",
	  { PI5(3), PCIE(HOP(GEN(3, 1), ROOT, GEN(3, 1), 3, DRIVE, GEN(4, 4), EQUALIZED)) },
	  "ok", "port", GEN(3, 1),
	  { "Gen3 x1 trained, and is the best this port can do" }, { "overdriven", "slot" } },
	{ "a Pi 5 whose kernel ignores the setting",
	  { PI5(3), PCIE(HOP(GEN(2, 1), ROOT, GEN(2, 1), 2, DRIVE, GEN(3, 4))) },
	  "degraded", "not_applied", GEN(2, 1),
	  { "device tree asks for Gen3, but the kernel left the port's target at Gen2" }, { GEN3_LINE, "cable" } },
	{ "a Pi 5 that fell back to Gen2",
	  { PI5(3), PCIE(HOP(GEN(2, 1), ROOT, GEN(3, 1), 3, DRIVE, GEN(4, 4))) },
	  "degraded", "training", GEN(2, 1),
	  { "Both ends allow Gen3 and it was asked for", "flat cable, or try a shorter one", "adapter and the power supply", "tuning for Gen3 did not finish" }, { GEN3_LINE } },
	{ "a Pi 5 that fell back to Gen2 under the older driver",
	  { PI5(3), PCIE(HOP(GEN(2, 1), ROOT, GEN(2, 1), 3, DRIVE, GEN(3, 4))) },
	  "degraded", "training", GEN(2, 1),
	  { "Gen3 and it was asked for, but only Gen2 trained" }, { "ok:" } },
	{ "a Gen2 drive on a Pi 5",
	  { PI5(2), PCIE(HOP(GEN(2, 1), ROOT, GEN(2, 1), 2, DRIVE, GEN(2, 1))) },
	  "ok", "drive", GEN(2, 1), { "drive itself stops at Gen2" }, { GEN3_LINE } },
	{ "a Gen2 switch on a Pi 5",
	  { PI5(2), PCIE(HOP(GEN(2, 1), ROOT, GEN(2, 1), 2, SWITCH, GEN(2, 1)),
			 HOP(GEN(2, 1), SWITCH, GEN(2, 1), 2, DRIVE, GEN(3, 4))) },
	  "ok", "switch", GEN(2, 1), { "switch stops at Gen2", "all drives behind it share one link" }, { GEN3_LINE } },
	{ "a Gen3 switch on a Pi 5 as it comes",
	  { PI5(2), PCIE(HOP(GEN(2, 1), ROOT, GEN(2, 1), 2, SWITCH, GEN(3, 2)),
			 HOP(GEN(3, 1), SWITCH, GEN(3, 1), 3, DRIVE, GEN(3, 4))) },
	  "limited", "config", GEN(2, 1),
	  { "hop 1    Gen2 x1 (the limit)", "hop 2    Gen3 x1", "link above the switch is the slowest", GEN3_LINE }, { "PCIe Gen3" } },
	{ "a switch port held at Gen1",
	  { PI5(2), PCIE(HOP(GEN(2, 1), ROOT, GEN(2, 1), 2, SWITCH, GEN(2, 1)),
			 HOP(GEN(1, 1), SWITCH, GEN(2, 1), 1, DRIVE, GEN(3, 4))) },
	  "limited", "config", GEN(1, 1),
	  { "target of switch port", "is Gen1, probably set by firmware, or by the kernel after failed training" }, { GEN3_LINE } },
	{ "errors latched while reporting is off",
	  { PI5(3), PCIE(HOP(GEN(3, 1), ROOT, GEN(2, 1), 3, DRIVE, GEN(3, 4), .counted = true,
			     .above.aer = true, .above.aer_cor_status = 0x10c0,
			     .below.aer = true, .below.aer_cor_status = 0x1100)) },
	  "ok", "port", GEN(3, 1),
	  { "latched BadTLP BadDLLP Timeout", "latched Rollover Timeout", "reporting is off, so the counters cannot show a clean link" },
	  { "0 errors", "0 corrected" } },
	{ "a storm of errors on a Pi 5 at Gen3",
	  { PI5(3), TWO_SECONDS, PCIE(HOP(GEN(3, 1), ROOT, GEN(3, 1), 3, DRIVE, GEN(3, 4), REPORTING, .errors = BAD_TLPS(9000), .rise = BAD_TLPS(400))) },
	  "unstable", "errors", GEN(3, 1),
	  { "rising by 200 a second (BadTLP 400)", "flat cable", "go back to Gen2" }, { GEN3_LINE } },
	{ "errors on a Pi 5 at Gen2",
	  { PI5(2), TWO_SECONDS, PCIE(HOP(GEN(2, 1), ROOT, GEN(2, 1), 2, DRIVE, GEN(3, 4), REPORTING, .errors = BAD_TLPS(90), .rise = BAD_TLPS(10))) },
	  "unstable", "errors", GEN(2, 1),
	  { "rising by 5.0 a second", "flat cable", "power supply", "ASPM is off" }, { "go back", GEN3_LINE } },
	{ "a Compute Module 4",
	  { .pcie.dt_compatible = "brcm,bcm2711-pcie", PCIE(HOP(GEN(2, 1), ROOT, GEN(2, 1), 2, DRIVE, GEN(3, 4))) },
	  "ok", "port", GEN(2, 1), { "Gen2 x1 trained, and is the best this port can do" }, { GEN3_LINE, "slot would" } },
	{ "a board with four lanes and no error reporting",
	  { PCIE(HOP(GEN(3, 4), ROOT, GEN(3, 4), 3, DRIVE, GEN(3, 4))) },
	  "ok", "drive", GEN(3, 4), { "drive itself stops at Gen3 x4", "Error reporting is off" }, { "0 corrected" } },
	{ "a Gen4 drive in a Gen3 slot",
	  { PCIE(HOP(GEN(3, 4), ROOT, GEN(3, 4), 3, DRIVE, GEN(4, 4))) },
	  "ok", "port", GEN(3, 4), { "best this port can do", "A Gen4 x4 slot would about double the ceiling" }, { "lspci" } },
	{ "two lanes of four",
	  { PCIE(HOP(GEN(3, 2), ROOT, GEN(3, 4), 3, DRIVE, GEN(3, 4))) },
	  "limited", "narrow", GEN(3, 2), { "2 of 4 lanes are up: it may be wired so, or the contact is poor. To tell," }, { "reseat" } },
	/* The next five have the registers of public lspci dumps. */
	{ "an Optane H10 that lost a lane",
	  { PCIE(HOP(GEN(3, 1), ROOT, GEN(3, 2), 3, DRIVE, GEN(3, 2), UNREPORTED, .above.aer_cor_status = RX_ERR)) },
	  "degraded", "training", GEN(3, 1), { "1 of 2 lanes is up, and the link has had receiver errors", "reseat" }, { "wired so" } },
	{ "a Pi 5 at Gen3, whose port passes no error on",
	  { PI5(3), PCIE(HOP(GEN(3, 1), ROOT, GEN(2, 1), 3, DRIVE, GEN(3, 4), UNREPORTED, .above.lnkctl = 2, .below.lnkctl = 2,
			     .above.devctl = 0x20, .below.devctl = 0x2f, .above.aer_root_command = 7)) },
	  "ok", "port", GEN(3, 1), { "ASPM L1", "reporting is off, and none is latched", "check --load" }, { "0 corrected", "tuning" } },
	{ "a NanoPi R5S, wired with one lane of its port's two",
	  { PCIE(HOP(GEN(3, 1), ROOT, GEN(3, 2), 3, DRIVE, GEN(4, 4), UNREPORTED)) },
	  "limited", "narrow", GEN(3, 1), { "may be wired so" }, { "reseat" } },
	{ "a JH7110 with a receiver error from some time past",
	  { PCIE(HOP(GEN(2, 1), ROOT, GEN(2, 1), 2, DRIVE, GEN(3, 4), UNREPORTED, .above.aer_cor_status = RX_ERR)) },
	  "ok", "port", GEN(2, 1), { "latched RxErr" }, { "reseat" } },
	{ "an X570's uplink, four lanes of the eight that both ends claim",
	  { PCIE(HOP(GEN(4, 4), ROOT, GEN(4, 8), 4, SWITCH, GEN(4, 8), .above.aer = true),
		 HOP(GEN(4, 4), SWITCH, GEN(4, 4), 4, DRIVE, GEN(4, 4))) },
	  "ok", "drive", GEN(4, 4), { "drive itself stops" }, { "reseat", "lanes" } },
	{ "the R5S with its device tree",
	  { .pcie.dt_num_lanes = 1, PCIE(HOP(GEN(3, 1), ROOT, GEN(3, 2), 3, DRIVE, GEN(4, 4), UNREPORTED, .above.aer_cor_status = RX_ERR)) },
	  "ok", "port", GEN(3, 1), { "the board wires 1 lane" }, { "reseat" } },
	{ "a Pi 500 that fell back to Gen2",
	  { PI5(3), PCIE(HOP(GEN(2, 1), ROOT, GEN(3, 1), 3, DRIVE, GEN(4, 4))) },
	  "degraded", "training", GEN(2, 1), { "reseat the drive" }, { "cable", "adapter" }, "Raspberry Pi 500 Rev 1.0" },
	{ "a Compute Module 5 as it comes",
	  { PI5(2), PCIE(HOP(GEN(2, 1), ROOT, GEN(2, 1), 2, DRIVE, GEN(4, 4))) },
	  "limited", "config", GEN(2, 1), { GEN3_LINE }, { "cable" }, "Raspberry Pi Compute Module 5 Lite Rev 1.0" },
	{ "a USB 3 disk on an RK3588's EHCI controller",
	  { USB(480, "uas", USB_HOP(480, 5000)), .usb.machine_max_kbps = 5000000, .usb.offers_uas = true },
	  "degraded", "training", 0, { "USB 3 device on a USB 2 connection", "another host has 5 Gb/s" }, { "best this host" } },
	{ "an enclosure on USB4",
	  { PCIE(HOP(GEN(1, 1), ROOT, GEN(1, 1), 1, SWITCH, GEN(1, 4), .above.external = true),
		 HOP(GEN(3, 4), SWITCH, GEN(3, 4), 3, DRIVE, GEN(3, 4))) },
	  "unknown", "tunnel", GEN(3, 4),
	  { "drive's own link is Gen3 x4", "2.5 GT/s is nominal", "ceiling  unknown" }, { "PCIe Gen1", "limit" } },
	{ "a drive that has dropped off",
	  { PI5(3), PCIE({ END(above, ROOT, 0, GEN(3, 1)), .below = { .kind = BLKLAT_PCIE_KIND_DRIVE,
			   .state = BLKLAT_PCIE_STATE_GONE, .lnkcap = ~0U, .lnksta = 0xffff } }) },
	  "down", "unreachable", 0, { "drive no longer answers" }, { "GT/s", "x63", "MB/s" } },
	{ "an SD card at SDR104",
	  { MMC(SDR104, 4, 200000000, SD_UHS, SD_UHS, SD_CARD) },
	  "ok", "drive", GEN(0, 4), { "a ceiling of 100 MB/s" }, { "reseat" } },
	{ "a Pi 4's slot at DDR50",
	  { MMC(DDR50, 4, 50000000, SD_HS | MODE(DDR50), SD_UHS, SD_CARD) },
	  "ok", "port", GEN(0, 4), { "50 MB/s is the best this slot can do" }, { "degraded" } },
	{ "an SD host with no UHS and a divided clock",
	  { MMC(HS, 4, 37500000, SD_HS, SD_HS, SD_CARD, .clock_hz = 50000000, .card_may_hide_modes = true) },
	  "ok", "port", GEN(0, 4),
	  { "18.75 MB/s", "actual clock is 37.5", "no UHS mode", "only the device tree may lack it" }, { "25 MB/s", "best this slot" } },
	{ "an SD card on one line",
	  { MMC(HS, 1, 50000000, SD_HS, SD_HS, SD_CARD) },
	  "limited", "narrow", GEN(0, 1), { "1 of 4 data lines is in use" }, { "both ends allow HS", "reseat" } },
	{ "the same after a change",
	  { MMC(HS, 1, 50000000, SD_HS, SD_HS, SD_CARD), .changes = 1 },
	  "degraded", "training", GEN(0, 1), { "1 of 4 data lines is in use", "reseat" }, { "schematic" } },
	{ "eMMC on a host without HS400",
	  { MMC(HS200, 8, 200000000, EMMC_HS200, EMMC_HS200 | MODE(HS400), EMMC_CHIP) },
	  "ok", "port", GEN(0, 8), { "200 MB/s", "does not offer the card's HS400" }, { "slot" } },
	{ "eMMC that fell back to DDR52",
	  { MMC(DDR52, 8, 49152000, EMMC_HS200, EMMC_HS200 | MODE(HS400), EMMC_CHIP) },
	  "degraded", "training", GEN(0, 8), { "98 MB/s, although both ends allow HS200" }, { "another card" } },
	{ "a USB 3 disk that came up as USB 2",
	  { USB(5000, "usb-storage", USB_HOP(480, 10000)) },
	  "degraded", "training", 0, { "a USB 3 device on a USB 2 connection", "another port or cable" }, { "quirk", "USB-C" } },
	{ "UAS over USB 2",
	  { USB(5000, "uas", USB_HOP(480, 0)), .usb.offers_uas = true },
	  "unknown", "no_link_info", 0,
	  { "USB 2: 60 MB/s on the wire, about 40 MB/s in practice", "device does not say whether it can do more" }, { "ok:" } },
	{ "a 10 Gb/s enclosure on a 5 Gb/s host",
	  { USB(5000, "uas", USB_HOP(5000, 10000)), .usb.offers_uas = true },
	  "ok", "port", 0, { "5 Gb/s is the best this host can do" }, { "degraded" } },
	{ "UAS switched off by a quirk",
	  { USB(5000, "usb-storage", USB_HOP(5000, 5000)), .usb.offers_uas = true },
	  "limited", "config", 0,
	  { "offers UAS but usb-storage drives it, so one command runs at a time", "working around a faulty bridge", "back up before" }, { "cable" } },
};

/* The same rules on other hardware. */
static const struct example constructed[] = {
	{ "SATA at the drive's best", { SATA(3, 3, .policy = "min_power") },
	  "ok", "drive", 0, { "SATA 6 Gb/s", "570 MB/s", "0 bus errors", "min_power" }, { "cable" } },
	{ "an old SATA drive", { SATA(2, 2) },
	  "ok", "drive", 0, { "drive itself stops at 3 Gb/s", "285 MB/s" }, { "cable" } },
	{ "SATA below the drive's best, on a port of which nothing is known", { SATA(2, 3) },
	  "unknown", "no_link_info", 0, { "drive can do 6 Gb/s", "may stop at 3 Gb/s" }, { "cable", "degraded" } },
	{ "SATA that the kernel lowered", { SATA(1, 3, .limit_gen = 1) },
	  "degraded", "training", 0, { "kernel lowered it to 1.5 Gb/s", "data cable" }, { "libata.force" } },
	{ "SATA that the firmware holds back", { SATA(2, 3, .set_gen = 2, .limit_gen = 2) },
	  "limited", "config", 0, { "libata.force holds this port to 3 Gb/s" }, { "lowered" } },
	{ "SATA with old errors", { SATA(3, 3, .nr_errors = 3, .errors_ms = { 1, 2, 3 }) },
	  "ok", "drive", 0, { "3 bus errors since boot" }, { "cable" } },
	{ "SATA with errors that go on", { SATA(3, 3, .nr_errors = 3, .errors_ms = { 1, 2, 3 }, .rise = 1), TWO_SECONDS },
	  "unstable", "errors", 0, { "data cable" }, { "ok:" } },
	{ "SATA with an error a day", { SATA(3, 3, .nr_errors = 3, .errors_ms = { 1, 86400000, 172800000 }, .rise = 1), TWO_SECONDS },
	  "ok", "drive", 0, { "3 bus errors" }, { "cable" } },
	{ "Gen5 x4",
	  { PCIE(HOP(GEN(5, 4), ROOT, GEN(5, 16), 5, DRIVE, GEN(5, 4), REPORTING)) },
	  "ok", "drive", GEN(5, 4), { "32 GT/s", "15754 MB/s", "0 corrected" }, { "reporting is off" } },
	{ "Gen6 that trained at Gen5",
	  { PCIE(HOP(GEN(5, 8), ROOT, GEN(6, 8), 6, DRIVE, GEN(6, 8))) },
	  "degraded", "training", GEN(5, 8), { "allow Gen6" }, { "lanes" } },
	{ "a generation that is not yet known",
	  { PCIE(HOP(GEN(7, 4), ROOT, GEN(7, 4), 7, DRIVE, GEN(7, 4))) },
	  "unknown", "no_link_info", 0, { "ceiling  unknown" }, { "Gen" } },
	{ "a PC's slot set to Gen3 in its firmware",
	  { PCIE(HOP(GEN(3, 4), ROOT, GEN(4, 4), 3, DRIVE, GEN(4, 4))) },
	  "limited", "config", GEN(3, 4), { "set by firmware", "about double" }, { "config.txt", "Raspberry" } },
	{ "another board's device tree holds it back",
	  { .pcie.dt_compatible = "rockchip,rk3399-pcie", .pcie.dt_max_link_speed = 1,
	    PCIE(HOP(GEN(1, 4), ROOT, GEN(2, 4), 2, DRIVE, GEN(3, 4))) },
	  "limited", "config", GEN(1, 4), { "max-link-speed is 1" }, { "config.txt", "Raspberry" } },
	{ "a Pi 5 set to Gen1 is sent to Gen2 first",
	  { PI5(1), PCIE(HOP(GEN(1, 1), ROOT, GEN(1, 1), 1, DRIVE, GEN(3, 4))) },
	  "limited", "config", GEN(1, 1), { "pciex1_gen=2" }, { GEN3_LINE, "certifies" } },
	{ "a Pi 5 asked for Gen3 with a Gen2 drive",
	  { PI5(3), PCIE(HOP(GEN(2, 1), ROOT, GEN(3, 1), 3, DRIVE, GEN(2, 4))) },
	  "ok", "port", GEN(2, 1), { "with this drive" }, { "cable", GEN3_LINE } },
	{ "a Pi 5 asked for more than it has",
	  { PI5(4), PCIE(HOP(GEN(3, 1), ROOT, GEN(3, 1), 3, DRIVE, GEN(4, 4))) },
	  "ok", "port", GEN(3, 1), { "best this port can do" }, { "cable" } },
	{ "a setting whose lifting the next hop would waste",
	  { PI5(2), PCIE(HOP(GEN(2, 1), ROOT, GEN(2, 1), 2, SWITCH, GEN(3, 2)),
			 HOP(GEN(2, 1), SWITCH, GEN(3, 1), 3, DRIVE, GEN(2, 1))) },
	  "ok", "drive", GEN(2, 1), { "drive itself" }, { GEN3_LINE } },
	{ "a fast narrow hop is slower than a slow wide one",
	  { PCIE(HOP(GEN(2, 8), ROOT, GEN(2, 8), 2, SWITCH, GEN(3, 8)),
		 HOP(GEN(3, 2), SWITCH, GEN(3, 2), 3, DRIVE, GEN(3, 4))) },
	  "ok", "switch", GEN(3, 2), { "hop 2    Gen3 x2 (the limit)" }, { "reseat" } },
	{ "poor contact between two switches",
	  { PCIE(HOP(GEN(4, 16), ROOT, GEN(4, 16), 4, SWITCH, GEN(4, 16)),
		 HOP(GEN(1, 8), SWITCH, GEN(4, 8), 4, SWITCH, GEN(4, 8)),
		 HOP(GEN(4, 4), SWITCH, GEN(4, 4), 4, DRIVE, GEN(4, 4))) },
	  "degraded", "training", GEN(1, 8), { "hop 2    Gen1 x8 (the limit)" }, { "flat cable" } },
	{ "two lanes where there were four",
	  { PCIE(HOP(GEN(3, 2), ROOT, GEN(3, 4), 3, DRIVE, GEN(3, 4), .best_width = 4)) },
	  "degraded", "training", GEN(3, 2), { "wider before" }, { "wired so" } },
	{ "two lanes where the device tree has the controller's four",
	  { .pcie.dt_num_lanes = 4, PCIE(HOP(GEN(3, 2), ROOT, GEN(3, 4), 3, DRIVE, GEN(3, 4))) },
	  "limited", "narrow", GEN(3, 2), { "wired so" }, { "reseat" } },
	{ "two lanes, and receiver errors counted",
	  { PCIE(HOP(GEN(3, 2), ROOT, GEN(3, 4), 3, DRIVE, GEN(3, 4), REPORTING, .errors = { .corrected = 2, .kinds = { 2 } })) },
	  "degraded", "training", GEN(3, 2), { "receiver errors" }, { "wired so" } },
	{ "two lanes, and receiver errors on another hop",
	  { PCIE(HOP(GEN(4, 4), ROOT, GEN(4, 4), 4, SWITCH, GEN(4, 4), UNREPORTED, .above.aer_cor_status = RX_ERR),
		 HOP(GEN(3, 2), SWITCH, GEN(3, 4), 3, DRIVE, GEN(3, 4))) },
	  "limited", "narrow", GEN(3, 2), { "wired so" }, { "reseat" } },
	{ "a narrow uplink that still carries all that the drive's port can",
	  { PCIE(HOP(GEN(4, 4), ROOT, GEN(4, 8), 4, SWITCH, GEN(4, 8), UNREPORTED, .above.aer_cor_status = RX_ERR),
		 HOP(GEN(4, 4), SWITCH, GEN(4, 4), 4, DRIVE, GEN(5, 4))) },
	  "ok", "switch", GEN(4, 4), { "switch stops at Gen4 x4" }, { "reseat" } },
	{ "Gen5 that fell to Gen1, its target with it",
	  { PCIE(HOP(GEN(1, 4), ROOT, GEN(5, 4), 1, DRIVE, GEN(5, 4), .best_gen = 5)) },
	  "degraded", "training", GEN(1, 4), { "fell from Gen5 to Gen1", "kernel's retraining" }, { "firmware", "no fault" } },
	{ "a Pi 5 whose owner lowered its target to Gen2",
	  { PI5(3), PCIE(HOP(GEN(2, 1), ROOT, GEN(3, 1), 2, DRIVE, GEN(3, 4), .best_gen = 3)) },
	  "limited", "config", GEN(2, 1), { "has since been lowered to Gen2" }, { "reseat", "retraining", GEN3_LINE } },
	{ "a drive that reports nothing to a port that would",
	  { PCIE(HOP(GEN(3, 4), ROOT, GEN(3, 4), 3, DRIVE, GEN(3, 4), REPORTING, .below.aer = true, .errors = BAD_TLPS(4))) },
	  "ok", "drive", GEN(3, 4), { "4 corrected", "reporting is off" }, { "0 uncorrected" } },
	{ "Gen2 of Gen3, in sysfs",
	  { SYSFS, PCIE(HOP(GEN(2, 4), ROOT, GEN(3, 4), 0, DRIVE, GEN(3, 4))) },
	  "unknown", "no_link_info", GEN(2, 4), { "Target Link Speed" }, { "reseat", "ASPM", "payload" } },
	{ "a drive passed into a virtual machine",
	  { PCIE({ END(below, DRIVE, GEN(3, 4), GEN(4, 4)) }) },
	  "unknown", "no_link_info", GEN(3, 4), { "no port above it" }, { "reseat" } },
	{ "the same, at its best",
	  { PCIE({ END(below, DRIVE, GEN(4, 4), GEN(4, 4)) }) },
	  "ok", "drive", GEN(4, 4), { "drive itself" }, { "  port" } },
	{ "a drive that is asleep",
	  { PCIE({ .below = { .kind = BLKLAT_PCIE_KIND_DRIVE, .state = BLKLAT_PCIE_STATE_ASLEEP } }) },
	  "unknown", "asleep", 0, { "left asleep" }, { "Gen" } },
	{ "old errors that do not rise",
	  { TWO_SECONDS, PCIE(HOP(GEN(3, 4), ROOT, GEN(3, 4), 3, DRIVE, GEN(3, 4), REPORTING, .errors = BAD_TLPS(9000), .rise = BAD_TLPS(1))) },
	  "ok", "drive", GEN(3, 4), { "9000 corrected (BadTLP 9000)", "1 new in 2" }, { "rising" } },
	{ "one new uncorrected error, with ASPM on",
	  { TWO_SECONDS, PCIE(HOP(GEN(3, 4), ROOT, GEN(3, 4), 3, DRIVE, GEN(3, 4), REPORTING, .above.lnkctl = 2, .below.lnkctl = 2,
				  .errors.uncorrected = 1, .rise.uncorrected = 1)) },
	  "unstable", "errors", GEN(3, 4), { "1 uncorrected error in 2 s", "ASPM L1", "as an experiment" }, { "go back" } },
	{ "three changes in ten minutes",
	  { .changes = 3, .nr_change_ages = 3, .change_ages_ns = { 1, 2, 600 * NS_PER_S },
	    PCIE(HOP(GEN(3, 4), ROOT, GEN(3, 4), 3, DRIVE, GEN(3, 4))) },
	  "unstable", "retrains", GEN(3, 4), { "3 times or more in ten minutes" }, { "rising" } },
	{ "three changes in eleven",
	  { .changes = 3, .nr_change_ages = 3, .change_ages_ns = { 1, 2, 660 * NS_PER_S },
	    PCIE(HOP(GEN(3, 4), ROOT, GEN(3, 4), 3, DRIVE, GEN(3, 4))) },
	  "ok", "drive", GEN(3, 4), { "changes  3" }, { "keeps changing" } },
	{ "a link that fell after it had trained",
	  { .changes = 1, .nr_change_ages = 1, .change_ages_ns = { 5 * NS_PER_S },
	    PCIE(HOP(GEN(1, 4), ROOT, GEN(3, 4), 3, DRIVE, GEN(3, 4))) },
	  "degraded", "training", GEN(1, 4), { "The link changed 5", "only Gen1 trained" }, { "keeps changing" } },
	{ "eMMC at HS400 with command queueing",
	  { MMC(HS400, 8, 200000000, EMMC_HS200 | MODE(HS400), EMMC_HS200 | MODE(HS400), EMMC_CHIP, .command_queue = true) },
	  "ok", "drive", GEN(0, 8), { "400 MB/s", "command queueing on" }, { "SD " } },
	{ "a card at 3.3 V in a UHS slot",
	  { MMC(HS, 4, 50000000, SD_UHS, SD_HS, SD_CARD, .card_may_hide_modes = true) },
	  "unknown", "no_link_info", GEN(0, 4), { "If this one is marked UHS-I" }, { "degraded" } },
	{ "a USB 3 disk behind a USB 2 hub",
	  { USB(5000, "uas", USB_HOP(480, 480), USB_HOP(480, 5000)), .usb.offers_uas = true },
	  "ok", "switch", 0, { "hub stops at 480 Mb/s", "not behind that hub" }, { "cable" } },
	{ "a USB 3 hub on a USB 2 cable",
	  { USB(5000, "uas", USB_HOP(480, 5000), USB_HOP(480, 5000)), .usb.offers_uas = true },
	  "degraded", "training", 0, { "another port or cable" }, { "hub stops" } },
	{ "a host that cannot do UAS",
	  { USB(480, "usb-storage", USB_HOP(480, 5000)), .usb.offers_uas = true, .usb.host_lacks_uas = true },
	  "ok", "port", 0, { "this host cannot use it" }, { "quirk" } },
	{ "a USB disk that was pulled out",
	  { USB(5000, "uas", USB_HOP(5000, 5000)), .usb.gone = true },
	  "down", "unreachable", 0, { "no longer answers" }, { "MB/s" } },
};
/* clang-format on */

/* Undo the wrapping, so that a phrase is found wherever its lines break. */
static void join_lines(char *text)
{
	char *to = text;

	while (*text) {
		bool breaks = *text == '\n';

		*to++ = (char)(breaks ? ' ' : *text);
		text += breaks ? strspn(text, "\n ") : 1;
	}
	*to = '\0';
}

/* These links are not made from link_fields[], so a fact that it lacks shows. */
static void check_capture_says(const struct link *link, const char *text)
{
	json_t *facts = link_facts_json(link);
	struct link captured;
	char *again;

	assert_true(link_from_json(&captured, facts));
	captured.board = link->board;
	again = sample_link_text(&captured);
	assert_string_equal(again, text);
	free(again);
	json_decref(facts);
}

static void check_example(void **state)
{
	const struct example *example = *state;
	struct verdict verdict = link_judge(&example->link);
	struct link link = example->link;
	char *text;

	link.board = board_by_model(example->model ?:
					    "Raspberry Pi 5 Model B Rev 1.0");
	text = sample_link_text(&link);
	assert_string_equal(verdict_name(verdict.verdict), example->verdict);
	assert_string_equal(cause_name(verdict.cause), example->cause);
	assert_int_equal(GEN(verdict.gen, verdict.width), example->speed);
	check_capture_says(&link, text);

	join_lines(text);
	for (size_t i = 0; i < ARRAY_SIZE(example->says); i++)
		if (example->says[i] && !strstr(text, example->says[i]))
			fail_msg("lacks '%s': %s", example->says[i], text);
	for (size_t i = 0; i < ARRAY_SIZE(example->never); i++)
		if (example->never[i] && strstr(text, example->never[i]))
			fail_msg("says '%s': %s", example->never[i], text);
	free(text);
}

static int run_examples(const char *group, const struct example *examples,
			size_t count)
{
	struct CMUnitTest *tests = alloc_zeroed(count, sizeof(*tests));
	int failed;

	for (size_t i = 0; i < count; i++)
		tests[i] = (struct CMUnitTest){
			.name = examples[i].name,
			.test_func = check_example,
			.initial_state = (void *)&examples[i],
		};
	failed = _cmocka_run_group_tests(group, tests, count, NULL, NULL);
	free(tests);
	return failed;
}

int main(void)
{
	return run_examples("reported", reported, ARRAY_SIZE(reported)) +
	       run_examples("constructed", constructed,
			    ARRAY_SIZE(constructed));
}
