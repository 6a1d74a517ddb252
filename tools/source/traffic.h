/* SPDX-License-Identifier: GPL-2.0-only */
/* The kernel's own counts of all disks and volumes, chosen or not. */
#ifndef BLKLAT_SOURCE_TRAFFIC_H
#define BLKLAT_SOURCE_TRAFFIC_H

#include "model/sample.h"

/* Zeroed, it has not been read. @traffic is since the reading before. */
struct traffic_meter {
	struct traffic traffic;
	struct device_counts *devices;
	size_t count;
	uint64_t clock_ns;
};

/* Read, unless that was done for @now_ns already. */
const struct traffic *traffic_read(struct traffic_meter *meter,
				   uint64_t now_ns);
void traffic_meter_free(struct traffic_meter *meter);

#endif
