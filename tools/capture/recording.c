// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/print.h"
#include "base/units.h"
#include "capture/recording.h"

/**
 * struct output - the file, as the spool's writer has it
 * @created: it was not there before
 * @size: the bytes of its whole lines, or UNKNOWN if the last is torn
 */
struct output {
	const char *path;
	enum file_access access;
	int fd;
	bool created;
	uint64_t size, intervals;
};

static int open_output(struct output *output, bool force)
{
	const char *path = output->path;
	struct stat file;

	if (!stat(path, &file) && S_ISBLK(file.st_mode)) {
		fail("%s is a disk, and a capture would overwrite it", path);
		return remedy(
			"Give -o the name of a file, and name the disk after it.");
	}

	output->fd = open(path, O_WRONLY | O_CREAT | O_EXCL,
			  output->access == FILE_FOR_USER_ALONE ? 0600 : 0666);
	output->created = output->fd >= 0;
	if (!output->created && errno == EEXIST && force)
		output->fd = open(path, O_WRONLY);
	if (output->fd >= 0)
		return 0;
	if (errno == EEXIST) {
		fail("%s exists already", path);
		return remedy(
			"Choose another name, or add --force to overwrite it.");
	}
	fail("cannot create %s: %s", path, strerror(errno));
	return remedy("Name a file in a directory that you may write to.");
}

static int write_line(struct output *output, const char *line)
{
	int error = file_append(output->fd, &output->size, line);
	sigset_t pipe;

	if (!error)
		return 0;
	/* If a pipe's reader has gone, end as any other program does. */
	sigemptyset(&pipe);
	sigaddset(&pipe, SIGPIPE);
	sigprocmask(SIG_UNBLOCK, &pipe, NULL);

	fail("cannot write to %s: %s", output->path, strerror(error));
	if (output->size != UNKNOWN && output->intervals)
		remedy("It holds the first %s, and can be read.",
		       counted(output->intervals, "interval").text);
	return remedy("Make room, or record to another place.");
}

static int write_header(struct output *output, const char *header)
{
	/* EINVAL: it is a pipe or a terminal. */
	if (output->fd != STDOUT_FILENO && ftruncate(output->fd, 0) &&
	    errno != EINVAL) {
		fail("cannot empty %s: %s", output->path, strerror(errno));
		return remedy("Record to another place.");
	}
	if (output->fd != STDOUT_FILENO ||
	    output->access == FILE_FOR_USER_ALONE)
		file_claim(output->fd, output->access);
	return write_line(output, header);
}

/*
 * An old file is kept until there is an interval to replace it, so that a command
 * that cannot start costs nothing.
 */
static int write_lines(struct output *output, struct spool *spool)
{
	bool replaces = !output->created && output->fd != STDOUT_FILENO;
	int64_t unused;
	const char *line = spool_take(spool, &unused);
	WORDS(header);

	if (!line)
		return 0;
	words_add(&header, "%s", line);
	if (!replaces && write_header(output, words_text(&header)))
		return EXIT_UNABLE;
	for (; (line = spool_take(spool, &unused)); output->intervals++)
		if ((replaces && !output->intervals &&
		     write_header(output, words_text(&header))) ||
		    write_line(output, line))
			return EXIT_UNABLE;
	return 0;
}

static int write_file(struct spool *spool, void *data)
{
	const struct recording *recording = data;
	struct output output = {
		.path = recording->path,
		.access = recording->names ? FILE_FOR_USER_ALONE :
					     FILE_FOR_USER,
		.fd = STDOUT_FILENO,
	};
	int status;

	if (strcmp(output.path, "-") != 0 &&
	    open_output(&output, recording->force))
		return EXIT_UNABLE;
	status = write_lines(&output, spool);
	if (close(output.fd) && !status) {
		fail("cannot write to %s: %s", output.path, strerror(errno));
		status = remedy("Its end may be missing.");
	}
	/* A file with nothing in it would only be in the next try's way. */
	if (output.created && !output.intervals)
		unlink(output.path);
	return status;
}

int recording_open(struct recording *recording)
{
	recording->spool.path = recording->path;
	return spool_open(&recording->spool, write_file, recording);
}

/* Frees @line. */
static int put(struct recording *recording, char *line)
{
	bool fits = capture_holds(&recording->writer, line);
	bool spooled = fits && spool_put(&recording->spool, line, 0);

	free(line);
	if (spooled || recording->spool.status)
		return recording->spool.status;
	if (!fits) {
		fail("cannot write to %s: there are too many disks for one capture",
		     recording->path);
		return remedy("Name fewer disks.");
	}
	fail("recording ends here, since %d MiB are waiting to be written to %s",
	     SPOOL_MIB, recording->path);
	return remedy("Record to another disk, or to /dev/shm.");
}

int recording_start(struct recording *recording, const struct snapshot *start,
		    uint64_t interval_ns, bool named)
{
	return put(recording, capture_header(&recording->writer, start,
					     interval_ns, named));
}

int recording_add(struct snapshot *window, void *data)
{
	struct recording *recording = data;
	struct disk *disk;

	if (!recording->names)
		window->program.name[0] = '\0';
	for_each_disk(disk, window)
		if (!recording->names)
			disk_drop_names(disk);
	return put(recording, capture_line(&recording->writer, window));
}

int recording_close(struct recording *recording)
{
	capture_writer_free(&recording->writer);
	return spool_close(&recording->spool);
}
