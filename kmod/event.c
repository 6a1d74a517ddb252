// SPDX-License-Identifier: GPL-2.0-only
#include "disk.h"
#include "event.h"
#include "link.h"

static void mark_time(atomic64_t *boot_ns, u64 now)
{
	atomic64_set(boot_ns, ktime_mono_to_any(now, TK_OFFS_BOOT));
}

/* Describe @rq as it was first issued, whatever has completed of it since. */
static struct blklat_event request_event(enum blklat_event_kind kind,
					 struct request *rq,
					 const struct blklat_slot *slot,
					 u64 issued, u64 now)
{
	u64 created = blklat_created_ns(rq, issued);
	u32 left = blk_rq_bytes(rq);
	u32 bytes = issued ? max(blklat_slot_bytes(slot), left) : left;
	/* A failover empties the request without moving its sector. */
	u32 done = left ? bytes - left : 0;
	struct blklat_event event = { .kind = kind };
	struct blklat_request_event *request = &event.request;

	request->op = blklat_op(rq);
	request->bytes = bytes;
	request->sector = request->op == BLKLAT_OP_FLUSH ?
				  BLKLAT_UNKNOWN :
				  blk_rq_pos(rq) - (done >> SECTOR_SHIFT);
	request->device_ns = issued ? now - issued : BLKLAT_UNKNOWN;
	request->queue_ns = created ? issued - created : BLKLAT_UNKNOWN;
	request->idle_ns = BLKLAT_UNKNOWN;
	request->silent_ns = BLKLAT_UNKNOWN;
	return event;
}

/* The same in a probe, where the slot cannot pass to another request. */
static struct blklat_event probed_event(enum blklat_event_kind kind,
					struct blklat_disk *disk,
					struct request *rq, u64 now)
{
	const struct blklat_slot *slot = blklat_slot_of(disk, rq);

	return request_event(kind, rq, slot, blklat_issued_ns(slot, rq), now);
}

/*
 * When a stall ends, many slow requests complete at once, and all but the first
 * would see that "another completed meanwhile". So the silence is remembered,
 * and each of them is measured against it.
 *
 * A CPU comes here at most twice in a threshold's time, when it has itself
 * completed nothing for a while.
 */
void blklat_event_note_silence(struct blklat_disk *disk, u64 issued, u64 now)
{
	u64 last_done = blklat_stats_last_done_ns(&disk->stats);
	struct blklat_trouble *trouble = &disk->trouble;

	if (last_done + atomic64_read(&disk->slow_ns) / 2 > now)
		return;

	raw_spin_lock(&trouble->silence_lock);
	/* Another CPU may be ending the same silence. */
	if (trouble->silence.to_ns <= last_done)
		trouble->silence = (struct blklat_silence){
			.from_ns = last_done,
			.woken_ns = issued,
			.to_ns = now,
		};
	raw_spin_unlock(&trouble->silence_lock);
}

/* Nothing is known of the time before the first completion. */
static bool is_wake(const struct blklat_silence *silence)
{
	return !silence->from_ns ||
	       silence->woken_ns >=
		       silence->from_ns + (u64)BLKLAT_ASLEEP_MS * NSEC_PER_MSEC;
}

static void count_stall(struct blklat_trouble *trouble, u64 stall_ns)
{
	struct blklat_silence *silence = &trouble->silence;

	if (!silence->stall_ns) {
		atomic64_inc(&trouble->stalls);
		if (is_wake(silence))
			atomic64_inc(&trouble->wakes);
	}
	silence->stall_ns = max(silence->stall_ns, stall_ns);
	if (stall_ns > atomic64_read(&trouble->longest_stall_ns))
		atomic64_set(&trouble->longest_stall_ns, stall_ns);
	mark_time(&trouble->last_stall_ns, silence->to_ns);
}

/* How much of the time from @issued to @now lies in @silence. */
static u64 waited_in(const struct blklat_silence *silence, u64 issued, u64 now)
{
	if (silence->to_ns <= issued)
		return 0;
	return min(silence->to_ns, now) - clamp(silence->from_ns, issued, now);
}

/* Set a slow request against the latest silence, and return a copy of that. */
static struct blklat_silence
judge_silence(struct blklat_disk *disk, struct request *rq, u64 issued, u64 now)
{
	struct blklat_trouble *trouble = &disk->trouble;
	struct blklat_silence *silence = &trouble->silence, copy;
	u64 waited;

	raw_spin_lock(&trouble->silence_lock);
	/* Whichever came first, this request or that one, ended idle. */
	silence->woken_ns = min(silence->woken_ns, issued);
	waited = waited_in(silence, issued, now);
	if (waited > atomic64_read(&disk->slow_ns) && !blklat_is_bulk(rq))
		count_stall(trouble, waited);
	copy = *silence;
	raw_spin_unlock(&trouble->silence_lock);
	return copy;
}

/* Say what the rest of the disk did before and during a slow request. */
static void add_context(struct blklat_disk *disk,
			struct blklat_request_event *request,
			const struct blklat_silence *silence, u64 issued,
			u64 now)
{
	u64 last_done = blklat_stats_last_done_ns(&disk->stats);
	u64 quiet_from = last_done, busy_from = issued;

	if (silence->to_ns > issued) {
		quiet_from = silence->from_ns;
		busy_from = silence->woken_ns;
	}
	request->silent_ns = max(waited_in(silence, issued, now),
				 now - clamp(last_done, issued, now));
	if (quiet_from)
		request->idle_ns = busy_from - min(quiet_from, busy_from);
}

