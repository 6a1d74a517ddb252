/* SPDX-License-Identifier: GPL-2.0-only */
/* What a sleeping thread waits for. */
#ifndef BLKLAT_MODEL_WAIT_H
#define BLKLAT_MODEL_WAIT_H

#include "model/program.h"

/* The system call that it is in. */
enum call {
	CALL_UNKNOWN, /* as under Yama, without root */
	CALL_NONE, /* a page fault */
	CALL_READ,
	CALL_WRITE,
	CALL_SYNC,
	CALL_FILE, /* any other that can read or write a disk */
	CALL_ASYNC, /* waits for asynchronous I/O, if there is any */
	CALL_OTHER
};

/* The kernel function that it sleeps in. */
enum wchan {
	WCHAN_UNKNOWN,
	WCHAN_NO_STORAGE,
	WCHAN_PAGE,
	WCHAN_REQUEST,
	WCHAN_COMMIT,
	WCHAN_DIRTY,
	WCHAN_LIMIT,
	WCHAN_FROZEN,
	WCHAN_FUSE,
	WCHAN_ASYNC
};

/**
 * struct wait - what /proc shows of a thread
 * @state: the letter that ps prints
 * @faulting: it has had major page faults since the look before
 * @mount_id: of the file in its call, or 0 if that was not looked for or found
 */
struct wait {
	char state;
	bool faulting;
	enum call call;
	enum wchan wchan;
	int mount_id;
};

/* How long a program waited on one mount, which is 0 if not known, in one way. */
struct mount_wait {
	int mount_id;
	enum wchan wchan;
	double ns;
};

struct mount_waits {
	struct mount_wait *list;
	size_t count;
};

/**
 * struct wait_clues - for where the thread itself does not tell
 * @write_part: of its process's latest I/O, from 0 to 1
 * @in_flight: the part of the wait in which asynchronous I/O was in flight
 * @disks_busy: it has just done I/O, or some disk is at work
 */
struct wait_clues {
	double write_part;
	double in_flight;
	bool disks_busy;
};

enum wchan wchan_named(const char *function);
bool wait_is_async(const struct wait *wait);
/* It is for FUSE, or for a frozen file system. */
static inline bool wait_is_for_layer(const struct wait *wait)
{
	return wait->wchan == WCHAN_FUSE || wait->wchan == WCHAN_FROZEN;
}

/* If not, it needs no clues. */
bool wait_may_be_storage(const struct wait *wait);
/* Add @weight to those of @split's activities that it is a wait for storage in. */
void wait_classify(const struct wait *wait, const struct wait_clues *clues,
		   double weight, double *split);

#endif
