/* SPDX-License-Identifier: GPL-2.0-only */
/* What fills a link: the module's reply and sysfs. */
#ifndef BLKLAT_SOURCE_LINK_H
#define BLKLAT_SOURCE_LINK_H

#include <netlink/msg.h>

#include "link/board.h"
#include "link/text.h"

void link_decode(struct link *link, struct nl_msg *reply);
/* Add the AER counters, which only sysfs has. Reading them wakes nothing. */
void link_read_sysfs(struct link *link);

void find_neighbours(struct neighbours *neighbours);
void neighbours_free(struct neighbours *neighbours);

/* A link that never came up leaves only the board: NULL if it has a drive. */
const struct board *board_without_nvme(void);
/* The best generation that the device tree asks of @board's ports, or 0. */
unsigned int board_gen_asked(const struct board *board);

#endif
