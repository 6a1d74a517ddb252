// SPDX-License-Identifier: GPL-2.0-only
/* What is unknown, or never happened, is left out. */
#include <net/netlink.h>

#include "compat.h"
#include "encode.h"
#include "stuck.h"
#include "version.h"

/* At 10 bytes a bucket, a message fits the smallest buffer a dump is given. */
#define BUCKETS_PER_MESSAGE 300

static_assert(BLKLAT_A_COUNTS_ERRORS + BLKLAT_RETRIES ==
	      BLKLAT_A_COUNTS_RETRIES);
static_assert((int)BLKLAT_A_HIST_PAD == (int)BLKLAT_A_DISK_PAD &&
	      (int)BLKLAT_A_EVENT_PAD == (int)BLKLAT_A_DISK_PAD);

/* For the disk, histogram and event sets, which pad alike. */
static int put_u64(struct sk_buff *skb, int attr, u64 value)
{
	return nla_put_u64_64bit(skb, attr, value, BLKLAT_A_DISK_PAD);
}

static int put_known(struct sk_buff *skb, int attr, u64 value)
{
	return value == BLKLAT_UNKNOWN ? 0 : put_u64(skb, attr, value);
}

static int put_nonzero(struct sk_buff *skb, int attr, u64 value)
{
	return value ? put_u64(skb, attr, value) : 0;
}

static int put_boot_time(struct sk_buff *skb, int attr, u64 boot_ns)
{
	return boot_ns ? put_u64(skb, attr, blklat_wall_ns(boot_ns)) : 0;
}

static int put_time(struct sk_buff *skb, int attr, const atomic64_t *time)
{
	return put_boot_time(skb, attr, atomic64_read(time));
}

static int put_info_u64(struct sk_buff *skb, int attr, u64 value)
{
	return nla_put_u64_64bit(skb, attr, value, BLKLAT_A_INFO_PAD);
}

int blklat_encode_info(struct sk_buff *skb)
{
	if (nla_put_string(skb, BLKLAT_A_INFO_VERSION, BLKLAT_VERSION) ||
	    put_info_u64(skb, BLKLAT_A_INFO_INSTANCE, blklat_instance) ||
	    nla_put_u32(skb, BLKLAT_A_INFO_UNIT_SHIFT, BLKLAT_UNIT_SHIFT) ||
	    nla_put_u32(skb, BLKLAT_A_INFO_SUB_BITS, BLKLAT_SUB_BITS) ||
	    nla_put_u32(skb, BLKLAT_A_INFO_BUCKETS, BLKLAT_BUCKETS) ||
	    put_info_u64(skb, BLKLAT_A_INFO_PERCPU_BYTES,
			 blklat_percpu_bytes()) ||
	    put_info_u64(skb, BLKLAT_A_INFO_PERCPU_LIMIT_BYTES,
			 blklat_percpu_limit_bytes()) ||
	    put_info_u64(skb, BLKLAT_A_INFO_EVENTS_LOGGED,
			 blklat_log_logged()) ||
	    put_info_u64(skb, BLKLAT_A_INFO_EVENTS_SKIPPED,
			 blklat_log_skipped()))
		return -EMSGSIZE;
	return 0;
}

static int put_counts(struct sk_buff *skb, const struct blklat_stats *stats,
		      enum blklat_op op)
{
	struct nlattr *nest = nla_nest_start(skb, BLKLAT_A_DISK_COUNTS);
	unsigned int count;

	if (!nest || nla_put_u32(skb, BLKLAT_A_COUNTS_OP, op))
		return -EMSGSIZE;
	for (count = 0; count < BLKLAT_COUNTS; count++)
		if (nla_put_u64_64bit(skb, BLKLAT_A_COUNTS_ERRORS + count,
				      atomic64_read(&stats->counts[op][count]),
				      BLKLAT_A_COUNTS_PAD))
			return -EMSGSIZE;
	nla_nest_end(skb, nest);
	return 0;
}

static int put_trouble(struct sk_buff *skb, const struct blklat_trouble *seen)
{
	if (put_u64(skb, BLKLAT_A_DISK_SLOW, atomic64_read(&seen->slow)) ||
	    put_u64(skb, BLKLAT_A_DISK_STALLS, atomic64_read(&seen->stalls)) ||
	    put_u64(skb, BLKLAT_A_DISK_LONGEST_STALL_NS,
		    atomic64_read(&seen->longest_stall_ns)) ||
	    put_time(skb, BLKLAT_A_DISK_LAST_SLOW_TIME, &seen->last_slow_ns) ||
	    put_time(skb, BLKLAT_A_DISK_LAST_LONG_TIME, &seen->last_long_ns) ||
	    put_u64(skb, BLKLAT_A_DISK_WAKES, atomic64_read(&seen->wakes)) ||
	    put_time(skb, BLKLAT_A_DISK_LAST_LONG_AWAKE_TIME,
		     &seen->last_long_awake_ns) ||
	    put_time(skb, BLKLAT_A_DISK_LAST_STALL_TIME,
		     &seen->last_stall_ns) ||
	    put_time(skb, BLKLAT_A_DISK_LAST_ERROR_TIME,
		     &seen->last_error_ns) ||
	    put_time(skb, BLKLAT_A_DISK_LAST_TIMEOUT_TIME,
		     &seen->last_timeout_ns))
		return -EMSGSIZE;
	return 0;
}

