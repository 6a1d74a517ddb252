// SPDX-License-Identifier: GPL-2.0-only
/* Cuts the recorder's lines into parts, and keeps those within their room. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/file.h"
#include "base/intern.h"
#include "base/print.h"
#include "capture/format.h"
#include "capture/history.h"
#include "capture/parts.h"
#include "capture/replay.h"

/* A query reads little that it does not need, and a drop loses little. */
#define MAX_PART_SIZE (128 << 10)
#define MIN_PARTS 8
/* Not the directory itself, which anyone who may list it could lock. */
#define LOCK_NAME ".lock"

/**
 * struct shelf - the history's directory, as the spool's writer has it
 * @parts: without the one being written; @most_used is the peak of their size
 * @part: that one, open as @fd unless that is -1, with @written bytes so far
 * @part_size: at which it ends
 * @replay: what the lines so far have told, from which a new part starts
 * @error: the latest interval's errno
 */
struct shelf {
	const struct history *history;
	int lock;
	struct parts parts;
	uint64_t most_used;
	struct part part;
	int fd;
	uint64_t written, part_size;
	struct replay replay;
	int error;
};

/* Until the next call. */
static const char *path_of(const struct shelf *shelf, const char *name)
{
	static struct words path;

	words_clear(&path);
	words_add(&path, "%s/%s", shelf->history->path, name);
	return words_text(&path);
}

/* It has not been removed, moved or mounted over, nor has its directory. */
static bool is_in_place(const struct shelf *shelf, int fd, const char *name)
{
	struct stat ours, there;

	return fd >= 0 && !fstat(fd, &ours) &&
	       !lstat(path_of(shelf, name), &there) &&
	       ours.st_dev == there.st_dev && ours.st_ino == there.st_ino;
}

static void make_parents(const char *path)
{
	char *parent = must(strdup(path)), *slash = parent;

	while ((slash = strchr(slash + 1, '/')) && slash[1]) {
		*slash = '\0';
		mkdir(parent, 0755);
		*slash = '/';
	}
	free(parent);
}

/* Returns an errno, EWOULDBLOCK if another recorder has the directory. */
static int take_directory(struct shelf *shelf)
{
	int error = 0;

	close(shelf->lock);
	shelf->lock = -1;
	if (mkdir(shelf->history->path, 0700) && errno != EEXIST)
		return errno;
	shelf->lock = open(path_of(shelf, LOCK_NAME),
			   O_RDWR | O_CREAT | O_NOFOLLOW, 0600);
	if (shelf->lock < 0 || flock(shelf->lock, LOCK_EX | LOCK_NB)) {
		error = errno;
		close(shelf->lock);
		shelf->lock = -1;
	}
	return error;
}

static int explain_directory(const char *path, int error)
{
	if (error == EWOULDBLOCK) {
		fail("another recorder is keeping the history in %s", path);
		return remedy(
			"Read it with \"blklat report --since 1h\", or give -o another directory.");
	}
	fail("cannot keep a history in %s: %s", path, strerror(error));
	return remedy(
		"Use sudo, or give -o a directory that you may write to.");
}

static void drop_oldest(struct shelf *shelf)
{
	struct parts *parts = &shelf->parts;

	unlink(path_of(shelf, part_name(parts->list).text));
	parts->size -= parts->list->size;
	memmove(parts->list, parts->list + 1,
		--parts->count * sizeof(*parts->list));
}

static int put(struct shelf *shelf, const char *line)
{
	uint64_t size = in_pages(shelf->written + strlen(line));

	if (size > shelf->history->keep)
		return EFBIG;
	while (shelf->parts.size + size > shelf->history->keep)
		drop_oldest(shelf);
	return file_append(shelf->fd, &shelf->written, line);
}

static int put_header(struct shelf *shelf)
{
	const struct snapshot *last = &shelf->replay.window;
	SCOPED(capture_writer, writer);
	SCOPED(snapshot, start);
	char *header;
	int error;

	snapshot_between(&start, last, last);
	header = capture_header(&writer, &start, shelf->history->interval_ns,
				true);
	error = put(shelf, header);
	free(header);
	return error;
}

