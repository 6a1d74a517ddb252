// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <string.h>

#include "base/print.h"
#include "base/units.h"
#include "link/text.h"
#include "top/draw.h"
#include "top/map.h"
#include "top/screen.h"
#include "view/events.h"

#define MIN_COLUMNS 64
#define MIN_LINES 16
#define HEADING_LINES 2
#define FIGURES_LINES 3
#define FIGURES_FORMAT "%-14s %6s %6s %10s %7s %7s %7s"

static void draw_heading(const struct history *history,
			 const struct top_choice *choice)
{
	const struct disk *disk = &history->tracks[choice->track].disk;
	struct label clock = label(" %s", time_of_day(history->time_ns).text);
	const char *paused = choice->paused ? " PAUSED" : "";
	int column;

	column = screen_put(0, 0, BOLD, "%s", disk->name);
	if (history->track_count > 1)
		column = screen_put(0, column, PLAIN, " (%zu of %zu)",
				    choice->track + 1, history->track_count);
	if (disk->under[0])
		column =
			screen_put(0, column, PLAIN, "  under %s", disk->under);
	screen_put(0, column, PLAIN, "  %s", disk->model);

	column = COLS - (int)(strlen(paused) + strlen(clock.text));
	column = screen_put(0, column, YELLOW, "%s", paused);
	screen_put(0, column, PLAIN, "%s", clock.text);
}

static void draw_link(const struct history *history, const struct track *track)
{
	const struct link *link = &track->disk.link;
	WORDS(answer);

	if (!history->has_module)
		screen_put(1, 0, RED, "The module has been unloaded.");
	else if (!track->present)
		screen_put(1, 0, RED, "This disk has gone away.");
	else if (!track->disk.enabled)
		screen_put(1, 0, YELLOW,
			   "Switched off. Run \"sudo blklat set %s --on\".",
			   track->disk.name);
	else
		screen_put(1, 0, verdict_colour(link_judge(link).verdict), "%s",
			   link_answer(&answer, link, "  "));
}

static void draw_span(int line, const char *name, const struct disk *disk,
		      struct span span)
{
	struct label iops = { "-" }, rate = { "-" }, share = { "-" };
	double seconds = (double)span.window_ns / NS_PER_S, part;

	if (span.window_ns) {
		iops = rate_short((double)span.requests / seconds);
		rate = rate_short((double)span.bytes / seconds / 1e6);
		part = disk_ceiling_share(disk, (double)span.bytes / seconds);
		if (part >= 0)
			share = label("%.0f%%", 100 * part);
	}
	screen_put(line, 0, PLAIN, FIGURES_FORMAT, name, iops.text, rate.text,
		   share.text,
		   duration_short(hist_percentile_ns(&span.hist, P50)).text,
		   duration_short(hist_percentile_ns(&span.hist, P99)).text,
		   duration_short(hist_max_ns(&span.hist)).text);
	hist_free(&span.hist);
}

static void draw_figures(const struct history *history,
			 const struct track *track, const struct lens *lens,
			 int line)
{
	screen_put(line, 0, BOLD, FIGURES_FORMAT, "", "IOPS", "MB/s",
		   "of ceiling", "p50", "p99", "max");
	draw_span(line + 1, "last column", &track->disk,
		  history_span(history, track, lens, 0, 1));
	draw_span(line + 2, "whole map", &track->disk,
		  history_span(history, track, lens, 0, top_map_steps()));
}

/* A stuck request leads, since the map shows nothing of it until it ends. */
static void draw_trouble(const struct track *track, int line)
{
	const struct disk *disk = &track->disk;
	const struct trouble *trouble = &disk->trouble;
	int column = 0;

	if (trouble->stuck && track->present)
		column = screen_put(line, 0, RED, "%" PRIu64 " stuck for %s.  ",
				    trouble->stuck,
				    duration(trouble->oldest_stuck_ns).text);
	screen_put(line, column, PLAIN, "%s: %" PRIu64 " slow, %s, %s, %s",
		   column ? "In all" : "Since counting began", trouble->slow,
		   counted(trouble->stalls, "stall").text,
		   counted(disk_count(disk, OP_ERRORS), "error").text,
		   counted(disk_count(disk, OP_TIMEOUTS), "timeout").text);
}

static void draw_event(const struct history *history, const struct event *event,
		       int line)
{
	uint64_t age_ns =
		history->time_ns - min_u64(event->time_ns, history->time_ns);
	WORDS(text);
	int column;

	column = screen_put(
		line, 0, PLAIN, "%6s ago  %s ",
		duration_short(max_u64(age_ns / NS_PER_S, 1) * NS_PER_S).text,
		event_kind_name(event->kind));
	screen_put(line, column, PLAIN, "%s",
		   event_describe(&text, event, COLS - column));
}

static void draw_events(const struct history *history,
			const struct track *track, int first, int lines)
{
	int i;

	if (!history->has_events)
		screen_put(first, 0, PLAIN,
			   "Run with sudo to see the latest events.");
	else if (!track->event_count)
		screen_put(first, 0, PLAIN, "No events.");
	for (i = 0; i < lines && i < (int)track->event_count; i++)
		draw_event(history, &track->events[i], first + i);
}

static void draw_keys(bool paused)
{
	const char *const keys[][2] = {
		{ "d", "disk" },
		{ "o", "operation" },
		{ "t", "time" },
		{ "+/-", "zoom" },
		{ "p", paused ? "resume" : "pause" },
		{ "q", "quit" },
	};
	int column = 0;
	size_t i;

	for (i = 0; i < ARRAY_SIZE(keys); i++) {
		column = screen_put(LINES - 1, column, BOLD, "%s", keys[i][0]);
		column = screen_put(LINES - 1, column, PLAIN, " %s  ",
				    keys[i][1]);
	}
}

static void draw_track(const struct history *history,
		       const struct top_choice *choice)
{
	const struct track *track = &history->tracks[choice->track];
	int event_lines = (int)min_u64((LINES - 12) / 4, HISTORY_EVENTS);
	int events = LINES - 1 - event_lines;
	int figures = events - 1 - FIGURES_LINES;

	draw_heading(history, choice);
	draw_link(history, track);
	top_map_draw(history, track, &choice->lens, HEADING_LINES,
		     figures - HEADING_LINES);
	draw_figures(history, track, &choice->lens, figures);
	draw_trouble(track, events - 1);
	draw_events(history, track, events, event_lines);
}

void top_draw(const struct history *history, const struct top_choice *choice)
{
	erase();
	if (COLS < MIN_COLUMNS || LINES < MIN_LINES) {
		screen_put(0, 0, PLAIN, "Needs %dx%d; q quits.", MIN_COLUMNS,
			   MIN_LINES);
	} else {
		if (history->track_count)
			draw_track(history, choice);
		else
			screen_put(0, 0, PLAIN, "No disk is being counted.");
		draw_keys(choice->paused);
	}
	refresh();
}
