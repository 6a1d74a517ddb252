/* SPDX-License-Identifier: GPL-2.0-only */
/* What the load's two processes share. */
#ifndef BLKLAT_SOURCE_LOAD_CHILD_H
#define BLKLAT_SOURCE_LOAD_CHILD_H

#include <pthread.h>

#include "source/load.h"

/*
 * In memory that both sides share. Nobody holds @lock during I/O. @began_ns and
 * @ended_ns are 0 until then. load_take() sets @watched_ns, and empties the rest.
 */
struct load_state {
	pthread_mutex_t lock;
	struct load_order order;
	bool stopped;
	int error;
	struct read_back read_back;
	uint64_t watched_ns, began_ns, ended_ns;
	uint64_t bytes, waited_ns, min_ns, max_ns;
	uint32_t buckets[BLKLAT_BUCKETS];
};

/* The first error stops the load. 0 is none. */
void load_note_error(struct load_state *state, int error);
/*
 * Be the child, of the disk called @name or, with @file_bytes, of a file in that
 * directory. A byte on the socket hands an order over, and another ends it.
 */
__attribute__((noreturn)) void load_serve(const struct load *load, pid_t parent,
					  const char *name,
					  uint64_t file_bytes);

#endif
