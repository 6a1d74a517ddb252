/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Bytes by who sent them, in a table of fixed size. As it fills, newcomers are
 * told apart by less and less, so that no byte is lost. The caller locks it.
 */
#ifndef BLKLAT_OWNER_TABLE_H
#define BLKLAT_OWNER_TABLE_H

#include <linux/cgroup.h>
#include <linux/hash.h>
#include <linux/sched.h>

#include "uapi/blklat.h"

#define BLKLAT_IOS (BLKLAT_IO_DIRTIED + 1)

/**
 * struct blklat_owner_key - what an entry is of; what is not told apart is zero
 * @started_ns: the process's, since boot, which tells a reused pid
 * @name: the process's, padded with zeroes but perhaps not ended by one
 * @name_words: the same, to compare
 * @cgroup: an entry holds a reference on it
 * @pid: the process's, in the initial namespace
 * @device: a disk, a partition, or a file system with no block device of its own
 * @io: an enum blklat_io
 * @kernel: it is a kernel thread, or an interrupt
 */
struct blklat_owner_key {
	u64 started_ns;
	union {
		char name[TASK_COMM_LEN];
		u64 name_words[TASK_COMM_LEN / sizeof(u64)];
	};
	struct cgroup *cgroup;
	pid_t pid;
	dev_t device;
	u8 io;
	bool kernel;
};

/**
 * struct blklat_owner - an entry
 * @key: of what
 * @programs: a bit for each reader to whose program it belongs
 * @count: bios or folios
 * @bytes: in them
 */
struct blklat_owner {
	struct blklat_owner_key key;
	u32 programs;
	u64 count;
	u64 bytes;
};

/**
 * struct blklat_owner_table - a hash table with linear probing
 * @count: the entries in use, which are the first
 * @capacity: a power of two
 * @mask: the number of buckets, which is twice that, less one
 * @buckets: each is 0, or one more than an entry's index
 * @entries: in the order in which they came
 */
struct blklat_owner_table {
	unsigned int count;
	unsigned int capacity;
	unsigned int mask;
	u16 *buckets;
	struct blklat_owner entries[];
};

/* A process's entry is its own, whichever programs it belongs to. */
static __always_inline bool blklat_owner_is(const struct blklat_owner *owner,
					    const struct blklat_owner_key *key,
					    u32 programs)
{
	const struct blklat_owner_key *own = &owner->key;

	BUILD_BUG_ON(ARRAY_SIZE(key->name_words) != 2);
	return own->pid == key->pid && own->device == key->device &&
	       own->io == key->io && own->started_ns == key->started_ns &&
	       own->cgroup == key->cgroup &&
	       own->name_words[0] == key->name_words[0] &&
	       own->name_words[1] == key->name_words[1] &&
	       (key->pid ||
		(own->kernel == key->kernel && owner->programs == programs));
}

/* The bucket that has @key, or else the empty one where it belongs. */
static __always_inline u16 *
blklat_owner_bucket(struct blklat_owner_table *table,
		    const struct blklat_owner_key *key, u32 programs)
{
	u32 seed = key->pid ?:
			      hash_64(key->name_words[0] + key->name_words[1] +
					      (unsigned long)key->cgroup,
				      32);
	unsigned int at = hash_32(
		__hash_32(seed * BLKLAT_IOS + key->io) + key->device, 16);
	u16 *bucket;

	for (;; at++) {
		bucket = &table->buckets[at & table->mask];
		if (!*bucket || blklat_owner_is(&table->entries[*bucket - 1],
						key, programs))
			return bucket;
	}
}

/* Returns NULL for want of memory. Free it with blklat_owner_table_free(). */
struct blklat_owner_table *blklat_owner_table_new(unsigned int capacity);
/* These put the references of the entries, and so need process context. */
void blklat_owner_table_free(struct blklat_owner_table *table);
void blklat_owner_table_clear(struct blklat_owner_table *table);
void blklat_owners_put(struct blklat_owner *owners, unsigned int count);
/* Move all of its entries, with their references, to @owners. */
void blklat_owner_table_take(struct blklat_owner_table *table,
			     struct blklat_owner *owners);

/* In any context. @more's cgroup must last the call, by a reference or by RCU. */
void blklat_owner_table_add(struct blklat_owner_table *table,
			    const struct blklat_owner *more);

#endif
