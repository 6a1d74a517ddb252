// SPDX-License-Identifier: GPL-2.0-only
/* Whether a cgroup's io.max or io.latency held back I/O to a disk. */
#include <dirent.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/units.h"
#include "source/accounts.h"
#include "source/sysfs.h"

/* The counts of io.stat, in the order of the limits of io.max. */
static const char *const count_keys[COUNTS] = { "rbytes=", "wbytes=", "rios=",
						"wios=" };
static const char *const limit_keys[COUNTS] = { "rbps=", "wbps=", "riops=",
						"wiops=" };
#define FIRST_IOS 2

/* One cgroup. @path is from the root of them all, and is "" for that. */
struct group {
	const char *path;
	uint64_t inode;
	char *stat;
};

/*
 * How long io.max took to pass @rise[@count]. Far more than the window and one
 * request means that the limit was not there throughout.
 */
static uint64_t held_ns(const uint64_t *rise, size_t count, uint64_t limit,
			uint64_t window_ns)
{
	double ns = NS_PER_S * (double)rise[count] / (double)limit;
	double each_ns = ns / fmax((double)rise[FIRST_IOS + count % 2], 1);

	return (uint64_t)fmin(ns, 1.5 * (double)window_ns + each_ns);
}

/* How @group's counts on @device rose, or NULL if they did not. */
static const uint64_t *rise_on(struct sample *sample, struct group *group,
			       const char *device)
{
	struct label start = label("\n%s ", device);
	struct accounts *now = &sample->cgroups;
	uint64_t totals[COUNTS], *rise;
	const char *line, *first = start.text + 1;

	if (!group->stat)
		group->stat =
			sysfs_read_whole(CGROUPS "%s/io.stat", group->path);
	line = group->stat ?: "";
	if (strncmp(line, first, strlen(first)) != 0)
		line = strstr(line, start.text);
	for (size_t i = 0; i < COUNTS; i++)
		totals[i] = figure_after(line, count_keys[i]);
	/* Unless it is new, what it did before we saw its limit is not of this window. */
	if (!accounts_carry_over(now, &sample->ledger->cgroups,
				 group->inode << 32 |
					 figure_after(device, "") << 20 |
					 figure_after(device, ":"),
				 totals) &&
	    (!sample->ledger->boot_ns ||
	     group->inode <= sample->ledger->newest_cgroup))
		return NULL;
	rise = now->list[now->count - 1].rise;
	return rise[0] || rise[1] ? rise : NULL;
}

static void note_io_max(struct disk *disk, struct owner limit, const char *line,
			const uint64_t *rise)
{
	for (size_t i = 0; i < COUNTS; i++) {
		limit.kind = LIMIT_RBPS + i;
		limit.limit = figure_after(line, limit_keys[i]);
		if (!limit.limit)
			continue;
		limit.amounts[AMOUNT_HELD_NS] =
			held_ns(rise, i, limit.limit, disk->window_ns);
		if (limit.amounts[AMOUNT_HELD_NS] > disk->window_ns / 4)
			owners_add(&disk->owners, &limit, 1);
	}
}

/* @line is of io.max or io.latency. One on a volume holds the disks beneath it. */
static void read_limit(struct sample *sample, struct group *group, char *line)
{
	const struct ledger *ledger = sample->ledger;
	const char *device = strsep(&line, " ");
	const uint64_t *rise = line ? rise_on(sample, group, device) : NULL;
	struct owner limit = { LIMIT_LATENCY, group->inode,
			       figure_after(line, "target="),
			       .cgroup = group->path };
	SCOPED(selection, beneath) = {};
	char name[DISK_NAME_SIZE];
	struct disk *disk;

	if (!rise || !sysfs_name(name, "/sys/dev/block/%s", device))
		return;
	limit.program = sampler_saw_cgroup(ledger->sampler, group->path);
	COPY_TEXT(limit.device, name);
	selection_add_device(&beneath, name, "");
	for_each_disk(disk, sample->window) {
		if (!selection_find(&beneath, disk->name))
			continue;
		if (limit.limit)
			find_latency_wait(sample, disk, limit);
		else
			note_io_max(disk, limit, line, rise);
	}
}

/* Returns false if the cgroup has no such file. */
static bool read_limits(struct sample *sample, struct group *group,
			const char *file)
{
	char *text = sysfs_read_whole(CGROUPS "%s/%s", group->path, file);
	char *rest = text, *line;
	bool found = text;

	while ((line = strsep(&rest, "\n")))
		read_limit(sample, group, line);
	free(text);
	return found;
}

/* Where the module tells who did I/O, the many other cgroups need no look. */
static bool may_have_sent(const struct sample *sample, const char *path)
{
	const struct sending *sending;
	size_t length = strlen(path);

	for_each_sending(sending, &sample->sendings)
		if (!strncmp(sending->who.cgroup, path, length) &&
		    strchr("/", sending->who.cgroup[length]))
			return true;
	return !sample->measured || sample->ledger->has_own_cgroups;
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as cgroups are nested */
static void read_group(struct sample *sample, struct group group)
{
	bool controlled = !*group.path;
	struct dirent *entry;
	DIR *children;
	WORDS(directory);

	if (*group.path) {
		controlled = read_limits(sample, &group, "io.max");
		controlled |= read_limits(sample, &group, "io.latency");
		free(group.stat);
	}
	words_add(&directory, CGROUPS "%s", group.path);
	children = controlled ? opendir(words_text(&directory)) : NULL;
	if (!children)
		return;
	while ((entry = readdir(children))) {
		WORDS(child);

		if (entry->d_type != DT_DIR || entry->d_name[0] == '.')
			continue;
		words_add(&child, "%s/%s", group.path, entry->d_name);
		sample->newest_cgroup =
			max_u64(sample->newest_cgroup, entry->d_ino);
		if (may_have_sent(sample, words_text(&child)))
			read_group(sample,
				   (struct group){ words_text(&child),
						   .inode = entry->d_ino });
	}
	closedir(children);
}

void find_cgroup_limits(struct sample *sample)
{
	bool used = !sample->ledger->boot_ns;
	const struct disk *disk;

	for_each_disk(disk, sample->window)
		used |= disk_requests(disk) > 0;
	if (!used)
		return;
	read_group(sample, (struct group){ .path = "" });
	accounts_update(&sample->ledger->cgroups, sample->cgroups);
	sample->ledger->newest_cgroup =
		max_u64(sample->ledger->newest_cgroup, sample->newest_cgroup);
}

unsigned int cgroup_levers(const char *cgroup)
{
	unsigned int levers = 0;
	char controllers[256];

	sysfs_read(controllers, sizeof(controllers),
		   CGROUPS "/cgroup.controllers");
	if (!strstr(label(" %s ", controllers).text, " io "))
		return 0;
	if (sysfs_exists("/run/systemd/system"))
		levers |= LEVER_SYSTEMD;
	if (sysfs_exists(CGROUPS "%s/io.max", cgroup))
		levers |= LEVER_IO_MAX;
	return levers;
}
