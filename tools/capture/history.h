/* SPDX-License-Identifier: GPL-2.0-only */
/* The history: a directory of short captures, its parts. See docs/history.md. */
#ifndef BLKLAT_CAPTURE_HISTORY_H
#define BLKLAT_CAPTURE_HISTORY_H

#include "capture/recording.h"
#include "model/timeline.h"

#define HISTORY_PATH "/run/blklat/history"
#define HISTORY_INTERVAL_NS (10 * NS_PER_S)

/**
 * struct history - the caller sets the first five members, and zeroes the rest
 * @keep: in bytes, as are the other sizes
 * @last: the latest window, from whose facts a new part starts
 * @parts: oldest first, without the one in @file
 * @used: by @parts; @most_used is its peak
 * @part_size: at which @file ends
 * @error: the latest interval's errno
 * @events_spent: of each kind's ration
 */
struct history {
	const char *path;
	uint64_t keep, interval_ns;
	bool named;
	struct snapshot last;

	int directory;
	struct history_part *parts;
	size_t part_count;
	uint64_t used, most_used, part_size;
	struct recording file;
	int error;
	uint64_t events_spent[EVENT_KINDS];
};

/* Returns 0, or EXIT_UNABLE once it has said why. */
int history_open(struct history *history);
/* Empties @window. One that cannot be written is a gap, so this returns 0. */
int history_add(struct snapshot *window, void *data);
void history_free(struct history *history);
/* Read the slice that @timeline names. Returns an errno, ENOENT for no parts. */
int history_read(struct timeline *timeline);

#endif
