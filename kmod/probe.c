// SPDX-License-Identifier: GPL-2.0-only
/*
 * The tracepoint probes. They run in any context, hard interrupts included,
 * and on PREEMPT_RT: they never allocate, wake anything or take a sleeping
 * lock. Every instruction on the usual path shows in "make bench", and the order
 * and form of its statements, here and in the headers, were chosen by that.
 */
#include <trace/events/block.h>

#include "disk.h"
#include "probe.h"
#include "tracepoint.h"

/* A retry keeps its first stamp, or a 30 s hang would read as 1 ms. */
static noinline void stamp_retry(struct blklat_slot *slot)
{
	u64 issued = atomic64_read(&slot->issued_ns);

	slot->retried_ms = div_u64(ktime_get_ns() - issued, NSEC_PER_MSEC);
	slot->went_well = false;
}

static __always_inline void stamp(struct blklat_disk *disk, struct request *rq)
{
	struct blklat_slots *slots = rcu_dereference_sched(disk->slots);
	struct blklat_seat seat = blklat_seat(rq);
	struct blklat_slot *slot;

	if (!blklat_slots_cover(slots, seat))
		return;
	if (unlikely((__force u32)req_op(rq) > (__force u32)REQ_OP_WRITE) &&
	    blk_rq_is_passthrough(rq))
		return;
	slot = blklat_slot_at(slots, seat);
	if (unlikely(blklat_was_issued(rq))) {
		stamp_retry(slot);
		return;
	}
	slot->bytes = blk_rq_bytes(rq);
	slot->retried_ms = 0;
	slot->failed = false;
	slot->went_well = false;
	atomic64_set(&slot->issued_ns, ktime_get_ns());
}

static notrace void probe_issue(void *unused, struct request *rq)
{
	struct blklat_disk *disk;

	rcu_read_lock_sched_notrace();
	disk = blklat_disk_of(rq);
	if (disk)
		stamp(disk, rq);
	rcu_read_unlock_sched_notrace();
}

/*
 * The kernel's flag does not tell of every timeout: it is cleared when a driver
 * asks for more time, as NVMe does while it aborts a command. And libata sets it
 * on any command that fails, to get that to its error handler.
 */
static bool try_timed_out(struct blklat_disk *disk, struct request *rq, u64 now)
{
	struct blklat_slot *slot = blklat_slot_of(disk, rq);
	u64 issued = blklat_issued_ns(slot, rq);
	bool flagged = rq->rq_flags & RQF_TIMED_OUT;

	if (flagged && (!issued || disk->driver != BLKLAT_DRIVER_SCSI))
		return true;
	if (!issued || !(flagged || blk_mq_request_started(rq)))
		return false;
	/* A timer counts from the start of the tick in which it was set. */
	if (flagged)
		now += 2 * TICK_NSEC;
	return now - issued > (u64)slot->retried_ms * NSEC_PER_MSEC +
				      jiffies64_to_nsecs(rq->timeout);
}

static void count_timeout(struct blklat_disk *disk, struct request *rq, u64 now)
{
	if (!try_timed_out(disk, rq, now))
		return;
	blklat_stats_count(&disk->stats, rq, BLKLAT_TIMEOUTS);
	blklat_event_timeout(disk, rq);
}

static void note_failed_try(struct blklat_disk *disk, struct request *rq)
{
	struct blklat_slot *slot = blklat_slot_of(disk, rq);

	if (blklat_issued_ns(slot, rq) &&
	    blklat_try_failed(disk->driver, rq, slot))
		slot->bytes |= BLKLAT_SLOT_RETRIED;
}

static void probe_requeue(void *unused, struct request *rq)
{
	struct blklat_disk *disk;

	rcu_read_lock_sched();
	disk = blklat_disk_of(rq);
	if (disk && !blk_rq_is_passthrough(rq)) {
		blklat_stats_count(&disk->stats, rq, BLKLAT_REQUEUES);
		count_timeout(disk, rq, ktime_get_ns());
		note_failed_try(disk, rq);
	}
	rcu_read_unlock_sched();
}

static void mark_done(struct blklat_cpu *cpu, struct blklat_slot *slot, u64 now)
{
	atomic64_set(&cpu->last_done_ns, now);
	/* A write in a flush sequence, or under dm, completes once more. */
	atomic64_set(&slot->issued_ns, 0);
}