static int put_retries(struct sk_buff *skb, const struct blklat_disk *disk)
{
	const struct blklat_trouble *seen = &disk->trouble;

	if (disk->driver == BLKLAT_DRIVER_OTHER)
		return 0;
	if (nla_put_flag(skb, BLKLAT_A_DISK_SHOWS_RETRIES) ||
	    put_u64(skb, BLKLAT_A_DISK_RETRIED_NS,
		    atomic64_read(&seen->retried_ns)) ||
	    put_time(skb, BLKLAT_A_DISK_LAST_RETRY_TIME, &seen->last_retry_ns))
		return -EMSGSIZE;
	return 0;
}

static int put_stuck(struct sk_buff *skb, struct blklat_disk *disk)
{
	struct blklat_stuck stuck;

	if (!disk->enabled)
		return 0;
	stuck = blklat_stuck_recent(disk);
	if (nla_put_u32(skb, BLKLAT_A_DISK_STUCK, stuck.count) ||
	    put_u64(skb, BLKLAT_A_DISK_OLDEST_STUCK_NS, stuck.oldest_ns) ||
	    (stuck.count &&
	     nla_put_u32(skb, BLKLAT_A_DISK_STUCK_PLACE, stuck.place)))
		return -EMSGSIZE;
	return 0;
}

static int put_earlier_counts(struct sk_buff *skb,
			      const struct blklat_past *past, enum blklat_op op)
{
	struct nlattr *nest = nla_nest_start(skb, BLKLAT_A_DISK_EARLIER_COUNTS);

	if (!nest || nla_put_u32(skb, BLKLAT_A_COUNTS_OP, op) ||
	    nla_put_u64_64bit(skb, BLKLAT_A_COUNTS_ERRORS, past->errors[op],
			      BLKLAT_A_COUNTS_PAD) ||
	    nla_put_u64_64bit(skb, BLKLAT_A_COUNTS_TIMEOUTS, past->timeouts[op],
			      BLKLAT_A_COUNTS_PAD))
		return -EMSGSIZE;
	nla_nest_end(skb, nest);
	return 0;
}

static int put_past(struct sk_buff *skb, const struct blklat_past *past)
{
	enum blklat_op op;

	if (put_u64(skb, BLKLAT_A_DISK_FIRST_ID, past->first_id) ||
	    put_u64(skb, BLKLAT_A_DISK_RESETS, past->resets) ||
	    put_boot_time(skb, BLKLAT_A_DISK_LAST_RESET_TIME,
			  past->last_reset_ns) ||
	    put_nonzero(skb, BLKLAT_A_DISK_LONGEST_RESET_NS,
			past->longest_reset_ns) ||
	    put_u64(skb, BLKLAT_A_DISK_DROPS, past->drops))
		return -EMSGSIZE;
	if (!past->drops)
		return 0;

	if (put_boot_time(skb, BLKLAT_A_DISK_UNCLEAN_DROP_TIME,
			  past->unclean_drop_ns) ||
	    put_boot_time(skb, BLKLAT_A_DISK_LAST_DROP_TIME,
			  past->last_drop_ns) ||
	    put_boot_time(skb, BLKLAT_A_DISK_PREVIOUS_DROP_TIME,
			  past->previous_drop_ns) ||
	    nla_put_string(skb, BLKLAT_A_DISK_FORMER_NAME, past->name))
		return -EMSGSIZE;
	for (op = 0; op < BLKLAT_OPS; op++)
		if (put_earlier_counts(skb, past, op))
			return -EMSGSIZE;
	return 0;
}

int blklat_encode_gone(struct sk_buff *skb, const struct blklat_past *gone)
{
	if (put_boot_time(skb, BLKLAT_A_DISK_LAST_ERROR_TIME,
			  gone->last_error_ns) ||
	    put_boot_time(skb, BLKLAT_A_DISK_LAST_TIMEOUT_TIME,
			  gone->last_timeout_ns))
		return -EMSGSIZE;
	return put_past(skb, gone);
}

