/* SPDX-License-Identifier: GPL-2.0-only */
/* Who did a disk's I/O, and the limits above its queue that they met. */
#ifndef BLKLAT_MODEL_OWNER_H
#define BLKLAT_MODEL_OWNER_H

#include "base/words.h"
#include "uapi/blklat.h"

/* The first three share a disk between them; a cgroup sums up some of those. */
enum owner_kind {
	OWNER_PROCESS,
	OWNER_KERNEL,
	OWNER_UNNAMED, /* a process in a capture without names; or all the rest */
	OWNER_CGROUP,
	LIMIT_RBPS, /* these four are io.max */
	LIMIT_WBPS,
	LIMIT_RIOPS,
	LIMIT_WIOPS,
	LIMIT_LATENCY,
	LIMIT_WRITEBACK,
	LIMIT_DIRTY_BYTES,
	LIMIT_DIRTY_RATIO,
	LIMIT_READ_AHEAD,
	LIMIT_MEMORY_HIGH, /* see owner_is_memory() */
	LIMIT_MEMORY_MAX,
	LIMIT_RAM, /* its limit is 0 if memory was not short just then */
	OWNER_KINDS
};

/* What the I/O was for. */
enum task {
	TASK_OWN, /* a process's own reads and writes */
	TASK_THROTTLED, /* a cgroup's, sent on by a thread, as after io.max */
	TASK_SWAP,
	TASK_SCRUB,
	TASK_ARRAY_SYNC, /* md's check, resync, rebuild or reshape */
	TASK_LAZY_INIT, /* ext4 zeroes a new file system's inode tables */
	TASK_WRITEBACK, /* of pages that were dirty before we watched */
	TASK_JOURNAL,
	TASK_UPKEEP, /* any other kernel thread's */
	TASKS
};

enum amount {
	AMOUNT_READ, /* bytes; of LIMIT_READ_AHEAD, what no program asked for */
	AMOUNT_WRITTEN, /* directly, or by dirtying the page cache */
	AMOUNT_DISCARDED,
	AMOUNT_BUFFERED, /* of those written, what it dirtied */
	AMOUNT_UNSURE, /* in a capture from 1.1, what may be another disk's */
	AMOUNT_HELD_NS, /* a wait; of io.max, the time that it takes to pass the I/O */
	AMOUNT_WRITTEN_OUT, /* what went to the disk for it, whenever it was dirtied */
	AMOUNT_REQUESTS,
	AMOUNT_BUSY_NS, /* its part of the disk's busy time */
	AMOUNTS
};

/* What could hold an owner back on this machine, as bits. */
enum lever {
	LEVER_SYSTEMD = 1 << 0, /* it runs, and has the io controller */
	LEVER_IO_MAX = 1 << 1, /* the owner's cgroup has that file */
	LEVER_ESCAPES = 1 << 2, /* its writeback is charged to no cgroup */
};

/**
 * struct owner - or a limit, which has the names of who met it, or ""
 * @id: a pid, 0 for the lesser processes of one name, or a cgroup's inode
 * @limit: its value; of TASK_ARRAY_SYNC, sync_speed_min in KiB/s
 * @name: a process's own; in plain words for the kernel's work
 * @cgroup: its whole path, from intern(); NULL only while it is in no list
 * @cgroup_id: its inode, until the owner is written to a capture
 * @started_ns: the process's, since boot, which tells a reused pid
 * @program: it is the watched program's; a limit held that program
 * @spans_disks: it sent to a volume or file system of several; not in a capture
 * @levers: see enum lever
 * @device: the one that the kernel's work or a cgroup's limit is on, or ""
 */
struct owner {
	enum owner_kind kind;
	uint64_t id;
	uint64_t limit;
	uint64_t amounts[AMOUNTS];
	char name[32];
	const char *cgroup;
	uint64_t cgroup_id;
	uint64_t started_ns;
	enum task task;
	bool program;
	bool spans_disks;
	uint8_t levers;
	char device[DISK_NAME_SIZE];
};

/*
 * Largest first. Beyond the few largest, processes are summed by name and then
 * as the rest, so their shares still add up. Zeroed, it is empty.
 */
struct owners {
	struct owner *list;
	size_t count;
};

#define for_each_owner(owner, owners) \
	for_each(owner, (owners)->list, (owners)->count)
/* Those that share the disk between them. */
#define for_each_sender(owner, owners) \
	for_each_owner(owner, owners)  \
		if ((owner)->kind < OWNER_CGROUP)

static inline bool owner_is_limit(const struct owner *owner)
{
	return owner->kind > OWNER_CGROUP;
}

/*
 * Such a limit has as AMOUNT_READ what was read again just after it was dropped,
 * as AMOUNT_WRITTEN_OUT what was swapped either way, and the time of both.
 */
static inline bool owner_is_memory(const struct owner *owner)
{
	return owner->kind >= LIMIT_MEMORY_HIGH;
}

/* A journal, or a thread that works for those who write: no neighbour of theirs. */
static inline bool owner_serves_others(const struct owner *owner)
{
	return owner->task == TASK_JOURNAL || owner->task == TASK_UPKEEP;
}

/* What they are ranked by: an owner's time and bytes, or the time of a limit. */
uint64_t owner_weight(const struct owner *owner);
/* What went to or from the disk for it. Zeroing counts as written. */
uint64_t owner_bytes(const struct owner *owner, enum blklat_op op);
/* Most of its part of the disk is the writeback of what it has dirtied. */
bool owner_is_buffered(const struct owner *owner);
/* Over half of its I/O may have gone to other disks. Only old captures have such. */
bool owner_is_unsure(const struct owner *owner);
/* Of the disk's busy time, or in an old capture of its bytes; from 0 to 1. */
double owner_share(const struct owners *owners, const struct owner *owner);
/* For qsort(). It is 0 for the same process, kernel work, cgroup or limit. */
int owner_order(const void *one, const void *other);

static inline bool same_owner(const struct owner *one,
			      const struct owner *other)
{
	return !owner_order(one, other);
}

void owners_add(struct owners *sum, const struct owner *more, size_t count);
void owners_free(struct owners *owners);
/* A copy in which the processes of one name and cgroup are one. Free it. */
struct owners owners_by_name(const struct owners *owners);
/* Whether any names a process or a cgroup. */
bool owners_have_names(const struct owners *owners);
/* Keep the figures, with nothing that tells who the processes are. */
void owners_drop_names(struct owners *owners);
/* The one that is the same as @like, or NULL. */
const struct owner *owners_find(const struct owners *owners,
				const struct owner *like);
/* Of that one; 0 if there is none. */
uint64_t owners_amount(const struct owners *owners, const struct owner *like,
		       enum amount amount);
/*
 * As "backup (pid 812, in backup.service)", "writeback for cp (pid 9)", "md0's
 * check" or a cgroup's last part.
 */
const char *owner_name(struct words *words, const struct owner *owner);

#endif
