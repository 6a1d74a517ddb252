// SPDX-License-Identifier: GPL-2.0-only
/* The run of "check --load": each second of it is a window. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "capture/recording.h"
#include "cmd/check_load.h"
#include "link/transport.h"
#include "source/load.h"
#include "source/sysfs.h"

/**
 * struct loading - where the windows go, and the disk that is under load
 * @recording: has no path without -o
 * @start: kept back until the first second has passed, so that a disk that
 *	cannot be read is not reported on
 */
struct loading {
	struct timeline *timeline;
	struct recording recording;
	int write_status;

	const struct disk *disk;
	struct live *live;
	struct snapshot start;
	enum load_phase phase;
	int status;
};

static void show_progress(const char *name, unsigned int seconds)
{
	unsigned int all = LOAD_RANDOM * LOAD_PHASE_SECONDS;

	if (!isatty(STDERR_FILENO)) {
		if (seconds == 1)
			fprintf(stderr, "Reading %s for %u s\n", name, all);
	} else if (seconds < all) {
		fprintf(stderr, "\rReading %s: %u of %u s ", name, seconds,
			all);
	} else {
		fprintf(stderr, "\r%*s\r", SCREEN_COLUMNS - 1, "");
	}
}

static int explain_load(const char *name, int error)
{
	fail("cannot read %s: %s", name, strerror(-error));
	if (error == -EACCES || error == -EPERM)
		return remedy(
			"--load opens the disk, read-only. Run it again with sudo.");
	return remedy(
		"Check that it has a medium and a node in /dev, or leave out --load.");
}

static int explain_gone(const char *name)
{
	fail("%s went away while it was being read", name);
	remedy("Check its power and its connections. \"sudo blklat events\" and dmesg say what came before.");
	return EXIT_FAULT;
}

/* A file that cannot be written to costs the capture, but not the check. */
static void keep(struct loading *loading, struct snapshot *window)
{
	window->partial = true;
	timeline_add(loading->timeline, window);
	if (loading->recording.path && !loading->write_status)
		loading->write_status =
			recording_add(window, &loading->recording);
}

static void take_load_window(struct loading *loading)
{
	SCOPED(snapshot, window) = {};

	loading->status = loading->status ?: live_next(loading->live, &window);
	if (!loading->status && !window.disk_count)
		loading->status = explain_gone(loading->disk->name);
	if (loading->status)
		return;
	if (loading->start.disk_count && !loading->phase) {
		loading->start.clock_ns = window.clock_ns;
		return;
	}
	if (loading->start.disk_count)
		keep(loading, &loading->start);
	snapshot_free(&loading->start);
	window.disks->phase = loading->phase;
	COPY_TEXT(window.disks->under, loading->disk->under);
	COPY_TEXT(window.disks->volume, loading->disk->volume);
	keep(loading, &window);
}

static void pass_second(unsigned int seconds, void *data)
{
	struct loading *loading = data;

	show_progress(loading->disk->name, seconds);
	if (seconds % LOAD_PHASE_SECONDS)
		take_load_window(loading);
}

static int run_phase(struct loading *loading, enum load_phase phase)
{
	const char *name = loading->disk->name;
	int error;

	/* The time that the sensors took, which can be seconds, is in no phase. */
	loading->phase = LOAD_NONE;
	take_load_window(loading);
	if (loading->status)
		return loading->status;

	loading->phase = phase;
	error = load_disk(name, phase, pass_second, loading);
	/* A disk that is going can no longer be opened, but is still listed. */
	if (phase != LOAD_SEQUENTIAL && (error == -ENXIO || error == -ENOENT))
		return explain_gone(name);
	if (error)
		return explain_load(name, error);
	loading->live->ending = phase == LOAD_RANDOM;
	take_load_window(loading);
	return loading->status;
}

/* With a reader of its own, so that "before" and "after" are this disk's. */
static int load_one(struct loading *loading, struct disk *chosen,
		    unsigned int parts)
{
	SCOPED(live, live) = {};
	int status;

	if (!chosen->enabled) {
		fail("%s is switched off, so nothing would be counted",
		     chosen->name);
		return remedy("Run \"sudo blklat set %s --on\" first.",
			      chosen->name);
	}
	if (live_open(&live, (char *[]){ chosen->name, NULL }, parts))
		return EXIT_UNABLE;
	loading->disk = chosen;
	loading->live = &live;
	loading->status = 0;
	loading->start = live_start(&live);
	status = run_phase(loading, LOAD_SEQUENTIAL) ?:
			 run_phase(loading, LOAD_RANDOM);
	snapshot_free(&loading->start);
	return status;
}

static bool has_sectors(const struct disk *disk)
{
	long long sectors;

	return sysfs_read_number(&sectors, SYS_BLOCK "/%s/size", disk->name) &&
	       sectors;
}

/* An NVMe drive whose reset failed stays listed, with no sectors. */
static bool is_dead(const struct disk *disk)
{
	return link_judge(&disk->link).verdict == VERDICT_DOWN ||
	       (transports[disk->link.type]->fixed_medium &&
		!has_sectors(disk));
}

/* What happened to it before is all that there is to judge. */
static void add_dead(struct loading *loading, const struct live *live,
		     struct disk *disk)
{
	const struct snapshot *total = &loading->timeline->total;
	struct snapshot past = live->latest;
	const struct event *event;

	past.disks = disk;
	past.disk_count = 1;
	past.clock_ns = total->clock_ns;
	past.time_ns = total->time_ns;
	past.events = NULL;
	past.event_count = 0;
	for_each(event, live->latest.events, live->latest.event_count)
		if (!strcmp(event->disk, disk->name))
			*APPEND(past.events, past.event_count) = *event;
	keep(loading, &past);
	free(past.events);
}

int load_disks(struct timeline *timeline, struct live *live,
	       const struct args *args)
{
	const char *path = args_flag(args, "output");
	struct loading loading = {
		.timeline = timeline,
		.recording = { path, args_flag(args, "force"),
			       .names = args_flag(args, "names") },
	};
	struct snapshot start = { .time_ns = live->latest.time_ns,
				  .clock_ns = live->latest.clock_ns,
				  .host = live->latest.host,
				  .has_events = live->latest.has_events };
	struct disk *disk;
	int status = 0;

	if (path && recording_open(&loading.recording))
		return EXIT_UNABLE;
	if (path)
		loading.write_status = recording_start(&loading.recording,
						       &start, NS_PER_S, true);
	timeline_start(timeline, &start);
	for_each_disk(disk, &live->latest) {
		if (is_dead(disk))
			add_dead(&loading, live, disk);
		/* Not an empty card reader, nor a loop device that awaits a use. */
		else if (timeline->named ||
			 (disk->enabled && has_sectors(disk)))
			status = worse_status(status, load_one(&loading, disk,
							       live->parts));
	}
	if (path)
		status = worse_status(status,
				      recording_close(&loading.recording));
	return worse_status(status, loading.write_status);
}
