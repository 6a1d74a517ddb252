/* SPDX-License-Identifier: GPL-2.0-only */
/* The probes that count who sends I/O. All of these need the readers' lock. */
#ifndef BLKLAT_OWNER_PROBE_H
#define BLKLAT_OWNER_PROBE_H

#include "owner_table.h"

/* Each has a bit in an entry's programs. */
#define BLKLAT_READERS 32

/*
 * Either does nothing if that is how they are already. Neither waits for running
 * probes: that wait is for other tracers' too, which may fault on a hung disk.
 */
int blklat_owner_probes_start(void);
void blklat_owner_probes_stop(void);

/*
 * Mark as @reader's the processes that are or descend from @program, which may
 * be NULL. It is only compared, and holds for all that comes after the next drain.
 */
void blklat_owner_probes_follow(unsigned int reader, const struct pid *program);
/* Pass to @take all that has been counted since the last time. */
void blklat_owner_probes_drain(void (*take)(const struct blklat_owner *owner));

#endif