int blklat_encode_disk(struct sk_buff *skb, struct blklat_disk *disk)
{
	u64 busy_ns = BLKLAT_UNKNOWN;
	enum blklat_op op;

	blklat_disk_update_clocks(disk);
	if (blk_queue_io_stat(disk->gendisk->queue))
		busy_ns = jiffies64_to_nsecs(disk->busy_ticks);

	if (put_u64(skb, BLKLAT_A_DISK_ID, disk->id) ||
	    nla_put_string(skb, BLKLAT_A_DISK_NAME, disk->name) ||
	    nla_put_u8(skb, BLKLAT_A_DISK_ENABLED, disk->enabled) ||
	    put_u64(skb, BLKLAT_A_DISK_SLOW_NS,
		    atomic64_read(&disk->slow_ns)) ||
	    put_u64(skb, BLKLAT_A_DISK_OBSERVED_NS, disk->observed_ns) ||
	    put_known(skb, BLKLAT_A_DISK_BUSY_NS, busy_ns) ||
	    put_u64(skb, BLKLAT_A_DISK_ROWS_BYTES,
		    sizeof(*disk) + blklat_stats_memory(&disk->stats)) ||
	    put_u64(skb, BLKLAT_A_DISK_SLOTS_BYTES,
		    blklat_dereference_locked(disk->slots)->size) ||
	    put_trouble(skb, &disk->trouble) || put_stuck(skb, disk) ||
	    put_nonzero(skb, BLKLAT_A_DISK_RESETTING_NS,
			blklat_resetting_ns(disk)) ||
	    put_retries(skb, disk) || put_past(skb, &disk->past))
		return -EMSGSIZE;

	for (op = 0; op < BLKLAT_OPS; op++)
		if (put_counts(skb, &disk->stats, op))
			return -EMSGSIZE;
	return 0;
}

static int put_buckets(struct sk_buff *skb, struct blklat_hist_reading *reading)
{
	const u64 *buckets = reading->row.buckets;
	unsigned int used = 0, bucket, end;
	struct nlattr *indexes, *counts;
	u16 *index;
	u8 *count;

	for (end = reading->next_bucket; end < BLKLAT_BUCKETS; end++) {
		if (buckets[end] && used == BUCKETS_PER_MESSAGE)
			break;
		used += !!buckets[end];
	}

	indexes = nla_reserve(skb, BLKLAT_A_HIST_BUCKETS, used * sizeof(u16));
	counts = nla_reserve(skb, BLKLAT_A_HIST_COUNTS, used * sizeof(u64));
	if (!indexes || !counts)
		return -EMSGSIZE;

	index = nla_data(indexes);
	count = nla_data(counts);
	for (bucket = reading->next_bucket; bucket < end; bucket++) {
		if (!buckets[bucket])
			continue;
		*index++ = bucket;
		memcpy(count, &buckets[bucket], sizeof(u64));
		count += sizeof(u64);
	}
	reading->next_bucket = end;
	return 0;
}

int blklat_encode_hist(struct sk_buff *skb, struct blklat_hist_reading *reading)
{
	struct blklat_hist_key key = blklat_hist_key(reading->hist);

	if (put_u64(skb, BLKLAT_A_HIST_ID, reading->disk_id) ||
	    nla_put_u32(skb, BLKLAT_A_HIST_OP, key.op) ||
	    nla_put_u32(skb, BLKLAT_A_HIST_TIME, key.time) ||
	    (key.size >= 0 && nla_put_u32(skb, BLKLAT_A_HIST_SIZE, key.size)) ||
	    (key.time == BLKLAT_TIME_DEVICE &&
	     put_u64(skb, BLKLAT_A_HIST_BYTES, reading->bytes)))
		return -EMSGSIZE;

	if (!reading->timed) {
		reading->next_bucket = BLKLAT_BUCKETS;
		return 0;
	}
	if (put_u64(skb, BLKLAT_A_HIST_SUM_NS, reading->row.sum_ns) ||
	    put_u64(skb, BLKLAT_A_HIST_MIN_NS, reading->row.min_ns) ||
	    put_u64(skb, BLKLAT_A_HIST_MAX_NS, reading->row.max_ns))
		return -EMSGSIZE;
	return put_buckets(skb, reading);
}

static int put_request(struct sk_buff *skb,
		       const struct blklat_request_event *request)
{
	if (nla_put_u32(skb, BLKLAT_A_EVENT_OP, request->op) ||
	    put_known(skb, BLKLAT_A_EVENT_SECTOR, request->sector) ||
	    nla_put_u32(skb, BLKLAT_A_EVENT_BYTES, request->bytes) ||
	    put_known(skb, BLKLAT_A_EVENT_DEVICE_NS, request->device_ns) ||
	    put_known(skb, BLKLAT_A_EVENT_QUEUE_NS, request->queue_ns) ||
	    put_known(skb, BLKLAT_A_EVENT_IDLE_NS, request->idle_ns) ||
	    put_known(skb, BLKLAT_A_EVENT_SILENT_NS, request->silent_ns) ||
	    (request->error &&
	     nla_put_u32(skb, BLKLAT_A_EVENT_ERRNO, request->error)))
		return -EMSGSIZE;
	return 0;
}

