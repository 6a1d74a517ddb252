// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "capture/format.h"

const char *const sensor_state_keys[] = { "unread", "absent", "silent", "read",
					  NULL };
const char *const owner_kind_keys[OWNER_KINDS + 1] = {
	"process",    "kernel",	     "unnamed",	    "cgroup",
	"rbps",	      "wbps",	     "riops",	    "wiops",
	"io_latency", "wbt",	     "dirty_bytes", "dirty_ratio",
	"read_ahead", "memory_high", "memory_max",  "ram"
};

const char *const layer_kind_keys[LAYER_KINDS + 1] = { "volume", "mount",
						       "partition" };

const char *const layer_figure_keys[LAYER_FIGURES + 1] = {
	"requests", "bytes",   "written",  "request_ns",
	"busy_ns",  "fuse_ns", "frozen_ns"
};
const char *const task_keys[TASKS + 1] = {
	"",	     "throttled", "swap",    "scrub", "array_sync",
	"lazy_init", "writeback", "journal", "upkeep"
};
const char *const amount_keys[AMOUNTS + 1] = {
	"read",	   "written",	  "discarded", "buffered", "unsure",
	"held_ns", "written_out", "requests",  "busy_ns"
};
const char *const log_keys[LOG_FIGURES + 1] = {
	"critical_warning", "used_percent", "media_errors",
	"throttlings",	    "throttled_s",  "pre_eol"
};

const struct event_field event_fields[] = {
	{ "sector", offsetof(struct event, sector) },
	{ "partition", offsetof(struct event, partition) },
	{ "bytes", offsetof(struct event, bytes) },
	{ "device_ns", offsetof(struct event, device_ns) },
	{ "queue_ns", offsetof(struct event, queue_ns) },
	{ "idle_ns", offsetof(struct event, idle_ns) },
	{ "silent_ns", offsetof(struct event, silent_ns) },
	{ "place", offsetof(struct event, place) },
	{ NULL },
};

unsigned int key_index(const char *const *keys, const char *key,
		       unsigned int otherwise)
{
	for (unsigned int i = 0; keys[i]; i++)
		if (!strcmp(keys[i], key))
			return i;
	return otherwise;
}
