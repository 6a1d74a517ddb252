// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <libmount.h>
#include <limits.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "base/file.h"
#include "base/print.h"
#include "source/link.h"
#include "source/select.h"
#include "source/sysfs.h"

#define LIST_THE_DISKS "Run \"blklat\" to list the disks."
#define NAME_ANOTHER LIST_THE_DISKS " A path needs a slash, as in ./data."
/* An image can be mounted over its own path, which would lead in a circle. */
#define MAX_NESTED_IMAGES 4

const struct selected *selection_find(const struct selection *selection,
				      const char *name)
{
	const struct selected *disk;

	for_each_selected(disk, selection)
		if (!strcmp(disk->name, name))
			return disk;
	return NULL;
}

bool selection_includes(const struct selection *selection, const char *name)
{
	return !selection->count || selection_find(selection, name);
}

void selection_free(struct selection *selection)
{
	free(selection->disks);
	*selection = (struct selection){};
}

/* Returns how many disks it came upon, as does selection_add_mount(). */
/* NOLINTNEXTLINE(misc-no-recursion): as deep as devices are stacked */
static size_t add_matches(struct selection *selection, glob_t *matches,
			  const char *under)
{
	size_t found = 0;

	for (size_t i = 0; i < matches->gl_pathc; i++)
		found += selection_add_device(
			selection, basename(matches->gl_pathv[i]), under);
	globfree(matches);
	return found;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
size_t selection_add_device(struct selection *selection, const char *name,
			    const char *under)
{
	const char *namespace;
	char whole[DISK_NAME_SIZE];
	struct selected *disk;
	glob_t below;
	bool found;

	if (sysfs_exists(SYS_BLOCK "/%s/partition", name) &&
	    sysfs_name(whole, SYS_BLOCK "/%s/..", name))
		name = whole;
	found = sysfs_exists(SYS_BLOCK "/%s/mq", name);
	if (found && !selection_find(selection, name)) {
		disk = APPEND(selection->disks, selection->count);
		COPY_TEXT(disk->name, name);
		COPY_TEXT(disk->under, under);
		if (*under && !sysfs_read(disk->volume, sizeof(disk->volume),
					  SYS_BLOCK "/%s/dm/name", under))
			COPY_TEXT(disk->volume, under);
	}

	/* Native multipath's nvme0n1 runs on nvme0c0n1, nvme0c1n1 and so on. */
	namespace = strncmp(name, "nvme", 4) ? NULL : strchr(name + 4, 'n');
	if (namespace && !found)
		sysfs_glob(&below, SYS_BLOCK "/%.*sc*%s",
			   (int)(namespace - name), name, namespace);
	else
		sysfs_glob(&below, SYS_BLOCK "/%s/slaves/*", name);
	return found + add_matches(selection, &below, *under ? under : name);
}

static bool device_name(char name[DISK_NAME_SIZE], const char *kind, dev_t dev)
{
	return sysfs_name(name, "/sys/dev/%s/%u:%u", kind, major(dev),
			  minor(dev));
}

bool mount_device(char name[DISK_NAME_SIZE], struct libmnt_fs *mount)
{
	const char *path = mnt_fs_get_source(mount) ?: "";
	struct stat source;

	/* btrfs and FUSE have numbers of their own, but name their source. */
	return device_name(name, "block", mnt_fs_get_devno(mount)) ||
	       (!strncmp(path, "/dev/", 5) && !stat(path, &source) &&
		S_ISBLK(source.st_mode) &&
		device_name(name, "block", source.st_rdev));
}

size_t selection_add_mount(struct selection *selection, struct libmnt_fs *mount)
{
	char name[DISK_NAME_SIZE];
	glob_t found, all;

	if (!mount_device(name, mount))
		return 0;
	if (!sysfs_glob(&found, "/sys/fs/btrfs/*/devices/%s", name)) {
		globfree(&found);
		return selection_add_device(selection, name, "");
	}
	*basename(found.gl_pathv[0]) = '\0';
	sysfs_glob(&all, "%s*", found.gl_pathv[0]);
	globfree(&found);
	return add_matches(selection, &all, "");
}

struct label selection_add_file_system(struct selection *selection,
				       dev_t device)
{
	struct libmnt_table *table = mnt_new_table_from_file(MOUNT_TABLE);
	struct libmnt_fs *mount =
		mnt_table_find_devno(table, device, MNT_ITER_FORWARD);
	struct label type = label("%s", mount ? mnt_fs_get_fstype(mount) : "");

	if (mount)
		selection_add_mount(selection, mount);
	mnt_unref_table(table);
	return type;
}

/* On a board that is known, a missing NVMe disk has likely causes. */
static int advise_on_missing(const char *argument, const char *otherwise)
{
	const struct board *board =
		strstr(argument, "nvme") ? board_without_nvme() : NULL;

	return remedy("%s", board ? board->no_link : otherwise);
}

/* A volume is shown by its own name, so that name must work too. */
static bool add_volume(struct selection *selection, const char *name)
{
	char known[VOLUME_NAME_SIZE], device[DISK_NAME_SIZE];
	bool found = false;
	glob_t volumes;
	char **path;

	sysfs_glob(&volumes, SYS_BLOCK "/dm-*");
	for_each(path, volumes.gl_pathv, volumes.gl_pathc)
		if (sysfs_read(known, sizeof(known), "%s/dm/name", *path) &&
		    !strcmp(known, name) && sysfs_name(device, "%s", *path))
			found = selection_add_device(selection, device, "");
	globfree(&volumes);
	return found;
}

static int add_named(struct selection *selection, const char *name,
		     const char *argument)
{
	/* The name goes into paths and patterns, where it must stay a name. */
	bool plain = *name && *name != '.' && !strpbrk(name, "*?[{\\");
	glob_t namespaces;

	if (plain && sysfs_exists(SYS_BLOCK "/%s", name)) {
		if (selection_add_device(selection, name, ""))
			return 0;
		fail("%s has no requests to time, and no disk under it",
		     argument);
	} else if (plain && sysfs_exists("/sys/class/nvme/%s", name)) {
		sysfs_glob(&namespaces, "/sys/class/nvme/%s/nvme*n*", name);
		if (add_matches(selection, &namespaces, ""))
			return 0;
		fail("the controller %s has no namespace, so no disk",
		     argument);
	} else if (add_volume(selection, name)) {
		return 0;
	} else {
		fail("no such disk: %s", argument);
		return advise_on_missing(argument, NAME_ANOTHER);
	}
	return remedy(NAME_ANOTHER);
}

/* Where an overlay's writes go, if that is still its path here; else NULL. */
static const char *upper_directory(struct libmnt_fs *mount, struct words *path)
{
	struct statfs upper;
	size_t length;
	char *value;

	if (mnt_fs_get_option(mount, "upperdir", &value, &length) || !value ||
	    *value != '/')
		return NULL;
	words_add(path, "%.*s", (int)length, value);
	if (file_answers(words_text(path), false) &&
	    (statfs(words_text(path), &upper) ||
	     upper.f_type == OVERLAYFS_SUPER_MAGIC))
		return NULL;
	return words_text(path);
}

/* The last mount whose place is the longest start of @path, as that is spelt. */
static uint64_t mount_by_spelling(const char *path)
{
	struct libmnt_table *table = mnt_new_table_from_file(MOUNT_TABLE);
	struct libmnt_iter *walk = must(mnt_new_iter(MNT_ITER_FORWARD));
	struct libmnt_fs *mount;
	uint64_t id = UNKNOWN;
	char here[PATH_MAX];
	size_t longest = 0;
	WORDS(whole);

	if (*path != '/' && getcwd(here, sizeof(here)))
		words_add(&whole, "%s/", here[1] ? here : "");
	words_add(&whole, "%s/", strncmp(path, "./", 2) ? path : path + 2);
	while (!mnt_table_next_fs(table, walk, &mount)) {
		const char *place = mnt_fs_get_target(mount);
		size_t length = place[1] ? strlen(place) : 0;

		if (length < longest || strncmp(place, whole.buffer, length) ||
		    whole.buffer[length] != '/')
			continue;
		longest = length;
		id = mnt_fs_get_id(mount);
	}
	mnt_free_iter(walk);
	mnt_unref_table(table);
	return id;
}

static struct libmnt_fs *find_mount(struct libmnt_table *table, uint64_t id)
{
	struct libmnt_iter *walk = must(mnt_new_iter(MNT_ITER_FORWARD));
	struct libmnt_fs *mount, *sought = NULL;

	while (!sought && !mnt_table_next_fs(table, walk, &mount))
		if ((uint64_t)mnt_fs_get_id(mount) == id)
			sought = mount;
	mnt_free_iter(walk);
	return sought;
}

/* For a file system whose device number is no disk's, or is not known. */
/* NOLINTNEXTLINE(misc-no-recursion): an upper directory is on no overlay */
static int add_mounted(struct selection *selection, const char *path,
		       uint64_t mount_id)
{
	struct libmnt_table *table = mnt_new_table_from_file(MOUNT_TABLE);
	struct libmnt_fs *sought = find_mount(table, mount_id);
	int status = 0;
	WORDS(upper);

	if (sought && upper_directory(sought, &upper)) {
		status = selection_add(selection, words_text(&upper));
	} else if (!sought || !selection_add_mount(selection, sought)) {
		fail("%s is on %s, which has no disk that can be seen from here",
		     path,
		     sought ? mnt_fs_get_fstype(sought) : "a file system");
		status = remedy(
			"Name a disk, or a path that is on one. " LIST_THE_DISKS);
	}
	mnt_unref_table(table);
	return status;
}

static bool look_up(const char *path, struct statx *file)
{
	return !statx(AT_FDCWD, path, AT_STATX_DONT_SYNC,
		      STATX_TYPE | STATX_MNT_ID, file);
}

/* Quietly, those that hold the image of @loop, if it is a loop device. */
static void add_image(struct selection *selection, const char *loop)
{
	char image[PATH_MAX], name[DISK_NAME_SIZE];
	struct libmnt_table *table;
	struct libmnt_fs *mount;
	struct statx file;

	if (!sysfs_read(image, sizeof(image), SYS_BLOCK "/%s/loop/backing_file",
			loop) ||
	    !file_answers(image, false) || !look_up(image, &file))
		return;
	if (S_ISBLK(file.stx_mode)) {
		if (device_name(name, "block",
				makedev(file.stx_rdev_major,
					file.stx_rdev_minor)))
			selection_add_device(selection, name, "");
		return;
	}
	table = mnt_new_table_from_file(MOUNT_TABLE);
	mount = find_mount(table, file.stx_mnt_id);
	if (mount)
		selection_add_mount(selection, mount);
	mnt_unref_table(table);
}

/* Add @disk as it was reached from @top; for a loop device, its image's disks. */
/* NOLINTNEXTLINE(misc-no-recursion): as deep as images are nested */
static void add_beneath(struct selection *selection,
			const struct selected *disk, const struct selected *top,
			int depth)
{
	SCOPED(selection, holders) = {};
	const struct selected *holder;
	struct selected *added;

	if (depth < MAX_NESTED_IMAGES)
		add_image(&holders, disk->name);
	for_each_selected(holder, &holders)
		add_beneath(selection, holder, top, depth + 1);
	if (holders.count || selection_find(selection, disk->name))
		return;
	added = APPEND(selection->disks, selection->count);
	*added = *disk;
	if (disk == top)
		return;
	COPY_TEXT(added->under, *top->under ? top->under : top->name);
	COPY_TEXT(added->volume, *top->under ? top->volume : top->name);
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static int add_file(struct selection *selection, const char *path,
		    const struct statx *file)
{
	SCOPED(selection, found) = {};
	const struct selected *disk;
	char name[DISK_NAME_SIZE];
	int status;

	if (device_name(name, "block",
			makedev(file->stx_dev_major, file->stx_dev_minor)))
		status = add_named(&found, name, path);
	else
		status = add_mounted(&found, path, file->stx_mnt_id);
	for_each_selected(disk, &found)
		add_beneath(selection, disk, disk, 0);
	return status;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static int add_path(struct selection *selection, const char *path)
{
	char name[DISK_NAME_SIZE] = "";
	struct statx file;

	if (!file_answers(path, false)) {
		fail("%s does not answer, so its disk is told by its name alone, and no link in it is followed",
		     path);
		return add_mounted(selection, path, mount_by_spelling(path));
	}
	if (!look_up(path, &file)) {
		fail("cannot find the disk of %s: %s", path, strerror(errno));
		return advise_on_missing(path,
					 "Check the path. " LIST_THE_DISKS);
	}

	if (S_ISBLK(file.stx_mode) || S_ISCHR(file.stx_mode)) {
		device_name(name, S_ISBLK(file.stx_mode) ? "block" : "char",
			    makedev(file.stx_rdev_major, file.stx_rdev_minor));
		return add_named(selection, name, path);
	}
	return add_file(selection, path, &file);
}

/* NOLINTNEXTLINE(misc-no-recursion) */
int selection_add(struct selection *selection, const char *argument)
{
	if (strchr(argument, '/') || !strcmp(argument, "."))
		return add_path(selection, argument);
	return add_named(selection, argument, argument);
}

static void note_mount(struct snapshot *snapshot, struct libmnt_fs *mount)
{
	SCOPED(selection, disks) = {};
	struct mount_point *point;

	selection_add_mount(&disks, mount);
	for (size_t i = 0; i < disks.count; i++) {
		point = APPEND(snapshot->mounts, snapshot->mount_count);
		COPY_TEXT(point->disk, disks.disks[i].name);
		point->path = must(strdup(mnt_fs_get_target(mount)));
	}
}

void find_mounts(struct snapshot *snapshot)
{
	struct libmnt_table *table = mnt_new_table_from_file(MOUNT_TABLE);
	struct libmnt_iter *walk = must(mnt_new_iter(MNT_ITER_FORWARD));
	struct libmnt_fs *mount;

	while (!mnt_table_next_fs(table, walk, &mount))
		note_mount(snapshot, mount);
	mnt_free_iter(walk);
	mnt_unref_table(table);
}
