// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/deadline.h"
#include "source/queue.h"
#include "source/stack.h"
#include "source/sysfs.h"

struct queue_call {
	char disk[DISK_NAME_SIZE], under[DISK_NAME_SIZE];
	struct queue queue;
	struct stack stack;
};

/* A device with none over it, through which programs read the disk. */
struct top_device {
	char name[DISK_NAME_SIZE];
	long long read_ahead_kb, reads;
};

/*
 * Of several that have been read from, the one that reads furthest ahead is the
 * one to suspect. @part is @whole or a partition of it.
 */
static void weigh_top(struct top_device *top, const char *whole,
		      const char *part)
{
	struct top_device other = {};

	COPY_TEXT(other.name, whole);
	sysfs_read_number(&other.reads, SYS_BLOCK "/%s/stat", part);
	if (!sysfs_read_number(&other.read_ahead_kb,
			       SYS_BLOCK "/%s/queue/read_ahead_kb", whole))
		return;
	if (!top->reads ||
	    (other.reads && (other.read_ahead_kb == top->read_ahead_kb ?
				     other.reads > top->reads :
				     other.read_ahead_kb > top->read_ahead_kb)))
		*top = other;
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as devices are stacked */
static void find_top(struct top_device *top, const char *whole,
		     const char *part)
{
	glob_t holders, partitions;
	char **path;

	sysfs_glob(&holders, SYS_BLOCK "/%s/holders/*", part);
	sysfs_glob(&partitions, SYS_BLOCK "/%s/%s*", part, part);
	for_each(path, holders.gl_pathv, holders.gl_pathc)
		find_top(top, basename(*path), basename(*path));
	for_each(path, partitions.gl_pathv, partitions.gl_pathc)
		find_top(top, whole, basename(*path));
	if (!holders.gl_pathc && !partitions.gl_pathc)
		weigh_top(top, whole, part);
	globfree(&holders);
	globfree(&partitions);
}

static void read_top_read_ahead(struct queue_call *call)
{
	struct label first = disk_node(*call->under ? call->under : call->disk);
	struct top_device top = {};

	find_top(&top, first.text, first.text);
	if (!*top.name || !strcmp(top.name, call->disk))
		return;
	COPY_TEXT(call->queue.read_ahead_device, top.name);
	call->queue.known[QUEUE_READ_AHEAD_KB] = true;
	call->queue.values[QUEUE_READ_AHEAD_KB] = top.read_ahead_kb;
}

static const char *const directories[QUEUE_SETTINGS] = {
	[QUEUE_DEPTH] = "device",
	[QUEUE_APST_US] = "device/power",
	[QUEUE_HMB] = "device/device",
};

/* Negative if it is not known. */
static long long read_setting(const char *disk, enum queue_setting setting)
{
	char text[32], *end;
	bool found = sysfs_read(text, sizeof(text), SYS_BLOCK "/%s/%s/%s", disk,
				directories[setting] ?: "queue",
				queue_setting_names[setting]);
	long long value = strtoll(text, &end, 10);

	if (end != text)
		return value;
	if (setting == QUEUE_WRITE_CACHE && found)
		return !strcmp(text, "write back");
	/* A drive with no APST lacks the file; "auto" and "any" set no limit. */
	if (setting == QUEUE_APST_US && !strncmp(disk, "nvme", 4))
		return found ? INT32_MAX - 1 : 0;
	return -1;
}

static void read_settings(void *data)
{
	struct queue_call *call = data;
	struct queue *queue = &call->queue;
	char offered[128];

	for (enum queue_setting i = 0; i < QUEUE_SETTINGS; i++) {
		long long value = read_setting(call->disk, i);

		queue->known[i] = value >= 0;
		queue->values[i] = value;
	}
	sysfs_read(offered, sizeof(offered), SYS_BLOCK "/%s/queue/scheduler",
		   call->disk);
	sscanf(strchrnul(offered, '['), "[%15[^]]", queue->scheduler);
	read_top_read_ahead(call);
	stack_read(&call->stack, call->disk, queue);
}

void queue_read(struct disk *disk)
{
	struct queue_call call = {};

	COPY_TEXT(call.disk, disk->name);
	COPY_TEXT(call.under, disk->under);
	if (!deadline_call(label("queue of %s", disk->name).text,
			   PATIENCE_KERNEL_NS, read_settings, &call,
			   sizeof(call)))
		return;

	disk->queue = call.queue;
	layers_free(&disk->layers);
	for (size_t i = 0; i < call.stack.count; i++) {
		call.stack.list[i].layer.name = call.stack.list[i].name;
		layers_add(&disk->layers, &call.stack.list[i].layer, 1);
	}
}
