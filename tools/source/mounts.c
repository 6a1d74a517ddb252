// SPDX-License-Identifier: GPL-2.0-only
#include <libmount.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>

#include "source/mounts.h"
#include "source/stack.h"

/* Of a file system that is mounted in several places, each is one of these. */
struct mount {
	int id;
	struct layer layer;
	char *path;
	struct selection disks;
};

static void mount_free(struct mount *mount)
{
	free(mount->path);
	selection_free(&mount->disks);
}

static uint32_t traits_of(struct libmnt_fs *entry)
{
	const char *type = mnt_fs_get_fstype(entry) ?: "";
	uint32_t traits = strncmp(type, "fuse", strlen("fuse")) ? 0 :
								  TRAIT_FUSE;

	return mnt_fs_match_options(entry, "sync") ? traits | TRAIT_SYNC :
						     traits;
}

static void add_mount(struct mounts *mounts, struct libmnt_fs *entry)
{
	struct mount mount = {
		mnt_fs_get_id(entry),
		.layer = { LAYER_MOUNT, .traits = traits_of(entry) },
	};

	if (!mount_device(mount.layer.device, entry) ||
	    !selection_add_mount(&mount.disks, entry))
		return;
	COPY_TEXT(mount.layer.type, mnt_fs_get_fstype(entry) ?: "");
	mount.path = must(strdup(mnt_fs_get_target(entry)));
	mount.layer.name = mount.path;
	*APPEND(mounts->list, mounts->count) = mount;
}

/* The one with that @id, or for 0 all that have a trait. */
static void list_mounts(struct mounts *mounts, int id)
{
	struct libmnt_table *table = mnt_new_table_from_file(MOUNT_TABLE);
	struct libmnt_iter *walk = must(mnt_new_iter(MNT_ITER_FORWARD));
	struct libmnt_fs *entry;

	while (mounts->count)
		mount_free(&mounts->list[--mounts->count]);
	while (!mnt_table_next_fs(table, walk, &entry))
		if (id ? mnt_fs_get_id(entry) == id : traits_of(entry) != 0)
			add_mount(mounts, entry);
	mnt_free_iter(walk);
	mnt_unref_table(table);
}

static bool have_changed(struct mounts *mounts)
{
	if (mounts->changes)
		return poll(&(struct pollfd){ fileno(mounts->changes),
					      .events = POLLPRI },
			    1, 0) > 0;
	mounts->changes = fopen(MOUNT_TABLE, "re");
	return true;
}

/* Its figures take the place of any that the disk has kept from before. */
static void set_layer(struct disk *disk, const struct layer *layer)
{
	struct layer *old = layers_find(&disk->layers, layer);

	if (old)
		memcpy(old->figures, layer->figures, sizeof(old->figures));
	else
		layers_add(&disk->layers, layer, 1);
}

void mounts_read(struct mounts *mounts, struct snapshot *reading)
{
	struct mount *mount;
	struct disk *disk;

	if (have_changed(mounts))
		list_mounts(mounts, 0);
	for_each(mount, mounts->list, mounts->count) {
		layer_read_figures(&mount->layer);
		for_each_disk(disk, reading)
			if (selection_find(&mount->disks, disk->name))
				set_layer(disk, &mount->layer);
	}
}

bool mounts_have_fuse(const struct mounts *mounts)
{
	const struct mount *mount;

	for_each(mount, mounts->list, mounts->count)
		if (mount->layer.traits & TRAIT_FUSE)
			return true;
	return false;
}

/* Without a @mount, it goes to every disk. */
static void add_wait(struct snapshot *window, const struct mount *mount,
		     enum layer_figure figure, double ns)
{
	struct layer layer = { .kind = LAYER_MOUNT };
	struct disk *disk;

	if (mount)
		layer = mount->layer;
	memset(layer.figures, 0, sizeof(layer.figures));
	layer.figures[figure] = (uint64_t)ns;
	for_each_disk(disk, window)
		if (!mount || selection_find(&mount->disks, disk->name))
			layers_add(&disk->layers, &layer, 1);
}

static bool was_used(const struct mount *mount, const struct snapshot *window)
{
	const struct disk *disk;

	for_each_disk(disk, window)
		if (layers_find(&disk->layers, &mount->layer))
			return true;
	return false;
}

/* A call that names a path does not show its mount, but only one may be in use. */
static const struct mount *fuse_mount_of(const struct mounts *mounts,
					 const struct mount_wait *wait,
					 const struct snapshot *window)
{
	const struct mount *mount, *found = NULL;

	for_each(mount, mounts->list, mounts->count) {
		if (!(mount->layer.traits & TRAIT_FUSE) ||
		    (wait->mount_id ? mount->id != wait->mount_id :
				      !was_used(mount, window)))
			continue;
		if (found &&
		    strcmp(found->layer.device, mount->layer.device) != 0)
			return NULL;
		found = found ?: mount;
	}
	return found;
}

void mounts_place_waits(const struct mounts *mounts, struct mount_waits *waits,
			struct snapshot *window, bool named)
{
	const struct mount_wait *wait;
	SCOPED(mounts, frozen) = {};
	const struct mount *mount;

	for_each(wait, waits->list, waits->count) {
		if (wait->wchan != WCHAN_FROZEN) {
			mount = fuse_mount_of(mounts, wait, window);
			if (mount)
				add_wait(window, mount, LAYER_FUSE_NS,
					 wait->ns);
		} else if (wait->mount_id) {
			list_mounts(&frozen, wait->mount_id);
			for_each(mount, frozen.list, frozen.count)
				add_wait(window, mount, LAYER_FROZEN_NS,
					 wait->ns);
		} else if (named) {
			add_wait(window, NULL, LAYER_FROZEN_NS, wait->ns);
		}
	}
	waits->count = 0;
}

void mounts_free(struct mounts *mounts)
{
	if (mounts->changes)
		fclose(mounts->changes);
	while (mounts->count)
		mount_free(&mounts->list[--mounts->count]);
	free(mounts->list);
}
