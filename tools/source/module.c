// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <string.h>

#include "base/print.h"
#include "source/decode.h"
#include "source/link.h"
#include "source/module.h"
#include "version.h"

#define LIST_TRIES 3
#define MAX_GONE 64

struct reading {
	struct netlink netlink;
	const struct selection *selection;
	const struct snapshot *before;
	struct snapshot *snapshot;
};

/* With an @attr, the dump is narrowed by its @value. */
static int dump(struct netlink *netlink, int command, int attr, uint64_t value)
{
	struct nl_msg *request = netlink_request(netlink, command, NLM_F_DUMP);

	if (attr)
		nla_put_u64(request, attr, value);
	return netlink_send(netlink, request);
}

static int read_info(struct netlink *netlink, struct snapshot *snapshot)
{
	int error = netlink_send(
		netlink, netlink_request(netlink, BLKLAT_CMD_INFO_GET, 0));

	if (error)
		return error;
	if (!netlink->reply_count ||
	    !decode_info(snapshot, netlink->replies[0]))
		return -EPROTO;
	return 0;
}

static void warn_of_other_version(const char *version)
{
	static bool warned;

	if (!warned && strcmp(version, BLKLAT_VERSION) != 0)
		warned = fail(
			"the loaded module is version %s, but this program is %s. Install both from one release, then run \"sudo rmmod blklat\" or reboot.",
			version, BLKLAT_VERSION);
}

/* A drive that was chosen is followed under whatever name it returns. */
static bool is_followed(const struct reading *reading, const struct disk *disk)
{
	return snapshot_find_drive(reading->before, disk);
}

static int list_gone(struct reading *reading)
{
	const struct snapshot *before = reading->before;
	struct netlink *netlink = &reading->netlink;
	struct snapshot *now = reading->snapshot;
	int error = dump(netlink, BLKLAT_CMD_GONE_GET, 0, 0);
	const struct disk *gone;

	for (size_t i = 0; i < netlink->reply_count; i++) {
		struct disk disk = {};

		decode_disk(&disk, netlink->replies[i]);
		COPY_TEXT(disk.name, disk.former_name);
		disk.enabled = true;
		disk.busy_ns = 0;
		disk.trouble.away = 1;
		/* One that went just after it was read belongs to the next reading. */
		if ((!reading->selection->count ||
		     is_followed(reading, &disk)) &&
		    !snapshot_find_drive(now, &disk))
			*APPEND(now->gone, now->gone_count) = disk;
	}
	/* One that returned between the two lists is in neither. */
	for_each(gone, before->gone, min_u64(before->gone_count, MAX_GONE))
		if (before->instance == now->instance &&
		    !snapshot_find_drive(now, gone))
			*APPEND(now->gone, now->gone_count) = *gone;
	return error == -EINTR ? 0 : error;
}

static int list_disks(struct reading *reading)
{
	struct snapshot *snapshot = reading->snapshot;
	struct netlink *netlink = &reading->netlink;
	int error = -EINTR;

	for (int tries = 0; tries < LIST_TRIES && error == -EINTR; tries++)
		error = dump(netlink, BLKLAT_CMD_DISK_GET, 0, 0);
	for (size_t i = 0; i < netlink->reply_count; i++) {
		struct disk disk = {};

		decode_disk(&disk, netlink->replies[i]);
		if (selection_includes(reading->selection, disk.name) ||
		    is_followed(reading, &disk))
			*APPEND(snapshot->disks, snapshot->disk_count) = disk;
	}
	/* Even an interrupted list has every disk that was there throughout. */
	return error == -EINTR ? 0 : error;
}

static int ask_about(struct netlink *netlink, struct disk *disk, int command,
		     void (*decode)(struct disk *disk, struct nl_msg *reply))
{
	int error = dump(netlink, command, BLKLAT_A_DISK_ID, disk->id);

	for (size_t i = 0; i < netlink->reply_count; i++)
		decode(disk, netlink->replies[i]);
	return error;
}

