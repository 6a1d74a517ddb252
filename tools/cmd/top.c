// SPDX-License-Identifier: GPL-2.0-only
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cmd/watch.h"
#include "top/draw.h"
#include "top/screen.h"

#define CTRL_L ('L' & 0x1f)

/* Counting goes on in @history while a pause shows @frozen. */
struct top {
	struct live live;
	struct history history, frozen;
	struct top_choice choice;
};

static volatile sig_atomic_t quitting;

static void quit(int caught)
{
	(void)caught;
	quitting = 1;
}

static const struct history *shown(const struct top *top)
{
	return top->choice.paused ? &top->frozen : &top->history;
}

static size_t busiest_track(const struct history *history)
{
	size_t busiest = 0, i;

	for (i = 1; i < history->track_count; i++)
		if (disk_requests(&history->tracks[i].disk) >
		    disk_requests(&history->tracks[busiest].disk))
			busiest = i;
	return busiest;
}

static size_t cycle(size_t value, size_t count, bool forwards)
{
	return count ? (value + (forwards ? 1 : count - 1)) % count : 0;
}

static void toggle_pause(struct top *top)
{
	top->choice.paused = !top->choice.paused;
	if (top->choice.paused)
		history_copy(&top->frozen, &top->history);
	else
		history_free(&top->frozen);
}

static void take_key(struct top *top, int key)
{
	struct top_choice *choice = &top->choice;
	struct lens *lens = &choice->lens;

	switch (key) {
	case 'd':
	case 'D':
	case KEY_DOWN:
	case KEY_UP:
		choice->track = cycle(choice->track, shown(top)->track_count,
				      key == 'd' || key == KEY_DOWN);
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
		break;
	case '+':
	case '=':
		lens->zoom -= lens->zoom > 0;
		break;
	case '-':
		lens->zoom += lens->zoom < HISTORY_ZOOMS - 1;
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
	uint64_t left = deadline - min_u64(deadline, monotonic_ns());
	int key;

	/* ncurses may hold a resize that came while we were drawing. */
	key = getch();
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
	struct history *history = &top->history;
	struct snapshot window;
	uint64_t deadline;
	int error;

	while (!quitting) {
		top_draw(shown(top), &top->choice);
		deadline = history->start_ns +
			   (history->ticks + 1) * history->interval_ns;
		take_keys(top, deadline);
		if (quitting || monotonic_ns() < deadline)
			continue;

		error = live_next_quietly(&top->live, &window);
		if (error)
			return error;
		history_add(history, &top->live.latest, &window);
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

static int run(const struct args *args)
{
	struct top top = { .choice.lens.op = ALL_OPS };
	struct watch watch;
	int status;

	if (watch_from_args(&watch, args))
		return EXIT_UNABLE;
	if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO)) {
		fail("top needs a terminal for its input and its output");
		return remedy(
			"For a pipe or a file, use \"blklat hist -i 1\". To run it by ssh, use \"ssh -t\".");
	}
	if (live_open(&top.live, args->operands,
		      PART_HISTS | PART_LINKS | PART_EVENTS))
		return EXIT_UNABLE;

	top.live.survives_unload = true;
	top.history.interval_ns = watch.interval_ns ?: NS_PER_S;
	top.history.named = top.live.selection.count;
	history_start(&top.history, &top.live.latest);
	top.choice.track = busiest_track(&top.history);
	status = show(&top);

	history_free(&top.frozen);
	history_free(&top.history);
	live_close(&top.live);
	return status;
}

const struct command top_command = {
	.name = "top",
	.usage = "[DISK...] [-i SECS]",
	.summary = "a live heat map of latency over time",
	.about = "Show how a disk's latency changes: time runs to the right, latency upwards, and a fuller cell is more requests. Keys: d changes the disk, o the operation, t the time shown (device, queue or total), + and - zoom, p pauses, q quits. The latest events need root.",
	.example = "sudo blklat top /",
	.flags = {
		{ "interval", 'i', "SECS", "a column every SECS; by default 1" },
	},
	.run = run,
};
