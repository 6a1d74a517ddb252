// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/print.h"
#include "base/units.h"
#include "capture/format.h"
#include "capture/recording.h"

/* Unlike SIG_IGN, a handler is not passed on to a command. */
static void let_write_fail(int number)
{
	(void)number;
}

int recording_open(struct recording *recording, const char *path, bool force)
{
	struct stat file;

	*recording = (struct recording){ .path = path, .fd = STDOUT_FILENO };
	signal(SIGXFSZ, let_write_fail);
	if (!strcmp(path, "-"))
		return 0;
	if (!stat(path, &file) && S_ISBLK(file.st_mode)) {
		fail("%s is a disk, and a capture would overwrite it", path);
		return remedy(
			"Give -o the name of a file, and name the disk after it.");
	}

	recording->fd =
		open(path, O_WRONLY | O_CLOEXEC | O_CREAT | O_EXCL, 0666);
	recording->created = recording->fd >= 0;
	if (!recording->created && errno == EEXIST && force)
		recording->fd = open(path, O_WRONLY | O_CLOEXEC);
	if (recording->fd >= 0)
		return 0;
	if (errno == EEXIST) {
		fail("%s exists already", path);
		return remedy(
			"Choose another name, or add --force to overwrite it.");
	}
	fail("cannot create %s: %s", path, strerror(errno));
	return remedy("Name a file in a directory that you may write to.");
}

int recording_put(struct recording *recording, const char *line)
{
	size_t length = strlen(line), done;
	ssize_t more;
	int error;

	if (length > CAPTURE_MAX_LINE ||
	    json_object_size(recording->writer.disks) > CAPTURE_MAX_DISKS)
		return EMSGSIZE;
	for (done = 0; done < length; done += more) {
		more = write(recording->fd, line + done, length - done);
		if (more >= 0)
			continue;
		error = errno;
		recording->torn =
			recording->fd == STDOUT_FILENO ||
			ftruncate(recording->fd, (off_t)recording->written);
		return error;
	}
	recording->written += length;
	return 0;
}

/* Frees @line. */
static int write_line(struct recording *recording, char *line)
{
	int error = recording_put(recording, line);

	free(line);
	if (!error)
		return 0;
	fail("cannot write to %s: %s", recording->path,
	     error == EMSGSIZE ? "there are too many disks for one capture" :
				 strerror(error));
	if (!recording->torn && recording->intervals)
		remedy("It holds the first %s, and can be read.",
		       counted(recording->intervals, "interval").text);
	return remedy("%s", error == EMSGSIZE ?
				    "Name fewer disks." :
				    "Make room, or record to another place.");
}

static int write_header(struct recording *recording)
{
	char *header = recording->header;

	/* EINVAL: it is a pipe or a terminal. */
	if (recording->fd != STDOUT_FILENO && ftruncate(recording->fd, 0) &&
	    errno != EINVAL) {
		fail("cannot empty %s: %s", recording->path, strerror(errno));
		return remedy("Record to another place.");
	}
	recording->header = NULL;
	return write_line(recording, header);
}

int recording_start(struct recording *recording, const struct snapshot *start,
		    uint64_t interval_ns, bool named)
{
	recording->header =
		capture_header(&recording->writer, start, interval_ns, named);
	if (recording->created || recording->fd == STDOUT_FILENO)
		return write_header(recording);
	return 0;
}

int recording_add(struct snapshot *window, void *data)
{
	struct recording *recording = data;

	if ((recording->header && write_header(recording)) ||
	    write_line(recording, capture_line(&recording->writer, window)))
		return EXIT_UNABLE;
	recording->intervals++;
	return 0;
}

int recording_close(struct recording *recording, int status)
{
	free(recording->header);
	capture_writer_free(&recording->writer);
	if (recording->fd != STDOUT_FILENO && close(recording->fd) && !status) {
		fail("cannot write to %s: %s", recording->path,
		     strerror(errno));
		status = remedy("Its end may be missing.");
	}
	/* A file with nothing in it would only be in the next try's way. */
	if (status && recording->created && !recording->intervals)
		unlink(recording->path);
	return status;
}
