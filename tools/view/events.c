// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/print.h"
#include "base/units.h"
#include "link/transport.h"
#include "view/events.h"
#include "view/notes.h"

#define DETAIL_INDENT 4
/* A summary lists so many events of one sort, and counts any more. */
#define FEW_EVENTS 3

/* What "check" counts as a stall is called one, whatever came before it. */
static const char *const meanings[] = {
	[SLOW_QUEUED] = "mostly queued",
	[SLOW_ALONE] = "not a stall",
	[SLOW_AFTER_IDLE] = "a stall after idle",
	[SLOW_STALL] = "a stall",
};

/* Events of one disk, kind, operation and outcome. */
struct sort {
	const struct event *first;
	const struct event *chosen; /* the slowest, or else the latest */
	uint64_t count;
};

static struct label describe_others(const struct event *event)
{
	if (event_others_completed(event))
		return label("others completed meanwhile");
	if (event->silent_ns < event->device_ns)
		return label("nothing else completed for %s",
			     duration(event->silent_ns).text);
	return label("nothing else completed");
}

static void describe_slow(struct words *to, const struct event *event,
			  size_t room)
{
	struct label clauses[3] = {};

	if (event->queue_ns != UNKNOWN)
		clauses[0] =
			label(", %s queued", duration(event->queue_ns).text);
	if (!event->idle_ns)
		clauses[1] = label(", on a busy disk");
	else if (event->idle_ns != UNKNOWN)
		clauses[1] =
			label(", after %s idle", duration(event->idle_ns).text);
	clauses[2] = label("; %s (%s)", describe_others(event).text,
			   meanings[event_pattern(event)]);

	words_add(to, ": %s in the device", duration(event->device_ns).text);
	/* Better a clause fewer than half a figure. */
	for (size_t i = 0; i < ARRAY_SIZE(clauses) &&
			   to->length + strlen(clauses[i].text) <= room;
	     i++)
		words_add(to, "%s", clauses[i].text);
}

static struct label link_state(enum link_type type,
			       const struct event_link_state *state)
{
	if (!state->width)
		return label("no answer");
	return label(transports[type]->state,
		     state->rate_kts / transports[type]->state_kts,
		     state->width);
}

const char *event_describe(struct words *to, const struct event *event,
			   size_t room)
{
	struct label after = { "" };

	if (event->device_ns != UNKNOWN)
		after = label(" after %s", duration(event->device_ns).text);
	if (event_has_request(event))
		words_add(to, "%s", event_request(event).text);

	switch (event->kind) {
	case BLKLAT_EVENT_KIND_SLOW:
		describe_slow(to, event, room);
		break;
	case BLKLAT_EVENT_KIND_ERROR:
		words_add(to, ": %s error%s", event_status_name(event),
			  after.text);
		break;
	case BLKLAT_EVENT_KIND_TIMEOUT:
		words_add(to, ": timed out%s", after.text);
		break;
	case BLKLAT_EVENT_KIND_RETRY:
		words_add(to, ": failed, was retried, and ended well%s",
			  after.text);
		break;
	case BLKLAT_EVENT_KIND_STUCK:
		words_add(to, ": still %s%s", place_of(event->place)->words,
			  after.text);
		if (event->device_ns == UNKNOWN && event->queue_ns != UNKNOWN)
			words_add(to, " after at least %s",
				  duration(event->queue_ns).text);
		break;
	case BLKLAT_EVENT_KIND_LINK:
		words_add(to, "%s went from %s to %s", event->where,
			  link_state(event->link_type, &event->from).text,
			  link_state(event->link_type, &event->to).text);
		break;
	case BLKLAT_EVENT_KIND_DISK:
		words_add(to, event->present ? "came" : "went away");
		break;
	case BLKLAT_EVENT_KIND_RESET:
		words_add(to, "of its controller");
		break;
	}
	return words_text(to);
}

static void print_event(const struct event *event)
{
	int column = printf("%s.%03u ", time_local(event->time_ns).text,
			    (unsigned int)(event->time_ns / NS_PER_MS % 1000));
	WORDS(text);

	say_from(column, DETAIL_INDENT, "%s %s %s", event->disk,
		 event_kind_name(event->kind),
		 event_describe(&text, event, SIZE_MAX));
}

static struct sort *sort_of(const struct event *event, struct sort *sorts)
{
	const struct event *like;

	for (; (like = sorts->first); sorts++)
		if (like->kind == event->kind && like->op == event->op &&
		    like->error == event->error &&
		    like->present == event->present &&
		    !strcmp(like->disk, event->disk) &&
		    event_pattern(like) == event_pattern(event))
			return sorts;
	*sorts = (struct sort){ event, event, 0 };
	return sorts;
}

static void print_summary(const struct snapshot *window)
{
	struct sort *sorts =
		alloc_zeroed(window->event_count + 1, sizeof(*sorts));
	const struct event *event;
	struct sort *sort;

	for_each(event, window->events, window->event_count) {
		sort = sort_of(event, sorts);
		sort->count++;
		if (event->kind != BLKLAT_EVENT_KIND_SLOW ||
		    event_total_ns(event) > event_total_ns(sort->chosen))
			sort->chosen = event;
	}
	for_each(event, window->events, window->event_count) {
		sort = sort_of(event, sorts);
		if (sort->count <= FEW_EVENTS || event == sort->chosen)
			print_event(event);
		if (sort->count > FEW_EVENTS && event == sort->chosen)
			say(DETAIL_INDENT,
			    "That is the %s of %" PRIu64
			    " such events from %s on; --json lists them.",
			    event->kind == BLKLAT_EVENT_KIND_SLOW ? "slowest" :
								    "latest",
			    sort->count,
			    time_of_day(sort->first->time_ns).text);
	}
	free(sorts);
}

void events_print_news(const struct snapshot *window, bool summed)
{
	const struct event *event;

	if (summed)
		print_summary(window);
	else
		for_each(event, window->events, window->event_count)
			print_event(event);
	if (window->events_dropped)
		say(0,
		    "Dropped: %s, of all disks. The log keeps the latest of each kind, and each disk's slowest.",
		    counted(window->events_dropped, "event").text);
}

void events_print(const struct snapshot *window, bool named, bool summed)
{
	const struct disk *disk;
	bool eventful = window->event_count || window->events_dropped;

	/* One that this reading found stuck is in the log for the next. */
	for_each_disk(disk, window)
		eventful |= disk->trouble.stuck > 0;
	stacking_print(window);
	if (!eventful)
		say(0,
		    "No events: no request was slow, failed or stuck, and no link changed.");
	events_print_news(window, summed);

	for_each_disk(disk, window) {
		if (disk->trouble.stuck)
			say(0, "%s has %s stuck now, %s%s for %s%s.",
			    disk->name,
			    counted(disk->trouble.stuck, "request").text,
			    disk->trouble.stuck == 1 ? "" : "the oldest ",
			    place_of(disk->trouble.stuck_place)->words,
			    disk->trouble.stuck_place ? "at least " : "",
			    duration(disk->trouble.oldest_stuck_ns).text);
		if (!disk->enabled && (named || !disk_is_dormant(disk)))
			switched_off_print(disk);
	}
}
