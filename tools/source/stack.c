// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <linux/dm-ioctl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "source/select.h"
#include "source/stack.h"
#include "source/sysfs.h"

/* Flash writes no less than this, though most of it claims to. */
#define FLASH_PAGE_BYTES 4096

/* The fields of a device's "stat". */
enum {
	READS,
	READ_SECTORS = 2,
	READ_MS,
	WRITES,
	WRITE_SECTORS = 6,
	WRITE_MS,
	BUSY_MS = 9,
	STAT_FIELDS
};

/* @array_requests: of the busiest array so far, plus one; 0 with none. */
struct walk {
	struct stack *stack;
	struct queue *queue;
	uint64_t array_requests;
};

/* A device on the way up, with @height volumes up to and including it. */
struct step {
	const char *device;
	uint32_t height;
	bool in_array;
};

void layer_read_figures(struct layer *layer)
{
	uint64_t stat[STAT_FIELDS], *figures = layer->figures;
	char text[512], *rest = text;

	sysfs_read(text, sizeof(text), SYS_BLOCK "/%s/stat", layer->device);
	for (size_t i = 0; i < STAT_FIELDS; i++)
		stat[i] = strtoull(rest, &rest, 10);
	figures[LAYER_REQUESTS] = stat[READS] + stat[WRITES];
	figures[LAYER_WRITTEN] = stat[WRITE_SECTORS] * SECTOR_BYTES;
	figures[LAYER_BYTES] =
		figures[LAYER_WRITTEN] + stat[READ_SECTORS] * SECTOR_BYTES;
	figures[LAYER_REQUEST_NS] =
		(stat[READ_MS] + stat[WRITE_MS]) * NS_PER_MS;
	figures[LAYER_BUSY_NS] = stat[BUSY_MS] * NS_PER_MS;
}

static void keep(struct stack *stack, const struct layer *layer,
		 const char *name)
{
	if (stack->count == ARRAY_SIZE(stack->list))
		return;
	stack->list[stack->count].layer = *layer;
	COPY_TEXT(stack->list[stack->count].name, name);
	stack->count++;
}

static bool was_kept(const struct stack *stack, const char *device)
{
	for (size_t i = 0; i < stack->count; i++)
		if (!strcmp(stack->list[i].layer.device, device))
			return true;
	return false;
}

/*
 * Only root may ask. The status has no key in it, as the table would, and without
 * DM_NOFLUSH_FLAG a pool would write its metadata first.
 */
static void ask_for_target(struct layer *volume, const char *name)
{
	struct {
		struct dm_ioctl head;
		struct dm_target_spec first;
		char rest[4096];
	} call = { .head = { .version = { DM_VERSION_MAJOR },
			     .data_size = sizeof(call),
			     .flags = DM_NOFLUSH_FLAG } };
	int control =
		open("/dev/" DM_DIR "/" DM_CONTROL_NODE, O_RDONLY | O_CLOEXEC);

	if (control < 0)
		return;
	COPY_TEXT(call.head.name, name);
	if (!ioctl(control, DM_TABLE_STATUS, &call) && call.head.target_count &&
	    call.head.data_start == sizeof(call.head))
		COPY_TEXT(volume->type, call.first.target_type);
	close(control);
}

/* x86 and Arm list their features in these lines. Of others, nothing is known. */
static bool cpu_lacks_aes(void)
{
	char text[8192], *line;

	sysfs_read_all(text, sizeof(text), "/proc/cpuinfo");
	line = strstr(text, "\nflags") ?: strstr(text, "\nFeatures");
	return line && strchr(line + 1, '\n') && !strstr(line, " aes");
}

/* What cryptsetup, multipathd and LVM put in a uuid tells anyone a few types. */
static void read_dm_type(struct layer *volume, const char *name,
			 const char *below)
{
	char uuid[DM_UUID_LEN], lower[DM_UUID_LEN];

	sysfs_read(uuid, sizeof(uuid), SYS_BLOCK "/%s/dm/uuid", volume->device);
	sysfs_read(lower, sizeof(lower), SYS_BLOCK "/%s/dm/uuid", below);
	if (!strncmp(uuid, "CRYPT-LUKS", strlen("CRYPT-LUKS")))
		COPY_TEXT(volume->type, "crypt");
	else if (!strncmp(uuid, "mpath-", strlen("mpath-")))
		COPY_TEXT(volume->type, "multipath");
	else if (!strcmp(strrchr(lower, '-') ?: "", "-real"))
		COPY_TEXT(volume->type, "snapshot");
	else
		ask_for_target(volume, name);
	if (!strcmp(volume->type, "crypt") && cpu_lacks_aes())
		volume->traits |= TRAIT_NO_AES;
}

/* LVM has "-real" under a snapshot and its origin, and "-tpool" under a thin volume. */
/* NOLINTNEXTLINE(misc-no-recursion): as deep as devices are stacked */
bool stack_takes_hidden_room(const char *device)
{
	char name[VOLUME_NAME_SIZE], uuid[DM_UUID_LEN];
	struct layer volume = {};
	const char *role;
	glob_t below;
	char **path;
	bool found;

	if (sysfs_read(name, sizeof(name), SYS_BLOCK "/%s/dm/name", device))
		ask_for_target(&volume, name);
	sysfs_read(uuid, sizeof(uuid), SYS_BLOCK "/%s/dm/uuid", device);
	role = strncmp(uuid, "LVM-", strlen("LVM-")) ? "" : strrchr(uuid, '-');
	found = !strncmp(volume.type, "snapshot", strlen("snapshot")) ||
		!strcmp(volume.type, "thin") || !strcmp(role, "-real") ||
		!strcmp(role, "-tpool");
	sysfs_glob(&below, SYS_BLOCK "/%s/slaves/*", device);
	for_each(path, below.gl_pathv, below.gl_pathc)
		found |= stack_takes_hidden_room(strrchr(*path, '/') + 1);
	globfree(&below);
	return found;
}

