/* SPDX-License-Identifier: GPL-2.0-only */
/* The kernel's table of mounted file systems. */
#ifndef BLKLAT_SOURCE_MOUNTS_H
#define BLKLAT_SOURCE_MOUNTS_H

#include <sys/types.h>

#include "base/base.h"

struct mount_entry {
	uint64_t id;
	dev_t device;
	const char *path;
	const char *type;
	const char *source;
};

/* Calls @visit for each, in the order of mounting. */
void mounts_walk(void (*visit)(const struct mount_entry *, void *), void *data);

#endif
