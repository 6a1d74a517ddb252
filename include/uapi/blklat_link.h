/* SPDX-License-Identifier: GPL-2.0-only WITH Linux-syscall-note */
/*
 * The attributes of BLKLAT_CMD_LINK_GET's reply. One that is not marked is a
 * u32. What is not known is left out. Values are only ever added, at the end of
 * their enum.
 */
#ifndef _UAPI_BLKLAT_LINK_H
#define _UAPI_BLKLAT_LINK_H

#define BLKLAT_LINK_MAX_HOPS 8
#define BLKLAT_LINK_MAX_CHANGES 3

enum blklat_pcie_kind {
	BLKLAT_PCIE_KIND_NONE,
	BLKLAT_PCIE_KIND_ROOT,
	BLKLAT_PCIE_KIND_SWITCH,
	BLKLAT_PCIE_KIND_DRIVE,
};

enum blklat_pcie_state {
	BLKLAT_PCIE_STATE_UNREAD, /* it was not safe to ask */
	BLKLAT_PCIE_STATE_READ,
	BLKLAT_PCIE_STATE_ASLEEP,
	BLKLAT_PCIE_STATE_GONE, /* no answer, or below a link that is down */
};

enum blklat_mmc_mode {
	BLKLAT_MMC_MODE_UNKNOWN,
	BLKLAT_MMC_MODE_LEGACY,
	BLKLAT_MMC_MODE_HS,
	BLKLAT_MMC_MODE_SDR12,
	BLKLAT_MMC_MODE_SDR25,
	BLKLAT_MMC_MODE_SDR50,
	BLKLAT_MMC_MODE_DDR50,
	BLKLAT_MMC_MODE_SDR104,
	BLKLAT_MMC_MODE_DDR52,
	BLKLAT_MMC_MODE_HS200,
	BLKLAT_MMC_MODE_HS400,
};

enum {
	BLKLAT_A_LINK_ID = 1, /* u64: the disk's */
	BLKLAT_A_LINK_PAD,
	BLKLAT_A_LINK_TYPE, /* enum blklat_link_type */
	BLKLAT_A_LINK_CHANGES, /* u64 */
	BLKLAT_A_LINK_CHANGE_AGE_NS, /* u64, multi: the latest, newest first */
	BLKLAT_A_LINK_PCIE, /* nest: BLKLAT_A_PCIE_* */
	BLKLAT_A_LINK_MMC, /* nest: BLKLAT_A_MMC_* */
	BLKLAT_A_LINK_USB, /* nest: BLKLAT_A_USB_* */

	__BLKLAT_A_LINK_MAX,
	BLKLAT_A_LINK_MAX = (__BLKLAT_A_LINK_MAX - 1)
};

enum {
	BLKLAT_A_PCIE_DT_COMPATIBLE = 1, /* string: the controller's first */
	BLKLAT_A_PCIE_DT_MAX_LINK_SPEED, /* a generation */
	BLKLAT_A_PCIE_HOP, /* nest, multi, root first: BLKLAT_A_PCIE_HOP_* */
	BLKLAT_A_PCIE_DT_NUM_LANES, /* of the root port */

	__BLKLAT_A_PCIE_MAX,
	BLKLAT_A_PCIE_MAX = (__BLKLAT_A_PCIE_MAX - 1)
};

enum {
	BLKLAT_A_PCIE_HOP_ABOVE =
		1, /* nest: BLKLAT_A_PCIE_END_*; may be absent */
	BLKLAT_A_PCIE_HOP_BELOW, /* nest: BLKLAT_A_PCIE_END_* */
	BLKLAT_A_PCIE_HOP_BEST_GEN, /* the fastest that it has been seen */
	BLKLAT_A_PCIE_HOP_BEST_WIDTH, /* the widest */

	__BLKLAT_A_PCIE_HOP_MAX,
	BLKLAT_A_PCIE_HOP_MAX = (__BLKLAT_A_PCIE_HOP_MAX - 1)
};

