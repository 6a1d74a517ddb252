/* SPDX-License-Identifier: GPL-2.0-only */
/* A run, second by second, that goes both into a timeline and through a capture. */
#ifndef TESTS_TAPE_H
#define TESTS_TAPE_H

#include "capture/write.h"
#include "model/timeline.h"
#include "unit.h"

#define START_NS (1800000000 * NS_PER_S)

/* A machine's counters, and the capture that is being made of them. */
struct tape {
	struct snapshot before, now;
	struct capture_writer writer;
	FILE *file;
	char *text;
	size_t size;
	struct timeline live, capture;
};

struct disk *add_disk(struct tape *tape, const char *name);
struct disk *start(struct tape *tape);
void serve(struct disk *disk, enum blklat_op op, uint32_t bytes, uint64_t count,
	   uint64_t ns);
void tick(struct tape *tape);
struct timeline *play(struct tape *tape);
void discard(struct tape *tape);
struct event *log_event(struct tape *tape, enum blklat_event_kind kind);

#endif
