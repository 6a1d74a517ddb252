/* SPDX-License-Identifier: GPL-2.0-only */
/* A link as text and as JSON. docs/links.md lists the keys. */
#ifndef BLKLAT_LINK_TEXT_H
#define BLKLAT_LINK_TEXT_H

#include <jansson.h>

#include "base/print.h"
#include "link/neighbours.h"

/* The answer, a row for each part, and the remedy. @neighbours may be NULL. */
void link_print(const struct disk *disk, const struct neighbours *neighbours);

enum colour verdict_colour(enum link_verdict verdict);

json_t *link_json(const struct link *link);
/* Give each hop in @json, which link_json() made, its "shared_with". */
void link_json_add_sharing(json_t *json, const struct disk *disk,
			   const struct neighbours *neighbours);
/* Only its "facts": all that link_from_json() needs, and far shorter. */
json_t *link_facts_json(const struct link *link);

#endif
