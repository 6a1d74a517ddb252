/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Who uses each disk, from the module, and the limits that they meet, from /proc
 * and the cgroups. No disk is touched. Without root, only io.max shows.
 */
#ifndef BLKLAT_SOURCE_OWNERS_H
#define BLKLAT_SOURCE_OWNERS_H

#include "model/snapshot.h"
#include "source/netlink.h"
#include "source/sampler.h"

struct accounts {
	struct account *list;
	size_t count;
};

/**
 * struct ledger - what one sample leaves for the next. Zero it, and set the first three.
 * @names: of processes and cgroups are kept
 * @program_pid: it and its descendants are the program; 0 for none
 * @sampler: knows the cgroups of that program
 * @module: the socket for which the module counts, while it is open
 * @instance: of the module that it was opened to
 * @refusal: the error with which that failed, or 0
 * @has_own_pids: we are in a pid namespace, and the module's pids are not ours
 * @has_own_cgroups: likewise, of its cgroups' paths
 * @boot_ns: the time of the latest sample, since boot; 0 before the first
 * @backlogs: for each disk, who has dirty pages waiting
 * @file_systems: what is known of those that were written to
 * @readers: the counts of the processes that read most
 * @cgroups: those of the cgroups that have a limit
 * @memories: the machine's, and those of the cgroups that have a memory limit
 * @newest_cgroup: the highest inode among all that were seen
 */
struct ledger {
	bool names;
	pid_t program_pid;
	const struct sampler *sampler;

	struct netlink module;
	uint64_t instance;
	int refusal;
	bool has_own_pids, has_own_cgroups;
	uint64_t boot_ns;
	struct backlog *backlogs;
	size_t backlog_count;
	struct file_system *file_systems;
	size_t file_system_count;
	struct accounts readers, cgroups, memories;
	uint64_t newest_cgroup;
};

/* Give @window's disks their owners. The first call only starts the counting. */
void owners_sample(struct ledger *ledger, struct snapshot *window);
/* Have those that it holds outlast the next intern_sweep(). */
void ledger_keep_names(const struct ledger *ledger);
/* Have the module count afresh, with @program and its descendants as the program. */
int ledger_follow(struct ledger *ledger, pid_t program);
void ledger_free(struct ledger *ledger);

#endif
