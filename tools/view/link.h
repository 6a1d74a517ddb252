/* SPDX-License-Identifier: GPL-2.0-only */
/* A link as text and as JSON. docs/links.md lists the keys. */
#ifndef BLKLAT_VIEW_LINK_H
#define BLKLAT_VIEW_LINK_H

#include "base/json.h"
#include "base/print.h"
#include "model/disk.h"

/* The answer, a row for each part, and the remedy. @neighbours may be NULL. */
void link_print(const struct disk *disk, const struct neighbours *neighbours);
json_t *link_json(const struct disk *disk, const struct neighbours *neighbours);

enum colour verdict_colour(enum link_verdict verdict);

#endif
