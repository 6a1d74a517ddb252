// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds the requests that do not end, which no probe sees. Past the threshold:
 *
 * - one that was issued is stuck, whether the driver holds it or gave it back,
 *   unless it only waits its turn in a queue that moves;
 * - one that was not is stuck if the driver holds none and completes none;
 * - so is a task that waits to enter a frozen queue, and has no request yet.
 */
#include <linux/blk-mq.h>

#include "disk.h"
#include "stuck.h"

/* A queue moves if its oldest request is another at least this often. */
#define MOVING_NS NSEC_PER_SEC
/* The monitor searches twice as often, but not while a disk is switched off. */
#define RESULT_LASTS_NS NSEC_PER_SEC
/* What was stuck may be what has just ended. A reader can ask again this often. */
#define RECHECK_NS (5 * NSEC_PER_MSEC)

/**
 * struct scan - one search of one disk
 * @disk: which
 * @now: when
 * @jiffies: the same
 * @visit: called for each request with its issue time, or 0 if it has none
 * @held: requests that the driver holds
 * @waiting: requests that it does not
 * @tasks: those that wait to enter the queue
 * @bulk: one of those held is a discard or the like
 * @head: stands for the oldest that was issued
 * @head_issued: when that was, or U64_MAX with none
 * @issued_before: a request is stuck if it was issued before this
 * @made_before: or was not issued, and made before this
 * @found: the result
 */
struct scan {
	struct blklat_disk *disk;
	u64 now;
	unsigned long jiffies;
	void (*visit)(struct scan *scan, struct request *rq,
		      const struct blklat_slot *slot, u64 issued);

	unsigned int held;
	unsigned int waiting;
	unsigned int tasks;
	bool bulk;
	u64 head;
	u64 head_issued;

	u64 issued_before;
	u64 made_before;
	struct blklat_stuck found;
};

struct tag_walk {
	struct scan *scan;
	struct blk_mq_tags *tags;
	unsigned int queue;
};

/* For a request from before our time: at least as old as its running timer. */
static u64 timer_started_ns(const struct scan *scan, struct request *rq)
{
	long age = scan->jiffies - (READ_ONCE(rq->deadline) - rq->timeout);

	if (!blklat_was_issued(rq) || age <= 1)
		return scan->now;
	return scan->now - min(scan->now - 1, jiffies64_to_nsecs(age - 1));
}

/* The iterator holds a reference on @rq, but it may complete at any moment. */
static bool visit_held(struct request *rq, void *data)
{
	struct scan *scan = data;
	const struct blklat_slot *slot;

	if (rq->q != scan->disk->gendisk->queue || blk_rq_is_passthrough(rq) ||
	    !blk_mq_request_started(rq))
		return true;

	slot = blklat_slot(blklat_dereference_locked(scan->disk->slots),
			   blklat_seat(rq));
	scan->held++;
	scan->bulk |= blklat_is_bulk(rq);
	scan->visit(scan, rq, slot,
		    blklat_issued_ns(slot, rq) ?: timer_started_ns(scan, rq));
	return true;
}

/*
 * No exported iterator lists these requests, and a module cannot put a
 * reference on one. Their memory lasts as long as the tags, so its numbers may
 * be read while a request is freed or reused, but no pointer in it followed.
 */
static bool visit_waiting(struct sbitmap *map, unsigned int bit, void *data)
{
	struct tag_walk *walk = data;
	unsigned int tag = bit + walk->tags->nr_reserved_tags;
	struct scan *scan = walk->scan;
	const struct blklat_slot *slot;
	struct request *rq;

	/* A bitmap that disks share can be resized while only one is frozen. */
	if (tag >= walk->tags->nr_tags)
		return false;

	rq = walk->tags->static_rqs[tag];
	if (!rq || !atomic_read_acquire(&rq->ref) ||
	    READ_ONCE(rq->q) != scan->disk->gendisk->queue ||
	    blk_rq_is_passthrough(rq) || blk_mq_request_started(rq))
		return true;

	slot = blklat_slot(blklat_dereference_locked(scan->disk->slots),
			   (struct blklat_seat){ walk->queue, tag });
	scan->waiting++;
	/* A write that is done lends its slot to the flush that it waits for. */
	scan->visit(scan, rq, slot,
		    blk_rq_bytes(rq) ? blklat_issued_ns(slot, rq) : 0);
	return true;
}

