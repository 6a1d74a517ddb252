// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "source/module.h"
#include "source/own_stalls.h"

#define NOTES_DIRECTORY "/run/blklat"
#define NOTES_PATH NOTES_DIRECTORY "/own-stalls"
#define NOTE_FORMAT "%" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 "\n"
/* The requests that were held up end just after the command does. */
#define SETTLING_NS (50 * NS_PER_MS)

/* The @stalls of one command, of which the last ended at @end_ns since 1970. */
struct note {
	uint64_t disk_id, end_ns, longest_ns, stalls;
};

static struct note *ours;
static size_t our_count;

static void publish(const struct note *note)
{
	mode_t mask = umask(022);
	int fd;

	mkdir(NOTES_DIRECTORY, 0755);
	fd = open(NOTES_PATH, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0644);
	umask(mask);
	if (fd < 0)
		return;
	dprintf(fd, NOTE_FORMAT, note->disk_id, note->end_ns, note->longest_ns,
		note->stalls);
	close(fd);
}

/* A stall that began before we asked is the drive's, and held up our command. */
static bool lie_within(const struct trouble *trouble, struct period asked)
{
	return trouble->stalls &&
	       trouble->last_stall_ns <= asked.to_ns + SETTLING_NS &&
	       trouble->last_stall_ns + SETTLING_NS >=
		       asked.from_ns + trouble->longest_stall_ns;
}

void own_stalls_note(const struct snapshot *before, const struct disk *disk,
		     struct period asked)
{
	SCOPED(selection, only) = {};
	SCOPED(snapshot, after) = {};
	SCOPED(snapshot, between) = {};
	const struct disk *during;
	struct note *note;

	if (asked.to_ns - asked.from_ns + SETTLING_NS / 10 < disk->slow_ns ||
	    disk->trouble.stuck || !selection_add_device(&only, disk->name, ""))
		return;
	usleep(SETTLING_NS / NS_PER_US);
	if (module_read(&after, &only, PART_HISTS, before))
		return;
	snapshot_between(&between, before, &after);
	during = snapshot_find(&between, disk->name);
	if (!during || !lie_within(&during->trouble, asked))
		return;

	note = APPEND(ours, our_count);
	*note = (struct note){ during->id, during->trouble.last_stall_ns,
			       during->trouble.longest_stall_ns,
			       during->trouble.stalls };
	publish(note);
}

bool own_stalls_caused(const struct disk *disk)
{
	const struct note *note;

	for_each(note, ours, our_count)
		if (note->disk_id == disk->id)
			return true;
	return false;
}

static bool is_ours(const struct note *published)
{
	const struct note *note;

	for_each(note, ours, our_count)
		if (!memcmp(note, published, sizeof(*note)))
			return true;
	return false;
}

static void mark(struct snapshot *window, struct disk *disk,
		 const struct note *note, uint64_t from_ns)
{
	struct trouble *trouble = &disk->trouble;
	struct event *event;

	if (note->disk_id != disk->id || note->end_ns <= from_ns ||
	    note->end_ns > window->time_ns)
		return;
	trouble->own_stalls =
		min_u64(trouble->own_stalls + note->stalls, trouble->stalls);
	trouble->longest_own_stall_ns =
		max_u64(trouble->longest_own_stall_ns, note->longest_ns);
	for_each(event, window->events, window->event_count)
		if (event->kind == BLKLAT_EVENT_KIND_SLOW &&
		    !strcmp(event->disk, disk->name) &&
		    event->time_ns + note->longest_ns > note->end_ns &&
		    event->time_ns - event_total_ns(event) < note->end_ns)
			event->own = true;
}

void own_stalls_mark(struct snapshot *window, uint64_t from_ns)
{
	struct note *note, other;
	struct disk *disk;
	FILE *file;

	for_each_disk(disk, window) {
		if (!disk->trouble.stalls)
			continue;
		for_each(note, ours, our_count)
			mark(window, disk, note, from_ns);
		file = fopen(NOTES_PATH, "re");
		if (!file)
			continue;
		/* NOLINTNEXTLINE(cert-err34-c): a damaged note matches no disk */
		while (fscanf(file, NOTE_FORMAT, &other.disk_id, &other.end_ns,
			      &other.longest_ns, &other.stalls) == 4)
			if (!is_ours(&other))
				mark(window, disk, &other, from_ns);
		fclose(file);
	}
}
