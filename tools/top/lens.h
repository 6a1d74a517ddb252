/* SPDX-License-Identifier: GPL-2.0-only */
/* A timeline as top shows it: in steps of equal length, at a few zooms. */
#ifndef BLKLAT_TOP_LENS_H
#define BLKLAT_TOP_LENS_H

#include "model/timeline.h"

#define LENS_STEPS 256
#define LENS_ZOOMS 3
#define TIMES (BLKLAT_TIME_TOTAL + 1)

/* What to look at. @op is an enum blklat_op, or ALL_OPS. */
struct lens {
	unsigned int op;
	enum blklat_time time;
	unsigned int zoom;
};

/* An empty timeline that keeps whole what any lens can show. */
struct timeline lens_timeline(uint64_t interval_ns, bool named);
uint64_t lens_step_ns(const struct timeline *timeline, unsigned int zoom);
/* The sum of @count steps, the newest of them @age steps ago. Free it. */
struct moment lens_steps(const struct timeline *timeline,
			 const struct disk *disk, const struct lens *lens,
			 unsigned int age, unsigned int count);
/* The times that @lens looks at. Free them. */
struct hist lens_hist(const struct lens *lens, const struct moment *steps);

#endif
