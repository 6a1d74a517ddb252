// SPDX-License-Identifier: GPL-2.0-only
/* Finds requests that are in flight past the threshold, which no probe sees. */
#include <linux/blk-mq.h>

#include "stuck.h"

struct scan {
	struct blklat_disk *disk;
	u64 now;
	u64 stuck_before;
	struct blklat_stuck found;
};

/* For a request from before our time: at least as old as its running timer. */
static u64 timer_started_ns(struct request *rq, u64 now)
{
	long age = jiffies - (READ_ONCE(rq->deadline) - rq->timeout);

	if (!blklat_was_issued(rq) || age <= 1)
		return now;
	return now - min(now, jiffies64_to_nsecs(age - 1));
}

/* The iterator holds a reference on @rq, but it may complete at any moment. */
static bool inspect_request(struct request *rq, void *data)
{
	struct scan *scan = data;
	struct blklat_disk *disk = scan->disk;
	u64 issued;

	if (rq->q != disk->gendisk->queue || blk_rq_is_passthrough(rq) ||
	    blk_mq_rq_state(rq) == MQ_RQ_IDLE)
		return true;

	rcu_read_lock_sched();
	issued = blklat_issued_ns(blklat_slot_of(disk, rq), rq) ?:
			 timer_started_ns(rq, scan->now);
	if (issued < scan->stuck_before) {
		scan->found.count++;
		scan->found.oldest_ns =
			max(scan->found.oldest_ns, scan->now - issued);
		if (issued >= disk->stuck_logged_ns)
			blklat_event_stuck(disk, rq, issued, scan->now);
	}
	rcu_read_unlock_sched();
	return true;
}

struct blklat_stuck blklat_stuck_scan(struct blklat_disk *disk)
{
	struct request_queue *q = disk->gendisk->queue;
	struct scan scan = { .disk = disk, .now = ktime_get_ns() };
	u64 slow_ns = atomic64_read(&disk->slow_ns);

	scan.stuck_before = scan.now - min(scan.now, slow_ns);

	/*
	 * The iterator oopses if the number of hardware queues changes under it,
	 * which takes a frozen queue. This reference holds that off, and unlike
	 * blk_queue_enter() it is had at once even while a freeze waits for the
	 * very request we are looking for.
	 */
	if (!percpu_ref_tryget(&q->q_usage_counter))
		return scan.found;
	blk_mq_tagset_busy_iter(q->tag_set, inspect_request, &scan);
	percpu_ref_put(&q->q_usage_counter);

	disk->stuck_logged_ns = max(disk->stuck_logged_ns, scan.stuck_before);
	return scan.found;
}
