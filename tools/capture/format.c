// SPDX-License-Identifier: GPL-2.0-only
#include "capture/format.h"

const char *const sensor_state_names[SENSOR_READ + 1] = {
	[SENSOR_UNREAD] = "unread",
	[SENSOR_ABSENT] = "absent",
	[SENSOR_SILENT] = "silent",
	[SENSOR_READ] = "read",
};

const struct trouble_field trouble_fields[] = {
	{ "slow", offsetof(struct trouble, slow), false },
	{ "stalls", offsetof(struct trouble, stalls), false },
	{ "longest_stall_ns", offsetof(struct trouble, longest_stall_ns),
	  false },
	{ "stuck", offsetof(struct trouble, stuck), false },
	{ "oldest_stuck_ns", offsetof(struct trouble, oldest_stuck_ns), false },
	{ "last_slow_time", offsetof(struct trouble, last_slow_ns), true },
	{ "last_long_time", offsetof(struct trouble, last_long_ns), true },
	{ "last_stall_time", offsetof(struct trouble, last_stall_ns), true },
	{ "last_error_time", offsetof(struct trouble, last_error_ns), true },
	{ "last_timeout_time", offsetof(struct trouble, last_timeout_ns),
	  true },
	{ NULL },
};

_Static_assert(ARRAY_SIZE(trouble_fields) - 1 ==
		       sizeof(struct trouble) / sizeof(uint64_t),
	       "each member needs a row here, and one in docs/captures.md");

uint64_t *trouble_at(const struct trouble *trouble,
		     const struct trouble_field *field)
{
	return (uint64_t *)((const char *)trouble + field->offset);
}
