/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BLKLAT_VIEW_CHART_H
#define BLKLAT_VIEW_CHART_H

#include "model/disk.h"

/* So many operations fit abreast. */
#define CHART_SERIES 3

/*
 * Draw the times that programs felt of a disk's operations, side by side, under
 * a heading that ends in @period.
 */
void chart_print(const struct disk *disk, const char *period);

#endif
