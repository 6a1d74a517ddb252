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
#include "capture/write.h"
#include "cmd/watch.h"

/**
 * struct recording - a capture that is being written
 * @created: the file was not there before
 * @header: until it is written. An old file is kept until there is an interval
 *	to replace it, so that a command that cannot start costs nothing.
 * @written: the bytes of its whole lines
 */
struct recording {
	const char *path;
	int fd;
	bool created;
	char *header;
	off_t written;
	uint64_t intervals;
	struct capture_writer writer;
};

static int open_output(struct recording *recording, bool force)
{
	const char *path = recording->path;
	struct stat file;

	if (!strcmp(path, "-")) {
		recording->fd = STDOUT_FILENO;
		return 0;
	}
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

static int write_all(int fd, const char *bytes, size_t length)
{
	ssize_t done;

	for (; length; bytes += done, length -= done) {
		done = write(fd, bytes, length);
		if (done < 0)
			return errno;
	}
	return 0;
}

/* In one write, and taken back if only a part of it fits. Frees @line. */
static int write_line(struct recording *recording, char *line)
{
	size_t length = strlen(line);
	bool readable = length <= CAPTURE_MAX_LINE &&
			json_object_size(recording->writer.disks) <=
				CAPTURE_MAX_DISKS;
	int error = readable ? write_all(recording->fd, line, length) :
			       EMSGSIZE;
	bool whole;

	free(line);
	if (!error) {
		recording->written += (off_t)length;
		return 0;
	}
	whole = recording->fd != STDOUT_FILENO &&
		!ftruncate(recording->fd, recording->written);
	fail("cannot write to %s: %s", recording->path,
	     readable ? strerror(error) :
			"there are too many disks for one capture");
	if (whole && recording->intervals)
		remedy("It holds the first %s, and can be read.",
		       counted(recording->intervals, "interval").text);
	return remedy("%s", readable ?
				    "Make room, or record to another place." :
				    "Name fewer disks.");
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

static int take_window(struct snapshot *window, void *data)
{
	struct recording *recording = data;

	if (recording->header && write_header(recording))
		return EXIT_UNABLE;
	if (write_line(recording, capture_line(&recording->writer, window)))
		return EXIT_UNABLE;
	recording->intervals++;
	return 0;
}

/* Unlike SIG_IGN, a handler is not passed on to the command. */
static void let_write_fail(int number)
{
	(void)number;
}

static int record(struct recording *recording, struct watch *watch,
		  struct live *live)
{
	SCOPED(snapshot, start) = live_start(live);
	int status = 0;

	signal(SIGXFSZ, let_write_fail);
	recording->header = capture_header(&recording->writer, &start,
					   watch->interval_ns,
					   live->selection.count);
	if (recording->created || recording->fd == STDOUT_FILENO)
		status = write_header(recording);
	if (!status && !watch->count && !watch->wrapped &&
	    isatty(STDERR_FILENO))
		fputs("Recording; Ctrl-C ends it.\n", stderr);
	if (!status)
		status = watch_run(watch, live);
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

static int run(const struct args *args)
{
	struct recording recording = { .path = args_flag(args, "output") };
	struct watch watch;
	struct live live;
	int status;

	if (!recording.path)
		return args_fail(args, "name the file to write with -o FILE");
	if (watch_from_args(&watch, args) ||
	    live_open(&live, args->operands,
		      args_flag(args, "no-sensors") ? PART_COUNTS : PART_ALL))
		return EXIT_UNABLE;

	live.survives_unload = true;
	if (!watch.interval_ns)
		watch.interval_ns = NS_PER_S;
	watch.divert_output = !strcmp(recording.path, "-");
	watch.keep_partial = true;
	watch.take = take_window;
	watch.data = &recording;

	status = open_output(&recording, args_flag(args, "force"));
	if (!status)
		status = record(&recording, &watch, &live);
	live_close(&live);
	return status ? status : watch.wrapped_status;
}

const struct command record_command = {
	.name = "record",
	.usage = "-o FILE [--force] [DISK...] [-i SECS] [-c N] [--no-sensors] [-- CMD...]",
	.summary = "write a capture to keep, send or compare",
	.about = "Write each interval's histograms, link, temperature and events to FILE, for \"blklat report\". It goes on for N intervals, for the time that CMD runs, or until Ctrl-C; an interval is a second unless -i is given. Events need root. FILE gets no serial number and no host name. With CMD, the exit status is its own.",
	.example = "sudo blklat record -o gen3.jsonl nvme0n1 -- fio job.fio",
	.flags = {
		{ "output", 'o', "FILE", "where to write; - is standard output" },
		{ "force", 0, NULL, "overwrite FILE if it exists" },
		INTERVAL_FLAG,
		COUNT_FLAG,
		{ "no-sensors", 0, NULL, "never ask a drive for its temperature" },
	},
	.wraps = true,
	.run = run,
};
