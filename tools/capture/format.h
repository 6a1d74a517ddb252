/* SPDX-License-Identifier: GPL-2.0-only */
/* What a capture's writer and reader agree on. docs/captures.md specifies it. */
#ifndef BLKLAT_CAPTURE_FORMAT_H
#define BLKLAT_CAPTURE_FORMAT_H

#include "model/disk.h"

#define CAPTURE_KEY "blklat_capture"
/* New keys need no new version; only a change that would mislead a reader. */
#define CAPTURE_VERSION 1

#define CAPTURE_MAX_LINE_MIB 4
#define CAPTURE_MAX_LINE (CAPTURE_MAX_LINE_MIB << 20)
#define CAPTURE_MAX_DEPTH 32
#define CAPTURE_MAX_DISKS 1024

/* A member of struct trouble. A time lasts; any other is of one window alone. */
struct trouble_field {
	const char *key;
	size_t offset;
	bool is_time;
};

#define for_each_trouble_field(field) \
	for ((field) = trouble_fields; (field)->key; (field)++)

extern const struct trouble_field trouble_fields[];
uint64_t *trouble_at(const struct trouble *trouble,
		     const struct trouble_field *field);

extern const char *const sensor_state_names[SENSOR_READ + 1];

#endif
