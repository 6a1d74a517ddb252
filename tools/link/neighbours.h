/* SPDX-License-Identifier: GPL-2.0-only */
/* Where every disk is plugged in, to tell which of them share a hop. */
#ifndef BLKLAT_LINK_NEIGHBOURS_H
#define BLKLAT_LINK_NEIGHBOURS_H

#include "model/disk.h"

/* @place is its path in sysfs, and @name the end of that. */
struct neighbour {
	char *place;
	const char *name;
};

struct neighbours {
	struct neighbour *disks;
	size_t count;
};

/* @other is not @disk, and its requests too cross that hop of @disk's link. */
bool neighbour_shares(const struct neighbour *other, const struct disk *disk,
		      unsigned int hop);
void neighbours_free(struct neighbours *neighbours);

#endif
