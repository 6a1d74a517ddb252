/* SPDX-License-Identifier: GPL-2.0-only */
/* A load that is under way: each second of it is a window. */
#ifndef BLKLAT_CMD_LOADING_H
#define BLKLAT_CMD_LOADING_H

#include "base/print.h"
#include "capture/recording.h"
#include "cmd/command.h"
#include "source/live.h"
#include "source/load.h"

/* Where the windows of all loads go. @recording has no path without -o. */
struct load_output {
	struct timeline *timeline;
	struct recording recording;
	int status;
};

/**
 * struct loading - of one disk, or of those under one file system
 * @title: for the progress, as "Reading sda"
 * @seconds: how many have passed, of @all_seconds
 * @writes: so it stops at the first sign of trouble
 * @trouble: that sign, or NULL
 * @latched: how many error bits its links had set at the start
 * @hung: it was given up on
 * @moved: the bytes that the disks have read and written
 * @held: the windows before the first figure, so that a load that cannot begin
 *	is not reported on
 */
struct loading {
	struct load_output *output;
	struct live live;
	struct load load;
	struct label title;
	uint64_t seconds, all_seconds;
	bool writes;
	const char *trouble;
	unsigned int latched;
	bool hung;
	uint64_t moved[2];
	struct read_back read_back;
	struct snapshot *held;
	size_t held_count;
	bool released;
};

/* Each that returns an int gives an exit status, and has said why. */
int load_output_open(struct load_output *output, struct timeline *timeline,
		     const struct snapshot *now, const struct args *args);
void load_output_add(struct load_output *output, struct snapshot *window);
int load_output_close(struct load_output *output);

/* With a reader of its own, so that "before" and "after" are these disks'. */
int loading_open(struct loading *loading, const struct selection *disks,
		 unsigned int parts);
/* Run @order on its load, in windows of the phase @counted_as. */
int loading_run(struct loading *loading, struct load_order order,
		enum load_phase counted_as);
/* Take the last window, in which the sensors are read again. */
int loading_finish(struct loading *loading);
int loading_explain_gone(const struct loading *loading);
void loading_free(struct loading *loading);

/* Across disks, a fault outranks being unable to check. */
static inline int worse_status(int status, int other)
{
	return status == EXIT_FAULT || !other ? status : other;
}

#endif
