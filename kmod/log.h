/* SPDX-License-Identifier: GPL-2.0-only */
/* The bounded store of events. */
#ifndef BLKLAT_LOG_H
#define BLKLAT_LOG_H

#include <linux/blkdev.h>

#include "uapi/blklat.h"

#define BLKLAT_EVENT_KINDS (BLKLAT_EVENT_KIND_RETRY + 1)
#define BLKLAT_WORST 16
#define BLKLAT_UNKNOWN U64_MAX

/* Thousands of transfers a second on each lane. No width means no answer. */
struct blklat_link_state {
	u32 rate_kts;
	u8 width;
};

/* Each u64 may be BLKLAT_UNKNOWN. blklat.yaml says what they mean. */
struct blklat_request_event {
	u64 sector;
	u64 device_ns;
	u64 queue_ns;
	u64 idle_ns;
	u64 silent_ns;
	u32 bytes;
	u16 error;
	u8 op;
	u8 place;
};

struct blklat_link_event {
	struct blklat_link_state from, to;
	char where[24];
	u8 type;
};

/* @seq counts from 1, over all kinds and disks; 0 marks an unused entry. */
struct blklat_event {
	u64 seq;
	u64 boot_ns;
	u64 disk_id;
	char disk_name[DISK_NAME_LEN];
	enum blklat_event_kind kind;
	union {
		struct blklat_request_event request;
		struct blklat_link_event link;
		bool present;
	};
};

/**
 * struct blklat_disk_log - a disk's own part of the log, under the log's lock
 * @quotas: how many more events of each kind it may log, and until when
 * @worst_floor_ns: what a request must exceed to enter @worst
 * @worst: its slowest requests, which no flood of lesser ones evicts
 */
struct blklat_disk_log {
	struct blklat_quota {
		unsigned long renewed;
		unsigned int left;
	} quotas[BLKLAT_EVENT_KINDS];
	atomic64_t worst_floor_ns;
	struct blklat_event worst[BLKLAT_WORST];
};

/* A copy of the log for one reader: by rising @seq, with none twice. */
struct blklat_log_copy {
	size_t count;
	struct blklat_event events[];
};

struct blklat_disk;

/* These run in any context. */
bool blklat_log_admits(struct blklat_disk *disk, enum blklat_event_kind kind,
		       u64 total_ns);
void blklat_log_add(struct blklat_disk *disk, struct blklat_event *event);
u64 blklat_log_logged(void);
u64 blklat_log_skipped(void);

/* Needs the disks' lock. Free the copy with kvfree(). */
struct blklat_log_copy *blklat_log_copy(u64 after_seq);

/*
 * Times are kept since boot and converted when read, so they stay right on a
 * board that has no clock and is told the date later.
 */
static inline u64 blklat_wall_ns(u64 boot_ns)
{
	return ktime_mono_to_real(boot_ns) - ktime_mono_to_any(0, TK_OFFS_BOOT);
}

#endif
