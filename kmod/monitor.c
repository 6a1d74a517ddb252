// SPDX-License-Identifier: GPL-2.0-only
/* Does, twice a second, all that the probes must not: allocate and look around. */
#include <linux/workqueue.h>

#include "disk.h"
#include "link.h"
#include "monitor.h"
#include "owner.h"
#include "stuck.h"

/* An mmc link's change must last two samples, and be noticed within 2 s. */
#define MONITOR_PERIOD (HZ / 2)

static void monitor_work_fn(struct work_struct *work);
static DECLARE_DELAYED_WORK(monitor_work, monitor_work_fn);

static void monitor_disk(struct blklat_disk *disk)
{
	u64 last_done_ns = blklat_stats_last_done_ns(&disk->stats);
	bool busy = last_done_ns != disk->monitored_done_ns;

	disk->monitored_done_ns = last_done_ns;
	blklat_disk_update_clocks(disk);
	blklat_reset_poll(disk);
	if (disk->enabled) {
		blklat_slots_fit(&disk->slots, disk->gendisk->queue);
		blklat_stats_grow(&disk->stats);
		blklat_stuck_scan(disk);
	}
	blklat_link_poll(disk, busy);
}

static void monitor_work_fn(struct work_struct *work)
{
	struct blklat_disk *disk;
	unsigned long index;

	blklat_disks_lock();
	blklat_resets_collect();
	xa_for_each(&blklat_disks, index, disk) {
		monitor_disk(disk);
		cond_resched();
	}
	blklat_disks_unlock();
	blklat_owners_poll();
	blklat_monitor_start();
}

/* Freezable, so that no link is read while its devices are being suspended. */
void blklat_monitor_start(void)
{
	queue_delayed_work(system_freezable_power_efficient_wq, &monitor_work,
			   MONITOR_PERIOD);
}

void blklat_monitor_stop(void)
{
	cancel_delayed_work_sync(&monitor_work);
}
