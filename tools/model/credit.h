/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * From what the module counted to a disk's owners. What a kernel thread writes
 * back, or passes down from a volume, is credited to those who asked for it.
 */
#ifndef BLKLAT_MODEL_CREDIT_H
#define BLKLAT_MODEL_CREDIT_H

#include <sys/types.h>

#include "model/disk.h"

/**
 * struct sending - what one sender did of one kind of I/O, on one device
 * @who: with no amounts. A kernel thread that works for others has TASK_UPKEEP.
 * @device: its number
 * @above: it is a volume over the disk, and not the disk or its partition
 */
struct sending {
	struct owner who;
	dev_t device;
	bool above;
	enum blklat_io io;
	double count, bytes;
};

struct sendings {
	struct sending *list;
	size_t count;
};

#define for_each_sending(sending, sendings) \
	for_each(sending, (sendings)->list, (sendings)->count)

void sendings_free(struct sendings *sendings);

/*
 * Give @window its owners, and use up @sendings. @dirtiers lasts from one window
 * to the next: each has as AMOUNT_WRITTEN what has yet to be written back.
 */
void credit_owners(struct disk *window, struct sendings *sendings,
		   struct owners *dirtiers);
/* Pages may be dropped unwritten, but no more than @dirty_bytes can be waiting. */
void limit_dirtiers(struct owners *dirtiers, uint64_t dirty_bytes);

#endif
