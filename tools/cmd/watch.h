/* SPDX-License-Identifier: GPL-2.0-only */
/* Windows by the clock, or for as long as a user's command runs. */
#ifndef BLKLAT_CMD_WATCH_H
#define BLKLAT_CMD_WATCH_H

#include "cmd/command.h"
#include "source/live.h"

#define INTERVAL_FLAG \
	{ "interval", 'i', "SECS", "one window every SECS, such as 1 or 250ms" }
#define COUNT_FLAG { "count", 'c', "N", "stop after N windows" }
#define PID_FLAG           \
	{ "pid", 0, "PID", \
	  "watch that process and its descendants, until it ends" }
#define FOR_FLAG { "for", 0, "TIME", "stop after TIME, such as 30s or 5m" }

/**
 * struct watch - when windows end, and who gets them
 * @interval_ns: 0 for a single window, which ends with @wrapped
 * @count: 0 for no limit
 * @duration_ns: 0 for no limit
 * @pid: a process whose end ends the last window, or 0
 * @wrapped: a command to run, whose end ends the last window; or NULL
 * @divert_output: its standard output goes to standard error
 * @keep_partial: a signal that ends the watch also ends a last window
 * @take: gets each window; any result but 0 ends the watch, and is its result
 * @wrapped_status: afterwards, @wrapped's exit status as a shell gives it
 */
struct watch {
	uint64_t interval_ns;
	uint64_t count;
	uint64_t duration_ns;
	pid_t pid;
	char **wrapped;
	bool divert_output;
	bool keep_partial;
	int (*take)(struct snapshot *window, void *data);
	void *data;
	int wrapped_status;
};

/*
 * From -i, -c, --for, --pid, --json and "-- CMD". A count alone means an interval
 * of 1 s.
 */
int watch_from_args(struct watch *watch, const struct args *args);
/* What to set a struct live's program_pid to, for the program's figures. */
pid_t watch_program_pid(const struct watch *watch);
/* The first window starts at @live's latest reading. */
int watch_run(struct watch *watch, struct live *live);

#endif
