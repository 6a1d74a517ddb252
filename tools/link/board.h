/* SPDX-License-Identifier: GPL-2.0-only */
/* What a board's registers do not say about its PCIe port. */
#ifndef BLKLAT_LINK_BOARD_H
#define BLKLAT_LINK_BOARD_H

#include "link/link.h"

/**
 * struct board - a row of the table
 * @type: of the port that its drive is on
 * @compatible: of its PCIe controller, in the device tree
 * @models: the first words of the device tree's model; ends with NULL
 * @max_gen: the best that the port can be set to
 * @certified_gen: the best that its maker stands behind
 * @setting: the line that sets a generation and where it goes, as a format
 * @other_interrupts: the line that gives the port its own interrupt controller
 * @flat_cable: its port is a connector for one, and not a socket
 * @no_link: that there is no drive, and what to do about it, as sentences
 */
struct board {
	enum link_type type;
	const char *compatible;
	const char *models[3];
	unsigned int max_gen;
	unsigned int certified_gen;
	const char *setting;
	const char *other_interrupts;
	bool flat_cable;
	const char *no_link;
};

/* NULL if it is not in the table. A controller does not tell the connector. */
const struct board *board_by_compatible(const char *compatible);
const struct board *board_by_model(const char *model);

/* Of any generation, whether it is in the table or not. */
bool is_raspberry_pi(const char *model);
/* Where a kernel parameter goes on that machine, as words. */
const char *kernel_command_line(const char *model);

#define PI_CONFIG " under [all] in /boot/firmware/config.txt"

#endif
