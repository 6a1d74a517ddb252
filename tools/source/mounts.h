/* SPDX-License-Identifier: GPL-2.0-only */
/* The mounts that can slow a program by themselves, as layers of their disks. */
#ifndef BLKLAT_SOURCE_MOUNTS_H
#define BLKLAT_SOURCE_MOUNTS_H

#include <stdio.h>

#include "model/wait.h"
#include "source/select.h"

/* Zeroed, they have not been read. @changes shows when to read them again. */
struct mounts {
	FILE *changes;
	struct mount *list;
	size_t count;
};

/* Give @reading's disks those that are mounted sync, or through FUSE. */
void mounts_read(struct mounts *mounts, struct snapshot *reading);
bool mounts_have_fuse(const struct mounts *mounts);
/*
 * Add to @window's layers how long the program waited for FUSE or a frozen file
 * system, and empty @waits. Disks that were @named are taken for the right ones.
 */
void mounts_place_waits(const struct mounts *mounts, struct mount_waits *waits,
			struct snapshot *window, bool named);
void mounts_free(struct mounts *mounts);

#endif