static void note_array(struct walk *walk, const char *array, uint64_t requests,
		       bool set_apart)
{
	if (requests < walk->array_requests)
		return;
	walk->array_requests = requests + 1;
	COPY_TEXT(walk->queue->array, array);
	walk->queue->set_apart = set_apart;
}

/* Returns whether it is an array. Paths to one disk are not, nor is bcache. */
static bool read_volume(struct walk *walk, const char *device,
			struct step below)
{
	struct layer volume = { LAYER_VOLUME, .height = below.height };
	char name[VOLUME_NAME_SIZE], state[128];
	SCOPED(selection, disks) = {};
	bool known;

	COPY_TEXT(volume.device, device);
	known = sysfs_read(name, sizeof(name), SYS_BLOCK "/%s/dm/name", device);
	if (known)
		read_dm_type(&volume, name, below.device);
	else
		known = sysfs_read(volume.type, sizeof(volume.type),
				   SYS_BLOCK "/%s/md/level", device);
	selection_add_device(&disks, device, "");
	volume.disks = disks.count;
	layer_read_figures(&volume);
	keep(walk->stack, &volume, name);
	if (below.in_array || !known || disks.count < 2 ||
	    !strcmp(volume.type, "multipath"))
		return false;

	sysfs_read(state, sizeof(state), SYS_BLOCK "/%s/md/dev-%s/state",
		   device, below.device);
	note_array(walk, device, volume.figures[LAYER_REQUESTS],
		   strstr(state, "write_mostly") || strstr(state, "journal"));
	return true;
}

/* It goes by its first device, since its label and uuid are not for posting. */
static void read_btrfs(struct walk *walk, const char *device)
{
	struct layer first = {};
	glob_t found, all = {};

	if (sysfs_glob(&found, "/sys/fs/btrfs/*/devices/%s", device) &&
	    sysfs_glob(&all, "%s/*", dirname(found.gl_pathv[0])) > 1) {
		COPY_TEXT(first.device, strrchr(all.gl_pathv[0], '/') + 1);
		layer_read_figures(&first);
		note_array(walk, label("btrfs on %s", first.device).text,
			   first.figures[LAYER_REQUESTS], false);
	}
	globfree(&found);
	globfree(&all);
}

static void read_partition(struct walk *walk, const char *device)
{
	struct layer partition = { .kind = LAYER_PARTITION };
	long long offset, start;

	sysfs_read_number(&offset, SYS_BLOCK "/%s/alignment_offset", device);
	if (offset <= 0 && !queue_get(walk->queue, QUEUE_ROTATIONAL) &&
	    sysfs_read_number(&start, SYS_BLOCK "/%s/start", device))
		offset = -start * SECTOR_BYTES & (FLASH_PAGE_BYTES - 1);
	if (offset <= 0)
		return;
	partition.offset = offset;
	COPY_TEXT(partition.device, device);
	layer_read_figures(&partition);
	keep(walk->stack, &partition, "");
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as devices are stacked */
static void climb(struct walk *walk, struct step step)
{
	glob_t holders, partitions;
	struct step next;
	char **path;

	sysfs_glob(&holders, SYS_BLOCK "/%s/holders/*", step.device);
	sysfs_glob(&partitions, SYS_BLOCK "/%s/%s*", step.device, step.device);
	for_each(path, partitions.gl_pathv, partitions.gl_pathc) {
		next = step;
		next.device = strrchr(*path, '/') + 1;
		if (!step.height)
			read_partition(walk, next.device);
		climb(walk, next);
	}
	for_each(path, holders.gl_pathv, holders.gl_pathc) {
		next = (struct step){ strrchr(*path, '/') + 1, step.height + 1,
				      step.in_array };
		if (was_kept(walk->stack, next.device))
			continue;
		next.in_array |= read_volume(walk, next.device, step);
		climb(walk, next);
	}
	if (!holders.gl_pathc && !partitions.gl_pathc && !step.in_array)
		read_btrfs(walk, step.device);
	globfree(&holders);
	globfree(&partitions);
}

/* By what its device hangs from: iSCSI, Fibre Channel or a hypervisor's bus. */
static bool is_remote(const char *disk)
{
	static const char *const parents[] = { "/session",  "/rport-",
					       "/virtio",   "/VMBUS",
					       "/MSFT1000", "/vscsi" };
	char place[PATH_MAX] = "";

	if (readlink(label(SYS_BLOCK "/%s", disk).text, place,
		     sizeof(place) - 1) < 0)
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(parents); i++)
		if (strstr(place, parents[i]))
			return true;
	return false;
}

void stack_read(struct stack *stack, const char *disk, struct queue *queue)
{
	struct walk walk = { stack, .queue = queue };
	struct label node = disk_node(disk);

	queue->remote = is_remote(disk);
	climb(&walk, (struct step){ .device = node.text });
}
