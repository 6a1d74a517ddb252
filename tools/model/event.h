/* SPDX-License-Identifier: GPL-2.0-only */
/* An entry of the module's log. */
#ifndef BLKLAT_MODEL_EVENT_H
#define BLKLAT_MODEL_EVENT_H

#include "base/base.h"
#include "link/link.h"
#include "uapi/blklat.h"

#define EVENT_KINDS (BLKLAT_EVENT_KIND_RETRY + 1)

/* Thousands of transfers a second on each lane. No width means no answer. */
struct event_link_state {
	uint32_t rate_kts;
	uint32_t width;
};

/**
 * struct event - what does not apply to its kind is UNKNOWN, or else zero
 * @time_ns: since 1970
 * @idle_ns: how long the disk had been idle before a slow request
 * @silent_ns: how much of its device time the disk completed nothing else
 * @brief: that silence was within the threshold, so no stall
 * @own: it waited in a stall that blklat's own command to the drive caused
 * @place: where a stuck request waits: an enum blklat_place
 * @error: an errno
 * @present: whether a disk came or went
 * @where: the port or device whose link changed
 */
struct event {
	enum blklat_event_kind kind;
	uint64_t time_ns;
	char disk[DISK_NAME_SIZE];

	enum blklat_op op;
	uint64_t sector;
	uint64_t partition; /* its number */
	uint64_t bytes;
	uint64_t device_ns;
	uint64_t queue_ns;
	uint64_t idle_ns;
	uint64_t silent_ns;
	bool brief;
	bool own;
	uint64_t place;
	uint32_t error;

	bool present;

	enum link_type link_type;
	char where[24];
	struct event_link_state from, to;
};

/* How a slow request came to be slow. */
enum slow_pattern {
	SLOW_QUEUED, /* most of its time passed before the device had it */
	SLOW_ALONE, /* others completed, or the silence was no stall */
	SLOW_AFTER_IDLE, /* it found the disk idle, which then took its time */
	SLOW_STALL, /* the disk had been at work, and completed nothing */
};

/* Linux lets an NVMe drive doze after this long by default. */
#define IDLE_ENOUGH_NS (100 * NS_PER_MS)

struct place {
	const char *name, *words;
};

/* In captures and JSON alike, for ever. NULL ends them. */
extern const char *const event_kind_names[];
#define event_kind_name(kind) event_kind_names[kind]

/* @number is an enum blklat_place, or any other. */
const struct place *place_of(uint64_t number);
bool event_has_request(const struct event *event);
/* As "read of 4 KiB at sector 8". */
struct label event_request(const struct event *event);
/* Its time in the queue and the device, as far as that is known. */
uint64_t event_total_ns(const struct event *event);
bool event_others_completed(const struct event *event);
enum slow_pattern event_pattern(const struct event *event);
const char *slow_pattern_name(enum slow_pattern pattern);
/* The block layer's own word for the status, as in the kernel's log. */
const char *event_status_name(const struct event *event);

#endif
