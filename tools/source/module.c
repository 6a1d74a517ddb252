// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <string.h>

#include "base/print.h"
#include "source/decode.h"
#include "source/link.h"
#include "source/missing.h"
#include "source/module.h"
#include "version.h"

#define LIST_TRIES 3
#define MAX_GONE 64

struct reading {
	struct netlink netlink;
	const struct selection *selection;
	const struct snapshot *before;
	struct snapshot *snapshot;
	bool readable;
	uint64_t events_seen;
};

static void receive_info(struct nl_msg *reply, void *data)
{
	struct reading *reading = data;

	reading->readable = decode_info(reading->snapshot, reply);
}

static int read_info(struct reading *reading)
{
	struct netlink *netlink = &reading->netlink;
	int error = netlink_send(
		netlink, netlink_request(netlink, BLKLAT_CMD_INFO_GET, 0),
		receive_info, reading);

	if (error == -EOPNOTSUPP || (!error && !reading->readable))
		return -EPROTO;
	if (!error)
		warn_if_module_differs(reading->snapshot->host.module_version);
	return error;
}

/* A drive that was chosen is followed under whatever name it returns. */
static bool is_followed(const struct reading *reading, const struct disk *disk)
{
	return disk->first_id && snapshot_find_drive(reading->before, disk);
}

static void receive_listed(struct nl_msg *reply, void *data)
{
	struct reading *reading = data;
	struct snapshot *snapshot = reading->snapshot;
	struct disk disk = {};

	decode_disk(&disk, reply);
	if (selection_includes(reading->selection, disk.name) ||
	    is_followed(reading, &disk))
		*APPEND(snapshot->disks, snapshot->disk_count) = disk;
}

static void receive_gone(struct nl_msg *reply, void *data)
{
	struct reading *reading = data;
	struct snapshot *snapshot = reading->snapshot;
	struct disk disk = {};

	decode_disk(&disk, reply);
	COPY_TEXT(disk.name, disk.former_name);
	disk.enabled = true;
	disk.busy_ns = 0;
	disk.trouble.away = 1;
	/* One that went just after it was read belongs to the next reading. */
	if ((!reading->selection->count || is_followed(reading, &disk)) &&
	    !snapshot_find_drive(snapshot, &disk))
		*APPEND(snapshot->gone, snapshot->gone_count) = disk;
}

static int list_gone(struct reading *reading)
{
	const struct snapshot *before = reading->before;
	struct snapshot *now = reading->snapshot;
	const struct disk *gone;
	struct netlink *netlink = &reading->netlink;
	int error = netlink_send(netlink,
				 netlink_request(netlink, BLKLAT_CMD_GONE_GET,
						 NLM_F_DUMP),
				 receive_gone, reading);

	/* One that returned between the two lists is in neither. */
	for_each(gone, before->gone, min_u64(before->gone_count, MAX_GONE))
		if (before->instance == now->instance &&
		    !snapshot_find_drive(now, gone))
			*APPEND(now->gone, now->gone_count) = *gone;
	/* An older module keeps none. */
	return error == -EOPNOTSUPP || error == -EINTR ? 0 : error;
}

static int list_disks(struct reading *reading)
{
	struct netlink *netlink = &reading->netlink;
	int error = -EINTR, tries;

	for (tries = 0; tries < LIST_TRIES && error == -EINTR; tries++) {
		reading->snapshot->disk_count = 0;
		error = netlink_send(netlink,
				     netlink_request(netlink,
						     BLKLAT_CMD_DISK_GET,
						     NLM_F_DUMP),
				     receive_listed, reading);
	}
	/* Even an interrupted list has every disk that was there throughout. */
	return error == -EINTR ? 0 : error;
}

static void receive_hist(struct nl_msg *reply, void *disk)
{
	decode_hist(disk, reply);
}

static void receive_link(struct nl_msg *reply, void *disk)
{
	link_decode(&((struct disk *)disk)->link, reply);
}

static void receive_disk(struct nl_msg *reply, void *disk)
{
	decode_disk(disk, reply);
}

static int ask_about(struct netlink *netlink, struct disk *disk, int command,
		     reply_fn receive)
{
	struct nl_msg *request = netlink_request(netlink, command, NLM_F_DUMP);

	nla_put_u64(request, BLKLAT_A_DISK_ID, disk->id);
	return netlink_send(netlink, request, receive, disk);
}

