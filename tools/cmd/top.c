// SPDX-License-Identifier: GPL-2.0-only
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "capture/history.h"
#include "cmd/watch.h"
#include "model/felt.h"
#include "top/draw.h"
#include "top/screen.h"

#define CTRL_L ('L' & 0x1f)

/* Counting goes on in @timeline while a pause shows @frozen. */
struct top {
	struct live *live;
	struct timeline timeline, frozen;
	struct top_choice choice;
};

static volatile sig_atomic_t quitting;

static void quit(int caught)
{
	(void)caught;
	quitting = 1;
}

static const struct timeline *shown(const struct top *top)
{
	return top->choice.paused ? &top->frozen : &top->timeline;
}

static void choose_busiest(struct top *top)
{
	const struct disk *disk, *busiest = NULL;

	for_each_disk(disk, &top->timeline.total)
		if (timeline_shows(&top->timeline, disk) &&
		    (!busiest || disk_requests(disk) > disk_requests(busiest)))
			busiest = disk;
	COPY_TEXT(top->choice.disk, busiest ? busiest->name : "");
}

static void follow_felt_time(struct top *top)
{
	const struct disk *disk =
		snapshot_find(&shown(top)->total, top->choice.disk);
	struct lens *lens = &top->choice.lens;

	if (disk && !top->choice.time_chosen)
		lens->time = track_felt_time(timeline_track(shown(top), disk),
					     lens->op);
}

static size_t cycle(size_t value, size_t count, bool forwards)
{
	return count ? (value + (forwards ? 1 : count - 1)) % count : 0;
}

static void choose_next(struct top *top, bool forwards)
{
	const struct snapshot *total = &shown(top)->total;
	const struct disk *disk = snapshot_find(total, top->choice.disk);

	if (!disk)
		return;
	do
		disk = &total->disks[cycle(disk - total->disks,
					   total->disk_count, forwards)];
	while (!timeline_shows(shown(top), disk) &&
	       strcmp(disk->name, top->choice.disk) != 0);
	COPY_TEXT(top->choice.disk, disk->name);
}

static void toggle_pause(struct top *top)
{
	top->choice.paused = !top->choice.paused;
	if (top->choice.paused)
		timeline_copy(&top->frozen, &top->timeline);
	else
		timeline_free(&top->frozen);
}

static void take_key(struct top *top, int key)
{
	struct lens *lens = &top->choice.lens;

	top->choice.helping = key == '?' ?
				      !top->choice.helping :
				      key == KEY_RESIZE && top->choice.helping;
	switch (key) {
	case 'd':
	case 'D':
	case KEY_DOWN:
	case KEY_UP:
		choose_next(top, key == 'd' || key == KEY_DOWN);
		break;
	case 'o':
	case 'O':
	case KEY_RIGHT:
	case KEY_LEFT:
		lens->op = cycle(lens->op, ALL_OPS + 1,
				 key == 'o' || key == KEY_RIGHT);
		break;
	case 't':
	case 'T':
		lens->time = cycle(lens->time, TIMES, key == 't');
		top->choice.time_chosen = true;
		break;
	case '+':
	case '=':
		lens->zoom -= lens->zoom > 0;
		break;
	case '-':
		lens->zoom += lens->zoom < LENS_ZOOMS - 1;
		break;
	case 'p':
	case ' ':
		toggle_pause(top);
		break;
	case CTRL_L:
		clearok(curscr, true);
		break;
	case 'q':
	case 'Q':
		quitting = 1;
		break;
	}
}

/* Wait for keys, a resize or a signal, at most until @deadline. */
static void take_keys(struct top *top, uint64_t deadline)
{
	struct pollfd input = { .fd = STDIN_FILENO, .events = POLLIN };
	uint64_t left = excess(deadline, monotonic_ns());
	/* ncurses may hold a resize that came while we were drawing. */
	int key = getch();

	if (key == ERR && !quitting) {
		poll(&input, 1, (int)((left + NS_PER_MS - 1) / NS_PER_MS));
		key = getch();
	}
	/* Where SIGHUP is ignored, this is all there is of a lost terminal. */
	if (input.revents & (POLLHUP | POLLERR | POLLNVAL))
		quitting = 1;
	for (; key != ERR; key = quitting ? ERR : getch())
		take_key(top, key);
}

