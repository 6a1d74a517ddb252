/* SPDX-License-Identifier: GPL-2.0-only */
/* The settings of a disk's queue, and the devices over it. */
#ifndef BLKLAT_SOURCE_QUEUE_H
#define BLKLAT_SOURCE_QUEUE_H

#include "model/disk.h"

/*
 * These files wait for the queue's lock, which a change of scheduler holds for as
 * long as the disk hangs. Then @disk keeps the settings that it has, if any.
 */
void queue_read(struct disk *disk);

#endif
