// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/print.h"
#include "check/load.h"
#include "check/text.h"
#include "cmd/watch.h"
#include "source/sysfs.h"
#include "view/json.h"

#define EVIDENCE (PART_HISTS | PART_LINKS | PART_EVENTS | PART_SENSORS)

static int show(const struct snapshot *window, const struct args *args)
{
	if (args_flag(args, "json"))
		json_print(snapshot_json(window, JSON_HISTS | JSON_LINKS |
							 JSON_FINDINGS));
	else
		checkups_print(window, args->operands[0]);
	return snapshot_has_fault(window) ? EXIT_FAULT : EXIT_FINE;
}

static void show_progress(const char *name, unsigned int seconds)
{
	unsigned int all = LOAD_PHASES * LOAD_PHASE_SECONDS;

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

/* Add a window's disks and events to @total, and free it. */
static void absorb(struct snapshot *total, struct snapshot *window)
{
	size_t i;

	snapshot_accumulate(total, window);
	for (i = 0; i < window->event_count; i++)
		*APPEND(total->events, total->event_count) = window->events[i];
	snapshot_free(window);
}

static int run_phase(struct snapshot *total, struct live *live,
		     const struct disk *chosen, enum load_phase phase)
{
	uint64_t began_ns = monotonic_ns();
	int error = load_disk(chosen->name, phase, show_progress);
	uint64_t took_ns = monotonic_ns() - began_ns;
	struct disk *disk, part = {};
	struct snapshot window;

	/* A disk that is going can no longer be opened, but is still listed. */
	if (phase != LOAD_SEQUENTIAL && (error == -ENXIO || error == -ENOENT))
		return explain_gone(chosen->name);
	if (error)
		return explain_load(chosen->name, error);
	if (live_next(live, &window))
		return EXIT_UNABLE;
	if (!window.disk_count) {
		snapshot_free(&window);
		return explain_gone(chosen->name);
	}

	disk_accumulate(&part, window.disks);
	/* Without the time that the sensors took, which can be seconds. */
	part.window_ns = took_ns;
	part.busy_ns = took_ns;
	absorb(total, &window);
	disk = snapshot_find(total, chosen->name);
	COPY_TEXT(disk->under, chosen->under);
	if (!disk->phases)
		disk->phases = alloc_zeroed(LOAD_PHASES, sizeof(struct disk));
	disk->phases[phase] = part;
	return 0;
}

/* With a reader of its own, so that "before" and "after" are this disk's. */
static int load_one(struct snapshot *total, struct disk *chosen)
{
	struct live live;
	int status;

	if (!chosen->enabled) {
		fail("%s is switched off, so nothing would be counted",
		     chosen->name);
		return remedy("Run \"sudo blklat set %s --on\" first.",
			      chosen->name);
	}
	if (live_open(&live, (char *[]){ chosen->name, NULL }, EVIDENCE))
		return EXIT_UNABLE;
	status = run_phase(total, &live, chosen, LOAD_SEQUENTIAL);
	if (!status)
		status = run_phase(total, &live, chosen, LOAD_RANDOM);
	live_close(&live);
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
	       (disk->link.type == LINK_PCIE && !has_sectors(disk));
}

static int check_under_load(struct live *live, const struct args *args)
{
	struct snapshot total = { .time_ns = live->latest.time_ns,
				  .host = live->latest.host };
	struct disk *disk;
	int status = 0;

	for_each_disk(disk, &live->latest) {
		/* What happened to it before is all that there is to judge. */
		if (is_dead(disk))
			disk_accumulate(APPEND(total.disks, total.disk_count),
					disk);
		/* Not an empty card reader, nor a loop device that awaits a use. */
		else if (args->operands[0] ||
			 (disk->enabled && has_sectors(disk)))
			status = worse(status, load_one(&total, disk));
	}
	if (total.disk_count || !status)
		status = worse(status, show(&total, args));
	snapshot_free(&total);
	return status;
}

static int keep_window(struct snapshot *window, void *kept)
{
	*(struct snapshot *)kept = *window;
	*window = (struct snapshot){};
	return 0;
}

static int check_command_run(struct live *live, const struct args *args)
{
	struct snapshot window = {};
	struct watch watch;
	int status = watch_from_args(&watch, args);

	watch.take = keep_window;
	watch.data = &window;
	if (!status)
		status = watch_run(&watch, live);
	if (watch.wrapped_status)
		fail("%s ended with status %d", args->wrapped[0],
		     watch.wrapped_status);
	if (!status)
		status = show(&window, args);
	if (live_report_gone(live))
		status = EXIT_FAULT;
	snapshot_free(&window);
	return status;
}

static int run(const struct args *args)
{
	bool load = args_flag(args, "load");
	struct live live;
	int status;

	if (load && args->wrapped)
		return args_fail(args, "give --load or a command, not both");
	if (live_open(&live, args->operands,
		      load ? PART_HISTS | PART_LINKS : EVIDENCE))
		return EXIT_UNABLE;

	if (load) {
		status = check_under_load(&live, args);
	} else if (args->wrapped) {
		status = check_command_run(&live, args);
	} else {
		live_watch_link_errors(&live, &live.latest);
		status = show(&live.latest, args);
	}
	live_close(&live);
	return status;
}

const struct command check_command = {
	.name = "check",
	.usage = "[DISK...] [--load] [--json] [-- CMD...]",
	.summary = "is a disk healthy and as fast as its link allows; if not, why",
	.about = "Judge each disk by what it has done since the module was loaded, or while CMD runs, or under a load of its own. The exit status is 1 if there is a warning or an error.",
	.example = "sudo blklat check --load nvme0n1",
	.flags = {
		{ "load", 0, NULL, "read each disk for 10 s; nothing is written" },
		JSON_FLAG,
	},
	.wraps = true,
	.run = run,
};
