/* SPDX-License-Identifier: GPL-2.0-only */
/* The answer of "blklat link". */
#ifndef BLKLAT_LINK_ANSWER_H
#define BLKLAT_LINK_ANSWER_H

#include "link/board.h"
#include "link/expect.h"
#include "link/neighbours.h"
#include "view/json.h"

/**
 * struct links_answer - the disks, and what was asked about them
 * @named: they were named, and are not simply all there are
 * @expect: NULL without --expect
 * @missing: the board, if it lacks an NVMe drive that it should have
 */
struct links_answer {
	const struct snapshot *snapshot;
	struct neighbours neighbours;
	bool named;
	const struct expectation *expect;
	const struct board *missing;
};

void links_print(const struct links_answer *answer);
json_t *links_json(const struct links_answer *answer);

#endif