/* Time the final completion of a request that we saw start. */
static void time_request(struct blklat_disk *disk, struct request *rq,
			 struct blklat_slot *slot, u64 issued, u64 now)
{
	struct blklat_cpu *cpu = this_cpu_ptr(disk->stats.cpus);
	u64 created = blklat_created_ns(rq, issued);
	u64 slow_ns = atomic64_read(&disk->slow_ns);
	struct blklat_stats *stats = &disk->stats;
	enum blklat_op op = blklat_op(rq);
	unsigned int hist = blklat_device_hist(op, blklat_slot_bytes(slot));

	if (now - atomic64_read(&cpu->last_done_ns) > slow_ns / 2)
		blklat_event_note_silence(disk, issued, now);
	if (now - (created ?: issued) > slow_ns)
		blklat_event_slow(disk, rq, issued, now);
	mark_done(cpu, slot, now);

	u64_stats_update_begin(&cpu->sync);
	blklat_class_fill(cpu, op, hist);
	cpu->classes[hist].bytes += blk_rq_bytes(rq);
	blklat_stats_add(stats, hist, now - issued);
	if (created) {
		blklat_stats_add(stats, BLKLAT_QUEUE_HIST(op),
				 issued - created);
		blklat_stats_add(stats, BLKLAT_TOTAL_HIST(op), now - created);
	}
	u64_stats_update_end(&cpu->sync);
}

static void add_bytes(struct blklat_disk *disk, struct request *rq,
		      u32 request_bytes, u32 bytes)
{
	struct blklat_cpu *cpu = this_cpu_ptr(disk->stats.cpus);
	unsigned int hist = blklat_device_hist(blklat_op(rq), request_bytes);

	u64_stats_update_begin(&cpu->sync);
	cpu->classes[hist].bytes += bytes;
	u64_stats_update_end(&cpu->sync);
}

/* NVMe multipath has taken the bios, to send them down another path. */
static bool lost_its_bios(struct request *rq)
{
	return !rq->bio && req_op(rq) != REQ_OP_FLUSH;
}

/*
 * Whether a completion with no stamp repeats or stands for one counted
 * elsewhere: the second completion of a write in a flush sequence or of a
 * request under dm, or the empty write that only carries a flush.
 */
static bool is_echo(struct request *rq)
{
	if (blk_rq_bytes(rq) || req_op(rq) == REQ_OP_FLUSH)
		return false;
	/* A path that is down fails a request over without issuing it. */
	if (lost_its_bios(rq))
		return blklat_was_issued(rq);
	return blklat_op(rq) != BLKLAT_OP_OTHER;
}

static noinline void complete_any(struct blklat_disk *disk, struct request *rq,
				  blk_status_t status, unsigned int bytes)
{
	struct blklat_slot *slot = blklat_slot_of(disk, rq);
	u64 issued = blklat_issued_ns(slot, rq), now = ktime_get_ns();
	bool last = bytes >= blk_rq_bytes(rq);

	if (blk_rq_is_passthrough(rq) || (!issued && is_echo(rq)))
		return;

	if (status) {
		blklat_event_error(disk, rq, status, bytes);
		/* One error a request, even if it goes on to end well. */
		if (issued ? !slot->failed : last)
			blklat_stats_count(&disk->stats, rq, BLKLAT_ERRORS);
		if (issued)
			slot->failed = true;
	}
	if (!last) {
		if (issued)
			slot->went_well = blklat_part_was_planned(rq, bytes);
		add_bytes(disk, rq,
			  issued ? blklat_slot_bytes(slot) : blk_rq_bytes(rq),
			  bytes);
		return;
	}

	count_timeout(disk, rq, now);
	if (lost_its_bios(rq))
		blklat_stats_count(&disk->stats, rq, BLKLAT_FAILOVERS);
	if (!issued) {
		add_bytes(disk, rq, blk_rq_bytes(rq), blk_rq_bytes(rq));
		blklat_stats_count(&disk->stats, rq, BLKLAT_UNTIMED);
		return;
	}
	if (slot->bytes & BLKLAT_SLOT_RETRIED && !slot->failed &&
	    !lost_its_bios(rq)) {
		blklat_event_retry(disk, rq, issued, now);
		blklat_stats_count(&disk->stats, rq, BLKLAT_RETRIES);
	}
	time_request(disk, rq, slot, issued, now);
}

