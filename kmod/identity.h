/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BLKLAT_IDENTITY_H
#define BLKLAT_IDENTITY_H

#include <linux/blkdev.h>

/* The same for a drive each time it comes, under any name; 0 if unknowable. */
u64 blklat_identity(struct gendisk *gendisk);

#endif
