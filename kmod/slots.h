/* SPDX-License-Identifier: GPL-2.0-only */
/* What is kept of a request between its issue and its completion. */
#ifndef BLKLAT_SLOTS_H
#define BLKLAT_SLOTS_H

#include <linux/blk-mq.h>

/**
 * struct blklat_slot - belongs to whichever request holds its tag
 * @issued_ns: the first hand-over to the driver, or 0. Atomic only so that the
 *	search for stuck requests cannot see half of it on 32 bits.
 * @bytes: the size then; partial completions shrink the request's own. It may
 *	have BLKLAT_SLOT_RETRIED in it: see blklat_slot_bytes().
 * @retried_ms: the latest hand-over, counted from the first
 * @failed: an error has been counted for this request
 * @went_well: since the latest hand-over, the driver has done a part as planned
 */
struct blklat_slot {
	atomic64_t issued_ns;
	u32 bytes;
	u32 retried_ms : 30;
	u32 failed : 1;
	u32 went_well : 1;
};

/*
 * A try has failed. Sizes are whole sectors, so this bit of one is free, and the
 * usual path, which compares the size anyway, leaves such a request at no cost.
 */
#define BLKLAT_SLOT_RETRIED 1U

static inline u32 blklat_slot_bytes(const struct blklat_slot *slot)
{
	return slot->bytes & ~BLKLAT_SLOT_RETRIED;
}

/**
 * struct blklat_slots - a slot for each tag of a disk
 * @queues: hardware queues covered
 * @depth: tags covered in each
 * @stride: @depth, or 0 where the hardware queues share their tags
 * @size: bytes allocated
 * @rcu: for freeing
 * @slot: on cache lines of their own, as every issue writes one
 */
struct blklat_slots {
	unsigned int queues;
	unsigned int depth;
	unsigned int stride;
	size_t size;
	struct rcu_head rcu;
	struct blklat_slot slot[] ____cacheline_aligned;
};

/* What names a request's slot. */
struct blklat_seat {
	unsigned int queue;
	unsigned int tag;
};

static inline struct blklat_seat blklat_seat(const struct request *rq)
{
	int driver_tag = rq->tag, scheduler_tag = rq->internal_tag;

	return (struct blklat_seat){
		.queue = rq->mq_hctx->queue_num,
		/* Under a scheduler the driver's tag changes with each retry. */
		.tag = scheduler_tag < 0 ? driver_tag : scheduler_tag,
	};
}

/* False for a request beyond the slots, until they have regrown. */
static inline bool blklat_slots_cover(const struct blklat_slots *slots,
				      struct blklat_seat seat)
{
	unsigned int queues = slots->queues, depth = slots->depth;

	return likely(seat.queue < queues && seat.tag < depth);
}

static inline struct blklat_slot *blklat_slot_at(struct blklat_slots *slots,
						 struct blklat_seat seat)
{
	return slots->slot + (seat.queue * slots->stride + seat.tag);
}

/* Returns NULL unless @slots cover @seat. */
static inline struct blklat_slot *blklat_slot(struct blklat_slots *slots,
					      struct blklat_seat seat)
{
	return blklat_slots_cover(slots, seat) ? blklat_slot_at(slots, seat) :
						 NULL;
}

/*
 * The block layer zeroes a new request's deadline, and sets it just after the
 * issue tracepoint. That tells a retry from a first issue with no mark of our
 * own, which a request freed between two tries would leave to the next one.
 */
static inline bool blklat_was_issued(struct request *rq)
{
	/* On 32 bits a deadline can wrap to zero, first about 270 s after boot. */
	if (BITS_PER_LONG == 32 && rq->timeout && blk_mq_request_started(rq))
		return true;
	return READ_ONCE(rq->deadline);
}

/* Returns 0 if we did not see @rq start. @slot may be NULL. */
static inline u64 blklat_issued_ns(const struct blklat_slot *slot,
				   struct request *rq)
{
	if (unlikely(!slot || !blklat_was_issued(rq)))
		return 0;
	return atomic64_read(&slot->issued_ns);
}

/* When the kernel made @rq, or 0 if it kept no time, as with iostats off. */
static inline u64 blklat_created_ns(const struct request *rq, u64 issued_ns)
{
	if (unlikely(!(rq->rq_flags & RQF_IO_STAT)) &&
	    req_op(rq) != REQ_OP_FLUSH)
		return 0;
	return min(rq->start_time_ns, issued_ns);
}

void blklat_slots_fit(struct blklat_slots __rcu **slots,
		      const struct request_queue *q);
void blklat_slots_clear(struct blklat_slots __rcu **slots);

#endif
