// SPDX-License-Identifier: GPL-2.0-only
/* The recorder's side of the history: one long capture, for parts_write(). */
#include <stdlib.h>

#include "base/print.h"
#include "capture/format.h"
#include "capture/history.h"
#include "capture/parts.h"

/* Of each kind: a burst is kept whole, but a flood must not wash the night out. */
#define EVENTS_AT_ONCE 512
#define EVENTS_AN_INTERVAL 4

/* Of too many it keeps the slowest, and the disks' counts stay exact. */
static void ration_events(struct snapshot *window, unsigned int kind,
			  uint64_t *spent)
{
	size_t count = window->event_count, like = 0, over;
	double *times = alloc_zeroed(count + 1, sizeof(*times)), bar_ns;
	const struct event *event;

	for_each(event, window->events, count)
		if (event->kind == kind)
			times[like++] = (double)event->device_ns;
	*spent = excess(*spent, EVENTS_AN_INTERVAL) + like;
	over = excess(*spent, EVENTS_AT_ONCE);
	*spent -= over;
	bar_ns = over ? nth_least(times, like, over - 1) : 0;
	free(times);
	window->event_count = 0;
	for_each(event, window->events, count)
		if (over && event->kind == kind &&
		    (double)event->device_ns <= bar_ns)
			over--;
		else
			window->events[window->event_count++] = *event;
	window->events_dropped += count - window->event_count;
}

/* Frees @line. */
static bool put(struct history *history, char *line)
{
	bool fits = capture_holds(&history->writer, line);
	bool spooled = fits && spool_put(&history->spool, line, booted_ns());

	free(line);
	if (!spooled && !history->losing && !history->spool.status)
		fail("cannot write to %s: %s. The history has a gap until that is put right.",
		     history->path,
		     fits ? "its disk has not answered for too long" :
			    "there are too many disks");
	history->losing |= !spooled;
	return spooled;
}

static bool put_header(struct history *history)
{
	SCOPED(snapshot, start);

	snapshot_between(&start, &history->last, &history->last);
	capture_writer_free(&history->writer);
	return put(history,
		   capture_header(&history->writer, &start,
				  history->interval_ns, history->named));
}

int history_add(struct snapshot *window, void *data)
{
	struct history *history = data;
	struct snapshot *last = &history->last;
	uint64_t from_ns =
		window->time_ns - (window->clock_ns - last->clock_ns);

	for (unsigned int kind = 0; kind < EVENT_KINDS; kind++)
		ration_events(window, kind, &history->events_spent[kind]);
	/* The clock was set, or the machine slept: no part spans either. */
	if (llabs((int64_t)(from_ns - last->time_ns)) > CLOCK_SLACK_NS) {
		last->time_ns = from_ns;
		history->unbroken = false;
	}
	history->unbroken =
		(history->unbroken || put_header(history)) &&
		put(history, capture_line(&history->writer, window));
	history->losing = !history->unbroken;
	snapshot_free(last);
	*last = *window;
	*window = (struct snapshot){};
	return history->spool.status;
}

int history_open(struct history *history)
{
	history->spool.path = history->path;
	return spool_open(&history->spool, parts_write, history);
}

int history_close(struct history *history)
{
	snapshot_free(&history->last);
	capture_writer_free(&history->writer);
	return spool_close(&history->spool);
}
