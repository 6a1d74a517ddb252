// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "base/print.h"
#include "base/units.h"
#include "check/checkup.h"
#include "model/felt.h"
#include "top/draw.h"
#include "top/map.h"
#include "top/screen.h"
#include "view/events.h"
#include "view/link.h"
#include "view/owners.h"

#define MIN_COLUMNS 64
#define MIN_LINES 16
#define MAX_EVENT_LINES 8
#define CAUSE_LINES (LINES < 24 ? 2 : 3)
#define HEADING_LINES 2
#define FIGURES_LINES 3
#define FIGURES_FORMAT "%-14s %6s %6s %10s %7s %7s %7s %10s"

static void draw_heading(const struct timeline *timeline,
			 const struct disk *disk, bool is_paused)
{
	struct label clock =
		label(" %s", time_of_day(timeline->total.time_ns).text);
	const char *paused = is_paused ? " PAUSED" : "";
	size_t shown = 0, place = 0;
	const struct disk *other;
	int column;

	for_each_disk(other, &timeline->total) {
		shown += timeline_shows(timeline, other);
		place = other == disk ? shown : place;
	}
	column = screen_put(0, 0, BOLD, "%s", disk->name);
	if (shown > 1)
		column = screen_put(0, column, PLAIN, " (%zu of %zu)", place,
				    shown);
	if (disk->under[0])
		column = screen_put(0, column, PLAIN, "  under %s",
				    disk->volume);
	screen_put(0, column, PLAIN, "  %s", disk->model);

	column = COLS - (int)(strlen(paused) + strlen(clock.text));
	column = screen_put(0, column, YELLOW, "%s", paused);
	screen_put(0, column, PLAIN, "%s", clock.text);
}

static void draw_link(const struct timeline *timeline, const struct disk *disk)
{
	const struct track *track = timeline_track(timeline, disk);
	const struct link *link = &track->recent_link;
	WORDS(answer);

	if (!timeline->total.instance)
		screen_put(1, 0, RED, "The module has been unloaded.");
	else if (track->gone)
		screen_put(1, 0, RED, "This disk has gone away.");
	else if (!disk->enabled)
		screen_put(1, 0, YELLOW,
			   "Switched off. Run \"sudo blklat set %s --on\".",
			   disk->name);
	else
		screen_put(1, 0, verdict_colour(link_judge(link).verdict), "%s",
			   link_answer(&answer, link, "  "));
}

/* Of the latest @count steps. */
static void draw_steps(int line, const char *name,
		       const struct timeline *timeline, const struct disk *disk,
		       const struct lens *lens, unsigned int count)
{
	SCOPED(moment, sum) = lens_steps(timeline, disk, lens, 0, count);
	SCOPED(hist, times) = lens_hist(lens, &sum);
	struct label iops = { "-" }, rate = { "-" }, share = { "-" };
	double bytes_per_s = moment_rate(&sum, moment_bytes(&sum, lens->op));
	double part = ceiling_share(&disk->link, bytes_per_s);

	if (sum.watched_ns) {
		iops = rate_short(
			moment_rate(&sum, moment_requests(&sum, lens->op)));
		rate = rate_short(bytes_per_s / 1e6);
		if (part >= 0)
			share = label("%.0f%%", 100 * part);
	}
	screen_put(
		line, 0, PLAIN, FIGURES_FORMAT, name, iops.text, rate.text,
		share.text,
		duration_short(hist_percentile_ns(&times, P50)).text,
		duration_short(hist_percentile_ns(&times, P99)).text,
		duration_short(hist_max_ns(&times)).text,
		lens->time == BLKLAT_TIME_TOTAL ?
			percentage(moment_device_share(&sum, lens->op)).text :
			"");
}

static void draw_figures(const struct timeline *timeline,
			 const struct disk *disk, const struct lens *lens,
			 int line)
{
	screen_put(line, 0, BOLD, FIGURES_FORMAT, "", "IOPS", "MB/s",
		   "of ceiling", "p50", "p99", "max",
		   lens->time == BLKLAT_TIME_TOTAL ? "in device" : "");
	draw_steps(line + 1, "last column", timeline, disk, lens, 1);
	draw_steps(line + 2, "whole map", timeline, disk, lens,
		   top_map_steps());
}

/* A stuck request leads, since the map shows nothing of it until it ends. */
static void draw_trouble(const struct disk *disk, bool gone, int line)
{
	const struct trouble *trouble = &disk->trouble;
	int column = 0;

	if (trouble->stuck && !gone)
		column = screen_put(line, 0, RED, "%" PRIu64 " stuck for %s.  ",
				    trouble->stuck,
				    duration(trouble->oldest_stuck_ns).text);
	screen_put(line, column, PLAIN, "%s: %" PRIu64 " slow, %s, %s, %s",
		   column ? "In all" : "Since counting began", trouble->slow,
		   counted(trouble->stalls, "stall").text,
		   counted(disk_count(disk, OP_ERRORS), "error").text,
		   counted(disk_count(disk, OP_TIMEOUTS), "timeout").text);
}

