/* SPDX-License-Identifier: GPL-2.0-only */
/* The facts of a SATA disk, all from sysfs. A speed is 1 to 3, or 0 if unknown. */
#ifndef BLKLAT_LINK_SATA_H
#define BLKLAT_LINK_SATA_H

#include "link/fields.h"

#define SATA_MAX_GEN 3
/* The kernel keeps no more of a drive's errors than this. */
#define SATA_KEPT_ERRORS 32

/**
 * struct sata_link - a drive's link to its port or port multiplier
 * @address: as "link1", or "link1.2" behind a multiplier
 * @host: its SCSI host, which has the @policy on power saving, or none
 * @gen: the speed at the last reset
 * @drive_gen: the best that the drive claims
 * @set_gen: the most that firmware or libata.force allows
 * @limit_gen: the most that the kernel now allows
 * @counted: the kernel's list of errors could be read
 * @errors_ms: the bus errors among those, by the kernel's own clock
 * @rise: how many came within the link's window
 */
struct sata_link {
	char address[LINK_NAME_SIZE];
	char host[LINK_NAME_SIZE];
	char policy[LINK_NAME_SIZE];
	uint32_t gen, drive_gen, set_gen, limit_gen;
	bool counted;
	uint32_t nr_errors;
	uint64_t errors_ms[SATA_KEPT_ERRORS];
	uint64_t rise;
};

#endif
