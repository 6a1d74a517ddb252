// SPDX-License-Identifier: GPL-2.0-only
#include <dirent.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/print.h"
#include "capture/format.h"
#include "capture/history.h"
#include "capture/read.h"
#include "source/sysfs.h"

#define PART_NAME "history-%010u-%08x-%lld+%lld.jsonl"
/* A query reads little that it does not need, and a drop loses little. */
#define MAX_PART_SIZE (128 << 10)
#define MIN_PARTS 8
/* Of each kind: a burst is kept whole, but a flood must not wash the night out. */
#define EVENTS_AT_ONCE 512
#define EVENTS_AN_INTERVAL 4

/* Its name has the first four, so that a query opens only what it needs. */
struct history_part {
	unsigned int number, boot;
	long long booted_ms, uptime_ms;
	uint64_t size;
	int64_t shift_ns;
	FILE *file;
};

static struct label part_name(const struct history_part *part)
{
	return label(PART_NAME, part->number, part->boot, part->booted_ms,
		     part->uptime_ms);
}

static uint64_t part_start_ns(const struct history_part *part)
{
	return ((uint64_t)part->booted_ms + part->uptime_ms) * NS_PER_MS;
}

static struct history_part part_at(uint64_t time_ns)
{
	int64_t booted_ns = wall_clock_ns() - clock_ns(CLOCK_BOOTTIME);
	char id[sizeof("01234567")];

	sysfs_read(id, sizeof(id), "/proc/sys/kernel/random/boot_id");
	return (struct history_part){
		.boot = strtoul(id, NULL, 16),
		.booted_ms = booted_ns / (int64_t)NS_PER_MS,
		.uptime_ms = (long long)((time_ns - booted_ns) / NS_PER_MS),
	};
}

static uint64_t in_pages(uint64_t size)
{
	return (size + getpagesize() - 1) / getpagesize() * getpagesize();
}

/* Whatever else is in the directory is neither read, counted nor deleted. */
static int list_parts(struct history *history)
{
	struct dirent **entries = NULL;
	int count =
		scandirat(history->directory, ".", &entries, NULL, alphasort);
	struct history_part part = {};
	struct stat file;

	history->used = history->part_count = 0;
	for (int i = 0; i < count; free(entries[i++])) {
		const char *name = entries[i]->d_name;

		/* NOLINTNEXTLINE(cert-err34-c): checked by printing it again */
		sscanf(name, PART_NAME, &part.number, &part.boot,
		       &part.booted_ms, &part.uptime_ms);
		if (strcmp(name, part_name(&part).text) != 0 ||
		    fstatat(history->directory, name, &file,
			    AT_SYMLINK_NOFOLLOW) ||
		    !S_ISREG(file.st_mode))
			continue;
		part.size = in_pages(file.st_size);
		history->used += part.size;
		*APPEND(history->parts, history->part_count) = part;
	}
	free(entries);
	return count < 0 ? errno : 0;
}

static void drop_oldest(struct history *history)
{
	unlinkat(history->directory, part_name(history->parts).text, 0);
	history->used -= history->parts->size;
	memmove(history->parts, history->parts + 1,
		--history->part_count * sizeof(*history->parts));
}

static int put(struct history *history, char *line)
{
	uint64_t size = in_pages(history->file.written + strlen(line));
	int error = size > history->keep ? EFBIG : 0;

	while (!error && history->used + size > history->keep)
		drop_oldest(history);
	error = error ?: recording_put(&history->file, line);
	free(line);
	return error;
}

static void end_part(struct history *history)
{
	if (history->file.path)
		close(history->file.fd);
	capture_writer_free(&history->file.writer);
	history->file = (struct recording){};
}

