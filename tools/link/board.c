// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "link/board.h"

static const struct board boards[] = {
	{
		.type = LINK_PCIE,
		.compatible = "brcm,bcm2712-pcie",
		.models = { "Raspberry Pi 5", "Raspberry Pi Compute Module 5" },
		.maker = "Raspberry Pi",
		.max_gen = 3,
		.certified_gen = 2,
		.gen_setting = "dtparam=pciex1_gen=",
		.config_file = "/boot/firmware/config.txt",
		.config_place = "under [all]",
		.check_cable =
			"With the power off, reseat the drive and both ends of the flat cable, or try a shorter one; check the adapter and the power supply.",
		.no_link =
			"This Raspberry Pi has no NVMe drive: if one is fitted, its link never came up. With the power off, check the flat cable's orientation at both ends, and that the drive is seated and is NVMe, not SATA. Unless the adapter is a HAT+, the port also needs dtparam=pciex1 in /boot/firmware/config.txt.",
	},
	{ .compatible = NULL },
};

const struct board *board_by_compatible(const char *compatible)
{
	for (const struct board *board = boards; board->compatible; board++)
		if (!strcmp(board->compatible, compatible))
			return board;
	return NULL;
}

const struct board *board_by_model(const char *model)
{
	for (const struct board *board = boards; board->compatible; board++)
		for (const char *const *start = board->models; *start; start++)
			if (!strncmp(model, *start, strlen(*start)))
				return board;
	return NULL;
}
