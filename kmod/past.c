// SPDX-License-Identifier: GPL-2.0-only
#include "disk.h"
#include "past.h"

/* A program may see its requests fail, and close the disk, before it is gone. */
#define JUST_FAILED_NS (5ULL * NSEC_PER_SEC)

struct blklat_past blklat_gone[BLKLAT_GONE];

/* Give a new disk its drive's record, if that drive has been here before. */
void blklat_past_resume(struct blklat_disk *disk)
{
	struct blklat_past *past = &disk->past, *gone;

	past->first_id = disk->id;
	if (!past->identity)
		return;

	for (gone = blklat_gone; gone < blklat_gone + BLKLAT_GONE; gone++) {
		if (gone->identity != past->identity)
			continue;
		*past = *gone;
		memset(gone, 0, sizeof(*gone));
		atomic64_set(&disk->trouble.last_error_ns, past->last_error_ns);
		atomic64_set(&disk->trouble.last_timeout_ns,
			     past->last_timeout_ns);
		return;
	}
}

/* A free entry, or else that of the drive that has been away the longest. */
static struct blklat_past *oldest_gone(void)
{
	struct blklat_past *oldest = blklat_gone, *gone;

	for (gone = blklat_gone; gone < blklat_gone + BLKLAT_GONE; gone++)
		if (gone->last_drop_ns < oldest->last_drop_ns)
			oldest = gone;
	return oldest;
}

static bool was_in_use(const struct blklat_disk *disk)
{
	u64 last_error_ns = atomic64_read(&disk->trouble.last_error_ns);
	u64 last_done_ns = blklat_stats_last_done_ns(&disk->stats);

	/* Nobody opens a path of an NVMe multipath disk. */
	if (disk->gendisk->flags & GENHD_FL_HIDDEN && last_done_ns &&
	    ktime_get_ns() - last_done_ns < JUST_FAILED_NS)
		return true;
	return disk_openers(disk->gendisk) ||
	       (last_error_ns &&
		ktime_get_boottime_ns() - last_error_ns < JUST_FAILED_NS);
}

void blklat_past_keep(const struct blklat_disk *disk)
{
	u64 last_error_ns = atomic64_read(&disk->trouble.last_error_ns);
	u64 now = ktime_get_boottime_ns();
	struct blklat_past *gone;
	enum blklat_op op;

	/* Virtual disks come and go by the dozen, and would evict the drives. */
	if (!disk->past.identity && !last_error_ns)
		return;

	gone = oldest_gone();
	*gone = disk->past;
	memcpy(gone->name, disk->name, sizeof(gone->name));
	gone->drops++;
	if (was_in_use(disk))
		gone->unclean_drop_ns = now;
	gone->previous_drop_ns = gone->last_drop_ns;
	gone->last_drop_ns = now;
	gone->last_error_ns = last_error_ns;
	gone->last_timeout_ns = atomic64_read(&disk->trouble.last_timeout_ns);
	for (op = 0; op < BLKLAT_OPS; op++) {
		const atomic64_t *counts = disk->stats.counts[op];

		gone->errors[op] += atomic64_read(&counts[BLKLAT_ERRORS]);
		gone->timeouts[op] += atomic64_read(&counts[BLKLAT_TIMEOUTS]);
	}
}
