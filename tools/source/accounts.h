/* SPDX-License-Identifier: GPL-2.0-only */
/* What the parts of owners_sample() share. */
#ifndef BLKLAT_SOURCE_ACCOUNTS_H
#define BLKLAT_SOURCE_ACCOUNTS_H

#include "model/credit.h"
#include "source/owners.h"
#include "source/select.h"

#define CGROUPS "/sys/fs/cgroup"
/* As many as io.max has keys. */
#define COUNTS 4

/* A process's counts, or a cgroup's on one device, and how they last rose. */
struct account {
	uint64_t key;
	uint64_t totals[COUNTS], rise[COUNTS];
	uint64_t read_at_ns;
};

/* Who has dirty pages waiting for a disk: see credit_owners(). */
struct backlog {
	uint64_t disk_id;
	struct owners dirtiers;
};

/* @escapes: its writeback is charged to no cgroup. */
struct file_system {
	dev_t device;
	uint64_t read_at_ns;
	struct selection disks;
	bool escapes;
};

/**
 * struct sample - what one owners_sample() works with
 * @sendings: on all devices, as the module counted them
 * @measured: the module did; without root it does not
 * @dirty_bytes: in the page cache, and on their way out; UNKNOWN until needed
 * @stacks: how many have been read
 * @waiters: for each kind of limit, a process that was seen to wait in it
 */
struct sample {
	struct ledger *ledger;
	struct snapshot *window;
	struct sendings sendings;
	bool measured;
	uint64_t dirty_bytes;
	bool near_dirty_limit;
	struct accounts readers, cgroups, memories;
	uint64_t newest_cgroup;
	unsigned int stacks;
	struct owner waiters[OWNER_KINDS];
};

/* accounts.c. The number that follows @key in @text, which may be NULL; or 0. */
uint64_t figure_after(const char *text, const char *key);
/* Add to @now the account of @key. False if @before lacks it: all of it is rise. */
bool accounts_carry_over(struct accounts *now, const struct accounts *before,
			 uint64_t key, const uint64_t *totals);
/* Replace @before by @now, but keep for a while those that were not read. */
void accounts_update(struct accounts *before, struct accounts now);

/* sendings.c. Returns false unless the module has counted since the last time. */
bool read_sendings(struct sample *sample);
/* Copy to @on_disks, which has a list for each of the window's, those that reach it. */
void sort_to_disks(struct sample *sample, struct sendings *on_disks);

/* waits.c. Before the sendings are credited, since it needs kernel threads too. */
void find_waits(struct sample *sample, struct disk *disk,
		struct sendings *sendings, const struct owners *dirtiers);
void find_unasked_reads(struct sample *sample, struct disk *disk);
uint64_t dirty_bytes(struct sample *sample);
/* Whether one of those who sent I/O waits for another cgroup's io.latency. */
void find_latency_wait(struct sample *sample, struct disk *disk,
		       struct owner limit);

/* memory.c. After the disks have their senders. */
void find_memory_limits(struct sample *sample);

/* cgroups.c */
void find_cgroup_limits(struct sample *sample);
/* The levers that the machine has for a process in @cgroup. */
unsigned int cgroup_levers(const char *cgroup);

#endif
