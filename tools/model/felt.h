/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Which time to show. Programs feel the total, so views show that wherever the
 * wait in the kernel is a real part of it, and otherwise device time.
 */
#ifndef BLKLAT_MODEL_FELT_H
#define BLKLAT_MODEL_FELT_H

#include "model/track.h"

/* In these, @op may be ALL_OPS. */
enum blklat_time disk_felt_time(const struct disk *disk, unsigned int op);
/* It is the total even if the wait was long in only one of its moments. */
enum blklat_time track_felt_time(const struct track *track, unsigned int op);
enum blklat_time moment_felt_time(const struct moment *moment, unsigned int op);

/* How much of the total time was spent in the device, from 0 to 1; or NAN. */
double disk_device_share(const struct disk *disk, unsigned int op);
double moment_device_share(const struct moment *moment, unsigned int op);

/* Free these. */
struct hist disk_time_hist(const struct disk *disk, unsigned int op,
			   enum blklat_time time);
struct hist moment_time_hist(const struct moment *moment, unsigned int op,
			     enum blklat_time time);

/* "device", "queue" or "total". */
const char *time_name(enum blklat_time time);

#endif
