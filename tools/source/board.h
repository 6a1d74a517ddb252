/* SPDX-License-Identifier: GPL-2.0-only */
/* A link that never came up leaves no disk to ask about, only the board. */
#ifndef BLKLAT_SOURCE_BOARD_H
#define BLKLAT_SOURCE_BOARD_H

#include "link/board.h"

/* This board, if it is in the table and has no NVMe drive on its bus; or NULL. */
const struct board *board_without_nvme(void);
/* The best generation that the device tree asks of @board's ports, or 0. */
unsigned int board_gen_asked(const struct board *board);

#endif