static int read_disk(struct reading *reading, struct disk *disk,
		     unsigned int parts)
{
	const struct disk *old = snapshot_find(reading->before, disk->name);
	struct netlink *netlink = &reading->netlink;
	int error = 0;

	if (parts & PART_HISTS)
		error = ask_about(netlink, disk, BLKLAT_CMD_HIST_GET,
				  decode_hist);
	disk_sum_sizes(disk);
	if (parts & PART_SPARE_IDLE && old && old->id == disk->id &&
	    !disk->trouble.stuck && disk_requests(old) == disk_requests(disk)) {
		disk->link = old->link;
		link_age(&disk->link,
			 monotonic_ns() - reading->before->clock_ns);
	} else if (!error && parts & PART_LINKS) {
		error = ask_about(netlink, disk, BLKLAT_CMD_LINK_GET,
				  decode_link);
		link_read_sysfs(&disk->link, disk->name);
	}
	if (error || !(parts & PART_HISTS))
		return error;
	/* If the disk is still there, its histograms were not cut short. */
	return ask_about(netlink, disk, BLKLAT_CMD_DISK_GET, decode_disk);
}

static int read_disks(struct reading *reading, unsigned int parts)
{
	struct snapshot *snapshot = reading->snapshot;
	int error = list_disks(reading);

	for (size_t i = 0; !error && i < snapshot->disk_count;) {
		struct disk *disk = &snapshot->disks[i];

		error = read_disk(reading, disk, parts);
		if (error == -ENODEV) {
			disk_free(disk);
			*disk = snapshot->disks[--snapshot->disk_count];
			error = 0;
		} else {
			i++;
		}
	}
	snapshot_sort(snapshot);
	return error ?: list_gone(reading);
}

static int read_events(struct reading *reading)
{
	const struct snapshot *before = reading->before;
	struct snapshot *snapshot = reading->snapshot;
	bool goes_on = before->instance == snapshot->instance;
	uint64_t logged = goes_on ? before->events_logged : 0;
	uint64_t skipped = goes_on ? before->events_skipped : 0;
	struct netlink *netlink = &reading->netlink;
	int error =
		dump(netlink, BLKLAT_CMD_EVENT_GET, BLKLAT_A_EVENT_SEQ, logged);

	if (error)
		return error == -EPERM ? 0 : error;

	snapshot->has_events = true;
	/* Each counts as dropped until it is seen. */
	snapshot->events_dropped = snapshot->events_logged - logged +
				   snapshot->events_skipped - skipped;
	for (size_t i = 0; i < netlink->reply_count; i++) {
		struct event event;
		bool known;

		/* One that is newer than this reading belongs to the next. */
		if (decode_event(&event, &known, netlink->replies[i]) >
		    snapshot->events_logged)
			continue;
		snapshot->events_dropped--;
		if (known &&
		    (selection_includes(reading->selection, event.disk) ||
		     snapshot_find(snapshot, event.disk) ||
		     snapshot_find(before, event.disk)))
			*APPEND(snapshot->events, snapshot->event_count) =
				event;
	}
	return 0;
}

int module_read(struct snapshot *snapshot, const struct selection *selection,
		unsigned int parts, const struct snapshot *before)
{
	struct reading reading = { .selection = selection,
				   .before = before,
				   .snapshot = snapshot };
	int error;

	*snapshot = (struct snapshot){};
	error = netlink_open(&reading.netlink, BLKLAT_FAMILY_NAME);
	if (!error)
		error = read_info(&reading.netlink, snapshot);
	if (!error)
		error = read_disks(&reading, parts);
	if (!error && parts & PART_EVENTS)
		error = read_events(&reading);
	netlink_close(&reading.netlink);

	if (error)
		snapshot_free(snapshot);
	else
		warn_of_other_version(snapshot->host.module_version);
	if (error == -ENOENT && parts & PART_OR_SYSFS) {
		sysfs_read_links(snapshot, selection);
		error = 0;
	}
	snapshot->time_ns = wall_clock_ns();
	snapshot->clock_ns = monotonic_ns();
	return error;
}

int module_set(const struct disk *disk, const struct settings *settings)
{
	struct nl_msg *request;
	struct netlink netlink;
	int error = netlink_open(&netlink, BLKLAT_FAMILY_NAME);

	if (error)
		return error;
	request = netlink_request(&netlink, BLKLAT_CMD_DISK_SET, 0);
	nla_put_u64(request, BLKLAT_A_DISK_ID, disk->id);
	if (settings->enabled != UNKNOWN)
		nla_put_u8(request, BLKLAT_A_DISK_ENABLED, settings->enabled);
	if (settings->slow_ns != UNKNOWN)
		nla_put_u64(request, BLKLAT_A_DISK_SLOW_NS, settings->slow_ns);
	error = netlink_send(&netlink, request);
	netlink_close(&netlink);
	return error;
}
