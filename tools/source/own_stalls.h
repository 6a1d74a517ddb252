/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Some drives serve no request while they fetch their temperature or SMART log.
 * The module counts that as any other stall, so blklat notes which it caused.
 * Root's notes are kept in a file, for all who read the module's counts later.
 */
#ifndef BLKLAT_SOURCE_OWN_STALLS_H
#define BLKLAT_SOURCE_OWN_STALLS_H

#include "base/slice.h"
#include "model/snapshot.h"

/* Blame our command of @asked for the disk's stalls since @before, if they fit. */
void own_stalls_note(const struct snapshot *before, const struct disk *disk,
		     struct period asked);
/* Whether this program has stalled @disk. */
bool own_stalls_caused(const struct disk *disk);
/* Mark those in @window, which began at @from_ns since 1970. */
void own_stalls_mark(struct snapshot *window, uint64_t from_ns);

#endif
