// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>
#include <unistd.h>

#include "base/print.h"
#include "capture/history.h"
#include "capture/recording.h"
#include "cmd/watch.h"

#define MIN_KEEP (16 << 10)

/* Only once the file is open, so that a wait for that is in no interval. */
static int open_live(struct live *live, const struct args *args,
		     unsigned int parts)
{
	int status = live_open(live, args->operands, parts);

	live->survives_unload = true;
	live->forgets = true;
	return status;
}

static int record(struct recording *recording, struct watch *watch,
		  const struct args *args)
{
	unsigned int parts = args_flag(args, "no-sensors") ? PART_QUIET :
							     PART_ALL;
	SCOPED(snapshot, start) = {};
	SCOPED(live, live) = { .program_pid = watch_program_pid(watch) };

	if (open_live(&live, args,
		      recording->names ? parts : parts & ~PART_NAMES))
		return EXIT_UNABLE;
	start = live_start(&live);
	if (recording_start(recording, &start, watch->interval_ns,
			    live.selection.count))
		return EXIT_UNABLE;
	if (!watch->count && !watch->wrapped && isatty(STDERR_FILENO))
		fputs("Recording; Ctrl-C ends it.\n", stderr);
	return watch_run(watch, &live);
}

static int keep_history(const struct args *args, struct watch *watch)
{
	struct history history = {
		.path = args_flag(args, "output") ?: HISTORY_PATH,
		.keep = parse_size(args_flag(args, "keep") ?: "32M"),
		.interval_ns = args_flag(args, "interval") ?
				       watch->interval_ns :
				       HISTORY_INTERVAL_NS,
		.named = args->operands[0],
	};
	SCOPED(live, live) = {};
	int status;

	if (history.keep < MIN_KEEP)
		return args_fail(args,
				 "--keep needs a size from 16K, such as 32M");
	if (watch->pid)
		return args_fail(args, "give --history or --pid, not both");
	watch->interval_ns = history.interval_ns;
	watch->take = history_add;
	watch->data = &history;
	if (history_open(&history))
		return EXIT_UNABLE;
	status = open_live(&live, args, PART_QUIET | PART_SPARE_IDLE);
	if (!status) {
		history.last = live_start(&live);
		status = watch_run(watch, &live);
	}
	return history_close(&history) ?: status ?: watch->wrapped_status;
}

static int run(const struct args *args)
{
	const char *path = args_flag(args, "output");
	struct recording recording = { path, args_flag(args, "force"),
				       .names = args_flag(args, "names") };
	struct watch watch;
	int status;

	if (watch_from_args(&watch, args))
		return EXIT_UNABLE;
	watch.keep_partial = true;
	if (args_flag(args, "history"))
		return keep_history(args, &watch);
	if (args_flag(args, "keep"))
		return args_fail(args, "--keep goes with --history");
	if (!path)
		return args_fail(args, "name the file to write with -o FILE");

	watch.interval_ns = watch.interval_ns ?: NS_PER_S;
	watch.divert_output = !strcmp(path, "-");
	watch.take = recording_add;
	watch.data = &recording;

	if (recording_open(&recording))
		return EXIT_UNABLE;
	status = record(&recording, &watch, args);
	return recording_close(&recording) ?: status ?: watch.wrapped_status;
}

const struct command record_command = {
	.name = "record",
	.usage = "{-o FILE [--force] | --history [-o DIR] [--keep SIZE]} [DISK...] [-i SECS] [-c N] [--pid PID] [--for TIME] [--no-sensors] [--names] [-- CMD...]",
	.summary = "write a capture to keep, send or compare",
	.about = "Write each interval's histograms, link, temperature and events to FILE, for \"blklat report\". It goes on for N intervals, for TIME, while PID or CMD runs, or until Ctrl-C; an interval is a second unless -i is given. With PID or CMD it keeps where that program's time went. Events need root. FILE gets no serial number and no host name. With CMD, the exit status is its own. --history keeps the recent past for \"blklat report --since\", an interval each 10 s, in " HISTORY_PATH " or DIR.",
	.example = "sudo blklat record -o gen3.jsonl nvme0n1 -- fio job.fio",
	.flags = {
		{ "output", 'o', "FILE", "where to write; - is standard output" },
		{ "force", 0, NULL, "overwrite FILE if it exists" },
		{ "history", 0, NULL, "keep the recent past, dropping the oldest" },
		{ "keep", 0, "SIZE", "how much of it; by default 32M" },
		INTERVAL_FLAG,
		COUNT_FLAG,
		FOR_FLAG,
		PID_FLAG,
		{ "no-sensors", 0, NULL, "never ask a drive for its temperature or log" },
		{ "names", 0, NULL, "name the program and, as root, the busiest processes and cgroups" },
	},
	.wraps = true,
	.run = run,
};
