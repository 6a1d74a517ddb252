/* SPDX-License-Identifier: GPL-2.0-only */
/* The answer of "blklat check", as text and as JSON. */
#ifndef BLKLAT_VIEW_CHECKUP_H
#define BLKLAT_VIEW_CHECKUP_H

#include "check/checkup.h"
#include "view/json.h"

/* One line or a few, with its severity and id; @disk's name too if not NULL. */
void finding_print(const struct finding *finding, const char *disk);
void checkups_print(const struct judgement *judgement);
/* Its total as snapshot_json() has it, with histograms, links and findings. */
json_t *checkups_json(const struct judgement *judgement,
		      unsigned int more_parts);

#endif
