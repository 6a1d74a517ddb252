/* SPDX-License-Identifier: GPL-2.0-only */
/* Which processes and threads a program has. No file read here waits for a lock. */
#ifndef BLKLAT_SOURCE_FAMILY_H
#define BLKLAT_SOURCE_FAMILY_H

#include <sys/types.h>

#include "model/sample.h"
#include "model/wait.h"

/* @wait is the latest in which it was seen. @vague asks for another look. */
struct thread {
	pid_t id;
	char state;
	bool vague;
	struct wait wait;
	uint64_t major_faults;
	struct awake_time time;
};

/**
 * struct member - a process of the program
 * @start: tells it from a later process with its pid; 0 until it is known
 * @threads: by id; with none, it is new or has gone
 * @read: its bytes from storage when last asked, as is @written
 * @write_part: of the latest of those, if it @has_direction
 * @is_async: it has been seen to wait for asynchronous I/O
 * @cgroup_due_ns: when to ask for its cgroup again
 */
struct member {
	pid_t pid;
	uint64_t start;
	struct thread *threads;
	size_t thread_count;
	uint64_t read, written;
	double write_part;
	bool has_direction, is_async;
	struct flight flight;
	uint64_t cgroup_due_ns;
};

struct pids {
	pid_t *list;
	size_t count;
};

/**
 * struct family - one stays a member when its parent ends
 * @root: if it is our own pid, the program is what we start from now on
 * @members: the first @sorted are in the order of their pids
 * @inherited: the children that we had before
 * @scans: the kernel lists no children, so all processes are looked at
 * @scanned: those that have been
 */
struct family {
	pid_t root;
	struct member *members;
	size_t count, sorted;
	struct pids inherited, scanned;
	bool scans;
};

/* Whether we can watch @pid. Returns 0, or EXIT_UNABLE once it has said why. */
int family_check_root(pid_t pid);

void family_open(struct family *family, pid_t root);
/* As after "other & exec blklat", which a shell makes of its last command. */
bool family_may_have_inherited(const struct family *family);
/* Begin a walk, with the members that no other member leads to. */
void family_begin_walk(struct family *family);
/* Add a thread's children. This moves the members. */
void family_adopt_children(struct family *family, pid_t pid, pid_t thread);
/* End a walk, and forget the members that have no thread. */
void family_end_walk(struct family *family);
struct member *family_find(const struct family *family, pid_t pid);
/* Add the threads that are new, zeroed but for their ids. */
void member_list_threads(struct member *member);
/* Take the status of the orphans that have ended, but never @command's. */
void family_reap(pid_t command);
void family_free(struct family *family);

#endif
