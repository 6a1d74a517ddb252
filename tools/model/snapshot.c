// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "model/snapshot.h"

static int compare_name(const void *name, const void *disk)
{
	return strverscmp(name, ((const struct disk *)disk)->name);
}

static int compare_disks(const void *a, const void *b)
{
	return compare_name(((const struct disk *)a)->name, b);
}

void snapshot_sort(struct snapshot *snapshot)
{
	if (snapshot->disk_count)
		qsort(snapshot->disks, snapshot->disk_count,
		      sizeof(struct disk), compare_disks);
}

struct disk *snapshot_find(const struct snapshot *snapshot, const char *name)
{
	if (!snapshot->disk_count)
		return NULL;
	return bsearch(name, snapshot->disks, snapshot->disk_count,
		       sizeof(struct disk), compare_name);
}

struct disk *snapshot_find_drive(const struct snapshot *snapshot,
				 const struct disk *disk)
{
	struct disk *other = snapshot_find(snapshot, disk->name);

	if (!disk->first_id || (other && other->first_id == disk->first_id))
		return other;
	for_each_disk(other, snapshot)
		if (other->first_id == disk->first_id)
			return other;
	for_each(other, snapshot->gone, snapshot->gone_count)
		if (other->first_id == disk->first_id)
			return other;
	return NULL;
}

/* A drive is in the window in which it goes, with its last errors. */
static void add_departure(struct snapshot *window, const struct disk *gone,
			  const struct disk *old)
{
	struct disk last = {}, *copy = snapshot_find(window, gone->name);

	if (old && old->trouble.drops == gone->trouble.drops)
		return;
	/* A disk less itself keeps its model, link and settings, and no counts. */
	disk_accumulate(&last, old ?: gone);
	disk_subtract(&last, old ?: gone, 0);
	disk_free(&last);
	COPY_TEXT(last.name, gone->name);
	COPY_TEXT(last.former_name, gone->name);
	memcpy(last.ops, gone->ops, sizeof(last.ops));
	last.trouble = gone->trouble;
	if (old)
		disk_subtract_past(&last, old);
	/* A drive that has returned under its name has left one free for it. */
	if (copy && *copy->former_name &&
	    !snapshot_find(window, copy->former_name)) {
		COPY_TEXT(last.name, copy->former_name);
		copy = NULL;
	}
	/* A new drive may have its name already, and then goes on from it. */
	if (copy) {
		disk_accumulate(&last, copy);
		disk_free(copy);
	}
	*(copy ?: APPEND(window->disks, window->disk_count)) = last;
	snapshot_sort(window);
}

void snapshot_place_event(const struct snapshot *snapshot, struct event *event)
{
	const struct disk *disk = snapshot_find(snapshot, event->disk);

	if (disk && disk->slow_ns < event_total_ns(event))
		event->brief = event->silent_ns <= disk->slow_ns;
}

void snapshot_between(struct snapshot *window, const struct snapshot *before,
		      const struct snapshot *now)
{
	const struct disk *disk, *old;
	struct disk *copy;

	*window = *now;
	window->since_load = false;
	window->program = (struct program){};
	window->disks = NULL;
	window->disk_count = 0;
	window->gone = NULL;
	window->gone_count = 0;
	window->mounts = NULL;
	window->mount_count = 0;
	window->events = NULL;
	window->event_count = 0;

	for_each_disk(disk, now) {
		copy = APPEND(window->disks, window->disk_count);
		disk_accumulate(copy, disk);
		/* With a new id, all but its past lies in the window. */
		old = snapshot_find_drive(before, disk);
		if (old && old->id == disk->id)
			disk_subtract(copy, old,
				      now->clock_ns - before->clock_ns);
		else if (old && disk->first_id)
			disk_subtract_past(copy, old);
		if (!old || old->id != disk->id)
			layers_free(&copy->layers);
	}
	for_each(disk, now->gone, now->gone_count)
		add_departure(window, disk, snapshot_find_drive(before, disk));
}

void snapshot_free(struct snapshot *snapshot)
{
	struct disk *disk;

	for_each_disk(disk, snapshot)
		disk_free(disk);
	while (snapshot->mount_count)
		free(snapshot->mounts[--snapshot->mount_count].path);
	free(snapshot->mounts);
	free(snapshot->disks);
	free(snapshot->gone);
	free(snapshot->events);
	*snapshot = (struct snapshot){};
}
