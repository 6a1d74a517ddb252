/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BLKLAT_LINK_MMC_H
#define BLKLAT_LINK_MMC_H

#include "link/link.h"

#define MMC_MODES (BLKLAT_MMC_MODE_HS400 + 1)

/* As the standards write it: "SDR104". */
const char *mmc_mode_name(enum blklat_mmc_mode mode);
/* Its millions of transfers a second on each line, at the full clock. */
unsigned int mmc_mode_mts(enum blklat_mmc_mode mode);
/* The fastest in a set of modes that works on @width lines. */
enum blklat_mmc_mode mmc_best_mode(uint32_t set, unsigned int width);
/* The actual clock, where the host's driver gives it. */
uint32_t mmc_clock_hz(const struct mmc_link *mmc);

#endif
