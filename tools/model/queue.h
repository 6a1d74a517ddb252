/* SPDX-License-Identifier: GPL-2.0-only */
/* The settings of a disk's queue, as sysfs has them. */
#ifndef BLKLAT_MODEL_QUEUE_H
#define BLKLAT_MODEL_QUEUE_H

#include "base/base.h"

enum queue_setting {
	QUEUE_ROTATIONAL, /* also set for much flash behind USB or a hypervisor */
	QUEUE_DISCARD_MAX_BYTES, /* 0 if it takes no discards */
	QUEUE_MAX_SECTORS_KB,
	QUEUE_MAX_HW_SECTORS_KB,
	QUEUE_MAX_SEGMENTS,
	QUEUE_MAX_SEGMENT_SIZE,
	QUEUE_READ_AHEAD_KB,
	QUEUE_NR_REQUESTS,
	QUEUE_WBT_LAT_USEC,
	QUEUE_DEPTH, /* a SCSI device's own */
	QUEUE_IO_TIMEOUT, /* in ms */
	QUEUE_WRITE_CACHE, /* 1 for write back, 0 for write through */
	QUEUE_APST_US, /* an NVMe drive may doze if it wakes within this */
	QUEUE_HMB, /* known only of an NVMe drive that wants host memory */
	QUEUE_SETTINGS
};

/* Each is the name of its file in sysfs, and its key in a capture. */
extern const char *const queue_setting_names[QUEUE_SETTINGS];

/*
 * Zeroed, nothing is known. Files are read ahead by the device that they are on,
 * so QUEUE_READ_AHEAD_KB is that of @read_ahead_device, a dm, md or multipath
 * device over the disk; or if that is "", the disk's own.
 *
 * Disks with the same @array, which is the busiest that each is in, belong
 * together. One that is @set_apart there is meant to be unlike the rest. A @remote
 * disk is reached through a network or a hypervisor.
 */
struct queue {
	char scheduler[16];
	char read_ahead_device[DISK_NAME_SIZE];
	char array[DISK_NAME_SIZE];
	bool set_apart, remote;
	bool known[QUEUE_SETTINGS];
	uint64_t values[QUEUE_SETTINGS];
};

static inline uint64_t queue_get(const struct queue *queue,
				 enum queue_setting setting)
{
	return queue->known[setting] ? queue->values[setting] : UNKNOWN;
}

#endif
