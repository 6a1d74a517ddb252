// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "source/link.h"
#include "source/sysfs.h"

/* Each line of such a file is a name and a count; the last is their total. */
static void add_counters(struct pcie_hop *hop, const char *path)
{
	bool corrected = strstr(path, "aer_dev_correctable");
	FILE *file = fopen(path, "re");
	char line[128], *space;
	uint64_t count = 0;

	if (!file)
		return;
	while (fgets(line, sizeof(line), file) &&
	       (space = strrchr(line, ' '))) {
		*space = '\0';
		count = strtoull(space + 1, NULL, 10);
		for (int i = 0; i < LINK_ERROR_KINDS; i++)
			if (!strcmp(line, aer_bits[i].name))
				hop->errors.kinds[i] += count;
	}
	*(corrected ? &hop->errors.corrected : &hop->errors.uncorrected) +=
		count;
	hop->counted = true;
	fclose(file);
}

void link_read_sysfs(struct link *link, const char *disk)
{
	glob_t files;

	if (link->type == LINK_NONE)
		link_read_sata(link, disk);
	for (unsigned int i = 0; i < link->pcie.nr_hops; i++) {
		struct pcie_hop *hop = &link->pcie.hops[i];

		sysfs_glob(
			&files,
			"/sys/bus/pci/devices/{%s,%s}/aer_dev_{correctable,nonfatal,fatal}",
			hop->above.address, hop->below.address);
		for (size_t file = 0; file < files.gl_pathc; file++)
			add_counters(hop, files.gl_pathv[file]);
		globfree(&files);
	}
	if (link->pcie.nr_hops)
		link->board = this_board();
}

void find_neighbours(struct neighbours *neighbours)
{
	glob_t found;

	*neighbours = (struct neighbours){};
	sysfs_glob(&found, "/sys/block/*");
	for (size_t i = 0; i < found.gl_pathc; i++) {
		char *place = realpath(found.gl_pathv[i], NULL);

		if (place)
			*APPEND(neighbours->places, neighbours->count) = place;
	}
	globfree(&found);
}

void neighbours_free(struct neighbours *neighbours)
{
	while (neighbours->count)
		free(neighbours->places[--neighbours->count]);
	free(neighbours->places);
}
