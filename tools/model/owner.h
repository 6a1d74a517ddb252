/* SPDX-License-Identifier: GPL-2.0-only */
/* Who did a disk's I/O, and the limits above its queue that they met. */
#ifndef BLKLAT_MODEL_OWNER_H
#define BLKLAT_MODEL_OWNER_H

#include "base/words.h"

enum owner_kind {
	OWNER_PROCESS,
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
	OWNER_KINDS
};

/* Bytes, but for the last. */
enum amount {
	AMOUNT_READ, /* of LIMIT_READ_AHEAD, what no program asked for */
	AMOUNT_WRITTEN,
	AMOUNT_DISCARDED,
	AMOUNT_BUFFERED, /* of those written, what waited in the page cache */
	AMOUNT_UNSURE, /* of the first three, what may have gone to other disks */
	AMOUNT_HELD_NS, /* a wait; of io.max, the time that it takes to pass the I/O */
	AMOUNTS
};

/*
 * @id is a pid, 0 for the lesser processes of one name, or a cgroup's inode. A
 * limit has the names of who met it, or "". @cgroup is its whole path, from
 * intern(); it may be NULL only in an owner that is not in a list yet.
 */
struct owner {
	enum owner_kind kind;
	uint64_t id;
	uint64_t limit;
	uint64_t amounts[AMOUNTS];
	char name[32];
	const char *cgroup;
};

/* The few largest of each kind, largest first. Zeroed, it is empty. */
struct owners {
	struct owner *list;
	size_t count;
};

#define for_each_owner(owner, owners) \
	for_each(owner, (owners)->list, (owners)->count)

/* The bytes of a process or cgroup; the time of a limit. */
uint64_t owner_weight(const struct owner *owner);
/* Over half of its I/O may have gone to other disks. */
bool owner_is_unsure(const struct owner *owner);
void owners_add(struct owners *sum, const struct owner *more, size_t count);
/* Whether any is a process or a cgroup, or says who met a limit. */
bool owners_have_names(const struct owners *owners);
/* Leave only the limits, with nothing of who met them. */
void owners_drop_names(struct owners *owners);
/* Of the one that is the same owner as @like; 0 if there is none. */
uint64_t owners_amount(const struct owners *owners, const struct owner *like,
		       enum amount amount);
/* "backup (pid 812, in backup.service)", or a cgroup's last part. */
const char *owner_name(struct words *words, const struct owner *owner);

#endif
