/* SPDX-License-Identifier: GPL-2.0-only */
/* Those of a process's files in /proc that wait for its exec lock. */
#ifndef BLKLAT_SOURCE_GLANCE_H
#define BLKLAT_SOURCE_GLANCE_H

#include <limits.h>
#include <sys/types.h>

#include "model/wait.h"

#define MAX_GLANCES 1024

/**
 * struct glance - at one thread; the caller sets the first two members
 * @doubted: if it is awake, try to catch it asleep as well
 * @state: at the first look, or 0 if it has gone
 * @wait: its state is 0 unless it was seen asleep
 * @vague: it was, but in which function is not known
 * @start: in clock ticks since boot, or 0 if not known
 */
struct glance {
	pid_t thread;
	bool doubted;
	char state;
	struct wait wait;
	bool vague;
	uint64_t major_faults, start;
};

/**
 * struct glances - at one process; the caller sets the first six members
 * @wants_bytes: even if no thread may be waiting for storage
 * @wants_mounts: of every wait, and not only for FUSE or a frozen file system
 * @calls_denied: asking for system calls would only fill the kernel's log
 * @cost_ns: the CPU time that it took outside this process
 * @read: its bytes from storage so far, or UNKNOWN; as is @written
 * @cgroup: its path in cgroup v2, or ""
 */
struct glances {
	pid_t pid;
	bool wants_bytes, wants_cgroup, wants_mounts, calls_denied;
	size_t count;
	uint64_t cost_ns, read, written;
	char cgroup[PATH_MAX];
	struct glance list[MAX_GLANCES];
};

/* Whether Yama keeps the system calls of other processes from us. */
bool yama_denies_calls(void);
/* If the lock is held for long, this gives the threads' states alone. */
void glances_take(struct glances *all);

#endif
