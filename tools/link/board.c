// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <string.h>

#include "link/board.h"

#define BCM2712                                                             \
	.type = LINK_PCIE, .compatible = "brcm,bcm2712-pcie", .max_gen = 3, \
	.certified_gen = 2, .setting = "dtparam=pciex1_gen=%u" PI_CONFIG,   \
	.other_interrupts = "dtoverlay=pciex1-compat-pi5,no-mip" PI_CONFIG

static const struct board boards[] = {
	{
		BCM2712,
		.models = { "Raspberry Pi 5" },
		.flat_cable = true,
		.no_link =
			"This Raspberry Pi has no NVMe drive: if one is fitted, its link never came up. With the power off, check the flat cable's orientation at both ends, and that the drive is seated and is NVMe, not SATA. Unless the adapter is a HAT+, the port also needs dtparam=pciex1 in /boot/firmware/config.txt.",
	},
	{
		BCM2712,
		.models = { "Raspberry Pi 500",
			    "Raspberry Pi Compute Module 5" },
		.no_link =
			"This Raspberry Pi has no NVMe drive: if one is fitted, its link never came up. With the power off, check that the drive is seated and is NVMe, not SATA.",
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
			if (!strncmp(model, *start, strlen(*start)) &&
			    !isalnum((unsigned char)model[strlen(*start)]))
				return board;
	return NULL;
}

bool is_raspberry_pi(const char *model)
{
	return !strncmp(model, "Raspberry Pi", strlen("Raspberry Pi"));
}

const char *kernel_command_line(const char *model)
{
	return is_raspberry_pi(model) ?
		       "the one line of /boot/firmware/cmdline.txt" :
		       "the kernel's command line";
}
