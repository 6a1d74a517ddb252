// SPDX-License-Identifier: GPL-2.0-only
#include <libgen.h>
#include <stdio.h>
#include <string.h>

#include "source/link.h"
#include "source/sysfs.h"

#define NVME_CLASS "0x010802"

const struct board *this_board(void)
{
	struct host host = {};

	sysfs_read_host(&host);
	return board_by_model(host.board);
}

/* A drive that is there without a disk has a link, so its cable is not at fault. */
const struct board *board_without_nvme(void)
{
	const struct board *board = this_board();
	char class[16];
	glob_t files;

	sysfs_glob(&files, "/sys/bus/pci/devices/*/class");
	for (size_t i = 0; i < files.gl_pathc && board; i++)
		if (sysfs_read(class, sizeof(class), "%s", files.gl_pathv[i]) &&
		    !strcmp(class, NVME_CLASS))
			board = NULL;
	globfree(&files);
	return board;
}

unsigned int board_gen_asked(const struct board *board)
{
	char compatible[64];
	unsigned int best = 0;
	glob_t files;

	sysfs_glob(&files,
		   "/sys/firmware/devicetree/base/{*,*/*}/max-link-speed");
	for (size_t i = 0; i < files.gl_pathc; i++) {
		const char *node = dirname(files.gl_pathv[i]);
		uint32_t gen = sysfs_read_cell(node, "max-link-speed");

		sysfs_read(compatible, sizeof(compatible), "%s/compatible",
			   node);
		if (gen > best && !strcmp(compatible, board->compatible))
			best = gen;
	}
	globfree(&files);
	return best;
}
