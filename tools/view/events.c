// SPDX-License-Identifier: GPL-2.0-only
#include "base/units.h"
#include "check/text.h"
#include "view/events.h"
#include "base/table.h"

#define DETAIL_INDENT 4

static void describe_slow(FILE *to, const struct event *event)
{
	static const char *const meanings[] = {
		[SLOW_QUEUED] = "mostly queued",
		[SLOW_ALONE] = "slow by itself",
		[SLOW_AFTER_IDLE] = "a wake from idle",
		[SLOW_STALL] = "a stall",
	};

	fprintf(to, ": %s in the device", duration(event->device_ns).text);
	if (event->queue_ns != UNKNOWN)
		fprintf(to, ", %s queued", duration(event->queue_ns).text);
	if (!event->idle_ns)
		fputs(", on a busy disk", to);
	else if (event->idle_ns != UNKNOWN)
		fprintf(to, ", after %s idle", duration(event->idle_ns).text);

	if (event_others_completed(event))
		fputs("; others completed meanwhile", to);
	else if (event->silent_ns < event->device_ns)
		fprintf(to, "; nothing else completed for %s",
			duration(event->silent_ns).text);
	else
		fputs("; nothing else completed", to);
	fprintf(to, " (%s)", meanings[event_pattern(event)]);
}

static void describe_link_state(FILE *to, enum blklat_link_type type,
				const struct event_link_state *state)
{
	if (!state->width)
		fputs("no answer", to);
	else if (type == BLKLAT_LINK_TYPE_PCIE)
		fprintf(to, "%g GT/s x%u", state->rate_kts / 1e6, state->width);
	else if (type == BLKLAT_LINK_TYPE_MMC)
		fprintf(to, "%g MT/s, %u-bit", state->rate_kts / 1e3,
			state->width);
	else
		fprintf(to, "%g Mb/s", state->rate_kts / 1e3 * state->width);
}

static void describe(FILE *to, const struct event *event)
{
	char request[EVENT_REQUEST_SIZE];

	if (event_has_request(event))
		fputs(event_request(event, request), to);

	switch (event->kind) {
	case BLKLAT_EVENT_KIND_SLOW:
		describe_slow(to, event);
		return;
	case BLKLAT_EVENT_KIND_ERROR:
		fprintf(to, ": %s error", event_status_name(event));
		break;
	case BLKLAT_EVENT_KIND_TIMEOUT:
		fputs(": timed out", to);
		break;
	case BLKLAT_EVENT_KIND_STUCK:
		fputs(": still in flight", to);
		break;
	case BLKLAT_EVENT_KIND_LINK:
		fprintf(to, "%s went from ", event->where);
		describe_link_state(to, event->link_type, &event->from);
		fputs(" to ", to);
		describe_link_state(to, event->link_type, &event->to);
		return;
	case BLKLAT_EVENT_KIND_DISK:
		fputs(event->present ? "came" : "went away", to);
		return;
	}
	if (event->device_ns != UNKNOWN)
		fprintf(to, " after %s", duration(event->device_ns).text);
}

const char *event_describe(const struct event *event, char *text, size_t size)
{
	FILE *to = must(fmemopen(text, size, "w"));

	describe(to, event);
	fclose(to);
	text[size - 1] = '\0';
	return text;
}

void events_print_news(const struct snapshot *window)
{
	char text[EVENT_TEXT_SIZE];
	const struct event *event;
	int column;
	size_t i;

	for (i = 0; i < window->event_count; i++) {
		event = &window->events[i];
		column = printf(
			"%s.%03u ", time_local(event->time_ns).text,
			(unsigned int)(event->time_ns / NS_PER_MS % 1000));
		say_from(column, DETAIL_INDENT, "%s %s %s", event->disk,
			 event_kind_name(event->kind),
			 event_describe(event, text, sizeof(text)));
	}
	if (window->events_dropped)
		say(0,
		    "Dropped: %s, of all disks. The log keeps the latest of each kind, and each disk's slowest.",
		    counted(window->events_dropped, "event").text);
}

void events_print(const struct snapshot *window, bool named)
{
	const struct disk *disk;

	stacking_print(window);
	if (!window->event_count && !window->events_dropped)
		say(0,
		    "No events: no request was slow, failed or stuck, and no link changed.");
	events_print_news(window);

	for_each_disk(disk, window) {
		if (disk->trouble.stuck)
			say(0, "%s has %s stuck now, for %s%s.", disk->name,
			    counted(disk->trouble.stuck, "request").text,
			    disk->trouble.stuck == 1 ? "" : "up to ",
			    duration(disk->trouble.oldest_stuck_ns).text);
		if (!disk->enabled && (named || !disk_is_dormant(disk)))
			switched_off_print(0, disk);
	}
}
