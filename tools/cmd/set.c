// SPDX-License-Identifier: GPL-2.0-only
#include "base/print.h"
#include "base/units.h"
#include "cmd/command.h"
#include "source/live.h"
#include "view/json.h"
#include "view/notes.h"

#define SLOW_MIN_NS NS_PER_US
#define SLOW_MAX_NS (3600 * NS_PER_S)

static int parse_settings(struct settings *settings, const struct args *args)
{
	bool on = args_flag(args, "on"), off = args_flag(args, "off");
	const char *slow = args_flag(args, "slow");

	settings->enabled = on || off ? on : UNKNOWN;
	settings->slow_ns = UNKNOWN;
	if (!args->operands[0])
		return args_fail(args, "name the disk to set");
	if (on && off)
		return args_fail(args, "give --on or --off, not both");
	if (slow && (!parse_duration(slow, 0, &settings->slow_ns) ||
		     settings->slow_ns < SLOW_MIN_NS ||
		     settings->slow_ns > SLOW_MAX_NS))
		return args_fail(
			args,
			"--slow takes a time from 1us to 1h with its unit, such as 50ms, not \"%s\"",
			slow);
	return 0;
}

static int apply(struct disk *disk, const struct settings *settings)
{
	int error;

	if (settings->enabled == UNKNOWN && settings->slow_ns == UNKNOWN)
		return 0;
	error = module_set(disk, settings);
	if (error)
		return module_explain(error);
	if (settings->enabled != UNKNOWN)
		disk->enabled = settings->enabled;
	if (settings->slow_ns != UNKNOWN)
		disk->slow_ns = settings->slow_ns;
	return 0;
}

static int run(const struct args *args)
{
	struct settings settings;
	SCOPED(live, live) = {};
	struct disk *disk;

	if (parse_settings(&settings, args) ||
	    live_open(&live, args->operands, 0))
		return EXIT_UNABLE;

	for_each_disk(disk, &live.latest)
		if (apply(disk, &settings))
			return EXIT_UNABLE;
	if (args_flag(args, "json")) {
		json_print(snapshot_json(&live.latest, 0));
		return EXIT_FINE;
	}
	stacking_print(&live.latest);
	for_each_disk(disk, &live.latest)
		say(0, "%s is switched %s; a request is slow past %s.",
		    disk->name, disk->enabled ? "on" : "off",
		    duration(disk->slow_ns).text);
	return EXIT_FINE;
}

const struct command set_command = {
	.name = "set",
	.usage = "DISK... [--slow TIME] [--on|--off] [--json]",
	.summary = "switch a disk on or off, or set what counts as slow",
	.about = "Change a disk's settings, which takes root, or with no option show them. They last until the disk goes or the module is unloaded.",
	.example = "sudo blklat set nvme0n1 --slow 5ms",
	.flags = {
		{ "slow", 0, "TIME", "log requests that take longer, such as 50ms" },
		{ "on", 0, NULL, "count this disk's requests" },
		{ "off", 0, NULL, "stop counting them; the counts so far stay" },
		JSON_FLAG,
	},
	.run = run,
};
