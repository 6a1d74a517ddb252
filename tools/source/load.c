// SPDX-License-Identifier: GPL-2.0-only
/*
 * A child does all that touches the disk. A process cannot end while its direct
 * read hangs, and Ctrl-C must give the terminal back even then.
 */
#include <errno.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "source/load.h"

#define SEQUENTIAL_BYTES (1 << 20)
#define SEQUENTIAL_DEPTH 8
#define RANDOM_BYTES 4096
/* Enough for a card that reads 2 MB/s to finish what is in flight. */
#define DRAIN_MS 5000
/* In one huge page, a buffer does not split a read into small requests. */
#define BUFFER_BYTES (2 << 20)

struct job {
	enum load_phase phase;
	int fd;
	size_t block_bytes;
	uint64_t blocks;
	atomic_ulong next;
};

/* Multiplying by the golden ratio spreads a counter evenly over the disk. */
static uint64_t next_block(struct job *job)
{
	uint64_t turn = atomic_fetch_add(&job->next, 1);

	if (job->phase == LOAD_RANDOM)
		turn = turn * 0x9e3779b97f4a7c15 >> 16;
	return turn % job->blocks;
}

__attribute__((noreturn)) static void *read_forever(void *data)
{
	void *buffer = aligned_alloc(BUFFER_BYTES, BUFFER_BYTES);
	struct job *job = data;
	off_t offset;

	if (!buffer)
		_exit(ENOMEM);
	madvise(buffer, BUFFER_BYTES, MADV_HUGEPAGE);
	for (;;) {
		offset = (off_t)(next_block(job) * job->block_bytes);
		/* The module counts a failure; do not flood a failing disk. */
		if (pread(job->fd, buffer, job->block_bytes, offset) <= 0)
			usleep(100000);
	}
}

/* A multipath disk's path, nvme0c1n1, is read through its head, nvme0n1. */
static int open_disk(const char *name)
{
	char subsystem[11], namespace[11], path[DISK_NAME_SIZE + 8];

	if (sscanf(name, "nvme%10[0-9]c%*[0-9]n%10[0-9]", subsystem,
		   namespace) == 2)
		snprintf(path, sizeof(path), "/dev/nvme%sn%s", subsystem,
			 namespace);
	else
		snprintf(path, sizeof(path), "/dev/%s", name);
	return open(path, O_RDONLY | O_DIRECT | O_CLOEXEC);
}

/* Returns only if it cannot start, with an errno. */
static int run_child(const char *name, enum load_phase phase)
{
	struct job job = { .phase = phase, .fd = open_disk(name) };
	bool sequential = phase == LOAD_SEQUENTIAL;
	int sector_bytes, readers, error = 0;
	uint64_t disk_bytes;
	pthread_t thread;

	if (job.fd < 0 || ioctl(job.fd, BLKGETSIZE64, &disk_bytes) ||
	    ioctl(job.fd, BLKSSZGET, &sector_bytes))
		return errno;
	job.block_bytes = min_u64(
		disk_bytes, sequential ? SEQUENTIAL_BYTES :
					 max_u64(RANDOM_BYTES, sector_bytes));
	if (!job.block_bytes)
		return ENOMEDIUM;
	job.blocks = disk_bytes / job.block_bytes;

	for (readers = 1; sequential && readers < SEQUENTIAL_DEPTH && !error;
	     readers++)
		error = pthread_create(&thread, NULL, read_forever, &job);
	if (error)
		_exit(error);
	read_forever(&job);
}

/* The child holds the pipe's other end, and nothing else, until it is gone. */
static bool has_ended(int pipe, int wait_ms)
{
	return poll(&(struct pollfd){ .fd = pipe }, 1, wait_ms) > 0;
}

int load_disk(const char *name, enum load_phase phase,
	      void (*tick)(unsigned int seconds, void *data), void *data)
{
	pid_t parent = getpid(), child;
	unsigned int second = 0;
	int ends[2], status = 0;

	if (pipe2(ends, O_CLOEXEC))
		return -errno;
	child = fork();
	if (!child) {
		close(STDOUT_FILENO);
		close(STDERR_FILENO);
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		_exit(getppid() == parent ? run_child(name, phase) : EINTR);
	}
	close(ends[1]);

	while (child > 0 && second < LOAD_PHASE_SECONDS &&
	       !has_ended(ends[0], 1000))
		tick((phase - LOAD_SEQUENTIAL) * LOAD_PHASE_SECONDS + ++second,
		     data);

	/* If its reads hang we go on without it, and find them stuck. */
	if (child > 0 && !kill(child, SIGKILL) && has_ended(ends[0], DRAIN_MS))
		waitpid(child, &status, 0);
	close(ends[0]);
	if (child < 0)
		return -EAGAIN;
	return WIFEXITED(status) ? -WEXITSTATUS(status) : 0;
}
