/* SPDX-License-Identifier: GPL-2.0-only */
/* What "blklat link --expect" asks of a link. */
#ifndef BLKLAT_LINK_EXPECT_H
#define BLKLAT_LINK_EXPECT_H

#include "model/snapshot.h"

#define EXPECT_EXAMPLES "gen3, gen3x4, x4, 8GT/s, sdr104, hs400 or usb3"

/**
 * struct expectation - the least that a link should be
 * @word: as it was given
 * @type: the kind of link
 * @emmc: eMMC, not SD, if @type is mmc
 * @speed: a PCIe generation, an mmc mode's MT/s or USB's kb/s; 0 for any
 * @width: PCIe lanes; 0 for any
 */
struct expectation {
	const char *word;
	enum link_type type;
	bool emmc;
	uint32_t speed;
	uint32_t width;
};

enum expect_result {
	EXPECT_MET,
	EXPECT_UNMET,
	EXPECT_UNKNOWN,
};

/* False if @word means nothing. */
bool expect_parse(struct expectation *expect, const char *word);
/* "PCIe", "SD", "eMMC" or "USB". */
const char *expect_kind(const struct expectation *expect);
/* The link is of that kind. */
bool expect_applies(const struct expectation *expect, const struct link *link);
enum expect_result expect_judge(const struct expectation *expect,
				const struct link *link);
/* Unmet if any disk's is, or there is no disk; else unknown if any disk's is. */
enum expect_result expect_judge_all(const struct expectation *expect,
				    const struct snapshot *snapshot);

#endif