void blklat_event_slow(struct blklat_disk *disk, struct request *rq, u64 issued,
		       u64 now)
{
	u64 total_ns = now - (blklat_created_ns(rq, issued) ?: issued);
	struct blklat_silence silence = judge_silence(disk, rq, issued, now);
	struct blklat_event event;

	atomic64_inc(&disk->trouble.slow);
	mark_time(&disk->trouble.last_slow_ns, now);
	if (now - issued >= disk->trouble.long_ns && !blklat_is_bulk(rq)) {
		mark_time(&disk->trouble.last_long_ns, now);
		if (silence.to_ns <= issued || !is_wake(&silence))
			mark_time(&disk->trouble.last_long_awake_ns, now);
	}
	if (!blklat_log_admits(disk, BLKLAT_EVENT_KIND_SLOW, total_ns))
		return;

	event = probed_event(BLKLAT_EVENT_KIND_SLOW, disk, rq, now);
	add_context(disk, &event.request, &silence, issued, now);
	blklat_log_add(disk, &event);
}

void blklat_event_error(struct blklat_disk *disk, struct request *rq,
			blk_status_t status, unsigned int bytes)
{
	struct blklat_event event;
	u64 now = ktime_get_ns();

	mark_time(&disk->trouble.last_error_ns, now);
	if (!blklat_log_admits(disk, BLKLAT_EVENT_KIND_ERROR, 0))
		return;

	event = probed_event(BLKLAT_EVENT_KIND_ERROR, disk, rq, now);
	event.request.error = -blk_status_to_errno(status);
	/* The part that failed says more than the whole request. */
	if (blk_rq_bytes(rq)) {
		event.request.sector = blk_rq_pos(rq);
		event.request.bytes = min(bytes, blk_rq_bytes(rq));
	}
	blklat_log_add(disk, &event);
}

void blklat_event_timeout(struct blklat_disk *disk, struct request *rq)
{
	struct blklat_event event;
	u64 now = ktime_get_ns();

	mark_time(&disk->trouble.last_timeout_ns, now);
	if (!blklat_log_admits(disk, BLKLAT_EVENT_KIND_TIMEOUT, 0))
		return;

	event = probed_event(BLKLAT_EVENT_KIND_TIMEOUT, disk, rq, now);
	blklat_log_add(disk, &event);
}

void blklat_event_retry(struct blklat_disk *disk, struct request *rq,
			u64 issued, u64 now)
{
	struct blklat_event event;

	atomic64_add(now - issued, &disk->trouble.retried_ns);
	mark_time(&disk->trouble.last_retry_ns, now);
	if (!blklat_log_admits(disk, BLKLAT_EVENT_KIND_RETRY, 0))
		return;

	event = probed_event(BLKLAT_EVENT_KIND_RETRY, disk, rq, now);
	blklat_log_add(disk, &event);
}

void blklat_event_stuck(struct blklat_disk *disk, struct request *rq,
			const struct blklat_slot *slot, enum blklat_place place,
			u64 age_ns, bool issued)
{
	/* A write that waits for its flush has lent that its tag, and so its stamp. */
	u64 issued_ns =
		issued || blk_rq_bytes(rq) ? blklat_issued_ns(slot, rq) : 0;
	/* After the slot, so that no stamp in hand is later than this. */
	u64 now = ktime_get_ns();
	struct blklat_event event;

	/* Since the search saw it, it has been issued or its tag used again. */
	if (issued_ns + age_ns > now ||
	    !blklat_log_admits(disk, BLKLAT_EVENT_KIND_STUCK, 0))
		return;

	event = request_event(BLKLAT_EVENT_KIND_STUCK, rq, slot, issued_ns,
			      now);
	event.request.place = place;
	/* The scan knows an age even for a request that we did not see start. */
	if (issued)
		event.request.device_ns = age_ns;
	else
		event.request.queue_ns = age_ns;
	blklat_log_add(disk, &event);
}

/* What a task means to submit is not known until it has a request. */
void blklat_event_shut_out(struct blklat_disk *disk, enum blklat_place place,
			   u64 age_ns)
{
	struct blklat_event event = {
		.kind = BLKLAT_EVENT_KIND_STUCK,
		.request = {
			.sector = BLKLAT_UNKNOWN,
			.device_ns = BLKLAT_UNKNOWN,
			.queue_ns = age_ns,
			.idle_ns = BLKLAT_UNKNOWN,
			.silent_ns = BLKLAT_UNKNOWN,
			.op = BLKLAT_OP_OTHER,
			.place = place,
		},
	};

	blklat_log_add(disk, &event);
}

void blklat_event_reset(struct blklat_disk *disk)
{
	struct blklat_event event = { .kind = BLKLAT_EVENT_KIND_RESET };

	blklat_log_add(disk, &event);
}

void blklat_event_link(struct blklat_disk *disk, const char *where,
		       struct blklat_link_state from,
		       struct blklat_link_state to)
{
	struct blklat_event event = { .kind = BLKLAT_EVENT_KIND_LINK };

	event.link.type = blklat_link_type(disk);
	event.link.from = from;
	event.link.to = to;
	strscpy(event.link.where, where, sizeof(event.link.where));
	blklat_log_add(disk, &event);
}

void blklat_event_disk(struct blklat_disk *disk, bool present)
{
	struct blklat_event event = {
		.kind = BLKLAT_EVENT_KIND_DISK,
		.present = present,
	};

	blklat_log_add(disk, &event);
}
