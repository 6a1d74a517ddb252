/* SPDX-License-Identifier: GPL-2.0-only */
/* The rows of a comparison. Each table ends with a NULL key. */
#ifndef BLKLAT_REPORT_MEASURES_H
#define BLKLAT_REPORT_MEASURES_H

#include "report/comparison.h"

extern const struct measure op_measures[];
extern const struct measure disk_measures[];

#endif
