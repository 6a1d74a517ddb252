/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BLKLAT_STUCK_H
#define BLKLAT_STUCK_H

#include <linux/types.h>

#include "uapi/blklat.h"

/* @place is where the oldest waits. */
struct blklat_stuck {
	u32 count;
	u64 oldest_ns;
	enum blklat_place place;
};

/**
 * struct blklat_stuck_watch - what one search leaves for the next
 * @found: its result
 * @searched_ns: its time
 * @asked_ns: that of the latest which a reader caused
 * @logged_issued_ns: stuck requests issued before this time have been logged
 * @logged_made_ns: so have those that were not issued, and made before this
 * @head: stands for the oldest request that had been issued
 * @head_ns: since when that one has been the oldest, at the latest
 * @waiting_ns: since when each search has found a request waiting, with nothing
 *	in the driver and nothing completed; or 0
 * @shut_out_ns: the same for a task that waits to enter the queue
 * @untimed: the requests that have ended with no time of ours
 * @untimed_ns: when that number was last found to have risen
 */
struct blklat_stuck_watch {
	struct blklat_stuck found;
	u64 searched_ns;
	u64 asked_ns;
	u64 logged_issued_ns;
	u64 logged_made_ns;
	u64 head;
	u64 head_ns;
	u64 waiting_ns;
	u64 shut_out_ns;
	u64 untimed;
	u64 untimed_ns;
};

struct blklat_disk;

/* Both need the disks' lock. This one logs the requests that have become stuck. */
void blklat_stuck_scan(struct blklat_disk *disk);
/* For a dump: any user can ask for one, and must not set the pace of searches. */
struct blklat_stuck blklat_stuck_recent(struct blklat_disk *disk);

#endif
