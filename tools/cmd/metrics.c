// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/print.h"
#include "cmd/command.h"
#include "source/live.h"
#include "view/prometheus.h"

/* Closes @fd. Returns 0 or an errno, as does the next. */
static int fill_file(int fd, const struct live *live)
{
	FILE *file = must(fdopen(fd, "w"));
	mode_t mask = umask(0);
	int error = 0;

	umask(mask);
	/* node_exporter runs as another user. Some file systems have no modes. */
	fchmod(fd, 0666 & ~mask);
	prometheus_write(file, &live->latest, live->selection.count);
	if (fflush(file) || ferror(file))
		error = errno;
	if (fclose(file) && !error)
		error = errno;
	return error;
}

/*
 * A reader sees the old file or the new one, and the collector ignores the
 * draft, whose name does not end in .prom. There is no fsync: a flush at every
 * run would wear an SD card and show in its own figures.
 */
static int replace_file(const char *path, const struct live *live)
{
	char draft[PATH_MAX];
	int fd, error;

	if (snprintf(draft, sizeof(draft), "%s.XXXXXX", path) >= PATH_MAX)
		return ENAMETOOLONG;
	fd = mkstemp(draft);
	if (fd < 0)
		return errno;
	error = fill_file(fd, live);
	if (!error && rename(draft, path))
		error = errno;
	if (error)
		unlink(draft);
	return error;
}

static int write_file(const char *path, const struct live *live)
{
	sigset_t all, original;
	struct stat old;
	int error;

	/* As root, the rename would replace even /dev/null. */
	if (!lstat(path, &old) && !S_ISREG(old.st_mode)) {
		fail("cannot replace %s: it is not a regular file", path);
		return remedy(
			"Name a file such as blklat.prom, or leave out -o to print the metrics.");
	}

	/* A signal must not leave the draft behind. */
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &original);
	error = replace_file(path, live);
	sigprocmask(SIG_SETMASK, &original, NULL);
	if (!error)
		return EXIT_FINE;
	fail("cannot write %s: %s", path, strerror(error));
	return remedy(
		"Check that its directory exists, that you may create files there, and that there is room.");
}

static int run(const struct args *args)
{
	const char *path = args_flag(args, "output");
	int status = EXIT_FINE;
	struct live live;

	if (path && !*path)
		return args_fail(args, "--output needs a file's name");
	if (live_open(&live, args->operands, PART_HISTS | PART_LINKS))
		return EXIT_UNABLE;
	live_watch_link_errors(&live, &live.latest);

	if (path && strcmp(path, "-") != 0)
		status = write_file(path, &live);
	else
		prometheus_write(stdout, &live.latest, live.selection.count);
	live_close(&live);
	return status;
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