static int put_link(struct sk_buff *skb, const struct blklat_link_event *link)
{
	if (nla_put_u32(skb, BLKLAT_A_EVENT_LINK_TYPE, link->type) ||
	    nla_put_string(skb, BLKLAT_A_EVENT_WHERE, link->where) ||
	    nla_put_u32(skb, BLKLAT_A_EVENT_FROM_RATE_KTS,
			link->from.rate_kts) ||
	    nla_put_u32(skb, BLKLAT_A_EVENT_FROM_WIDTH, link->from.width) ||
	    nla_put_u32(skb, BLKLAT_A_EVENT_TO_RATE_KTS, link->to.rate_kts) ||
	    nla_put_u32(skb, BLKLAT_A_EVENT_TO_WIDTH, link->to.width))
		return -EMSGSIZE;
	return 0;
}

int blklat_encode_event(struct sk_buff *skb, const struct blklat_event *event)
{
	if (put_u64(skb, BLKLAT_A_EVENT_ID, event->disk_id) ||
	    put_u64(skb, BLKLAT_A_EVENT_SEQ, event->seq) ||
	    nla_put_u32(skb, BLKLAT_A_EVENT_KIND, event->kind) ||
	    put_u64(skb, BLKLAT_A_EVENT_TIME, blklat_wall_ns(event->boot_ns)) ||
	    nla_put_string(skb, BLKLAT_A_EVENT_NAME, event->disk_name))
		return -EMSGSIZE;

	switch (event->kind) {
	case BLKLAT_EVENT_KIND_LINK:
		return put_link(skb, &event->link);
	case BLKLAT_EVENT_KIND_DISK:
		return nla_put_u8(skb, BLKLAT_A_EVENT_PRESENT, event->present);
	case BLKLAT_EVENT_KIND_RESET:
		return 0;
	case BLKLAT_EVENT_KIND_STUCK:
		if (nla_put_u32(skb, BLKLAT_A_EVENT_PLACE,
				event->request.place))
			return -EMSGSIZE;
		fallthrough;
	default:
		return put_request(skb, &event->request);
	}
}

static int put_owner_u64(struct sk_buff *skb, int attr, u64 value)
{
	return nla_put_u64_64bit(skb, attr, value, BLKLAT_A_OWNER_PAD);
}

/* A cgroup that has been removed still has its path, while we hold it. */
static int put_cgroup(struct sk_buff *skb, struct cgroup *cgroup, char *path)
{
	int length;

	if (!cgroup)
		return 0;
	if (put_owner_u64(skb, BLKLAT_A_OWNER_CGROUP_ID,
			  compat_cgroup_id(cgroup)))
		return -EMSGSIZE;
	length = compat_cgroup_path(cgroup, path, BLKLAT_CGROUP_PATH_SIZE);
	if (length < 0 || length >= BLKLAT_CGROUP_PATH_SIZE)
		return 0;
	return nla_put_string(skb, BLKLAT_A_OWNER_CGROUP, path);
}

int blklat_encode_owner(struct sk_buff *skb, const struct blklat_owner *owner,
			char *path)
{
	const struct blklat_owner_key *key = &owner->key;
	char name[sizeof(key->name)];

	strscpy(name, key->name, sizeof(name));
	if (nla_put_u32(skb, BLKLAT_A_OWNER_IO, key->io) ||
	    put_owner_u64(skb, BLKLAT_A_OWNER_COUNT, owner->count) ||
	    put_owner_u64(skb, BLKLAT_A_OWNER_BYTES, owner->bytes) ||
	    (key->device &&
	     (nla_put_u32(skb, BLKLAT_A_OWNER_MAJOR, MAJOR(key->device)) ||
	      nla_put_u32(skb, BLKLAT_A_OWNER_MINOR, MINOR(key->device)))) ||
	    (key->pid && (nla_put_s32(skb, BLKLAT_A_OWNER_PID, key->pid) ||
			  put_owner_u64(skb, BLKLAT_A_OWNER_STARTED_NS,
					key->started_ns))) ||
	    (name[0] && nla_put_string(skb, BLKLAT_A_OWNER_NAME, name)) ||
	    (key->kernel && nla_put_flag(skb, BLKLAT_A_OWNER_KERNEL)) ||
	    (owner->programs && nla_put_flag(skb, BLKLAT_A_OWNER_PROGRAM)))
		return -EMSGSIZE;
	return put_cgroup(skb, key->cgroup, path);
}
