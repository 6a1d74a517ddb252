/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Lines on their way to a file. A child writes them, so that sampling goes on
 * while the file's disk hangs; they wait for it in memory that both share.
 */
#ifndef BLKLAT_CAPTURE_SPOOL_H
#define BLKLAT_CAPTURE_SPOOL_H

#include <sys/types.h>

#include "base/base.h"

/* Some hours of a busy disk's seconds, and more than the longest line. */
#define SPOOL_MIB 16

/**
 * struct spool - the caller sets @path, and zeroes the rest
 * @path: where the lines go, for messages; "-" is standard output
 * @writer: 0 once it has ended
 * @status: its exit status by then
 */
struct spool {
	const char *path;
	struct backlog *backlog;
	pid_t writer;
	int socket;
	int status;
};

/*
 * Run @write in the child. What it says through fail() reaches our standard
 * error, and it returns an exit status. That is also the result here, if it ends
 * before it first asks for a line.
 */
int spool_open(struct spool *spool, int (*write)(struct spool *, void *data),
	       void *data);
/* False if there is no room, or the writer has ended and set @spool's status. */
bool spool_put(struct spool *spool, const char *line, int64_t label);
/* Let the writer finish, or leave it to if its disk hangs. Returns a status. */
int spool_close(struct spool *spool);

/* For the writer: wait for a line, which lasts until the next call, or NULL. */
const char *spool_take(struct spool *spool, int64_t *label);

#endif
