// SPDX-License-Identifier: GPL-2.0-only
#include "model/load.h"

const char *const phase_keys[LOAD_PHASES + 1] = {
	[LOAD_NONE] = "",
	[LOAD_SEQUENTIAL] = "sequential",
	[LOAD_RANDOM] = "random",
	[LOAD_COMMIT] = "commit",
	[LOAD_SEQUENTIAL_WRITE] = "sequential_write",
	[LOAD_RANDOM_WRITE] = "random_write",
	[LOAD_VERIFY] = "verify",
};

enum blklat_op phase_op(enum load_phase phase)
{
	return phase == LOAD_SEQUENTIAL_WRITE || phase == LOAD_RANDOM_WRITE ||
			       phase == LOAD_COMMIT ?
		       BLKLAT_OP_WRITE :
		       BLKLAT_OP_READ;
}

bool phase_is_deep(enum load_phase phase)
{
	return phase == LOAD_SEQUENTIAL || phase == LOAD_SEQUENTIAL_WRITE ||
	       phase == LOAD_VERIFY;
}

enum load_phase phase_of_op(enum load_phase phase, enum blklat_op op)
{
	if (op == BLKLAT_OP_WRITE && phase == LOAD_SEQUENTIAL)
		return LOAD_SEQUENTIAL_WRITE;
	if (op == BLKLAT_OP_WRITE && phase == LOAD_RANDOM)
		return LOAD_RANDOM_WRITE;
	return phase;
}
