/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The load of "check": direct I/O on a disk that is opened read-only, or on a
 * scratch file. A child does all of it. A process cannot end while its direct I/O
 * hangs, and Ctrl-C must give the terminal back even then.
 */
#ifndef BLKLAT_SOURCE_LOAD_H
#define BLKLAT_SOURCE_LOAD_H

#include <sys/types.h>

#include "model/load.h"

#define LOAD_LARGE_BYTES (1 << 20)
#define LOAD_MAX_FILE_BYTES (1 << 30)

/*
 * It ends at whichever limit comes first. LOAD_VERIFY syncs, and then reads all
 * once. Where room cannot be reserved, only an order that @lays_out makes the file
 * longer; elsewhere such an order writes just one block.
 */
struct load_order {
	enum load_phase phase;
	bool lays_out;
	uint64_t most_ns;
	uint64_t most_bytes;
};

/* Zeroed, it is closed. @taken_ns is when load_take() was last called. */
struct load {
	pid_t pid;
	int socket;
	struct load_state *state;
	uint64_t taken_ns;
};

/* These open nothing yet, so what goes wrong shows in the first order. */
void load_open_disk(struct load *load, const char *name);
void load_open_file(struct load *load, const char *directory, uint64_t bytes);

void load_begin(struct load *load, struct load_order order);
/* Whether the order has ended, by @until_ns on the monotonic clock. */
bool load_await(struct load *load, uint64_t until_ns);
/* What was done since the last call. Free its histogram. */
struct own_load load_take(struct load *load);
/* Start no more calls, in this order or any other. */
void load_stop(struct load *load);
/* The errno that stopped it, or 0. A disk's failed reads do not. */
int load_error(struct load *load);
/* If its I/O hangs, the child is left behind. */
void load_free(struct load *load);

#endif
