/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BLKLAT_TOP_DRAW_H
#define BLKLAT_TOP_DRAW_H

#include "model/history.h"

/* What the keys have chosen. */
struct top_choice {
	size_t track;
	struct lens lens;
	bool paused;
};

/* Draw the whole screen, which is open. */
void top_draw(const struct history *history, const struct top_choice *choice);

#endif
