// SPDX-License-Identifier: GPL-2.0-only
#include "base/print.h"
#include "cmd/command.h"
#include "source/live.h"
#include "source/sysfs.h"
#include "version.h"
#include "view/checkup.h"
#include "view/overview.h"

/* From sysfs, which loads nothing and knows a module of any version. */
static int print_versions(bool as_json)
{
	char module[64];
	bool loaded = sysfs_read(module, sizeof(module),
				 "/sys/module/blklat/version");

	if (as_json) {
		json_print(json_pack("{si ss s{so}}", "schema", JSON_SCHEMA,
				     "version", BLKLAT_VERSION, "module",
				     "version", json_text(module)));
	} else {
		say(0, "blklat %s", BLKLAT_VERSION);
		say(0, "module %s", loaded ? module : "not loaded");
	}
	return EXIT_FINE;
}

static void show(const struct timeline *timeline, bool as_json)
{
	SCOPED(judgement, judgement) = judge(timeline);

	if (as_json)
		json_print(checkups_json(&judgement, JSON_MOUNTS));
	else
		overview_print(&judgement);
}

static int run(const struct args *args)
{
	SCOPED(timeline, timeline) = {};
	SCOPED(live, live) = {};

	if (args_flag(args, "version"))
		return print_versions(args_flag(args, "json"));
	if (live_open(&live, args->operands,
		      PART_COUNTS | PART_CAUSES | PART_NAMES))
		return EXIT_UNABLE;
	timeline = live_since_load(&live);
	find_mounts(&timeline.total);

	show(&timeline, args_flag(args, "json"));
	return EXIT_FINE;
}

const struct command overview_command = {
	.usage = "[COMMAND] [DISK...] [OPTION...]",
	.about =
		"With no command, show a line for each disk: what is mounted from it, its link, and how long its requests take. DISK is a name (nvme0n1, nvme0), a device (/dev/nvme0n1p2), or any path on a mounted file system (/).",
	.example = "blklat /",
	.flags = {
		JSON_FLAG,
		{ "version", 'V', NULL, "show this program's version, and the module's" },
	},
	.run = run,
};
