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

static int show(struct live *live, const struct args *args)
{
	bool json = args_flag(args, "json");
	struct watch watch = {
		.interval_ns = FOLLOW_INTERVAL_NS,
		.keep_partial = true,
		.take = show_news,
		.data = &json,
	};

	if (!live->latest.has_events) {
		fail("the event log shows sector numbers, so reading it needs root");
		return remedy(
			"Run \"sudo blklat events\". Without root, \"blklat check\" gives the counts.");
	}
	if (json)
		json_print(snapshot_json(&live->latest, JSON_EVENTS));
	else
		events_print(&live->latest, args->operands[0], false);
	if (!args_flag(args, "follow"))
		return 0;

	live->survives_unload = true;
	return flush_output() ?: watch_run(&watch, live);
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
	struct live live;
	int status;

	if (live_open(&live, args->operands, PART_EVENTS))
		return hint_if_gone(args->operands);
	status = show(&live, args);
	live_close(&live);
	return status;
}

const struct command events_command = {
	.name = "events",
	.usage = "[DISK...] [--follow] [--json]",
	.summary = "slow, failed and stuck requests, and link changes",
	.about = "Show the log that the module has kept since it was loaded: requests that were slow, failed, timed out or got stuck, links that changed, NVMe resets, and disks that came or went. It needs root.",
	.example = "sudo blklat events nvme0n1 --follow",
	.flags = {
		{ "follow", 'f', NULL, "go on, and show events as they happen" },
		JSON_FLAG,
	},
	.run = run,
};
