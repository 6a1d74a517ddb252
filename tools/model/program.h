/* SPDX-License-Identifier: GPL-2.0-only */
/* Where a program's time went. The program is a process and its descendants. */
#ifndef BLKLAT_MODEL_PROGRAM_H
#define BLKLAT_MODEL_PROGRAM_H

#include "base/base.h"

/* The first STORAGE_ACTIVITIES are the waits for storage. */
enum activity {
	ACTIVITY_READ,
	ACTIVITY_WRITE,
	ACTIVITY_SYNC,
	ACTIVITY_PAGING,
	ACTIVITY_HELD, /* at a limit, or by a frozen file system */
	ACTIVITY_CPU,
	ACTIVITY_RUNNABLE,
	ACTIVITY_OTHER,
	ACTIVITIES
};

#define STORAGE_ACTIVITIES ACTIVITY_CPU

/* As JSON and captures have them. NULL ends them. */
extern const char *const activity_keys[ACTIVITIES + 1];

enum bound {
	BOUND_UNKNOWN, /* no program, or too few samples */
	BOUND_STORAGE,
	BOUND_CPU,
	BOUND_NEITHER
};

/**
 * struct program - its figures over a window; zeroed, there is none
 * @name: "" in a capture without names
 * @ns: they add up to the wall time for which it was watched
 */
struct program {
	char name[64];
	uint64_t samples;
	uint64_t ns[ACTIVITIES];
};

void program_accumulate(struct program *sum, const struct program *window);
/* Add @ns, shared out as @split, whose parts add up to 1. */
void program_spend(struct program *program, uint64_t ns, const double *split);

/* 0 if there is no program. */
uint64_t program_wall_ns(const struct program *program);
/* Each is of the wall time, from 0 to 1. */
double program_share(const struct program *program, enum activity activity);
double program_storage_share(const struct program *program);
/* The largest of storage, the CPU with the wait for it, and the rest. */
enum bound program_bound_by(const struct program *program);

#endif
