// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "base/intern.h"
#include "source/accounts.h"

/* Only a lever for one that has so much of a disk is worth looking for. */
#define LEVER_SHARE 0.1

static struct owners *dirtiers_of(struct ledger *ledger,
				  const struct disk *disk)
{
	struct backlog *backlog;

	for_each(backlog, ledger->backlogs, ledger->backlog_count)
		if (backlog->disk_id == disk->id)
			return &backlog->dirtiers;
	backlog = APPEND(ledger->backlogs, ledger->backlog_count);
	backlog->disk_id = disk->id;
	return &backlog->dirtiers;
}

/* So those of a disk that has gone, or of a file that was deleted, go too. */
static void trim_backlogs(struct sample *sample)
{
	struct ledger *ledger = sample->ledger;
	struct backlog *backlog;
	size_t kept = 0;

	for_each(backlog, ledger->backlogs, ledger->backlog_count) {
		if (backlog->dirtiers.count)
			limit_dirtiers(&backlog->dirtiers, dirty_bytes(sample));
		if (backlog->dirtiers.count)
			ledger->backlogs[kept++] = *backlog;
		else
			owners_free(&backlog->dirtiers);
	}
	ledger->backlog_count = kept;
}

static void find_levers(struct owners *owners)
{
	struct owner *owner;

	for_each_owner(owner, owners)
		if ((owner->kind == OWNER_PROCESS ||
		     owner->kind == OWNER_CGROUP) &&
		    owner_share(owners, owner) >= LEVER_SHARE)
			owner->levers |= cgroup_levers(owner->cgroup);
}

static void credit_disks(struct sample *sample)
{
	struct snapshot *window = sample->window;
	struct sendings *on_disks =
		alloc_zeroed(window->disk_count, sizeof(*on_disks));
	struct sendings *own = on_disks;
	struct owners *dirtiers;
	struct disk *disk;

	sort_to_disks(sample, on_disks);
	for_each_disk(disk, window) {
		if (own->count && disk->enabled) {
			dirtiers = dirtiers_of(sample->ledger, disk);
			find_waits(sample, disk, own, dirtiers);
			credit_owners(disk, own, dirtiers);
			find_unasked_reads(sample, disk);
			find_levers(&disk->owners);
		}
		sendings_free(own++);
	}
	free(on_disks);
	trim_backlogs(sample);
	accounts_update(&sample->ledger->readers, sample->readers);
}

void owners_sample(struct ledger *ledger, struct snapshot *window)
{
	struct sample sample = { ledger, window, .dirty_bytes = UNKNOWN };
	struct disk *disk;

	sample.measured = read_sendings(&sample);
	if (sample.measured)
		credit_disks(&sample);
	find_memory_limits(&sample);
	find_cgroup_limits(&sample);
	sendings_free(&sample.sendings);
	ledger->boot_ns = clock_ns(CLOCK_BOOTTIME);
	for_each_disk(disk, window)
		if (!ledger->names)
			owners_drop_names(&disk->owners);
}

void ledger_keep_names(const struct ledger *ledger)
{
	const struct backlog *backlog;
	const struct owner *dirtier;

	for_each(backlog, ledger->backlogs, ledger->backlog_count)
		for_each_owner(dirtier, &backlog->dirtiers)
			intern(dirtier->cgroup);
}

void ledger_free(struct ledger *ledger)
{
	netlink_close(&ledger->module);
	while (ledger->backlog_count)
		owners_free(
			&ledger->backlogs[--ledger->backlog_count].dirtiers);
	while (ledger->file_system_count)
		selection_free(
			&ledger->file_systems[--ledger->file_system_count]
				 .disks);
	free(ledger->backlogs);
	free(ledger->file_systems);
	free(ledger->readers.list);
	free(ledger->cgroups.list);
	free(ledger->memories.list);
}
