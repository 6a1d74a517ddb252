/* SPDX-License-Identifier: GPL-2.0-only */
/* Lines that several views print. */
#ifndef BLKLAT_VIEW_NOTES_H
#define BLKLAT_VIEW_NOTES_H

#include "model/snapshot.h"

/* Say which disks stand in for a dm, md or multipath device, if any do. */
void stacking_print(const struct snapshot *snapshot);
/* Say that its requests are not seen, and how to change that. */
void switched_off_print(const struct disk *disk);

#endif
