/* SPDX-License-Identifier: GPL-2.0-only */
/* The model as JSON. docs/json.md lists the keys, which are only ever added. */
#ifndef BLKLAT_VIEW_JSON_H
#define BLKLAT_VIEW_JSON_H

#include "base/json.h"
#include "model/snapshot.h"

#define JSON_SCHEMA 1

enum json_part {
	JSON_HISTS = 1 << 0,
	JSON_LINKS = 1 << 1,
	JSON_MOUNTS = 1 << 2,
	JSON_EVENTS = 1 << 3,
};

/* A whole document, with "schema". */
json_t *snapshot_json(const struct snapshot *snapshot, unsigned int parts);
json_t *percentiles_json(const struct hist *hist);

#endif
