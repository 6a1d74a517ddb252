/* SPDX-License-Identifier: GPL-2.0-only */
/* What the two halves of owners_sample() share: counts, and how they rose. */
#ifndef BLKLAT_SOURCE_ACCOUNTS_H
#define BLKLAT_SOURCE_ACCOUNTS_H

#include "source/owners.h"

/* A cgroup's counts, in the order of io.max, and those that a process has instead. */
enum {
	READ,
	WRITTEN,
	READS,
	WRITES,
	DISCARDED
};
enum {
	CHARACTERS = WRITTEN + 1,
	MAJOR_FAULTS,
	FAULTS,
	CHILD_FAULTS,
	COUNTS
};

/* A process, or a cgroup on one device. @dirty is what it has yet to write out. */
struct account {
	uint64_t key, parent;
	uint64_t totals[COUNTS], rise[COUNTS];
	double dirty;
	bool discarding;
	struct owner owner;
};

/**
 * struct sample - what one owners_sample() works with
 * @moved: the bytes that all disks have read and written since @ledger
 * @dirtied: the bytes that went into the page cache since then
 * @dirty: the bytes that the page cache has yet to write
 * @waiters: for each kind of limit, a process that was seen to wait in it
 */
struct sample {
	struct ledger *ledger;
	struct snapshot *window;
	struct accounts processes, exited, cgroups;
	uint64_t moved[WRITTEN + 1], dirtied, dirty;
	bool near_dirty_limit, has_discards;
	struct owner waiters[OWNER_KINDS];
	unsigned int stacks, discarders;
};

#define for_each_account(account, accounts) \
	for_each(account, (accounts)->list, (accounts)->count)

/* The number that follows @key in @text, which may be NULL; or 0. */
uint64_t figure_after(const char *text, const char *key);
/* Needs them sorted. */
struct account *accounts_find(const struct accounts *accounts, uint64_t key);
/* Add to @now the account of @key, with the rise of its @totals since @before. */
struct account *accounts_carry_over(struct accounts *now,
				    const struct accounts *before, uint64_t key,
				    const uint64_t *totals);
void accounts_sort(struct accounts *accounts);
void accounts_replace(struct accounts *before, struct accounts now);
/* Record @limit, which is 0 if it is not set, if a task was seen to wait in it. */
void note_wait(struct sample *sample, struct disk *disk, enum owner_kind seen,
	       struct owner limit);

/* In this order, as the processes' stacks show who waits in a cgroup's limit. */
void sample_processes(struct sample *sample);
void sample_cgroups(struct sample *sample);

#endif
