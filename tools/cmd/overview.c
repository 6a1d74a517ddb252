// SPDX-License-Identifier: GPL-2.0-only
#include "base/print.h"
#include "cmd/command.h"
#include "source/live.h"
#include "source/sysfs.h"
#include "version.h"
#include "view/json.h"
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

static int run(const struct args *args)
{
	struct live live;

	if (args_flag(args, "version"))
		return print_versions(args_flag(args, "json"));
	if (live_open(&live, args->operands,
		      PART_HISTS | PART_LINKS | PART_EVENTS))
		return EXIT_UNABLE;
	live_watch_link_errors(&live, &live.latest);
	find_mounts(&live.latest);

	if (args_flag(args, "json"))
		json_print(snapshot_json(&live.latest, JSON_HISTS | JSON_LINKS |
							       JSON_FINDINGS |
							       JSON_MOUNTS));
	else
		overview_print(&live.latest, live.selection.count);
	live_close(&live);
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
