/* SPDX-License-Identifier: GPL-2.0-only */
/* The kinds of drive, and what no healthy one of each is as slow as. */
#ifndef BLKLAT_CHECK_MEDIUM_H
#define BLKLAT_CHECK_MEDIUM_H

#include "model/disk.h"

/**
 * struct medium - each limit is for reads and for writes, and is 0 if there is none
 * @name: for people, with its article
 * @small_ms: the time of a request of 4 KiB
 * @large_mb_s: the rate of requests of over 256 KiB
 */
struct medium {
	const char *name;
	double small_ms[2];
	double large_mb_s[2];
};

/* NULL for a virtual disk, a RAID controller's, or any other of no known kind. */
const struct medium *medium_of(const struct disk *disk);
bool is_hard_disk(const struct disk *disk);
/* The kernel says of nearly all USB storage that it rotates. */
bool may_be_hard_disk(const struct disk *disk);

#endif
