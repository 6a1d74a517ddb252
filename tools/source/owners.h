/* SPDX-License-Identifier: GPL-2.0-only */
/* Owners and limits, from /proc and the cgroups. No disk is touched. */
#ifndef BLKLAT_SOURCE_OWNERS_H
#define BLKLAT_SOURCE_OWNERS_H

#include "model/snapshot.h"
#include "source/netlink.h"

struct accounts {
	struct account *list;
	size_t count;
};

/* Counts as of the latest sample. Zero it, and set @names. */
struct ledger {
	bool names;
	bool opened;
	uint64_t read_bytes, written_bytes, dirtied_bytes;
	struct accounts processes, cgroups;
	struct netlink exits;
};

/* Give @window's disks their owners. The first call only notes the counts. */
void owners_sample(struct ledger *ledger, struct snapshot *window);
/* Have those that it holds outlast the next intern_sweep(). */
void ledger_keep_names(const struct ledger *ledger);
void ledger_free(struct ledger *ledger);

#endif
