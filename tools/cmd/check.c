// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>
#include <unistd.h>

#include "cmd/check_load.h"
#include "cmd/watch.h"
#include "report/report.h"
#include "view/checkup.h"
#include "view/program.h"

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
	if (args_flag(args, "json")) {
		json_print(checkups_json(&judgement, 0));
	} else if (args_flag(args, "markdown")) {
		load_markdown(stdout, timeline);
	} else {
		program_print(&timeline->total.program);
		checkups_print(&judgement, args_flag(args, "verbose"));
	}
	return judgement_has_fault(&judgement) ? EXIT_FAULT :
						 insist_on_checked(timeline);
}

/* @result is that of the answer, once it has been shown. */
struct watching {
	struct timeline *timeline;
	const struct live *live;
	const struct watch *watch;
	const struct args *args;
	int result;
};

/* The answer does not wait for a command that outlasts --for. */
static int add_window(struct snapshot *window, void *data)
{
	struct watching *run = data;

	timeline_add(run->timeline, window);
	if (!run->live->ending)
		return 0;
	if (run->watch->wrapped_status)
		fail("%s ended with status %d", run->args->wrapped[0],
		     run->watch->wrapped_status);
	run->result = show(run->timeline, run->args);
	return 0;
}

/* In the windows that "record" would write, so that "report" agrees. */
static int check_watching(struct timeline *timeline, struct live *live,
			  struct watch *watch, const struct args *args)
{
	struct watching run = { timeline, live, watch, args, EXIT_UNABLE };
	SCOPED(snapshot, start) = live_start(live);

	watch->interval_ns = NS_PER_S;
	watch->keep_partial = true;
	watch->take = add_window;
	watch->data = &run;
	timeline_start(timeline, &start);
	if (!watch->wrapped && isatty(STDERR_FILENO))
		fputs("Watching; Ctrl-C ends it and gives the answer.\n",
		      stderr);
	return watch_run(watch, live) ?: run.result;
}

static int check_args(const struct args *args)
{
	const char *path = args_flag(args, "output");
	const char *load = args_flag(args, "write") ? "--write" :
			   args_flag(args, "load")  ? "--load" :
						      NULL;
	bool markdown = args_flag(args, "markdown");

	if (load && (args->wrapped || args_flag(args, "pid")))
		return args_fail(args, "give %s or %s, not both", load,
				 args->wrapped ? "a command" : "--pid");
	if (args_flag(args, "write") && !args->operands[0])
		return args_fail(
			args,
			"--write needs a PATH or DISK to write to, such as \".\"");
	if (!load && (markdown || path))
		return args_fail(args, "%s needs --load or --write",
				 markdown ? "--markdown" : "-o");
	if (markdown && args_flag(args, "json"))
		return args_fail(args, "give --json or --markdown, not both");
	if (path && !strcmp(path, "-"))
		return args_fail(
			args,
			"-o needs a file, since the answer goes to standard output");
	return 0;
}

/* Say so before a command runs, and not after. JSON has its own way to say it. */
static int insist_on_counting(const struct live *live, const struct args *args)
{
	const struct disk *disk;
	bool any = !args->operands[0] || args_flag(args, "json");

	for_each_disk(disk, &live->latest)
		any |= disk->enabled;
	if (any)
		return 0;
	disk = live->latest.disks;
	fail("%s is switched off, so nothing would be counted", disk->name);
	return remedy("Run \"sudo blklat set %s --on\" first.", disk->name);
}

static int check_loading(struct timeline *timeline, struct load_wish wish)
{
	int status = args_flag(wish.args, "write") ?
			     load_file_systems(timeline, wish) :
			     load_disks(timeline, wish);

	if (status && !timeline->total.disk_count)
		return status;
	return worse_status(status, show(timeline, wish.args));
}

static int run(const struct args *args)
{
	SCOPED(timeline, timeline) = { .named = args->operands[0] };
	SCOPED(live, live) = {};
	unsigned int parts = PART_ALL;
	struct watch watch;

	/* Markdown is for posting. */
	if (args_flag(args, "markdown") && !args_flag(args, "names"))
		parts &= ~PART_NAMES;
	if (check_args(args) || watch_from_args(&watch, args))
		return EXIT_UNABLE;
	if (args_flag(args, "load") || args_flag(args, "write"))
		return check_loading(&timeline,
				     (struct load_wish){ args, parts,
							 watch.duration_ns });

	live.program_pid = watch_program_pid(&watch);
	/* Owners are counted only from when they are asked for. */
	if (!live.program_pid && !watch.duration_ns)
		parts &= ~PART_OWNERS;
	if (live_open(&live, args->operands, parts))
		return EXIT_UNABLE;
	if (live.program_pid || watch.duration_ns)
		return insist_on_counting(&live, args) ?:
			       check_watching(&timeline, &live, &watch, args);
	timeline = live_since_load(&live);
	return show(&timeline, args);
}

const struct command check_command = {
	.name = "check",
	.usage = "[DISK...] [--load|--write [-o FILE [--force]] [--markdown] [--names]] [--pid PID] [--for TIME] [-v] [--json] [-- CMD...]",
	.summary = "is a disk healthy and as fast as its link allows; if not, why",
	.about = "Judge each disk by what it has done since the module was loaded, or while it watches (--for, --pid, CMD), or in a benchmark (--load, --write), whose sequential phase --for lengthens. With PID or CMD, first say where that program's time went. The exit status is 1 if there is a warning or an error, and 2 if a named disk could not be checked.",
	.example = "sudo blklat check --load nvme0n1",
	.flags = {
		PID_FLAG,
		FOR_FLAG,
		{ "load", 0, NULL, "benchmark each disk: 10 s of sequential and random reads; nothing is written" },
		{ "write", 0, NULL, "benchmark writes too, and read them back: about 25 s, through a scratch file of at most 1 GiB in each PATH, or on each DISK" },
		{ "output", 'o', "FILE", "keep the load as a capture, for \"blklat report\"" },
		{ "force", 0, NULL, "overwrite FILE if it exists" },
		{ "markdown", 0, NULL, "print the load's figures as a table to post" },
		{ "names", 0, NULL, "name other busy programs in FILE and the table" },
		{ "verbose", 'v', NULL, "also list each check that passed or was skipped, and all advice" },
		JSON_FLAG,
	},
	.wraps = true,
	.run = run,
};
