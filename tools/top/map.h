/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BLKLAT_TOP_MAP_H
#define BLKLAT_TOP_MAP_H

#include "top/lens.h"

/* How many steps the screen has room for. */
unsigned int top_map_steps(void);

/* Draw a title, the heat map and its time axis on @lines lines from @first. */
void top_map_draw(const struct timeline *timeline, const struct disk *disk,
		  const struct lens *lens, int first, int lines);

#endif
