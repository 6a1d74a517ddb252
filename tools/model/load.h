/* SPDX-License-Identifier: GPL-2.0-only */
/* The load of "check --load" and "check --write", as its own program saw it. */
#ifndef BLKLAT_MODEL_LOAD_H
#define BLKLAT_MODEL_LOAD_H

#include "model/hist.h"
#include "uapi/blklat.h"

/* How long a phase lasts, unless --for lengthens it. */
#define LOAD_PHASE_NS (5 * NS_PER_S)

/* LOAD_VERIFY is all that is done for safety, and gives no figure. */
enum load_phase {
	LOAD_NONE,
	LOAD_SEQUENTIAL,
	LOAD_RANDOM,
	LOAD_COMMIT,
	LOAD_SEQUENTIAL_WRITE,
	LOAD_RANDOM_WRITE,
	LOAD_VERIFY,
	LOAD_PHASES
};

/* In captures and JSON alike, for ever. NULL ends them. */
extern const char *const phase_keys[];

/**
 * struct read_back - what has been found in a scratch file so far
 * @bytes: how much of it has been read back
 * @wrong_bytes: how much of that was ever not as written, in whole blocks
 * @misplaced_bytes: how much of that was another of its blocks, or an older one
 * @first_offset: of the first wrong block, in the file
 * @first_sector: the same, in the file system's device; 0 if not known
 */
struct read_back {
	uint64_t bytes;
	uint64_t wrong_bytes;
	uint64_t misplaced_bytes;
	uint64_t first_offset;
	uint64_t first_sector;
};

/**
 * struct own_load - the calls that ended in a window
 * @ns: for how much of the window they were being made
 * @calls: how long each took; a commit is one call
 */
struct own_load {
	uint64_t ns;
	uint64_t bytes;
	struct hist calls;
	struct read_back read_back;
};

enum blklat_op phase_op(enum load_phase phase);
/* It keeps several large requests in flight. */
bool phase_is_deep(enum load_phase phase);
/* The phase in which @op has the pattern of @phase. */
enum load_phase phase_of_op(enum load_phase phase, enum blklat_op op);

#endif
