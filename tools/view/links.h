/* SPDX-License-Identifier: GPL-2.0-only */
/* The answer of "blklat link". */
#ifndef BLKLAT_VIEW_LINKS_H
#define BLKLAT_VIEW_LINKS_H

#include "link/board.h"
#include "link/transport.h"
#include "view/json.h"
#include "view/link.h"

#define EXPECT_EXAMPLES "gen3, gen3x4, x4, 8GT/s, sata3, sdr104, hs400 or usb3"

/* From best to worst. */
enum expect_result {
	EXPECT_MET,
	EXPECT_UNKNOWN,
	EXPECT_UNMET,
};

/* False if @word means nothing. */
bool expect_parse(struct expectation *expect, const char *word);
/* The link is of that kind. */
bool expect_applies(const struct expectation *expect, const struct link *link);
enum expect_result expect_judge(const struct expectation *expect,
				const struct link *link);
/* The worst of the disks' results; unmet if there is no disk. */
enum expect_result expect_judge_all(const struct expectation *expect,
				    const struct snapshot *snapshot);

/**
 * struct links_answer - the disks, and what was asked about them
 * @named: they were named, and are not simply all there are
 * @from_sysfs: there was no module to ask
 * @expect: NULL without --expect
 * @missing: the board, if it lacks an NVMe drive that it should have
 */
struct links_answer {
	const struct snapshot *snapshot;
	struct neighbours neighbours;
	bool named;
	bool from_sysfs;
	const struct expectation *expect;
	const struct board *missing;
};

void links_print(const struct links_answer *answer);
json_t *links_json(const struct links_answer *answer);

#endif
