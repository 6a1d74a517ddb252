/* SPDX-License-Identifier: GPL-2.0-only */
/* What sysfs knows of links and of the board. */
#ifndef BLKLAT_SOURCE_LINK_H
#define BLKLAT_SOURCE_LINK_H

#include "link/board.h"
#include "link/link.h"
#include "source/select.h"

/*
 * Add what the module does not read: the board, the AER counters, and all of a
 * SATA link. That wakes nothing.
 */
void link_read_sysfs(struct link *link, const char *disk);
/* link_sata.c. It leaves @link alone unless @disk is on SATA. */
void link_read_sata(struct link *link, const char *disk);

/* In the place of the module: list the disks, with what sysfs has of their links. */
void sysfs_read_links(struct snapshot *snapshot,
		      const struct selection *selection);

void find_neighbours(struct neighbours *neighbours);
void neighbours_free(struct neighbours *neighbours);

/* NULL unless it is in the table. */
const struct board *this_board(void);
/* A link that never came up leaves only the board: NULL if it has a drive. */
const struct board *board_without_nvme(void);
/* The best generation that the device tree asks of @board's ports, or 0. */
unsigned int board_gen_asked(const struct board *board);

#endif
