/* SPDX-License-Identifier: GPL-2.0-only */
/* A machine, a load and some faults drawn from a seed, and the truth about them. */
#ifndef TESTS_WORLD_H
#define TESTS_WORLD_H

#include "check/sim.h"

enum fault {
	ERRORS,
	REFUSALS, /* of discards */
	FAILOVERS,
	TIMEOUTS,
	RESETS,
	DROPS,
	HANG,
	STALL,
	PERIODIC,
	WAKES,
	STEP,
	SPELL,
	REGION,
	HEAT,
	UNDERVOLTAGE,
	WEAR,
	FAILING,
	LINK_FELL,
	LINK_ERRORS,
	LINK_DEAD,
	IO_MAX,
	FAULTS
};

/* @physical: it has contacts and firmware. A hard disk is @rotational. */
struct kind {
	const char *name;
	enum link_type link;
	bool physical, rotational;
	double base_ms;
	unsigned int depth;
};

/**
 * struct world - what is so, whether blklat can see it or not
 * @seen: what blklat holds
 * @plain: that is one reading since load, and not a run
 * @loaded: the run is that of "check --load"
 * @aspm: the PCIe link's control bits
 * @latches: its ends keep error bits
 * @reports: the kernel counts those errors
 */
struct world {
	unsigned long seed;
	const struct kind *kind;
	const char *scheduler;
	bool has[FAULTS], healthy;
	bool plain, loaded, root, off, untimed, iostats, sensors, settings;
	bool discards, pi, latches, reports;
	unsigned int aspm, max_kb, read_ahead_kb;
	enum blklat_place hangs_in;
	struct sim sim;
	struct timeline seen;
};

extern struct world world;

/* Replace @world, and put what blklat makes of it in @checkup. */
void make_world(unsigned long seed);

#endif
