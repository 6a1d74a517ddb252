/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Work that can hang with a disk. Many such waits ignore even SIGKILL, and one
 * thread in them keeps its whole process from ending, so a child does the work.
 */
#ifndef BLKLAT_BASE_DEADLINE_H
#define BLKLAT_BASE_DEADLINE_H

#include <sys/types.h>

#include "base/base.h"

/* For what the kernel has in memory, behind a lock that is seldom held. */
#define PATIENCE_KERNEL_NS (200 * NS_PER_MS)
/* For a command to a drive, which may have to wake first. */
#define PATIENCE_DRIVE_NS (2 * NS_PER_S)
/* For a file, on a disk that may be slow or busy without hanging. */
#define PATIENCE_FILE_NS (5 * NS_PER_S)

/*
 * As fork(), but the child takes no signal and keeps no descriptor, so that it
 * can hang without holding up a pipe. It has only @keep, unless that is -1, and
 * its end of a socket. Each side gets its end in @socket.
 */
pid_t fork_aside(int *socket, int keep);
/* Whether @pid is such a child, and has not been waited for. */
bool is_aside(pid_t pid);

/**
 * deadline_call() - have the child call @work, unless that takes too long
 * @source: what it may hang on, which is not asked again until it has answered
 * @patience_ns: how long the child may sleep; waiting for a CPU does not count
 * @work: runs in the child, whose memory is ours as of some earlier moment
 * @data: is copied there and back, so it should not point to what has changed
 * @size: of @data, at most DEADLINE_DATA_SIZE
 *
 * Return: whether it answered. If not, @data is as it was.
 */
bool deadline_call(const char *source, uint64_t patience_ns,
		   void (*work)(void *data), void *data, size_t size);
#define DEADLINE_DATA_SIZE (64 << 10)

/* End the child, so that the next call's has our memory as it is by then. */
void deadline_dismiss(void);

#endif
