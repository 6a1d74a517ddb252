/* SPDX-License-Identifier: GPL-2.0-only */
/* What is kept of a drive while it is away, and handed back when it returns. */
#ifndef BLKLAT_PAST_H
#define BLKLAT_PAST_H

#include "stats.h"

#define BLKLAT_GONE 32

/**
 * struct blklat_past - a drive's record, over all the disks that it has been
 * @identity: a hash of what tells it from other drives, or 0 with nothing
 * @first_id: the id of the first of those disks
 * @name: that of the latest to go away, or ""
 * @drops: how often it went away
 * @last_drop_ns: since boot like the other times, or 0 for never
 * @previous_drop_ns: the drop before that one
 * @unclean_drop_ns: the latest at which it was in use, or had just failed a request
 * @last_error_ns: on the disks that went away, like the next three
 * @last_timeout_ns: the latest timeout
 * @errors: by operation
 * @timeouts: by operation
 * @resets: of its controller, the present disk's included
 * @last_reset_ns: when the latest was noticed
 * @longest_reset_ns: a lower bound; 0 if none lasted for two looks
 */
struct blklat_past {
	u64 identity;
	u64 first_id;
	char name[DISK_NAME_LEN];
	u64 drops;
	u64 last_drop_ns;
	u64 previous_drop_ns;
	u64 unclean_drop_ns;
	u64 last_error_ns;
	u64 last_timeout_ns;
	u64 errors[BLKLAT_OPS];
	u64 timeouts[BLKLAT_OPS];
	u64 resets;
	u64 last_reset_ns;
	u64 longest_reset_ns;
};

/* The drives that are away, under the disks' lock. One with no drops is free. */
extern struct blklat_past blklat_gone[BLKLAT_GONE];

struct blklat_disk;

/* These need the disks' lock. */
void blklat_past_resume(struct blklat_disk *disk);
void blklat_past_keep(const struct blklat_disk *disk);

#endif
