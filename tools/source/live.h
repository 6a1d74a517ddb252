/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * This machine's disks as a source of snapshots. Each function that can fail
 * says why, and returns EXIT_UNABLE.
 */
#ifndef BLKLAT_SOURCE_LIVE_H
#define BLKLAT_SOURCE_LIVE_H

#include "model/timeline.h"
#include "source/module.h"
#include "source/mounts.h"
#include "source/owners.h"
#include "source/sampler.h"

/**
 * struct live - a reader of the module
 * @program_pid: set it before live_open(): the root of the program to watch,
 *	which is our own pid for a command that we will start, or 0 for none
 * @selection: it may have disks before live_open(), which adds to them
 * @parts: see enum part; it may be changed between readings
 * @survives_unload: a module that has gone gives empty windows, not an error
 * @forgets: no window is kept past the next, so its names can be freed
 * @ending: the next window is the last of a run
 * @supply: what the alarm has shown since the latest window
 * @supply_due_ns: when to read it next, on the monotonic clock, as is @heat_due_ns
 * @latest: the latest reading, which is the window since load
 */
struct live {
	pid_t program_pid;
	struct selection selection;
	unsigned int parts;
	bool survives_unload;
	bool forgets;
	bool ending;
	struct host supply;
	uint64_t supply_due_ns;
	uint64_t heat_due_ns;
	struct snapshot latest;
	struct mounts mounts;
	struct ledger ledger;
	struct sampler sampler;
};

/* Take the first reading of @disks (none means all). Free @live either way. */
int live_open(struct live *live, char *const *disks, unsigned int parts);
/* The latest reading, to be judged as it stands. See live_watch_link_errors(). */
struct timeline live_since_load(struct live *live);
/* A window of no length, with which a run begins. Free it. */
struct snapshot live_start(struct live *live);
/*
 * Between windows, read the supply's alarm if that is due. Returns when to call
 * again, or UNKNOWN for never.
 */
uint64_t live_watch_supply(struct live *live);
/* Read again, and give the window since the reading before. Free it. */
int live_next(struct live *live, struct snapshot *window);
/* The same, but it prints nothing and returns an error for module_explain(). */
int live_next_quietly(struct live *live, struct snapshot *window);
/*
 * Where a link in @snapshot has counted errors, watch it for two seconds to
 * tell old errors from rising ones. Otherwise return at once.
 */
void live_watch_link_errors(const struct live *live, struct snapshot *snapshot);
/* Warn of the named disks that went in the last window. */
void live_report_gone(const struct live *live);
void live_free(struct live *live);

#endif
