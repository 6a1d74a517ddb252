/* SPDX-License-Identifier: GPL-2.0-only */
/* Tells a request that failed on the way from one that is routinely given back. */
#ifndef BLKLAT_RETRY_H
#define BLKLAT_RETRY_H

#include "slots.h"

/* The drivers that leave a trace of the difference. */
enum blklat_driver {
	BLKLAT_DRIVER_OTHER,
	BLKLAT_DRIVER_NVME,
	BLKLAT_DRIVER_MMC,
	BLKLAT_DRIVER_SCSI,
};

struct blklat_disk;

/* Needs the disk's link, and its watch for resets. */
enum blklat_driver blklat_driver_of(const struct blklat_disk *disk);
/* From the completion probe, for a part that leaves more to do. */
bool blklat_part_was_planned(struct request *rq, unsigned int bytes);
/* From the requeue probe, for a request that we saw start. */
bool blklat_try_failed(enum blklat_driver driver, struct request *rq,
		       const struct blklat_slot *slot);

#endif