/* Of the latest interval. */
static void draw_owners(const struct track *track, int line)
{
	const char *nobody = geteuid() ? "run with sudo to see who" : "-";
	const struct moment *last;
	const struct owner *owner;
	SCOPED(users, users) = {};
	WORDS(text);

	if (!track->moment_count)
		return;
	last = &track->moments[track->moment_count - 1];
	users = users_of(&last->owners);
	for (size_t i = 0; i < users.count; i++) {
		WORDS(name);

		owner = users.list[i];
		words_add(&text, "%s%s %s, %s", i ? "; " : "",
			  owner_name(&name, owner),
			  percentage(owner_share(&users.all, owner)).text,
			  throughput(
				  moment_rate(
					  last,
					  owner_bytes(owner, BLKLAT_OP_READ) +
						  owner_bytes(owner,
							      BLKLAT_OP_WRITE)))
				  .text);
	}
	screen_put(line, 0, PLAIN, "Busiest: %s", text.buffer ?: nobody);
}

static void draw_event(const struct timeline *timeline,
		       const struct event *event, int line)
{
	uint64_t age_ns = excess(timeline->total.time_ns, event->time_ns);
	WORDS(text);
	int column;

	column = screen_put(
		line, 0, PLAIN, "%6s ago  %s ",
		duration_short(max_u64(age_ns / NS_PER_S, 1) * NS_PER_S).text,
		event_kind_name(event->kind));
	screen_put(line, column, PLAIN, "%s",
		   event_describe(&text, event, COLS - column));
}

static void draw_events(const struct timeline *timeline,
			const struct disk *disk, int first, int lines)
{
	const struct snapshot *total = &timeline->total;
	size_t i = total->event_count;
	int drawn = 0;

	while (i-- && drawn < lines)
		if (!strcmp(total->events[i].disk, disk->name))
			draw_event(timeline, &total->events[i],
				   first + drawn++);
	if (!drawn)
		screen_put(first, 0, PLAIN, "%s",
			   total->has_events ?
				   "No events." :
				   "Run with sudo to see the latest events.");
}

/* The latest, in the lines before @end. Returns how many it took. */
static int draw_cause(const struct timeline *timeline, const struct disk *disk,
		      int end)
{
	const struct finding *finding, *latest = NULL;
	int line = end - CAUSE_LINES, column, length;
	SCOPED(checkup, checkup) = checkup_disk(timeline, disk);

	for_each_cause(finding, &checkup)
		if (finding_names_cause(finding) &&
		    (!latest || finding->last_ns > latest->last_ns))
			latest = finding;
	if (!latest)
		return 0;
	column = screen_put(line, 0, YELLOW, "%s: ", latest->id);
	for (const char *at = words_text(&latest->plain.text); *at;
	     at += length) {
		length = (int)strcspn(at + 1, " ") + 1;
		if (column + length > COLS && line + 1 < end) {
			line++;
			column = 0;
			at++;
			length--;
		}
		column = screen_put(line, column, PLAIN, "%.*s", length, at);
	}
	return CAUSE_LINES;
}

static void draw_keys(const struct top_choice *choice)
{
	const char *const keys[][3] = {
		{ "d", "disk", "the next disk; D or Up goes back" },
		{ "o", "operation",
		  "all, read, write and so on; O or Left goes back" },
		{ "t", "time",
		  "time in the device, in the queue, or in total" },
		{ "+/-", "zoom", "1, 10 or 60 intervals to a column" },
		{ "p", choice->paused ? "resume" : "pause",
		  "hold the screen, while counting goes on" },
		{ "?", "help", "show these keys; any key returns" },
		{ "q", "quit", "quit" },
	};
	int column = 0;

	for (int i = 0; i < (int)ARRAY_SIZE(keys); i++) {
		column = screen_put(LINES - 1, column, BOLD, "%s", keys[i][0]);
		column = screen_put(LINES - 1, column, PLAIN, " %s  ",
				    keys[i][1]);
		if (choice->helping)
			screen_put(i, 0, PLAIN, "%-5s%s", keys[i][0],
				   keys[i][2]);
	}
}

static void draw_disk(const struct timeline *timeline, const struct disk *disk,
		      const struct top_choice *choice)
{
	int event_lines = (int)min_u64((LINES - 12) / 4, MAX_EVENT_LINES);
	int cause_lines = draw_cause(timeline, disk, LINES - 1);
	int events = LINES - 1 - cause_lines - event_lines;
	int figures = events - 2 - FIGURES_LINES;

	draw_heading(timeline, disk, choice->paused);
	draw_link(timeline, disk);
	top_map_draw(timeline, disk, &choice->lens, HEADING_LINES,
		     figures - HEADING_LINES);
	draw_figures(timeline, disk, &choice->lens, figures);
	draw_owners(timeline_track(timeline, disk), events - 2);
	draw_trouble(disk, timeline_track(timeline, disk)->gone, events - 1);
	draw_events(timeline, disk, events, event_lines);
}

void top_draw(const struct timeline *timeline, const struct top_choice *choice)
{
	const struct disk *disk = snapshot_find(&timeline->total, choice->disk);

	erase();
	if (COLS < MIN_COLUMNS || LINES < MIN_LINES) {
		screen_put(0, 0, PLAIN, "Needs %dx%d; q quits.", MIN_COLUMNS,
			   MIN_LINES);
	} else {
		if (disk && !choice->helping)
			draw_disk(timeline, disk, choice);
		else if (!choice->helping)
			screen_put(0, 0, PLAIN, "No disk is being counted.");
		draw_keys(choice);
	}
	refresh();
}
