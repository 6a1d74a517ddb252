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

void snapshot_between(struct snapshot *window, const struct snapshot *before,
		      const struct snapshot *now)
{
	const struct disk *disk, *old;
	struct disk *copy;

	*window = *now;
	window->since_load = false;
	window->disks = NULL;
	window->disk_count = 0;
	window->mounts = NULL;
	window->mount_count = 0;
	window->events = NULL;
	window->event_count = 0;

	for_each_disk(disk, now) {
		copy = APPEND(window->disks, window->disk_count);
		disk_accumulate(copy, disk);
		/* With a new id, all that it has counted lies in the window. */
		old = snapshot_find(before, disk->name);
		if (old && old->id == disk->id)
			disk_subtract(copy, old,
				      now->clock_ns - before->clock_ns);
	}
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
	free(snapshot->events);
	*snapshot = (struct snapshot){};
}
