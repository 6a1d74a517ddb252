/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The rows under a disk's verdict: a short tag, and text that wraps beside it.
 * What returns an int gives the number of lines that it printed.
 */
#ifndef BLKLAT_VIEW_ROWS_H
#define BLKLAT_VIEW_ROWS_H

#include "base/print.h"
#include "model/timeline.h"

/* Where a verdict's text and a row's tag begin, and where a row's text does. */
#define VERDICT_COLUMN 6
#define ROW_COLUMN 14

PRINTF_LIKE(2) int print_row(const char *tag, const char *format, ...);

/* How fast each kind of request was; with @verbose, in more figures. */
int print_speeds(const struct timeline *timeline, const struct disk *disk,
		 bool verbose);
/* Its link; and of our own load, its errors and temperature before and after. */
int print_hardware(const struct track *track, const struct disk *disk,
		   bool verbose);
/* One row, for a disk that is told along with another. */
void print_in_brief(const struct disk *disk);

/* As "700 requests over 22.0 s; 98% busy". */
struct label workload(const struct disk *disk);
/* As "p50 1 ms, p99 9 ms", of the time that programs felt. */
struct label op_latency(const struct disk *disk, enum blklat_op op);
/* As "reads" or "flushes". */
struct label op_plural(enum blklat_op op);

#endif