/* Returns 0, or an error of the module to explain once the screen is closed. */
static int watch_screen(struct top *top)
{
	struct timeline *timeline = &top->timeline;
	struct snapshot window;
	uint64_t deadline;
	int error;

	while (!quitting) {
		if (!top->choice.disk[0])
			choose_busiest(top);
		follow_felt_time(top);
		top_draw(shown(top), &top->choice);
		deadline = timeline->total.clock_ns + timeline->interval_ns -
			   timeline_length_ns(timeline) % timeline->interval_ns;
		take_keys(top, deadline);
		if (quitting || monotonic_ns() < deadline)
			continue;

		error = live_next_quietly(top->live, &window);
		if (error)
			return error;
		timeline_add(timeline, &window);
		snapshot_free(&window);
	}
	return 0;
}

static int show(struct top *top)
{
	int error;

	/* First, or ncurses would catch them itself and exit with 1. */
	signal(SIGINT, quit);
	signal(SIGTERM, quit);
	if (!screen_open()) {
		fail("cannot draw on a terminal of type \"%s\"",
		     getenv("TERM") ?: "");
		return remedy(
			"Set TERM to one that this machine knows, such as xterm, or use \"blklat hist -i 1\".");
	}
	error = watch_screen(top);
	screen_close();
	return error ? module_explain(error) : EXIT_FINE;
}

/* Only its moments are taken, since the module's own totals hold the rest. */
static void open_from_history(struct top *top)
{
	struct timeline *now = &top->timeline;
	unsigned int zoom = now->interval_ns < HISTORY_INTERVAL_NS;
	struct label age = label("%.0f s", (double)lens_step_ns(now, zoom) *
						   LENS_STEPS / NS_PER_S);
	SCOPED(timeline, past) = { HISTORY_PATH, .slice.since = age.text,
				   .dated = true };
	const struct disk *disk, *then;
	struct moment *moment;
	struct track *track;

	if (history_read(&past) || !past.interval_count)
		return;
	top->choice.lens.zoom = zoom;
	now->start_clock_ns -= timeline_length_ns(&past) + now->total.time_ns -
			       min_u64(past.total.time_ns, now->total.time_ns);
	now->interval_count = past.interval_count;
	now->start_time_ns = past.start_time_ns;
	now->dated = true;
	for_each_disk(then, &past.total) {
		disk = snapshot_find(&now->total, then->name);
		if (!disk)
			continue;
		track = timeline_track(now, disk);
		for_each_moment(moment, timeline_track(&past, then)) {
			moment->link = track->link;
			moment_add(APPEND(track->moments, track->moment_count),
				   moment);
		}
	}
}

static int run(const struct args *args)
{
	SCOPED(live, live) = {};
	struct top top = { &live, .choice.lens.op = ALL_OPS };
	struct watch watch;
	int status;

	if (watch_from_args(&watch, args))
		return EXIT_UNABLE;
	if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO)) {
		fail("top needs a terminal for its input and its output");
		return remedy(
			"For a pipe or a file, use \"blklat hist -i 1\". To run it by ssh, use \"ssh -t\".");
	}
	if (live_open(&live, args->operands, PART_QUIET))
		return EXIT_UNABLE;

	live.survives_unload = true;
	top.timeline =
		lens_timeline(watch.interval_ns ?: NS_PER_S, args->operands[0]);
	timeline_start(&top.timeline, &live.latest);
	open_from_history(&top);
	status = show(&top);

	timeline_free(&top.frozen);
	timeline_free(&top.timeline);
	return status;
}

const struct command top_command = {
	.name = "top",
	.usage = "[DISK...] [-i SECS]",
	.summary = "a live heat map of latency over time",
	.about = "Show how a disk's latency changes: time runs to the right, latency upwards, and a fuller cell is more requests. Keys: d changes the disk, o the operation, t the time shown (device, queue or total), + and - zoom, p pauses, ? explains, q quits. It opens with the history, if there is one. The latest events need root.",
	.example = "sudo blklat top /",
	.flags = {
		{ "interval", 'i', "SECS", "a column every SECS; by default 1" },
	},
	.run = run,
};
