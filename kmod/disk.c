// SPDX-License-Identifier: GPL-2.0-only
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/major.h>
#include <linux/part_stat.h>
#include <linux/random.h>
#include <linux/sched/mm.h>
#include <linux/slab.h>

#include "compat.h"
#include "disk.h"
#include "identity.h"
#include "link.h"

static struct blklat_table no_table;
struct blklat_table __rcu *blklat_table
	__read_mostly = RCU_INITIALIZER(&no_table);

DEFINE_MUTEX(blklat_disks_mutex);
DEFINE_XARRAY(blklat_disks);
u64 blklat_instance;
unsigned int blklat_disks_generation = 1;

static unsigned long next_index;
static unsigned int holder_alloc_flags;
/* The disks that were there before us did not "come". */
static bool log_arrivals;

/* A disk's removal waits for the lock, so its holder must never wait for I/O. */
void blklat_disks_lock(void)
{
	mutex_lock(&blklat_disks_mutex);
	holder_alloc_flags = memalloc_noio_save();
}

void blklat_disks_unlock(void)
{
	memalloc_noio_restore(holder_alloc_flags);
	mutex_unlock(&blklat_disks_mutex);
}

struct blklat_disk *blklat_disk_find(u64 id)
{
	u64 index = id - blklat_instance;

	return index < next_index ? xa_load(&blklat_disks, index) : NULL;
}

static void new_generation(void)
{
	/* It stays odd, since netlink takes 0 for no generation at all. */
	blklat_disks_generation += 2;
}

static void replace_table(struct blklat_table *new)
{
	struct blklat_table *old = blklat_dereference_locked(blklat_table);

	rcu_assign_pointer(blklat_table, new);
	if (old != &no_table)
		kvfree_rcu(old, rcu);
}

static int fit_table(unsigned int queue_id)
{
	struct blklat_table *old = blklat_dereference_locked(blklat_table);
	unsigned int size = max(64U, 2 * queue_id), id;
	struct blklat_table *new;

	if (queue_id < old->size)
		return 0;

	new = kvzalloc(struct_size(new, disks, size),
		       GFP_KERNEL | __GFP_NOWARN);
	if (!new)
		return -ENOMEM;
	new->size = size;
	for (id = 0; id < old->size; id++)
		RCU_INIT_POINTER(new->disks[id],
				 blklat_dereference_locked(old->disks[id]));
	replace_table(new);
	return 0;
}

static void set_enabled(struct blklat_disk *disk, bool enabled)
{
	struct blklat_table *table = blklat_dereference_locked(blklat_table);

	blklat_disk_update_clocks(disk);
	disk->enabled = enabled;
	rcu_assign_pointer(table->disks[disk->gendisk->queue->id],
			   enabled ? disk : NULL);
}

int blklat_disk_enable(struct blklat_disk *disk)
{
	struct request_queue *q = disk->gendisk->queue;
	int err;

	if (disk->enabled)
		return 0;

	err = blklat_stats_prepare(&disk->stats) ?: fit_table(q->id);
	if (err)
		return err;
	blklat_slots_fit(&disk->slots, q);
	set_enabled(disk, true);
	return 0;
}

void blklat_disk_disable(struct blklat_disk *disk)
{
	if (!disk->enabled)
		return;

	set_enabled(disk, false);
	/* Nothing will clear the stamps of the requests now in flight. */
	blklat_slots_clear(&disk->slots);
}

void blklat_disk_set_slow(struct blklat_disk *disk, u64 slow_ns)
{
	atomic64_set(&disk->slow_ns, slow_ns);
	/* The kernel notices a timeout only to within a second. */
	WRITE_ONCE(disk->soon_ns, min_t(u64, slow_ns / 2, NSEC_PER_SEC));
}

void blklat_disk_update_clocks(struct blklat_disk *disk)
{
	unsigned long ticks = part_stat_read(disk->gendisk->part0, io_ticks);
	long busy = ticks - disk->clocked_ticks;
	u64 now = ktime_get_ns();

	if (disk->enabled) {
		disk->observed_ns += now - disk->clocked_ns;
		/* del_gendisk() zeroes io_ticks before we hear of it. */
		disk->busy_ticks += max(busy, 0L);
	}
	disk->clocked_ns = now;
	disk->clocked_ticks = ticks;
}

/* Far above what a healthy disk of the kind takes for one request. */
static u64 default_slow_ns(const struct blklat_disk *disk)
{
	if (blklat_link_type(disk) == BLKLAT_LINK_TYPE_PCIE)
		return 50 * NSEC_PER_MSEC;
	/* An SD card may take 500 ms for a write, and a hard disk seeks. */
	return 500 * NSEC_PER_MSEC;
}

