// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "cmd/check_load.h"
#include "cmd/watch.h"
#include "report/report.h"
#include "view/checkup.h"

/* A disk that was named must have been checked, and so must at least one. */
static int insist_on_checked(const struct timeline *timeline)
{
	const struct disk *disk;
	bool any = false;
	int status = 0;

	for_each_disk(disk, &timeline->total) {
		if (!why_not_checked(disk))
			any |= timeline_shows(timeline, disk);
		else if (timeline->named)
			status = fail("%s was not checked: %s", disk->name,
				      why_not_checked(disk));
	}
	if (!status && any)
		return EXIT_FINE;
	if (!status)
		fail("no disk was checked");
	return remedy(
		"\"sudo blklat set DISK --on\" switches a disk on, and requests that start after that are timed.");
}

static int show(struct timeline *timeline, const struct args *args)
{
	SCOPED(judgement, judgement);

	timeline_finish(timeline);
	judgement = judge(timeline);
	if (args_flag(args, "json"))
		json_print(checkups_json(&judgement, 0));
	else if (args_flag(args, "markdown"))
		load_markdown(stdout, timeline);
	else
		checkups_print(&judgement);
	return judgement_has_fault(&judgement) ? EXIT_FAULT :
						 insist_on_checked(timeline);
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
	struct watch watch = { NS_PER_S, .wrapped = args->wrapped,
			       .divert_output = args_flag(args, "json"),
			       .take = add_window, .data = timeline };
	int status;

	timeline_start(timeline, &start);
	status = watch_run(&watch, live);
	if (watch.wrapped_status)
		fail("%s ended with status %d", args->wrapped[0],
		     watch.wrapped_status);
	return status ?: show(timeline, args);
}

static int check_args(const struct args *args)
{
	const char *path = args_flag(args, "output");
	bool load = args_flag(args, "load"),
	     markdown = args_flag(args, "markdown");

	if (load && args->wrapped)
		return args_fail(args, "give --load or a command, not both");
	if (!load && (markdown || path))
		return args_fail(args, "%s needs --load",
				 markdown ? "--markdown" : "-o");
	if (markdown && args_flag(args, "json"))
		return args_fail(args, "give --json or --markdown, not both");
	if (path && !strcmp(path, "-"))
		return args_fail(
			args,
			"-o needs a file, since the answer goes to standard output");
	return 0;
}

static int run(const struct args *args)
{
	SCOPED(timeline, timeline) = { .named = args->operands[0] };
	SCOPED(live, live) = {};
	unsigned int parts = PART_ALL;
	int status = 0;

	/* Markdown is for posting. */
	if (args_flag(args, "markdown") && !args_flag(args, "names"))
		parts &= ~PART_NAMES;
	if (check_args(args) || live_open(&live, args->operands, parts))
		return EXIT_UNABLE;

	if (args->wrapped)
		return check_command_run(&timeline, &live, args);
	if (args_flag(args, "load"))
		status = load_disks(&timeline, &live, args);
	else
		timeline = live_since_load(&live);
	if (status && !timeline.total.disk_count)
		return status;
	return worse_status(status, show(&timeline, args));
}

const struct command check_command = {
	.name = "check",
	.usage = "[DISK...] [--load [-o FILE [--force]] [--markdown] [--names]] [--json] [-- CMD...]",
	.summary = "is a disk healthy and as fast as its link allows; if not, why",
	.about = "Judge each disk by what it has done since the module was loaded, or while CMD runs, or in a read benchmark (--load). The exit status is 1 if there is a warning or an error, and 2 if a named disk could not be checked.",
	.example = "sudo blklat check --load nvme0n1",
	.flags = {
		{ "load", 0, NULL, "benchmark each disk: 10 s of sequential and random reads; nothing is written" },
		{ "output", 'o', "FILE", "keep the load as a capture, for \"blklat report\"" },
		{ "force", 0, NULL, "overwrite FILE if it exists" },
		{ "markdown", 0, NULL, "print the load's figures as a table to post" },
		{ "names", 0, NULL, "name other busy programs in FILE and the table" },
		JSON_FLAG,
	},
	.wraps = true,
	.run = run,
};
