// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "base/units.h"
#include "model/disk.h"
#include "model/event.h"

const char *const event_kind_names[] = { "slow",  "error", "timeout",
					 "stuck", "link",  "disk",
					 "reset", "retry", NULL };
_Static_assert(ARRAY_SIZE(event_kind_names) == EVENT_KINDS + 1,
	       "each kind needs a name here, and one in docs/captures.md");

const struct place *place_of(uint64_t number)
{
	static const struct place places[] = {
		{ "driver", "in flight" },
		{ "requeued", "in the kernel (given back by the driver)" },
		{ "queue", "in the kernel's queue" },
		{ "blocked", "on a blocked queue" },
		{ "frozen", "before a frozen queue" },
		{ "reset", "behind a controller reset" },
		{ "other", "outside the driver" },
	};

	return &places[min_u64(number, ARRAY_SIZE(places) - 1)];
}

bool event_has_request(const struct event *event)
{
	return event->kind <= BLKLAT_EVENT_KIND_STUCK ||
	       event->kind == BLKLAT_EVENT_KIND_RETRY;
}

struct label event_request(const struct event *event)
{
	WORDS(words);

	words_add(&words, "%s",
		  event->op == BLKLAT_OP_OTHER ? "request" :
						 op_name(event->op));
	if (event->bytes && event->bytes != UNKNOWN)
		words_add(&words, " of %s", binary_size(event->bytes).text);
	if (event->sector != UNKNOWN)
		words_add(&words, " at sector %" PRIu64, event->sector);
	return label("%s", words_text(&words));
}

uint64_t event_total_ns(const struct event *event)
{
	return (event->device_ns == UNKNOWN ? 0 : event->device_ns) +
	       (event->queue_ns == UNKNOWN ? 0 : event->queue_ns);
}

/* Those that end together with it, when a stall is over, do not count. */
bool event_others_completed(const struct event *event)
{
	return event->silent_ns < event->device_ns / 2;
}

/*
 * On a quiet system most writes follow a pause, and a card stalls on writes by
 * its standard. An event outlives its disk and link, so the name has to tell.
 */
static bool is_card_write(const struct event *event)
{
	return !strncmp(event->disk, "mmcblk", 6) &&
	       event->op != BLKLAT_OP_READ;
}

enum slow_pattern event_pattern(const struct event *event)
{
	if (event->queue_ns != UNKNOWN && event->queue_ns > event->device_ns)
		return SLOW_QUEUED;
	if (event_others_completed(event) || event->brief ||
	    op_is_bulk(event->op))
		return SLOW_ALONE;
	if (event->idle_ns != UNKNOWN && event->idle_ns >= IDLE_ENOUGH_NS &&
	    !is_card_write(event))
		return SLOW_AFTER_IDLE;
	return SLOW_STALL;
}

const char *slow_pattern_name(enum slow_pattern pattern)
{
	static const char *const names[] = {
		[SLOW_QUEUED] = "queued",
		[SLOW_ALONE] = "alone",
		[SLOW_AFTER_IDLE] = "after_idle",
		[SLOW_STALL] = "stall",
	};

	return names[pattern];
}

const char *event_status_name(const struct event *event)
{
	static const char *const names[] = {
		[EOPNOTSUPP] = "operation not supported",
		[ETIMEDOUT] = "timeout",
		[ENOSPC] = "critical space allocation",
		[ENOLINK] = "recoverable transport",
		[EREMOTEIO] = "critical target",
		[EBADE] = "reservation conflict",
		[ENODATA] = "critical medium",
		[EILSEQ] = "protection",
		[ENOMEM] = "kernel resource",
		[EBUSY] = "device resource",
		[EAGAIN] = "nonblocking retry",
		[ENODEV] = "device offline",
		[EREMCHG] = "dm internal retry",
		[ETOOMANYREFS] = "open zones exceeded",
		[EOVERFLOW] = "active zones exceeded",
		[ETIME] = "duration limit exceeded",
		[EINVAL] = "invalid",
	};

	return event->error < ARRAY_SIZE(names) && names[event->error] ?
		       names[event->error] :
		       "I/O";
}
