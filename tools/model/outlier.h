/* SPDX-License-Identifier: GPL-2.0-only */
/* What "much slower than the rest" means, among whole runs. */
#ifndef BLKLAT_MODEL_OUTLIER_H
#define BLKLAT_MODEL_OUTLIER_H

#include "model/hist.h"

/* A time is an outlier from @limit_ns on. With too few times both are UNKNOWN. */
struct norm {
	uint64_t usual_ns;
	uint64_t limit_ns;
};

/* Only the buckets of @times are used, so nothing else need be set. */
struct norm norm_of(const struct hist *times);
uint64_t bucket_middle_ns(unsigned int bucket);

#endif