/* The registers are as read, and are there only in the state "read". */
enum {
	BLKLAT_A_PCIE_END_ADDRESS = 1, /* string */
	BLKLAT_A_PCIE_END_KIND, /* enum blklat_pcie_kind */
	BLKLAT_A_PCIE_END_STATE, /* enum blklat_pcie_state */
	BLKLAT_A_PCIE_END_EXTERNAL, /* flag: a Thunderbolt or USB4 port */
	BLKLAT_A_PCIE_END_DEVCTL,
	BLKLAT_A_PCIE_END_LNKCAP,
	BLKLAT_A_PCIE_END_LNKCTL,
	BLKLAT_A_PCIE_END_LNKSTA,
	BLKLAT_A_PCIE_END_LNKCAP2,
	BLKLAT_A_PCIE_END_LNKCTL2,
	BLKLAT_A_PCIE_END_LNKSTA2,
	BLKLAT_A_PCIE_END_AER, /* flag: it has the registers below */
	BLKLAT_A_PCIE_END_AER_COR_STATUS,
	BLKLAT_A_PCIE_END_AER_UNCOR_STATUS,
	BLKLAT_A_PCIE_END_AER_ROOT_COMMAND,
	BLKLAT_A_PCIE_END_DROPS_ERRORS, /* flag: a bridge with SERR off */

	__BLKLAT_A_PCIE_END_MAX,
	BLKLAT_A_PCIE_END_MAX = (__BLKLAT_A_PCIE_END_MAX - 1)
};

enum {
	BLKLAT_A_MMC_HOST = 1, /* string, as "mmc0" */
	BLKLAT_A_MMC_EMMC, /* flag: (e)MMC, not SD */
	BLKLAT_A_MMC_ASLEEP, /* flag: powered off */
	BLKLAT_A_MMC_MODE, /* enum blklat_mmc_mode */
	BLKLAT_A_MMC_WIDTH, /* data lines */
	BLKLAT_A_MMC_SIGNAL_MV,
	BLKLAT_A_MMC_CLOCK_HZ, /* as asked of the host */
	BLKLAT_A_MMC_ACTUAL_CLOCK_HZ,
	BLKLAT_A_MMC_HOST_MODES, /* a bit for each enum blklat_mmc_mode */
	BLKLAT_A_MMC_HOST_WIDTH,
	BLKLAT_A_MMC_CARD_MODES, /* likewise */
	BLKLAT_A_MMC_CARD_WIDTH,
	BLKLAT_A_MMC_CARD_MAY_HIDE_MODES, /* flag: an SD 3 card at 3.3 V */
	BLKLAT_A_MMC_COMMAND_QUEUE, /* flag: it is on */

	__BLKLAT_A_MMC_MAX,
	BLKLAT_A_MMC_MAX = (__BLKLAT_A_MMC_MAX - 1)
};

enum {
	BLKLAT_A_USB_HOST = 1, /* string: the root hub, as "usb2" */
	BLKLAT_A_USB_HOST_MAX_KBPS, /* its controller's best port */
	BLKLAT_A_USB_HOST_LACKS_UAS, /* flag: no scatter-gather, or no streams */
	BLKLAT_A_USB_DRIVER, /* string */
	BLKLAT_A_USB_OFFERS_UAS, /* flag */
	BLKLAT_A_USB_GONE, /* flag */
	BLKLAT_A_USB_HOP, /* nest, multi, root first: BLKLAT_A_USB_HOP_* */
	BLKLAT_A_USB_MACHINE_MAX_KBPS, /* the best port of any controller */

	__BLKLAT_A_USB_MAX,
	BLKLAT_A_USB_MAX = (__BLKLAT_A_USB_MAX - 1)
};

/* A hub, or last the drive, and its link to the hub above. */
enum {
	BLKLAT_A_USB_HOP_ADDRESS = 1, /* string, as "2-1.4" */
	BLKLAT_A_USB_HOP_VENDOR,
	BLKLAT_A_USB_HOP_PRODUCT,
	BLKLAT_A_USB_HOP_KBPS,
	BLKLAT_A_USB_HOP_MAX_KBPS, /* the best that it offers */

	__BLKLAT_A_USB_HOP_MAX,
	BLKLAT_A_USB_HOP_MAX = (__BLKLAT_A_USB_HOP_MAX - 1)
};

#endif
