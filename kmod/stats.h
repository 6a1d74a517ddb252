/* SPDX-License-Identifier: GPL-2.0-only */
/* A disk's histograms and counters. They only grow, and nothing resets them. */
#ifndef BLKLAT_STATS_H
#define BLKLAT_STATS_H

#include <linux/atomic.h>
#include <linux/blk-mq.h>
#include <linux/percpu.h>
#include <linux/u64_stats_sync.h>

#include "buckets.h"
#include "uapi/blklat.h"

#define BLKLAT_OPS (BLKLAT_OP_OTHER + 1)

/* Device times come first: reads by size, writes by size, then the rest. */
#define BLKLAT_SIZED_OPS (BLKLAT_OP_WRITE + 1)
#define BLKLAT_SIZED_HISTS (BLKLAT_SIZED_OPS * BLKLAT_SIZES)
#define BLKLAT_DEVICE_HISTS (BLKLAT_SIZED_HISTS + BLKLAT_OPS - BLKLAT_SIZED_OPS)
#define BLKLAT_QUEUE_HIST(op) (BLKLAT_DEVICE_HISTS + (op))
#define BLKLAT_TOTAL_HIST(op) (BLKLAT_DEVICE_HISTS + BLKLAT_OPS + (op))
#define BLKLAT_HISTS BLKLAT_TOTAL_HIST(BLKLAT_OPS)

/* In the order of their netlink attributes. */
enum blklat_count {
	BLKLAT_ERRORS,
	BLKLAT_REQUEUES,
	BLKLAT_TIMEOUTS,
	BLKLAT_FAILOVERS,
	BLKLAT_UNTIMED,
	BLKLAT_RETRIES,
	BLKLAT_COUNTS
};

/* One CPU's part of a histogram, or a reader's sum of all parts. */
struct blklat_row {
	u64 sum_ns;
	u64 min_ns;
	u64 max_ns;
	u64 buckets[BLKLAT_BUCKETS];
};

/**
 * struct blklat_class - one CPU's requests of one operation and size
 * @bytes: how much they have moved
 * @device: the CPU's row for their device time, or NULL until it has all three
 * @queue: and for their queue time
 * @total: and for their total time
 */
struct blklat_class {
	u64 bytes;
	struct blklat_row *device;
	struct blklat_row *queue;
	struct blklat_row *total;
};

/**
 * struct blklat_cpu - what one CPU writes of a disk, with interrupts off
 * @classes: for each device histogram
 * @last_done_ns: its latest timed completion, or 0
 * @rows: its own rows. Once there, a row stays as long as the disk.
 * @wanted: the rows it has missed, for the monitor to allocate
 * @sync: guards the classes' bytes and the rows' contents
 */
struct blklat_cpu {
	struct blklat_class classes[BLKLAT_DEVICE_HISTS];
	atomic64_t last_done_ns;
	struct blklat_row *rows[BLKLAT_HISTS];
	unsigned long wanted;
	struct u64_stats_sync sync;
};

/**
 * struct blklat_stats - a disk's histograms and counters
 * @cpus: the usual path writes nothing else
 * @shared: the rows of CPUs that have none of their own; NULL until the disk
 *	is first switched on
 * @percpu_rows: how many rows the CPUs have between them
 * @counts: rare enough to be shared
 */
struct blklat_stats {
	struct blklat_cpu __percpu *cpus;
	struct blklat_shared_row *shared[BLKLAT_HISTS];
	unsigned int percpu_rows;
	atomic64_t counts[BLKLAT_OPS][BLKLAT_COUNTS];
};

struct blklat_hist_key {
	enum blklat_op op;
	enum blklat_time time;
	int size; /* -1 if the histogram holds every size */
};

static inline enum blklat_op blklat_op(const struct request *rq)
{
	enum req_op op = req_op(rq);

	if (op == REQ_OP_READ)
		return BLKLAT_OP_READ;
	if (op == REQ_OP_WRITE || op == REQ_OP_ZONE_APPEND)
		return BLKLAT_OP_WRITE;
	if (op == REQ_OP_FLUSH)
		return BLKLAT_OP_FLUSH;
	return op == REQ_OP_DISCARD ? BLKLAT_OP_DISCARD : BLKLAT_OP_OTHER;
}

/* One request can discard or zero gigabytes, and rightly take seconds. */
static inline bool blklat_is_bulk(const struct request *rq)
{
	return blklat_op(rq) >= BLKLAT_OP_DISCARD;
}

static inline unsigned int blklat_device_hist(enum blklat_op op, u32 bytes)
{
	if (op < BLKLAT_SIZED_OPS)
		return op * BLKLAT_SIZES + blklat_size(bytes);
	return BLKLAT_SIZED_HISTS + op - BLKLAT_SIZED_OPS;
}

/* Call these with interrupts off, inside an update of this CPU's @sync. */
void blklat_class_fill(struct blklat_cpu *own, enum blklat_op op,
		       unsigned int hist);
void blklat_stats_add(struct blklat_stats *stats, unsigned int hist, u64 ns);

static __always_inline void blklat_row_add(struct blklat_row *row, u64 ns)
{
	u64 least = row->min_ns, most = row->max_ns;

	if (unlikely(ns < least || ns > most)) {
		WRITE_ONCE(row->min_ns, min(READ_ONCE(row->min_ns), ns));
		WRITE_ONCE(row->max_ns, max(READ_ONCE(row->max_ns), ns));
	}
	row->sum_ns += ns;
	row->buckets[blklat_bucket(ns)]++;
}

static inline void blklat_stats_count(struct blklat_stats *stats,
				      const struct request *rq,
				      enum blklat_count count)
{
	atomic64_inc(&stats->counts[blklat_op(rq)][count]);
}

void blklat_percpu_limit_init(void);
int blklat_stats_init(struct blklat_stats *stats);
u64 blklat_stats_last_done_ns(const struct blklat_stats *stats);
struct blklat_hist_key blklat_hist_key(unsigned int hist);

/* These need the disks' lock. */
int blklat_stats_prepare(struct blklat_stats *stats);
void blklat_stats_grow(struct blklat_stats *stats);
void blklat_stats_uncharge(struct blklat_stats *stats);
bool blklat_stats_read(const struct blklat_stats *stats, unsigned int hist,
		       struct blklat_row *sum);
u64 blklat_stats_bytes(const struct blklat_stats *stats, unsigned int hist);
size_t blklat_stats_memory(const struct blklat_stats *stats);
u64 blklat_percpu_bytes(void);
u64 blklat_percpu_limit_bytes(void);

/* Call once no probe can hold the disk. */
void blklat_stats_free(struct blklat_stats *stats);

#endif
