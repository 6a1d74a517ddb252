/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BLKLAT_CMD_CHECK_LOAD_H
#define BLKLAT_CMD_CHECK_LOAD_H

#include "base/print.h"
#include "cmd/command.h"
#include "source/live.h"

/*
 * Load each of @live's disks in turn, into @timeline and the file that -o names.
 * Returns an exit status; a disk that could not be read is left out.
 */
int load_disks(struct timeline *timeline, struct live *live,
	       const struct args *args);

/* Across disks, a fault outranks being unable to check. */
static inline int worse_status(int status, int other)
{
	return status == EXIT_FAULT || !other ? status : other;
}

#endif
