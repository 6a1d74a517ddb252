/* SPDX-License-Identifier: GPL-2.0-only */
/* The loads of "check". Each returns an exit status, and leaves out what it cannot load. */
#ifndef BLKLAT_CMD_CHECK_LOAD_H
#define BLKLAT_CMD_CHECK_LOAD_H

#include "cmd/loading.h"

/* What was asked for. @sequential_ns is how long the first phase lasts, or 0. */
struct load_wish {
	const struct args *args;
	unsigned int parts;
	uint64_t sequential_ns;
};

/* check_load.c. Read each disk in turn, into @timeline and the file that -o names. */
int load_disks(struct timeline *timeline, struct load_wish wish);
/* check_write.c. The same, through a scratch file on each file system. */
int load_file_systems(struct timeline *timeline, struct load_wish wish);

#endif
