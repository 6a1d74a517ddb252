// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"

int file_fill(FILE *file, fill_fn fill, const void *data)
{
	int error;

	if (!file)
		return errno;
	fill(file, data);
	error = fflush(file) || ferror(file) ? errno : 0;
	return fclose(file) && !error ? errno : error;
}

/*
 * node_exporter ignores the draft, whose name does not end in .prom. There is no
 * fsync: a flush at every run would wear an SD card and show in its own figures.
 */
static int rename_draft(const char *path, fill_fn fill, const void *data)
{
	mode_t mask = umask(0);
	char draft[PATH_MAX];
	int fd, error;

	umask(mask);
	if (snprintf(draft, sizeof(draft), "%s.XXXXXX", path) >= PATH_MAX)
		return ENAMETOOLONG;
	fd = mkstemp(draft);
	if (fd < 0)
		return errno;
	/* Another user may be its reader. Some file systems have no modes. */
	fchmod(fd, 0666 & ~mask);
	error = file_fill(fdopen(fd, "w"), fill, data);
	if (!error && rename(draft, path))
		error = errno;
	if (error)
		unlink(draft);
	return error;
}

int file_replace(const char *path, fill_fn fill, const void *data)
{
	sigset_t all, original;
	int error;

	/* A signal must not leave the draft behind. */
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &original);
	error = rename_draft(path, fill, data);
	sigprocmask(SIG_SETMASK, &original, NULL);
	return error;
}