static u64 long_ns(const struct blklat_disk *disk)
{
	if (blklat_link_type(disk) == BLKLAT_LINK_TYPE_PCIE)
		return BLKLAT_LONG_PCIE_MS * NSEC_PER_MSEC;
	return BLKLAT_LONG_MS * NSEC_PER_MSEC;
}

/*
 * Not under the lock: on older kernels a per-CPU allocation that may not do
 * I/O counts as atomic, and a run of those fails with memory to spare.
 */
static struct blklat_disk *alloc_disk(struct gendisk *gendisk)
{
	struct blklat_disk *disk = kzalloc(sizeof(*disk), GFP_KERNEL);

	if (!disk || blklat_stats_init(&disk->stats)) {
		kfree(disk);
		return NULL;
	}
	disk->gendisk = gendisk;
	strscpy(disk->name, gendisk->disk_name, sizeof(disk->name));
	disk->past.identity = blklat_identity(gendisk);
	raw_spin_lock_init(&disk->trouble.silence_lock);
	return disk;
}

static void free_disk(struct rcu_head *rcu)
{
	struct blklat_disk *disk = container_of(rcu, struct blklat_disk, rcu);

	blklat_stats_free(&disk->stats);
	kfree(disk);
}

static int track_disk(struct blklat_disk *disk)
{
	int err = blklat_link_attach(disk);

	if (err)
		return err;
	disk->id = blklat_instance + next_index;
	blklat_slots_clear(&disk->slots);
	blklat_disk_set_slow(disk, default_slow_ns(disk));
	disk->trouble.long_ns = long_ns(disk);
	err = xa_insert(&blklat_disks, next_index, disk, GFP_KERNEL);
	if (err) {
		blklat_link_detach(disk);
		return err;
	}

	blklat_past_resume(disk);
	blklat_reset_attach(disk, log_arrivals);
	disk->driver = blklat_driver_of(disk);
	next_index++;
	new_generation();
	if (log_arrivals)
		blklat_event_disk(disk, true);

	/* Loop devices come by the dozen, and their I/O is seen further down. */
	if (disk->gendisk->major != LOOP_MAJOR && blklat_disk_enable(disk))
		pr_warn("%s: left switched off: out of memory\n", disk->name);
	return 0;
}

static void forget_disk(struct blklat_disk *disk)
{
	blklat_disk_disable(disk);
	blklat_event_disk(disk, false);
	blklat_past_keep(disk);
	blklat_link_detach(disk);
	blklat_stats_uncharge(&disk->stats);
	xa_erase(&blklat_disks, disk->id - blklat_instance);
	new_generation();
	call_rcu(&disk->rcu, free_disk);
}

static struct gendisk *request_based_disk(struct device *dev)
{
	struct block_device *bdev = dev_to_bdev(dev);

	if (bdev_is_partition(bdev) || !queue_is_mq(bdev->bd_disk->queue))
		return NULL;
	return bdev->bd_disk;
}

static int block_device_added(COMPAT_CLASS_ARGS(dev))
{
	struct gendisk *gendisk = request_based_disk(dev);
	struct blklat_disk *disk;
	int err = -ENOMEM;

	if (!gendisk)
		return 0;

	disk = alloc_disk(gendisk);
	if (disk) {
		blklat_disks_lock();
		err = track_disk(disk);
		blklat_disks_unlock();
		if (err)
			free_disk(&disk->rcu);
	}
	if (err)
		pr_warn("%s: not tracked: error %d\n", gendisk->disk_name, err);
	return err;
}

static void block_device_removed(COMPAT_CLASS_ARGS(dev))
{
	struct blklat_disk *disk;
	unsigned long index;

	blklat_disks_lock();
	xa_for_each(&blklat_disks, index, disk) {
		if (disk_to_dev(disk->gendisk) == dev) {
			forget_disk(disk);
			break;
		}
	}
	blklat_disks_unlock();
}

static struct class_interface block_interface = {
	.add_dev = block_device_added,
	.remove_dev = block_device_removed,
};

int __init blklat_disks_init(void)
{
	struct gendisk *throwaway = compat_alloc_disk();
	int err;

	if (IS_ERR(throwaway))
		return PTR_ERR(throwaway);
	/* The block class is not exported, but every disk points to it. */
	block_interface.class = disk_to_dev(throwaway)->class;
	put_disk(throwaway);

	blklat_instance = get_random_u64();
	err = class_interface_register(&block_interface);
	if (err)
		return err;

	blklat_disks_lock();
	log_arrivals = true;
	blklat_disks_unlock();
	return 0;
}

void blklat_disks_exit(void)
{
	class_interface_unregister(&block_interface);

	blklat_disks_lock();
	replace_table(&no_table);
	blklat_disks_unlock();
	xa_destroy(&blklat_disks);
	rcu_barrier();
}
