/* SPDX-License-Identifier: GPL-2.0-only */
/* What a capture's writer and reader agree on. docs/captures.md specifies it. */
#ifndef BLKLAT_CAPTURE_FORMAT_H
#define BLKLAT_CAPTURE_FORMAT_H

#include "model/disk.h"
#include "model/event.h"

#define CAPTURE_KEY "blklat_capture"
/* New keys need no new version; only a change that would mislead a reader. */
#define CAPTURE_VERSION 1

#define CAPTURE_MAX_LINE_MIB 4
#define CAPTURE_MAX_LINE (CAPTURE_MAX_LINE_MIB << 20)
#define CAPTURE_MAX_DEPTH 32
#define CAPTURE_MAX_DISKS 1024
/* Two clocks that are read in turn may differ by this, though neither was set. */
#define CLOCK_SLACK_NS 100000000LL

/* The format's own words for each enum, which no view may change. NULL ends them. */
extern const char *const sensor_state_keys[];
extern const char *const owner_kind_keys[], *const amount_keys[];
extern const char *const task_keys[], *const log_keys[];
extern const char *const layer_kind_keys[], *const layer_figure_keys[];
/* The index of @key, or @otherwise for one that a later version has added. */
unsigned int key_index(const char *const *keys, const char *key,
		       unsigned int otherwise);

/* A member of struct event that is left out while it is UNKNOWN. */
struct event_field {
	const char *key;
	size_t offset;
};

extern const struct event_field event_fields[];

#endif
