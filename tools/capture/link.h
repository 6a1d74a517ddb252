/* SPDX-License-Identifier: GPL-2.0-only */
/* A link in a capture: its facts before any judgement, less those that are zero. */
#ifndef BLKLAT_CAPTURE_LINK_H
#define BLKLAT_CAPTURE_LINK_H

#include <jansson.h>

#include "link/link.h"

json_t *link_facts_json(const struct link *link);
/* Skips what a later version adds. False, and no link, if it is malformed. */
bool link_from_json(struct link *link, const json_t *json);

#endif