static void end_part(struct shelf *shelf)
{
	close(shelf->fd);
	shelf->fd = -1;
	shelf->written = 0;
}

static uint64_t part_room(const struct shelf *shelf)
{
	struct statvfs space = {};
	uint64_t room;

	statvfs(shelf->history->path, &space);
	room = min_u64(shelf->history->keep,
		       shelf->parts.size + space.f_bavail * space.f_frsize);
	return min_u64(MAX_PART_SIZE, room / MIN_PARTS);
}

/* Start a part with @line, or leave none. */
static int begin_part(struct shelf *shelf, const char *line, int64_t booted)
{
	struct parts *parts = &shelf->parts;
	int error = parts_list(parts, shelf->history->path);
	uint64_t room = part_room(shelf);

	shelf->part = part_at(shelf->replay.window.time_ns, booted);
	if (parts->count)
		shelf->part.number = parts->list[parts->count - 1].number + 1;
	shelf->fd = open(path_of(shelf, part_name(&shelf->part).text),
			 O_WRONLY | O_CREAT | O_EXCL, 0600);
	if (shelf->fd < 0)
		return errno;
	error = error ?: put_header(shelf);
	shelf->part_size = shelf->written + room;
	error = error ?: put(shelf, line);
	if (error) {
		unlink(path_of(shelf, part_name(&shelf->part).text));
		end_part(shelf);
	}
	return error;
}

static bool is_full(int error)
{
	return error == ENOSPC || error == EDQUOT;
}

/* Another program that fills the disk must not get all that led up to it. */
static bool make_room(struct shelf *shelf, int error)
{
	shelf->most_used = max_u64(shelf->most_used, shelf->parts.size);
	if (!is_full(error) || shelf->parts.count < 2 ||
	    shelf->parts.size <= shelf->most_used / 2)
		return false;
	drop_oldest(shelf);
	return true;
}

static int put_interval(struct shelf *shelf, const char *line, int64_t booted)
{
	int error;

	if (shelf->written < shelf->part_size &&
	    is_in_place(shelf, shelf->fd, part_name(&shelf->part).text) &&
	    !put(shelf, line))
		return 0;
	end_part(shelf);
	do
		error = begin_part(shelf, line, booted);
	while (make_room(shelf, error));
	return error;
}

/*
 * A directory that cannot be made again ends the recorder. In the service's
 * sandbox none can, but systemd makes it as it starts the service anew.
 */
static int write_interval(struct shelf *shelf, const char *line, int64_t booted)
{
	const char *path = shelf->history->path;
	int error = 0;

	if (!is_in_place(shelf, shelf->lock, LOCK_NAME)) {
		make_parents(path);
		error = take_directory(shelf);
	}
	if (error && error != EIO && !is_full(error))
		return explain_directory(path, error);

	error = error ?: put_interval(shelf, line, booted);
	if (error && error != shelf->error)
		fail("cannot write to %s: %s. The history has a gap until %s.",
		     path, strerror(error),
		     error == EFBIG ? "--keep is raised" : "that is put right");
	shelf->error = error;
	return 0;
}

static int take_line(struct shelf *shelf, const char *line, int64_t booted)
{
	struct fields fields = { &(struct lines){},
				 must(json_loads(line, 0, NULL)) };
	int status = 0;

	if (json_object_get(fields.object, CAPTURE_KEY)) {
		end_part(shelf);
		snapshot_free(&shelf->replay.window);
	} else {
		status = write_interval(shelf, line, booted);
	}
	intern_sweep();
	replay_line(&shelf->replay, fields, field_count(fields, "window_ns"));
	json_decref(fields.object);
	return status;
}

int parts_write(struct spool *spool, void *data)
{
	struct shelf shelf = { .history = data, .lock = -1, .fd = -1 };
	const char *path = shelf.history->path, *line;
	int64_t booted;
	int error;

	if (!strcmp(path, HISTORY_PATH))
		make_parents(path);
	error = take_directory(&shelf);
	if (error)
		return explain_directory(path, error);
	while ((line = spool_take(spool, &booted)))
		if (take_line(&shelf, line, booted))
			return EXIT_UNABLE;
	return shelf.error ? EXIT_UNABLE : 0;
}
