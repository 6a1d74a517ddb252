/* SPDX-License-Identifier: GPL-2.0-only */
/* The facts of an SD card or eMMC. */
#ifndef BLKLAT_LINK_MMC_H
#define BLKLAT_LINK_MMC_H

#include "link/fields.h"

struct mmc_link {
	char host[LINK_NAME_SIZE];
	bool emmc;
	bool asleep;
	bool card_may_hide_modes;
	bool command_queue;
	enum blklat_mmc_mode mode;
	uint32_t width;
	uint32_t signal_mv;
	uint32_t clock_hz;
	uint32_t actual_clock_hz;
	uint32_t host_modes;
	uint32_t host_width;
	uint32_t card_modes;
	uint32_t card_width;
};

#endif