static void visit_requests(struct scan *scan)
{
	struct request_queue *q = scan->disk->gendisk->queue;
	struct tag_walk walk = { .scan = scan };
	struct blk_mq_hw_ctx *hctx;
	unsigned long i;

	blk_mq_tagset_busy_iter(q->tag_set, visit_held, scan);
	queue_for_each_hw_ctx(q, hctx, i) {
		walk.tags = hctx->sched_tags ?: hctx->tags;
		walk.queue = hctx->queue_num;
		if (!walk.tags)
			continue;
		sbitmap_for_each_set(&walk.tags->bitmap_tags.sb, visit_waiting,
				     &walk);
		if (q->tag_set->flags & BLK_MQ_F_TAG_HCTX_SHARED)
			break;
	}
}

static void find_head(struct scan *scan, struct request *rq,
		      const struct blklat_slot *slot, u64 issued)
{
	if (!issued || issued >= scan->head_issued)
		return;
	scan->head_issued = issued;
	/* A time worked out from the timer differs from one search to the next. */
	scan->head = blklat_issued_ns(slot, rq) ?: READ_ONCE(rq->deadline);
}

/*
 * The tasks that wait to enter the queue, less one for whoever is freezing it.
 * If that one waits elsewhere, as in an NVMe reset, this is one too few.
 */
static unsigned int tasks_shut_out(struct request_queue *q, bool drained)
{
	bool frozen = percpu_ref_is_dying(&q->q_usage_counter);
	struct list_head *entry;
	unsigned int tasks = 0;

	if (!frozen && !blk_queue_pm_only(q))
		return 0;

	spin_lock_irq(&q->mq_freeze_wq.lock);
	list_for_each(entry, &q->mq_freeze_wq.head)
		tasks++;
	spin_unlock_irq(&q->mq_freeze_wq.lock);
	return tasks && frozen && !drained ? tasks - 1 : tasks;
}

/* Just after the module is loaded, all that completes is untimed. */
static u64 last_progress_ns(struct blklat_disk *disk, u64 now)
{
	const struct blklat_stats *stats = &disk->stats;
	struct blklat_stuck_watch *watch = &disk->stuck;
	enum blklat_op op;
	u64 untimed = 0;

	for (op = 0; op < BLKLAT_OPS; op++)
		untimed += atomic64_read(&stats->counts[op][BLKLAT_UNTIMED]);
	if (untimed != watch->untimed) {
		watch->untimed = untimed;
		watch->untimed_ns = now;
	}
	return max(blklat_stats_last_done_ns(stats), watch->untimed_ns);
}

/* Keep in @since_ns when a wait was first seen in which nothing has completed. */
static void time_wait(u64 *since_ns, bool waiting, u64 last_done, u64 now)
{
	if (!waiting)
		*since_ns = 0;
	else if (*since_ns <= last_done)
		*since_ns = now;
}

/* Something has ended since the oldest was issued, and that one is new enough. */
static bool queue_moves(const struct scan *scan, u64 last_done, u64 patience)
{
	struct blklat_stuck_watch *watch = &scan->disk->stuck;

	if (scan->head != watch->head) {
		watch->head = scan->head;
		watch->head_ns = last_done;
	}
	return last_done > scan->head_issued &&
	       watch->head_ns + max_t(u64, patience, MOVING_NS) >= scan->now;
}

/* Decide, from what the disk as a whole is doing, which requests are stuck. */
static void set_limits(struct scan *scan)
{
	struct blklat_stuck_watch *watch = &scan->disk->stuck;
	u64 last_done = last_progress_ns(scan->disk, scan->now);
	u64 patience = atomic64_read(&scan->disk->slow_ns), before;

	/* A discard may hold up all else too, for as long as it rightly takes. */
	if (scan->bulk)
		patience = max_t(u64, patience,
				 (u64)BLKLAT_BULK_STUCK_MS * NSEC_PER_MSEC);
	before = scan->now - min(scan->now, patience);

	if (!queue_moves(scan, last_done, patience))
		scan->issued_before = before;

	time_wait(&watch->waiting_ns, scan->waiting && !scan->held, last_done,
		  scan->now);
	time_wait(&watch->shut_out_ns, scan->tasks, last_done, scan->now);
	if (!scan->held && last_done < before)
		scan->made_before = before;
}

/* @otherwise, unless the state of the whole queue says more. */
static enum blklat_place place_outside(const struct blklat_disk *disk,
				       enum blklat_place otherwise)
{
	if (blklat_reset_halts(disk))
		return BLKLAT_PLACE_RESET;
	if (blk_queue_quiesced(disk->gendisk->queue))
		return BLKLAT_PLACE_BLOCKED;
	return otherwise;
}

