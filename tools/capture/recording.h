/* SPDX-License-Identifier: GPL-2.0-only */
/* A capture as a file. Each returns 0, or EXIT_UNABLE once it has said why. */
#ifndef BLKLAT_CAPTURE_RECORDING_H
#define BLKLAT_CAPTURE_RECORDING_H

#include "capture/spool.h"
#include "capture/write.h"

/**
 * struct recording - the caller sets the first three members, and zeroes the rest
 * @path: "-" is standard output
 * @force: a file that is there may be overwritten
 * @names: it may name processes and cgroups, and so is for its owner alone
 */
struct recording {
	const char *path;
	bool force, names;

	struct capture_writer writer;
	struct spool spool;
};

/* Close it only if this succeeds. */
int recording_open(struct recording *recording);
int recording_start(struct recording *recording, const struct snapshot *start,
		    uint64_t interval_ns, bool named);
/*
 * @data is the recording, so that this can take a watch's windows. @window loses
 * the names that the file may not have.
 */
int recording_add(struct snapshot *window, void *data);
int recording_close(struct recording *recording);

#endif
