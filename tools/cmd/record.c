// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>
#include <unistd.h>

#include "base/print.h"
#include "capture/recording.h"
#include "cmd/watch.h"

static int record(struct recording *recording, struct watch *watch,
		  struct live *live)
{
	SCOPED(snapshot, start) = live_start(live);

	if (recording_start(recording, &start, watch->interval_ns,
			    live->selection.count))
		return EXIT_UNABLE;
	if (!watch->count && !watch->wrapped && isatty(STDERR_FILENO))
		fputs("Recording; Ctrl-C ends it.\n", stderr);
	return watch_run(watch, live);
}

static int run(const struct args *args)
{
	const char *path = args_flag(args, "output");
	struct recording recording;
	struct watch watch;
	struct live live;
	int status;

	if (!path)
		return args_fail(args, "name the file to write with -o FILE");
	if (watch_from_args(&watch, args) ||
	    live_open(&live, args->operands,
		      (args_flag(args, "no-sensors") ? PART_QUIET : PART_ALL) &
			      ~(args_flag(args, "names") ? 0 : PART_NAMES)))
		return EXIT_UNABLE;

	live.survives_unload = true;
	if (!watch.interval_ns)
		watch.interval_ns = NS_PER_S;
	watch.divert_output = !strcmp(path, "-");
	watch.keep_partial = true;
	watch.take = recording_add;
	watch.data = &recording;

	status = recording_open(&recording, path, args_flag(args, "force"));
	if (!status)
		status = recording_close(&recording,
					 record(&recording, &watch, &live));
	live_close(&live);
	return status ? status : watch.wrapped_status;
}

const struct command record_command = {
	.name = "record",
	.usage = "-o FILE [--force] [DISK...] [-i SECS] [-c N] [--no-sensors] [--names] [-- CMD...]",
	.summary = "write a capture to keep, send or compare",
	.about = "Write each interval's histograms, link, temperature and events to FILE, for \"blklat report\". It goes on for N intervals, for the time that CMD runs, or until Ctrl-C; an interval is a second unless -i is given. Events need root. FILE gets no serial number and no host name. With CMD, the exit status is its own.",
	.example = "sudo blklat record -o gen3.jsonl nvme0n1 -- fio job.fio",
	.flags = {
		{ "output", 'o', "FILE", "where to write; - is standard output" },
		{ "force", 0, NULL, "overwrite FILE if it exists" },
		INTERVAL_FLAG,
		COUNT_FLAG,
		{ "no-sensors", 0, NULL, "never ask a drive for its temperature or log" },
		{ "names", 0, NULL, "as root, name the busiest processes and cgroups" },
	},
	.wraps = true,
	.run = run,
};