static void add_stuck(struct scan *scan, unsigned int count, u64 since,
		      enum blklat_place place)
{
	scan->found.count += count;
	if (scan->now - since > scan->found.oldest_ns) {
		scan->found.oldest_ns = scan->now - since;
		scan->found.place = place;
	}
}

/* One that goes back and forth is in the driver now and then, for an instant. */
static bool is_held(const struct scan *scan, struct request *rq,
		    const struct blklat_slot *slot, u64 issued)
{
	u64 retried_ms = blklat_issued_ns(slot, rq) ? slot->retried_ms : 0;

	return blk_mq_request_started(rq) &&
	       issued + retried_ms * NSEC_PER_MSEC < scan->issued_before;
}

/* The start time is stale until the kernel has accounted @rq to a partition. */
static u64 waiting_since(const struct scan *scan, struct request *rq)
{
	u64 made = READ_ONCE(rq->part) ? blklat_created_ns(rq, scan->now) : 0;

	return made ?: scan->disk->stuck.waiting_ns ?: scan->now;
}

static void report_request(struct scan *scan, struct request *rq,
			   const struct blklat_slot *slot, u64 issued)
{
	const struct blklat_stuck_watch *watch = &scan->disk->stuck;
	u64 since = issued ?: waiting_since(scan, rq);
	enum blklat_place place = BLKLAT_PLACE_DRIVER;

	if (since >= (issued ? scan->issued_before : scan->made_before))
		return;

	if (!issued || !is_held(scan, rq, slot, issued))
		place = place_outside(scan->disk,
				      blklat_was_issued(rq) ?
					      BLKLAT_PLACE_REQUEUED :
					      BLKLAT_PLACE_QUEUE);
	add_stuck(scan, 1, since, place);
	if (since >= (issued ? watch->logged_issued_ns : watch->logged_made_ns))
		blklat_event_stuck(scan->disk, rq, slot, place,
				   scan->now - since, issued);
}

static void report_tasks(struct scan *scan)
{
	enum blklat_place place =
		place_outside(scan->disk, BLKLAT_PLACE_FROZEN);
	u64 since = scan->disk->stuck.shut_out_ns;

	if (!scan->tasks || since >= scan->made_before)
		return;
	add_stuck(scan, scan->tasks, since, place);
	if (since >= scan->disk->stuck.logged_made_ns)
		blklat_event_shut_out(scan->disk, place, scan->now - since);
}

void blklat_stuck_scan(struct blklat_disk *disk)
{
	struct request_queue *q = disk->gendisk->queue;
	struct blklat_stuck_watch *watch = &disk->stuck;
	struct scan scan = {
		.disk = disk,
		.now = ktime_get_ns(),
		.jiffies = jiffies,
		.head_issued = U64_MAX,
	};
	bool entered;

	/*
	 * The hardware queues and their tags are replaced only while the queue
	 * is frozen and drained. This reference holds that off, and unlike
	 * blk_queue_enter() it is had at once even while a freeze waits for the
	 * very request we are looking for.
	 */
	entered = percpu_ref_tryget(&q->q_usage_counter);
	if (entered) {
		scan.visit = find_head;
		visit_requests(&scan);
	}
	scan.tasks = tasks_shut_out(q, !entered);
	set_limits(&scan);

	if (entered) {
		scan.visit = report_request;
		if (scan.head_issued < scan.issued_before ||
		    (scan.waiting && scan.made_before))
			visit_requests(&scan);
		percpu_ref_put(&q->q_usage_counter);
	}
	report_tasks(&scan);

	if (scan.found.count) {
		watch->logged_issued_ns =
			max(watch->logged_issued_ns, scan.issued_before);
		watch->logged_made_ns =
			max(watch->logged_made_ns, scan.made_before);
	}
	watch->found = scan.found;
	watch->searched_ns = scan.now;
}

struct blklat_stuck blklat_stuck_recent(struct blklat_disk *disk)
{
	struct blklat_stuck_watch *watch = &disk->stuck;
	u64 now = ktime_get_ns(), age_ns = now - watch->searched_ns;
	struct blklat_stuck stuck = watch->found;

	if (age_ns > RESULT_LASTS_NS ||
	    (stuck.count && now - watch->asked_ns > RECHECK_NS &&
	     last_progress_ns(disk, now) > watch->searched_ns)) {
		watch->asked_ns = now;
		blklat_stuck_scan(disk);
		return watch->found;
	}
	if (stuck.count)
		stuck.oldest_ns += age_ns;
	return stuck;
}
