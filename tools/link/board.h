/* SPDX-License-Identifier: GPL-2.0-only */
/* What a board's registers do not say about its PCIe port. */
#ifndef BLKLAT_LINK_BOARD_H
#define BLKLAT_LINK_BOARD_H

#include "link/link.h"

/**
 * struct board - a row of the table
 * @type: of the port that its drive is on
 * @compatible: of its PCIe controller, in the device tree
 * @models: how the device tree's model starts; ends with NULL
 * @maker: who certifies it
 * @max_gen: the best that the port can be set to
 * @certified_gen: the best that @maker stands behind
 * @gen_setting: the line that sets the speed, less the generation
 * @config_file: where that line goes
 * @config_place: where in that file
 * @check_cable: what to do about a poor signal, as a sentence
 * @no_link: that there is no drive, and what to do about it, as sentences
 */
struct board {
	enum link_type type;
	const char *compatible;
	const char *models[3];
	const char *maker;
	unsigned int max_gen;
	unsigned int certified_gen;
	const char *gen_setting;
	const char *config_file;
	const char *config_place;
	const char *check_cable;
	const char *no_link;
};

/* NULL for a board that is not in the table. */
const struct board *board_by_compatible(const char *compatible);
const struct board *board_by_model(const char *model);

#endif
