/* SPDX-License-Identifier: GPL-2.0-only */
/* A link as text and as JSON. docs/links.md lists the keys. */
#ifndef BLKLAT_LINK_TEXT_H
#define BLKLAT_LINK_TEXT_H

#include "base/json.h"
#include "base/print.h"
#include "model/disk.h"

/* Every disk's path in sysfs, to tell which of them share a hop. */
struct neighbours {
	char **places;
	size_t count;
};

/* The answer, a row for each part, and the remedy. @neighbours may be NULL. */
void link_print(const struct disk *disk, const struct neighbours *neighbours);
json_t *link_json(const struct disk *disk, const struct neighbours *neighbours);

enum colour verdict_colour(enum link_verdict verdict);

#endif
