// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/print.h"
#include "cmd/command.h"
#include "source/live.h"
#include "view/prometheus.h"

static void put_metrics(FILE *file, const void *data)
{
	const struct live *live = data;

	prometheus_write(file, &live->latest, live->selection.count);
}

static int write_file(const char *path, const struct live *live)
{
	int error = file_answers(path, false) ? 0 : ETIME;
	struct stat old;

	/* As root, the rename would replace even /dev/null. */
	if (!error && !lstat(path, &old) && !S_ISREG(old.st_mode)) {
		fail("cannot replace %s: it is not a regular file", path);
		return remedy(
			"Name a file such as blklat.prom, or leave out -o to print the metrics.");
	}

	error = error ?: file_replace(path, FILE_FOR_SYSTEM, put_metrics, live);
	if (!error)
		return EXIT_FINE;
	fail("cannot write %s: %s", path, file_error(error));
	if (error == ETIME)
		return remedy(FILE_TRY_LATER);
	return remedy(
		"Check that its directory exists, that you may create files there, and that there is room.");
}

static int run(const struct args *args)
{
	const char *path = args_flag(args, "output");
	SCOPED(live, live) = {};

	if (path && !*path)
		return args_fail(args, "--output needs a file's name");
	if (live_open(&live, args->operands, PART_HISTS | PART_LINKS))
		return EXIT_UNABLE;
	live_watch_link_errors(&live, &live.latest);

	if (path && strcmp(path, "-") != 0)
		return write_file(path, &live);
	put_metrics(stdout, &live);
	return EXIT_FINE;
}

const struct command metrics_command = {
	.name = "metrics",
	.usage = "[DISK...] [-o FILE]",
	.summary = "histograms, errors and links for Prometheus",
	.about = "Print the counts since the module was loaded, and each link's state, as Prometheus text. Run it from a timer with -o, for node_exporter's textfile collector. It needs no privileges.",
	.example = "blklat metrics -o /var/lib/prometheus/node-exporter/blklat.prom",
	.flags = {
		{ "output", 'o', "FILE", "replace FILE atomically instead of printing" },
	},
	.run = run,
};
