// SPDX-License-Identifier: GPL-2.0-only
/* How much of a disk's work is for want of memory, and at which limit. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "base/intern.h"
#include "source/accounts.h"
#include "source/sysfs.h"

/*
 * A backup reads again what it read the night before. But then most of memory is
 * cache, and so available. With less than this part, programs need it.
 */
#define SHORT_OF_RAM 0.25
/* No cgroup has this inode. */
#define MACHINE_KEY 0

/* An account's counts. The machine has its reclaimed pages as AT_MAX. */
enum {
	AT_HIGH,
	AT_MAX,
	REREAD_PAGES,
	SWAPPED_PAGES
};

/* A limit, or none if it is 0, and what was read again under it on any disk. */
struct shortage {
	struct owner limit;
	uint64_t reread;
};

static const uint64_t *rise_of(struct sample *sample, uint64_t key,
			       const uint64_t *totals)
{
	static const uint64_t none[COUNTS];
	struct accounts *now = &sample->memories;

	if (!accounts_carry_over(now, &sample->ledger->memories, key, totals))
		return none;
	return now->list[now->count - 1].rise;
}

/* Returns false if nothing was swapped or read again. */
static bool read_machine(struct sample *sample, struct shortage *machine)
{
	char *text = sysfs_read_whole("/proc/vmstat");
	uint64_t totals[COUNTS] = {
		[AT_MAX] = figure_after(text, "\npgsteal_kswapd ") +
			   figure_after(text, "\npgsteal_direct "),
		[REREAD_PAGES] =
			figure_after(text, "\nworkingset_refault_file "),
		[SWAPPED_PAGES] = figure_after(text, "\npswpin ") +
				  figure_after(text, "\npswpout "),
	};
	const uint64_t *rise = rise_of(sample, MACHINE_KEY, totals);
	uint64_t all_kib;

	free(text);
	*machine = (struct shortage){ .limit.kind = LIMIT_RAM };
	if (!rise[REREAD_PAGES] && !rise[SWAPPED_PAGES])
		return false;
	if (!rise[AT_MAX])
		return true;

	text = sysfs_read_whole("/proc/meminfo");
	all_kib = figure_after(text, "MemTotal:");
	machine->limit.limit = all_kib << 10;
	if ((double)figure_after(text, "MemAvailable:") <
	    SHORT_OF_RAM * (double)all_kib)
		machine->reread = rise[REREAD_PAGES] * getpagesize();
	free(text);
	return true;
}

static struct shortage read_cgroup(struct sample *sample, const char *path)
{
	struct shortage found = { .limit.cgroup = path };
	uint64_t totals[COUNTS] = {};
	const uint64_t *rise;
	long long high, max;
	struct stat file;
	char *text;
	WORDS(directory);

	words_add(&directory, CGROUPS "%s", path);
	sysfs_read_number(&high, "%s/memory.high", directory.buffer);
	sysfs_read_number(&max, "%s/memory.max", directory.buffer);
	if ((!high && !max) || stat(directory.buffer, &file))
		return found;

	text = sysfs_read_whole("%s/memory.events.local", directory.buffer);
	totals[AT_HIGH] = figure_after(text, "\nhigh ");
	totals[AT_MAX] = figure_after(text, "\nmax ");
	free(text);
	text = sysfs_read_whole("%s/memory.stat", directory.buffer);
	totals[REREAD_PAGES] = figure_after(text, "\nworkingset_refault_file ");
	free(text);

	rise = rise_of(sample, file.st_ino, totals);
	if (!rise[AT_HIGH] && !rise[AT_MAX])
		return found;
	found.limit.kind = rise[AT_HIGH] ? LIMIT_MEMORY_HIGH : LIMIT_MEMORY_MAX;
	found.limit.limit = rise[AT_HIGH] ? high : max;
	found.limit.id = file.st_ino;
	found.reread = rise[REREAD_PAGES] * getpagesize();
	return found;
}

/* The nearest limit that @cgroup met, its own or an ancestor's; or the machine's. */
static struct shortage shortage_of(struct sample *sample, const char *cgroup,
				   struct shortage machine)
{
	struct shortage found;
	WORDS(path);

