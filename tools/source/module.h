/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * One conversation with the module. Each opens a socket of its own, so a reader
 * outlives a reload. They return 0 or a negative errno, and print no error.
 */
#ifndef BLKLAT_SOURCE_MODULE_H
#define BLKLAT_SOURCE_MODULE_H

#include "source/select.h"

/* What to read beyond each disk's settings and counters. */
enum part {
	PART_HISTS = 1 << 0,
	PART_LINKS = 1 << 1,
	PART_EVENTS = 1 << 2, /* left out, without an error, for a mere user */
	PART_SUPPLY = 1 << 3,
	PART_HEAT = 1 << 4, /* wakes the drives: see sensors.h */
	PART_CAUSES = 1 << 5, /* the queue's settings, and the layers over it */
	PART_NAMES =
		1
		<< 6, /* of volumes and mounts; for root, of processes and cgroups */
	PART_SPARE_IDLE = 1 << 7, /* an idle disk keeps the link that it had */
	PART_OWNERS =
		1 << 8, /* who does the I/O, which costs each request more */
	PART_OR_SYSFS = 1 << 15, /* with no module, links alone will do */
	PART_COUNTS = PART_HISTS | PART_LINKS | PART_EVENTS,
	PART_QUIET = PART_COUNTS | PART_CAUSES | PART_OWNERS | PART_NAMES,
	PART_ALL = PART_QUIET | PART_SUPPLY | PART_HEAT,
};

/* Leave a setting UNKNOWN to keep it. */
struct settings {
	uint64_t enabled;
	uint64_t slow_ns;
};

/* Read the counts since load, and the events that came after reading @before. */
int module_read(struct snapshot *snapshot, const struct selection *selection,
		unsigned int parts, const struct snapshot *before);
int module_set(const struct disk *disk, const struct settings *settings);

/* Say what an error from either means and what to do. Returns EXIT_UNABLE. */
int module_explain(int error);

#endif
