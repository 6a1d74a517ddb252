/* SPDX-License-Identifier: GPL-2.0-only */
/* The answer of "blklat check", as text and as JSON. */
#ifndef BLKLAT_VIEW_CHECKUP_H
#define BLKLAT_VIEW_CHECKUP_H

#include "check/checkup.h"
#include "view/json.h"

/* "FAIL", "WARN", "SLOW" or "NOTE". */
const char *finding_mark(const struct finding *finding,
			 const struct checkup *checkup);
/* For a disk that has no finding: add its verdict to @words, and return its mark. */
const char *clear_verdict(struct words *words, const struct disk *disk,
			  const struct checkup *checkup);
/* Its verdict on what is called @name, and what was seen; but no advice. */
void finding_print(const struct finding *finding, const struct checkup *checkup,
		   const char *name, bool verbose);
/* With @verbose, also each check and all advice. */
void checkups_print(const struct judgement *judgement, bool verbose);
/* Its total as snapshot_json() has it, with histograms, links and findings. */
json_t *checkups_json(const struct judgement *judgement,
		      unsigned int more_parts);

#endif
