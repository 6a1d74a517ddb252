/* SPDX-License-Identifier: GPL-2.0-only */
/* Turns what happened to a request, a link or a disk into an event. */
#ifndef BLKLAT_EVENT_H
#define BLKLAT_EVENT_H

#include <linux/blk-mq.h>

#include "log.h"
#include "slots.h"

/**
 * struct blklat_silence - a time in which the disk completed nothing
 * @from_ns: the completion before it, or 0 if we saw none
 * @woken_ns: when the request that ended it was issued
 * @to_ns: that request's completion
 * @stall_ns: the longest that a slow request is known to have waited in it
 */
struct blklat_silence {
	u64 from_ns;
	u64 woken_ns;
	u64 to_ns;
	u64 stall_ns;
};

/**
 * struct blklat_trouble - a disk's slow and failed requests
 * @long_ns: the device time from which a slow request is long; constant
 * @slow: requests that passed the threshold
 * @stalls: silences in which a request waited for longer than the threshold
 * @longest_stall_ns: the longest such wait
 * @wakes: the stalls that began after the disk had been idle for long
 * @last_slow_ns: since boot, like the next six, or 0 for never
 * @last_long_ns: the latest slow request that was also long
 * @last_long_awake_ns: the same, of those that did not wait for a wake
 * @last_stall_ns: the end of the latest stall
 * @last_error_ns: the latest failed completion
 * @last_timeout_ns: the latest timeout
 * @last_retry_ns: the end of the latest request that a retry cured
 * @retried_ns: the device time of all those, from their first tries
 * @silence_lock: guards @silence and changes to the four fields on stalls
 * @silence: the latest that lasted for half the threshold or more
 * @log: its part of the log
 *
 * All but @silence and @log is open to any reader.
 */
struct blklat_trouble {
	u64 long_ns;
	atomic64_t slow;
	atomic64_t stalls;
	atomic64_t longest_stall_ns;
	atomic64_t wakes;
	atomic64_t last_slow_ns;
	atomic64_t last_long_ns;
	atomic64_t last_long_awake_ns;
	atomic64_t last_stall_ns;
	atomic64_t last_error_ns;
	atomic64_t last_timeout_ns;
	atomic64_t last_retry_ns;
	atomic64_t retried_ns;
	raw_spinlock_t silence_lock;
	struct blklat_silence silence;
	struct blklat_disk_log log;
};

/* From the completion probe, before it records @now as the last completion. */
void blklat_event_note_silence(struct blklat_disk *disk, u64 issued, u64 now);
void blklat_event_slow(struct blklat_disk *disk, struct request *rq, u64 issued,
		       u64 now);

/* With preemption off, for the request's slot. */
void blklat_event_error(struct blklat_disk *disk, struct request *rq,
			blk_status_t status, unsigned int bytes);
void blklat_event_timeout(struct blklat_disk *disk, struct request *rq);
void blklat_event_retry(struct blklat_disk *disk, struct request *rq,
			u64 issued, u64 now);

/* Under the disks' lock. The first follows no pointer in @rq. */
void blklat_event_stuck(struct blklat_disk *disk, struct request *rq,
			const struct blklat_slot *slot, enum blklat_place place,
			u64 age_ns, bool issued);
void blklat_event_shut_out(struct blklat_disk *disk, enum blklat_place place,
			   u64 age_ns);
void blklat_event_reset(struct blklat_disk *disk);
void blklat_event_link(struct blklat_disk *disk, const char *where,
		       struct blklat_link_state from,
		       struct blklat_link_state to);
void blklat_event_disk(struct blklat_disk *disk, bool present);

#endif