/* Start a part with @window, or leave none. */
static int begin_part(struct history *history, const struct snapshot *window)
{
	struct history_part part = part_at(history->last.time_ns);
	struct recording *file = &history->file;
	int error = list_parts(history);
	struct statvfs space = {};
	SCOPED(snapshot, start);

	snapshot_between(&start, &history->last, &history->last);
	if (history->part_count)
		part.number =
			history->parts[history->part_count - 1].number + 1;
	fstatvfs(history->directory, &space);
	file->fd = openat(history->directory, part_name(&part).text,
			  O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	if (file->fd < 0)
		return errno;
	file->path = history->path;
	error = error ?:
			put(history, capture_header(&file->writer, &start,
						    history->interval_ns,
						    history->named));
	history->part_size =
		file->written +
		min_u64(MAX_PART_SIZE,
			min_u64(history->keep,
				history->used +
					space.f_bavail * space.f_frsize) /
				MIN_PARTS);
	error = error ?: put(history, capture_line(&file->writer, window));
	if (error) {
		unlinkat(history->directory, part_name(&part).text, 0);
		end_part(history);
	}
	return error;
}

/* Another program that fills the disk must not get all that led up to it. */
static bool make_room(struct history *history, int error)
{
	history->most_used = max_u64(history->most_used, history->used);
	if ((error != ENOSPC && error != EDQUOT) || history->part_count < 2 ||
	    history->used <= history->most_used / 2)
		return false;
	drop_oldest(history);
	return true;
}

/* Of too many it keeps the slowest, and the disks' counts stay exact. */
static void ration_events(struct snapshot *window, unsigned int kind,
			  uint64_t *spent)
{
	size_t count = window->event_count, like = 0, over;
	double *times = alloc_zeroed(count + 1, sizeof(*times)), bar_ns;
	const struct event *event;

	for_each(event, window->events, count)
		if (event->kind == kind)
			times[like++] = (double)event->device_ns;
	*spent = excess(*spent, EVENTS_AN_INTERVAL) + like;
	over = excess(*spent, EVENTS_AT_ONCE);
	*spent -= over;
	bar_ns = over ? nth_least(times, like, over - 1) : 0;
	free(times);
	window->event_count = 0;
	for_each(event, window->events, count)
		if (over && event->kind == kind &&
		    (double)event->device_ns <= bar_ns)
			over--;
		else
			window->events[window->event_count++] = *event;
	window->events_dropped += count - window->event_count;
}

int history_add(struct snapshot *window, void *data)
{
	struct history *history = data;
	struct recording *file = &history->file;
	struct snapshot *last = &history->last;
	uint64_t from_ns =
		window->time_ns - (window->clock_ns - last->clock_ns);
	/* The clock was set, or the machine slept: no part spans either. */
	bool jumped = llabs((int64_t)(from_ns - last->time_ns)) >
		      CLOCK_SLACK_NS;
	struct stat status;
	int error = 0;

	for (unsigned int kind = 0; kind < EVENT_KINDS; kind++)
		ration_events(window, kind, &history->events_spent[kind]);
	if (jumped)
		last->time_ns = from_ns;
	if (jumped || file->written >= history->part_size || !file->path ||
	    fstat(file->fd, &status) || !status.st_nlink ||
	    put(history, capture_line(&file->writer, window))) {
		end_part(history);
		do
			error = begin_part(history, window);
		while (make_room(history, error));
	}
	if (error && error != history->error)
		fail("cannot write to %s: %s. The history has a gap until %s.",
		     history->path, strerror(error),
		     error == EFBIG ? "--keep is raised" : "that is put right");
	history->error = error;
	snapshot_free(last);
	*last = *window;
	*window = (struct snapshot){};
	return 0;
}

int history_open(struct history *history)
{
	if (!strcmp(history->path, HISTORY_PATH))
		mkdir("/run/blklat", 0755);
	signal(SIGXFSZ, SIG_IGN);
	history->directory = -1;
	if (!mkdir(history->path, 0700) || errno == EEXIST)
		history->directory =
			open(history->path, O_DIRECTORY | O_CLOEXEC);
	if (history->directory < 0 || access(history->path, W_OK)) {
		fail("cannot keep a history in %s: %s", history->path,
		     strerror(errno));
		return remedy(
			"Use sudo, or give -o a directory that you may write to.");
	}
	if (!flock(history->directory, LOCK_EX | LOCK_NB))
		return 0;
	fail("another recorder is keeping the history in %s", history->path);
	return remedy(
		"Read it with \"blklat report --since 1h\", or give -o another directory.");
}

void history_free(struct history *history)
{
	end_part(history);
	close(history->directory);
	free(history->parts);
	snapshot_free(&history->last);
}

/*
 * Open all before reading any, so that none is dropped meanwhile. Each boot is
 * dated by its latest clock, as a board with no battery starts with a wrong one.
 */
static int open_parts(struct history *history, struct slice *slice)
{
	struct history_part later = part_at(wall_clock_ns()), *part;
	struct rlimit files;
	struct label name;
	int fd;

	getrlimit(RLIMIT_NOFILE, &files);
	setrlimit(RLIMIT_NOFILE,
		  &(struct rlimit){ files.rlim_max, files.rlim_max });
	for (size_t i = history->part_count; i--; later = *part) {
		part = &history->parts[i];
		name = part_name(part);
		if (part->boot == later.boot &&
		    llabs(later.booted_ms - part->booted_ms) * NS_PER_MS >
			    CLOCK_SLACK_NS) {
			part->shift_ns =
				(int64_t)((later.booted_ms - part->booted_ms) *
					  NS_PER_MS);
			part->booted_ms = later.booted_ms;
		}
		slice->kept.from_ns = min_u64(slice->kept.from_ns ?: UNKNOWN,
					      part_start_ns(part));
		/* The newest is read in any case, for the end of what is kept. */
		if (i + 1 < history->part_count &&
		    (part_start_ns(part) >= slice->asked.to_ns ||
		     (part->boot == later.boot &&
		      part_start_ns(&later) < slice->asked.from_ns)))
			continue;
		fd = openat(history->directory, name.text, O_CLOEXEC);
		if (fd >= 0)
			part->file = fdopen(fd, "r");
		else if (errno != ENOENT)
			return errno;
	}
	return history->part_count ? 0 : ENOENT;
}

int history_read(struct timeline *timeline)
{
	SCOPED(history, history) = {
		.directory = open(timeline->name, O_DIRECTORY | O_CLOEXEC)
	};
	int error = history.directory < 0 ? errno : list_parts(&history);
	const struct history_part *part;

	timeline->slice.ongoing = true;
	slice_resolve(&timeline->slice, wall_clock_ns());
	error = error ?: open_parts(&history, &timeline->slice);
	for_each(part, history.parts, history.part_count) {
		if (!part->file)
			continue;
		capture_read_part(timeline, part->file, part_name(part).text,
				  part->shift_ns);
		fclose(part->file);
	}
	timeline_finish(timeline);
	return error;
}
