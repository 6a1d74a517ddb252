// SPDX-License-Identifier: GPL-2.0-only
/*
 * Each kind of event has its own ring, so a flood of one evicts no other. Each
 * disk has a quota, past which an event is only counted, without the lock.
 */
#include <linux/slab.h>
#include <linux/sort.h>

#include "disk.h"
#include "log.h"

#define SLOW_RING 1024
#define OTHER_RING 128
#define LOG_ENTRIES (SLOW_RING + (BLKLAT_EVENT_KINDS - 1) * OTHER_RING)

#define QUOTA 64
#define QUOTA_PERIOD (HZ / 10)

static_assert(BLKLAT_EVENT_KIND_SLOW == 0);

/* Raw, since the probes take it with interrupts off. */
static DEFINE_RAW_SPINLOCK(log_lock);
static struct blklat_event entries[LOG_ENTRIES];
static unsigned int ring_heads[BLKLAT_EVENT_KINDS];
static atomic64_t logged, skipped;

u64 blklat_log_logged(void)
{
	return atomic64_read(&logged);
}

u64 blklat_log_skipped(void)
{
	return atomic64_read(&skipped);
}

static bool quota_expired(const struct blklat_quota *quota)
{
	return jiffies - READ_ONCE(quota->renewed) >= QUOTA_PERIOD;
}

/*
 * Whether an event is worth putting together; if not, it is counted as skipped.
 * @total_ns is a slow request's time, and 0 for any other kind.
 */
bool blklat_log_admits(struct blklat_disk *disk, enum blklat_event_kind kind,
		       u64 total_ns)
{
	struct blklat_disk_log *log = &disk->trouble.log;
	struct blklat_quota *quota = &log->quotas[kind];

	if (READ_ONCE(quota->left) || quota_expired(quota) ||
	    total_ns > atomic64_read(&log->worst_floor_ns))
		return true;
	atomic64_inc(&skipped);
	return false;
}

static void spend_quota(struct blklat_quota *quota)
{
	if (quota_expired(quota)) {
		WRITE_ONCE(quota->renewed, jiffies);
		WRITE_ONCE(quota->left, QUOTA);
	}
	if (quota->left)
		WRITE_ONCE(quota->left, quota->left - 1);
}

static u64 total_ns(const struct blklat_event *event)
{
	const struct blklat_request_event *request = &event->request;

	if (request->queue_ns == BLKLAT_UNKNOWN)
		return request->device_ns;
	return request->device_ns + request->queue_ns;
}

static struct blklat_event *least_of_worst(struct blklat_disk_log *log)
{
	struct blklat_event *least = log->worst;
	unsigned int i;

	for (i = 1; i < BLKLAT_WORST; i++)
		if (total_ns(&log->worst[i]) < total_ns(least))
			least = &log->worst[i];
	return least;
}

static void keep_if_worst(struct blklat_disk_log *log,
			  const struct blklat_event *event)
{
	if (total_ns(event) <= atomic64_read(&log->worst_floor_ns))
		return;
	*least_of_worst(log) = *event;
	atomic64_set(&log->worst_floor_ns, total_ns(least_of_worst(log)));
}

static struct blklat_event *next_entry(enum blklat_event_kind kind)
{
	unsigned int head = ring_heads[kind]++;

	if (kind == BLKLAT_EVENT_KIND_SLOW)
		return &entries[head % SLOW_RING];
	return &entries[SLOW_RING + (kind - 1) * OTHER_RING + head % OTHER_RING];
}

/* The caller fills in the kind and its details. */
void blklat_log_add(struct blklat_disk *disk, struct blklat_event *event)
{
	struct blklat_disk_log *log = &disk->trouble.log;
	unsigned long flags;

	event->boot_ns = ktime_get_boottime_ns();
	event->disk_id = disk->id;
	memcpy(event->disk_name, disk->name, sizeof(event->disk_name));

	raw_spin_lock_irqsave(&log_lock, flags);
	event->seq = atomic64_inc_return(&logged);
	*next_entry(event->kind) = *event;
	spend_quota(&log->quotas[event->kind]);
	if (event->kind == BLKLAT_EVENT_KIND_SLOW)
		keep_if_worst(log, event);
	raw_spin_unlock_irqrestore(&log_lock, flags);
}

/* An entry at a time, so that interrupts are never off for long. */
static void copy_entries(struct blklat_log_copy *copy,
			 const struct blklat_event *entry, size_t count,
			 u64 after_seq, u64 last_seq)
{
	for (; count--; entry++) {
		raw_spin_lock_irq(&log_lock);
		if (entry->seq > after_seq && entry->seq <= last_seq)
			copy->events[copy->count++] = *entry;
		raw_spin_unlock_irq(&log_lock);
	}
}

static int compare_seq(const void *a, const void *b)
{
	const struct blklat_event *first = a, *second = b;

	return (first->seq > second->seq) - (first->seq < second->seq);
}

static void sort_unique(struct blklat_log_copy *copy)
{
	struct blklat_event *events = copy->events;
	size_t i, kept = 0;

	sort(events, copy->count, sizeof(*events), compare_seq, NULL);
	for (i = 0; i < copy->count; i++)
		if (!kept || events[i].seq != events[kept - 1].seq)
			events[kept++] = events[i];
	copy->count = kept;
}

struct blklat_log_copy *blklat_log_copy(u64 after_seq)
{
	u64 last_seq = blklat_log_logged();
	u64 fresh = last_seq - min(after_seq, last_seq);
	struct blklat_log_copy *copy;
	size_t room = LOG_ENTRIES;
	struct blklat_disk *disk;
	unsigned long index;

	xa_for_each(&blklat_disks, index, disk)
		room += BLKLAT_WORST;
	/* An event is in a ring, among its disk's worst, or in both. */
	room = min_t(u64, room, 2 * fresh);

	copy = kvmalloc(struct_size(copy, events, room),
			GFP_KERNEL | __GFP_NOWARN);
	if (!copy)
		return NULL;
	copy->count = 0;
	if (!fresh)
		return copy;

	copy_entries(copy, entries, LOG_ENTRIES, after_seq, last_seq);
	xa_for_each(&blklat_disks, index, disk)
		copy_entries(copy, disk->trouble.log.worst, BLKLAT_WORST,
			     after_seq, last_seq);
	sort_unique(copy);
	return copy;
}
