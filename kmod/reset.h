/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BLKLAT_RESET_H
#define BLKLAT_RESET_H

#include <linux/device.h>

/**
 * struct blklat_reset - the watch on a disk's NVMe controller
 * @controller: the disk's parent, or NULL if that is no NVMe controller
 * @halted_ns: since when the monitor has found the queue halted, or 0
 * @counted: for this many more looks at a running queue, a start of the
 *	controller ends a reset that has been counted by its halt
 * @excused: for this many, it is its first or follows a system sleep, and is no
 *	reset
 */
struct blklat_reset {
	const struct device *controller;
	u64 halted_ns;
	unsigned int counted;
	unsigned int excused;
};

struct blklat_disk;

int blklat_resets_init(void);
void blklat_resets_exit(void);

/* These need the disks' lock. */
void blklat_reset_attach(struct blklat_disk *disk, bool just_started);
void blklat_resets_collect(void);
void blklat_reset_poll(struct blklat_disk *disk);
bool blklat_reset_halts(const struct blklat_disk *disk);
u64 blklat_resetting_ns(const struct blklat_disk *disk);

#endif
