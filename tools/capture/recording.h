/* SPDX-License-Identifier: GPL-2.0-only */
/* A capture as a file. Each returns 0, or EXIT_UNABLE once it has said why. */
#ifndef BLKLAT_CAPTURE_RECORDING_H
#define BLKLAT_CAPTURE_RECORDING_H

#include "capture/write.h"

/**
 * struct recording - a capture that is being written
 * @created: the file was not there before
 * @torn: a part of a line could not be taken back
 * @header: until it is written. An old file is kept until there is an interval
 *	to replace it, so that a command that cannot start costs nothing.
 * @written: the bytes of its whole lines
 */
struct recording {
	const char *path;
	int fd;
	bool created, torn;
	char *header;
	uint64_t written;
	uint64_t intervals;
	struct capture_writer writer;
};

/* A @path of "-" is standard output. Close it only if this succeeds. */
int recording_open(struct recording *recording, const char *path, bool force);
int recording_start(struct recording *recording, const struct snapshot *start,
		    uint64_t interval_ns, bool named);
/* @data is the recording, so that this can take a watch's windows. */
int recording_add(struct snapshot *window, void *data);
/* In one write, and taken back if only a part fits. Quiet: it returns an errno. */
int recording_put(struct recording *recording, const char *line);
/* @status is the run's so far, and is returned unless closing fails. */
int recording_close(struct recording *recording, int status);

#endif
