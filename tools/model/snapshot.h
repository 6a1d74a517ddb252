/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What a source fills and a view shows. A reading of the module is the window
 * since it was loaded; any other window is the difference of two readings, or
 * the sum of shorter windows. Zeroed, a snapshot is empty.
 */
#ifndef BLKLAT_MODEL_SNAPSHOT_H
#define BLKLAT_MODEL_SNAPSHOT_H

#include "model/disk.h"
#include "model/event.h"
#include "model/program.h"

struct host {
	char kernel[72];
	char board[96];
	char module_version[24];
	/* A Raspberry Pi's alarm. @undervoltage counts only if it was read. */
	enum sensor_state supply;
	bool undervoltage;
};

struct mount_point {
	char disk[DISK_NAME_SIZE];
	char *path;
};

/**
 * struct snapshot - some disks over a window of time
 * @time_ns: the window's end, since 1970
 * @clock_ns: the same on the monotonic clock
 * @since_load: it is a reading, so its start is not of the user's choosing
 * @partial: it says nothing of the disks that it lacks
 * @instance: new with each load of the module; 0 if not known
 * @program: the one that was watched, if any
 * @disks: in the natural order of their names
 * @gone: in a reading, the drives that are away, with what outlasts that
 * @mounts: only where a command has asked for them
 * @has_events: the log was read; that takes root
 * @events: those of @disks in this window, oldest first
 * @events_dropped: how many events, of all disks, the log did not keep
 * @events_logged: the module's count since load, from which the next read
 *	of the log goes on; so is @events_skipped
 */
struct snapshot {
	uint64_t time_ns;
	uint64_t clock_ns;
	bool since_load;
	bool partial;
	bool has_events;
	uint64_t instance;
	struct host host;
	struct program program;
	uint64_t percpu_bytes;
	uint64_t percpu_limit_bytes;

	struct disk *disks;
	size_t disk_count;
	struct disk *gone;
	size_t gone_count;
	struct mount_point *mounts;
	size_t mount_count;

	struct event *events;
	size_t event_count;
	uint64_t events_dropped;
	uint64_t events_logged;
	uint64_t events_skipped;
};

#define for_each_disk(disk, snapshot) \
	for_each(disk, (snapshot)->disks, (snapshot)->disk_count)

void snapshot_sort(struct snapshot *snapshot);
/* Needs the disks in order. Returns NULL if there is none of that name. */
struct disk *snapshot_find(const struct snapshot *snapshot, const char *name);
/* The same drive as @disk, present or gone and under any name, or NULL. */
struct disk *snapshot_find_drive(const struct snapshot *snapshot,
				 const struct disk *disk);

/* Set @event against the threshold of its disk, if that is still the same. */
void snapshot_place_event(const struct snapshot *snapshot, struct event *event);

/* Fill @window with what lies between two readings, and with no events. */
void snapshot_between(struct snapshot *window, const struct snapshot *before,
		      const struct snapshot *now);
void snapshot_free(struct snapshot *snapshot);

#endif
