/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BLKLAT_TOP_DRAW_H
#define BLKLAT_TOP_DRAW_H

#include "top/lens.h"

/* What the keys have chosen. Until @time_chosen, the lens follows what is felt. */
struct top_choice {
	char disk[DISK_NAME_SIZE];
	struct lens lens;
	bool time_chosen, paused, helping;
};

/* Draw the whole screen, which is open. */
void top_draw(const struct timeline *timeline, const struct top_choice *choice);

#endif
