// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "base/print.h"
#include "cmd/watch.h"
#include "source/sysfs.h"
#include "view/events.h"
#include "view/json.h"

/* The module sends no notifications, since anyone could listen to them. */
#define FOLLOW_INTERVAL_NS (200 * NS_PER_MS)

static int show_news(struct snapshot *window, void *json)
{
	if (!window->event_count && !window->events_dropped)
		return 0;
	if (*(bool *)json)
		json_print(snapshot_json(window, JSON_EVENTS));
	else
		events_print_news(window, false);
	return 0;
}

/* The log reaches back to the module's load, or at least as far as it shows. */
static int keep_slice(struct snapshot *log, struct slice slice)
{
	size_t count = log->event_count;
	const struct event *event;
	const struct disk *disk;
	struct period found = {};
	uint64_t age_ns = 0;

	slice_resolve(&slice, log->time_ns);
	for_each_disk(disk, log)
		age_ns = max_u64(age_ns, disk->window_ns);
	slice.kept = (struct period){ log->time_ns - age_ns, log->time_ns };
	if (count && log->events->time_ns < slice.kept.from_ns)
		slice.kept.from_ns = log->events->time_ns;
	log->event_count = 0;
	for_each(event, log->events, count)
		if (event->time_ns >= slice.asked.from_ns &&
		    event->time_ns <= slice.asked.to_ns)
			log->events[log->event_count++] = *event;
	if (slice.asked.from_ns <= slice.kept.to_ns &&
	    slice.asked.to_ns >= slice.kept.from_ns)
		found = slice.kept;
	return slice_explain(&slice, "The module's log", found);
}

/* A disk that has dropped off is the one that its owner most wants to ask about. */
static int hint_if_gone(char *const *disks)
{
	for (; *disks; disks++)
		if ((!strchr(*disks, '/') || !strncmp(*disks, "/dev/", 5)) &&
		    !sysfs_exists("/dev/%s", basename(*disks)))
			return remedy(
				"For a disk that has gone away, run \"sudo blklat events\" with no name.");
	return EXIT_UNABLE;
}

static int run(const struct args *args)
{
	bool json = args_flag(args, "json"), follow = args_flag(args, "follow");
	struct watch watch = { FOLLOW_INTERVAL_NS, .keep_partial = true,
			       .take = show_news, .data = &json };
	SCOPED(live, live) = {};

	if (follow && args_flag(args, "until"))
		return args_fail(args, "give only one of --follow and --until");
	if (live_open(&live, args->operands, PART_EVENTS))
		return hint_if_gone(args->operands);
	if (!live.latest.has_events) {
		fail("the event log shows sector numbers, so reading it needs root");
		return remedy(
			"Run \"sudo blklat events\". Without root, \"blklat check\" gives the counts.");
	}
	if (keep_slice(&live.latest, (struct slice)ARGS_SLICE(args)))
		return EXIT_UNABLE;
	if (json)
		json_print(snapshot_json(&live.latest, JSON_EVENTS));
	else
		events_print(&live.latest, args->operands[0], false);
	if (!follow)
		return 0;

	live.survives_unload = true;
	return flush_output() ?: watch_run(&watch, &live);
}

const struct command events_command = {
	.name = "events",
	.usage = "[DISK...] [--since T] [--until T] [--follow] [--json]",
	.summary = "slow, failed and stuck requests, and link changes",
	.about = "Show the log that the module has kept since it was loaded: requests that were slow, failed, timed out or got stuck, links that changed, NVMe resets, and disks that came or went. It needs root.",
	.example = "sudo blklat events nvme0n1 --follow",
	.flags = {
		{ "follow", 'f', NULL, "go on, and show events as they happen" },
		SLICE_FLAGS,
		JSON_FLAG,
	},
	.run = run,
};
