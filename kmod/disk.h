/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The disks we know, and the two ways to reach one.
 *
 * A probe looks its disk up in the table with preemption or interrupts off,
 * which is an RCU read section. It may not touch @gendisk or @link.
 *
 * All else holds the disks' lock. A disk's removal waits for that lock, so the
 * gendisk, its queue and its parents stay valid without a reference.
 */
#ifndef BLKLAT_DISK_H
#define BLKLAT_DISK_H

#include <linux/blkdev.h>
#include <linux/xarray.h>

#include "event.h"
#include "past.h"
#include "reset.h"
#include "retry.h"
#include "slots.h"
#include "stats.h"
#include "stuck.h"

/**
 * struct blklat_disk - a request-based disk
 * @slots: never NULL
 * @slow_ns: the threshold for slow and stuck requests
 * @soon_ns: a request that ends within this is neither slow nor timed out, and
 *	a pause this short is no silence
 * @stats: histograms and counters
 * @trouble: slow and failed requests
 * @driver: what its requeues mean; constant
 * @id: never used twice, even by another load of the module
 * @name: a copy, for events logged while the gendisk goes away
 * @gendisk: the kernel's disk
 * @link: NULL if it has none that we can read
 * @enabled: it is in the probes' table
 * @observed_ns: how long it has been enabled, up to @clocked_ns
 * @busy_ticks: how much of that it was busy, in jiffies
 * @clocked_ns: when those two were brought up to date
 * @clocked_ticks: the kernel's io_ticks then
 * @monitored_done_ns: the latest completion that the monitor has seen
 * @stuck: the state of the search for stuck requests
 * @reset: the state of the watch for resets
 * @past: what outlasts the disk, should its drive go away
 * @rcu: for freeing
 */
struct blklat_disk {
	struct blklat_slots __rcu *slots;
	atomic64_t slow_ns;
	unsigned long soon_ns;
	struct blklat_stats stats;
	struct blklat_trouble trouble;
	enum blklat_driver driver;

	u64 id;
	char name[DISK_NAME_LEN];
	struct gendisk *gendisk;
	struct blklat_link *link;
	bool enabled;
	u64 observed_ns;
	u64 busy_ticks;
	u64 clocked_ns;
	unsigned long clocked_ticks;
	u64 monitored_done_ns;
	struct blklat_stuck_watch stuck;
	struct blklat_reset reset;
	struct blklat_past past;
	struct rcu_head rcu;
};

/* The enabled disks, by their queue's id. */
struct blklat_table {
	struct rcu_head rcu;
	unsigned long size;
	struct blklat_disk __rcu *disks[];
};

extern struct blklat_table __rcu *blklat_table;
extern struct mutex blklat_disks_mutex;

/* Every disk, at its id less blklat_instance. */
extern struct xarray blklat_disks;
extern u64 blklat_instance;
/* Changes when a disk comes or goes, and is never 0. */
extern unsigned int blklat_disks_generation;

#define blklat_dereference_locked(p) \
	rcu_dereference_protected(p, lockdep_is_held(&blklat_disks_mutex))

/* A disk leaves the table before its queue, and so its id, can be reused. */
static inline struct blklat_disk *blklat_disk_of(const struct request *rq)
{
	struct blklat_table *table = rcu_dereference_sched(blklat_table);
	unsigned long id = rq->q->id;

	if (unlikely(id >= table->size))
		return NULL;
	return rcu_dereference_sched(*(table->disks + id));
}

static inline struct blklat_slot *blklat_slot_of(struct blklat_disk *disk,
						 const struct request *rq)
{
	return blklat_slot(rcu_dereference_sched(disk->slots), blklat_seat(rq));
}

int blklat_disks_init(void);
void blklat_disks_exit(void);
void blklat_disks_lock(void);
void blklat_disks_unlock(void);

/* These need the lock. */
struct blklat_disk *blklat_disk_find(u64 id);
int blklat_disk_enable(struct blklat_disk *disk);
void blklat_disk_disable(struct blklat_disk *disk);
void blklat_disk_set_slow(struct blklat_disk *disk, u64 slow_ns);
void blklat_disk_update_clocks(struct blklat_disk *disk);

#endif
