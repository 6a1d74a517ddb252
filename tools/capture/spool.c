// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fnmatch.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/deadline.h"
#include "base/print.h"
#include "capture/spool.h"

/* Amid the writer's messages, it says that the file is open. */
#define READY '\0'

/**
 * struct backlog - each entry of @bytes is a label, and a line with its zero
 * @put: all bytes so far; as the other counts, it may wrap
 * @taken: those that the writer is done with
 * @base: what @put was when @bytes was last empty, and so began again
 * @reading: the size of the entry that the writer has, or 0
 */
struct backlog {
	atomic_uint put, taken;
	unsigned int base, reading;
	char bytes[SPOOL_MIB << 20];
};

static void reap(struct spool *spool)
{
	int status = 0;

	waitpid(spool->writer, &status, 0);
	spool->status = WEXITSTATUS(status);
	if (WIFSIGNALED(status) && WTERMSIG(status) == SIGPIPE)
		raise(SIGPIPE);
	if (WIFSIGNALED(status))
		spool->status = fail("the writer of %s was ended: %s",
				     spool->path, strsignal(WTERMSIG(status)));
	spool->writer = 0;
}

/* Pass on what the writer says within @wait_ns. True if it is ready or has ended. */
static bool hear_writer(struct spool *spool, uint64_t wait_ns)
{
	struct pollfd news = { .fd = spool->socket, .events = POLLIN };
	char text[256];
	ssize_t length;

	while (spool->writer &&
	       poll(&news, 1, (int)(wait_ns / NS_PER_MS)) > 0) {
		length = read(spool->socket, text, sizeof(text) - 1);
		if (length <= 0) {
			reap(spool);
			break;
		}
		text[length] = '\0';
		fputs(text, stderr);
		if (strlen(text) < (size_t)length) {
			fputs(text + strlen(text) + 1, stderr);
			return true;
		}
	}
	return !spool->writer;
}

/* The one of ours that @path stands for, as a shell's >(...) does; or -1. */
static int descriptor_of(const char *path)
{
	if (!strcmp(path, "-") || !strcmp(path, "/dev/stdout"))
		return STDOUT_FILENO;
	if (!strcmp(path, "/dev/stderr"))
		return STDERR_FILENO;
	if (!fnmatch("/dev/fd/[0-9]*", path, 0) ||
	    !fnmatch("/proc/self/fd/[0-9]*", path, 0))
		return (int)strtol(strrchr(path, '/') + 1, NULL, 10);
	return -1;
}

int spool_open(struct spool *spool, int (*write)(struct spool *, void *data),
	       void *data)
{
	int output = descriptor_of(spool->path);

	/* An inherited SIG_IGN would lose the writer's status. */
	signal(SIGCHLD, SIG_DFL);
	spool->backlog =
		mmap(NULL, sizeof(*spool->backlog), PROT_READ | PROT_WRITE,
		     MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	spool->writer = spool->backlog == MAP_FAILED ?
				-1 :
				fork_aside(&spool->socket, output);
	if (spool->writer < 0) {
		fail("cannot start to write %s: %s", spool->path,
		     strerror(errno));
		return remedy("Free some memory or processes, then try again.");
	}
	if (!spool->writer) {
		for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
			if (fd != output)
				dup2(spool->socket, fd);
		_exit(write(spool, data));
	}
	hear_writer(spool, PATIENCE_DRIVE_NS);
	return spool->status;
}

bool spool_put(struct spool *spool, const char *line, int64_t label)
{
	struct backlog *backlog = spool->backlog;
	size_t length = strlen(line) + 1, at;

	hear_writer(spool, 0);
	if (backlog->taken == backlog->put)
		backlog->base = backlog->put;
	at = backlog->put - backlog->base;
	if (!spool->writer ||
	    sizeof(label) + length > sizeof(backlog->bytes) - at)
		return false;

	memcpy(mempcpy(backlog->bytes + at, &label, sizeof(label)), line,
	       length);
	backlog->put += sizeof(label) + length;
	/* If this does not fit, the writer has enough reasons to wake. */
	send(spool->socket, "", 1, MSG_DONTWAIT | MSG_NOSIGNAL);
	return true;
}

const char *spool_take(struct spool *spool, int64_t *label)
{
	struct backlog *backlog = spool->backlog;
	const char *entry;
	char wakenings[64];

	if (!backlog->reading)
		send(spool->socket, &(char){ READY }, 1, MSG_NOSIGNAL);
	backlog->taken += backlog->reading;
	while (backlog->taken == backlog->put)
		if (read(spool->socket, wakenings, sizeof(wakenings)) <= 0 &&
		    backlog->taken == backlog->put)
			return NULL;

	entry = backlog->bytes + (backlog->taken - backlog->base);
	memcpy(label, entry, sizeof(*label));
	entry += sizeof(*label);
	backlog->reading = sizeof(*label) + strlen(entry) + 1;
	return entry;
}

/* Whoever reads a pipe may take as long as they like. */
static bool goes_to_a_disk(const struct spool *spool)
{
	int fd = descriptor_of(spool->path);
	struct stat output;

	return fd < 0 || (!fstat(fd, &output) && S_ISREG(output.st_mode));
}

int spool_close(struct spool *spool)
{
	unsigned int taken;

	shutdown(spool->socket, SHUT_WR);
	while (spool->writer) {
		taken = spool->backlog->taken;
		if (hear_writer(spool, PATIENCE_FILE_NS) ||
		    taken != spool->backlog->taken || !goes_to_a_disk(spool))
			continue;
		fail("%s is not whole yet: its disk does not answer",
		     spool->path);
		spool->status = remedy(
			"Process %d has the rest, and writes it when the disk answers.",
			spool->writer);
		break;
	}
	close(spool->socket);
	munmap(spool->backlog, sizeof(*spool->backlog));
	return spool->status;
}
