/* SPDX-License-Identifier: GPL-2.0-only */
/* The page's charts. One that would have nothing to show is left out. */
#ifndef BLKLAT_REPORT_CHARTS_H
#define BLKLAT_REPORT_CHARTS_H

#include <stdio.h>

#include "report/comparison.h"

#define HEAT_LEVELS 8

void draw_percentiles(FILE *to, const struct comparison *comparison,
		      enum blklat_op op);
/* A heat map for each operation, throughput, owners and temperature, over time. */
void draw_course(FILE *to, const struct run *run);

#endif
