/* SPDX-License-Identifier: GPL-2.0-only */
/* From an argument of "check --write" to the directory for its scratch file. */
#ifndef BLKLAT_SOURCE_SITE_H
#define BLKLAT_SOURCE_SITE_H

#include "source/select.h"

/* @bytes is the size that the file may have. */
struct site {
	char *directory;
	dev_t file_system;
	uint64_t bytes;
	struct selection disks;
};

/* Returns 0, or EXIT_UNABLE once it has said why. Free @site either way. */
int site_find(struct site *site, const char *argument);
void site_free(struct site *site);

#endif
