// SPDX-License-Identifier: GPL-2.0-only
#include <endian.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>

#include "source/link.h"
#include "source/sysfs.h"

#define NVME_CLASS "0x010802"

/* A drive that is there without a disk has a link, so its cable is not at fault. */
static bool has_nvme_drive(void)
{
	bool found = false;
	char class[16];
	glob_t files;

	sysfs_glob(&files, "/sys/bus/pci/devices/*/class");
	for (size_t i = 0; i < files.gl_pathc && !found; i++) {
		sysfs_read(class, sizeof(class), "%s", files.gl_pathv[i]);
		found = !strcmp(class, NVME_CLASS);
	}
	globfree(&files);
	return found;
}

const struct board *board_without_nvme(void)
{
	const struct board *board;
	struct host host = {};

	sysfs_read_host(&host);
	board = board_by_model(host.board);
	return board && !has_nvme_drive() ? board : NULL;
}

static uint32_t read_cell(const char *path)
{
	FILE *file = fopen(path, "re");
	uint32_t cell;
	bool read = file && fread(&cell, sizeof(cell), 1, file);

	if (file)
		fclose(file);
	return read ? be32toh(cell) : 0;
}

unsigned int board_gen_asked(const struct board *board)
{
	char compatible[64];
	unsigned int best = 0;
	glob_t files;

	sysfs_glob(&files,
		   "/sys/firmware/devicetree/base/{*,*/*}/max-link-speed");
	for (size_t i = 0; i < files.gl_pathc; i++) {
		uint32_t gen = read_cell(files.gl_pathv[i]);

		sysfs_read(compatible, sizeof(compatible), "%s/compatible",
			   dirname(files.gl_pathv[i]));
		if (gen > best && !strcmp(compatible, board->compatible))
			best = gen;
	}
	globfree(&files);
	return best;
}
