// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "link/neighbours.h"

bool neighbour_shares(const struct neighbour *other, const struct disk *disk,
		      unsigned int hop)
{
	const struct link *link = &disk->link;
	char step[LINK_NAME_SIZE + 2];

	if (link->type == LINK_PCIE)
		snprintf(step, sizeof(step), "/%s/",
			 link->pcie.hops[hop].below.address);
	else if (link->type == LINK_USB)
		snprintf(step, sizeof(step), "/%s/",
			 link->usb.hops[hop].address);
	else
		return false;
	return strcmp(other->name, disk->name) != 0 &&
	       strstr(other->place, step);
}

void neighbours_free(struct neighbours *neighbours)
{
	for (size_t i = 0; i < neighbours->count; i++)
		free(neighbours->disks[i].place);
	free(neighbours->disks);
	*neighbours = (struct neighbours){};
}
