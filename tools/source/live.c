// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <unistd.h>

#include "base/intern.h"
#include "base/print.h"
#include "source/live.h"
#include "source/own_stalls.h"
#include "source/queue.h"
#include "source/sensors.h"
#include "source/sysfs.h"

#define DAY_NS (86400 * NS_PER_S)
#define LINK_WATCH_SECONDS 2
/* The module keeps its reading of a link for a second. */
#define LINK_LAG_NS (1050 * NS_PER_MS)
/* Asking a drive is a command to it, which some answer with a short stall. */
#define HEAT_EVERY_NS (5 * NS_PER_S)
/* A Raspberry Pi holds its alarm for two seconds. */
#define SUPPLY_EVERY_NS (NS_PER_S / 2)
/* And raises it up to two seconds late. */
#define SUPPLY_LAG_NS (2200 * NS_PER_MS)

/* Note the size of @disk, and the partition of each of its events. */
static void place_events(struct snapshot *snapshot, struct disk *disk)
{
	long long start, size, number;
	struct event *event;
	glob_t parts;
	char **part;

	if (sysfs_read_number(&size, SYS_BLOCK "/%s/size", disk->name))
		disk->sectors = size;
	sysfs_glob(&parts, SYS_BLOCK "/%s/%s*", disk->name, disk->name);
	for_each(part, parts.gl_pathv, parts.gl_pathc) {
		if (!sysfs_read_number(&start, "%s/start", *part) ||
		    !sysfs_read_number(&size, "%s/size", *part) ||
		    !sysfs_read_number(&number, "%s/partition", *part))
			continue;
		for_each(event, snapshot->events, snapshot->event_count)
			if (event->sector - start < (uint64_t)size &&
			    !strcmp(event->disk, disk->name))
				event->partition = number;
	}
	globfree(&parts);
}

/* Those of an idle disk do not matter. */
static void read_queue(struct disk *disk, const struct disk *before)
{
	if (before) {
		disk->queue = before->queue;
		layers_add(&disk->layers, before->layers.list,
			   before->layers.count);
	}
	if (!before || disk_requests(disk) != disk_requests(before))
		queue_read(disk);
}

static void drop_layers_names(const struct live *live,
			      struct snapshot *snapshot)
{
	struct disk *disk;

	for_each_disk(disk, snapshot)
		if (!(live->parts & PART_NAMES))
			layers_drop_names(&disk->layers);
}

static int take_reading(struct live *live, struct snapshot *snapshot)
{
	const struct selected *selected;
	const struct disk *before;
	struct disk *disk;
	int error = module_read(snapshot, &live->selection, live->parts,
				&live->latest);

	snapshot->since_load = true;
	sysfs_read_host(&snapshot->host);

	for_each_disk(disk, snapshot) {
		selected = selection_find(&live->selection, disk->name);
		if (selected) {
			COPY_TEXT(disk->under, selected->under);
			COPY_TEXT(disk->volume, selected->volume);
		}
		sysfs_read_identity(disk);
		if (snapshot->event_count && disk->trouble.slow)
			place_events(snapshot, disk);
		before = snapshot_find(&live->latest, disk->name);
		if (before && before->id != disk->id)
			before = NULL;
		if (before)
			disk_defer_sums(disk, before);
		if (live->parts & PART_CAUSES)
			read_queue(disk, before);
	}
	if (live->parts & PART_CAUSES)
		mounts_read(&live->mounts, snapshot);
	drop_layers_names(live, snapshot);
	for (size_t i = 0; i < snapshot->event_count; i++)
		snapshot_place_event(snapshot, &snapshot->events[i]);
	return error;
}

int live_open(struct live *live, char *const *disks, unsigned int parts)
{
	const struct selected *selected;
	struct snapshot first;
	int error;

	*live = (struct live){
		.program_pid = live->program_pid,
		.selection = live->selection,
		.parts = parts,
		.ledger = { parts & PART_NAMES && !geteuid(), live->program_pid,
			    .sampler = &live->sampler },
	};
	for (; *disks; disks++)
		if (selection_add(&live->selection, *disks))
			return EXIT_UNABLE;

	error = take_reading(live, &first);
	if (error)
		return module_explain(error);
	own_stalls_mark(&first, 0);
	live->latest = first;
	if (parts & PART_OWNERS)
		owners_sample(&live->ledger, &first);

	for_each_selected(selected, &live->selection) {
		if (snapshot_find(&first, selected->name))
			continue;
		fail("the module does not know %s: it has just gone, or memory was short when it came",
		     selected->name);
		return remedy(
			"If it is still there, run \"sudo rmmod blklat\" and load the module again.");
	}
	return 0;
}

static void read_supply(struct live *live)
{
	bool raised = live->supply.undervoltage;

	sensors_read_supply(&live->supply);
	live->supply.undervoltage |= raised;
	live->supply_due_ns = monotonic_ns() + SUPPLY_EVERY_NS;
}

uint64_t live_watch_supply(struct live *live)
{
	if (live->supply.supply != SENSOR_READ)
		return UNKNOWN;
	if (monotonic_ns() >= live->supply_due_ns)
		read_supply(live);
	return live->supply_due_ns;
}

static void ask_drive(const struct live *live, struct disk *disk, bool for_log)
{
	struct period asked = { .from_ns = wall_clock_ns() };

	sensors_read_temperature(disk);
	if (for_log)
		sensors_read_log(disk);
	asked.to_ns = wall_clock_ns();
	/* One that gives no answer at all has hung by itself. */
	if (disk->temperature.state != SENSOR_SILENT)
		own_stalls_note(&live->latest, disk, asked);
}

