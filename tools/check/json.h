/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BLKLAT_CHECK_JSON_H
#define BLKLAT_CHECK_JSON_H

#include "check/checkup.h"
#include "view/json.h"

/* Its total as snapshot_json() has it, with histograms, links and findings. */
json_t *checkups_json(const struct judgement *judgement,
		      unsigned int more_parts);

#endif
