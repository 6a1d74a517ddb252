// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "model/wait.h"

/* With no more reading than a little metadata, a page that is awaited is dirty. */
#define ONLY_WRITES 0.9

/* Parts of names, since inlining and renaming change the rest. The first wins. */
static const struct {
	enum wchan wchan;
	const char *parts[24];
} functions[] = {
	{ WCHAN_FROZEN, { "percpu_rwsem_wait" } },
	{ WCHAN_NO_STORAGE, { "futex",	   "nanosleep",
			      "poll",	   "select",
			      "do_wait",   "pipe",
			      "sig",	   "kernel_clone",
			      "vfork",	   "lock_inode_wait",
			      "fdget_pos", "tty",
			      "unix_",	   "sock",
			      "msleep",	   "usleep",
			      "rcu",	   "mmap",
			      "vma",	   "mutex",
			      "rwsem" } },
	{ WCHAN_ASYNC,
	  { "read_events", "getevents", "io_cqring", "io_uring_enter" } },
	{ WCHAN_LIMIT,
	  { "rq_qos_wait", "wbt_wait", "ioc_rqos", "blkcg_maybe" } },
	{ WCHAN_DIRTY, { "balance_dirty" } },
	{ WCHAN_FUSE, { "request_wait_answer" } },
	{ WCHAN_COMMIT,
	  { "jbd2", "for_commit", "log_commit", "transaction", "xlog",
	    "checkpoint", "sync_log", "fsync", "issue_flush", "wb_wait",
	    "ordered_extent" } },
	{ WCHAN_PAGE,
	  { "folio_wait", "folio_lock", "wait_on_page", "lock_page" } },
	{ WCHAN_REQUEST,
	  { "_bio", "bio_", "blk_", "blkdev", "_dio", "dio_await", "direct_IO",
	    "on_buffer", "lock_buffer", "io_schedule", "get_write_access",
	    "xfs_buf", "md_write", "md_flush", "raid", "rpc_wait" } },
};

enum wchan wchan_named(const char *function)
{
	const char *const *part;

	for (size_t i = 0; i < ARRAY_SIZE(functions); i++)
		for (part = functions[i].parts; *part; part++)
			if (strstr(function, *part))
				return functions[i].wchan;
	return WCHAN_UNKNOWN;
}

bool wait_is_async(const struct wait *wait)
{
	return wait->state == 'S' &&
	       (wait->call == CALL_ASYNC || wait->wchan == WCHAN_ASYNC);
}

bool wait_may_be_storage(const struct wait *wait)
{
	if (wait->state == 'S')
		return wait_is_async(wait) || wait->wchan == WCHAN_FUSE;
	if (wait->state != 'D' || wait->wchan == WCHAN_NO_STORAGE)
		return false;
	/* The first may be any lock or driver, and fork() shares the second. */
	if (wait->wchan == WCHAN_UNKNOWN)
		return wait->call != CALL_OTHER && wait->call != CALL_NONE;
	return wait->wchan != WCHAN_FROZEN || wait->call != CALL_OTHER;
}

/* ACTIVITIES for a read or a write, where nothing says which. */
static enum activity storage_activity(const struct wait *wait,
				      const struct wait_clues *clues)
{
	if (wait->wchan == WCHAN_FROZEN)
		return ACTIVITY_HELD;
	if (wait->call == CALL_SYNC)
		return ACTIVITY_SYNC;
	if (wait->wchan == WCHAN_LIMIT)
		return ACTIVITY_HELD;
	if (wait->call == CALL_READ)
		return ACTIVITY_READ;
	if (wait->call == CALL_WRITE || wait->wchan == WCHAN_DIRTY)
		return ACTIVITY_WRITE;
	if (wait->call == CALL_NONE)
		return ACTIVITY_PAGING;
	if (wait->wchan == WCHAN_COMMIT)
		return ACTIVITY_SYNC;
	if (wait->wchan != WCHAN_PAGE)
		return ACTIVITIES;
	if (wait->faulting || wait->call == CALL_OTHER)
		return ACTIVITY_PAGING;
	return clues->write_part > ONLY_WRITES ? ACTIVITY_SYNC : ACTIVITY_READ;
}

void wait_classify(const struct wait *wait, const struct wait_clues *clues,
		   double weight, double *split)
{
	enum activity activity = storage_activity(wait, clues);

	if (!wait_may_be_storage(wait))
		return;
	if (wait_is_async(wait))
		weight *= clues->in_flight;
	else if (wait->wchan == WCHAN_UNKNOWN && !clues->disks_busy)
		return;

	if (activity < ACTIVITIES) {
		split[activity] += weight;
		return;
	}
	split[ACTIVITY_WRITE] += weight * clues->write_part;
	split[ACTIVITY_READ] += weight * (1 - clues->write_part);
}
