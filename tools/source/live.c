// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <unistd.h>

#include "base/print.h"
#include "source/link.h"
#include "source/live.h"
#include "source/sensors.h"
#include "source/sysfs.h"

#define LINK_WATCH_SECONDS 2

static int take_reading(const struct live *live, struct snapshot *snapshot)
{
	const struct selected *selected;
	struct disk *disk;
	int error;

	error = module_read(snapshot, &live->selection, live->parts,
			    &live->latest);
	snapshot->since_load = true;
	sysfs_read_host(&snapshot->host);
	if (live->parts & PART_SENSORS)
		sensors_read_supply(&snapshot->host);

	for_each_disk(disk, snapshot) {
		selected = selection_find(&live->selection, disk->name);
		if (selected)
			COPY_TEXT(disk->under, selected->under);
		sysfs_read_identity(disk);
		if (live->parts & PART_SENSORS)
			sensors_read_temperature(disk);
	}
	return error;
}

static int first_reading(struct live *live, char *const *disks)
{
	struct snapshot first;
	const char *name;
	int error;
	size_t i;

	for (; disks && *disks; disks++)
		if (selection_add(&live->selection, *disks))
			return EXIT_UNABLE;

	error = take_reading(live, &first);
	if (error)
		return module_explain(error);
	live->latest = first;

	for (i = 0; i < live->selection.count; i++) {
		name = live->selection.disks[i].name;
		if (snapshot_find(&first, name))
			continue;
		fail("the module does not know %s: it has just gone, or memory was short when it came",
		     name);
		return remedy(
			"If it is still there, run \"sudo rmmod blklat\" and load the module again.");
	}
	return 0;
}

int live_open(struct live *live, char *const *disks, unsigned int parts)
{
	int status;

	*live = (struct live){ .parts = parts };
	status = first_reading(live, disks);
	if (status)
		live_close(live);
	return status;
}

static void note_returns(struct live *live, const struct snapshot *now)
{
	struct selected *selected = live->selection.disks;
	const struct disk *before, *after;
	size_t i;

	for (i = 0; i < live->selection.count; i++, selected++) {
		before = snapshot_find(&live->latest, selected->name);
		after = snapshot_find(now, selected->name);
		selected->returned = before && after &&
				     before->id != after->id &&
				     live->latest.instance == now->instance;
	}
}

int live_next_quietly(struct live *live, struct snapshot *window)
{
	struct snapshot now;
	int error = take_reading(live, &now);

	*window = (struct snapshot){};
	/* It was unloaded under us, and asking again may bring it back. */
	if (error == -ENOENT)
		error = take_reading(live, &now);
	if (error == -ENOENT && live->survives_unload)
		error = 0;
	if (error)
		return error;

	note_returns(live, &now);
	snapshot_between(window, &live->latest, &now);
	snapshot_free(&live->latest);
	live->latest = now;
	return 0;
}

int live_next(struct live *live, struct snapshot *window)
{
	int error = live_next_quietly(live, window);

	return error ? module_explain(error) : 0;
}

void live_watch_link_errors(const struct live *live, struct snapshot *snapshot)
{
	struct disk *disk, *later_disk;
	struct snapshot later;
	bool needed = false;

	for_each_disk(disk, snapshot)
		needed |= link_errors_need_resample(&disk->link);
	if (!needed)
		return;

	sleep(LINK_WATCH_SECONDS);
	if (module_read(&later, &live->selection, PART_LINKS, snapshot))
		return;
	for_each_disk(disk, snapshot) {
		later_disk = snapshot_find(&later, disk->name);
		if (!later_disk || later_disk->id != disk->id)
			continue;
		link_subtract(&later_disk->link, &disk->link,
			      later.clock_ns - snapshot->clock_ns);
		disk->link = later_disk->link;
	}
	snapshot_free(&later);
}

bool live_report_gone(const struct live *live)
{
	bool gone = false;
	const char *name;
	size_t i;

	for (i = 0; i < live->selection.count; i++) {
		name = live->selection.disks[i].name;
		if (!snapshot_find(&live->latest, name))
			fail("%s has gone away, and its counts with it", name);
		else if (live->selection.disks[i].returned)
			fail("%s went away and came back; its counts begin there",
			     name);
		else
			continue;
		gone = true;
	}
	return gone;
}

void live_close(struct live *live)
{
	selection_free(&live->selection);
	snapshot_free(&live->latest);
}
