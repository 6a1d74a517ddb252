/* SPDX-License-Identifier: GPL-2.0-only */
/* From a DISK argument to the request-based disks that it stands for. */
#ifndef BLKLAT_SOURCE_SELECT_H
#define BLKLAT_SOURCE_SELECT_H

#include <sys/types.h>

#include "model/snapshot.h"

#define MOUNT_TABLE "/proc/self/mountinfo"

struct libmnt_fs;

/* @returned: between the last two readings it went away and came back. */
struct selected {
	char name[DISK_NAME_SIZE];
	char under[DISK_NAME_SIZE];
	char volume[VOLUME_NAME_SIZE];
	bool returned;
};

/* Zeroed, it selects every disk. */
struct selection {
	struct selected *disks;
	size_t count;
};

#define for_each_selected(disk, selection) \
	for_each(disk, (selection)->disks, (selection)->count)

/* Returns 0, or EXIT_UNABLE once it has said why. */
int selection_add(struct selection *selection, const char *argument);
/* By its name in sysfs, and quietly. Returns how many disks it stands for. */
size_t selection_add_device(struct selection *selection, const char *name,
			    const char *under);
/* The same for a file system, which on btrfs may have several devices. */
size_t selection_add_mount(struct selection *selection,
			   struct libmnt_fs *mount);
/* The name of the device that it is on. False if there is none. */
bool mount_device(char name[DISK_NAME_SIZE], struct libmnt_fs *mount);
/* Quietly, by its number. Returns its type, or "" if it is not mounted. */
struct label selection_add_file_system(struct selection *selection,
				       dev_t device);
const struct selected *selection_find(const struct selection *selection,
				      const char *name);
bool selection_includes(const struct selection *selection, const char *name);
void selection_free(struct selection *selection);

/* Fill in @snapshot's list of what is mounted from which disk. */
void find_mounts(struct snapshot *snapshot);

#endif