/*
 * What complete_any() does for nearly every request, at half the cost: a read or
 * write that ends whole, well and soon, on a CPU that is busy with its like.
 * For any other this changes nothing, and returns false.
 */
static __always_inline bool complete_usual(struct blklat_disk *disk,
					   struct request *rq, u64 now)
{
	struct blklat_slots *slots = rcu_dereference_sched(disk->slots);
	unsigned long op = (__force unsigned int)req_op(rq);
	struct blklat_seat seat = blklat_seat(rq);
	struct blklat_row *device, *queue, *total;
	u64 created, issued, last_done;
	struct blklat_class *class;
	struct blklat_slot *slot;
	struct blklat_cpu *cpu;
	u32 bytes;

	BUILD_BUG_ON(BLKLAT_OP_READ != (__force int)REQ_OP_READ);
	BUILD_BUG_ON(BLKLAT_OP_WRITE != (__force int)REQ_OP_WRITE);
	if (unlikely(op > BLKLAT_OP_WRITE) || !blklat_slots_cover(slots, seat))
		return false;
	if (unlikely(!(rq->rq_flags & RQF_IO_STAT)))
		return false;

	slot = blklat_slot_at(slots, seat);
	issued = atomic64_read(&slot->issued_ns);
	created = rq->start_time_ns;
	bytes = blk_rq_bytes(rq);
	/* A stamp from before the request was made is none, or another's. */
	if (unlikely(slot->bytes != bytes || issued < created))
		return false;

	cpu = this_cpu_ptr(disk->stats.cpus);
	last_done = atomic64_read(&cpu->last_done_ns);
	if (unlikely(now > min(created, last_done) + READ_ONCE(disk->soon_ns)))
		return false;
	if (unlikely(rq->rq_flags & RQF_TIMED_OUT))
		return false;

	class = &cpu->classes[op * BLKLAT_SIZES];
	class += blklat_size(bytes);
	device = class->device;
	queue = class->queue;
	total = class->total;
	if (unlikely(!device))
		return false;

	mark_done(cpu, slot, now);
	u64_stats_update_begin(&cpu->sync);
	class->bytes += bytes;
	/* In 32 bits, a time needs no test for the last bucket. */
	blklat_row_add(device, (u32)(now - issued));
	blklat_row_add(queue, (u32)(issued - created));
	blklat_row_add(total, (u32)(now - created));
	u64_stats_update_end(&cpu->sync);
	return true;
}

static notrace void probe_complete(void *unused, struct request *rq,
				   blk_status_t status, unsigned int bytes)
{
	struct blklat_disk *disk;
	unsigned long flags;

	/*
	 * A completion in an interrupt may land on one in a task or softirq.
	 * This is also the RCU read section that keeps the disk.
	 */
	local_irq_save(flags);
	disk = blklat_disk_of(rq);
	if (!disk)
		goto out;
	if (unlikely(status || bytes != blk_rq_bytes(rq)))
		complete_any(disk, rq, status, bytes);
	else if (unlikely(!complete_usual(disk, rq, ktime_get_ns())))
		complete_any(disk, rq, BLK_STS_OK, blk_rq_bytes(rq));
out:
	local_irq_restore(flags);
}

static struct blklat_probe probes[] = {
	{ "block_rq_issue", probe_issue },
	{ "block_rq_requeue", probe_requeue },
	{ "block_rq_complete", probe_complete },
};

int __init blklat_probes_init(void)
{
	int err;

	check_trace_callback_type_block_rq_issue(probe_issue);
	check_trace_callback_type_block_rq_requeue(probe_requeue);
	check_trace_callback_type_block_rq_complete(probe_complete);
	err = blklat_attach(probes, ARRAY_SIZE(probes));
	if (err)
		tracepoint_synchronize_unregister();
	return err;
}

void blklat_probes_exit(void)
{
	blklat_detach(probes, ARRAY_SIZE(probes));
	tracepoint_synchronize_unregister();
}
