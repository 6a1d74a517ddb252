// SPDX-License-Identifier: GPL-2.0-only
/* Facts that the advice of several rules rests on, and the advice that follows. */
#include <errno.h>
#include <string.h>

#include "check/rules.h"

#define DAY_NS (86400 * NS_PER_S)
/* Flash runs short of erased blocks after so much, written so lately. */
#define HEAVY_BYTES (64ULL << 20)
#define LATELY_NS (60 * NS_PER_S)
/* A driver's abort, reset and retry are over within this. */
#define RECOVERY_NS (60 * NS_PER_S)
#define STALLS_PER_RECOVERY 10
/* Two events this close are of one occasion. */
#define TOGETHER_NS (2 * NS_PER_S)

enum severity unless_old(const struct exam *exam, uint64_t last_ns,
			 enum severity severity)
{
	if (exam->snapshot->since_load &&
	    excess(exam->snapshot->time_ns, last_ns) > DAY_NS)
		return SEVERITY_INFO;
	return severity;
}

struct label time_since(const struct exam *exam, uint64_t then_ns)
{
	uint64_t seconds = excess(exam->snapshot->time_ns, then_ns) / NS_PER_S;

	return duration(max_u64(seconds, 1) * NS_PER_S);
}

const struct event *next_event(const struct exam *exam,
			       enum blklat_event_kind kind,
			       const struct event *after)
{
	const struct event *events = exam->snapshot->events;
	size_t i = after ? (size_t)(after - events) + 1 : exam->first_event;

	for (; i < exam->snapshot->event_count; i++)
		if (events[i].kind == kind &&
		    !strcmp(events[i].disk, exam->disk->name))
			return &events[i];
	return NULL;
}

bool is_a_drive(const struct disk *disk)
{
	return disk->link.type != LINK_NONE || disk->firmware[0];
}

bool is_flash(const struct disk *disk)
{
	return is_a_drive(disk) && !queue_get(&disk->queue, QUEUE_ROTATIONAL);
}

bool is_rotational(const struct disk *disk)
{
	return is_a_drive(disk) &&
	       queue_get(&disk->queue, QUEUE_ROTATIONAL) == 1;
}

void advise_on_contacts(struct exam *exam)
{
	if (is_a_drive(exam->disk))
		advise(exam, " Check the drive's power and connections.");
}

struct moment lead_up(const struct exam *exam, uint64_t time_ns)
{
	const struct moment *moment;
	struct moment sum = {};

	for_each_moment(moment, exam->track) {
		if (moment->time_ns + LATELY_NS >= time_ns)
			moment_add(&sum, moment);
		if (moment->time_ns >= time_ns)
			break;
	}
	return sum;
}

void advise_on_room(struct exam *exam, const struct moment *lately)
{
	uint64_t written = moment_bytes(lately, BLKLAT_OP_WRITE);
	uint64_t discard =
		queue_get(&exam->disk->queue, QUEUE_DISCARD_MAX_BYTES);

	if (!is_flash(exam->disk) || written < HEAVY_BYTES)
		return;
	advise(exam,
	       " It was written %s in %s, and flash slows down to make room: let it rest, and compare.",
	       binary_size(written).text, duration(lately->watched_ns).text);
	if (discard && discard != UNKNOWN &&
	    !moment_requests(lately, BLKLAT_OP_DISCARD))
		advise(exam,
		       " It got no discards in that time, so fstrim may help.");
}

uint64_t slowest_ns(const struct disk *disk, enum blklat_time time, bool bulk)
{
	uint64_t ns = 0;
	enum blklat_op op;

	for_each_op(op)
		if (op_is_bulk(op) == bulk)
			ns = max_u64(ns, op_hist(&disk->ops[op], time)->max_ns);
	return ns;
}

uint64_t count_from(const struct hist *hist, uint64_t ns)
{
	return hist_count_in(hist, blklat_bucket(ns), BLKLAT_BUCKETS);
}

bool was_held_up(const struct disk *disk, uint64_t times)
{
	return (double)times *
		       (double)slowest_ns(disk, BLKLAT_TIME_DEVICE, false) >=
	       (double)min_u64(disk->busy_ns, disk->window_ns) / 4;
}

static bool met(const struct exam *exam, const struct event *request,
		enum blklat_event_kind kind)
{
	const struct event *event;

	for_each_event(event, exam, kind)
		if (event->time_ns <= request->time_ns + TOGETHER_NS &&
		    event->time_ns + event_total_ns(request) + TOGETHER_NS >=
			    request->time_ns)
			return true;
	return false;
}

void explain_recovery(struct exam *exam, enum blklat_event_kind kind,
		      uint64_t times, uint64_t last_ns)
{
	uint64_t long_ns =
		slowest_ns(exam->disk, BLKLAT_TIME_DEVICE, false) / 4;
	const struct trouble *trouble = &exam->disk->trouble;
	const struct event *event = next_event(exam, kind, NULL);
	uint64_t first_ns = event ? event->time_ns : last_ns;
	uint64_t from_ns = excess(first_ns, RECOVERY_NS);
	uint64_t to_ns = last_ns + RECOVERY_NS;
	uint64_t stall_ns = trouble->longest_stall_ns / 4;
	bool its_waits = true;
	bool its_errors = next_event(exam, BLKLAT_EVENT_KIND_ERROR, NULL);

	happened(exam, first_ns, last_ns);
	if (kind == BLKLAT_EVENT_KIND_TIMEOUT && trouble->resets <= times)
		explains(exam, "resets", from_ns, to_ns);
	/* A bad sector is the cause of a timeout, and not its result. */
	for_each_event(event, exam, BLKLAT_EVENT_KIND_ERROR)
		its_errors &= event->error != ENODATA && met(exam, event, kind);
	if (its_errors)
		explains(exam, "io-errors", from_ns, to_ns);

	/* In a deep queue all wait long, so only a long silence is another stall. */
	for_each_event(event, exam, BLKLAT_EVENT_KIND_SLOW) {
		if (op_is_bulk(event->op) || met(exam, event, kind))
			continue;
		if (stall_ns &&
		    min_u64(event->silent_ns, event->device_ns) >= stall_ns)
			return;
		its_waits &= event->device_ns < long_ns;
	}
	if (trouble->stalls / STALLS_PER_RECOVERY > times)
		return;
	explains(exam, "stalls periodic-stalls slow-after-idle", from_ns,
		 to_ns);
	if (its_waits)
		explains(exam, "slow-requests", from_ns, to_ns);
	if (its_waits && was_held_up(exam->disk, times))
		explains(exam, AVERAGES, from_ns, to_ns);
}