static int read_disk(struct reading *reading, struct disk *disk,
		     unsigned int parts)
{
	const struct disk *old = snapshot_find(reading->before, disk->name);
	struct netlink *netlink = &reading->netlink;
	int error = 0;

	if (parts & PART_HISTS)
		error = ask_about(netlink, disk, BLKLAT_CMD_HIST_GET,
				  receive_hist);
	disk_sum_sizes(disk);
	if (parts & PART_SPARE_IDLE && old && old->id == disk->id &&
	    !disk->trouble.stuck && disk_requests(old) == disk_requests(disk)) {
		disk->link = old->link;
		link_age(&disk->link,
			 monotonic_ns() - reading->before->clock_ns);
	} else if (!error && parts & PART_LINKS) {
		error = ask_about(netlink, disk, BLKLAT_CMD_LINK_GET,
				  receive_link);
		link_read_sysfs(&disk->link);
	}
	if (error || !(parts & PART_HISTS))
		return error;
	/* If the disk is still there, its histograms were not cut short. */
	return ask_about(netlink, disk, BLKLAT_CMD_DISK_GET, receive_disk);
}

static int read_disks(struct reading *reading, unsigned int parts)
{
	struct snapshot *snapshot = reading->snapshot;
	int error = list_disks(reading);
	struct disk *disk;
	size_t i = 0;

	while (!error && i < snapshot->disk_count) {
		disk = &snapshot->disks[i];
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

static void receive_event(struct nl_msg *reply, void *data)
{
	struct reading *reading = data;
	struct snapshot *snapshot = reading->snapshot;
	struct event event;
	bool known;

	/* One that is newer than this reading belongs to the next. */
	if (decode_event(&event, &known, reply) > snapshot->events_logged)
		return;
	reading->events_seen++;
	if (known && (selection_includes(reading->selection, event.disk) ||
		      snapshot_find(snapshot, event.disk) ||
		      snapshot_find(reading->before, event.disk)))
		*APPEND(snapshot->events, snapshot->event_count) = event;
}

static int read_events(struct reading *reading)
{
	const struct snapshot *before = reading->before;
	struct snapshot *snapshot = reading->snapshot;
	bool goes_on = before->instance == snapshot->instance;
	uint64_t logged = goes_on ? before->events_logged : 0;
	uint64_t skipped = goes_on ? before->events_skipped : 0;
	struct nl_msg *request;
	int error;

	request = netlink_request(&reading->netlink, BLKLAT_CMD_EVENT_GET,
				  NLM_F_DUMP);
	nla_put_u64(request, BLKLAT_A_EVENT_SEQ, logged);
	error = netlink_send(&reading->netlink, request, receive_event,
			     reading);
	if (error)
		return error == -EPERM ? 0 : error;

	snapshot->has_events = true;
	snapshot->events_dropped = snapshot->events_logged - logged -
				   reading->events_seen +
				   snapshot->events_skipped - skipped;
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
		error = read_info(&reading);
	if (!error)
		error = read_disks(&reading, parts);
	if (!error && parts & PART_EVENTS)
		error = read_events(&reading);
	netlink_close(&reading.netlink);

	if (error)
		snapshot_free(snapshot);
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
	error = netlink_send(&netlink, request, NULL, NULL);
	netlink_close(&netlink);
	return error;
}

int module_explain(int error)
{
	switch (error) {
	case -ENOENT:
		return explain_missing_module();
	case -EPROTO:
		fail("the loaded module is of a version that blklat %s cannot read",
		     BLKLAT_VERSION);
		return remedy(
			"Install the module and this program from the same release, then run \"sudo rmmod blklat\" and try again.");
	case -EPERM:
		fail("not permitted: this needs root (CAP_SYS_ADMIN)");
		return remedy("Run it again with sudo.");
	case -ENODEV:
		fail("the disk has just gone away");
		return remedy("Run \"blklat\" to list the disks.");
	case -ENOMEM:
		fail("the kernel is out of memory");
		return remedy("Free some, then try again.");
	default:
		fail("cannot talk to the module: %s", strerror(-error));
		return remedy(
			"Try again. If it persists, \"sudo dmesg\" may say why; a sandbox must allow netlink sockets.");
	}
}
