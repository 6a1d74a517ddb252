// SPDX-License-Identifier: GPL-2.0-only
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/deadline.h"
#include "base/file.h"

/* As much as even a slow card fetches well within the deadline. */
#define VISIT_BYTES (256 << 10)
#define VISIT_ENTRIES 64

const char *file_error(int error)
{
	return error == ETIME ? "its disk does not answer" : strerror(error);
}

/* One step through a file or directory, from @at; @more if there is another. */
struct visit {
	char path[PATH_MAX];
	off_t at;
	bool more;
};

static void visit_entries(void *data)
{
	struct visit *visit = data;
	int fd = open(visit->path, O_DIRECTORY);
	DIR *directory = fd < 0 ? NULL : fdopendir(fd);
	struct dirent *entry = NULL;
	struct stat status;

	visit->more = false;
	if (!directory)
		return;
	seekdir(directory, (long)visit->at);
	for (int i = 0; i < VISIT_ENTRIES && (entry = readdir(directory)); i++)
		fstatat(fd, entry->d_name, &status, AT_SYMLINK_NOFOLLOW);
	visit->at = telldir(directory);
	visit->more = entry;
	closedir(directory);
}

static void visit_bytes(void *data)
{
	static char bytes[VISIT_BYTES];
	struct visit *visit = data;
	int fd = open(visit->path, O_RDONLY | O_NONBLOCK);

	visit->more = pread(fd, bytes, sizeof(bytes), visit->at) > 0;
	visit->at += VISIT_BYTES;
	close(fd);
}

static void visit_name(void *data)
{
	const struct visit *visit = data;
	struct statx status;

	statx(AT_FDCWD, visit->path, AT_STATX_DONT_SYNC, STATX_TYPE, &status);
}

/* Files of one directory hang together, so none is asked while another hangs. */
static bool take_step(struct visit *visit, void (*step)(void *data))
{
	char directory[PATH_MAX];

	COPY_TEXT(directory, visit->path);
	*basename(directory) = '\0';
	return deadline_call(directory, PATIENCE_FILE_NS, step, visit,
			     sizeof(*visit));
}

bool file_answers(const char *path, bool list)
{
	struct visit visit = {};

	COPY_TEXT(visit.path, path);
	do
		if (!take_step(&visit, list ? visit_entries : visit_name))
			return false;
	while (visit.more);
	return true;
}

/* @visit is ahead of @at, so that we read only what is in memory. */
struct reader {
	int fd;
	off_t at;
	struct visit visit;
};

static ssize_t read_visited(void *data, char *bytes, size_t size)
{
	struct reader *reader = data;
	ssize_t length;

	if (reader->at >= reader->visit.at &&
	    !take_step(&reader->visit, visit_bytes)) {
		errno = ETIME;
		return -1;
	}
	length = read(reader->fd, bytes,
		      min_u64(size, reader->visit.at - reader->at));
	reader->at += length > 0 ? length : 0;
	return length;
}

static int close_reader(void *data)
{
	struct reader *reader = data;

	close(reader->fd);
	free(reader);
	return 0;
}

FILE *file_open(const char *path)
{
	struct reader *reader;
	struct stat status;
	int fd;

	if (!file_answers(path, false)) {
		errno = ETIME;
		return NULL;
	}
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return NULL;
	/* A pipe may take as long as it likes. */
	if (fstat(fd, &status) || !S_ISREG(status.st_mode))
		return must(fdopen(fd, "r"));

	reader = alloc_zeroed(1, sizeof(*reader));
	reader->fd = fd;
	COPY_TEXT(reader->visit.path, path);
	return must(
		fopencookie(reader, "r",
			    (cookie_io_functions_t){ .read = read_visited,
						     .close = close_reader }));
}

void file_claim(int fd, enum file_access access)
{
	const char *uid = getenv("SUDO_UID"), *gid = getenv("SUDO_GID");
	bool sudo = uid && gid && !geteuid();
	struct stat status;

	if (fstat(fd, &status) || !S_ISREG(status.st_mode))
		return;
	if (access == FILE_FOR_USER_ALONE)
		fchmod(fd, 0600);
	/* A file that was another's must not stay theirs to read. */
	if (access == FILE_FOR_SYSTEM || (access == FILE_FOR_USER && !sudo))
		return;
	(void)!fchown(fd, sudo ? strtoul(uid, NULL, 10) : geteuid(),
		      sudo ? strtoul(gid, NULL, 10) : getegid());
}

int file_fill(FILE *file, fill_fn fill, const void *data)
{
	int error;

	if (!file)
		return errno;
	fill(file, data);
	error = fflush(file) || ferror(file) ? errno : 0;
	return fclose(file) && !error ? errno : error;
}

struct replacement {
	const char *path;
	enum file_access access;
	fill_fn fill;
	const void *data;
	int error;
};

/*
 * node_exporter ignores the draft, whose name does not end in .prom. There is no
 * fsync: a flush at every run would wear an SD card and show in its own figures.
 */
static int rename_draft(const struct replacement *new)
{
	mode_t mask = umask(0);
	char draft[PATH_MAX];
	int fd, error;

	umask(mask);
	if (snprintf(draft, sizeof(draft), "%s.XXXXXX", new->path) >= PATH_MAX)
		return ENAMETOOLONG;
	fd = mkstemp(draft);
	if (fd < 0)
		return errno;
	/* Another user may be its reader. Some file systems have no modes. */
	if (new->access != FILE_FOR_USER_ALONE)
		fchmod(fd, 0666 & ~mask);
	file_claim(fd, new->access);
	error = file_fill(fdopen(fd, "w"), new->fill, new->data);
	if (!error && rename(draft, new->path))
		error = errno;
	if (error)
		unlink(draft);
	return error;
}

static void replace_in_child(void *data)
{
	struct replacement *new = data;

	/* However the program ends, the draft must not be left behind. */
	prctl(PR_SET_PDEATHSIG, 0);
	new->error = rename_draft(new);
}

int file_replace(const char *path, enum file_access access, fill_fn fill,
		 const void *data)
{
	struct replacement new = { path, access, fill, data, ETIME };

	deadline_dismiss();
	deadline_call(path, PATIENCE_FILE_NS, replace_in_child, &new,
		      sizeof(new));
	return new.error;
}

int file_append(int fd, uint64_t *size, const char *text)
{
	size_t length = strlen(text), done;
	ssize_t more;
	int error;

	for (done = 0; done < length; done += more) {
		more = write(fd, text + done, length - done);
		if (more >= 0)
			continue;
		error = errno;
		/* What is before our part of standard output is not ours. */
		if (fd == STDOUT_FILENO || ftruncate(fd, (off_t)*size))
			*size = UNKNOWN;
		return error;
	}
	*size += length;
	return 0;
}
