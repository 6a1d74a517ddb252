// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <libmount.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "base/file.h"
#include "base/print.h"
#include "base/units.h"
#include "source/load.h"
#include "source/site.h"
#include "source/stack.h"
#include "source/sysfs.h"

/* The file takes one part in so many of the free space. */
#define PARTS_OF_FREE_SPACE 4
/* A smaller one would be gone through before a rate could settle. */
#define MIN_FILE_BYTES (16 << 20)

static uint64_t free_bytes(const char *directory)
{
	struct statvfs system;

	return statvfs(directory, &system) ?
		       0 :
		       (uint64_t)system.f_bavail * system.f_frsize;
}

static bool is_within(const char *path, const char *directory)
{
	size_t length = strlen(directory);

	return !strncmp(path, directory, length) &&
	       (!path[length] || path[length] == '/');
}

/* Another machine's, such as a Pi's card in a reader, is known by its files. */
static bool is_for_booting(struct libmnt_fs *mount)
{
	const char *path = mnt_fs_get_target(mount);

	return is_within(path, "/boot") || is_within(path, "/efi") ||
	       (mnt_fs_match_fstype(mount, "vfat") &&
		(sysfs_exists("%s/EFI", path) ||
		 sysfs_exists("%s/config.txt", path)));
}

/* A mount can be of a single file, or be covered by another. */
static bool is_writable(struct libmnt_fs *mount)
{
	const char *path = mnt_fs_get_target(mount);
	struct statx top;

	return file_answers(path, false) &&
	       !statx(AT_FDCWD, path, 0, STATX_TYPE | STATX_MNT_ID, &top) &&
	       S_ISDIR(top.stx_mode) &&
	       top.stx_mnt_id == (uint64_t)mnt_fs_get_id(mount) &&
	       !access(path, W_OK | X_OK);
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as devices are stacked */
static bool rests_on(const char *device, const char *base)
{
	char whole[DISK_NAME_SIZE];
	bool found = false;
	glob_t below;
	char **path;

	if (!strcmp(device, base))
		return true;
	if (sysfs_exists(SYS_BLOCK "/%s/partition", device))
		return sysfs_name(whole, SYS_BLOCK "/%s/..", device) &&
		       rests_on(whole, base);
	sysfs_glob(&below, SYS_BLOCK "/%s/slaves/*", device);
	for_each(path, below.gl_pathv, below.gl_pathc)
		found |= rests_on(basename(*path), base);
	globfree(&below);
	return found;
}

/* @part is the partition or volume of @disks that was named, or "". */
static bool is_on(struct libmnt_fs *mount, const struct selection *disks,
		  const char *part)
{
	SCOPED(selection, own) = {};
	char device[DISK_NAME_SIZE];
	const struct selected *disk;

	if (*part)
		return mount_device(device, mount) && rests_on(device, part);
	selection_add_mount(&own, mount);
	for_each_selected(disk, &own)
		if (selection_find(disks, disk->name))
			return true;
	return false;
}

static void name_part(char part[DISK_NAME_SIZE], const char *argument,
		      const struct selection *disks)
{
	struct stat node;

	if (!strchr(argument, '/'))
		sysfs_name(part, SYS_BLOCK "/%s", argument);
	else if (!stat(argument, &node))
		sysfs_name(part, "/sys/dev/block/%u:%u", major(node.st_rdev),
			   minor(node.st_rdev));
	if (!*part || !sysfs_exists(SYS_BLOCK "/%s/partition", part))
		snprintf(part, DISK_NAME_SIZE, "%s", disks->disks->under);
}

static int choose_mount(struct site *site, const char *argument)
{
	SCOPED(selection, disks) = {};
	char part[DISK_NAME_SIZE] = "";
	struct libmnt_table *table;
	const char *best = NULL;
	struct libmnt_iter *walk;
	struct libmnt_fs *mount;

	if (selection_add(&disks, argument))
		return EXIT_UNABLE;
	name_part(part, argument, &disks);
	table = mnt_new_table_from_file(MOUNT_TABLE);
	walk = must(mnt_new_iter(MNT_ITER_FORWARD));
	while (!mnt_table_next_fs(table, walk, &mount))
		if (is_on(mount, &disks, part) && is_writable(mount) &&
		    !is_for_booting(mount) &&
		    (!best ||
		     free_bytes(mnt_fs_get_target(mount)) > free_bytes(best)))
			best = mnt_fs_get_target(mount);
	site->directory = best ? must(strdup(best)) : NULL;
	mnt_free_iter(walk);
	mnt_unref_table(table);
	if (site->directory)
		return 0;
	fail("%s has no mount that you can write to, other than a boot partition",
	     argument);
	return remedy(
		"Name a directory on it that you can write to, and mount it first if need be. \"sudo blklat check --load\" reads a disk without one.");
}

static int choose_directory(struct site *site, const char *argument)
{
	bool is_path = strchr(argument, '/');
	struct stat file;

	if (!file_answers(argument, false)) {
		fail("cannot write in %s: %s", argument, file_error(ETIME));
		return remedy(FILE_TRY_LATER);
	}
	/* A bare name is a disk's, if there is such a disk. */
	if (stat(argument, &file) || S_ISBLK(file.st_mode) ||
	    S_ISCHR(file.st_mode) ||
	    (!is_path && *argument != '.' &&
	     (!S_ISDIR(file.st_mode) ||
	      sysfs_exists(SYS_BLOCK "/%s", argument))))
		return choose_mount(site, argument);

	site->directory = realpath(argument, NULL);
	if (!site->directory) {
		fail("cannot write in %s: %s", argument, strerror(errno));
		return remedy("Name it by its whole path.");
	}
	if (!S_ISDIR(file.st_mode))
		*basename(site->directory) = '\0';
	return 0;
}

/* Its file system's free space says nothing of that room. */
static bool may_overflow_a_volume(const struct site *site)
{
	const struct selected *disk;

	for_each_selected(disk, &site->disks)
		if (*disk->under && stack_takes_hidden_room(disk->under))
			return true;
	return false;
}

int site_find(struct site *site, const char *argument)
{
	struct stat directory;
	uint64_t room;

	if (choose_directory(site, argument) ||
	    selection_add(&site->disks, site->directory))
		return EXIT_UNABLE;
	if (stat(site->directory, &directory) ||
	    access(site->directory, W_OK | X_OK)) {
		fail("cannot write in %s: %s", site->directory,
		     strerror(errno));
		return remedy(
			"Name a directory that you can write to, on a file system that is mounted read-write.");
	}
	if (may_overflow_a_volume(site)) {
		fail("%s is on a volume that is thin or has a snapshot, and a test could fill its pool or destroy that snapshot",
		     site->directory);
		return remedy(
			"Name a directory on a plain volume or partition of that disk, or use --load, which only reads.");
	}
	site->file_system = directory.st_dev;
	room = free_bytes(site->directory);
	site->bytes = min_u64(room / PARTS_OF_FREE_SPACE, LOAD_MAX_FILE_BYTES) /
		      LOAD_LARGE_BYTES * LOAD_LARGE_BYTES;
	if (site->bytes >= MIN_FILE_BYTES)
		return 0;
	fail("%s has too little room: %s is free, and the test needs %s, of which it uses a quarter",
	     site->directory, binary_size(room).text,
	     binary_size((uint64_t)MIN_FILE_BYTES * PARTS_OF_FREE_SPACE).text);
	return remedy("Make room, or name another file system on that disk.");
}

void site_free(struct site *site)
{
	free(site->directory);
	selection_free(&site->disks);
}
