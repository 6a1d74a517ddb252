// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/print.h"
#include "check/json.h"
#include "check/load.h"
#include "check/text.h"
#include "cmd/watch.h"
#include "link/transport.h"
#include "source/sysfs.h"

/*
 * A disk under load. Each second of it is a window of @timeline. @start is kept
 * back until the first, so that a disk that cannot be read is not reported on.
 */
struct loading {
	struct timeline *timeline;
	struct live live;
	struct snapshot start;
	const struct disk *disk;
	enum load_phase phase;
	int status;
};

static int show(struct timeline *timeline, const struct args *args)
{
	timeline_finish(timeline);
	if (args_flag(args, "json"))
		json_print(checkups_json(timeline, 0));
	else
		checkups_print(timeline);
	return timeline_has_fault(timeline) ? EXIT_FAULT : EXIT_FINE;
}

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
	remedy("Check its supply and cable. \"sudo blklat events\" and dmesg say what came before.");
	return EXIT_FAULT;
}

static void take_load_window(struct loading *loading)
{
	SCOPED(snapshot, window) = {};

	loading->status = loading->status ?: live_next(&loading->live, &window);
	if (!loading->status && !window.disk_count)
		loading->status = explain_gone(loading->disk->name);
	if (loading->status)
		return;
	if (loading->start.disk_count && !loading->phase) {
		loading->start.clock_ns = window.clock_ns;
		return;
	}
	if (loading->start.disk_count)
		timeline_start(loading->timeline, &loading->start);
	snapshot_free(&loading->start);
	window.disks->phase = loading->phase;
	COPY_TEXT(window.disks->under, loading->disk->under);
	window.partial = true;
	timeline_add(loading->timeline, &window);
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
	loading->live.ending = phase == LOAD_RANDOM;
	take_load_window(loading);
	return loading->status;
}

/* With a reader of its own, so that "before" and "after" are this disk's. */
static int load_one(struct timeline *timeline, struct disk *chosen)
{
	struct loading loading = { timeline, .disk = chosen };
	int status;

	if (!chosen->enabled) {
		fail("%s is switched off, so nothing would be counted",
		     chosen->name);
		return remedy("Run \"sudo blklat set %s --on\" first.",
			      chosen->name);
	}
	if (live_open(&loading.live, (char *[]){ chosen->name, NULL },
		      PART_ALL))
		return EXIT_UNABLE;
	loading.start = live_start(&loading.live);
	status = run_phase(&loading, LOAD_SEQUENTIAL) ?:
			 run_phase(&loading, LOAD_RANDOM);
	snapshot_free(&loading.start);
	live_close(&loading.live);
	return status;
}

/* Across disks, a fault outranks being unable to check. */
static int worse(int status, int other)
{
	return status == EXIT_FAULT || !other ? status : other;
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
static void add_dead(struct timeline *timeline, const struct live *live,
		     struct disk *disk)
{
	struct snapshot past = live->latest;

	past.disks = disk;
	past.disk_count = 1;
	past.partial = true;
	past.clock_ns = max_u64(past.clock_ns, timeline->total.clock_ns);
	past.time_ns = max_u64(past.time_ns, timeline->total.time_ns);
	timeline->only_disk = disk->name;
	timeline_add(timeline, &past);
	timeline->only_disk = NULL;
}

static int check_under_load(struct timeline *timeline, struct live *live,
			    const struct args *args)
{
	struct disk *disk;
	int status = 0;

	timeline->total.host = live->latest.host;
	timeline->total.time_ns = live->latest.time_ns;
	for_each_disk(disk, &live->latest) {
		if (is_dead(disk))
			add_dead(timeline, live, disk);
		/* Not an empty card reader, nor a loop device that awaits a use. */
		else if (timeline->named ||
			 (disk->enabled && has_sectors(disk)))
			status = worse(status, load_one(timeline, disk));
	}
	if (timeline->total.disk_count || !status)
		status = worse(status, show(timeline, args));
	return status;
}

static int add_window(struct snapshot *window, void *timeline)
{
	timeline_add(timeline, window);
	return 0;
}

/* In the windows that "record" would write, so that "report" agrees. */
static int check_command_run(struct timeline *timeline, struct live *live,
			     const struct args *args)
{
	SCOPED(snapshot, start) = live_start(live);
	struct watch watch;
	int status = watch_from_args(&watch, args);

	watch.interval_ns = NS_PER_S;
	watch.take = add_window;
	watch.data = timeline;
	timeline_start(timeline, &start);
	status = status ?: watch_run(&watch, live);
	if (watch.wrapped_status)
		fail("%s ended with status %d", args->wrapped[0],
		     watch.wrapped_status);
	return status ?: show(timeline, args);
}

static int run(const struct args *args)
{
	SCOPED(timeline, timeline) = { .named = args->operands[0] };
	bool load = args_flag(args, "load");
	struct live live;
	int status;

	if (load && args->wrapped)
		return args_fail(args, "give --load or a command, not both");
	if (live_open(&live, args->operands, PART_ALL))
		return EXIT_UNABLE;

	if (load) {
		status = check_under_load(&timeline, &live, args);
	} else if (args->wrapped) {
		status = check_command_run(&timeline, &live, args);
	} else {
		timeline = live_since_load(&live);
		status = show(&timeline, args);
	}
	live_close(&live);
	return status;
}

const struct command check_command = {
	.name = "check",
	.usage = "[DISK...] [--load] [--json] [-- CMD...]",
	.summary = "is a disk healthy and as fast as its link allows; if not, why",
	.about = "Judge each disk by what it has done since the module was loaded, or while CMD runs, or in a read benchmark (--load). The exit status is 1 if there is a warning or an error, and 2 if a named disk could not be checked.",
	.example = "sudo blklat check --load nvme0n1",
	.flags = {
		{ "load", 0, NULL, "benchmark each disk: 10 s of sequential and random reads; nothing is written" },
		JSON_FLAG,
	},
	.wraps = true,
	.run = run,
};
