// SPDX-License-Identifier: GPL-2.0-only
/* Which cgroup did a disk's I/O, and whether its io.max or io.latency held it. */
#include <dirent.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/intern.h"
#include "base/units.h"
#include "source/accounts.h"
#include "source/select.h"
#include "source/sysfs.h"

#define CGROUPS "/sys/fs/cgroup"

/*
 * How long io.max took to pass @rise[@count]. Far more than the window and one
 * request means that the limit was not there throughout.
 */
static uint64_t held_ns(const uint64_t *rise, size_t count, uint64_t limit,
			uint64_t window_ns)
{
	double ns = NS_PER_S * (double)rise[count] / (double)limit;
	double each_ns = ns / fmax((double)rise[READS + count % 2], 1);

	return (uint64_t)fmin(ns, 1.5 * (double)window_ns + each_ns);
}

/* The line of @device in one of a cgroup's io files, to free; or NULL. */
static char *line_of(const char *path, const char *file, const char *device)
{
	char *text = sysfs_read_whole("%s/%s", path, file), *rest = text, *line;

	while ((line = strsep(&rest, "\n")))
		if (!strcmp(strsep(&line, " "), device))
			break;
	line = line ? must(strdup(line)) : NULL;
	free(text);
	return line;
}

/* A limit on a dm or md device holds back the disks beneath it. */
static void read_limits(struct sample *sample, const struct account *account,
			const char *path, const char *device, const char *name)
{
	static const char *const keys[] = { "rbps=", "wbps=", "riops=",
					    "wiops=", "target=" };
	SCOPED(selection, beneath) = {};
	char *max = line_of(path, "io.max", device);
	char *latency = line_of(path, "io.latency", device);
	struct owner limit;
	struct disk *disk;

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		limit = account->owner;
		limit.kind = LIMIT_RBPS + i;
		limit.limit = figure_after(
			limit.kind == LIMIT_LATENCY ? latency : max, keys[i]);
		if (!limit.limit)
			continue;
		selection_add_device(&beneath, name, "");
		for_each_disk(disk, sample->window) {
			if (!selection_find(&beneath, disk->name))
				continue;
			limit.amounts[AMOUNT_HELD_NS] = held_ns(
				account->rise, i, limit.limit, disk->window_ns);
			if (limit.kind == LIMIT_LATENCY)
				note_wait(sample, disk, LIMIT_LATENCY, limit);
			else if (limit.amounts[AMOUNT_HELD_NS] >
				 disk->window_ns / 4)
				owners_add(&disk->owners, &limit, 1);
		}
	}
	free(max);
	free(latency);
}

static void read_device(struct sample *sample, const char *path, uint64_t inode,
			char *line, bool is_leaf)
{
	const char *device = strsep(&line, " ");
	struct account *account = accounts_carry_over(
		&sample->cgroups, &sample->ledger->cgroups,
		inode << 32 | figure_after(device, "") << 20 |
			figure_after(device, ":"),
		(uint64_t[COUNTS]){ figure_after(line, "rbytes="),
				    figure_after(line, "wbytes="),
				    figure_after(line, "rios="),
				    figure_after(line, "wios="),
				    figure_after(line, "dbytes=") });
	const uint64_t *rise = account->rise;
	struct owner owner = { OWNER_CGROUP, inode,
			       .amounts = { rise[READ], rise[WRITTEN],
					    rise[DISCARDED] } };
	char name[DISK_NAME_SIZE];
	struct disk *disk;

	if (!sample->ledger->opened ||
	    !(rise[READ] || rise[WRITTEN] || rise[DISCARDED]) ||
	    !sysfs_name(name, "/sys/dev/block/%s", device))
		return;
	if (sample->ledger->names)
		owner.cgroup = intern(path + strlen(CGROUPS));
	disk = snapshot_find(sample->window, name);
	if (disk && is_leaf && sample->ledger->names)
		owners_add(&disk->owners, &owner, 1);
	memset(owner.amounts, 0, sizeof(owner.amounts));
	account->owner = owner;
	read_limits(sample, account, path, device, name);
}

/* Each count takes in those below it, and only a leaf can have processes. */
/* NOLINTNEXTLINE(misc-no-recursion): as deep as cgroups are nested */
static bool read_cgroup(struct sample *sample, const char *path, uint64_t inode)
{
	char *text = inode ? sysfs_read_whole("%s/io.stat", path) : NULL;
	char *rest = text, *line;
	bool is_leaf = true;
	struct dirent *entry;
	DIR *children;

	if (inode && (!text || !*text)) {
		free(text);
		return false;
	}
	children = opendir(path);
	while (children && (entry = readdir(children))) {
		WORDS(child);

		if (entry->d_type != DT_DIR || entry->d_name[0] == '.')
			continue;
		words_add(&child, "%s/%s", path, entry->d_name);
		is_leaf &= !read_cgroup(sample, child.buffer, entry->d_ino);
	}
	if (children)
		closedir(children);
	while ((line = strsep(&rest, "\n")))
		read_device(sample, path, inode, line, is_leaf);
	free(text);
	return true;
}

void sample_cgroups(struct sample *sample)
{
	bool used = !sample->ledger->opened;
	const struct disk *disk;

	for_each_disk(disk, sample->window)
		used |= disk_requests(disk) > 0;
	if (!used)
		return;
	read_cgroup(sample, CGROUPS, 0);
	accounts_replace(&sample->ledger->cgroups, sample->cgroups);
}
