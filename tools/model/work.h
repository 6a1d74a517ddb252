/* SPDX-License-Identifier: GPL-2.0-only */
/* What some requests did in some time. Every rate and depth is taken from this. */
#ifndef BLKLAT_MODEL_WORK_H
#define BLKLAT_MODEL_WORK_H

#include "model/moment.h"

/* The kernel counts busy time in ticks, so less says little. */
#define MIN_BUSY_NS (500 * NS_PER_MS)

/* An operation and a size. @size is a series, so SERIES_DEVICE is all sizes. */
struct class
{
	unsigned int op;
	unsigned int size;
};

extern const struct class all_classes;

#define for_each_class(class)                                               \
	for_each_op((class).op)                                             \
		for ((class).size = 0; (class).size < op_sizes((class).op); \
		     (class).size++)

static inline bool same_class(struct class one, struct class other)
{
	return one.op == other.op && one.size == other.size;
}

/* Done in @ns. The requests' total times add up to @waited_ns. */
struct work {
	double ns;
	double count;
	double bytes;
	double waited_ns;
};

void work_add(struct work *sum, struct work more);
/* Both ends are included. */
struct work work_in(const struct moment *first, const struct moment *last,
		    struct class class);
/* The same without the intervals at the ends, which a change fills only partly. */
struct work work_amid(const struct moment *first, const struct moment *last,
		      struct class class);

/* Each is 0 where there was no time, or no request. */
double work_iops(struct work work);
double work_rate(struct work work); /* in bytes a second */
double work_depth(struct work work); /* how many were in flight, on average */
double work_latency_ns(struct work work);
double work_size(struct work work); /* of the mean request, in bytes */

/* The rate while busy. In ticks, @busy_ns can pass the time that was watched. */
double busy_rate(uint64_t bytes, uint64_t busy_ns, uint64_t watched_ns);

/* No @op was waiting, for a while, between these moments. */
bool paused_between(const struct moment *earlier, const struct moment *later,
		    unsigned int op);

#endif