	words_add(&path, "%s", sample->ledger->has_own_cgroups ? "" : cgroup);
	for (char *end = strchr(words_text(&path), '\0');
	     end && end > path.buffer + 1; end = strrchr(path.buffer, '/')) {
		*end = '\0';
		found = read_cgroup(sample, intern(path.buffer));
		if (found.limit.limit)
			return found;
	}
	return machine;
}

static bool is_within(const char *cgroup, const char *ancestor)
{
	size_t length = strlen(ancestor ?: "");

	return !strncmp(cgroup, ancestor ?: "", length) &&
	       (!length || strchr("/", cgroup[length]));
}

/* What a volume is given is counted again on the disks under it. */
static bool is_volume(dev_t device)
{
	return sysfs_exists("/sys/dev/block/%u:%u/dm", major(device),
			    minor(device)) ||
	       sysfs_exists("/sys/dev/block/%u:%u/md", major(device),
			    minor(device));
}

/* Of their reads of @disk, the part that must be rereads, wherever else they read. */
static double reread_part(const struct sample *sample, const struct disk *disk,
			  const struct shortage *shortage)
{
	const char *cgroup = shortage->limit.cgroup;
	const struct sending *sending;
	double here = 0, anywhere = 0;
	const struct owner *owner;

	if (!shortage->reread)
		return 0;
	for_each_sender(owner, &disk->owners)
		if (owner->task != TASK_SWAP &&
		    is_within(owner->cgroup, cgroup))
			here += (double)owner->amounts[AMOUNT_READ];
	for_each_sending(sending, &sample->sendings)
		if (sending->io == BLKLAT_IO_READ &&
		    is_within(sending->who.cgroup, cgroup) &&
		    !is_volume(sending->device))
			anywhere += sending->bytes;
	return fmin(fmax((double)shortage->reread - fmax(anywhere - here, 0),
			 0) /
			    fmax(here, 1),
		    1);
}

static struct owner limit_met_by(struct sample *sample, const struct disk *disk,
				 const struct owner *sender,
				 struct shortage machine)
{
	struct shortage shortage = shortage_of(sample, sender->cgroup, machine);
	uint64_t read = owner_bytes(sender, BLKLAT_OP_READ);
	uint64_t moved = read + owner_bytes(sender, BLKLAT_OP_WRITE);
	struct owner limit = shortage.limit;
	uint64_t *amounts = limit.amounts;

	if (sender->task == TASK_SWAP)
		amounts[AMOUNT_WRITTEN_OUT] = moved;
	else
		amounts[AMOUNT_READ] =
			(uint64_t)((double)read *
				   reread_part(sample, disk, &shortage));
	amounts[AMOUNT_BUSY_NS] =
		(uint64_t)((double)sender->amounts[AMOUNT_BUSY_NS] *
			   (double)(amounts[AMOUNT_READ] +
				    amounts[AMOUNT_WRITTEN_OUT]) /
			   (double)max_u64(moved, 1));
	limit.program = sender->program;
	if (sender->kind == OWNER_PROCESS)
		COPY_TEXT(limit.name, sender->name);
	return limit;
}

static void find_on_disk(struct sample *sample, struct disk *disk,
			 struct shortage machine)
{
	SCOPED(owners, limits) = {};
	const struct owner *sender;

	for_each_sender(sender, &disk->owners)
		if (sender->task == TASK_SWAP || sender->amounts[AMOUNT_READ])
			*APPEND(limits.list, limits.count) =
				limit_met_by(sample, disk, sender, machine);
	owners_add(&disk->owners, limits.list, limits.count);
}

void find_memory_limits(struct sample *sample)
{
	bool used = !sample->ledger->boot_ns;
	struct shortage machine;
	struct disk *disk;

	for_each_disk(disk, sample->window)
		used |= disk->owners.count > 0;
	if (!used)
		return;
	if (read_machine(sample, &machine))
		for_each_disk(disk, sample->window)
			find_on_disk(sample, disk, machine);
	accounts_update(&sample->ledger->memories, sample->memories);
}
