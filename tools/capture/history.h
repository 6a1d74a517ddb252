/* SPDX-License-Identifier: GPL-2.0-only */
/* The history: a directory of short captures, its parts. See docs/history.md. */
#ifndef BLKLAT_CAPTURE_HISTORY_H
#define BLKLAT_CAPTURE_HISTORY_H

#include "capture/spool.h"
#include "capture/write.h"
#include "model/timeline.h"

#define HISTORY_PATH "/run/blklat/history"
#define HISTORY_INTERVAL_NS (10 * NS_PER_S)

/**
 * struct history - the caller sets the first five members, and zeroes the rest
 * @keep: in bytes
 * @last: the latest window, from whose facts a new header is made
 * @unbroken: the spool has every line since the latest header
 * @losing: the user has been told of the present gap
 * @events_spent: of each kind's ration
 */
struct history {
	const char *path;
	uint64_t keep, interval_ns;
	bool named;
	struct snapshot last;

	struct capture_writer writer;
	struct spool spool;
	bool unbroken, losing;
	uint64_t events_spent[EVENT_KINDS];
};

/* These return 0, or EXIT_UNABLE once they have said why. */
int history_open(struct history *history);
/* Empties @window. One that cannot be written is a gap, and no error. */
int history_add(struct snapshot *window, void *data);
/* Only after history_open() has succeeded. */
int history_close(struct history *history);

/* Read the slice that @timeline names. Returns an errno, ENOENT for no parts. */
int history_read(struct timeline *timeline);

#endif