/*
 * At a run's ends, ask all. Between them, only disks at work: one that is idle
 * may sleep, and one that is stuck hangs. Spare one that stalls when asked.
 */
static void read_sensors(struct live *live, struct snapshot *window, bool all)
{
	bool due = window->clock_ns >= live->heat_due_ns;
	struct disk *disk;

	if (all && live->parts & PART_SUPPLY)
		read_supply(live);
	live_watch_supply(live);
	window->host.supply = live->supply.supply;
	window->host.undervoltage = live->supply.undervoltage;
	live->supply.undervoltage = false;

	for_each_disk(disk, window) {
		if (!(live->parts & PART_HEAT) ||
		    !(all ||
		      (due && disk_requests(disk) && !disk->trouble.stuck &&
		       !own_stalls_caused(disk))))
			continue;
		ask_drive(live, disk, all);
		if (!all)
			live->heat_due_ns = window->clock_ns + HEAT_EVERY_NS;
	}
}

struct timeline live_since_load(struct live *live)
{
	struct snapshot *reading = &live->latest;
	struct disk *gone;

	read_sensors(live, reading, true);
	live_watch_link_errors(live, reading);
	/* A drive that dropped off today, and stayed away, must not be missed. */
	for_each(gone, reading->gone, reading->gone_count) {
		if (gone->trouble.unclean_drop_ns + DAY_NS < reading->time_ns ||
		    snapshot_find(reading, gone->name))
			continue;
		*APPEND(reading->disks, reading->disk_count) = *gone;
		snapshot_sort(reading);
	}
	return timeline_of(reading, live->selection.count);
}

struct snapshot live_start(struct live *live)
{
	struct snapshot start;

	snapshot_between(&start, &live->latest, &live->latest);
	start.events_dropped = 0;
	read_sensors(live, &start, true);
	return start;
}

/* Replace @snapshot's links by a new reading, with their rise since. */
static void reread_links(const struct live *live, struct snapshot *snapshot)
{
	SCOPED(snapshot, later) = {};
	struct disk *disk, *again;

	module_read(&later, &live->selection,
		    PART_LINKS | (live->parts & PART_OR_SYSFS), snapshot);
	for_each_disk(disk, snapshot) {
		again = snapshot_find(&later, disk->name);
		if (!again || again->id != disk->id)
			continue;
		link_subtract(&again->link, &disk->link,
			      later.clock_ns - snapshot->clock_ns);
		disk->link = again->link;
	}
}

static void note_returns(struct live *live, const struct snapshot *now)
{
	const struct disk *before, *after;
	struct selected *selected;

	for_each_selected(selected, &live->selection) {
		before = snapshot_find(&live->latest, selected->name);
		after = snapshot_find(now, selected->name);
		selected->returned = before && after &&
				     before->id != after->id &&
				     live->latest.instance == now->instance;
	}
}

/* A run's last errors and dips show late, so wait where they are all there is. */
static void await_late_news(struct live *live, struct snapshot *now)
{
	uint64_t lag_ns = 0;
	struct disk *disk;

	for_each_disk(disk, now)
		if (!link_counts_errors(&disk->link) &&
		    link_latches(&disk->link, NULL, NULL).kept)
			lag_ns = LINK_LAG_NS;
	if (live->supply.supply == SENSOR_READ)
		lag_ns = SUPPLY_LAG_NS;
	for (; monotonic_ns() < now->clock_ns + lag_ns; usleep(50000))
		live_watch_supply(live);
	if (lag_ns)
		reread_links(live, now);
}

int live_next_quietly(struct live *live, struct snapshot *window)
{
	struct program program = sampler_take(&live->sampler);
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

	if (live->ending)
		await_late_news(live, &now);
	note_returns(live, &now);
	snapshot_between(window, &live->latest, &now);
	window->program = program;
	mounts_place_waits(&live->mounts, &live->sampler.mount_waits, window,
			   live->selection.count);
	drop_layers_names(live, window);
	live->sampler.wants_mounts = mounts_have_fuse(&live->mounts);
	window->events = now.events;
	window->event_count = now.event_count;
	now.events = NULL;
	now.event_count = 0;
	own_stalls_mark(window, live->latest.time_ns);
	snapshot_free(&live->latest);
	live->latest = now;
	if (live->forgets) {
		ledger_keep_names(&live->ledger);
		intern_sweep();
	}
	if (live->parts & PART_OWNERS)
		owners_sample(&live->ledger, window);
	read_sensors(live, window, live->ending);
	return 0;
}

int live_next(struct live *live, struct snapshot *window)
{
	int error = live_next_quietly(live, window);

	return error ? module_explain(error) : 0;
}

void live_watch_link_errors(const struct live *live, struct snapshot *snapshot)
{
	struct link_errors total;
	struct disk *disk;

	for_each_disk(disk, snapshot) {
		link_errors_total(&disk->link, &total);
		if (total.corrected || total.uncorrected) {
			sleep(LINK_WATCH_SECONDS);
			reread_links(live, snapshot);
			return;
		}
	}
}

void live_report_gone(const struct live *live)
{
	const struct selected *disk;

	for_each_selected(disk, &live->selection)
		if (!snapshot_find(&live->latest, disk->name))
			fail("%s has gone away, and its counts with it",
			     disk->name);
		else if (disk->returned)
			fail("%s went away and came back; its counts begin there",
			     disk->name);
}

void live_free(struct live *live)
{
	mounts_free(&live->mounts);
	ledger_free(&live->ledger);
	sampler_free(&live->sampler);
	selection_free(&live->selection);
	snapshot_free(&live->latest);
}
